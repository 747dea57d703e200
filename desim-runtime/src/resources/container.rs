//! Containers: an amount of one stuff.

use std::any::Any;
use std::fmt::Display;
use std::ops::{Add, Sub};

use super::exchange::queues::Waiting;
use super::exchange::terms::{Joins, Terms, with_terms};
use super::exchange::{Exchange, Getting, Goods, Putting, Reach, Stock};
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

/// A whole or real number that a [`Container`] can measure in.
pub trait Amount:
    Copy + Default + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Display + Send + 'static
{
    /// The capacity of a container that has no limit.
    const UNBOUNDED: Self;

    /// The nearest real number, for statistics.
    fn to_f64(self) -> f64;
}

macro_rules! amounts {
    ($limit:ident: $($number:ty),*) => {
        $(impl Amount for $number {
            const UNBOUNDED: Self = Self::$limit;

            #[allow(clippy::cast_lossless, reason = "some of these types have no `From`")]
            fn to_f64(self) -> f64 {
                self as f64
            }
        })*
    };
}

amounts!(MAX: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
amounts!(INFINITY: f32, f64);

/// An amount of one stuff, such as fuel, that processes put in and get out.
///
/// Each line is served in order, so a large request that cannot be met blocks those behind it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn car(env: &mut Env, tank: Container) {
///     yield_!(tank.get(40.0));
/// }
///
/// let mut env = Env::new();
/// let tank = Container::new(&mut env, 200.0, 100.0);
/// env.process(car(tank));
/// env.run()?;
/// assert_eq!(tank.level(&env), 60.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Container<A = f64>(Shared<Contents<A>>);

type Contents<A> = Exchange<Tank<A>>;

handle!(Container<A>, |container| container.0.key());

#[derive(Clone)]
pub struct Tank<A> {
    capacity: A,
    /// Whether the capacity is still the one that it was made with.
    is_fixed: bool,
    /// The level, and what was given back and waits for room.
    total: A,
    /// The most that counts as inside. It is above the capacity only after a fall.
    ceiling: A,
}

impl<A: Amount> Tank<A> {
    fn inside(&self) -> A {
        if self.total > self.ceiling {
            self.ceiling
        } else {
            self.total
        }
    }

    fn outside(&self) -> Option<A> {
        (self.total > self.ceiling).then(|| self.total - self.ceiling)
    }

    fn set_capacity(&mut self, capacity: A) {
        let level = self.inside();
        self.capacity = capacity;
        self.ceiling = if level > capacity { level } else { capacity };
    }
}

impl<A> Goods for Tank<A> {
    type Item = A;
    type Want = A;
    type Got = ();
}

impl<A: Amount> Stock for Tank<A> {
    const NOUN: &'static str = "container";

    const IS_BULK: bool = true;

    fn reach(&self, _: Side) -> Reach {
        Reach::UntilBlocked
    }

    fn level(&self) -> f64 {
        self.inside().to_f64()
    }

    fn amount(goods: &dyn Any) -> f64 {
        goods.downcast_ref::<A>().map_or(0.0, |it| it.to_f64())
    }

    fn limit(&self) -> f64 {
        if self.capacity == A::UNBOUNDED {
            f64::INFINITY
        } else {
            self.capacity.to_f64()
        }
    }

    fn has_room_for(&self, amount: &A) -> bool {
        self.total <= self.capacity && self.capacity - self.total >= *amount
    }

    fn add(&mut self, amount: A) {
        self.total = self.total + amount;
    }

    fn take(&mut self, amount: &A) -> Option<()> {
        (self.total >= *amount).then(|| self.total = self.total - *amount)
    }

    fn can_restore(&self, amount: &A) -> bool {
        self.total <= A::UNBOUNDED - *amount
    }

    fn restore(&mut self, amount: &A, (): ()) {
        self.set_capacity(self.capacity);
        self.add(*amount);
    }

    fn returning(&self) -> usize {
        self.outside().is_some().into()
    }
}

impl<A: Amount> Container<A> {
    /// A container that has `level` in it, and room for `capacity`.
    #[track_caller]
    pub fn new(env: &mut Env, capacity: A, level: A) -> Self {
        if !(capacity > A::default() && (A::default()..=capacity).contains(&level)) {
            let message =
                format!("a container cannot have the capacity {capacity} and the level {level}");
            env.reject(ErrorKind::BadArgument, message);
        }
        let tank = Tank {
            capacity,
            is_fixed: true,
            total: level,
            ceiling: capacity,
        };
        Self(Exchange::open(env, tank, Some(Exchange::clone)))
    }

    /// A container that has `level` in it, and no limit.
    #[track_caller]
    pub fn unbounded(env: &mut Env, level: A) -> Self {
        Self::new(env, A::UNBOUNDED, level)
    }

    /// Changes how much it has room for, to zero if need be. After a fall it keeps what it has,
    /// and puts wait until enough has gone.
    ///
    /// From then on a request may be for more than the capacity, and waits for a rise.
    #[track_caller]
    pub fn set_capacity(self, env: &mut Env, capacity: A) {
        if capacity >= A::default() {
            env[self.0].stock.is_fixed = false;
            Exchange::resize(env, self.0, |tank| tank.set_capacity(capacity));
        } else {
            let message = format!("{} cannot have the capacity {capacity}", self.name(env));
            env.reject(ErrorKind::BadArgument, message);
        }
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

    /// Adds `amount` without waiting, as during set-up or from a callback.
    ///
    /// # Errors
    /// The amount comes back if there is no room for all of it, or if other puts are waiting.
    #[track_caller]
    pub fn try_put(self, env: &mut Env, amount: A) -> Result<(), A> {
        Exchange::try_put(env, self.0, self.checked(env, amount))
    }

    /// As [`try_put`](Self::try_put), where having to wait is a mistake in the model. This is
    /// SimPy's put that is not yielded.
    #[track_caller]
    pub fn put_now(self, env: &mut Env, amount: A) {
        Exchange::put_now(env, self.0, self.checked(env, amount));
    }

    /// A wait that adds `amount` when there is room for all of it.
    pub fn put(self, amount: A) -> Fill<A> {
        Fill(self, amount)
    }

    /// A wait that takes `amount` when all of it is there.
    pub fn get(self, amount: A) -> Draw<A> {
        Draw(self, amount)
    }

    /// How much it has.
    #[must_use]
    #[track_caller]
    pub fn level(self, env: &Env) -> A {
        env[self.0].stock.inside()
    }

    /// How much it has room for.
    #[must_use]
    #[track_caller]
    pub fn capacity(self, env: &Env) -> A {
        env[self.0].stock.capacity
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

    /// The puts that are waiting, with their amounts, in the order of their turns. It allocates.
    #[must_use]
    #[track_caller]
    pub fn put_queue(self, env: &Env) -> Vec<Waiting<A>> {
        Exchange::put_queue(env, self.0, env[self.0].stock.outside(), |&amount| amount)
    }

    /// The gets that are waiting, with their amounts, in the order of their turns. It allocates.
    #[must_use]
    #[track_caller]
    pub fn get_queue(self, env: &Env) -> Vec<Waiting<A>> {
        Exchange::get_queue(env, self.0, |&amount| amount)
    }

    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> StockStatistics {
        env[self.0].statistics(env.now())
    }

    /// A request beyond a fixed capacity would block its line for ever.
    #[track_caller]
    fn checked(self, env: &Env, amount: A) -> A {
        let Tank {
            capacity, is_fixed, ..
        } = env[self.0].stock;
        if !(amount > A::default() && (amount <= capacity || !is_fixed) && amount < A::UNBOUNDED) {
            let name = self.name(env);
            let message = format!(
                "cannot move {amount} into or out of {name}: an amount must be above 0, finite, \
                 and at most the capacity, {capacity}"
            );
            env.raise(ErrorKind::BadArgument, message);
        }
        amount
    }
}

impl<A: Amount> Observed for Container<A> {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].get_waits()
    }
}

impl<A: Amount> Charted for Container<A> {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].keep_series(now, step);
    }
}

/// The wait made by [`Container::put`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Fill<A: Amount>(Container<A>, A);

/// The wait made by [`Container::get`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Draw<A: Amount>(Container<A>, A);

crate::wait_operators!([A: Amount] Fill<A>);
crate::wait_operators!([A: Amount] Draw<A>);

with_terms!([A: Amount] Fill<A>);
with_terms!([A: Amount] Draw<A>);

impl<A: Amount> Joins for Fill<A> {
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed {
        Exchange::put(env, self.0.0, self.0.checked(env, self.1), waiter, terms)
    }
}

impl<A: Amount> Wait for Fill<A> {
    type Armed = Putting<Tank<A>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.join(env, waiter, None)
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, ()> {
        Exchange::begin_put(env, self.0.0, self.0.checked(env, self.1), waiter)
    }
}

impl<A: Amount> Joins for Draw<A> {
    fn join(self, env: &mut Env, waiter: Waiter, terms: Option<&Terms>) -> Self::Armed {
        Exchange::get(env, self.0.0, self.0.checked(env, self.1), waiter, terms)
    }
}

impl<A: Amount> Wait for Draw<A> {
    type Armed = Getting<Tank<A>>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        self.join(env, waiter, None)
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, ()> {
        Exchange::begin_get(env, self.0.0, self.0.checked(env, self.1), waiter)
    }
}
