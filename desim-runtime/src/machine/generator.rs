//! Generators: suspended functions that need no simulation.

pub(crate) mod lowered;

use std::convert::Infallible;
use std::fmt;

use super::copy::{TryCopy, Uncopyable};
use super::{Resume, Step};

/// What the consumer has left for the pending yield.
#[derive(Clone)]
pub struct Inbox<Reply, Error> {
    pub(crate) reply: Option<Reply>,
    pub(crate) error: Option<Error>,
}

/// The compiled body of a `#[generator]` function, which yields `Y`, is sent `R`, has `E` thrown
/// into it and returns `T`.
pub trait GeneratorBody<Y, R = (), E = Infallible, T = ()>:
    Resume<Inbox<R, E>, Yield = Y, Output = T>
{
}

impl<Y, R, E, T, M: Resume<Inbox<R, E>, Yield = Y, Output = T>> GeneratorBody<Y, R, E, T> for M {}

/// A suspended `#[generator]` function. A one-way generator is an [`Iterator`].
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[generator(yield = u32, reply = u32)]
/// fn ask(times: u32) -> u32 {
///     let mut sum = 0;
///     for question in 1..=times {
///         sum += yield_!(question).unwrap_or(0);
///     }
///     sum
/// }
///
/// let mut asking = ask(3);
/// while asking.advance() == Ok(true) {
///     let question = *asking.value().unwrap();
///     asking.send(question * question).unwrap();
/// }
/// assert_eq!(asking.result(), Some(&14));
/// ```
#[must_use = "a generator runs none of its body until it is advanced"]
pub struct Generator<Body, Y, R = (), E = Infallible, T = ()> {
    /// `None` once finished.
    body: Option<Body>,
    started: bool,
    inbox: Inbox<R, E>,
    value: Option<Y>,
    result: Option<T>,
    /// Copies the four fields above that hold the model's types, if they are all `Clone`.
    copy_mail: Option<CopyMail<Y, R, E, T>>,
}

type Mail<Y, R, E, T> = (Inbox<R, E>, Option<Y>, Option<T>);
type CopyMail<Y, R, E, T> = fn(&Inbox<R, E>, Option<&Y>, Option<&T>) -> Mail<Y, R, E, T>;

/// A reply that no yield was waiting for, handed back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unasked<R>(pub R);

impl<R> fmt::Display for Unasked<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the generator is not suspended at a yield, so it cannot take a reply")
    }
}

impl<R: fmt::Debug> std::error::Error for Unasked<R> {}

impl<Body: GeneratorBody<Y, R, E, T>, Y, R, E, T> Generator<Body, Y, R, E, T> {
    fn new(body: Body, copy_mail: Option<CopyMail<Y, R, E, T>>) -> Self {
        Self {
            body: Some(body),
            started: false,
            inbox: Inbox {
                reply: None,
                error: None,
            },
            value: None,
            result: None,
            copy_mail,
        }
    }

    /// Runs the body to its next yield (`true`) or to its end (`false`).
    ///
    /// # Errors
    /// An error that was thrown in and not caught. The generator has then finished.
    pub fn advance(&mut self) -> Result<bool, E> {
        self.value = None;
        let Some(body) = &mut self.body else {
            return Ok(false);
        };
        if self.started || self.inbox.error.is_none() {
            self.started = true;
            match body.resume(&mut self.inbox) {
                Step::Yielded(value) => {
                    self.value = Some(value);
                    return Ok(true);
                }
                Step::Done(result, _) => self.result = Some(result),
                Step::Aborted => {}
            }
        }
        let uncaught = self.inbox.error.take();
        self.close();
        uncaught.map_or(Ok(false), Err)
    }

    /// The value of the yield at which the body is suspended.
    pub fn value(&self) -> Option<&Y> {
        self.value.as_ref()
    }

    /// Leaves a reply for the pending yield, in place of any earlier one. The body does not run.
    ///
    /// # Errors
    /// The reply comes back if the body has not started or has finished.
    pub fn send(&mut self, reply: R) -> Result<(), Unasked<R>> {
        if !self.started || self.is_finished() {
            return Err(Unasked(reply));
        }
        self.inbox.reply = Some(reply);
        Ok(())
    }

    /// Leaves an error for the pending yield, which beats a reply. The body does not run.
    pub fn throw(&mut self, error: E) {
        if !self.is_finished() {
            self.inbox.error = Some(error);
        }
    }

    /// Ends the generator, and drops its locals. No more of the body runs.
    pub fn close(&mut self) {
        self.body = None;
        self.value = None;
        self.inbox.reply = None;
        self.inbox.error = None;
    }

    /// Whether the body has returned, was ended by an error, or was closed.
    pub fn is_finished(&self) -> bool {
        self.body.is_none()
    }

    /// What the body returned, once it has.
    pub fn result(&self) -> Option<&T> {
        self.result.as_ref()
    }

    /// Takes what the body returned, if it has.
    pub fn into_result(self) -> Option<T> {
        self.result
    }

    /// Copies the generator as it stands.
    ///
    /// # Errors
    /// Names a saved local that is not `Clone`.
    pub fn try_clone(&self) -> Result<Self, Uncopyable> {
        let copy_mail = self.copy_mail.ok_or(Uncopyable(
            "a generator's yield, reply, error or result type is not `Clone`",
        ))?;
        let (inbox, value, result) = copy_mail(&self.inbox, self.value(), self.result());
        Ok(Self {
            body: self.body.as_ref().map(Body::try_copy).transpose()?,
            inbox,
            value,
            result,
            ..*self
        })
    }

    /// One step on behalf of a generator that delegates to this one.
    pub(crate) fn delegate(&mut self, outer: &mut Inbox<R, E>) -> Step<Y, T> {
        std::mem::swap(&mut self.inbox, outer);
        if let Err(error) = self.advance() {
            outer.error = Some(error);
            return Step::Aborted;
        }
        match (self.value.take(), self.result.take()) {
            (Some(value), _) => Step::Yielded(value),
            (None, Some(result)) => Step::Done(result, std::panic::Location::caller()),
            (None, None) => panic!("`yield_from_!` was given a generator that had been closed"),
        }
    }
}

impl<Body: GeneratorBody<Y, (), Infallible, T>, Y, T> Iterator
    for Generator<Body, Y, (), Infallible, T>
{
    type Item = Y;

    fn next(&mut self) -> Option<Y> {
        let Ok(_) = self.advance();
        self.value.take()
    }
}

impl<Body: GeneratorBody<Y, R, E, T>, Y, R, E, T> TryCopy for Generator<Body, Y, R, E, T> {
    fn try_copy(&self) -> Result<Self, Uncopyable> {
        self.try_clone()
    }
}

impl<Body: GeneratorBody<Y, R, E, T>, Y, R, E, T> Clone for Generator<Body, Y, R, E, T> {
    /// # Panics
    /// Where [`try_clone`](Self::try_clone) gives an error.
    #[track_caller]
    fn clone(&self) -> Self {
        match self.try_clone() {
            Ok(copy) => copy,
            Err(reason) => panic!("this generator cannot be cloned: {reason}"),
        }
    }
}
