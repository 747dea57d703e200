//! One of two kinds of wait.

use std::fmt;

use super::deadlock::{Judge, Outlook};
use super::env::Env;
use super::hold::Hold;
use super::wait::{Armed, Begun, Output, Wait, Waiter};

/// One of two kinds of wait, for a list of mixed arms or a choice made at run time. It gives an
/// `Either` of their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<L, R> {
    /// The first kind.
    Left(L),
    /// The second kind.
    Right(R),
}

crate::wait_operators!([L, R] Either<L, R>);

macro_rules! either {
    ($value:expr, $it:ident => $result:expr) => {
        match $value {
            Either::Left($it) => $result,
            Either::Right($it) => $result,
        }
    };
    (same side $value:expr, $it:ident => $result:expr) => {
        match $value {
            Either::Left($it) => Either::Left($result),
            Either::Right($it) => Either::Right($result),
        }
    };
}

impl<L: Wait, R: Wait> Wait for Either<L, R> {
    type Armed = Either<L::Armed, R::Armed>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        either!(same side self, wait => wait.arm(env, waiter))
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, Output<Self>> {
        match either!(same side self, wait => wait.begin(env, waiter)) {
            Either::Left(Begun::Armed(armed)) => Begun::Armed(Either::Left(armed)),
            Either::Right(Begun::Armed(armed)) => Begun::Armed(Either::Right(armed)),
            Either::Left(Begun::Over(output)) => Begun::Over(Either::Left(output)),
            Either::Right(Begun::Over(output)) => Begun::Over(Either::Right(output)),
        }
    }
}

impl<L: Armed, R: Armed> Armed for Either<L, R> {
    type Output = Either<L::Output, R::Output>;
    type Partial = Either<L::Partial, R::Partial>;

    fn output(self, env: &mut Env, waiter: Waiter) -> Self::Output {
        either!(same side self, armed => armed.output(env, waiter))
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        either!(same side self, armed => armed.partial(env, waiter))
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        either!(self, armed => armed.withdraw(env, waiter));
    }

    fn has_moved(&self, env: &Env) -> bool {
        either!(self, armed => armed.has_moved(env))
    }

    fn is_ready(&self, env: &Env, waiter: Waiter) -> bool {
        either!(self, armed => armed.is_ready(env, waiter))
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        either!(self, armed => armed.describe(env, waiter, f))
    }

    fn awaited_hold(&self, env: &Env) -> Option<Hold> {
        either!(self, armed => armed.awaited_hold(env))
    }

    fn outlook(&self, env: &Env, waiter: Waiter, judge: Judge<'_>) -> Outlook {
        either!(self, armed => armed.outlook(env, waiter, judge))
    }
}
