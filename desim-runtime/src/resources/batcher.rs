//! Batching by size or time limit.

use std::fmt;

use super::line::{Line, Rank};
use super::queue::{Queue, Queued, Service};
use super::unsent::Unsent;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::list::List;
use crate::kernel::observer::happening::Happening;
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Wait, Waiter};
use crate::monitors::census::Measured;
use crate::monitors::layouts::{self, BatchStatistics, Layout};
use crate::monitors::options::{Charted, Observed};
use crate::monitors::usage::{Load, Usage};
use crate::stats::Observations;

/// Items that leave together: when there are enough, or when the oldest has waited long enough.
///
/// A batch leaves only with a [`get`](Self::get). Until one comes it goes on filling, up to its
/// size, and later items wait for the next.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn oven(env: &mut Env, rack: Batcher<char>) -> String {
///     yield_!(rack.get()).into_iter().collect()
/// }
///
/// let mut env = Env::new();
/// let rack = Batcher::new(&mut env, 3, 5.0);
/// let oven = env.process(oven(rack));
/// env.call_after(1.0, move |env| rack.put_now(env, 'a'));
/// env.call_after(2.0, move |env| rack.put_now(env, 'b'));
/// assert_eq!(env.run_until(oven)?, "ab");
/// assert_eq!(env.now(), 6.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Batcher<T>(Shared<Rack<T>>);

handle!(Batcher<T>, |batcher| batcher.0.key());

#[derive(Clone)]
pub struct Rack<T> {
    size: usize,
    limit: f64,
    /// Ranked by arrival, so that those of an undone get go back to their places.
    items: Queue<Parcel<T>>,
    arrivals: u64,
    gets: Queue<Getter<T>>,
    /// The time for which the alarm is set.
    alarm: f64,
    unsent: Unsent<T>,
    batches: u64,
    place: usize,
}

#[derive(Clone)]
struct Parcel<T> {
    /// `None` once its batch has left.
    item: Option<T>,
    /// The process that waits with it.
    owner: Option<Waiter>,
}

#[derive(Clone)]
struct Getter<T> {
    waiter: Waiter,
    batch: Option<List<Taken<T>>>,
}

/// An item in a batch that its getter has not seen yet.
#[derive(Clone)]
struct Taken<T> {
    item: T,
    rank: Rank,
    wait: f64,
}

impl<T: Clone + Send + 'static> Batcher<T> {
    /// A batcher whose batch leaves when it has `size` items, or `limit` after its first came.
    ///
    /// For no time limit give `f64::INFINITY`, and for no size `usize::MAX`.
    #[track_caller]
    pub fn new(env: &mut Env, size: usize, limit: f64) -> Self {
        Self::open(env, size, limit, Some(Rack::clone))
    }
}

type Cloner<T> = fn(&Rack<T>) -> Rack<T>;

impl<T: Send + 'static> Batcher<T> {
    /// As [`new`](Self::new), for items that are not `Clone`. The model cannot be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env, size: usize, limit: f64) -> Self {
        Self::open(env, size, limit, None)
    }

    #[track_caller]
    fn open(env: &mut Env, size: usize, limit: f64, clone: Option<Cloner<T>>) -> Self {
        let rack = Rack {
            size: 1,
            limit: f64::INFINITY,
            items: Queue::new(env.now(), Line::ranked()),
            arrivals: 0,
            gets: Queue::new(env.now(), Line::fifo()),
            alarm: f64::INFINITY,
            unsent: Unsent::new(),
            batches: 0,
            place: 0,
        };
        let batcher = Self(env.measured(rack, clone));
        batcher.set_rule(env, size, limit);
        batcher
    }

    /// Changes the size and the time limit, for the items that are waiting too.
    #[track_caller]
    pub fn set_rule(self, env: &mut Env, size: usize, limit: f64) {
        if size == 0 || limit.is_nan() || limit < 0.0 {
            let message = format!(
                "{} cannot have the size {size} and the time limit {limit}: a size must be at \
                 least 1, and a limit 0 or more",
                self.name(env)
            );
            return env.reject(ErrorKind::BadArgument, message);
        }
        let rack = &mut env[self.0];
        (rack.size, rack.limit) = (size, limit);
        Rack::dispatch(env, self.0, false);
    }

    /// Adds an item, and goes on.
    #[track_caller]
    pub fn put_now(self, env: &mut Env, item: T) {
        Rack::add(env, self.0, item, None);
    }

    /// A wait that adds `item`, and ends when its batch leaves.
    ///
    /// If it loses a race or is interrupted, the item is out of the batch, and
    /// [`take_back`](Self::take_back) gives it.
    pub fn join(self, item: T) -> JoinBatch<T> {
        JoinBatch(self, item)
    }

    /// The item of this process's join, just after that join has lost a race or been interrupted.
    #[track_caller]
    pub fn take_back(self, env: &mut Env) -> Option<T> {
        let process = env.active_process();
        env[self.0].unsent.take(process)
    }

    /// A wait that gives the next batch, oldest item first. It is never empty.
    pub fn get(self) -> GetBatch<T> {
        GetBatch(self)
    }

    /// How many items are waiting.
    #[must_use]
    #[track_caller]
    pub fn len(self, env: &Env) -> usize {
        env[self.0].items.line.len()
    }

    /// Whether no item is waiting.
    #[must_use]
    #[track_caller]
    pub fn is_empty(self, env: &Env) -> bool {
        self.len(env) == 0
    }

    /// The items that are waiting, oldest first. It sorts a list for this.
    #[track_caller]
    pub fn items(self, env: &Env) -> impl Iterator<Item = &T> {
        let items = &env[self.0].items;
        let tickets = items.line.tickets().into_iter();
        tickets.filter_map(|ticket| items[ticket].item.as_ref())
    }

    /// How many gets are waiting.
    #[must_use]
    #[track_caller]
    pub fn get_queue_len(self, env: &Env) -> usize {
        env[self.0].gets.line.len()
    }

    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> BatchStatistics {
        BatchStatistics::of(env[self.0].read(env.now()))
    }
}

impl<T: Send + 'static> Rack<T> {
    #[track_caller]
    fn add(env: &mut Env, me: Shared<Self>, item: T, owner: Option<Waiter>) -> u32 {
        env.report(|| Happening::transfer(Side::Puts, 1.0).about(me).item(&item));
        let (now, rack, item) = (env.now(), &mut env[me], Some(item));
        rack.arrivals += 1;
        let place = Rank(now, rack.arrivals as f64, 0.0);
        let ticket = rack.items.join(now, place, Parcel { item, owner });
        Self::dispatch(env, me, false);
        ticket
    }

    /// Sends off each batch that is ready, and sets the alarm for the next. One whose time is up
    /// just now waits for the alarm, so that it takes all that come in this instant.
    fn dispatch(env: &mut Env, me: Shared<Self>, is_alarm: bool) {
        let (now, mut alarm) = (env.now(), f64::INFINITY);
        while let rack = &env[me]
            && let Some(get) = rack.gets.line.head()
            && let Some(oldest) = rack.items.line.head()
        {
            let due = rack.items.since(oldest) + rack.limit;
            if !(rack.items.line.len() >= rack.size || due < now || is_alarm && due == now) {
                alarm = due;
                break;
            }
            Self::send_off(env, me, get);
        }
        if std::mem::replace(&mut env[me].alarm, alarm) != alarm {
            if alarm == now {
                env.mind_rounding(env[me].limit);
            }
            env.set_alarm(me, alarm, Class::Late);
        }
    }

    fn send_off(env: &mut Env, me: Shared<Self>, get: u32) {
        let (now, mut batch) = (env.now(), List::new(env));
        while let rack = &mut env[me]
            && batch.len() < rack.size
            && let Some(ticket) = rack.items.line.head()
        {
            let items = &mut rack.items;
            let (rank, wait) = (items.line.rank(ticket), now - items.since(ticket));
            let item = items[ticket].item.take().expect("it was waiting");
            batch.push(Taken { item, rank, wait });
            items.take_out(now, ticket);
            match items[ticket].owner {
                Some(owner) => env.wake(owner),
                None => _ = items.leave(now, ticket),
            }
        }
        let (size, gets) = (batch.len() as f64, &mut env[me].gets);
        gets.serve(now, get);
        gets[get].batch = Some(batch);
        let waiter = gets[get].waiter;
        let batch = || Happening::transfer(Side::Gets, size).about(me);
        env.report(|| batch().process(env.process_of(waiter)));
        env.wake(waiter);
    }
}

impl<T: Send + 'static> Facility for Rack<T> {
    const NOUN: &'static str = "batcher";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        env[me].alarm = f64::INFINITY;
        Self::dispatch(env, me, true);
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("items", self.items.line.len() as f64);
        show("waiting gets", self.gets.line.len() as f64);
    }
}

impl<T: Send + 'static> Measured for Rack<T> {
    const LAYOUT: Layout = layouts::batcher;

    fn read(&self, now: f64) -> Usage {
        let items = &self.items;
        let mut usage = Usage::of_queue(now, items.read(now), items.series(now), Load::none());
        (usage.puts, usage.finished) = (Some(self.gets.read(now)), self.batches);
        usage
    }

    fn restart(&mut self, now: f64) {
        self.items.recorder.restart(now);
        self.gets.recorder.restart(now);
        self.batches = 0;
    }

    fn place(&mut self) -> &mut usize {
        &mut self.place
    }
}

impl<T: 'static> Observed for Batcher<T> {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].items.recorder.waits()
    }
}

impl<T: 'static> Charted for Batcher<T> {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].items.recorder.length.keep_series(now, step);
    }
}

/// The wait made by [`Batcher::join`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct JoinBatch<T>(Batcher<T>, T);

/// The wait made by [`Batcher::get`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct GetBatch<T>(Batcher<T>);

crate::wait_operators!([T] JoinBatch<T>);
crate::wait_operators!([T] GetBatch<T>);

impl<T: Send + 'static> Wait for JoinBatch<T> {
    type Armed = Queued<Self>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(Batcher(me), item) = self;
        env[me].unsent.clear();
        let ticket = Rack::add(env, me, item, Some(waiter));
        Queued::new(env, me, ticket)
    }
}

impl<T: Send + 'static> Service for JoinBatch<T> {
    type State = Rack<T>;
    type Output = ();

    fn is_served(rack: &Rack<T>, ticket: u32) -> bool {
        !rack.items.line.is_waiting(ticket)
    }

    fn finish(env: &mut Env, me: Shared<Rack<T>>, ticket: u32) {
        let now = env.now();
        env[me].items.leave(now, ticket);
    }

    fn give_up(env: &mut Env, me: Shared<Rack<T>>, ticket: u32) {
        let (now, process, rack) = (env.now(), env.active_process(), &mut env[me]);
        let Parcel { item, .. } = rack.items.leave(now, ticket);
        rack.unsent.keep(process, item);
        Rack::dispatch(env, me, false);
    }

    fn describe(env: &Env, me: Shared<Rack<T>>, _: u32, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "its batch to leave {}", me.name(env))
    }
}

impl<T: Send + 'static> Wait for GetBatch<T> {
    type Armed = Queued<Self>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let (now, me, batch) = (env.now(), self.0.0, None);
        let getter = Getter { waiter, batch };
        let ticket = env[me].gets.join(now, Rank::default(), getter);
        Rack::dispatch(env, me, false);
        Queued::new(env, me, ticket)
    }
}

impl<T: Send + 'static> Service for GetBatch<T> {
    type State = Rack<T>;
    type Output = List<T>;

    fn is_served(rack: &Rack<T>, ticket: u32) -> bool {
        !rack.gets.line.is_waiting(ticket)
    }

    fn finish(env: &mut Env, me: Shared<Rack<T>>, ticket: u32) -> List<T> {
        let (now, mut items, rack) = (env.now(), List::new(env), &mut env[me]);
        rack.batches += 1;
        for taken in rack.gets.leave(now, ticket).batch.expect("it was served") {
            rack.items.recorder.serve(taken.wait);
            items.push(taken.item);
        }
        items
    }

    fn give_up(env: &mut Env, me: Shared<Rack<T>>, ticket: u32) {
        let (now, rack) = (env.now(), &mut env[me]);
        let batch = rack.gets.leave(now, ticket).batch;
        for Taken { item, rank, .. } in batch.into_iter().flatten() {
            let (item, owner) = (Some(item), None);
            rack.items
                .join_since(now, rank.0, rank, Parcel { item, owner });
        }
        Rack::dispatch(env, me, false);
    }

    fn describe(env: &Env, me: Shared<Rack<T>>, _: u32, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a batch from {}", me.name(env))
    }
}
