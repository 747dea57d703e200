//! Routines: entries that follow one another for ever, as the shifts of a repeating table do.
//!
//! A run with no end of its own is over when only they are left and nobody waits for any. That is
//! tested before each entry, in a loop that a model without them never enters.
//!
//! Whether a waiter will ever be served cannot be told in general, since down times may be random
//! and tables may have any periods. So a run that they alone keep going is given up after a while.

use std::marker::PhantomData;

use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError};
use super::handle::Key;
use super::node::{Role, flag};
use super::schedule::{Class, Moment, NONE};
use super::shared::Shared;
use super::timer::Timer;

/// A run is given up once this many of each routine's entries have passed in vain, on average.
const PATIENCE: usize = 100_000;

/// Quick routines can use that up before a slow one has had a say. So it is doubled, up to this many
/// times, while one that is awaited is further off than this share of the time spent in vain.
const MOST_DOUBLINGS: u32 = 7;
const FAR_OFF: f64 = 1e-4;

/// Says whether a process depends on the routines of this subject.
type IsAwaited = fn(&Env, Key) -> bool;

#[derive(Clone, Default)]
pub(super) struct Routines {
    scheduled: usize,
    /// It is the same for all, as only resources have routines.
    is_awaited: Option<IsAwaited>,
    /// The subject that kept the run going last, and most likely still does.
    awaited: Option<Key>,
    /// How often they alone have kept a run going, since a waiter last got anywhere.
    in_vain: usize,
    /// When the first of those was.
    since: f64,
    doublings: u32,
}

impl Routines {
    fn are_in_vain(&self) -> bool {
        self.in_vain >= (PATIENCE << self.doublings).saturating_mul(self.scheduled.max(1))
    }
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
    pub(crate) fn is_dry(&self) -> bool {
        self.has_only_routines() && self.awaited_routine().is_none()
    }

    /// As `is_dry`, for a loop: it remembers who waits, so that the next call need not search. It
    /// also ends the loop when that one starves.
    #[inline]
    pub(crate) fn has_run_dry(&mut self) -> bool {
        self.has_only_routines() && {
            self.routines.awaited = self.awaited_routine();
            self.routines.awaited.is_none() || self.gives_up()
        }
    }

    /// Counts an entry that only a waiter keeps the run going for.
    fn gives_up(&mut self) -> bool {
        if self.routines.in_vain == 0 {
            (self.routines.since, self.routines.doublings) = (self.now(), 0);
        }
        self.routines.in_vain += 1;
        if self.routines.are_in_vain() && self.routines.doublings < MOST_DOUBLINGS {
            let far_off = self.now() + (self.now() - self.routines.since) * FAR_OFF;
            let has_hope = self.first_awaited(self.subjects_after(far_off)).is_some();
            self.routines.doublings += u32::from(has_hope);
        }
        self.routines.are_in_vain()
    }

    /// Hears that a hold has ended, or work has got on, where there may be routines.
    #[inline]
    pub(crate) fn note_progress(&mut self) {
        self.routines.in_vain = 0;
    }

    /// The error of a run that has been given up. A later run tries as long again.
    pub(super) fn take_starvation(&mut self) -> Option<SimError> {
        let subject = self
            .routines
            .awaited
            .filter(|_| self.routines.are_in_vain())?;
        let entries = std::mem::take(&mut self.routines.in_vain);
        let mut starving = Vec::new();
        for hold in self
            .nodes
            .ids()
            .filter(|&id| self.nodes[id].role == Role::Hold)
        {
            let node = &self.nodes[hold];
            if node.owner != NONE && !node.has(flag::RELEASED | flag::REVOKED) {
                self.stakes(hold, |stake| {
                    starving.extend((stake.facility == subject).then_some(node.owner));
                });
            }
        }
        starving.sort_unstable_by_key(|&id| self.nodes[id].stamp);
        starving.dedup();
        let message = format!(
            "the run has no end: {entries} shifts and down times have passed with nothing else to \
             do, and no request for {} has been seen through; look for work that restarts and is \
             longer than the time that it gets, or for resources that are never there together, or \
             give the run an end with `run_until`",
            self.describe(subject.id)
        );
        Some(self.error_among(&starving, ErrorKind::Starved, message))
    }

    #[inline]
    fn has_only_routines(&self) -> bool {
        self.schedule.has_just(self.routines.scheduled) && self.unfinished.is_none()
    }

    #[cold]
    fn awaited_routine(&self) -> Option<Key> {
        let latest = self.routines.awaited.filter(|&it| self.is_live(it));
        let subjects = self.subjects_after(f64::NEG_INFINITY);
        self.first_awaited(latest.into_iter().chain(subjects))
    }

    /// Those of the entries after `time`, when only routines are scheduled.
    fn subjects_after(&self, time: f64) -> impl Iterator<Item = Key> {
        let timers = self.schedule.entries().filter(move |it| it.0.time() > time);
        timers.map(|it| self.nodes.key(self.nodes[it.1.id()].owner))
    }

    fn first_awaited(&self, mut subjects: impl Iterator<Item = Key>) -> Option<Key> {
        let is_awaited = self.routines.is_awaited?;
        subjects.find(|&it| is_awaited(self, it))
    }
}
