//! The calls that `#[process]` emits.

#![expect(
    missing_docs,
    clippy::must_use_candidate,
    reason = "only generated code uses it"
)]

use std::fmt::{Debug, Display, Write};
use std::hint::cold_path;
use std::marker::PhantomData;
use std::panic::Location;

use super::body::Cloner;
use super::env::Env;
use super::failure::Thrown;
use super::handle::Handle;
use super::hold::Scoped;
use super::inspect::parts::Inspector;
use super::interrupt::Interrupt;
use super::process::{Process, ProcessHandle, Profile, Profiler};
use super::wait::{Begun, Waiter};
use super::yielding::{Catch, Started, Suspension, Yield};
use crate::machine::copy::{TryCopy, Uncopyable};
use crate::machine::refusals::{NoProof, Proven};
use crate::machine::slot::Slot;
use crate::machine::{Machine, Resume, Step, probe_steps};

/// A wait, between its `begin` and its `finish`.
pub struct Pending<S: Suspension>(Started<S>);

impl<S: Suspension> Pending<S> {
    pub(super) fn armed(&self) -> Option<&S> {
        match &self.0 {
            Begun::Armed(armed) => Some(armed),
            Begun::Over(_) => None,
        }
    }
}

impl<S: Suspension> Clone for Pending<S> {
    fn clone(&self) -> Self {
        let armed = self
            .armed()
            .expect("a process does not suspend on a wait that is over");
        Self(Begun::Armed(armed.clone()))
    }
}

#[inline]
#[track_caller]
pub fn begin<W: Yield<Suspension = S>, S: Suspension>(wait: W, env: &mut Env) -> Pending<S> {
    Pending(wait.suspend(env, Waiter(env.turn.active)))
}

/// Saves the wait, and says whether the process must suspend.
#[inline]
#[track_caller]
pub fn park<S: Suspension>(slot: &mut Slot<Pending<S>>, wait: Pending<S>, env: &mut Env) -> bool {
    let is_armed = matches!(wait.0, Begun::Armed(_));
    slot.put(wait);
    let suspends = is_armed && env.must_suspend();
    if !suspends {
        env.count_wait();
    }
    suspends
}

/// The wait's output, or `None` if something is being thrown.
#[inline]
#[track_caller]
pub fn finish<S: Suspension>(wait: Pending<S>, env: &mut Env) -> Option<S::Output> {
    let waiter = Waiter(env.turn.active);
    // Asked first, so that a wait with nothing to finish is not looked at.
    if env.turn.thrown.is_some() {
        cold_path();
        let Begun::Armed(armed) = wait.0 else {
            unreachable!("nothing is thrown at a wait that is over");
        };
        let output = armed.disturb(env, waiter);
        if output.is_none() {
            note_uncaught(env);
        }
        return output;
    }
    Some(match wait.0 {
        Begun::Over(output) => output,
        Begun::Armed(armed) => armed.complete(env, waiter),
    })
}

#[track_caller]
fn note_uncaught(env: &mut Env) {
    env.turn.thrown = match env.turn.thrown.take() {
        Some(Thrown::Interrupt(interrupt)) => Some(Thrown::Passing(interrupt, Location::caller())),
        other => other,
    };
}

#[inline]
pub fn catch(env: &mut Env) -> Option<Interrupt> {
    Interrupt::catch(env)
}

/// What `yield_from_!` takes. There are two impls so that `Proof` stays unknown for anything else,
/// which is then reported only once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a process, so `yield_from_!` cannot run it",
    label = "expected the call of a `#[process]` function",
    note = "to wait for a timeout, an event or a process that has been started, write `yield_!`"
)]
pub trait Inline<Proof> {
    fn prove(self) -> Proof;
}

#[diagnostic::do_not_recommend]
impl<P: Process> Inline<Proven<P>> for P {
    #[inline]
    fn prove(self) -> Proven<P> {
        Proven(self)
    }
}

#[diagnostic::do_not_recommend]
impl<P: Into<NoProof>> Inline<NoProof> for P {
    fn prove(self) -> NoProof {
        self.into()
    }
}

#[inline]
pub fn inline<P: Inline<Proof>, Proof>(process: P) -> Proof {
    process.prove()
}

#[inline]
pub fn delegate<P: Process>(process: &mut P, env: &mut Env) -> Step<(), P::Output> {
    process.resume(env)
}

#[inline]
#[track_caller]
pub fn enter<S: Scoped>(scoped: S, env: &mut Env) -> S::Bound {
    scoped.enter(env)
}

/// Ends the innermost `scopes` blocks of `with_!`.
#[inline]
pub fn leave(env: &mut Env, scopes: usize) {
    for _ in 0..scopes {
        env.leave_scope();
    }
}

/// Gives a new process a claim on one of its arguments, which may outlive its maker's scope.
#[inline]
pub fn lend<T>(child: ProcessHandle<T>, argument: impl Handle, env: &mut Env) -> ProcessHandle<T> {
    if env.is_live(argument.key()) {
        env.bequeath(child.key().id, argument.key());
    }
    child
}

/// Ends the maker's claim on a handle that it does not keep.
#[inline]
pub fn unclaimed<H: Handle>(handle: H, env: &mut Env) -> H {
    env.disinherit(handle.key());
    handle
}

/// Stands in for a body that the macro has refused, so that its callers raise no second error.
pub fn stub<T: Send + 'static>() -> impl Process<Output = T> {
    crate::machine::moves::Type::<super::boxed::Boxed<T>>::ANY.value()
}

/// `Send`, with advice. It has two impls for the same reason as [`Inline`].
#[diagnostic::on_unimplemented(
    message = "a process cannot keep a `{Self}`, since that cannot be sent between threads",
    label = "this is still there at a yield",
    note = "for state that processes share, write `env.shared(..)` and `env[handle]` in place of \
            `Rc<RefCell<_>>`; for data that is only read, use `Arc`; or let it end before the yield"
)]
pub trait Sendable<Proof> {}

#[diagnostic::do_not_recommend]
impl<T: Send> Sendable<Proven<()>> for T {}

#[diagnostic::do_not_recommend]
impl<T: Into<NoProof>> Sendable<NoProof> for T {}

pub fn sendable<T: Sendable<Proof>, Proof>(_: &Slot<T>) -> Proof {
    unreachable!("the checks are never run")
}

/// A machine, and two closures that take no space: one shows its frame, and one gives its profile.
///
/// `Checks` is the type of the checks that its locals are `Send`. Where one of them has failed,
/// rustc does not go on to complain of the whole.
pub struct Lowered<M, V, F, Checks>(M, V, F, PhantomData<fn() -> Checks>);

impl<State, Frame, Body, Copier, V, F, Checks>
    Lowered<Machine<State, Frame, Body, Copier>, V, F, Checks>
{
    #[inline]
    pub fn new<T>(
        machine: Machine<State, Frame, Body, Copier>,
        viewer: V,
        _: impl Fn(&Frame) -> Checks,
        profile: F,
    ) -> Self
    where
        Machine<State, Frame, Body, Copier>: Resume<Env, Output = T>,
        V: Fn(&State, &Frame, &mut Inspector<'_>),
        F: Fn(CloneOutput<T>) -> Profile<T>,
    {
        Self(machine, viewer, profile, PhantomData)
    }
}

impl<M: Resume<Env>, V: Copy, F: Copy, Checks> TryCopy for Lowered<M, V, F, Checks> {
    fn try_copy(&self) -> Result<Self, Uncopyable> {
        Ok(Self(self.0.try_copy()?, self.1, self.2, PhantomData))
    }
}

#[diagnostic::do_not_recommend]
impl<State, Frame, Body, Copier, V, F, Checks: 'static, T: Send + 'static> Process
    for Lowered<Machine<State, Frame, Body, Copier>, V, F, Checks>
where
    Machine<State, Frame, Body, Copier>: Resume<Env, Yield = (), Output = T> + Send + 'static,
    V: Fn(&State, &Frame, &mut Inspector<'_>) + Copy + Send + 'static,
    F: Fn(CloneOutput<T>) -> Profile<T> + Copy + Send + 'static,
{
    type Output = T;
    type Profiler = F;

    #[inline]
    fn resume(&mut self, env: &mut Env) -> Step<(), T> {
        self.0.resume(env)
    }

    #[inline]
    fn profiler(&self) -> F {
        self.2
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        let (state, frame) = self.0.contents();
        (self.1)(state, frame, inspector);
    }
}

impl<T, F: Fn(CloneOutput<T>) -> Profile<T> + Copy + Send + 'static> Profiler<T> for F {
    #[inline]
    fn profile(&self) -> Profile<T> {
        self(CloneOutput::NEW)
    }
}

probe_steps!(CloneOutput, DisplayError, DebugError, AnyError, AnyOutput);

impl<T: Clone> CloneOutput<T> {
    #[inline]
    pub fn cloner(&self) -> Cloner<T> {
        Some(T::clone)
    }
}

impl<T> AnyOutput<T> {
    #[inline]
    pub fn cloner(&self) -> Cloner<T> {
        None
    }

    #[inline]
    pub fn is_err(&self) -> fn(&T, Option<&mut String>) -> bool {
        |_, _| false
    }
}

macro_rules! is_err {
    ($step:ident [$($bound:tt)*] |$error:pat_param| $($format:tt)*) => {
        impl<T, E: $($bound)*> $step<Result<T, E>> {
            #[inline]
            pub fn is_err(&self) -> fn(&Result<T, E>, Option<&mut String>) -> bool {
                |result, text| {
                    if let (Err($error), Some(text)) = (result, text) {
                        // A failing `Display` leaves the text short, which is all that can be done.
                        let _ = write!(text, $($format)*);
                    }
                    result.is_err()
                }
            }
        }
    };
}

is_err!(DisplayError[Display] | error | "{error}");
is_err!(DebugError[Debug] | error | "{error:?}");
is_err!(AnyError[Sized] | _ | "a `{}`", std::any::type_name::<E>());

pub use super::lifetime::gathering::{Added, Measure, all_gathered, gathered};
