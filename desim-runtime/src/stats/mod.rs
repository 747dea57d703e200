//! Statistics as plain data, which know nothing of a simulation.
//!
//! Each accumulator takes constant memory, records without allocating, and merges with another of
//! its kind. A figure with no data is `None`.

#[cfg(feature = "estimates")]
mod estimates;
mod figures;
mod histogram;
mod observations;
mod quantiles;
mod series;
mod summary;
mod time_average;

use std::fmt;

#[cfg(feature = "estimates")]
pub use estimates::{
    BatchMeans, Interval, Truncation, batch_means, mser5, paired_differences, student_t,
};
pub use figures::{Figures, Kind, Measure};
pub use histogram::Histogram;
pub use observations::Observations;
pub use quantiles::Quantiles;
pub(crate) use series::Chart;
pub use series::Series;
pub use summary::Summary;
pub(crate) use time_average::Meter;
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
