//! What gates, watched state, batchers and processors share: a line that keeps its statistics, and
//! a wait that has a ticket in one.

use std::fmt;
use std::ops::{Index, IndexMut};

use super::line::{Line, Rank};
use crate::kernel::env::Env;
use crate::kernel::facility::Facility;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Armed, Waiter, output_if_ready};
use crate::monitors::queue::{QueueRecorder, QueueStatistics};
use crate::stats::Series;

/// A [`Line`] that knows when each waiter came.
#[derive(Clone)]
pub(super) struct Queue<T> {
    pub(super) line: Line<(f64, T)>,
    pub(super) recorder: QueueRecorder,
}

impl<T> Queue<T> {
    pub(super) fn new(now: f64, line: Line<(f64, T)>) -> Self {
        let recorder = QueueRecorder::new(now);
        Self { line, recorder }
    }

    fn note_length(&mut self, now: f64) {
        self.recorder.length.advance_count(now, self.line.len());
    }

    pub(super) fn join(&mut self, now: f64, rank: Rank, data: T) -> u32 {
        self.join_since(now, now, rank, data)
    }

    /// Adds one who came at `since`.
    pub(super) fn join_since(&mut self, now: f64, since: f64, rank: Rank, data: T) -> u32 {
        self.note_length(now);
        self.line.join(rank, (since, data))
    }

    pub(super) fn since(&self, ticket: u32) -> f64 {
        self.line[ticket].0
    }

    /// As [`serve`](Self::serve), but leaves it to the caller to record the wait.
    pub(super) fn take_out(&mut self, now: f64, ticket: u32) {
        self.note_length(now);
        self.line.serve(ticket);
    }

    pub(super) fn serve(&mut self, now: f64, ticket: u32) {
        self.recorder.serve(now - self.since(ticket));
        self.take_out(now, ticket);
    }

    /// Hands in a ticket. One that was still waiting has given up.
    pub(super) fn leave(&mut self, now: f64, ticket: u32) -> T {
        if self.line.is_waiting(ticket) {
            self.recorder.abandon(now - self.since(ticket));
            self.note_length(now);
        }
        self.line.leave(ticket).1
    }

    pub(super) fn read(&self, now: f64) -> QueueStatistics {
        self.recorder.read(now, self.line.iter().map(|it| it.0))
    }

    pub(super) fn series(&self, now: f64) -> Option<Series> {
        self.recorder.length.series(now, self.line.len() as f64)
    }
}

impl<T> Index<u32> for Queue<T> {
    type Output = T;

    fn index(&self, ticket: u32) -> &T {
        &self.line[ticket].1
    }
}

impl<T> IndexMut<u32> for Queue<T> {
    fn index_mut(&mut self, ticket: u32) -> &mut T {
        &mut self.line[ticket].1
    }
}

/// How one kind of wait ends. Being served is final: it wins a tied race and puts an interrupt off.
pub trait Service: 'static {
    type State: Facility;
    type Output: Send + 'static;

    fn is_served(state: &Self::State, ticket: u32) -> bool;

    /// Hands in a ticket that has been served.
    fn finish(env: &mut Env, me: Shared<Self::State>, ticket: u32) -> Self::Output;

    /// Hands in a ticket whose process gets nothing. In an `&` it may have been served.
    fn give_up(env: &mut Env, me: Shared<Self::State>, ticket: u32) {
        Self::finish(env, me, ticket);
    }

    fn describe(
        env: &Env,
        me: Shared<Self::State>,
        ticket: u32,
        f: &mut fmt::Formatter,
    ) -> fmt::Result;
}

/// A wait in progress, which pins its facility.
pub struct Queued<S: Service> {
    me: Shared<S::State>,
    ticket: u32,
}

impl<S: Service> Queued<S> {
    #[track_caller]
    pub(super) fn new(env: &mut Env, me: Shared<S::State>, ticket: u32) -> Self {
        env.pin(me);
        env.report_counters(me);
        Self { me, ticket }
    }
}

impl<S: Service> Clone for Queued<S> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<S: Service> Armed for Queued<S> {
    type Output = S::Output;
    type Partial = Option<S::Output>;

    fn output(self, env: &mut Env, _: Waiter) -> S::Output {
        let output = S::finish(env, self.me, self.ticket);
        env.unpin(self.me);
        output
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        S::give_up(env, self.me, self.ticket);
        env.report_counters(self.me);
        env.unpin(self.me);
    }

    fn has_moved(&self, env: &Env) -> bool {
        S::is_served(&env[self.me], self.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter) -> fmt::Result {
        S::describe(env, self.me, self.ticket, f)
    }
}
