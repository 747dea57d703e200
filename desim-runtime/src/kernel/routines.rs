//! Routines: entries that follow one another for ever, as the shifts of a repeating table do.
//!
//! A run with no end of its own is over when only they are left and nobody waits for any. That is
//! tested before each entry, in a loop that a model without them never enters.

use std::marker::PhantomData;

use super::env::{Env, Turn};
use super::handle::Key;
use super::schedule::{Class, Moment};
use super::shared::Shared;
use super::timer::Timer;

/// Says whether a process depends on the routines of this subject.
type IsAwaited = fn(&Env, Key) -> bool;

#[derive(Clone, Default)]
pub(super) struct Routines {
    scheduled: usize,
    /// It is the same for all, as only resources have routines.
    is_awaited: Option<IsAwaited>,
    /// The subject that kept the run going last, and most likely still does.
    awaited: Option<Key>,
}

impl<T> Shared<T> {
    /// The subject of a routine, which its maker knows to be a `T`.
    pub(crate) fn of_key(key: Key) -> Self {
        Self(key, PhantomData)
    }
}

impl Env {
    /// As [`call_for`](Self::call_for), for an urgent call that keeps a run going only while
    /// `is_awaited` says so of its subject. Only `cancel_routine` may cancel it.
    pub(crate) fn call_as_routine(
        &mut self,
        purpose: (Key, &'static str),
        time: f64,
        is_awaited: IsAwaited,
        callback: impl FnOnce(&mut Self) + Clone + Send + 'static,
    ) -> Timer {
        if self.routines.is_awaited.replace(is_awaited).is_none() {
            self.turn.obstacles |= Turn::FIRST_ROUTINE;
        }
        self.routines.scheduled += 1;
        self.call_for(purpose, time, Class::Urgent, move |env| {
            env.routines.scheduled -= 1;
            callback(env);
        })
    }

    pub(crate) fn cancel_routine(&mut self, timer: Timer) {
        self.routines.scheduled -= usize::from(timer.cancel(self));
    }

    /// Whether a run to `limit` would never end if routines counted as other entries do.
    pub(super) fn minds_routines(&self, limit: Moment) -> bool {
        self.routines.is_awaited.is_some() && limit >= Moment::start_of(f64::INFINITY)
    }

    /// Whether nothing is scheduled but routines that nobody waits for.
    pub(super) fn is_dry(&self) -> bool {
        self.has_only_routines() && self.awaited_routine().is_none()
    }

    /// As `is_dry`, for a loop: it remembers who waits, so that the next call need not search.
    #[inline]
    pub(crate) fn has_run_dry(&mut self) -> bool {
        self.has_only_routines() && {
            self.routines.awaited = self.awaited_routine();
            self.routines.awaited.is_none()
        }
    }

    #[inline]
    fn has_only_routines(&self) -> bool {
        self.schedule.has_just(self.routines.scheduled) && self.unfinished.is_none()
    }

    #[cold]
    fn awaited_routine(&self) -> Option<Key> {
        let is_awaited = self.routines.is_awaited?;
        let latest = self.routines.awaited.filter(|&it| self.is_live(it));
        let timers = self.schedule.entries().map(|it| it.1.id());
        let subjects = timers.map(|id| self.nodes.key(self.nodes[id].owner));
        (latest.into_iter().chain(subjects)).find(|&it| is_awaited(self, it))
    }
}
