//! Placing, moving and cancelling the wake-up of a waiter, and processes that start passive.

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::handle::Handle;
use super::node::{Phase, Role, flag};
use super::process::{Process, ProcessHandle, ProcessId};
use super::schedule::{Class, Id};
use super::wait::Waiter;

/// Where [`env.wake_at`](crate::extend::Kernel::wake_at) puts a wake-up in the schedule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// At a time.
    At(f64, Class),
    /// After a delay.
    Delay(f64, Class),
    /// Directly before another waiter's wake-up. It takes time in proportion to the schedule.
    Before(Waiter),
    /// The same, directly after it.
    After(Waiter),
}

impl Waiter {
    /// A small number for tables of waiters, which no other has at the same time.
    #[must_use]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Env {
    /// Makes a process that does not start until it is
    /// [activated](crate::simula::Scheduling::activate).
    #[track_caller]
    pub fn passive<P: Process>(&mut self, process: P) -> ProcessHandle<P::Output> {
        let handle = self.process(process);
        self.make_passive(Waiter(handle.key().id));
        handle
    }

    #[track_caller]
    pub(crate) fn wake_at(&mut self, waiter: Waiter, place: Place) -> Result<(), SimError> {
        match place {
            Place::At(time, class) if time >= self.now() => self.wake_then(waiter, time, class),
            Place::At(time, _) => return Err(self.time_error(time)),
            Place::Delay(delay, class) => {
                let time = self.try_time_after(delay)?;
                self.wake_then(waiter, time, class);
            }
            Place::Before(other) => self.wake_beside(waiter, other, false)?,
            Place::After(other) => self.wake_beside(waiter, other, true)?,
        }
        Ok(())
    }

    pub(crate) fn wake_now(&mut self, waiter: Waiter, class: Class) {
        self.wake_then(waiter, self.now(), class);
    }

    fn wake_then(&mut self, waiter: Waiter, time: f64, class: Class) {
        if time == f64::INFINITY {
            self.make_passive(waiter);
        } else if !self.is_met(waiter) {
            self.cancel_wake(waiter);
            self.schedule.insert(waiter.0, time, class);
        }
    }

    #[track_caller]
    fn wake_beside(
        &mut self,
        waiter: Waiter,
        other: Waiter,
        is_after: bool,
    ) -> Result<(), SimError> {
        if other == waiter || self.wake_time(other).is_none() {
            let message = "a wake-up can be placed only next to another that is scheduled";
            return Err(self.error(ErrorKind::Misuse, message));
        }
        if !self.is_met(waiter) {
            self.cancel_wake(waiter);
            self.schedule.insert_beside(waiter.0, other.0, is_after);
        }
        Ok(())
    }

    pub(crate) fn cancel_wake(&mut self, waiter: Waiter) -> Option<f64> {
        let node = &mut self.nodes[waiter.0];
        node.flags = node.flags & !flag::PASSIVE | flag::PLACED;
        self.suspect_owner(waiter.0);
        self.schedule.cancel(waiter.0)
    }

    pub(crate) fn make_passive(&mut self, waiter: Waiter) {
        self.cancel_wake(waiter);
        self.nodes[waiter.0].flags |= flag::PASSIVE;
    }

    pub(crate) fn is_passive(&self, waiter: Waiter) -> bool {
        self.nodes[waiter.0].has(flag::PASSIVE)
    }

    pub(crate) fn wake_time(&self, waiter: Waiter) -> Option<f64> {
        self.schedule.time_of(waiter.0)
    }

    pub(crate) fn next_wake(
        &self,
        after: Option<Waiter>,
        accept: impl Fn(Waiter) -> bool,
    ) -> Option<Waiter> {
        let next = self.schedule.next_where(after.map(|it| it.0), |id| {
            let node = &self.nodes[id];
            let waits = matches!(node.role, Role::Process | Role::Arm);
            waits && node.phase == Phase::Pending && accept(Waiter(id))
        });
        next.map(Waiter)
    }

    #[track_caller]
    pub(crate) fn waiter_of(&self, process: ProcessId) -> Option<Waiter> {
        process.is_alive(self).then(|| Waiter(process.key().id))
    }

    /// Comes before an interrupt is thrown at a process that may be passive. One that has never
    /// run carries it to its first wait.
    #[cold]
    pub(super) fn prepare_to_interrupt(&mut self, id: Id) {
        self.nodes[id].flags &= !flag::PASSIVE;
        if !self.has_started(id) {
            self.schedule.cancel(id);
            self.put_off_thrown();
        }
    }
}
