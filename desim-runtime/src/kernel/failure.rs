//! Failures of events and processes, and what happens when nobody handles one.

use std::fmt;

use super::cause::{AnyCause, Cause};
use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError};
use super::interrupt::Interrupt;
use super::label::Identity;
use super::node::flag;
use super::schedule::{Id, NONE};
use crate::machine::Site;

/// Why an event or a process failed. Catch it with `.fallible()`.
///
/// A process that waits without catching fails in turn, with the same `Failure`.
#[derive(Clone)]
pub struct Failure {
    reason: Reason,
    cause: AnyCause,
    /// Where it began.
    site: Site,
    culprit: Option<Identity>,
}

#[derive(Clone)]
pub(super) enum Reason {
    Event(Identity),
    /// A request found the line of this facility full.
    Balked(Identity),
    ReturnedErr,
    /// An uncaught interrupt, sent from this line.
    Interrupted(Site),
    /// It was terminated, and so has no result.
    Terminated,
}

impl Failure {
    /// What was given to `fail` or to the uncaught interrupt, if that was a `T`. For a process
    /// that returned `Err`, it is the error's text, as a `String`.
    #[must_use]
    pub fn cause<T: Cause>(&self) -> Option<&T> {
        self.cause.get()
    }

    /// Whether it began with an interrupt that was not caught.
    #[must_use]
    pub fn is_interrupt(&self) -> bool {
        matches!(self.reason, Reason::Interrupted(_))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.reason {
            Reason::Event(_) => "an event failed",
            Reason::Balked(_) => "a request balked",
            Reason::ReturnedErr => "a process returned an error",
            Reason::Interrupted(_) => "a process was interrupted",
            Reason::Terminated => "a process was terminated",
        };
        write!(f, "{what}{}", self.cause)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// What a process is given in place of its wait's outcome.
pub(super) enum Thrown {
    Interrupt(Interrupt),
    Failure(Failure),
    /// An interrupt that the wait at this line did not catch. An enclosing `try_!` still may.
    Passing(Interrupt, Site),
    /// Asked for at this line. Nothing catches it.
    Termination(Site),
}

type Explain = fn(&Env, &Failure) -> Option<String>;

#[derive(Clone, Default)]
struct Explainer(Option<Explain>);

impl Env {
    /// Has `explain` word the error for an unhandled interrupt that the library has sent, since
    /// the line that sent it would mean nothing to the modeller.
    pub(crate) fn explain_interrupts(&mut self, explain: Explain) {
        self.singleton_mut::<Explainer>().0 = Some(explain);
    }

    pub(super) fn new_failure(&self, reason: Reason, cause: AnyCause, site: Site) -> Failure {
        let active = self.turn.active;
        Failure {
            reason,
            cause,
            site,
            culprit: (active != NONE).then(|| self.identity(active)),
        }
    }

    /// The failure of a process that let `thrown` through.
    pub(super) fn failure_from(&self, thrown: Thrown) -> Failure {
        let (interrupt, site) = match thrown {
            Thrown::Failure(failure) => return failure,
            Thrown::Passing(interrupt, site) => (interrupt, site),
            Thrown::Interrupt(_) => unreachable!("the wait that it hit has marked it"),
            Thrown::Termination(_) => unreachable!("it has an end of its own"),
        };
        let reason = Reason::Interrupted(interrupt.sent_at);
        self.new_failure(reason, interrupt.any_cause().clone(), site)
    }

    pub(super) fn file_failure(&mut self, id: Id, failure: Failure) {
        if self.failures.len() <= id as usize {
            self.failures.resize(id as usize + 1, None);
        }
        self.failures[id as usize] = Some(failure);
        self.nodes[id].flags |= flag::FAILED;
    }

    pub(super) fn take_failure(&mut self, id: Id) -> Option<Failure> {
        self.failures.get_mut(id as usize)?.take()
    }

    /// The failure of a node that is flagged as failed.
    pub(super) fn failure_of(&mut self, id: Id) -> Failure {
        let mut failure = self.failures[id as usize].clone().expect("it has failed");
        // Put off until now, because a joiner that takes the `Err` itself needs no text.
        if let Some(text) = self.nodes[id]
            .body
            .as_ref()
            .and_then(|it| it.describe_error())
        {
            failure.cause = AnyCause::new(self, text);
        }
        failure
    }

    /// Ends the run if this node has failed and nobody has been told.
    #[inline]
    pub(super) fn check_handled(&mut self, id: Id) {
        if self.nodes[id].flags & (flag::FAILED | flag::HANDLED | flag::DEFUSED) == flag::FAILED {
            let error = self.unhandled(id);
            self.turn.unhandled.get_or_insert(error);
            self.turn.obstacles |= Turn::STOPPING;
        }
    }

    #[cold]
    pub(super) fn unhandled(&mut self, id: Id) -> SimError {
        let failure = self.failure_of(id);
        let cause = &failure.cause;
        let message = match &failure.reason {
            Reason::Event(event) => format!("{event} failed, and nobody handled it{cause}"),
            Reason::Balked(facility) => format!(
                "this request balked, as the line of {facility} was full, and yet it was waited \
                 for; make the wait `.fallible()`, or ask a hold `has_balked` first"
            ),
            Reason::ReturnedErr => format!("it returned an error that nobody handled{cause}"),
            Reason::Terminated => String::from(
                "it was terminated at this line, so it has no result for whoever waited for it; \
                 wait with `.fallible()`",
            ),
            Reason::Interrupted(sent) => (self.singleton::<Explainer>()).and_then(|it| it.0?(self, &failure)).unwrap_or_else(|| format!(
                "this wait is not `.interruptible()` or inside `try_!`, and nobody handled the \
                 interrupt from {}:{}{cause}",
                sent.file(),
                sent.line()
)),
        };
        let mut error = self.error_at(failure.site, ErrorKind::Unhandled, message);
        error.0.process = failure.culprit.as_ref().map(Identity::to_string);
        error.0.failure = Some(failure);
        error
    }
}
