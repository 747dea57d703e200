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

    /// The first of each of its lines.
    fn heads(self, env: &Env) -> impl Iterator<Item = &Claim> {
        let (roster, book) = (self.roster(env), &env[self.roster(env).book]);
        let lines = roster.groups.iter().map(|&it| &book.groups[it].line);
        (lines.chain([&roster.line])).filter_map(|it| Some(&book[it[it.head()?]]))
    }
}

/// Whether a waiter would be served in the best of shifts, once `evicted` had given up its units.
fn may_be_served(env: &Env, claim: &Claim, evicted: Option<&Claim>) -> bool {
    let has_room = |&share: &Share| {
        let resource = share.resource;
        let given_up = evicted.and_then(|it| it.held().find(|it| it.resource == resource));
        let kept = resource.count(env) - given_up.map_or(0, |it| it.units);
        let fits = kept.saturating_add(share.units) <= resource.most_capacity(env);
        (fits || is_about_to_evict(env, claim, share))
            && resource.blocker(env, claim).is_none()
            && !resource.stays_down(env)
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
        user.job.is_some_and(Job::is_paused) && !user.held().any(|it| it.resource.stays_down(env))
    };
    // An eviction wakes its process, or else matters only to one who can then get ahead of it.
    let minds_eviction = |user: &Claim| {
        let is_ahead = |waiter: &Claim, at: Resource| {
            let discipline = env[at.0].discipline;
            at != resource || waiter.order(discipline) < user.order(discipline)
        };
        user.recovery == Recovery::Interrupt
            || user.held().any(|share| {
                let mut heads = share.resource.heads(env);
                heads.any(|it| is_ahead(it, share.resource) && may_be_served(env, it, Some(user)))
            })
    };
    resource.heads(env).any(|it| may_be_served(env, it, None))
        || resource.claims(env).any(may_go_on)
        || resource.may_clear_itself(env) && resource.claims(env).any(minds_eviction)
}
