//! Which wait of this style each process is in, and so what state it is in.
//!
//! The kernel knows whether a process is scheduled or passive. It does not know which arm of a
//! condition stands for the process, or which waits can be interrupted. Only those are entered
//! here, so a plain `hold` or `passivate` costs no look-up.

use super::triggers::Ticket;
use crate::extend::{Armed, Sleeping, Waiter};
use crate::{Env, Handle, ProcessId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A `hold` or a `reactivate`. In a condition, it gives way to any other kind.
    Holding,
    Passivated,
    /// A `timed_wait` or a `wait_for`.
    Interruptible,
    Trigger(Ticket),
    Semaphore,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) waiter: Waiter,
    pub(super) kind: Kind,
    pub(super) is_interrupted: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    process: ProcessId,
    pub(super) entry: Option<Entry>,
    /// By a bare `trigger`, until a wait for a trigger ends.
    pub(super) is_marked: bool,
}

/// By the index of a process's own waiter. A record may be that of an earlier process.
#[derive(Clone, Default)]
struct Register(Vec<Option<Record>>);

/// The record of a live process, if it has one.
#[track_caller]
pub(super) fn record(env: &Env, process: ProcessId) -> Option<Record> {
    let index = env.waiter_of(process)?.index();
    let record = env.singleton::<Register>()?.0.get(index)?;
    record.filter(|it| it.process == process)
}

/// The record of a process, if it is alive.
#[track_caller]
pub(super) fn record_mut(env: &mut Env, process: ProcessId) -> Option<&mut Record> {
    let index = env.waiter_of(process)?.index();
    let Register(records) = env.singleton_mut();
    records.resize(records.len().max(index + 1), None);
    records[index].take_if(|it| it.process != process);
    Some(records[index].get_or_insert(Record {
        process,
        entry: None,
        is_marked: false,
    }))
}

/// The record of the process that is beginning or ending a wait.
pub(super) fn own_record(env: &mut Env) -> Option<&mut Record> {
    record_mut(env, env.active_process()?)
}

/// One wait's part in the register, and its wake-up.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    is_entered: bool,
}

impl Stay {
    pub(super) const UNENTERED: Self = Self { is_entered: false };

    /// Enters a wait, unless an earlier arm of its condition stands for the process.
    pub(super) fn enter(env: &mut Env, waiter: Waiter, kind: Kind) -> Self {
        let gives_way = |it: Entry| it.kind == Kind::Holding && kind != Kind::Holding;
        if let Some(record) = own_record(env)
            && record.entry.is_none_or(gives_way)
        {
            record.entry = Some(Entry {
                waiter,
                kind,
                is_interrupted: false,
            });
        }
        Self { is_entered: true }
    }

    /// Ends a wait that has been met, and says whether that was by an interrupt.
    #[inline]
    pub(super) fn end(self, env: &mut Env, waiter: Waiter) -> bool {
        self.is_entered
            && own_record(env)
                .and_then(|record| record.entry.take_if(|it| it.waiter == waiter))
                .is_some_and(|it| it.is_interrupted)
    }

    pub(super) fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.end(env, waiter);
        if env.wake_time(waiter).is_some() {
            Sleeping.withdraw(env, waiter);
        }
        env.cancel_wake(waiter);
    }
}

#[derive(Clone, Copy)]
pub(super) enum State {
    Running,
    Scheduled(Waiter),
    Passive(Waiter),
    /// Passive too, but only a release can wake it.
    AtSemaphore,
    /// In a wait of another style, which only what it waits for can end.
    Blocked,
    Terminated,
}

impl State {
    fn of(env: &Env, waiter: Waiter) -> Option<Self> {
        if env.wake_time(waiter).is_some() {
            return Some(Self::Scheduled(waiter));
        }
        env.is_passive(waiter).then_some(Self::Passive(waiter))
    }
}

#[track_caller]
pub(super) fn state(env: &Env, process: ProcessId) -> State {
    let Some(own) = env.waiter_of(process) else {
        return State::Terminated;
    };
    if env.active_process() == Some(process) {
        return State::Running;
    }
    let entered = || match record(env, process)?.entry? {
        entry if entry.kind == Kind::Semaphore => Some(State::AtSemaphore),
        entry if env.is_met(entry.waiter) => None,
        entry => State::of(env, entry.waiter),
    };
    (State::of(env, own).or_else(entered)).unwrap_or(State::Blocked)
}

/// A process's name and state, for a refusal.
pub(super) fn in_words(env: &Env, process: ProcessId) -> String {
    let state = match (state(env, process), process.inspect(env)) {
        (State::Running, _) => "is running".to_owned(),
        (State::Passive(_), _) => "is passive".to_owned(),
        (_, Some(view)) => format!("waits for {}", view.waits_for()),
        (_, None) => "has ended".to_owned(),
    };
    format!("{}, which {state}", process.name(env))
}
