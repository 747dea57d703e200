//! A resource's next shift or down time, and whether anybody waits for those that never end.

use super::Resource;
use super::book::{Claim, Recovery, Share};
use super::roster::set_alarm;
use super::stakes::is_about_to_evict;
use super::work::Job;
use crate::kernel::env::Env;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::timer::Timer;

/// The entry for a change that a table or a calendar makes.
#[derive(Clone, Copy)]
pub(super) struct Appointment {
    timer: Timer,
    is_endless: bool,
}

impl Appointment {
    pub(super) fn is_due(self, env: &Env) -> bool {
        self.timer.due(env) == Some(env.now())
    }
}

pub(super) fn cancel(env: &mut Env, appointment: Option<Appointment>) {
    match appointment {
        Some(it) if it.is_endless => env.cancel_routine(it.timer),
        Some(it) => _ = it.timer.cancel(env),
        None => {}
    }
}

impl Resource {
    /// Has `change` made first of all at `time`, if that is finite. `words` say what it does.
    pub(super) fn appoint(
        self,
        env: &mut Env,
        words: &'static str,
        time: f64,
        is_endless: bool,
        change: impl FnOnce(&mut Env) + Clone + Send + 'static,
    ) -> Option<Appointment> {
        let purpose = (self.key(), words);
        let timer = if is_endless && time.is_finite() {
            let timer = env.call_as_routine(purpose, time.max(env.now()), is_awaited, change);
            timer.discard(env);
            timer
        } else {
            set_alarm(env, purpose, time, Class::Urgent, change)?
        };
        Some(Appointment { timer, is_endless })
    }

    /// The users whom its leanest shift is going to evict.
    fn doomed(self, env: &Env) -> Vec<&Claim> {
        let mut in_use = self.count(env);
        let Some(floor) = self
            .roster(env)
            .rota
            .floor(env.now())
            .filter(|&it| it < in_use)
        else {
            return Vec::new();
        };
        let mut users: Vec<_> = self.claims(env).collect();
        users.sort_unstable_by(|a, b| self.order_of_eviction(env, a, b));
        users.retain(|&user| {
            let is_over = in_use > floor;
            in_use -= self.units_of([user].into_iter());
            is_over
        });
        users
    }

    /// The first of each of its lines.
    fn heads(self, env: &Env) -> impl Iterator<Item = &Claim> {
        let (roster, book) = (self.roster(env), &env[self.roster(env).book]);
        let lines = roster.groups.iter().map(|&it| &book.groups[it].line);
        (lines.chain([&roster.line])).filter_map(|it| Some(&book[it[it.head()?]]))
    }
}

/// Whether a waiter would be served in the best of shifts, if `freed` units had been given up.
fn may_be_served(env: &Env, claim: &Claim, freed: impl Fn(Resource) -> usize) -> bool {
    let has_room = |&share: &Share| {
        let resource = share.resource;
        let kept = resource.count(env) - freed(resource);
        let most = resource.most_capacity(env);
        let sound = most - resource.lost_among(env, most);
        let fits = kept.saturating_add(share.units) <= sound;
        (fits || share.units <= sound && is_about_to_evict(env, claim, share))
            && resource.blocker(env, claim).is_none()
            && !resource.stays_shut(env)
    };
    if claim.needs_all {
        claim.shares.iter().all(has_room)
    } else {
        claim.shares.iter().any(has_room)
    }
}

/// Whether shifts and down times alone may yet resume one of a resource's processes.
fn is_awaited(env: &Env, key: Key) -> bool {
    let resource = Resource(Shared::of_key(key));
    let may_go_on = |user: &Claim| {
        user.job.is_some_and(Job::is_paused)
            && !user.held().any(|&it| it.resource.stays_down(env, it))
    };
    resource.claims(env).any(may_go_on)
        || resource.heads(env).any(|it| may_be_served(env, it, |_| 0))
        || resource.may_break_a_hold(env)
        || minds_a_fall(env, resource)
}

/// An eviction wakes its process, or else matters only to one who can then get in first.
fn minds_a_fall(env: &Env, resource: Resource) -> bool {
    let doomed = resource.doomed(env);
    let shares = doomed.iter().flat_map(|it| it.held());
    let mut vacated: Vec<_> = shares.map(|it| it.resource).collect();
    vacated.sort_unstable_by_key(|it| it.key().serial());
    vacated.dedup();
    let gets_in = |waiter: &Claim| {
        may_be_served(env, waiter, |at| {
            let order = |claim: &Claim| claim.order(env[at.0].discipline);
            let users = doomed.iter().copied();
            at.units_of(users.filter(|it| at != resource || order(waiter) < order(it)))
        })
    };
    doomed.iter().any(|it| it.recovery == Recovery::Interrupt)
        || vacated.iter().any(|it| it.heads(env).any(gets_in))
}
