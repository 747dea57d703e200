//! Starting processes, and handles to them.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use super::body::{Body, Cloner, Progress, read, try_clone};
use super::boxed::Boxed;
use super::cause::{AnyCause, Cause};
use super::env::Env;
use super::error::ErrorKind;
use super::event::{EventLike, Watching};
use super::handle::{Key, handle};
use super::inspect::parts::{Inspector, Part};
use super::node::{Fresh, Phase, Role, flag};
use super::schedule::Entry;
use super::wait::{Wait, Waiter};
use crate::machine::Step;
use crate::machine::copy::{TryCopy, Uncopyable};
use crate::machine::diagram::Diagram;

/// What a `#[process]` function returns: its body, not yet started.
///
/// Start it with [`Env::process`], or run it inside another process with `yield_from_!`.
#[must_use = "a process does nothing until it is given to `env.process(..)` or `yield_from_!`"]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a process",
    label = "expected the call of a `#[process]` function",
    note = "call the function without its `env`, as in `env.process(car(5.0))`; to wait for a \
            timeout, an event or a process that has been started, use `yield_!`"
)]
pub trait Process: TryCopy + Send + 'static {
    /// What the function's body returns.
    type Output: Send + 'static;

    #[doc(hidden)]
    fn resume(&mut self, env: &mut Env) -> Step<(), Self::Output>;

    #[doc(hidden)]
    type Profiler: Profiler<Self::Output>;

    #[doc(hidden)]
    fn profiler(&self) -> Self::Profiler;

    #[doc(hidden)]
    fn inspect(&self, inspector: &mut Inspector<'_>);

    /// The state diagram of its function, as in `car(5.0).diagram().mermaid()`.
    fn diagram(&self) -> Diagram {
        let mut outermost = None;
        self.inspect(&mut Inspector::new(&mut |part| {
            if let Part::Function(blueprint, _) = part {
                outermost.get_or_insert(blueprint);
            }
        }));
        Diagram::new(outermost.expect("every process is a function"), None)
    }

    /// Hides its type, in memory that is reused.
    ///
    /// Processes that run each other with `yield_from_!` need this on one of the calls, since
    /// each would otherwise contain the other. Such calls can be a million deep.
    #[track_caller]
    fn boxed(self, env: &mut Env) -> Boxed<Self::Output> {
        Boxed::new(env, self)
    }
}

/// What the macro knows of a process and the kernel cannot find out.
pub struct Profile<T> {
    /// The function's.
    pub name: &'static str,
    /// How to copy a result, if it is `Clone`.
    pub clone: Cloner<T>,
    /// Says whether a result is an `Err`, and writes it down if given somewhere to.
    pub is_err: fn(&T, Option<&mut String>) -> bool,
}

/// Gives a profile, also once the process has gone. That of a function takes no space.
pub trait Profiler<T>: Copy + Send + 'static {
    fn profile(&self) -> Profile<T>;
}

struct Running<P: Process> {
    /// Dropped as soon as it has ended.
    process: Option<P>,
    result: Option<P::Output>,
    profiler: P::Profiler,
}

impl<P: Process> Body for Running<P> {
    fn clear(&mut self) {
        self.result = None;
    }

    fn try_copy(&self) -> Result<Box<dyn Body>, Uncopyable> {
        Ok(Box::new(Self {
            process: self.process.as_ref().map(P::try_copy).transpose()?,
            result: try_clone(self.result.as_ref(), self.profiler.profile().clone)?,
            profiler: self.profiler,
        }))
    }

    fn resume(&mut self, env: &mut Env) -> Progress {
        let process = self.process.as_mut().expect("it is alive");
        let progress = match process.resume(env) {
            Step::Yielded(()) => return Progress::Waiting,
            Step::Done(result, site) => {
                if (self.profiler.profile().is_err)(self.result.insert(result), None) {
                    Progress::ReturnedErr(site)
                } else {
                    Progress::Returned
                }
            }
            Step::Aborted => Progress::Aborted,
        };
        self.process = None;
        progress
    }

    fn inspect(&self, inspector: &mut Inspector<'_>) {
        if let Some(process) = &self.process {
            process.inspect(inspector);
        }
    }

    fn abandon(&mut self) {
        self.process = None;
    }

    fn prefetch(&self) {
        std::hint::black_box(self.process.is_some());
    }

    fn read(&mut self, into: &mut dyn Any) {
        read(&mut self.result, self.profiler.profile().clone, into);
    }

    fn describe_error(&self) -> Option<String> {
        let mut text = String::new();
        (self.profiler.profile().is_err)(self.result.as_ref()?, Some(&mut text)).then_some(text)
    }
}

impl Env {
    /// Starts a process. It first runs later in this instant, ahead of every normal entry; the
    /// caller goes on meanwhile.
    #[inline]
    #[track_caller]
    pub fn process<P: Process>(&mut self, process: P) -> ProcessHandle<P::Output> {
        let handle = self.spawn(process, 0);
        self.adopt(handle.0);
        handle
    }

    /// What the macro calls in place of `process` when it sees that the handle is not kept.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn __process_unclaimed<P: Process>(&mut self, process: P) -> ProcessHandle<P::Output> {
        self.spawn(process, flag::ANONYMOUS)
    }

    #[inline]
    #[track_caller]
    fn spawn<P: Process>(&mut self, process: P, flags: u16) -> ProcessHandle<P::Output> {
        let profiler = process.profiler();
        let kind = self
            .nodes
            .kind_as::<Running<P>>(profiler.profile().name, true);
        let running = Running {
            process: Some(process),
            result: None,
            profiler,
        };
        let is_unit = TypeId::of::<P::Output>() == TypeId::of::<()>();
        let fresh = Fresh {
            flags: flags | if is_unit { flag::UNIT } else { 0 },
            // It has a claim on itself until its end is processed.
            count: 1,
            ..Fresh::new(Role::Process)
        };
        let key = self.make_from(kind, fresh, running);
        self.inherit(key.id);
        self.schedule.push_urgent(Entry::of(key.id));
        if self.is_observed() {
            self.note_spawn(key.id);
        }
        ProcessHandle(key, PhantomData)
    }

    /// The process that is running, if one is.
    #[inline]
    #[must_use]
    pub fn active_process(&self) -> Option<ProcessId> {
        self.process_at(self.turn.active)
    }

    #[inline]
    #[track_caller]
    pub(super) fn is_alive(&self, key: Key) -> bool {
        self.find(key)
            .is_some_and(|id| self.nodes[id].phase == Phase::Pending)
    }
}

/// A process that has been started, and that returns a `T`. Yield it to wait for that result.
///
/// A process that returns `Err` has failed, which ends the run unless somebody is waiting for it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn test(env: &mut Env, hours: f64) -> bool {
///     yield_!(timeout(hours));
///     true
/// }
///
/// #[process]
/// fn doctor(env: &mut Env) -> bool {
///     let (blood, scan) = (env.process(test(3.0)), env.process(test(1.0)));
///     yield_!(blood) && yield_!(scan)
/// }
///
/// let mut env = Env::new();
/// let doctor = env.process(doctor());
/// assert!(env.run_until(doctor)?);
/// assert_eq!(env.now(), 3.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct ProcessHandle<T = ()>(Key, PhantomData<fn() -> T>);

/// A process whose result type is not known, so it cannot be waited for.
pub type ProcessId = ProcessHandle<Unknown>;

/// The result type of a [`ProcessId`]. It is not `Send`, so no process can return it.
pub struct Unknown(PhantomData<*const ()>);

handle!(ProcessHandle<T>, |process| process.0);

impl<T> ProcessHandle<T> {
    /// The same process, in a form that compares with any other.
    #[must_use]
    pub fn id(self) -> ProcessId {
        ProcessHandle(self.0, PhantomData)
    }

    /// True from `env.process` until its body ends.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn is_alive(self, env: &Env) -> bool {
        env.is_alive(self.0)
    }

    /// Cuts short whatever it waits for, later in this instant. The caller goes on meanwhile.
    ///
    /// It is an error to interrupt oneself, or a process that has ended.
    #[inline]
    #[track_caller]
    pub fn interrupt(self, env: &mut Env) {
        env.send_interrupt(self.0, AnyCause::default());
    }

    /// As [`interrupt`](Self::interrupt), with a cause for the process to read.
    #[track_caller]
    pub fn interrupt_with(self, env: &mut Env, cause: impl Cause) {
        let cause = AnyCause::new(env, cause);
        env.send_interrupt(self.0, cause);
    }

    pub(super) fn from_key(key: Key) -> Self {
        Self(key, PhantomData)
    }
}

impl<T: Send + 'static> EventLike for ProcessHandle<T> {
    type Value = T;
}

impl<T: Send + 'static> Wait for ProcessHandle<T> {
    type Armed = Watching<Self>;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        if env.active_process() == Some(self.id()) {
            env.raise(ErrorKind::Misuse, "a process cannot wait for its own end");
        }
        env.suspect(env.turn.active);
        Watching::new(self, env, waiter)
    }
}
