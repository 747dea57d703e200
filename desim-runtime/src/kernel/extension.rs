//! All that the kernel offers to a new kind of wait or a layer, and that a model has no use for.
//!
//! The methods themselves stand with the state that they change. They are private there, so that
//! `Env`'s own page, and what an editor offers after `env.`, show only what models call.

use std::any::Any;
use std::fmt::Display;

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::facility::{Facility, Side};
use super::handle::Handle;
use super::hold::Hold;
use super::placing::Place;
use super::process::ProcessId;
use super::schedule::Class;
use super::shared::Shared;
use super::termination::EndWatch;
use super::wait::Waiter;

/// Declares each method in [`Kernel`], and has it call the private one of the same name.
macro_rules! offer {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident $([$($generics:tt)*])? (& $($this:ident)+ $(, $argument:ident: $type:ty)*)
            $(-> $output:ty)?;
    )*) => {
        /// The low-level methods of an [`Env`], with which waits and layers are written.
        ///
        /// ```
        /// use desim_runtime::extend::Kernel;
        /// use desim_runtime::prelude::*;
        ///
        /// #[derive(Clone, Default)]
        /// struct Calls(u32);
        ///
        /// let mut env = Env::new();
        /// env.schedule_call(2.0, Class::Late, |env| env.singleton_mut::<Calls>().0 += 1);
        /// env.run()?;
        /// assert_eq!(env.singleton::<Calls>().map(|it| it.0), Some(1));
        /// # Ok::<(), SimError>(())
        /// ```
        pub trait Kernel: Sealed {$(
            $(#[$attribute])*
            #[track_caller]
            fn $name $(<$($generics)*>)? (& $($this)+ $(, $argument: $type)*) $(-> $output)?;
        )*}

        impl Kernel for Env {$(
            #[inline(always)]
            fn $name $(<$($generics)*>)? (& $($this)+ $(, $argument: $type)*) $(-> $output)? {
                Self::$name(last!($($this)+) $(, $argument)*)
            }
        )*}
    };
}

/// The `self` of `&self` or `&mut self`.
macro_rules! last {
    (mut $this:ident) => {
        $this
    };
    ($this:ident) => {
        $this
    };
}

/// Only `Env` is a `Kernel`, so that methods can be added.
pub trait Sealed {}

impl Sealed for Env {}

offer! {
    // Waking

    /// Schedules `waiter` to be woken in this instant, as a normal entry.
    fn wake(&mut self, waiter: Waiter);

    /// Whether an arm of a condition has been woken, and not by a failure.
    #[must_use]
    fn is_met(&self, waiter: Waiter) -> bool;

    /// Whether an entry scheduled now would be the very next thing to happen, so that doing its
    /// work on the spot changes no order.
    #[must_use]
    fn may_skip_hop(&self) -> bool;

    /// The process that a waiter belongs to, which may be one arm of its condition.
    #[must_use]
    fn process_of(&self, waiter: Waiter) -> Option<ProcessId>;

    /// The waiter that is a live process itself, and not one of its arms.
    #[must_use]
    fn waiter_of(&self, process: ProcessId) -> Option<Waiter>;

    /// Tells the interrupt that is ending a wait, if one is, how long the wait had to go. Call it
    /// in [`Armed::withdraw`](super::wait::Armed::withdraw).
    fn set_remaining(&mut self, left: f64);

    /// Keeps something from being reclaimed until the matching [`unpin`](Self::unpin). A wait
    /// pins what it is queued on.
    fn pin(&mut self, handle: impl Handle);

    /// Undoes one [`pin`](Self::pin).
    fn unpin(&mut self, handle: impl Handle);

    /// Has `waiter` placed at the front of the instant in which `process` ends, however it does,
    /// or of this one if it has ended. Of several, the first to ask is woken first.
    #[must_use = "give it to `unwatch_end` when the wait ends"]
    fn watch_end(&mut self, process: ProcessId, waiter: Waiter) -> EndWatch;

    /// Ends a watch. It must be called once for each, whether or not the process has ended.
    fn unwatch_end(&mut self, watch: EndWatch);

    // Placing a wake-up on the schedule

    /// Schedules the wake-up of `waiter`, in place of any that it has. At infinity, it is
    /// [passive](Self::make_passive). An arm that has been met stays as it is.
    ///
    /// # Errors
    /// A time in the past, or a neighbour with no wake-up. Nothing is changed then.
    fn wake_at(&mut self, waiter: Waiter, place: Place) -> Result<(), SimError>;

    /// As [`wake_at`](Self::wake_at), for this instant, which cannot be refused.
    fn wake_now(&mut self, waiter: Waiter, class: Class);

    /// Takes the wake-up of `waiter` off the schedule, and returns its time.
    fn cancel_wake(&mut self, waiter: Waiter) -> Option<f64>;

    /// When `waiter` will be woken, if that is on the schedule.
    #[must_use]
    fn wake_time(&self, waiter: Waiter) -> Option<f64>;

    /// The first waiter in the schedule that `accept` takes, of those that are behind `after` if
    /// that is given and scheduled. It is quick if the answer is near the front, and otherwise
    /// takes time in proportion to the schedule.
    fn next_wake(&self, after: Option<Waiter>, accept: impl Fn(Waiter) -> bool) -> Option<Waiter>;

    /// Cancels the wake-up of `waiter`, and notes that anybody may give it another. That lasts
    /// until [`wake_at`](Self::wake_at), [`cancel_wake`](Self::cancel_wake) or an interrupt.
    ///
    /// The waiter must have a wake-up, or a wait that nothing else wakes.
    fn make_passive(&mut self, waiter: Waiter);

    /// Whether `waiter` has been [made passive](Self::make_passive), and still is.
    #[must_use]
    fn is_passive(&self, waiter: Waiter) -> bool;

    // Facilities and their holds

    /// Moves a facility into the `Env`. `clone` is how a fork copies it, if it can be copied.
    #[must_use]
    fn facility[F: Facility](&mut self, state: F, clone: Option<fn(&F) -> F>) -> Shared<F>;

    /// Schedules a scan for this instant, as a normal entry, which then wakes `waiter` if there is
    /// one. The scan takes place even if the waiter has left by then.
    fn schedule_scan[F: Facility](&mut self, me: Shared<F>, side: Side, waiter: Option<Waiter>);

    /// Has [`Facility::scan`] called at `time`, with [`Side::Puts`].
    ///
    /// A facility has one alarm, so this replaces any earlier one. An infinite time turns it off.
    fn set_alarm[F: Facility](&mut self, me: Shared<F>, time: f64, class: Class);

    /// Has the facility's [`counters`](Facility::counters) read after the entry in hand, and those
    /// that have changed reported. That is done anyway after anything happens to a hold on it, or
    /// is [reported](Env::report) about it.
    fn report_counters[F: Facility](&self, facility: Shared<F>);

    /// Opens a hold on `facility` for the active process. A scoped one ends with its `with_!`.
    fn open_hold[F: Facility](&mut self, facility: Shared<F>, scoped: bool) -> Hold;

    /// Gives a hold a number that comes back in [`Facility::release`]. It is `u32::MAX` at first.
    fn set_ticket(&mut self, hold: Hold, ticket: u32);

    /// Grants a waiting hold. Its waiter resumes later in this instant.
    fn grant(&mut self, hold: Hold);

    /// Marks a granted hold as having lost its unit. Its process still releases it.
    fn revoke(&mut self, hold: Hold);

    /// The holds on `facility` that have a unit, oldest first. A model's first call searches all
    /// of it, and later ones take time in proportion to their answer.
    #[must_use]
    fn granted_holds[F: Facility](&self, facility: Shared<F>) -> Vec<Hold>;

    // A layer's own state and entries

    /// The `Env`'s own `T`, if [`singleton_mut`](Self::singleton_mut) has made it.
    #[must_use]
    fn singleton[T: 'static](&self) -> Option<&T>;

    /// The `Env`'s own `T`, which is made on first use, stays for good and is copied by a fork.
    fn singleton_mut[T: Clone + Default + Send + 'static](&mut self) -> &mut T;

    /// Calls `callback` at `time`, in the given place among the entries of that instant. Unlike
    /// [`call_after`](Env::call_after) it cannot be cancelled or moved, and so costs less.
    fn schedule_call(
        &mut self,
        time: f64,
        class: Class,
        callback: impl FnOnce(&mut Env) + Clone + Send + 'static
    );

    /// A number that changes whenever something is scheduled for a later time. While it stays the
    /// same, more work can be added to the latest entry of such a time without jumping the queue.
    #[must_use]
    fn schedule_mark(&self) -> u64;

    /// Whether a callback that has more work should leave it to a [`Class::Front`] entry, because
    /// a process start or an interrupt is due, or the run is to stop.
    #[must_use]
    fn must_give_way(&self) -> bool;

    // Mistakes

    /// An error that names the time, the active process and the caller's line.
    fn error(&self, kind: ErrorKind, message: impl Display) -> SimError;

    /// As [`error`](Self::error), at the line that made `handle`. A check has no caller to name.
    fn error_about(
        &self,
        handle: impl Handle,
        kind: ErrorKind,
        message: impl Display
    ) -> SimError;

    /// Reports a mistake in the caller's use of the library.
    ///
    /// During a run this does not return: the run ends with the error. During set-up it does, and
    /// the next run gives the error.
    fn reject(&mut self, kind: ErrorKind, message: impl Display);

    /// As [`reject`](Self::reject), for a call that has nothing to return.
    ///
    /// # Panics
    /// Outside a run, with the error as the message.
    fn raise(&self, kind: ErrorKind, message: impl Display) -> !;

    /// Carries on an unwinding that a callback has caught, as the run's error. That names
    /// `culprit` where it would name a process.
    fn blame(&self, culprit: impl Handle, payload: &(dyn Any + Send)) -> !;

    /// Whether [`run`](Env::run) would end now. Unlike with [`peek`](Env::peek), endless shifts and
    /// down times that nobody waits for do not count.
    #[must_use]
    fn is_dry(&self) -> bool;

    /// Calls `check` whenever a run ends with nothing left on the schedule. An error that it gives
    /// is the run's, and a later run can carry on.
    fn check_at_end(&mut self, check: fn(&Env) -> Option<SimError>);
}
