//! What one process, or `main`, can do to another and ask about it.

use super::placement::Placement;
use super::refusal::OrReject;
use super::register::{Entry, Kind, State, in_words, record, record_mut, state};
use crate::extend::Waiter;
use crate::observe::Happening;
use crate::{Class, Env, ErrorKind, ProcessHandle, ProcessId, SimError};

/// Simula's calls on a process, of whichever style. None of them suspends the caller. To end a
/// process, see [`ProcessHandle::terminate`].
///
/// A call that is refused changes nothing. Its error ends the run, unless it is made in its `try_`
/// form, which returns it.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::simula::*;
///
/// #[process]
/// fn alarm(env: &mut Env) {
///     println!("rings at {}", env.now());
/// }
///
/// let mut env = Env::new();
/// let alarm = env.passive(alarm());
/// alarm.activate(&mut env, At(7.0));
/// assert!(alarm.try_reactivate(&mut env, Delay(-1.0)).is_err());
/// assert_eq!(alarm.evtime(&env), Some(7.0));
/// ```
pub trait Scheduling: Copy {
    /// Schedules it if it is passive, and otherwise does nothing, even for an earlier time.
    #[track_caller]
    fn activate(self, env: &mut Env, placement: impl Into<Placement>) {
        self.try_activate(env, placement).or_reject(env);
    }

    /// As [`activate`](Self::activate).
    ///
    /// # Errors
    /// If it is passive, and the placement is refused.
    #[track_caller]
    fn try_activate(self, env: &mut Env, placement: impl Into<Placement>) -> Result<(), SimError>;

    /// Schedules it if it is passive, moves it if it is scheduled, and does nothing if it has
    /// ended. A process places itself with [`reactivate`](super::reactivate).
    #[track_caller]
    fn reactivate(self, env: &mut Env, placement: impl Into<Placement>) {
        self.try_reactivate(env, placement).or_reject(env);
    }

    /// As [`reactivate`](Self::reactivate).
    ///
    /// # Errors
    /// If the placement is refused, or it is running, or it waits for a semaphore, a resource, an
    /// event or the like.
    #[track_caller]
    fn try_reactivate(self, env: &mut Env, placement: impl Into<Placement>)
    -> Result<(), SimError>;

    /// Makes it passive if it is scheduled. A process cancels itself with
    /// [`passivate`](super::passivate).
    #[track_caller]
    fn cancel(self, env: &mut Env) {
        self.try_cancel(env).or_reject(env);
    }

    /// As [`cancel`](Self::cancel).
    ///
    /// # Errors
    /// If it is running, or waits for a resource, an event or the like.
    #[track_caller]
    fn try_cancel(self, env: &mut Env) -> Result<(), SimError>;

    /// Cuts short its `timed_wait`, `wait_for` or wait for a trigger, and places it
    /// [`Now`](super::Now).
    #[track_caller]
    fn interrupt_wait(self, env: &mut Env) {
        self.try_interrupt_wait(env).or_reject(env);
    }

    /// As [`interrupt_wait`](Self::interrupt_wait).
    ///
    /// # Errors
    /// Unless it [is interruptible](Self::is_interruptible).
    #[track_caller]
    fn try_interrupt_wait(self, env: &mut Env) -> Result<(), SimError>;

    /// Marks it as triggered, and wakes nobody. Its present or next wait for a trigger gives
    /// `Ok(())`, whatever ends it.
    #[track_caller]
    fn trigger(self, env: &mut Env);

    /// Whether it is neither running nor scheduled.
    #[track_caller]
    fn is_idle(self, env: &Env) -> bool;

    /// Whether it is passive or has ended. One that waits for a resource, an event or the like is
    /// idle, but not passivated.
    #[track_caller]
    fn is_passivated(self, env: &Env) -> bool;

    /// Whether it has returned, failed or been terminated.
    #[track_caller]
    fn is_terminated(self, env: &Env) -> bool;

    /// Whether it is in a `timed_wait` or a `wait_for`, or waits for a trigger that it has not had.
    #[track_caller]
    fn is_interruptible(self, env: &Env) -> bool;

    /// When it runs next, or now if it is running, unless it is idle.
    #[track_caller]
    fn evtime(self, env: &Env) -> Option<f64>;

    /// The process that is scheduled next after it, or the first if it is running. That is quick
    /// near the front of the schedule, and further back takes time in proportion to it.
    #[track_caller]
    fn next_ev(self, env: &Env) -> Option<ProcessId> {
        match self.try_next_ev(env) {
            Ok(next) => next,
            Err(refusal) => env.raise(refusal.kind(), refusal.message()),
        }
    }

    /// As [`next_ev`](Self::next_ev).
    ///
    /// # Errors
    /// If it [is idle](Self::is_idle).
    #[track_caller]
    fn try_next_ev(self, env: &Env) -> Result<Option<ProcessId>, SimError>;
}

impl<T> Scheduling for ProcessHandle<T> {
    fn try_activate(self, env: &mut Env, placement: impl Into<Placement>) -> Result<(), SimError> {
        if let State::Passive(waiter) = state(env, self.id()) {
            placement.into().place(env, waiter)?;
            report(env, "activate", self.id());
        }
        Ok(())
    }

    fn try_reactivate(
        self,
        env: &mut Env,
        placement: impl Into<Placement>,
    ) -> Result<(), SimError> {
        let advice = match state(env, self.id()) {
            State::Scheduled(waiter) | State::Passive(waiter) => {
                placement.into().place(env, waiter)?;
                report(env, "reactivate", self.id());
                return Ok(());
            }
            State::Terminated => return Ok(()),
            State::Running => "write `yield_!(reactivate(..))`",
            State::AtSemaphore | State::Blocked => IF_BLOCKED,
        };
        Err(refusal(env, "reactivate", self.id(), advice))
    }

    fn try_cancel(self, env: &mut Env) -> Result<(), SimError> {
        let advice = match state(env, self.id()) {
            State::Scheduled(waiter) => {
                env.make_passive(waiter);
                report(env, "cancel", self.id());
                return Ok(());
            }
            State::Passive(_) | State::AtSemaphore | State::Terminated => return Ok(()),
            State::Running => "write `yield_!(passivate())`",
            State::Blocked => IF_BLOCKED,
        };
        Err(refusal(env, "cancel", self.id(), advice))
    }

    fn try_interrupt_wait(self, env: &mut Env) -> Result<(), SimError> {
        let Some(entry) = interruptible(env, self.id()) else {
            let advice = "only `timed_wait`, `wait_for` and a wait for a trigger can be cut short \
                          in this way, so ask `is_interruptible` first";
            return Err(refusal(env, "interrupt", self.id(), advice));
        };
        if let Kind::Trigger(ticket) = entry.kind {
            ticket.step_out(env);
        }
        if let Some(entry) = record_mut(env, self.id()).and_then(|it| it.entry.as_mut()) {
            entry.is_interrupted = true;
        }
        env.wake_now(entry.waiter, Class::Front);
        report(env, "interrupt_wait", self.id());
        Ok(())
    }

    fn trigger(self, env: &mut Env) {
        if let Some(record) = record_mut(env, self.id()) {
            record.is_marked = true;
            report(env, "trigger", self.id());
        }
    }

    fn is_idle(self, env: &Env) -> bool {
        self.evtime(env).is_none()
    }

    fn is_passivated(self, env: &Env) -> bool {
        matches!(
            state(env, self.id()),
            State::Passive(_) | State::AtSemaphore | State::Terminated
        )
    }

    fn is_terminated(self, env: &Env) -> bool {
        !self.is_alive(env)
    }

    fn is_interruptible(self, env: &Env) -> bool {
        interruptible(env, self.id()).is_some()
    }

    fn evtime(self, env: &Env) -> Option<f64> {
        match state(env, self.id()) {
            State::Running => Some(env.now()),
            State::Scheduled(waiter) => env.wake_time(waiter),
            _ => None,
        }
    }

    fn try_next_ev(self, env: &Env) -> Result<Option<ProcessId>, SimError> {
        let own = match state(env, self.id()) {
            State::Running => None,
            State::Scheduled(waiter) => Some(waiter),
            _ => {
                let advice = "ask `is_idle` first";
                return Err(refusal(env, "find what is next after", self.id(), advice));
            }
        };
        let next = env.next_wake(own, |it| stands_for_process(env, it));
        Ok(next.and_then(|it| env.process_of(it)))
    }
}

/// Tells observers that the wait which they were told of has changed.
#[inline]
#[track_caller]
fn report(env: &Env, call: &'static str, process: ProcessId) {
    env.report(|| {
        let mut happening = Happening::instant(call).process(process);
        happening.by = env.active_process();
        match process.evtime(env) {
            Some(time) => happening.field("due", time),
            None => happening,
        }
    });
}

const IF_BLOCKED: &str = "end that wait with `interrupt`, or race it with `passivate()`";

#[cold]
#[track_caller]
fn refusal(env: &Env, verb: &str, process: ProcessId, advice: &str) -> SimError {
    let message = format!("cannot {verb} {}; {advice}", in_words(env, process));
    env.error(ErrorKind::Misuse, message)
}

#[track_caller]
fn interruptible(env: &Env, process: ProcessId) -> Option<Entry> {
    let record = record(env, process)?;
    let entry = record.entry.filter(|it| !env.is_met(it.waiter))?;
    let is_open = match entry.kind {
        Kind::Interruptible => true,
        Kind::Trigger(ticket) => !record.is_marked && !ticket.is_triggered(env),
        _ => false,
    };
    is_open.then_some(entry)
}

fn stands_for_process(env: &Env, waiter: Waiter) -> bool {
    let state = env.process_of(waiter).map(|it| state(env, it));
    matches!(state, Some(State::Scheduled(it)) if it == waiter)
}
