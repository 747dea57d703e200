//! A count for each distinct value, and so exact quantiles.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::quantiles::quantile_of;

/// How often each distinct value has come up. Its memory grows with their number, so for a long
/// run of real values prefer [`Quantiles`](super::Quantiles).
///
/// ```
/// use desim_runtime::stats::Frequencies;
///
/// let mut sizes = Frequencies::default();
/// [3.0, 1.5, 3.0, 9.0].into_iter().for_each(|size| sizes.record(size));
/// assert!(sizes.buckets().eq([(1.5, 1), (3.0, 2), (9.0, 1)]));
/// assert_eq!(sizes.quantile(0.75), Some(3.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frequencies {
    counts: BTreeMap<Value, u64>,
}

/// Finite, and not -0.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Value(f64);

impl Eq for Value {}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Frequencies {
    /// Counts a value.
    ///
    /// # Panics
    /// If it is not finite.
    #[track_caller]
    pub fn record(&mut self, value: f64) {
        self.record_many(value, 1);
    }

    #[track_caller]
    pub(super) fn record_many(&mut self, value: f64, count: u64) {
        assert!(value.is_finite(), "a histogram has no bucket for {value}");
        // Adding zero turns -0 into 0.
        *self.counts.entry(Value(value + 0.0)).or_default() += count;
    }

    /// Each distinct value and its count, the least first.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        self.counts.iter().map(|(value, &count)| (value.0, count))
    }

    /// How many values it has.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    /// The least value that has at least this share of the values at or below it.
    ///
    /// # Panics
    /// If the share is not from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn quantile(&self, share: f64) -> Option<f64> {
        quantile_of(self.buckets(), self.count(), share)
    }

    /// Adds all the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        for (value, count) in other.buckets() {
            self.record_many(value, count);
        }
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.counts.clear();
    }
}
