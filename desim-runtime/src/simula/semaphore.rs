//! Counting semaphores.

use std::fmt;

use super::register::{Kind, Stay};
use crate::extend::{Armed, Begun, Facility, Line, Rank, Side, Wait, Waiter, output_if_ready};
use crate::observe::Happening;
use crate::{Env, Handle, Shared};

/// A count of units that processes get and release, first come, first served.
///
/// A unit has no owner. Anybody may release one, even beyond the first count, and a process that
/// ends releases none. For units that are owned and measured, use a [`Resource`](crate::Resource).
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::simula::*;
///
/// #[process]
/// fn train(env: &mut Env, tunnel: Semaphore) {
///     yield_!(tunnel.get());
///     yield_!(hold(2.0));
///     tunnel.release(env);
/// }
///
/// let mut env = Env::new();
/// let tunnel = Semaphore::new(&mut env, 1);
/// env.process(train(tunnel));
/// env.process(train(tunnel));
/// env.run()?;
/// assert_eq!(env.now(), 4.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Semaphore(Shared<Units>);

crate::handle!(Semaphore, |semaphore| semaphore.0.key());

/// Nobody waits while any is free.
#[derive(Clone)]
struct Units {
    free: usize,
    line: Line<Waiter>,
}

impl Facility for Units {
    const NOUN: &'static str = "semaphore";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let Self { free, line } = &mut env[me];
        if let Some(ticket) = line.head().filter(|_| *free > 0) {
            *free -= 1;
            line.serve(ticket);
            let waiter = line[ticket];
            env.wake(waiter);
            env.report(|| {
                Semaphore(me)
                    .transfer(Side::Gets)
                    .process(env.process_of(waiter))
            });
        }
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("available", self.free as f64);
        show("queue", self.line.len() as f64);
    }
}

impl Semaphore {
    /// A semaphore with so many free units, which may be none.
    #[track_caller]
    pub fn new(env: &mut Env, units: usize) -> Self {
        let (free, line) = (units, Line::fifo());
        Self(env.facility(Units { free, line }, Some(Units::clone)))
    }

    /// Takes a unit, without suspending if one is free. Activating the waiter does not wake it.
    pub fn get(self) -> SemaphoreGet {
        SemaphoreGet(self)
    }

    /// Takes a unit if one is free, and says whether one was.
    #[must_use = "it may have got no unit"]
    #[track_caller]
    pub fn try_get(self, env: &mut Env) -> bool {
        let has_one = self.available(env) > 0;
        if has_one {
            env[self.0].free -= 1;
            env.report(|| self.transfer(Side::Gets));
        }
        has_one
    }

    /// Hands a unit to the longest waiter, which goes to the back of this instant. If nobody
    /// waits, one more is free.
    #[track_caller]
    pub fn release(self, env: &mut Env) {
        let free = &mut env[self.0].free;
        *free = free.saturating_add(1);
        env.report(|| self.transfer(Side::Puts));
        Units::scan(env, self.0, Side::Gets);
    }

    fn transfer<'a>(self, side: Side) -> Happening<'a> {
        Happening::transfer(side, 1.0).about(self)
    }

    /// How many units are free.
    #[must_use]
    #[track_caller]
    pub fn available(self, env: &Env) -> usize {
        env[self.0].free
    }

    /// How many are waiting.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env) -> usize {
        env[self.0].line.len()
    }
}

/// The wait made by [`Semaphore::get`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct SemaphoreGet(Semaphore);

crate::wait_operators!([] SemaphoreGet);

#[derive(Clone)]
pub struct Getting {
    units: Shared<Units>,
    ticket: u32,
    stay: Stay,
}

impl Wait for SemaphoreGet {
    type Armed = Getting;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Getting {
        let Semaphore(units) = self.0;
        env.pin(units);
        let ticket = env[units].line.join(Rank::default(), waiter);
        env.report_counters(units);
        Units::scan(env, units, Side::Gets);
        Getting {
            units,
            ticket,
            stay: Stay::UNENTERED,
        }
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Getting, ()> {
        if self.0.try_get(env) {
            return Begun::Over(());
        }
        Begun::Armed(Getting {
            stay: Stay::enter(env, waiter, Kind::Semaphore),
            ..self.arm(env, waiter)
        })
    }
}

impl Armed for Getting {
    type Output = ();
    type Partial = Option<()>;

    fn output(self, env: &mut Env, waiter: Waiter) {
        self.stay.end(env, waiter);
        env[self.units].line.leave(self.ticket);
        env.report_counters(self.units);
        env.unpin(self.units);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    /// A unit that it was handed and will never know of goes to the next.
    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        if self.has_moved(env) {
            Semaphore(self.units).release(env);
        }
        self.output(env, waiter);
    }

    fn has_moved(&self, env: &Env) -> bool {
        !env[self.units].line.is_waiting(self.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a unit of {}", self.units.name(env))
    }
}
