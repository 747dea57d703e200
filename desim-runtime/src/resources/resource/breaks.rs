//! Breaks: down time that waits for a unit to be free.
//!
//! A break is a claim that outranks every other, and that the statistics count as down time.

use super::book::{Entry, Recovery};
use super::order::{Discipline, Priority};
use super::request::Request;
use super::work::Work;
use super::{Resource, Units, claims};
use crate::kernel::env::Env;

/// How many of a resource's waiters and users are breaks.
#[derive(Clone, Copy, Default)]
pub(super) struct Breaks {
    pub(super) waiting: usize,
    pub(super) taken: usize,
}

impl Resource {
    /// A wait that takes the next unit to be free out of use for `time`, ahead of all who wait and
    /// without evicting anybody: a doctor's lunch, or maintenance after the present job.
    ///
    /// It counts as down time, and in none of the figures of requests.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// #[process]
    /// fn lunch(env: &mut Env, doctors: Resource) {
    ///     yield_!(until(240.0));
    ///     for _ in 0..doctors.capacity(env) {
    ///         yield_!(doctors.take_break(30.0));
    ///     }
    /// }
    ///
    /// let mut env = Env::new();
    /// let doctors = Resource::new(&mut env, 3);
    /// env.process(lunch(doctors));
    /// env.run()?;
    /// assert_eq!(doctors.statistics(&env).down_time, 90.0);
    /// # Ok::<(), SimError>(())
    /// ```
    pub fn take_break(self, time: f64) -> Work<Request> {
        self.request().for_break().work(time)
    }
}

impl Entry {
    /// Makes a new claim a break, and has it join the head of the line.
    pub(super) fn submit_as_break(self, env: &mut Env) {
        let is_lifo = self.discipline(env) == Discipline::Lifo;
        let claim = self.get_mut(env);
        debug_assert!(claim.recovery == Recovery::Resume, "it is not interrupted");
        claim.is_break = true;
        claim.seniority.priority = Priority(f64::NEG_INFINITY, f64::NEG_INFINITY);
        claim.seniority.requested = if is_lifo { f64::MAX } else { f64::MIN };
        claim.seniority.may_evict = false;
        self.join_queue(env);
        claims::scan(env, self.resource(env, 0));
    }
}

impl Units {
    /// How many units are on a break, and not down as well.
    pub(super) fn on_break(&self) -> usize {
        (self.roster.as_ref()).map_or(0, |it| it.breaks.taken - self.broken().on_break)
    }
}
