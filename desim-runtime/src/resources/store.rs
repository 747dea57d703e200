//! Stores: items that processes put and get.

mod shelf;

use std::cmp::Ordering;

use self::shelf::Shelf;
use super::exchange::queues::Waiting;
use super::exchange::terms::{Joins, Terms, with_terms};
use super::exchange::{Exchange, Getting, Putting};
use super::resource::order::Priority;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::Side;
use crate::kernel::handle::{Handle, handle};
use crate::kernel::process::ProcessId;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Begun, Wait, Waiter};
use crate::monitors::options::{Charted, Observed};
use crate::monitors::usage::StockStatistics;
use crate::stats::Observations;

/// Items that processes put in and get out. It is empty and unbounded at first.
///
/// A get or put that loses a race or is interrupted leaves its line, and moves nothing. One that
/// has been granted always completes, so an item is never lost or doubled.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn baker(env: &mut Env, shelf: Store<&'static str>) {
///     yield_!(timeout(2.0));
///     yield_!(shelf.put("loaf"));
/// }
///
/// #[process]
/// fn shopper(env: &mut Env, shelf: Store<&'static str>) -> Option<&'static str> {
///     let (bought, _) = yield_!(shelf.get() | timeout(5.0));
///     bought
/// }
///
/// let mut env = Env::new();
/// let shelf = Store::new(&mut env);
/// env.process(baker(shelf));
/// let shopper = env.process(shopper(shelf));
/// assert_eq!(env.run_until(shopper)?, Some("loaf"));
/// # Ok::<(), SimError>(())
/// ```
pub struct Store<T>(Shared<Contents<T>>);

type Contents<T> = Exchange<Shelf<T>>;

handle!(Store<T>, |store| store.0.key());

impl<T: Clone + Send + 'static> Store<T> {
    /// A store whose items leave in the order they came.
    #[track_caller]
    pub fn new(env: &mut Env) -> Self {
        Self::forkable(env, Shelf::new(None, false))
    }

    /// A store whose newest item leaves first, as from a stack.
    #[track_caller]
    pub fn lifo(env: &mut Env) -> Self {
        Self::forkable(env, Shelf::lifo())
    }

    /// A store whose least item leaves first. Equal items leave in the order they came.
    #[track_caller]
    pub fn priority(env: &mut Env) -> Self
    where
        T: Ord,
    {
        Self::priority_by(env, T::cmp)
    }

    /// As [`priority`](Self::priority), in the order that `compare` gives.
    #[track_caller]
    pub fn priority_by(env: &mut Env, compare: fn(&T, &T) -> Ordering) -> Self {
        Self::forkable(env, Shelf::new(Some(compare), false))
    }

    /// A store that takes [`get_if`](Self::get_if). A waiter that finds nothing blocks nobody.
    #[track_caller]
    pub fn filter(env: &mut Env) -> Self {
        Self::forkable(env, Shelf::new(None, true))
    }

    #[track_caller]
    fn forkable(env: &mut Env, shelf: Shelf<T>) -> Self {
        Self(Exchange::open(env, shelf, Some(Exchange::clone)))
    }
}

impl<T: Send + 'static> Store<T> {
    /// As [`new`](Self::new), for items that are not `Clone`. The model cannot be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env) -> Self {
        Self(Exchange::open(env, Shelf::new(None, false), None))
    }

    /// Limits a new store to `capacity` items. Puts then wait for room.
    #[must_use]
    #[track_caller]
    pub fn with_capacity(self, env: &mut Env, capacity: usize) -> Self {
        if capacity < self.len(env).max(1) || self.put_queue_len(env) > 0 {
            let message = format!(
                "{} cannot have a capacity of {capacity}: that must be at least 1, leave room for its \
                 items, and come before any put waits",
                self.name(env)
            );
            env.reject(ErrorKind::BadArgument, message);
        } else {
            self.set_capacity(env, capacity);
        }
        self
    }

    /// Changes how many items it can have, to zero if need be. After a fall it keeps what it has,
    /// and puts wait until enough has gone.
    #[track_caller]
    pub fn set_capacity(self, env: &mut Env, capacity: usize) {
        Exchange::resize(env, self.0, |shelf| shelf.set_capacity(capacity));
    }

    /// Lets at most `limit` gets wait, and as many puts. One more balks, unless it is granted at
    /// once: its wait fails, which `.fallible()` catches. Those who are waiting already stay.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_queue_limit(self, env: &mut Env, limit: usize) -> Self {
        env[self.0].queue_limit = limit;
        self
    }

    /// Changes the priority of the puts and gets that a process has waiting here, and says whether
    /// it has any.
    #[track_caller]
    pub fn set_priority(self, env: &mut Env, process: ProcessId, to: impl Into<Priority>) -> bool {
        Exchange::set_priority(env, self.0, process, to.into())
    }

    /// Adds an item without waiting, as during set-up or from a callback.
    ///
    /// # Errors
    /// The item comes back if there is no room, or if other puts are waiting.
    #[track_caller]
    pub fn try_put(self, env: &mut Env, item: T) -> Result<(), T> {
        Exchange::try_put(env, self.0, item)
    }

    /// As [`try_put`](Self::try_put), where having to wait is a mistake in the model. This is
    /// SimPy's put that is not yielded.
    #[track_caller]
    pub fn put_now(self, env: &mut Env, item: T) {
        Exchange::put_now(env, self.0, item);
    }

    /// A wait that adds `item` when there is room.
    ///
    /// If it loses a race or is interrupted, [`take_back`](Self::take_back) gives the item.
    #[inline]
    pub fn put(self, item: T) -> Put<T> {
        Put(self, item)
    }

    /// The item of this process's put, just after that put has lost a race or been interrupted.
    #[track_caller]
    pub fn take_back(self, env: &mut Env) -> Option<T> {
        let process = env.active_process();
        env[self.0].take_unsent(process)
    }

    /// A wait that gives the next item.
    #[inline]
    pub fn get(self) -> Get<T> {
        Get(self)
    }

    /// A wait that gives the oldest item that `accepts` is true of, from a [filter](Self::filter)
    /// store.
    pub fn get_if<F: Fn(&T) -> bool + Clone + Send + 'static>(self, accepts: F) -> GetIf<T, F> {
        GetIf(self, accepts)
    }

    /// How many items it has.
    #[must_use]
    #[track_caller]
    pub fn len(self, env: &Env) -> usize {
        env[self.0].stock.len()
    }

    /// Whether it has no items.
    #[must_use]
    #[track_caller]
    pub fn is_empty(self, env: &Env) -> bool {
        self.len(env) == 0
    }

    /// How many items it can have, if it has a limit.
    #[must_use]
    #[track_caller]
    pub fn capacity(self, env: &Env) -> Option<usize> {
        Some(env[self.0].stock.capacity()).filter(|&it| it != usize::MAX)
    }

    /// Its items, in the order in which they would leave. A priority store sorts a list for this.
    #[track_caller]
    pub fn items(self, env: &Env) -> impl Iterator<Item = &T> {
        env[self.0].stock.iter().take(self.len(env))
    }

    /// How many puts are waiting.
    #[must_use]
    #[track_caller]
    pub fn put_queue_len(self, env: &Env) -> usize {
        env[self.0].waiting(Side::Puts)
    }

    /// How many gets are waiting.
    #[must_use]
    #[track_caller]
    pub fn get_queue_len(self, env: &Env) -> usize {
        env[self.0].waiting(Side::Gets)
    }

    /// The puts that are waiting, with their items, in the order of their turns. It allocates.
    #[must_use]
    #[track_caller]
    pub fn put_queue(self, env: &Env) -> Vec<Waiting<&T>> {
        let returning = env[self.0].stock.iter().skip(self.len(env));
        Exchange::put_queue(env, self.0, returning, |item| item)
    }

    /// The gets that are waiting, in the order of their turns. It allocates.
    #[must_use]
    #[track_caller]
    pub fn get_queue(self, env: &Env) -> Vec<Waiting<()>> {
        Exchange::get_queue(env, self.0, |_| ())
    }

    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> StockStatistics {
        env[self.0].statistics(env.now())
    }
}

impl<T: Send + 'static> Observed for Store<T> {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].get_waits()
    }
}

impl<T: Send + 'static> Charted for Store<T> {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].keep_series(now, step);
    }
}

/// The wait made by [`Store::put`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Put<T: Send + 'static>(Store<T>, T);

/// The wait made by [`Store::get`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Get<T: Send + 'static>(Store<T>);

/// The wait made by [`Store::get_if`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct GetIf<T: Send + 'static, F>(Store<T>, F);

crate::wait_operators!([T: Send + 'static] Put<T>);
crate::wait_operators!([T: Send + 'static] Get<T>);
crate::wait_operators!([T: Send + 'static, F] GetIf<T, F>);

with_terms!([T: Send + 'static] Put<T>);
with_terms!([T: Send + 'static] Get<T>);
with_terms!([T: Send + 'static, F] GetIf<T, F>);

impl<T: Send + 'static> Joins for Put<T> {
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed {
        Exchange::put(env, self.0.0, self.1, waiter, terms)
    }
}

impl<T: Send + 'static> Wait for Put<T> {
    type Armed = Putting<Shelf<T>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.join(env, waiter, None)
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, ()> {
        Exchange::begin_put(env, self.0.0, self.1, waiter)
    }
}

impl<T: Send + 'static> Joins for Get<T> {
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed {
        Exchange::get(env, self.0.0, None, waiter, terms)
    }
}

impl<T: Send + 'static> Wait for Get<T> {
    type Armed = Getting<Shelf<T>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.join(env, waiter, None)
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, T> {
        Exchange::begin_get(env, self.0.0, None, waiter)
    }
}

impl<T: Send + 'static, F: Fn(&T) -> bool + Clone + Send + 'static> Wait for GetIf<T, F> {
    type Armed = Getting<Shelf<T>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.join(env, waiter, None)
    }
}

impl<T: Send + 'static, F: Fn(&T) -> bool + Clone + Send + 'static> Joins for GetIf<T, F> {
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed {
        let Self(store, accepts) = self;
        if !env[store.0].stock.takes_filters {
            let name = store.name(env);
            let message = format!("{name} takes no filter; make it with `Store::filter`");
            env.raise(ErrorKind::BadArgument, message);
        }
        let filter = env[store.0].stock.spare_filters.fill(accepts);
        Exchange::get(env, store.0, Some(filter), waiter, terms)
    }
}
