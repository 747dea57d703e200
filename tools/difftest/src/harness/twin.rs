//! What a body sees when it is compiled as a plain function.
//!
//! A yield is a call. It unwinds where the process would be dropped or would end by an interrupt,
//! and inside `try_!` an interrupt is a labelled `break`. So rustc alone decides what is dropped,
//! and when.

use std::cell::Cell;
use std::fmt;
use std::panic::resume_unwind;

pub use desim_runtime::Env;

use super::compare::Scenario;
use super::journal::log;
use super::values::{Token, World, see, token};

thread_local! {
    static SCENARIO: Cell<Scenario> = const { Cell::new(Scenario::Finish) };
    static YIELDS: Cell<u32> = const { Cell::new(0) };
    static HOLDS: Cell<u32> = const { Cell::new(0) };
}

pub(super) fn prepare(scenario: Scenario) {
    SCENARIO.set(scenario);
    YIELDS.set(0);
}

pub(super) fn yields() -> u32 {
    YIELDS.get()
}

/// What a twin unwinds with when its process would be dropped.
pub(super) struct Dropped;

pub struct Interrupt;

/// As the real one prints.
impl fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

/// The first statement of every twin, since a process can be dropped before it starts.
pub fn start() {
    if SCENARIO.get() == Scenario::DropAt(0) {
        resume_unwind(Box::new(Dropped));
    }
}

/// Ends the twin, for an interrupt that it does not catch.
pub fn abort() -> ! {
    resume_unwind(Box::new(Interrupt))
}

fn suspend() -> Result<(), Interrupt> {
    let count = YIELDS.get() + 1;
    YIELDS.set(count);
    log(format!("suspended with {} held", HOLDS.get()));
    match SCENARIO.get() {
        Scenario::DropAt(at) if at == count => resume_unwind(Box::new(Dropped)),
        scenario if scenario.interrupts(count) => Err(Interrupt),
        _ => Ok(()),
    }
}

pub trait Wait: Sized {
    type Output;

    /// # Errors
    /// The scenario interrupts this wait.
    fn wait(self) -> Result<Self::Output, Interrupt>;

    fn interruptible(self) -> Interruptible<Self> {
        Interruptible(self)
    }
}

pub struct Interruptible<W>(W);

impl<W: Wait> Wait for Interruptible<W> {
    type Output = Result<W::Output, Interrupt>;

    fn wait(self) -> Result<Self::Output, Interrupt> {
        Ok(self.0.wait())
    }
}

pub struct Echo<T>(T);

pub fn echo<T>(value: T) -> Echo<T> {
    Echo(value)
}

#[must_use]
pub fn timeout(_: f64) -> Echo<()> {
    Echo(())
}

impl<T> Wait for Echo<T> {
    type Output = T;

    fn wait(self) -> Result<T, Interrupt> {
        suspend().map(|()| self.0)
    }
}

/// The twin of `with_!`, whose request is granted at once.
pub struct Holding(());

#[must_use]
pub fn holding() -> Holding {
    HOLDS.set(HOLDS.get() + 1);
    Holding(())
}

impl Drop for Holding {
    fn drop(&mut self) {
        HOLDS.set(HOLDS.get() - 1);
    }
}

#[must_use]
pub fn held(_: &Env, _: World) -> u32 {
    see(HOLDS.get())
}

/// The processes that bodies run with `yield_from_!`. Their twins follow.
pub(crate) const CHILDREN: &str = "
#[process]
fn relay(env: &mut Env, item: Token, size: u32) -> Token {
    let _local = token(size);
    yield_!(timeout(1.0));
    yield_!(echo(item))
}

#[process]
fn instant(env: &mut Env, item: Token) -> u32 {
    item.peek()
}
";

pub struct Child<F>(F);

impl<T, F: FnOnce() -> Result<T, Interrupt>> Wait for Child<F> {
    type Output = T;

    fn wait(self) -> Result<T, Interrupt> {
        self.0()
    }
}

#[must_use]
pub fn relay(item: Token, size: u32) -> impl Wait<Output = Token> {
    Child(move || {
        let _local = token(size);
        timeout(1.0).wait()?;
        echo(item).wait()
    })
}

#[must_use]
pub fn instant(item: Token) -> impl Wait<Output = u32> {
    Child(move || Ok(item.peek()))
}

/// The twin of `yield_!` and `yield_from_!`. A label names the `try_!` around it.
#[macro_export]
macro_rules! wait {
    ($wait:expr) => {
        $crate::wait!($wait, else $crate::harness::twin::abort())
    };
    ($wait:expr, $catcher:lifetime) => {
        $crate::wait!($wait, else break $catcher Err($crate::harness::twin::Interrupt))
    };
    ($wait:expr, else $interrupted:expr) => {{
        // The braces make the argument a temporary scope of its own, as the manual says it is.
        #[allow(unused_braces)]
        let wait = { $wait };
        match $crate::harness::twin::Wait::wait(wait) {
            Ok(output) => output,
            Err(_) => $interrupted,
        }
    }};
}
pub use wait;
