//! How generated code shows what is in a frame, with no derive on the model's part.

#![expect(
    missing_docs,
    clippy::unused_self,
    reason = "only generated code uses it"
)]

use std::fmt::{self, Debug, Formatter};

use crate::kernel::env::Env;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;
use crate::kernel::lowered::Pending;
use crate::kernel::process::Process;
use crate::kernel::shared::Shared;
use crate::kernel::yielding::{Suspended, Suspension};
use crate::machine::blueprint::Blueprint;
use crate::machine::probe_steps;
use crate::machine::slot::Slot;

pub(crate) type Show<'a> = &'a dyn Fn(&Env, &mut Formatter<'_>) -> fmt::Result;

/// A process gives its function and its locals, then the same for each function that it is running
/// with `yield_from_!`, and last its wait.
pub(crate) enum Part<'a> {
    /// With the number of the state that it is in.
    Function(&'static Blueprint, usize),
    Local(&'static str, Show<'a>),
    Wait(&'a dyn Suspended),
}

pub struct Inspector<'a> {
    state: usize,
    /// It wants only the innermost function and its wait, so a recursion may leave the rest out.
    pub(in crate::kernel) skips_callers: bool,
    visit: &'a mut dyn FnMut(Part<'_>),
}

/// The ranges of the states in which a local is in scope, and its slot up to date.
type States = &'static [(usize, usize)];

impl<'a> Inspector<'a> {
    pub(crate) fn new(visit: &'a mut dyn FnMut(Part<'_>)) -> Self {
        Self {
            state: 0,
            skips_callers: false,
            visit,
        }
    }

    pub fn function(&mut self, state: usize, blueprint: &'static Blueprint) {
        self.state = state;
        (self.visit)(Part::Function(blueprint, state));
    }

    fn local<T>(
        &mut self,
        slot: &Slot<T>,
        (name, states): (&'static str, States),
        show: fn(&T, &Env, &mut Formatter<'_>) -> fmt::Result,
    ) {
        if let Some(value) = slot.get()
            && states
                .iter()
                .any(|&(start, end)| (start..end).contains(&self.state))
        {
            (self.visit)(Part::Local(name, &|env, f| show(value, env, f)));
        }
    }

    pub fn wait<S: Suspension>(&mut self, slot: &Slot<Pending<S>>) {
        if let Some(wait) = slot.get().and_then(Pending::armed) {
            (self.visit)(Part::Wait(wait.suspended()));
        }
    }
}

probe_steps!(IsProcess, IsRefused);
probe_steps!(IsWorded, IsHandle, IsDebug, IsMute);

impl<T> Slot<T> {
    /// A probe rather than a bound, so that a wrong argument of `yield_from_!` is reported once.
    pub fn callee(&self) -> IsProcess<T> {
        IsProcess::NEW
    }

    pub fn viewer(&self) -> IsWorded<T> {
        IsWorded::NEW
    }
}

impl<P: Process> IsProcess<P> {
    pub fn show(&self, slot: &Slot<P>, inspector: &mut Inspector<'_>) {
        if let Some(process) = slot.get() {
            process.inspect(inspector);
        }
    }
}

impl<T> IsRefused<T> {
    pub fn show(&self, _: &Slot<T>, _: &mut Inspector<'_>) {}
}

/// A value of which the `Env` can tell more than `Debug` or a name would.
pub trait Worded {
    fn word(&self, env: &Env, f: &mut Formatter<'_>) -> fmt::Result;
}

impl<T: Debug + 'static> Worded for Shared<T> {
    fn word(&self, env: &Env, f: &mut Formatter<'_>) -> fmt::Result {
        if env.is_live(self.key()) {
            env.state_of::<T>(self.key()).fmt(f)
        } else {
            name(self, env, f)
        }
    }
}

impl Worded for Hold {
    fn word(&self, env: &Env, f: &mut Formatter<'_>) -> fmt::Result {
        if !(env.is_own(self.0) && self.is_open(env)) {
            return f.write_str("a hold that has ended");
        }
        let verb = if self.is_granted(env) {
            "a hold on"
        } else {
            "a request for"
        };
        write!(f, "{verb} {}", env.describe_hold(self.0.id))
    }
}

fn name<H: Handle>(handle: &H, env: &Env, f: &mut Formatter<'_>) -> fmt::Result {
    if env.is_own(handle.key()) {
        f.write_str(&env.recall(handle.key()))
    } else {
        f.write_str("a handle from another `Env`")
    }
}

macro_rules! show_with {
    ($($step:ident<$bound:path> => $show:expr,)*) => {$(
        impl<T: $bound> $step<T> {
            pub fn show(
                &self,
                slot: &Slot<T>,
                name: &'static str,
                states: States,
                inspector: &mut Inspector<'_>,
            ) {
                inspector.local(slot, (name, states), $show);
            }
        }
    )*};
}

show_with! {
    IsWorded<Worded> => T::word,
    IsHandle<Handle> => self::name,
    IsDebug<Debug> => |value, _, f| value.fmt(f),
    IsMute<Sized> => |_, _, f| f.write_str(".."),
}
