//! Statistics that are kept in an `Env`: the model's own monitors, and what resources, stores and
//! containers record about themselves.
//!
//! The [`ledger`] lists the former and the [`census`] the latter. To read the figures, each writes
//! its measures on a [`sheet`]; a facility is first read as a [`usage`], so that those of one name
//! can be pooled.

pub(crate) mod census;
pub(crate) mod counter;
pub(crate) mod layouts;
mod ledger;
pub(crate) mod level;
pub(crate) mod options;
mod printing;
pub(crate) mod queue;
mod sheet;
pub(crate) mod states;
#[cfg(feature = "csv")]
pub(crate) mod table;
pub(crate) mod tally;
pub(crate) mod usage;
pub(crate) mod zone;
