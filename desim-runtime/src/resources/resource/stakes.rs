//! What a hold has or wants, as the kernel asks for it to explain a deadlock.

use super::Resource;
use super::book::{Claim, Recovery, Share, State};
use super::order::Discipline;
use crate::kernel::deadlock::{Needs, Stake};
use crate::kernel::env::Env;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;

/// For a hold whose first resource is `first`.
pub(super) fn tell(env: &Env, first: Resource, hold: Hold, each: &mut dyn FnMut(Stake)) -> Needs {
    let Some(claim) = hold.claim(env).map(|it| it.get(env)) else {
        let (units, mut stake) = (&env[first.0], stake(env, Share::new(first, 1)));
        if (units.eviction()).is_some_and(|(head, _)| units.waiting[head].hold == hold) {
            stake.capacity = usize::MAX;
        }
        each(stake);
        return Needs::All;
    };
    if claim.state == State::Holding {
        for &share in claim.held() {
            let mut stake = stake(env, share);
            if claim.job.is_some_and(|it| it.ends_hold) {
                stake.capacity = usize::MAX;
            }
            each(stake);
        }
        return Needs::All;
    }
    for &share in &claim.shares {
        let mut stake = stake(env, share);
        stake.behind = share.resource.blocker(env, claim);
        if share.resource.may_clear_itself(env)
            || stake.behind.is_none() && is_about_to_evict(env, claim, share)
        {
            (stake.capacity, stake.behind) = (usize::MAX, None);
        }
        each(stake);
    }
    if claim.needs_all {
        Needs::All
    } else {
        Needs::Any
    }
}

fn stake(env: &Env, share: Share) -> Stake {
    Stake {
        facility: share.resource.key(),
        units: share.units,
        capacity: share.resource.most_capacity(env),
        behind: None,
    }
}

/// Whether the users that it outranks have enough units for it.
pub(super) fn is_about_to_evict(env: &Env, claim: &Claim, share: Share) -> bool {
    let resource = share.resource;
    env[resource.0].discipline == Discipline::Preemptive && {
        let users = resource.claims(env);
        let victims = users.filter(|it| claim.seniority.evicts(it.seniority));
        let freed = resource.units_of(victims);
        (resource.count(env) - freed).saturating_add(share.units) <= resource.most_capacity(env)
    }
}

impl Resource {
    /// Those of its users.
    pub(super) fn claims(self, env: &Env) -> impl Iterator<Item = &Claim> {
        let roster = self.roster(env);
        roster.users.iter().map(|&id| &env[roster.book][id])
    }

    /// How many of its units these users have.
    pub(super) fn units_of<'a>(self, users: impl Iterator<Item = &'a Claim>) -> usize {
        users
            .filter_map(|it| it.share_of(self))
            .map(|it| it.units)
            .sum()
    }

    /// Whether a shift or a down time is still to come that can evict its users.
    fn may_clear_itself(self, env: &Env) -> bool {
        self.roster(env).rota.may_evict(env.now(), self.count(env)) || self.may_break_a_hold(env)
    }

    /// Whether a down time is still to come that would evict a user.
    pub(super) fn may_break_a_hold(self, env: &Env) -> bool {
        let mut plain = self
            .claims(env)
            .filter(|it| it.recovery == Recovery::Interrupt);
        self.roster(env).calendars.has_any()
            && self.roster(env).interruptible > 0
            && plain.any(|it| {
                it.share_of(self)
                    .is_some_and(|it| self.may_go_down(env, it))
            })
    }
}
