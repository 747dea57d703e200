//! What one process, or `main`, can do to another and ask about it.

use super::placement::{Now, Placement};
use super::register::{Entry, Kind, State, in_words, record, record_mut, state};
use crate::extend::Waiter;
use crate::observe::Happening;
use crate::{Env, ErrorKind, ProcessHandle, ProcessId};

/// Simula's calls on a process, of whichever style. None of them suspends the caller.
///
/// A call that is refused is an [error](crate::SimError), and changes nothing. To end a process,
/// see [`ProcessHandle::terminate`].
pub trait Scheduling: Copy {
    /// Schedules it if it is passive, and otherwise does nothing, even for an earlier time.
    #[track_caller]
    fn activate(self, env: &mut Env, placement: impl Into<Placement>);

    /// Schedules it if it is passive, moves it if it is scheduled, and does nothing if it has
    /// ended. A process places itself with [`reactivate`](super::reactivate).
    ///
    /// It is an error if it is running, or waits for a semaphore, a resource, an event or the like.
    #[track_caller]
    fn reactivate(self, env: &mut Env, placement: impl Into<Placement>);

    /// Makes it passive if it is scheduled. A process cancels itself with
    /// [`passivate`](super::passivate).
    ///
    /// It is an error if it is running, or waits for a resource, an event or the like.
    #[track_caller]
    fn cancel(self, env: &mut Env);

    /// Cuts short its `timed_wait`, `wait_for` or wait for a trigger, and places it [`Now`].
    ///
    /// It is an error unless it [is interruptible](Self::is_interruptible).
    #[track_caller]
    fn interrupt_wait(self, env: &mut Env);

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

    /// The process that is scheduled next after it, or the first if it is running. It is an error
    /// if it is idle. It takes time in proportion to the schedule.
    #[track_caller]
    fn next_ev(self, env: &Env) -> Option<ProcessId>;
}

impl<T> Scheduling for ProcessHandle<T> {
    fn activate(self, env: &mut Env, placement: impl Into<Placement>) {
        if let State::Passive(waiter) = state(env, self.id()) {
            placement.into().place(env, waiter);
            report(env, "activate", self.id());
        }
    }

    fn reactivate(self, env: &mut Env, placement: impl Into<Placement>) {
        match state(env, self.id()) {
            State::Scheduled(waiter) | State::Passive(waiter) => {
                placement.into().place(env, waiter);
                report(env, "reactivate", self.id());
            }
            State::Terminated => {}
            State::Running => refuse(
                env,
                "reactivate",
                self.id(),
                "write `yield_!(reactivate(..))`",
            ),
            State::AtSemaphore | State::Blocked => refuse(env, "reactivate", self.id(), IF_BLOCKED),
        }
    }

    fn cancel(self, env: &mut Env) {
        match state(env, self.id()) {
            State::Scheduled(waiter) => {
                env.make_passive(waiter);
                report(env, "cancel", self.id());
            }
            State::Passive(_) | State::AtSemaphore | State::Terminated => {}
            State::Running => refuse(env, "cancel", self.id(), "write `yield_!(passivate())`"),
            State::Blocked => refuse(env, "cancel", self.id(), IF_BLOCKED),
        }
    }

    fn interrupt_wait(self, env: &mut Env) {
        let Some(entry) = interruptible(env, self.id()) else {
            let advice = "only `timed_wait`, `wait_for` and a wait for a trigger can be cut short \
                          in this way, so ask `is_interruptible` first";
            return refuse(env, "interrupt", self.id(), advice);
        };
        if let Kind::Trigger(ticket) = entry.kind {
            ticket.step_out(env);
        }
        if let Some(entry) = record_mut(env, self.id()).and_then(|it| it.entry.as_mut()) {
            entry.is_interrupted = true;
        }
        Placement::from(Now).place(env, entry.waiter);
        report(env, "interrupt_wait", self.id());
    }

    fn trigger(self, env: &mut Env) {
        if let Some(record) = record_mut(env, self.id()) {
            record.is_marked = true;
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

    fn next_ev(self, env: &Env) -> Option<ProcessId> {
        let own = match state(env, self.id()) {
            State::Running => None,
            State::Scheduled(waiter) => env.wake_ups().find(|it| it.1 == waiter).map(|it| it.0),
            _ => {
                let message = format!("nothing is next after {}", in_words(env, self.id()));
                env.raise(ErrorKind::Misuse, message)
            }
        };
        let later = env.wake_ups().filter(|it| Some(it.0) > own);
        let next = (later.filter(|it| stands_for_process(env, it.1))).min_by_key(|it| it.0);
        env.process_of(next?.1)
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
fn refuse(env: &mut Env, verb: &str, process: ProcessId, advice: &str) {
    let message = format!("cannot {verb} {}; {advice}", in_words(env, process));
    env.reject(ErrorKind::Misuse, message);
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
