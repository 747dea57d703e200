//! A plain preemptive resource, which evicts and grants one unit at a time, as SimPy's does.

use super::eviction::Evictor;
use super::order::{Discipline, Seniority};
use super::{Entrant, Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::facility::Side;
use crate::kernel::shared::Shared;
use crate::resources::line::Rank;

/// Turns a waiter's rank into that among the users, and back.
pub(super) fn reversed(rank: Rank) -> Rank {
    Rank(-rank.0, -rank.1, -rank.2)
}

impl Units {
    /// The tickets of the head of the line and of the user that it can evict from a full resource.
    pub(super) fn eviction(&self) -> Option<(u32, u32)> {
        let (user, head) = (self.users.head()?, self.waiting.head()?);
        let ours = Seniority::of(self.waiting.rank(head), 0);
        let theirs = Seniority::of(reversed(self.users.rank(user)), 0);
        (self.in_use >= self.capacity && ours.evicts(theirs)).then_some((head, user))
    }

    /// Changes the priority of a plain resource's waiter, or of its user if it keeps those.
    pub(super) fn rerank(&mut self, ticket: u32, is_granted: bool, priority: f64) {
        if !is_granted {
            let Rank(_, requested, manners) = self.waiting.rank(ticket);
            (self.waiting).rerank(ticket, Rank(priority, requested, manners));
        } else if self.discipline == Discipline::Preemptive {
            let Rank(_, requested, manners) = self.users.rank(ticket);
            (self.users).rerank(ticket, Rank(-priority, requested, manners));
        }
    }

    #[track_caller]
    pub(super) fn scan_preemptive(env: &mut Env, me: Shared<Self>) {
        let now = env.now();
        let mut units = &mut env[me];
        if let Some((head, victim)) = units.eviction() {
            units.vacate(now);
            units.recorder.evicted += 1;
            let (victim, Entrant { hold, .. }) = (units.users.leave(victim), units.waiting[head]);
            Resource(me).expel(env, victim, Evictor::Request(hold));
            units = &mut env[me];
        }
        if let Some(head) = units.waiting.head()
            && units.in_use < units.capacity
        {
            let (rank, hold) = (units.waiting.rank(head), units.admit(now, head));
            let ticket = units.users.join(reversed(rank), hold);
            // No release is coming to look at a new head that can evict.
            let must_recheck = units.eviction().is_some();
            env.set_ticket(hold, ticket);
            env.grant(hold);
            if must_recheck {
                env.schedule_scan(me, Side::Puts, None);
            }
        }
    }
}
