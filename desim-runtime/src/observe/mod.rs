//! Watching a model run, without changing what it does.
//!
//! An [`Observer`] that is attached with [`Env::observe`](crate::Env::observe) is told of every
//! [`Happening`]: the kernel's, and those that a model reports with
//! [`Env::report`](crate::Env::report). The feature `logs` has three that write it all down: an
//! `EventLog` to read, a `CsvLog` to analyse and a `Timeline` for Perfetto.

#[cfg(feature = "logs")]
mod logs;

pub use crate::kernel::observer::happening::{Field, Happening, Kind, Subject};
pub use crate::kernel::observer::{Observer, ObserverHandle};
#[cfg(feature = "logs")]
pub use logs::{csv_log::CsvLog, event_log::EventLog, filter::Filter, timeline::Timeline};
