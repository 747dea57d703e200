//! The waits by which a process places itself.

use std::fmt;

use super::placement::{At, Delay, Placement};
use super::refusal::OrReject;
use super::register::{Kind, Stay};
use crate::Env;
use crate::extend::{Armed, Begun, Sleeping, Wait, Waiter, output_if_ready};

/// Waits for `delay`, and then for all that was already scheduled for that time.
///
/// If the process is moved or cancelled meanwhile, the wait ends whenever it next runs, and the
/// remainder is forgotten.
#[inline]
pub fn hold(delay: f64) -> Pause {
    reactivate(Delay(delay))
}

/// Waits to be activated. If nothing else is scheduled, the run ends.
#[inline]
pub fn passivate() -> Pause {
    reactivate(At(f64::INFINITY))
}

/// Places the running process itself, and waits for its turn.
#[inline]
pub fn reactivate(placement: impl Into<Placement>) -> Pause {
    Pause(placement.into())
}

/// The wait made by [`hold`], [`passivate`] and [`reactivate`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Pause(Placement);

crate::wait_operators!([] Pause);

#[derive(Clone)]
pub struct Pausing(Stay);

impl Wait for Pause {
    type Armed = Pausing;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Pausing {
        self.0.place(env, waiter).or_reject(env);
        let kind = if env.is_passive(waiter) {
            Kind::Passivated
        } else {
            Kind::Holding
        };
        Pausing(Stay::enter(env, waiter, kind))
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Pausing, ()> {
        self.0.place(env, waiter).or_reject(env);
        Begun::Armed(Pausing(Stay::UNENTERED))
    }
}

impl Armed for Pausing {
    type Output = ();
    type Partial = Option<()>;

    #[inline]
    fn output(self, env: &mut Env, waiter: Waiter) {
        self.0.end(env, waiter);
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.withdraw(env, waiter);
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Sleeping.describe(env, waiter, f)
    }
}
