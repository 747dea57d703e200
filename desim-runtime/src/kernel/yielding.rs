//! What can be yielded: a wait, perhaps wrapped so that it catches interrupts or failures.

use std::fmt;

use super::deadlock::{Judge, Outlook};
use super::env::Env;
use super::failure::{Failure, Thrown};
use super::interrupt::Interrupt;
use super::wait::{Armed, Begun, Wait, Waiter};

/// Anything that `yield_!` takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a process can wait for",
    label = "`yield_!` needs a wait",
    note = "write `timeout(delay)` to let time pass, `resource.request()`, `store.get()`, or an event",
    note = "to start a process and carry on, as for arrivals, write `env.process(child());` with no \
            `yield_!`; to wait until it ends, write `yield_from_!(child())`"
)]
pub trait Yield: Sized {
    #[doc(hidden)]
    type Suspension: Suspension;

    #[doc(hidden)]
    #[track_caller]
    fn suspend(self, env: &mut Env, waiter: Waiter) -> Started<Self::Suspension>;

    /// Catches an interrupt at this wait: the yield gives a `Result<_, Interrupt>`.
    ///
    /// To catch one around several steps, use `try_!`. An interrupt that is not caught ends the
    /// process, releases its holds and fails it.
    #[inline]
    fn interruptible(self) -> Catching<Self, Interrupt> {
        Catching::new(self)
    }

    /// Catches the failure of what is awaited: the yield gives a `Result<_, Failure>`.
    #[inline]
    fn fallible(self) -> Catching<Self, Failure> {
        Catching::new(self)
    }
}

pub type Started<S> = Begun<S, <S as Suspension>::Output>;

/// What can be seen of a wait in progress.
pub trait Suspended {
    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result;

    fn outlook(&self, env: &Env, waiter: Waiter, judge: Judge<'_>) -> Outlook;
}

pub trait Suspension: Clone + Send + 'static {
    type Output: Send + 'static;

    /// Nothing was thrown.
    #[track_caller]
    fn complete(self, env: &mut Env, waiter: Waiter) -> Self::Output;

    /// Something was thrown. `None` leaves it to go on its way.
    #[track_caller]
    fn disturb(self, env: &mut Env, waiter: Waiter) -> Option<Self::Output>;

    fn suspended(&self) -> &dyn Suspended;
}

impl<A: Armed> Suspended for A {
    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Armed::describe(self, env, waiter, f)
    }

    fn outlook(&self, env: &Env, waiter: Waiter, judge: Judge<'_>) -> Outlook {
        Armed::outlook(self, env, waiter, judge)
    }
}

#[diagnostic::do_not_recommend]
impl<W: Wait> Yield for W {
    type Suspension = W::Armed;

    #[inline]
    fn suspend(self, env: &mut Env, waiter: Waiter) -> Started<W::Armed> {
        self.begin(env, waiter)
    }
}

impl<A: Armed> Suspension for A {
    type Output = A::Output;

    #[inline]
    fn complete(self, env: &mut Env, waiter: Waiter) -> A::Output {
        self.output(env, waiter)
    }

    #[inline(always)]
    fn disturb(self, env: &mut Env, waiter: Waiter) -> Option<A::Output> {
        // Passing `self` would make the usual path copy it through memory as well.
        end_disturbed(&mut Some(self), env, waiter)
    }

    fn suspended(&self) -> &dyn Suspended {
        self
    }
}

#[inline(never)]
#[track_caller]
fn end_disturbed<A: Armed>(
    armed: &mut Option<A>,
    env: &mut Env,
    waiter: Waiter,
) -> Option<A::Output> {
    let armed = armed.take()?;
    let output = if armed.has_moved(env) && !env.is_terminating() && armed.is_ready(env, waiter) {
        env.put_off_thrown();
        Some(armed.output(env, waiter))
    } else {
        armed.withdraw(env, waiter);
        None
    };
    env.detach(waiter);
    output
}

/// A wait that catches an [`Interrupt`] or a [`Failure`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Catching<W, E> {
    inner: W,
    catches: std::marker::PhantomData<E>,
}

impl<W, E> Catching<W, E> {
    #[inline]
    fn new(inner: W) -> Self {
        Self {
            inner,
            catches: std::marker::PhantomData,
        }
    }
}

pub trait Catch: Clone + Send + 'static {
    /// Takes what is being thrown, if it is of this type.
    fn catch(env: &mut Env) -> Option<Self>;
}

impl Catch for Interrupt {
    #[inline]
    fn catch(env: &mut Env) -> Option<Self> {
        match env
            .turn
            .thrown
            .take_if(|it| matches!(it, Thrown::Interrupt(_) | Thrown::Passing(..)))?
        {
            Thrown::Interrupt(interrupt) | Thrown::Passing(interrupt, _) => Some(interrupt),
            Thrown::Failure(_) | Thrown::Termination(_) => None,
        }
    }
}

impl Catch for Failure {
    fn catch(env: &mut Env) -> Option<Self> {
        match env
            .turn
            .thrown
            .take_if(|it| matches!(it, Thrown::Failure(_)))?
        {
            Thrown::Failure(failure) => Some(failure),
            _ => None,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<W: Yield, E: Catch> Yield for Catching<W, E> {
    type Suspension = Catching<W::Suspension, E>;

    #[inline]
    fn suspend(self, env: &mut Env, waiter: Waiter) -> Started<Self::Suspension> {
        match self.inner.suspend(env, waiter) {
            Begun::Armed(inner) => Begun::Armed(Catching::new(inner)),
            Begun::Over(output) => Begun::Over(Ok(output)),
        }
    }
}

impl<S: Suspension, E: Catch> Suspension for Catching<S, E> {
    type Output = Result<S::Output, E>;

    #[inline]
    fn complete(self, env: &mut Env, waiter: Waiter) -> Self::Output {
        Ok(self.inner.complete(env, waiter))
    }

    #[inline]
    fn disturb(self, env: &mut Env, waiter: Waiter) -> Option<Self::Output> {
        match self.inner.disturb(env, waiter) {
            Some(output) => Some(Ok(output)),
            None => E::catch(env).map(Err),
        }
    }

    fn suspended(&self) -> &dyn Suspended {
        self.inner.suspended()
    }
}
