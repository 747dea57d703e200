//! The rule that stores and containers share: a line of puts and a line of gets around a stock.
//!
//! A new request scans its own line. A granted one scans the other line when it is processed,
//! just before its waiter resumes.

mod directory;
pub(crate) mod queues;
mod reports;
mod statistics;
pub(crate) mod terms;
mod transfer;

use std::any::Any;
use std::hint::cold_path;

use self::directory::Directory;
use self::statistics::Recorder;
use self::terms::Terms;
use self::transfer::Transfer;
pub(super) use self::transfer::{Getting, Putting};
use super::line::{Line, Rank};
use super::unsent::Unsent;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::Handle;
use crate::kernel::process::ProcessId;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Begun, Waiter};

/// How far one scan of a line goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Head,
    /// Until one cannot be served, which blocks those behind it.
    UntilBlocked,
    Everyone,
}

/// A stock's types. They stand apart from [`Stock`], so that naming a handle needs no bounds.
pub trait Goods {
    /// What a put brings.
    type Item;
    /// What a get asks for.
    type Want;
    /// What a get gives.
    type Got;
}

/// What is put in and taken out. It says only when a request can be met.
pub trait Stock: Goods<Item: Send, Want: Send, Got: Send> + Send + 'static {
    const NOUN: &'static str;

    /// Whether a request is for an amount, and not for one item.
    const IS_BULK: bool;

    fn reach(&self, side: Side) -> Reach;

    /// How much there is, for statistics.
    fn level(&self) -> f64;

    /// The most that there can be, which may be infinite.
    fn limit(&self) -> f64;

    /// How much an `Item` or a `Want` is, for observers.
    fn amount(_goods: &dyn Any) -> f64 {
        1.0
    }

    fn has_room_for(&self, item: &Self::Item) -> bool;

    fn add(&mut self, item: Self::Item);

    fn take(&mut self, want: &Self::Want) -> Option<Self::Got>;

    /// Whether it could count what it would have after a `restore`.
    fn can_restore(&self, _want: &Self::Want) -> bool {
        true
    }

    /// Undoes a `take`. What no longer fits is kept out of the level until there is room.
    fn restore(&mut self, want: &Self::Want, got: Self::Got);

    /// How many puts that counts as.
    fn returning(&self) -> usize;

    /// Is handed each `Want` when its get is over.
    fn recycle(&mut self, _want: Self::Want) {}
}

#[derive(Clone)]
struct Putter<T> {
    waiter: Waiter,
    since: f64,
    /// `None` once it is granted.
    item: Option<T>,
}

#[derive(Clone)]
struct Getter<Want, Got> {
    waiter: Waiter,
    since: f64,
    want: Want,
    got: Option<Got>,
}

pub struct Exchange<S: Goods> {
    pub(super) stock: S,
    puts: Line<Putter<S::Item>>,
    gets: Line<Getter<S::Want, S::Got>>,
    unsent: Unsent<S::Item>,
    /// Of each line.
    pub(super) queue_limit: usize,
    /// The lines are plain until a request has terms.
    is_ranked: bool,
    /// The gets that a scan of everyone in a ranked line is not done with, last first.
    untried: Vec<(Rank, usize, u32)>,
    /// Of the puts and of the gets, once a priority has been changed.
    directories: Option<Box<[Directory; 2]>>,
    recorder: Recorder,
}

impl<S: Stock<Item: Clone, Want: Clone, Got: Clone> + Clone> Clone for Exchange<S> {
    fn clone(&self) -> Self {
        Self {
            stock: self.stock.clone(),
            puts: self.puts.clone(),
            gets: self.gets.clone(),
            unsent: self.unsent.clone(),
            untried: Vec::new(),
            directories: None,
            recorder: self.recorder.clone(),
            ..*self
        }
    }
}

impl<S: Stock> Exchange<S> {
    /// Moves a stock into the `Env`. `clone` is how a fork copies the exchange, if it can.
    #[track_caller]
    pub(super) fn open(env: &mut Env, stock: S, clone: Option<fn(&Self) -> Self>) -> Shared<Self> {
        let exchange = Self {
            stock,
            puts: Line::fifo(),
            gets: Line::fifo(),
            unsent: Unsent::new(),
            queue_limit: usize::MAX,
            is_ranked: false,
            untried: Vec::new(),
            directories: None,
            recorder: Recorder::new(env.now()),
        };
        env.measured(exchange, clone)
    }

    #[inline]
    fn add(&mut self, now: f64, item: S::Item) {
        self.recorder.level.advance(now, self.stock.level());
        self.stock.add(item);
    }

    /// Comes before each change to a line.
    #[inline]
    fn note_queue(&mut self, now: f64, side: Side) {
        match side {
            Side::Puts => self
                .recorder
                .puts
                .length
                .advance_count(now, self.puts.len()),
            Side::Gets => self
                .recorder
                .gets
                .length
                .advance_count(now, self.gets.len()),
        }
    }

    pub(super) fn waiting(&self, side: Side) -> usize {
        match side {
            Side::Puts => self.puts.len() + self.stock.returning(),
            Side::Gets => self.gets.len(),
        }
    }

    pub(super) fn take_unsent(&mut self, process: Option<ProcessId>) -> Option<S::Item> {
        self.unsent.take(process)
    }

    /// Adds an item if a put would be granted on the spot.
    #[track_caller]
    pub(super) fn try_put(env: &mut Env, me: Shared<Self>, item: S::Item) -> Result<(), S::Item> {
        // What a model is stocked with before it runs is not counted among its puts.
        let (now, counts) = (env.now(), env.is_running());
        let exchange = &mut env[me];
        if !exchange.puts.is_empty() || !exchange.stock.has_room_for(&item) {
            if counts {
                exchange.recorder.puts.balk();
            }
            return Err(item);
        }
        Self::report_put_now(env, me, &item);
        let exchange = &mut env[me];
        exchange.add(now, item);
        if counts {
            exchange.recorder.puts.serve_at_once();
        }
        env.schedule_scan(me, Side::Gets, None);
        Ok(())
    }

    #[track_caller]
    pub(super) fn put_now(env: &mut Env, me: Shared<Self>, item: S::Item) {
        if Self::try_put(env, me, item).is_err() {
            let message = format!(
                "this put would have to wait for room in {}; write `yield_!` and `put`, or use \
                 `try_put`",
                me.name(env)
            );
            env.reject(ErrorKind::Misuse, message);
        }
    }

    #[inline]
    fn head(&self, side: Side) -> Option<u32> {
        match side {
            Side::Puts => self.puts.head(),
            Side::Gets => self.gets.head(),
        }
    }

    /// Grants one request if it can be met. Gives its waiter if so, and the ticket behind it.
    #[inline]
    fn try_grant(&mut self, now: f64, side: Side, ticket: u32) -> (Option<Waiter>, Option<u32>) {
        let stock = &mut self.stock;
        match side {
            Side::Puts => {
                let (behind, putter) = (self.puts.behind(ticket), &mut self.puts[ticket]);
                let Some(item) = putter.item.take_if(|item| stock.has_room_for(item)) else {
                    return (None, behind);
                };
                let waiter = putter.waiter;
                self.recorder.puts.serve(now - putter.since);
                self.add(now, item);
                self.note_queue(now, side);
                self.puts.serve(ticket);
                (Some(waiter), behind)
            }
            Side::Gets => {
                let (behind, getter) = (self.gets.behind(ticket), &mut self.gets[ticket]);
                let level = stock.level();
                getter.got = stock.take(&getter.want);
                if getter.got.is_none() {
                    return (None, behind);
                }
                let waiter = getter.waiter;
                self.recorder.gets.serve(now - getter.since);
                self.recorder.level.advance(now, level);
                self.note_queue(now, side);
                self.gets.serve(ticket);
                (Some(waiter), behind)
            }
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn begin_put(
        env: &mut Env,
        me: Shared<Self>,
        item: S::Item,
        waiter: Waiter,
    ) -> Begun<Putting<S>, ()> {
        let now = env.now();
        let exchange = env.may_skip_hop().then(|| &mut env[me]);
        let Some(exchange) =
            exchange.filter(|it| it.puts.is_empty() && it.stock.has_room_for(&item))
        else {
            cold_path();
            return Begun::Armed(Self::put(env, me, item, waiter, None));
        };
        exchange.unsent.clear();
        exchange.add(now, item);
        exchange.recorder.puts.serve_at_once();
        if !exchange.gets.is_empty() {
            cold_path();
            Self::scan(env, me, Side::Gets);
        }
        Begun::Over(())
    }

    #[track_caller]
    pub(super) fn put(
        env: &mut Env,
        me: Shared<Self>,
        item: S::Item,
        waiter: Waiter,
        terms: Option<&Terms>,
    ) -> Putting<S> {
        let since = env.now();
        let (exchange, item) = (&mut env[me], Some(item));
        exchange.note_queue(since, Side::Puts);
        exchange.unsent.clear();
        let ticket = exchange.puts.join(
            Rank(0.0, 0.0, since),
            Putter {
                waiter,
                since,
                item,
            },
        );
        let is_crowded = exchange.puts.len() > exchange.queue_limit;
        Putting(Transfer::start(
            env,
            me,
            (Side::Puts, ticket),
            terms,
            is_crowded,
        ))
    }

    #[inline]
    #[track_caller]
    pub(super) fn begin_get(
        env: &mut Env,
        me: Shared<Self>,
        want: S::Want,
        waiter: Waiter,
    ) -> Begun<Getting<S>, S::Got> {
        let now = env.now();
        if env.may_skip_hop()
            && let exchange = &mut env[me]
            && exchange.gets.is_empty()
            && let level = exchange.stock.level()
            && let Some(got) = exchange.stock.take(&want)
        {
            exchange.recorder.level.advance(now, level);
            exchange.recorder.gets.serve_at_once();
            exchange.stock.recycle(want);
            if !exchange.puts.is_empty() {
                cold_path();
                Self::scan(env, me, Side::Puts);
            }
            return Begun::Over(got);
        }
        cold_path();
        Begun::Armed(Self::get(env, me, want, waiter, None))
    }

    #[track_caller]
    pub(super) fn get(
        env: &mut Env,
        me: Shared<Self>,
        want: S::Want,
        waiter: Waiter,
        terms: Option<&Terms>,
    ) -> Getting<S> {
        let (since, got) = (env.now(), None);
        let exchange = &mut env[me];
        exchange.note_queue(since, Side::Gets);
        let getter = Getter {
            waiter,
            since,
            want,
            got,
        };
        let ticket = exchange.gets.join(Rank(0.0, 0.0, since), getter);
        let is_crowded = exchange.gets.len() > exchange.queue_limit;
        Getting(Transfer::start(
            env,
            me,
            (Side::Gets, ticket),
            terms,
            is_crowded,
        ))
    }

    /// Ends a get that has been granted.
    fn collect(env: &mut Env, me: Shared<Self>, ticket: u32) -> S::Got {
        let exchange = &mut env[me];
        let Getter { want, got, .. } = exchange.gets.leave(ticket);
        exchange.stock.recycle(want);
        env.unpin(me);
        got.expect("it was granted")
    }
}

impl<S: Stock> Facility for Exchange<S> {
    const NOUN: &'static str = S::NOUN;

    #[inline]
    fn scan(env: &mut Env, me: Shared<Self>, side: Side) {
        let (now, is_observed) = (env.now(), env.is_observed());
        let mut exchange = &mut env[me];
        let (reach, mut next) = (exchange.stock.reach(side), exchange.head(side));
        while let Some(ticket) = next {
            if is_observed {
                exchange = Self::report_attempt(env, me, side, ticket);
            }
            let (granted, behind) = exchange.try_grant(now, side, ticket);
            if granted.is_some() {
                if is_observed && side == Side::Gets {
                    Self::report_get(env, me, ticket);
                }
                let opposite = if side == Side::Puts {
                    Side::Gets
                } else {
                    Side::Puts
                };
                env.schedule_scan(me, opposite, granted);
            }
            if reach == Reach::Head || (reach == Reach::UntilBlocked && granted.is_none()) {
                return;
            }
            exchange = &mut env[me];
            next = match reach {
                Reach::Everyone => exchange.next_to_try(granted.is_some(), behind),
                _ if !exchange.is_ranked => behind,
                _ => exchange.head(side),
            };
        }
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        self.show_counters(show);
    }
}
