//! Events, and what processes and timers have in common with them.

use std::any::{Any, TypeId};
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use super::body::{Cell, Cloner};
use super::cause::{AnyCause, Cause};
use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::failure::{Failure, Reason};
use super::handle::{Handle, Key, handle};
use super::node::{Phase, Role, flag};
use super::schedule::{Class, Id};
use super::wait::{Armed, Wait, Waiter, output_if_ready};

/// Something that happens once, with a value or a failure. Yield it to wait for it.
///
/// It is *pending*, then *triggered* (scheduled for the present instant), then *processed* (its
/// waiters have been resumed). Waiting for a processed event gives its value on the spot.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn listener(env: &mut Env, news: Event<u32>) -> u32 {
///     yield_!(news) + 1
/// }
///
/// let mut env = Env::new();
/// let news = env.event();
/// let listener = env.process(listener(news));
/// news.succeed(&mut env, 41);
/// assert_eq!(env.run_until(listener)?, 42);
/// # Ok::<(), SimError>(())
/// ```
pub struct Event<T = ()>(Key, PhantomData<fn() -> T>);

handle!(Event<T>, |event| event.0);

impl Env {
    /// A pending event.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn event<T: Clone + Send + 'static>(&mut self) -> Event<T> {
        self.owned_event(Some(T::clone))
    }

    /// A pending event whose value is not `Clone`. Only one waiter can be given the value, and
    /// the model cannot be forked while the event has it.
    #[must_use]
    #[track_caller]
    pub fn event_no_fork<T: Send + 'static>(&mut self) -> Event<T> {
        self.owned_event(None)
    }

    #[inline]
    #[track_caller]
    fn owned_event<T: Send + 'static>(&mut self, clone: Cloner<T>) -> Event<T> {
        let kind = self.nodes.kind::<Event<T>>("event");
        let key = self.make(kind, Role::Event, Cell { value: None, clone });
        self.mark_if_unit::<T>(key.id);
        self.adopt(key);
        Event(key, PhantomData)
    }

    #[inline]
    pub(super) fn mark_if_unit<T: 'static>(&mut self, id: Id) {
        if TypeId::of::<T>() == TypeId::of::<()>() {
            self.nodes[id].flags |= flag::UNIT;
        }
    }

    /// The node of an event or process, or `None` if it is known to have succeeded with `()`.
    #[inline]
    #[track_caller]
    pub(super) fn find_outcome<T: 'static>(&self, key: Key) -> Option<Id> {
        let found = self.find(key);
        if found.is_none() && !self.is_known_unit::<T>(key) {
            self.raise_gone(key);
        }
        found
    }

    /// Whether a reclaimed event or process is known to have succeeded with `()`.
    #[inline]
    pub(super) fn is_known_unit<T: 'static>(&self, key: Key) -> bool {
        unit::<T>().is_some() && self.is_known_success(key)
    }

    /// The value of an event or process that has one.
    #[inline]
    #[track_caller]
    pub(super) fn read_value<T: 'static>(&mut self, key: Key) -> T {
        match self.try_read_value(key) {
            Some(value) => value,
            None => self.unwind(self.taken(key)),
        }
    }

    /// As `read_value`, but `None` if the value has been taken.
    #[inline]
    #[track_caller]
    pub(super) fn try_read_value<T: 'static>(&mut self, key: Key) -> Option<T> {
        if let Some(unit) = unit() {
            return Some(unit);
        }
        let id = self.expect_live(key);
        self.nodes[id].flags |= flag::READ;
        let mut value = None::<T>;
        self.nodes[id]
            .body
            .as_mut()
            .expect("it is not running")
            .read(&mut value);
        value
    }

    #[cold]
    #[track_caller]
    pub(super) fn taken(&self, key: Key) -> SimError {
        let name = self.describe(key.id);
        let message = format!("the value of {name} is not `Clone`, and has been taken already");
        self.error(ErrorKind::StaleHandle, message)
    }

    fn cell<T: 'static>(&mut self, event: Id) -> &mut Cell<T> {
        self.nodes[event].body_mut().expect("handles are typed")
    }

    #[track_caller]
    fn phase(&self, key: Key) -> Phase {
        match self.find(key) {
            Some(id) => self.nodes[id].phase,
            None if self.is_known_success(key) => Phase::Processed,
            None => self.raise_gone(key),
        }
    }

    #[inline]
    pub(super) fn unclaim_if_live(&mut self, key: Key) {
        if self.is_live(key) {
            self.unclaim(key.id);
        }
    }

    /// Schedules a pending event, and says whether it was one.
    #[inline]
    #[track_caller]
    fn trigger(&mut self, key: Key, class: Class) -> bool {
        if self.phase(key) != Phase::Pending {
            let name = self.recall_as("this", key);
            let message = format!(
                "{name} has been triggered already, and can happen only once; for something that \
                 recurs, use a `Notifier` or a `Gate`"
            );
            self.reject(ErrorKind::AlreadyTriggered, message);
            return false;
        }
        self.nodes[key.id].phase = Phase::Triggered;
        self.claim(key.id);
        self.schedule.insert(key.id, self.now(), class);
        true
    }
}

/// `Some(())` if `T` is `()`.
#[inline]
fn unit<T: 'static>() -> Option<T> {
    (&mut Some(()) as &mut dyn Any)
        .downcast_mut()
        .and_then(Option::take)
}

impl<T: Send + 'static> Event<T> {
    /// Triggers it with a value. Its waiters resume later in this instant, not inside this call.
    #[inline]
    #[track_caller]
    pub fn succeed(self, env: &mut Env, value: T) {
        self.succeed_as(env, Class::Normal, value);
    }

    /// As [`succeed`](Self::succeed), with another place in the instant.
    #[inline]
    #[track_caller]
    pub fn succeed_as(self, env: &mut Env, class: Class, value: T) {
        if env.trigger(self.0, class) && unit::<T>().is_none() {
            env.cell(self.0.id).value = Some(value);
        }
    }

    /// Triggers it with a [`Failure`]. If nobody waits for it then, the run ends with an error.
    #[track_caller]
    pub fn fail(self, env: &mut Env, cause: impl Cause) {
        if env.trigger(self.0, Class::Normal) {
            let (reason, cause) = (
                Reason::Event(env.identity(self.0.id)),
                AnyCause::new(env, cause),
            );
            let failure = env.new_failure(reason, cause, Location::caller());
            env.file_failure(self.0.id, failure);
        }
    }

    /// Triggers it with the outcome of `other`, which must have been triggered.
    #[track_caller]
    pub fn trigger(self, env: &mut Env, other: impl EventLike<Value = T>) {
        match other.outcome(env) {
            Some(Ok(value)) => self.succeed(env, value),
            Some(Err(failure)) => {
                if env.trigger(self.0, Class::Normal) {
                    env.file_failure(self.0.id, failure);
                }
            }
            None => {
                let message = format!("{} has no outcome to copy yet", other.name(env));
                env.reject(ErrorKind::Misuse, message);
            }
        }
    }
}

/// What events, timers and processes have in common.
pub trait EventLike: Handle + Send + 'static {
    /// The event's value, or the process's result.
    type Value: Send + 'static;

    /// Whether it has its outcome. A timer has from the start, and a process once it has ended.
    #[track_caller]
    fn is_triggered(self, env: &Env) -> bool {
        env.phase(self.key()) != Phase::Pending
    }

    /// Whether its turn has come, so that waiting for it would not suspend.
    #[track_caller]
    fn is_processed(self, env: &Env) -> bool {
        env.phase(self.key()) == Phase::Processed
    }

    /// Its value or its failure, once it is triggered.
    #[track_caller]
    fn outcome(self, env: &mut Env) -> Option<Result<Self::Value, Failure>> {
        if let Some(id) = env.find_outcome::<Self::Value>(self.key()) {
            let node = &env.nodes[id];
            if node.phase == Phase::Pending {
                return None;
            }
            if node.flags & (flag::FAILED | flag::RETURNED_ERR) == flag::FAILED {
                return Some(Err(env.failure_of(id)));
            }
        }
        Some(Ok(env.read_value(self.key())))
    }

    /// Lets it fail with nobody waiting, without that ending the run.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    fn defuse(self, env: &mut Env) -> Self {
        if let Some(id) = env.find(self.key()) {
            env.nodes[id].flags |= flag::DEFUSED;
        }
        self
    }

    /// Calls `callback` with the outcome when it is processed, in turn with its waiters. That
    /// handles a failure. A callback that is added after that time is never called.
    #[track_caller]
    fn on_processed<F>(self, env: &mut Env, callback: F)
    where
        F: FnOnce(&mut Env, Result<Self::Value, Failure>) + Clone + Send + 'static,
    {
        if !self.is_processed(env) {
            env.add_callback(self.key().id, move |env| {
                let outcome = self.outcome(env).expect("it is being processed");
                callback(env, outcome);
            });
        }
    }
}

impl<T: Send + 'static> EventLike for Event<T> {
    type Value = T;
}

impl<T: Send + 'static> Wait for Event<T> {
    type Armed = Watching<Self>;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        Watching::new(self, env, waiter)
    }
}

/// A wait for an event, timer or process, with a claim on it.
#[derive(Clone)]
pub struct Watching<E>(E);

impl<E: EventLike> Watching<E> {
    #[inline]
    #[track_caller]
    pub(super) fn new(event: E, env: &mut Env, waiter: Waiter) -> Self {
        match env.find_outcome::<E::Value>(event.key()) {
            Some(id) => {
                env.claim(id);
                env.wait_for(id, waiter);
            }
            None => env.meet_at_once(waiter, None),
        }
        Self(event)
    }
}

impl<E: EventLike> Armed for Watching<E> {
    type Output = E::Value;
    type Partial = Option<E::Value>;

    #[inline]
    fn output(self, env: &mut Env, _: Waiter) -> E::Value {
        let value = env.read_value(self.0.key());
        env.unclaim_if_live(self.0.key());
        value
    }

    #[inline]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<E::Value> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        env.detach(waiter);
        env.unclaim_if_live(self.0.key());
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.0.key();
        if env.nodes[key.id].role == Role::Process {
            f.write_str("the end of ")?;
        }
        f.write_str(&env.recall(key))
    }
}
