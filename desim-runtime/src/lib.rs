//! Discrete-event simulation that reads like SimPy and runs like a hand-coded event loop.
//!
//! ```
//! use desim_runtime::prelude::*;
//!
//! #[process]
//! fn customer(env: &mut Env, counter: Resource, patience: f64) -> bool {
//!     with_!(turn = counter.request(), {
//!         let (served, _) = yield_!(turn | timeout(patience));
//!         if served.is_some() {
//!             yield_!(timeout(env.exp(5.0)));
//!         }
//!         served.is_some()
//!     })
//! }
//!
//! let mut env = Env::new();
//! let counter = Resource::new(&mut env, 1);
//! let first = env.process(customer(counter, 2.0));
//! assert!(env.run_until(first)?);
//! # Ok::<(), SimError>(())
//! ```
//!
//! A model needs only the [`prelude`]. Start with [`macro@process`] and [`Env`]. To write a new
//! kind of wait, see [`extend`].
//!
//! # Cargo features
//!
//! All are on by default. With `default-features = false`, processes, resources, statistics, forks,
//! [`simula`] and [`ticking`] remain, and need only `rand`, `rand_distr` and `rand_xoshiro`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `csv` | rows and rate tables from CSV files, and tables of rows |
//! | `distributions` | `Dist`, and lognormal and triangular draws |
//! | `estimates` | confidence intervals, batch means and the choice of a warm-up |
//! | `experiment` | `Study`, with its command line, files and report |
//! | `factory` | plants, their files and their Gantt charts |
//! | `logs` | `EventLog`, `CsvLog` and `Timeline` |
//! | `serde` | saving and restoring the types of [`stats`] |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![expect(
    clippy::inline_always,
    reason = "each use was measured on the speed workloads"
)]

// What `#[process]` emits names this crate.
extern crate self as desim_runtime;

#[cfg(feature = "experiment")]
pub mod experiment;
#[cfg(feature = "factory")]
pub mod factory;
mod heap;
mod input;
mod kernel;
#[expect(
    missing_docs,
    clippy::must_use_candidate,
    clippy::missing_errors_doc,
    clippy::return_self_not_must_use,
    clippy::unused_self,
    reason = "only generated code uses it"
)]
mod machine;
mod macros;
mod monitors;
pub mod observe;
mod random;
mod real_time;
mod resources;
pub mod simula;
#[cfg(any(feature = "csv", feature = "logs"))]
mod spreadsheet;
pub mod stats;
pub mod ticking;

pub use desim_macros::generator;
/// Makes a function that can wait.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn lap(env: &mut Env, minutes: f64) {
///     yield_!(timeout(minutes));
/// }
///
/// #[process]
/// fn race(env: &mut Env, laps: u32) -> f64 {
///     for _ in 0..laps {
///         yield_from_!(lap(1.5));
///     }
///     env.now()
/// }
///
/// let mut env = Env::new();
/// let race = env.process(race(4));
/// assert_eq!(env.run_until(race)?, 6.0);
/// # Ok::<(), SimError>(())
/// ```
///
pub use desim_macros::process;
#[cfg(feature = "experiment")]
pub use desim_macros::{Choice, Parameters};
#[cfg(feature = "csv")]
pub use desim_macros::{FromCell, Row, ToCell};
#[cfg(feature = "experiment")]
pub use experiment::{Parameters, Study};
#[cfg(feature = "distributions")]
pub use input::Dist;
#[cfg(feature = "csv")]
pub use input::csv::{Cell, Csv, FromCell, Row, read_csv};
pub use input::{Empirical, InputError, RateTable, read_file};
pub use kernel::boxed::Boxed;
pub use kernel::cause::Cause;
pub use kernel::either::Either;
pub use kernel::env::Env;
pub use kernel::error::{ErrorKind, SimError};
pub use kernel::event::{Event, EventLike};
pub use kernel::failure::Failure;
pub use kernel::handle::Handle;
pub use kernel::hold::Hold;
pub use kernel::inspect::agenda::Scheduled;
pub use kernel::inspect::view::ProcessView;
pub use kernel::interrupt::Interrupt;
pub use kernel::list::List;
pub use kernel::list_condition::{all_of, any_of};
pub use kernel::process::{Process, ProcessHandle, ProcessId};
pub use kernel::run::Until;
pub use kernel::sampling::Stream;
pub use kernel::schedule::Class;
pub use kernel::shared::Shared;
pub use kernel::termination::terminate;
pub use kernel::timeout::{timeout, until};
pub use kernel::timer::Timer;
pub use kernel::yielding::Yield;
pub use machine::copy::Uncopyable;
pub use machine::diagram::Diagram;
pub use machine::generator::{Generator, GeneratorBody, Unasked};
pub use monitors::counter::{Counter, CounterStatistics};
pub use monitors::layouts::{BatchStatistics, GateStatistics, ProcessorStatistics};
pub use monitors::level::Level;
pub use monitors::options::{Charted, Observed};
pub use monitors::queue::QueueStatistics;
pub use monitors::states::{StateStatistics, States};
#[cfg(feature = "csv")]
pub use monitors::table::{Table, row::ToCell, row::ToRow};
pub use monitors::tally::Tally;
pub use monitors::usage::{ResourceStatistics, StockStatistics};
pub use monitors::zone::{Visit, Zone, ZoneStatistics};
pub use random::{DefaultRng, Sampler};
pub use real_time::RealTime;
pub use resources::batcher::Batcher;
pub use resources::container::{Amount, Container};
pub use resources::down_times::DownTimes;
pub use resources::exchange::queues::Waiting;
pub use resources::gate::Gate;
pub use resources::notifier::Notifier;
pub use resources::processor::Processor;
pub use resources::resource::Resource;
pub use resources::resource::eviction::{Eviction, Preempted};
pub use resources::resource::order::Priority;
pub use resources::resource::request::{request_all, request_any};
pub use resources::shifts::Shifts;
pub use resources::store::Store;
pub use resources::watched::Watched;
pub use {rand, rand_distr};

/// The one import that a model needs.
pub mod prelude {
    #[cfg(feature = "distributions")]
    pub use crate::Dist;
    pub use crate::observe::Happening;
    #[cfg(feature = "logs")]
    pub use crate::observe::{CsvLog, EventLog, Filter, Timeline};
    pub use crate::stats::Figures;
    pub use crate::{Batcher, Gate, Processor, Watched};
    pub use crate::{Charted, Counter, Level, Observed, States, Tally, Visit, Zone};
    #[cfg(feature = "experiment")]
    pub use crate::{Choice, Parameters, Study};
    pub use crate::{
        Class, Container, Either, Env, ErrorKind, Event, EventLike, Failure, Handle, Hold,
        Interrupt, Notifier, Preempted, Process, ProcessHandle, ProcessId, RealTime, Resource,
        Shared, SimError, Store, Stream, Timer, Yield, all_of, any_of, generator, process, timeout,
        try_, until, with_, yield_, yield_from_,
    };
    pub use crate::{DownTimes, Eviction, Shifts, request_all, request_any};
    pub use crate::{Empirical, InputError, RateTable};
    #[cfg(feature = "csv")]
    pub use crate::{FromCell, Row, Table, ToCell, read_csv};
}

/// The types of the waits, which a model seldom names.
pub mod waits {
    pub use crate::kernel::condition::{All, Any, Condition, Flat, Pair};
    pub use crate::kernel::list_condition::ListCondition;
    pub use crate::kernel::termination::Termination;
    pub use crate::kernel::timeout::{Deadline, Timeout};
    pub use crate::kernel::yielding::Catching;
    pub use crate::resources::batcher::{GetBatch, JoinBatch};
    pub use crate::resources::container::{Draw, Fill};
    pub use crate::resources::exchange::terms::OnTerms;
    pub use crate::resources::gate::Pass;
    pub use crate::resources::notifier::{Notification, TimedNotification};
    pub use crate::resources::processor::SharedWork;
    pub use crate::resources::resource::patience::ImpatientWork;
    pub use crate::resources::resource::request::{One, Part, Request, Several, Wanted};
    pub use crate::resources::resource::work::Work;
    pub use crate::resources::store::{Get, GetIf, Put};
    pub use crate::resources::watched::WaitUntil;
}

/// What a new kind of wait is written with.
///
/// Keep its state in a [`Facility`](extend::Facility) or in [`Shared`] state, with a
/// [`Line`](extend::Line) of [`Waiter`](extend::Waiter)s. Implement [`Wait`](extend::Wait) to
/// join that line, and [`Armed`](extend::Armed) to leave it. [`Kernel`](extend::Kernel) gives an
/// `Env` the methods for that.
pub mod extend {
    pub use crate::kernel::deadlock::{Needs, Stake};
    pub use crate::kernel::extension::Kernel;
    pub use crate::kernel::facility::{Facility, Side};
    pub use crate::kernel::handle::Key;
    pub use crate::kernel::hold::{Scoped, Standing};
    pub use crate::kernel::placing::Place;
    pub use crate::kernel::termination::EndWatch;
    pub use crate::kernel::timeout::Sleeping;
    pub use crate::kernel::wait::{Armed, Begun, Output, Wait, Waiter, output_if_ready};
    pub use crate::resources::line::{Line, Rank};
}

/// What the macros' output names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "csv")]
    pub use crate::input::csv::{Column, Fields, variant};
    pub use crate::kernel::process::Profile;
    pub use crate::machine::blueprint::{Blueprint, State};
    pub use crate::machine::leftover::{Leftover, Skip};
    pub use crate::machine::moves::{Blanket, Moves, Stays, Type};
    pub use crate::machine::refusals::{
        beside_state, copied, lent_by, moved_out, primitive, taken_late,
    };
    pub use crate::machine::slot::Slot;
    pub use crate::machine::unwrap::{Leave, Unwrap};
    pub use crate::machine::{ElseMustLeave, Machine, Next, Step, touch};

    #[cfg(feature = "experiment")]
    pub mod parameters {
        pub use crate::experiment::parameters::{Field, assign, assign_within};
        pub use crate::experiment::value::choose;
    }

    pub mod process {
        pub use crate::kernel::lowered::*;
    }

    pub mod generator {
        pub use crate::machine::generator::Inbox;
        pub use crate::machine::generator::lowered::*;
    }
}
