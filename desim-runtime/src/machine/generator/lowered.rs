//! The calls that `#[generator]` emits.

use super::{CopyMail, Generator, GeneratorBody, Inbox, Step};
use crate::machine::refusals::Proven;
use crate::machine::{Machine, Next, probe_steps};

/// The reply to a yield, or `None` if an error was thrown in.
#[inline]
pub fn finish<R, E>(inbox: &mut Inbox<R, E>) -> Option<Option<R>> {
    let reply = inbox.reply.take();
    inbox.error.is_none().then_some(reply)
}

#[inline]
pub fn catch<R, E>(inbox: &mut Inbox<R, E>) -> Option<E> {
    inbox.error.take()
}

#[inline]
pub fn delegate<Body: GeneratorBody<Y, R, E, T>, Y, R, E, T>(
    inner: &mut Generator<Body, Y, R, E, T>,
    inbox: &mut Inbox<R, E>,
) -> Step<Y, T> {
    inner.delegate(inbox)
}

/// Checks the argument of `yield_from_!`.
#[inline]
pub fn inline<Body, Y, R, E, T>(
    inner: Generator<Body, Y, R, E, T>,
) -> Proven<Generator<Body, Y, R, E, T>> {
    Proven(inner)
}

/// Stands in for a body that the macro has refused, so that its callers raise no second error.
pub fn stub<Y, R, E, T>() -> Generator<impl GeneratorBody<Y, R, E, T>, Y, R, E, T> {
    let body = |(): &mut (), (): &mut (), _: &mut Inbox<R, E>| Next::Aborted;
    Generator::new(Machine::new((), (), body, |(), _| ()), None)
}

probe_steps!(CloneMail, AnyMail);

#[inline]
pub fn start<Body: GeneratorBody<Y, R, E, T>, Y, R, E, T>(
    body: Body,
    copier: impl FnOnce(CloneMail<(Y, R, E, T)>) -> Option<CopyMail<Y, R, E, T>>,
) -> Generator<Body, Y, R, E, T> {
    Generator::new(body, copier(CloneMail::NEW))
}

impl<Y: Clone, R: Clone, E: Clone, T: Clone> CloneMail<(Y, R, E, T)> {
    pub fn copier(&self) -> Option<CopyMail<Y, R, E, T>> {
        Some(|inbox, value, result| (inbox.clone(), value.cloned(), result.cloned()))
    }
}

impl<Y, R, E, T> AnyMail<(Y, R, E, T)> {
    pub fn copier(&self) -> Option<CopyMail<Y, R, E, T>> {
        None
    }
}
