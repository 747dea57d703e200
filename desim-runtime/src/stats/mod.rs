//! Statistics as plain data, which know nothing of a simulation.
//!
//! Each accumulator but [`Frequencies`] takes constant memory and records without allocating. Most
//! merge with another of their kind. A figure with no data is `None`. With the Cargo feature
//! `serde`, each can be saved and restored.

mod bounded;
mod capped;
#[cfg(feature = "estimates")]
mod estimates;
mod figures;
mod frequencies;
mod gauge;
mod histogram;
mod meter;
mod observations;
mod printing;
mod quantiles;
#[cfg(feature = "serde")]
mod saving;
mod scale;
mod series;
mod summary;
mod time_average;

use std::fmt;

pub use bounded::{BoundedHistogram, OutOfRange};
pub use capped::{CappedHistogram, MergeRule};
#[cfg(feature = "estimates")]
pub use estimates::{
    BatchMeans, Interval, Truncation, batch_means, mser5, paired_differences, student_t,
};
pub use figures::{Figures, Kind, Measure};
pub use frequencies::Frequencies;
pub use gauge::Gauge;
pub use histogram::Histogram;
pub(crate) use meter::Meter;
pub use observations::Observations;
pub(crate) use printing::Number;
pub use quantiles::Quantiles;
pub(crate) use series::Chart;
pub use series::Series;
pub use summary::Summary;
pub use time_average::TimeAverage;

/// Two accumulators cannot be merged, because they divide their values differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch;

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot merge statistics whose bins differ")
    }
}

impl std::error::Error for Mismatch {}

#[cfg(all(test, feature = "estimates", feature = "serde"))]
mod tests;
