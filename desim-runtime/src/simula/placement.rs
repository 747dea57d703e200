//! The ways to say where a process goes in the schedule.

use super::register::{State, in_words, state};
use crate::extend::{Place, Waiter};
use crate::{Class, Env, ErrorKind, ProcessHandle, ProcessId, SimError};

/// Any of [`Now`], [`At`], [`Delay`], [`Before`] and [`After`], each of which converts into it.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::simula::*;
///
/// #[process]
/// fn guest(env: &mut Env) {}
///
/// let mut env = Env::new();
/// let [early, late] = [(); 2].map(|()| env.passive(guest()));
/// late.activate(&mut env, At(8.0));
/// early.activate(&mut env, Before(late));
/// assert_eq!((early.evtime(&env), early.next_ev(&env)), (Some(8.0), Some(late.id())));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement(Form);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Timed(Place),
    Beside(ProcessId, Side),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Before,
    After,
}

/// In this instant, at the front: as soon as the running process suspends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Now;

/// At a time, behind all that is scheduled for it. The past is an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct At(pub f64);

/// After a delay, behind all that is scheduled for that time. A negative delay is an error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delay(pub f64);

/// Directly before another process, which must be scheduled. The two are not tied afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Before<P>(pub P);

/// Directly after another process, which must be scheduled. The two are not tied afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct After<P>(pub P);

impl At {
    /// Ahead of all that is scheduled for that time, even with `prior`.
    #[must_use]
    pub fn prior(self) -> Placement {
        Placement(Form::Timed(Place::At(self.0, Class::Front)))
    }
}

impl Delay {
    /// Ahead of all that is scheduled for that time, even with `prior`.
    #[must_use]
    pub fn prior(self) -> Placement {
        Placement(Form::Timed(Place::Delay(self.0, Class::Front)))
    }
}

impl From<Now> for Placement {
    fn from(_: Now) -> Self {
        Delay(0.0).prior()
    }
}

impl From<At> for Placement {
    fn from(At(time): At) -> Self {
        Self(Form::Timed(Place::At(time, Class::Normal)))
    }
}

impl From<Delay> for Placement {
    fn from(Delay(delay): Delay) -> Self {
        Self(Form::Timed(Place::Delay(delay, Class::Normal)))
    }
}

impl<T> From<Before<ProcessHandle<T>>> for Placement {
    fn from(Before(other): Before<ProcessHandle<T>>) -> Self {
        Self(Form::Beside(other.id(), Side::Before))
    }
}

impl<T> From<After<ProcessHandle<T>>> for Placement {
    fn from(After(other): After<ProcessHandle<T>>) -> Self {
        Self(Form::Beside(other.id(), Side::After))
    }
}

impl Placement {
    /// Puts the wake-up of `waiter` here, or refuses and changes nothing.
    #[track_caller]
    pub(super) fn place(self, env: &mut Env, waiter: Waiter) -> Result<(), SimError> {
        let (other, side) = match self.0 {
            Form::Timed(place) => return env.wake_at(waiter, place),
            Form::Beside(other, side) => (other, side),
        };
        let neighbour = match (state(env, other), side) {
            _ if env.process_of(waiter) == Some(other) => "itself".to_owned(),
            (State::Scheduled(it), Side::Before) => return env.wake_at(waiter, Place::Before(it)),
            (State::Scheduled(it), Side::After) => return env.wake_at(waiter, Place::After(it)),
            _ => in_words(env, other),
        };
        let message =
            format!("cannot place a process next to {neighbour}; name another that is scheduled");
        Err(env.error(ErrorKind::Misuse, message))
    }
}
