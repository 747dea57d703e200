//! The rule that stores and containers share: a line of puts and a line of gets around a stock.
//!
//! A new request scans its own line. A granted one scans the other line when it is processed,
//! just before its waiter resumes.

mod reports;
mod statistics;

use self::statistics::Recorder;
use std::any::Any;
use std::hint::cold_path;

use super::line::{Line, Rank};
use super::unsent::Unsent;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::Handle;
use crate::kernel::process::ProcessId;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Armed, Begun, Waiter, output_if_ready};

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

    /// Undoes a `take`, even if the stock has filled up since.
    fn restore(&mut self, want: &Self::Want, got: Self::Got);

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
    recorder: Recorder,
}

impl<S: Stock<Item: Clone, Want: Clone, Got: Clone> + Clone> Clone for Exchange<S> {
    fn clone(&self) -> Self {
        Self {
            stock: self.stock.clone(),
            puts: self.puts.clone(),
            gets: self.gets.clone(),
            unsent: self.unsent.clone(),
            recorder: self.recorder.clone(),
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
            Side::Puts => self.puts.len(),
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
            return Begun::Armed(Self::put(env, me, item, waiter));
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
    ) -> Putting<S> {
        let since = env.now();
        let (exchange, item) = (&mut env[me], Some(item));
        exchange.note_queue(since, Side::Puts);
        exchange.unsent.clear();
        let ticket = exchange.puts.join(
            Rank::default(),
            Putter {
                waiter,
                since,
                item,
            },
        );
        Putting(Transfer::start(env, me, Side::Puts, ticket))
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
        Begun::Armed(Self::get(env, me, want, waiter))
    }

    #[track_caller]
    pub(super) fn get(
        env: &mut Env,
        me: Shared<Self>,
        want: S::Want,
        waiter: Waiter,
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
        let ticket = exchange.gets.join(Rank::default(), getter);
        Getting(Transfer::start(env, me, Side::Gets, ticket))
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
            (exchange, next) = (&mut env[me], behind);
        }
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        self.show_counters(show);
    }
}

/// A ticket in one of an exchange's lines, which pins the exchange.
struct Transfer<S: Stock> {
    me: Shared<Exchange<S>>,
    ticket: u32,
}

impl<S: Stock> Transfer<S> {
    #[inline]
    fn start(env: &mut Env, me: Shared<Exchange<S>>, side: Side, ticket: u32) -> Self {
        env.pin(me);
        Exchange::scan(env, me, side);
        Self { me, ticket }
    }

    /// Calls `leave` to take a request out of its line, and serves those whom it was blocking.
    fn withdraw(&self, env: &mut Env, side: Side, leave: impl FnOnce(&mut Exchange<S>, f64)) {
        let now = env.now();
        let exchange = &mut env[self.me];
        exchange.note_queue(now, side);
        let was_blocking = exchange.stock.reach(side) == Reach::UntilBlocked
            && exchange.head(side) == Some(self.ticket);
        leave(exchange, now);
        env.report_counters(self.me);
        if was_blocking {
            Exchange::scan(env, self.me, side);
        }
        env.unpin(self.me);
    }
}

pub struct Putting<S: Stock>(Transfer<S>);

pub struct Getting<S: Stock>(Transfer<S>);

impl<S: Stock> Clone for Putting<S> {
    fn clone(&self) -> Self {
        Self(Transfer { ..self.0 })
    }
}

impl<S: Stock> Clone for Getting<S> {
    fn clone(&self) -> Self {
        Self(Transfer { ..self.0 })
    }
}

impl<S: Stock> Armed for Putting<S> {
    type Output = ();
    type Partial = Option<()>;

    #[inline(always)]
    fn output(self, env: &mut Env, _: Waiter) {
        env[self.0.me].puts.leave(self.0.ticket);
        env.unpin(self.0.me);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        let process = env.active_process();
        self.0.withdraw(env, Side::Puts, |exchange, now| {
            let Putter { since, item, .. } = exchange.puts.leave(self.0.ticket);
            if item.is_some() {
                exchange.recorder.puts.abandon(now - since);
            }
            exchange.unsent.keep(process, item);
        });
    }

    fn has_moved(&self, env: &Env) -> bool {
        !env[self.0.me].puts.is_waiting(self.0.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }
}

impl<S: Stock> Armed for Getting<S> {
    type Output = S::Got;
    type Partial = Option<S::Got>;

    #[inline(always)]
    fn output(self, env: &mut Env, _: Waiter) -> S::Got {
        Exchange::collect(env, self.0.me, self.0.ticket)
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<S::Got> {
        output_if_ready(self, env, waiter)
    }

    /// A granted get is withdrawn only from an unfinished `&`. What it took then goes back.
    fn withdraw(self, env: &mut Env, _: Waiter) {
        if self.has_moved(env) {
            let Exchange { stock, gets, .. } = &env[self.0.me];
            if !stock.can_restore(&gets[self.0.ticket].want) {
                let message = format!(
                    "giving back what this wait took would overflow the level of {}; \
                     use a wider type of amount",
                    self.0.me.name(env)
                );
                env.raise(ErrorKind::BadArgument, message);
            }
            Exchange::report_return(env, self.0.me, self.0.ticket);
            env.schedule_scan(self.0.me, Side::Gets, None);
        }
        self.0.withdraw(env, Side::Gets, |exchange, now| {
            let Getter {
                since, want, got, ..
            } = exchange.gets.leave(self.0.ticket);
            if let Some(got) = got {
                exchange.recorder.level.advance(now, exchange.stock.level());
                exchange.stock.restore(&want, got);
            } else {
                exchange.recorder.gets.abandon(now - since);
            }
            exchange.stock.recycle(want);
        });
    }

    fn has_moved(&self, env: &Env) -> bool {
        !env[self.0.me].gets.is_waiting(self.0.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }
}
