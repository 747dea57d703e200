//! A histogram that takes no value outside its range.

use std::fmt;
use std::ops::RangeInclusive;

use super::printing::Number;
use super::{Histogram, Mismatch};

/// A value lies outside the range of a [`BoundedHistogram`], or is NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfRange {
    value: f64,
    range: RangeInclusive<f64>,
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, low, high] = [self.value, *self.range.start(), *self.range.end()].map(Number);
        write!(
            f,
            "{value} is outside the histogram, which runs from {low} to {high}"
        )
    }
}

impl std::error::Error for OutOfRange {}

/// Counts of values in bins of equal width. Unlike a [`Histogram`]'s, a bin has its upper edge,
/// and the first has both. A value outside the range is refused.
///
/// ```
/// use desim_runtime::stats::BoundedHistogram;
///
/// let mut marks = BoundedHistogram::new(0.0..=10.0, 2).unwrap();
/// assert!(marks.record(5.0).is_ok() && marks.record(10.5).is_err());
/// assert!(marks.bins().eq([(0.0, 5.0, 1), (5.0, 10.0, 0)]));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoundedHistogram(Histogram);

impl BoundedHistogram {
    /// An empty one, if [`Histogram::new`] accepts the range and the number of bins.
    #[must_use]
    pub fn new(range: RangeInclusive<f64>, bins: usize) -> Option<Self> {
        Histogram::new(*range.start()..*range.end(), bins).map(Self)
    }

    /// Counts a value.
    ///
    /// # Errors
    /// If it is outside the range. Nothing is changed then.
    pub fn record(&mut self, value: f64) -> Result<(), OutOfRange> {
        let range = self.0.low..=self.0.high;
        if !range.contains(&value) {
            return Err(OutOfRange { value, range });
        }
        // A value on an edge so falls into the bin below.
        self.0.record(value.next_down().max(self.0.low));
        Ok(())
    }

    /// Each bin's lower edge, upper edge and count.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, u64)> {
        self.0.bins()
    }

    /// How many values it has.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.0.count()
    }

    /// Adds all the values of `other`.
    ///
    /// # Errors
    /// If its bins differ. Nothing is changed then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Mismatch> {
        self.0.merge(&other.0)
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
