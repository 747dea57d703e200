//! Interrupts: sending and delivering them.

use std::fmt;
use std::panic::Location;

use super::cause::{AnyCause, Cause};
use super::env::{Env, Turn};
use super::error::ErrorKind;
use super::failure::Thrown;
use super::handle::Key;
use super::node::flag;
use super::schedule::{Entry, NONE};
use crate::machine::Site;

/// Why a wait was cut short. Catch it with `.interruptible()` or `try_!`.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn nap(env: &mut Env) -> Option<(f64, &'static str)> {
///     let interrupt = yield_!(timeout(20.0).interruptible()).err()?;
///     Some((interrupt.remaining(), *interrupt.cause()?))
/// }
///
/// let mut env = Env::new();
/// let nap = env.process(nap());
/// env.call_after(5.0, move |env| nap.interrupt_with(env, "doorbell"));
/// assert_eq!(env.run_until(nap)?, Some((15.0, "doorbell")));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone)]
pub struct Interrupt {
    cause: AnyCause,
    pub(super) remaining: Option<f64>,
    pub(super) sent_at: Site,
}

impl Interrupt {
    /// What the sender gave as the cause, if that was a `T`.
    #[must_use]
    pub fn cause<T: Cause>(&self) -> Option<&T> {
        self.cause.get()
    }

    /// How long the interrupted timeout had to go: the least if there were several, and zero if
    /// the wait had none.
    #[must_use]
    pub fn remaining(&self) -> f64 {
        self.remaining.unwrap_or(0.0)
    }

    pub(super) fn any_cause(&self) -> &AnyCause {
        &self.cause
    }
}

impl fmt::Display for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "interrupted{}", self.cause)
    }
}

impl fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Interrupt {}

/// The errand of an entry that delivers the oldest interrupt.
pub(super) const DELIVER: u32 = NONE - 1;

impl Env {
    #[inline]
    #[track_caller]
    pub(super) fn send_interrupt(&mut self, target: Key, cause: AnyCause) {
        if !self.is_alive(target) || target.id == self.turn.active {
            return self.refuse_interrupt(target);
        }
        let interrupt = Interrupt {
            cause,
            remaining: None,
            sent_at: Location::caller(),
        };
        self.interrupts.push_back((target, interrupt));
        self.schedule.push_urgent(Entry::new(NONE, DELIVER));
        if self.is_observed() {
            self.note_interrupt();
        }
    }

    #[cold]
    #[track_caller]
    fn refuse_interrupt(&mut self, target: Key) {
        let message = if self.is_alive(target) {
            "a process cannot interrupt itself".to_owned()
        } else {
            let name = self.recall(target);
            format!("cannot interrupt {name}, which has ended; ask `is_alive` first")
        };
        self.reject(ErrorKind::Misuse, message);
    }

    #[inline(never)]
    pub(super) fn deliver_interrupt(&mut self) {
        let (target, interrupt) = self.interrupts.pop_front().expect("each entry has one");
        if self.is_alive(target) {
            self.turn.thrown = Some(Thrown::Interrupt(interrupt));
            if self.nodes[target.id].has(flag::PLACED) {
                self.prepare_to_interrupt(target.id);
            }
            self.resume_with_care(target.id);
        }
    }

    /// Lets a wait that has moved something complete. An interrupt then hits the next wait.
    pub(super) fn put_off_thrown(&mut self) {
        if let Some(Thrown::Interrupt(interrupt)) = self.turn.thrown.take() {
            self.turn.carried = Some(interrupt);
            self.turn.obstacles |= Turn::CARRYING;
        }
    }

    #[cold]
    pub(super) fn take_carried(&mut self) -> Option<Interrupt> {
        self.turn.obstacles &= !Turn::CARRYING;
        self.turn.carried.take()
    }
}
