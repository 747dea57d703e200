//! How the records that `statistics` gives are printed: a line for each field. A precision, as in
//! `{:.2}`, applies to each real number.

use std::fmt::{self, Display, Formatter};

use super::counter::CounterStatistics;
use super::layouts::{BatchStatistics, GateStatistics, ProcessorStatistics};
use super::queue::QueueStatistics;
use super::states::StateStatistics;
use super::usage::{ResourceStatistics, StockStatistics};
use super::zone::ZoneStatistics;
use crate::stats::{Observations, Summary, TimeAverage};

/// Prints itself under the path by which a model would read it, such as `queue.wait`.
trait Field {
    fn print(&self, path: &str, f: &mut Formatter<'_>) -> fmt::Result;
}

fn line(path: &str, value: &dyn Display, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, "{path}: ")?;
    value.fmt(f)?;
    writeln!(f)
}

impl Field for Option<f64> {
    fn print(&self, path: &str, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Some(value) => line(path, value, f),
            None => writeln!(f, "{path}: undefined"),
        }
    }
}

macro_rules! on_one_line {
    ($($kind:ty),*) => {$(
        impl Field for $kind {
            fn print(&self, path: &str, f: &mut Formatter<'_>) -> fmt::Result {
                line(path, self, f)
            }
        }
    )*};
}

on_one_line!(u64, f64, Observations, Summary, TimeAverage);

macro_rules! field_by_field {
    ($($record:ident: $($field:ident)*;)*) => {$(
        impl Field for $record {
            fn print(&self, path: &str, f: &mut Formatter<'_>) -> fmt::Result {
                // The pattern keeps a new field from being left out.
                let Self { $($field),* } = self;
                let dot = if path.is_empty() { "" } else { "." };
                $($field.print(&[path, dot, stringify!($field)].concat(), f)?;)*
                Ok(())
            }
        }

        impl Display for $record {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                self.print("", f)
            }
        }
    )*};
}

field_by_field! {
    BatchStatistics: items gets batches size;
    CounterStatistics: count rate;
    GateStatistics: queue open;
    ProcessorStatistics: time abandoned unfinished time_so_far population utilisation;
    QueueStatistics: wait at_once abandoned balked waiting length;
    ResourceStatistics: queue finished cut_short evicted in_service in_use capacity
        utilisation busy_time idle_time down_time overtime;
    StockStatistics: gets puts level utilisation;
    ZoneStatistics: time unfinished time_so_far population;
}

impl Display for StateStatistics {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.times.iter()).try_for_each(|(state, time)| line(state, time, f))
    }
}
