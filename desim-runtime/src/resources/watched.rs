//! Shared state on which a process can wait for a condition.
//!
//! Taking `&mut` to the value sets the alarm, so no change can go unnoticed. The alarm comes ahead
//! of every normal entry, and wakes one waiter at a time, who runs before the next is looked at.
//! Waking all at once would let two take what is enough for one.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::filter::{Filter, SpareFilters};
use super::line::{Line, Rank};
use super::queue::{Queue, Queued, Service};
use crate::kernel::env::Env;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Begun, Wait, Waiter};
use crate::monitors::census::Measured;
use crate::monitors::layouts::{self, Layout};
use crate::monitors::options::{Charted, Observed};
use crate::monitors::queue::QueueStatistics;
use crate::monitors::usage::{Load, Usage};
use crate::stats::Observations;

/// As [`Shared`], and a process can wait until the value meets a condition.
///
/// Read and write it as `env[handle]`. Every write is noticed, with no further call.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn buyer(env: &mut Env, stock: Watched<u32>) -> f64 {
///     yield_!(stock.wait_until(|&left| left < 5));
///     env.now()
/// }
///
/// let mut env = Env::new();
/// let stock = Watched::new(&mut env, 8);
/// let buyer = env.process(buyer(stock));
/// for day in [1.0, 2.0, 3.0] {
///     env.call_after(day, move |env| env[stock] -= 2);
/// }
/// assert_eq!(env.run_until(buyer)?, 2.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Watched<T>(Shared<Watch<T>>);

handle!(Watched<T>, |watched| watched.0.key());

pub struct Watch<T> {
    value: T,
    queue: Queue<(Waiter, Box<dyn Filter<T>>)>,
    /// The first waiter who has not seen the present value. If there is one, the alarm is set.
    unchecked: Option<u32>,
    spares: SpareFilters<T>,
    place: usize,
}

impl<T: Clone + Send + 'static> Watched<T> {
    /// Moves a value into the `Env`.
    #[track_caller]
    pub fn new(env: &mut Env, value: T) -> Self {
        let clone = |it: &Watch<T>| Watch {
            value: it.value.clone(),
            queue: it.queue.clone(),
            spares: it.spares.clone(),
            ..*it
        };
        Self::open(env, value, Some(clone))
    }
}

type Cloner<T> = fn(&Watch<T>) -> Watch<T>;

impl<T: Send + 'static> Watched<T> {
    /// As [`new`](Self::new), for a value that is not `Clone`. The model cannot be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env, value: T) -> Self {
        Self::open(env, value, None)
    }

    #[track_caller]
    fn open(env: &mut Env, value: T, clone: Option<Cloner<T>>) -> Self {
        let watch = Watch {
            value,
            queue: Queue::new(env.now(), Line::fifo()),
            unchecked: None,
            spares: SpareFilters::new(),
            place: 0,
        };
        Self(env.measured(watch, clone))
    }

    /// A wait that ends when `holds` is true of the value, which may be at once.
    ///
    /// It is still true when the process goes on, unless this is an arm of an `&`.
    pub fn wait_until<F>(self, holds: F) -> WaitUntil<T, F>
    where
        F: Fn(&T) -> bool + Clone + Send + 'static,
    {
        WaitUntil(self, holds)
    }

    /// How many are waiting.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env) -> usize {
        env[self.0].queue.line.len()
    }

    /// What has become of the waits until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> QueueStatistics {
        env[self.0].queue.read(env.now())
    }

    /// Has the waiters from `ticket` on looked at.
    fn check_from(self, env: &mut Env, ticket: u32) {
        if env[self.0].unchecked.replace(ticket).is_none() {
            env.set_alarm(self.0, env.now(), Class::Front);
        }
    }
}

impl<T: 'static> Index<Watched<T>> for Env {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, watched: Watched<T>) -> &T {
        &self[watched.0].value
    }
}

impl<T: Send + 'static> IndexMut<Watched<T>> for Env {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, watched: Watched<T>) -> &mut T {
        if let Some(head) = self[watched.0].queue.line.head() {
            watched.check_from(self, head);
        }
        &mut self[watched.0].value
    }
}

impl<T: Send + 'static> Facility for Watch<T> {
    const NOUN: &'static str = "watch";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let (now, watch) = (env.now(), &mut env[me]);
        let queue = &mut watch.queue;
        let found = std::iter::successors(watch.unchecked.take(), |&it| queue.line.behind(it))
            .find(|&it| queue[it].1.accepts(&watch.value));
        let Some(ticket) = found else {
            return;
        };
        let (waiter, behind) = (queue[ticket].0, queue.line.behind(ticket));
        queue.serve(now, ticket);
        env.report_counters(me);
        env.wake_next(waiter);
        if let Some(behind) = behind {
            Watched(me).check_from(env, behind);
        }
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("queue", self.queue.line.len() as f64);
    }
}

impl<T: Send + 'static> Measured for Watch<T> {
    const LAYOUT: Layout = layouts::queue_alone;

    fn read(&self, now: f64) -> Usage {
        let queue = &self.queue;
        Usage::of_queue(now, queue.read(now), queue.series(now), Load::none())
    }

    fn restart(&mut self, now: f64) {
        self.queue.recorder.restart(now);
    }

    fn place(&mut self) -> &mut usize {
        &mut self.place
    }
}

impl<T: 'static> Observed for Watched<T> {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].queue.recorder.waits()
    }
}

impl<T: 'static> Charted for Watched<T> {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].queue.recorder.length.keep_series(now, step);
    }
}

/// The wait made by [`Watched::wait_until`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct WaitUntil<T, F>(Watched<T>, F);

crate::wait_operators!([T, F] WaitUntil<T, F>);

impl<T: Send + 'static, F: Fn(&T) -> bool + Clone + Send + 'static> Wait for WaitUntil<T, F> {
    type Armed = Queued<Watching<T>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(watched, holds) = self;
        let (now, watch) = (env.now(), &mut env[watched.0]);
        let is_next = watch.unchecked.is_none() && holds(&watch.value);
        let filter = watch.spares.fill(holds);
        let ticket = watch.queue.join(now, Rank::default(), (waiter, filter));
        if is_next {
            watched.check_from(env, ticket);
        }
        Queued::new(env, watched.0, ticket)
    }

    /// A hop would let others change the value, so this never takes one that it can avoid.
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, ()> {
        let watch = &mut env[self.0.0];
        if watch.unchecked.is_some() || !self.1(&watch.value) {
            return Begun::Armed(self.arm(env, waiter));
        }
        watch.queue.recorder.serve_at_once();
        Begun::Over(())
    }
}

pub struct Watching<T>(PhantomData<T>);

impl<T: Send + 'static> Service for Watching<T> {
    type State = Watch<T>;
    type Output = ();

    fn is_served(watch: &Watch<T>, ticket: u32) -> bool {
        !watch.queue.line.is_waiting(ticket)
    }

    fn finish(env: &mut Env, me: Shared<Watch<T>>, ticket: u32) {
        let (now, watch) = (env.now(), &mut env[me]);
        if watch.unchecked == Some(ticket) {
            watch.unchecked = watch.queue.line.behind(ticket);
        }
        let (_, filter) = watch.queue.leave(now, ticket);
        watch.spares.recycle(filter);
    }

    fn describe(env: &Env, me: Shared<Watch<T>>, _: u32, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a condition on {}", me.name(env))
    }
}
