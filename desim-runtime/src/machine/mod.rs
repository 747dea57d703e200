//! What the macros' output is made of. It serves processes and generators alike, and knows
//! nothing of the kernel.

pub(crate) mod blueprint;
pub(crate) mod copy;
pub(crate) mod diagram;
pub(crate) mod generator;
mod hollow;
pub(crate) mod leftover;
pub(crate) mod moves;
pub(crate) mod refusals;
pub(crate) mod slot;
pub(crate) mod unwrap;

use std::panic::Location;

use copy::{Refusal, Uncopyable};

/// A line of the model's source.
pub(crate) type Site = &'static Location<'static>;

/// How one resume of a machine ended.
pub enum Step<Y, T> {
    Yielded(Y),
    /// The body returned, at this line.
    Done(T, Site),
    /// Something was thrown in and the body did not catch it. The context still has it.
    Aborted,
}

/// How one segment of a machine ended.
pub type Next<Y, T> = ReturnCannotBeHiddenInAMacro<Y, T>;

/// The model sees this name only in the type error that such a `return` draws.
pub enum ReturnCannotBeHiddenInAMacro<Y, T> {
    Yielded(Y),
    Done(T, Site),
    Aborted,
    /// Another segment is to run at once.
    Jumped,
}

impl<Y, T> Next<Y, T> {
    #[inline]
    #[track_caller]
    pub fn done(value: T) -> Self {
        Self::Done(value, Location::caller())
    }
}

/// The `else` of a `let` is given this type, so that one which can finish is an error.
pub enum ElseMustLeave {}

/// Counts as a use, for rustc's lints and checks.
#[inline]
pub fn touch<T: ?Sized>(_: &T) {}

/// A lowered function: where it stands, its saved locals, and two closures that capture nothing.
///
/// The code is in closures because only there does rustc infer the types of the locals.
pub struct Machine<State, Frame, Body, Copier> {
    state: State,
    frame: Frame,
    body: Body,
    copier: Copier,
}

impl<State: Copy, Frame, Body: Copy, Copier> Machine<State, Frame, Body, Copier>
where
    Copier: Fn(&Frame, &mut Refusal) -> Frame + Copy,
{
    #[inline]
    pub fn new<Context, Y, T>(state: State, frame: Frame, body: Body, copier: Copier) -> Self
    where
        Body: Fn(&mut State, &mut Frame, &mut Context) -> Next<Y, T>,
    {
        Self {
            state,
            frame,
            body,
            copier,
        }
    }
}

impl<State, Frame, Body, Copier> Machine<State, Frame, Body, Copier> {
    pub(crate) fn contents(&self) -> (&State, &Frame) {
        (&self.state, &self.frame)
    }
}

/// A [`Machine`] with its unnameable types hidden.
pub trait Resume<Context>: Sized {
    type Yield;
    type Output;

    fn resume(&mut self, context: &mut Context) -> Step<Self::Yield, Self::Output>;

    fn try_copy(&self) -> Result<Self, Uncopyable>;
}

impl<Context, Y, T, State, Frame, Body, Copier> Resume<Context>
    for Machine<State, Frame, Body, Copier>
where
    State: Copy,
    Body: Fn(&mut State, &mut Frame, &mut Context) -> Next<Y, T> + Copy,
    Copier: Fn(&Frame, &mut Refusal) -> Frame + Copy,
{
    type Yield = Y;
    type Output = T;

    #[inline]
    fn resume(&mut self, context: &mut Context) -> Step<Y, T> {
        loop {
            // Without this, LLVM loads every saved local ahead of the loop, whatever the state.
            std::hint::black_box(&raw const *self);
            return match (self.body)(&mut self.state, &mut self.frame, context) {
                Next::Yielded(value) => Step::Yielded(value),
                Next::Done(result, site) => Step::Done(result, site),
                Next::Aborted => Step::Aborted,
                Next::Jumped => continue,
            };
        }
    }

    fn try_copy(&self) -> Result<Self, Uncopyable> {
        let mut refusal = Refusal::default();
        let frame = (self.copier)(&self.frame, &mut refusal);
        refusal.0.map_or(Ok(Self { frame, ..*self }), Err)
    }
}

/// Declares the steps of a probe: a chain of `Deref`s between empty types.
///
/// A method call tries each step in turn, and skips one whose bounds do not hold. That lets
/// generated code act on a trait that a type may or may not have.
macro_rules! probe_steps {
    ($last:ident) => {
        pub struct $last<T: ?Sized>(std::marker::PhantomData<fn(&T)>);

        impl<T: ?Sized> $last<T> {
            pub(crate) const NEW: Self = Self(std::marker::PhantomData);
        }
    };
    ($step:ident, $next:ident $(, $rest:ident)*) => {
        pub struct $step<T: ?Sized>($next<T>);

        impl<T: ?Sized> $step<T> {
            pub(crate) const NEW: Self = Self($next::NEW);
        }

        impl<T: ?Sized> std::ops::Deref for $step<T> {
            type Target = $next<T>;

            #[inline]
            fn deref(&self) -> &$next<T> {
                &self.0
            }
        }

        $crate::machine::probe_steps!($next $(, $rest)*);
    };
}
pub(crate) use probe_steps;
