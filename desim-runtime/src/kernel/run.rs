//! Running a model.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError};
use super::event::EventLike;
use super::node::{BARE, Fresh, Phase, Role, flag};
use super::panic::watch_for_panics;
use super::prefetch::BATCH;
use super::schedule::{Moment, NONE};
use crate::heap::HeapKey;

/// What [`Env::run_until`] takes: a time, or an event, timer or process.
#[diagnostic::on_unimplemented(
    message = "cannot run until a `{Self}`",
    label = "expected a time, an event, a timer or a process",
    note = "a time is an `f64`: write `100.0`, not `100`"
)]
pub trait Until {
    /// Nothing for a time, and otherwise the event's value.
    type Output;

    #[doc(hidden)]
    #[track_caller]
    fn run(self, env: &mut Env) -> Result<Self::Output, SimError>;
}

impl Env {
    /// Runs until nothing is scheduled. Processes that still wait are left as they are.
    ///
    /// # Errors
    /// A mistake or a panic in the model, or a failure that nobody handles.
    #[track_caller]
    pub fn run(&mut self) -> Result<(), SimError> {
        self.run_before(Moment::LAST)
    }

    /// Runs until a time, or until an event or process, whose value it returns.
    ///
    /// With a time, it stops before anything that is due then, and leaves the clock there even if
    /// the schedule ran dry earlier. Either way, a later run carries on in unchanged order.
    ///
    /// # Errors
    /// As [`run`](Self::run). Also a time in the past, or an event that fails or never happens.
    #[track_caller]
    pub fn run_until<U: Until>(&mut self, until: U) -> Result<U::Output, SimError> {
        until.run(self)
    }

    /// Processes the next entry, and says whether there was one.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    #[track_caller]
    pub fn step(&mut self) -> Result<bool, SimError> {
        let has_next = self.peek().is_some();
        self.guarded(|env| {
            env.turn.obstacles = Turn::STEPPING;
            if let Some(event) = env.unfinished.take() {
                env.process_event(event);
            } else if let Some(entry) = env.schedule.pop_before(Moment::LAST) {
                env.dispatch(entry);
            }
        })?;
        Ok(has_next)
    }

    /// The time of the next entry, if there is one.
    #[must_use]
    pub fn peek(&self) -> Option<f64> {
        self.unfinished.map(|_| self.now()).or(self.schedule.peek())
    }

    /// Ends the present run once the entry in hand has been processed, with the clock where it
    /// is. The caller goes on to its next wait. A later run carries on.
    pub fn stop(&mut self) {
        if self.turn.running {
            self.turn.obstacles |= Turn::STOPPING;
        }
    }

    /// Whether the latest run or step was ended by [`stop`](Self::stop).
    #[must_use]
    pub fn was_stopped(&self) -> bool {
        self.turn.obstacles & Turn::STOPPING != 0
    }

    #[track_caller]
    fn run_before(&mut self, limit: Moment) -> Result<(), SimError> {
        self.guarded(|env| {
            if let Some(event) = env.unfinished.take() {
                env.process_event(event);
            }
            let mut batch = BATCH;
            while !env.was_stopped()
                && let Some(entry) = env.schedule.pop_before(limit)
            {
                batch -= 1;
                if batch == 0 {
                    batch = BATCH;
                    env.prefetch();
                }
                env.dispatch(entry);
            }
        })
    }

    #[track_caller]
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) -> Result<(), SimError> {
        if self.turn.running {
            let message = "a model cannot be run from inside its own run; wait with `yield_!`";
            self.raise(ErrorKind::Misuse, message);
        }
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        watch_for_panics();
        self.turn = Turn {
            running: true,
            ..Turn::IDLE
        };
        // What the unwinding leaves half done is never run again, since `broken` is set.
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            self.broken = Some(self.explain_unwind(&*payload));
        }
        (self.turn.running, self.turn.active) = (false, NONE);
        let error = self.broken.clone().or(self.turn.unhandled.take());
        error.map_or(Ok(()), Err)
    }
}

impl Until for f64 {
    type Output = ();

    fn run(self, env: &mut Env) -> Result<(), SimError> {
        if self.is_nan() || self < env.now() {
            let message = format!("cannot run until {self}, which is not in the future");
            return Err(env.error(ErrorKind::BadTime, message));
        }
        if self == env.now() {
            return env.guarded(|_| {});
        }
        env.run_before(Moment::start_of(self))?;
        if self.is_finite() && !env.was_stopped() {
            env.schedule.advance_to(self);
        }
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E: EventLike> Until for E {
    type Output = E::Value;

    fn run(self, env: &mut Env) -> Result<E::Value, SimError> {
        let key = self.key();
        let mut found = None;
        env.guarded(|env| found = env.find_outcome::<E::Value>(key))?;
        let Some(id) = found else {
            return Ok(env.read_value(key));
        };
        env.claim(id);
        let mut outcome = Ok(());
        if env.nodes[id].phase != Phase::Processed {
            let marker = env.allocate(BARE, Fresh::new(Role::Stop)).0;
            env.nodes.enqueue(id, marker);
            outcome = env.run();
            if outcome.is_ok() && env.nodes[marker].phase != Phase::Processed {
                let why = if env.was_stopped() {
                    "the run was stopped"
                } else {
                    "nothing is left to happen"
                };
                let message = format!("{why}, and {} has not happened", env.describe(id));
                outcome = Err(env.error(ErrorKind::Unreached, message));
            }
            env.nodes.dequeue(marker);
            env.nodes.free(marker);
        }
        let value = outcome.and_then(|()| {
            let flags = env.find(key).map_or(0, |id| env.nodes[id].flags);
            if flags & (flag::FAILED | flag::RETURNED_ERR) == flag::FAILED {
                return Err(env.unhandled(id));
            }
            Ok(env.read_value(key))
        });
        env.unclaim_if_live(key);
        value
    }
}
