//! Counts of values in bins of equal width.

use std::ops::Range;

use super::Mismatch;

/// Counts of values in bins of equal width. A bin has its lower edge and not its upper one.
///
/// ```
/// use desim_runtime::stats::Histogram;
///
/// let mut waits = Histogram::new(0.0..10.0, 2).unwrap();
/// [1.0, 5.0, 7.5, 10.0].into_iter().for_each(|wait| waits.record(wait));
/// assert!(waits.bins().eq([(0.0, 5.0, 1), (5.0, 10.0, 2)]));
/// assert_eq!(waits.above, 1);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Histogram {
    /// Where the first bin starts.
    pub low: f64,
    /// Where the last bin ends.
    pub high: f64,
    /// How many values are in each bin.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "super::saving::bins"))]
    pub counts: Vec<u64>,
    /// How many are below `low`.
    pub below: u64,
    /// How many are at or above `high`.
    pub above: u64,
}

impl Histogram {
    /// The most bins that a histogram can have.
    pub const MAX_BINS: usize = 100_000;

    /// An empty histogram, unless the bins are none or too many, or an `f64` cannot tell their
    /// edges apart. That rules out a range that is empty or endless, and may one longer than 10³⁰³.
    #[must_use]
    pub fn new(range: Range<f64>, bins: usize) -> Option<Self> {
        let histogram = (1..=Self::MAX_BINS).contains(&bins).then(|| Self {
            low: range.start,
            high: range.end,
            counts: vec![0; bins],
            below: 0,
            above: 0,
        });
        histogram.filter(|it| it.bins().all(|(low, high, _)| low < high))
    }

    /// Counts a value.
    ///
    /// # Panics
    /// If it is NaN.
    pub fn record(&mut self, value: f64) {
        self.record_many(value, 1);
    }

    pub(super) fn record_many(&mut self, value: f64, count: u64) {
        assert!(!value.is_nan(), "a histogram has no bin for NaN");
        if value < self.low {
            self.below += count;
        } else if value >= self.high {
            self.above += count;
        } else {
            let bin = self.bin_of(value);
            self.counts[bin] += count;
        }
    }

    fn bin_of(&self, value: f64) -> usize {
        let share = (value - self.low) / (self.high - self.low);
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "it is rounded down, and lies between 0 and the number of bins"
        )]
        let guess = (share * self.counts.len() as f64) as usize;
        // Rounding can put a value that lies on an edge into the bin next to its own.
        if value < self.edge(guess) {
            guess - 1
        } else {
            guess + usize::from(value >= self.edge(guess + 1))
        }
    }

    /// Where a bin starts. The one after the last starts at `high`.
    #[must_use]
    pub fn edge(&self, bin: usize) -> f64 {
        if bin >= self.counts.len() {
            return self.high;
        }
        self.low + (self.high - self.low) * bin as f64 / self.counts.len() as f64
    }

    /// Each bin's lower edge, upper edge and count.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, u64)> {
        let counts = self.counts.iter().enumerate();
        counts.map(|(bin, &count)| (self.edge(bin), self.edge(bin + 1), count))
    }

    /// How many values it has, in its bins and outside them.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.below + self.counts.iter().sum::<u64>() + self.above
    }

    pub(crate) fn has_bins(&self, range: &Range<f64>, bins: usize) -> bool {
        (self.low..self.high) == *range && self.counts.len() == bins
    }

    /// Adds all the values of `other`.
    ///
    /// # Errors
    /// If its bins differ. Nothing is changed then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Mismatch> {
        if !other.has_bins(&(self.low..self.high), self.counts.len()) {
            return Err(Mismatch);
        }
        for (count, more) in self.counts.iter_mut().zip(&other.counts) {
            *count += more;
        }
        self.below += other.below;
        self.above += other.above;
        Ok(())
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.counts.fill(0);
        (self.below, self.above) = (0, 0);
    }
}
