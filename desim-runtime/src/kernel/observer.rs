//! Observers: attaching them, telling them, and keeping their faults away from the model.
//!
//! [`Turn::OBSERVED`] is the one flag. Like any obstacle it turns off the skipped hops, which
//! changes no order, so the fast paths need no hooks.

mod facilities;
pub(crate) mod happening;
mod hooks;

use std::any::{Any, type_name};
use std::cell::{Cell, Ref, RefCell};
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, io};

use self::facilities::Counters;
use self::happening::{Happening, Kind, Subject};
use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError, is_in_model};
use super::panic::watch_for_panics;
use super::process::ProcessId;
use crate::machine::Site;

/// Something that is told of all that happens in a model. It can read the model, but not change it.
///
/// If a method returns an error or panics, the observer is told nothing more, and the run ends
/// with [`ErrorKind::Observer`] once the entry in hand has been processed. The model and the other
/// observers are unharmed, and a later run carries on.
///
/// ```
/// use desim_runtime::observe::{Happening, Kind, Observer};
/// use desim_runtime::prelude::*;
///
/// #[derive(Default)]
/// struct Endings(Vec<f64>);
///
/// impl Observer for Endings {
///     fn observe(&mut self, env: &Env, happening: &Happening) -> std::io::Result<()> {
///         if happening.kind == Kind::End {
///             self.0.push(env.now());
///         }
///         Ok(())
///     }
/// }
///
/// #[process]
/// fn nap(env: &mut Env) {
///     yield_!(timeout(3.0));
/// }
///
/// let mut env = Env::new();
/// let endings = env.observe(Endings::default());
/// env.process(nap());
/// env.run()?;
/// assert_eq!(endings.get(&env).0, [3.0]);
/// # Ok::<(), SimError>(())
/// ```
#[expect(clippy::missing_errors_doc, reason = "said once, above")]
pub trait Observer: Any + Send {
    /// Is told of one happening. Observers are told in the order in which they were attached.
    fn observe(&mut self, env: &Env, happening: &Happening<'_>) -> io::Result<()>;

    /// Is called at the end of every run or step, whether or not that has failed. The clock is
    /// then where the run leaves it.
    fn flush(&mut self, _env: &Env) -> io::Result<()> {
        Ok(())
    }

    /// Is called last, when it is detached or its `Env` is dropped.
    fn finish(&mut self, env: &Env) -> io::Result<()> {
        self.flush(env)
    }
}

/// An observer that has been attached with [`Env::observe`]. It names nothing in a fork.
pub struct ObserverHandle<T>(u64, PhantomData<fn() -> T>);

struct Attached {
    number: u64,
    type_name: &'static str,
    /// The line that attached it, which its errors name.
    site: Site,
    has_failed: Cell<bool>,
    observer: RefCell<Box<dyn Observer>>,
}

/// It has cells so that a happening can borrow from the `Env` that reports it.
#[derive(Default)]
pub(super) struct Observers {
    attached: Vec<Attached>,
    /// Code is running that would not run in a model that nobody observes or inspects.
    is_busy: Cell<bool>,
    /// New processes and their makers. They are told late, so that they have their names by then.
    spawned: RefCell<Vec<(ProcessId, Option<ProcessId>)>>,
    counters: Counters,
    /// What has gone wrong and has not been returned yet.
    fault: RefCell<Option<SimError>>,
}

/// While it lasts, the use of a handle keeps nothing alive, and nothing is reported.
#[must_use]
pub(super) struct Look<'a> {
    is_busy: &'a Cell<bool>,
    was_busy: bool,
}

impl Drop for Look<'_> {
    fn drop(&mut self) {
        self.is_busy.set(self.was_busy);
    }
}

impl Observers {
    pub(super) fn look(&self) -> Look<'_> {
        let (is_busy, was_busy) = (&self.is_busy, self.is_busy.replace(true));
        Look { is_busy, was_busy }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    pub(super) fn has_fault(&self) -> bool {
        self.fault.borrow().is_some()
    }

    fn add_fault(&self, fault: SimError) {
        self.fault.replace(Some(joined(self.fault.take(), fault)));
    }
}

fn joined(first: Option<SimError>, second: SimError) -> SimError {
    match first {
        Some(first) => first.followed_by(&second),
        None => second,
    }
}

impl Env {
    /// Attaches an observer, which is told of everything from now on. A fork has no observers.
    #[track_caller]
    pub fn observe<T: Observer>(&mut self, observer: T) -> ObserverHandle<T> {
        static ATTACHED: AtomicU64 = AtomicU64::new(0);
        watch_for_panics();
        let number = ATTACHED.fetch_add(1, Ordering::Relaxed);
        self.observers.attached.push(Attached {
            number,
            type_name: type_name::<T>(),
            site: Location::caller(),
            has_failed: Cell::new(false),
            observer: RefCell::new(Box::new(observer)),
        });
        self.turn.obstacles |= Turn::OBSERVED;
        self.stir_all();
        ObserverHandle(number, PhantomData)
    }

    /// Whether any observer is attached.
    #[inline]
    #[must_use]
    pub fn is_observed(&self) -> bool {
        self.turn.obstacles & Turn::OBSERVED != 0
    }

    /// Tells the observers of something in the model's own terms. If there are none, this is one
    /// test of a flag and `happening` is not called. What an observer reports is ignored.
    ///
    /// ```
    /// use desim_runtime::observe::Happening;
    /// use desim_runtime::prelude::*;
    ///
    /// #[process]
    /// fn inspector(env: &mut Env, bench: Resource, part: u32) {
    ///     yield_!(timeout(2.0));
    ///     env.report(|| Happening::instant("scrapped").about(bench).field("part", part));
    /// }
    /// ```
    #[inline]
    #[track_caller]
    pub fn report<'a>(&self, happening: impl FnOnce() -> Happening<'a>) {
        if self.is_observed() {
            let site = Location::caller();
            self.announce(move || {
                let mut happening = happening();
                happening.process = happening.process.or(self.active_process());
                happening.location = in_model(site);
                happening
            });
        }
    }

    #[cold]
    #[inline(never)]
    fn announce<'a>(&self, happening: impl FnOnce() -> Happening<'a>) {
        self.aside(|| {
            self.tell_spawns();
            let happening = happening();
            if let Some(Subject::Handle(subject)) = happening.subject {
                self.observers.counters.stir(subject.id);
            }
            self.tell_observers(&happening);
        });
    }

    /// Does work for the observers, of which the model feels nothing, not even a panic.
    fn aside(&self, work: impl FnOnce()) {
        let look = self.observers.look();
        if look.was_busy {
            return;
        }
        if let Err(fault) = self.attempt(work) {
            (self.observers).add_fault(blamed(fault, "a happening could not be reported"));
        }
    }

    fn tell_observers(&self, happening: &Happening<'_>) {
        for attached in &self.observers.attached {
            self.call(attached, &|observer| observer.observe(self, happening));
        }
    }

    fn call(&self, attached: &Attached, method: &dyn Fn(&mut dyn Observer) -> io::Result<()>) {
        if attached.has_failed.get() {
            return;
        }
        let call = || match attached.observer.try_borrow_mut() {
            Ok(mut observer) => method(&mut **observer),
            Err(_) => Err(io::Error::other("the result of its `get` was still in use")),
        };
        let fault = match self.attempt(call) {
            Ok(Ok(())) => return,
            Ok(Err(error)) => self.error_at(attached.site, ErrorKind::Observer, error),
            Err(fault) => fault,
        };
        attached.has_failed.set(true);
        let path = attached.type_name.split('<').next().unwrap_or_default();
        let name = path.rsplit("::").next().unwrap_or_default();
        let what = format!("the observer `{name}` has stopped");
        self.observers.add_fault(blamed(fault, &what));
    }

    /// Tells the observers how a run has ended and has them flush. Adds their faults to `error`.
    #[cold]
    pub(super) fn conclude_observed(&self, error: Option<SimError>) -> Option<SimError> {
        self.catch_up();
        if let Some(error) = &error {
            self.announce(|| {
                Happening::new(Kind::Error)
                    .text(error.to_string())
                    .item(error)
            });
        }
        self.aside(|| {
            for attached in &self.observers.attached {
                self.call(attached, &|observer| observer.flush(self));
            }
        });
        match self.observers.fault.take() {
            Some(fault) => Some(joined(error, fault)),
            None => error,
        }
    }

    pub(super) fn dismiss_first_observer(&mut self) -> Option<Result<Box<dyn Observer>, SimError>> {
        (!self.observers.attached.is_empty()).then(|| self.dismiss(0))
    }

    /// Finishes and removes one observer. The fault of another is left for a run to return, unless
    /// no observer is left.
    fn dismiss(&mut self, index: usize) -> Result<Box<dyn Observer>, SimError> {
        self.catch_up();
        let attached = self.observers.attached.remove(index);
        self.aside(|| self.call(&attached, &|observer| observer.finish(self)));
        if self.observers.attached.is_empty() {
            self.turn.obstacles &= !Turn::OBSERVED;
        } else if !attached.has_failed.get() {
            return Ok(attached.observer.into_inner());
        }
        let fault = self.observers.fault.take();
        fault.map_or(Ok(attached.observer.into_inner()), Err)
    }
}

fn blamed(mut fault: SimError, what: &str) -> SimError {
    let report = &mut *fault.0;
    (report.kind, report.process) = (ErrorKind::Observer, None);
    report.message = format!("{what}: {}", report.message);
    fault
}

fn in_model(site: Site) -> Option<(&'static str, u32)> {
    is_in_model(site.file()).then_some((site.file(), site.line()))
}

impl<T: Observer> ObserverHandle<T> {
    #[track_caller]
    fn index(self, env: &Env) -> Result<usize, SimError> {
        let mut attached = env.observers.attached.iter();
        let Some(index) = attached.position(|it| it.number == self.0) else {
            let message = "this observer has been detached, or is attached to another `Env`; a \
                           fork has no observers";
            return Err(env.error(ErrorKind::StaleHandle, message));
        };
        Ok(index)
    }

    /// The observer, to read.
    ///
    /// # Panics
    /// If it is not attached to `env`. During a run, the run ends with that error instead.
    #[must_use]
    #[track_caller]
    pub fn get(self, env: &Env) -> Ref<'_, T> {
        let index = match self.index(env) {
            Ok(index) => index,
            Err(error) => env.unwind(error),
        };
        env.catch_up();
        let Ok(observer) = env.observers.attached[index].observer.try_borrow() else {
            env.raise(
                ErrorKind::Misuse,
                "an observer cannot `get` itself; use `self`",
            );
        };
        Ref::map(observer, |it| {
            let observer: &dyn Any = &**it;
            observer.downcast_ref().expect("handles are typed")
        })
    }

    /// [Finishes](Observer::finish) the observer and gives it back.
    ///
    /// Dropping the `Env` finishes it too, but can only print an error.
    ///
    /// # Errors
    /// If it is not attached to `env`, or if it fails to finish.
    #[track_caller]
    #[expect(clippy::missing_panics_doc, reason = "handles are typed")]
    pub fn detach(self, env: &mut Env) -> Result<T, SimError> {
        let observer: Box<dyn Any> = env.dismiss(self.index(env)?)?;
        Ok(*observer.downcast().expect("handles are typed"))
    }
}

impl<T> Copy for ObserverHandle<T> {}

impl<T> Clone for ObserverHandle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for ObserverHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObserverHandle").finish_non_exhaustive()
    }
}
