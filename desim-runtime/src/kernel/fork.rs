//! Copying a whole model.

use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError};
use super::node::Role;
use super::observer::Observers;
use super::panic::watch_for_panics;
use super::pool::Pools;
use super::singleton::Singletons;

impl Env {
    /// Copies the whole model as it stands. Every handle that exists now works in both.
    ///
    /// The copy has the same random streams, so it repeats the original until the two are treated
    /// differently. Observers are no part of the model, and stay with the original.
    ///
    /// # Errors
    /// Names the process and the local, or the state, that is not `Clone` or whose `clone` panics.
    /// A model cannot be forked from inside its own run, or after a mistake.
    #[track_caller]
    pub fn fork(&self) -> Result<Self, SimError> {
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        if self.turn.running {
            let message = "a model cannot fork itself while it runs; fork it between two runs";
            return Err(self.error(ErrorKind::Unforkable, message));
        }
        watch_for_panics();
        // An `Env` drops with care what has been copied, should the rest fail.
        let mut fork = self.without_bodies();
        let Err(mut error) = self.copy_bodies_into(&mut fork) else {
            return Ok(fork);
        };
        error.0.kind = ErrorKind::Unforkable;
        Err(match self.attempt(|| drop(fork)) {
            Ok(()) => error,
            Err(second) => error.followed_by(&second),
        })
    }

    #[track_caller]
    fn copy_bodies_into(&self, fork: &mut Self) -> Result<(), SimError> {
        let refuse = |what: &str, mut error: SimError| {
            error.0.message = format!("cannot fork {what}: {}", error.0.message);
            Err(error)
        };
        for id in self.nodes.ids() {
            // A spare body is no part of the model, and may hold a stale `()`.
            let node = &self.nodes[id];
            let Some(body) = node.body.as_deref().filter(|_| node.role != Role::Free) else {
                continue;
            };
            let error = match self.attempt(|| body.try_copy()) {
                Ok(Ok(copy)) => {
                    fork.nodes[id].body = Some(copy);
                    continue;
                }
                Ok(Err(reason)) => self.error(ErrorKind::Unforkable, reason),
                Err(panic) => panic,
            };
            return refuse(&self.describe(id), error);
        }
        self.attempt(|| fork.singletons = self.singletons.clone())
            .or_else(|panic| refuse("the model", panic))
    }

    /// A copy of all that calls no code of the model's.
    fn without_bodies(&self) -> Self {
        Self {
            schedule: self.schedule.clone(),
            nodes: self.nodes.without_bodies(),
            turn: Turn::IDLE,
            stamps: self.stamps.branch(),
            labels: self.labels.clone(),
            estates: self.estates.clone(),
            streams: self.streams.clone(),
            pools: Pools::default(),
            singletons: Singletons::default(),
            start: self.start,
            failures: self.failures.clone(),
            interrupts: self.interrupts.clone(),
            unfinished: self.unfinished,
            broken: None,
            deadlocks: self.deadlocks.clone(),
            spin: self.spin.clone(),
            losses: self.losses.clone(),
            routines: self.routines.clone(),
            stays: self.stays.clone(),
            observers: Observers::default(),
        }
    }
}
