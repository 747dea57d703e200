//! Running a model.

use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError};
use super::event::EventLike;
use super::handle::Key;
use super::node::{BARE, Fresh, Phase, Role, flag};
use super::schedule::{Id, Moment};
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
    fn run(self, env: &mut Env, driver: &mut impl Driver) -> Result<Self::Output, SimError>;
}

impl Env {
    /// Runs until nothing is scheduled. Processes that still wait are left as they are.
    ///
    /// A resource's shifts and down times that go on for ever count only while a process waits
    /// for them.
    ///
    /// # Errors
    /// A mistake or a panic in the model, a failure that nobody handles, a deadlock, or a clock
    /// that is stuck.
    #[track_caller]
    pub fn run(&mut self) -> Result<(), SimError> {
        self.run_before(f64::INFINITY)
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
        until.run(self, &mut FullSpeed)
    }

    /// Processes the next entry, and says whether there was one.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    #[track_caller]
    pub fn step(&mut self) -> Result<bool, SimError> {
        let has_next = self.peek().is_some();
        self.guarded(|env| {
            env.turn.obstacles |= Turn::STEPPING;
            if let Some(event) = env.unfinished.take() {
                env.process_event(event);
            } else {
                env.dispatch_next(Moment::LAST);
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
            self.turn.stopped = true;
        }
    }

    /// Whether the latest run or step was ended by [`stop`](Self::stop).
    #[must_use]
    pub fn was_stopped(&self) -> bool {
        self.turn.stopped
    }

    /// Whether the run is over early: it was stopped, has reached its event, or met a failure.
    #[inline]
    pub(crate) fn is_halted(&self) -> bool {
        self.turn.obstacles & Turn::STOPPING != 0
    }

    #[track_caller]
    fn run_before(&mut self, end: f64) -> Result<(), SimError> {
        let limit = Moment::start_of(end);
        self.guarded(|env| {
            env.schedule.set_limit(limit);
            if let Some(event) = env.unfinished.take() {
                env.process_event(event);
            }

            // A process may attach an observer or start a routine, and the second loop then takes
            // over.
            if !env.minds_routines(limit) {
                while env.turn.obstacles & (Turn::STOPPING | Turn::OBSERVED | Turn::FIRST_ROUTINE)
                    == 0
                    && let Some(entry) = env.schedule.pop_before(limit)
                {
                    env.count_entry(entry);
                    env.dispatch::<false>(entry);
                }
            }
            env.run_with_care(limit);
            env.review();
            env.arrive_at(end);
        })
    }

    /// Moves the clock to the end of a run that has got there, before its observers are flushed.
    #[inline(never)]
    fn arrive_at(&mut self, end: f64) {
        if self.is_observed() {
            self.catch_up();
        }
        let has_failed = self.turn.unhandled.is_some() || self.observers.has_fault();
        if end.is_finite() && !self.turn.stopped && !has_failed {
            // Adding zero turns -0 into 0.
            self.schedule.advance_to(end + 0.0);
        }
    }

    /// Looks for what a run that has ended well must not leave behind.
    #[inline(never)]
    fn review(&mut self) {
        if self.turn.unhandled.is_none() {
            let starvation = self.take_starvation();
            self.turn.unhandled =
                (self.find_deadlock().or(starvation)).or_else(|| self.run_end_checks());
        }
    }

    /// Ends a run that was made of steps.
    #[track_caller]
    pub(crate) fn end_steps(&mut self) -> Result<(), SimError> {
        let stopped = self.turn.stopped;
        self.guarded(|env| {
            env.turn.stopped = stopped;
            env.review();
        })
    }

    #[inline(never)]
    fn run_with_care(&mut self, limit: Moment) {
        loop {
            self.turn.obstacles &= !Turn::FIRST_ROUTINE;
            let is_over = self.is_halted()
                || self.observers.has_fault()
                || self.minds_routines(limit) && self.has_run_dry();
            if is_over || !self.dispatch_next(limit) {
                return;
            }
        }
    }

    /// Processes one entry outside the main loop, and says whether there was one.
    #[inline(never)]
    fn dispatch_next(&mut self, limit: Moment) -> bool {
        let Some(entry) = self.schedule.pop_before(limit) else {
            return false;
        };
        self.count_entry(entry);
        if self.is_observed() {
            self.dispatch::<true>(entry);
            self.catch_up();
        } else {
            self.dispatch::<false>(entry);
        }
        true
    }
}

impl Until for f64 {
    type Output = ();

    fn run(self, env: &mut Env, driver: &mut impl Driver) -> Result<(), SimError> {
        env.check_can_run()?;
        if self.is_nan() || self < env.now() {
            let message = format!("cannot run until {self}, which is not in the future");
            return Err(env.error(ErrorKind::BadTime, message).for_caller());
        }
        if self == env.now() {
            return env.guarded(|_| {});
        }
        driver.drive(env, self)
    }
}

#[diagnostic::do_not_recommend]
impl<E: EventLike> Until for E {
    type Output = E::Value;

    fn run(self, env: &mut Env, driver: &mut impl Driver) -> Result<E::Value, SimError> {
        env.drive_until(self, driver).map_err(SimError::for_caller)
    }
}

/// A way to run a model until it halts, nothing is scheduled, or the clock reads `end`.
pub trait Driver {
    #[track_caller]
    fn drive(&mut self, env: &mut Env, end: f64) -> Result<(), SimError>;
}

struct FullSpeed;

impl Driver for FullSpeed {
    fn drive(&mut self, env: &mut Env, end: f64) -> Result<(), SimError> {
        env.run_before(end)
    }
}

impl Env {
    /// Has `driver` run the model, which halts at `event`.
    #[track_caller]
    fn drive_until<E: EventLike>(
        &mut self,
        event: E,
        driver: &mut impl Driver,
    ) -> Result<E::Value, SimError> {
        let key = event.key();
        self.guarded(|_| {})?;
        if !self.is_live(key) {
            if self.is_own(key) && self.is_known_unit::<E::Value>(key) {
                return Ok(self.read_value(key));
            }
            return Err(self.gone(key));
        }
        self.pin(event);
        let mut outcome = Ok(());
        if self.nodes[key.id].phase != Phase::Processed {
            outcome = self.drive_to(key.id, driver);
        }
        // Reading the value and letting it go call the model's `Clone`, `Display` and `Drop`.
        let read = |env: &mut Self| env.final_value(key);
        let value = match outcome.and_then(|()| self.break_on_unwind(key.id, read)?) {
            Ok(Some(value)) => Ok(value),
            Ok(None) => Err(self.taken(key)),
            Err(error) => Err(error),
        };
        if self.broken.is_none() {
            self.break_on_unwind(key.id, |env| env.unpin(event))?;
        }
        value
    }

    #[track_caller]
    fn drive_to(&mut self, id: Id, driver: &mut impl Driver) -> Result<(), SimError> {
        let marker = self.allocate(BARE, Fresh::new(Role::Stop)).0;
        self.nodes.enqueue(id, marker);
        let mut outcome = driver.drive(self, f64::INFINITY);
        if self.broken.is_some() {
            return outcome;
        }
        if outcome.is_ok() && self.nodes[marker].phase != Phase::Processed {
            let why = if self.was_stopped() {
                "the run was stopped"
            } else {
                "nothing is left to happen"
            };
            let message = format!("{why}, and {} has not happened", self.describe(id));
            outcome = Err(self.error(ErrorKind::Unreached, message));
        }
        self.nodes.dequeue(marker);
        self.nodes.free(marker);
        outcome
    }

    /// It is `None` if it has been taken.
    fn final_value<T: 'static>(&mut self, key: Key) -> Result<Option<T>, SimError> {
        let flags = self.find(key).map_or(0, |id| self.nodes[id].flags);
        if flags & (flag::FAILED | flag::RETURNED_ERR) == flag::FAILED {
            return Err(self.unhandled(key.id));
        }
        Ok(self.try_read_value(key))
    }
}
