//! Statistics that are kept in an `Env`: the model's own monitors, and what resources, stores and
//! containers record about themselves.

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
