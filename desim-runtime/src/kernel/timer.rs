//! Timers: timeouts that start at once, and can be shared, cancelled and moved.

use super::body::Cell;
use super::env::Env;
use super::error::ErrorKind;
use super::event::{EventLike, Watching};
use super::handle::{Handle, Key, handle};
use super::node::{Phase, Role};
use super::schedule::Class;
use super::wait::{Wait, Waiter};

/// An event that is due at a set time, whether or not anybody waits for it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let closing = env.timer(8.0);
/// closing.move_to(&mut env, 9.5, Class::Normal);
/// env.run_until(closing)?;
/// assert_eq!(env.now(), 9.5);
/// # Ok::<(), SimError>(())
/// ```
pub struct Timer(Key);

handle!(Timer, |timer| timer.0);

impl Env {
    /// A timer that starts now and goes off after `delay`, or never if that is infinite.
    #[must_use = "a timer does not make a process wait; for that, write `yield_!(timeout(..))`"]
    #[track_caller]
    pub fn timer(&mut self, delay: f64) -> Timer {
        let time = self.time_after(delay);
        self.timer_at(time, Class::Normal)
    }

    /// A timer that goes off at `time`, in the given place among the entries of that instant.
    #[must_use = "a timer does not make a process wait; for that, write `yield_!(until(..))`"]
    #[track_caller]
    pub fn timer_at(&mut self, time: f64, class: Class) -> Timer {
        self.timer_of_kind::<()>("timer", time, class)
    }

    #[track_caller]
    fn timer_of_kind<Tag: 'static>(
        &mut self,
        noun: &'static str,
        time: f64,
        class: Class,
    ) -> Timer {
        let kind = self.nodes.kind::<(Timer, Tag)>(noun);
        let timer = Timer(self.make(kind, Role::Event, Cell::<()>::EMPTY));
        self.mark_if_unit::<()>(timer.0.id);
        self.adopt(timer.0);
        timer.move_to(self, time, class);
        timer
    }

    /// Calls `callback` after `delay`. The timer that is returned can cancel or move the call.
    #[track_caller]
    pub fn call_after<F>(&mut self, delay: f64, callback: F) -> Timer
    where
        F: FnOnce(&mut Self) + Clone + Send + 'static,
    {
        // Calls that are never cancelled are reclaimed sooner in memory of their own.
        let time = self.time_after(delay);
        let timer = self.timer_of_kind::<F>("timer", time, Class::Normal);
        self.add_callback(timer.key().id, callback);
        timer
    }

    /// A call that the schedule lists as the name of `subject` followed by `words`, which go with
    /// the type of `callback`. It must be cancelled before `subject` is reclaimed.
    pub(crate) fn call_for<F>(
        &mut self,
        (subject, words): (Key, &'static str),
        time: f64,
        class: Class,
        callback: F,
    ) -> Timer
    where
        F: FnOnce(&mut Self) + Clone + Send + 'static,
    {
        let timer = self.timer_of_kind::<F>(words, time, class);
        self.nodes[timer.0.id].owner = subject.id;
        self.add_callback(timer.0.id, callback);
        timer
    }
}

impl Timer {
    /// When it will go off, unless it has done so or was cancelled.
    #[must_use]
    #[track_caller]
    pub fn due(self, env: &Env) -> Option<f64> {
        env.schedule.time_of(env.find(self.key())?)
    }

    /// Takes it off the schedule, and says whether it was on it. Its waiters go on waiting, in
    /// case it is [moved](Self::move_to).
    #[track_caller]
    pub fn cancel(self, env: &mut Env) -> bool {
        let found = env.find(self.key());
        let Some(id) = found.filter(|&id| env.schedule.cancel(id).is_some()) else {
            return false;
        };
        env.nodes[id].phase = Phase::Pending;
        env.unclaim(id);
        true
    }

    /// Makes it go off at `time` instead, as though it had been scheduled just now. It is an
    /// error if it has gone off already.
    #[track_caller]
    pub fn move_to(self, env: &mut Env, time: f64, class: Class) {
        let (time, id) = (env.checked_time(time), self.key().id);
        if self.is_processed(env) || env.unfinished == Some(id) {
            let message = "this timer has gone off already; make a new one";
            return env.reject(ErrorKind::AlreadyTriggered, message);
        }
        if time == f64::INFINITY {
            self.cancel(env);
            return;
        }
        if env.schedule.cancel(id).is_none() {
            env.nodes[id].phase = Phase::Triggered;
            env.claim(id);
        }
        env.schedule.insert(id, time, class);
    }
}

impl EventLike for Timer {
    type Value = ();
}

impl Wait for Timer {
    type Armed = Watching<Self>;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        Watching::new(self, env, waiter)
    }
}
