//! Timed waits and joins, which say whether they were cut short.

use std::fmt;

use super::placement::{Delay, Placement};
use super::refusal::OrReject;
use super::register::{Kind, Stay};
use crate::extend::{Armed, Begun, EndWatch, Sleeping, Wait, Waiter, output_if_ready};
use crate::{Env, ErrorKind, Handle, ProcessHandle, ProcessId};

/// A [`timed_wait`], a [`wait_for`] or a [wait for a trigger](super::TriggerQueue::wait) ended
/// before what it waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the wait was interrupted")
    }
}

impl std::error::Error for Interrupted {}

pub(super) type Outcome = Result<(), Interrupted>;

pub(super) fn outcome(is_complete: bool) -> Outcome {
    is_complete.then_some(()).ok_or(Interrupted)
}

/// A [`hold`](super::hold) that [`interrupt_wait`](super::Scheduling::interrupt_wait) can cut
/// short. It gives `Err(Interrupted)` then, and otherwise `Ok(())`, even if it was moved.
pub fn timed_wait(delay: f64) -> TimedWait {
    TimedWait(delay)
}

/// Is passive until another process ends, and then goes to the front of that instant.
///
/// It gives `Ok(())`, on the spot if the process has ended already, or `Err(Interrupted)` if it is
/// woken earlier. To have the process's result, yield its handle.
pub fn wait_for<T>(process: ProcessHandle<T>) -> WaitFor {
    WaitFor(process.id())
}

/// The wait made by [`timed_wait`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct TimedWait(f64);

/// The wait made by [`wait_for`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct WaitFor(ProcessId);

crate::wait_operators!([] TimedWait);
crate::wait_operators!([] WaitFor);

#[derive(Clone)]
pub struct Timing(Stay);

impl Wait for TimedWait {
    type Armed = Timing;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Timing {
        Placement::from(Delay(self.0))
            .place(env, waiter)
            .or_reject(env);
        Timing(Stay::enter(env, waiter, Kind::Interruptible))
    }
}

impl Armed for Timing {
    type Output = Outcome;
    type Partial = Option<Outcome>;

    fn output(self, env: &mut Env, waiter: Waiter) -> Outcome {
        outcome(!self.0.end(env, waiter))
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.withdraw(env, waiter);
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Sleeping.describe(env, waiter, f)
    }
}

#[derive(Clone)]
pub struct Joining {
    process: ProcessId,
    watch: EndWatch,
    stay: Stay,
}

impl Wait for WaitFor {
    type Armed = Joining;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Joining {
        if env.active_process() == Some(self.0) {
            env.raise(ErrorKind::Misuse, "a process cannot wait for its own end");
        }
        env.make_passive(waiter);
        Joining {
            process: self.0,
            watch: env.watch_end(self.0, waiter),
            stay: Stay::enter(env, waiter, Kind::Interruptible),
        }
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Joining, Outcome> {
        if self.0.is_alive(env) {
            Begun::Armed(self.arm(env, waiter))
        } else {
            Begun::Over(Ok(()))
        }
    }
}

impl Armed for Joining {
    type Output = Outcome;
    type Partial = Option<Outcome>;

    fn output(self, env: &mut Env, waiter: Waiter) -> Outcome {
        env.unwatch_end(self.watch);
        self.stay.end(env, waiter);
        outcome(!self.process.is_alive(env))
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        env.unwatch_end(self.watch);
        self.stay.withdraw(env, waiter);
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the end of {}", self.process.name(env))
    }
}
