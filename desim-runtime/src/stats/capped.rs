//! A histogram that needs no range, and merges its buckets to stay small.

/// What becomes of two neighbouring buckets of a [`CappedHistogram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum MergeRule {
    /// The greater value, with both counts.
    Accumulate,
    /// The mean of the values, weighted by their counts, with both counts.
    Mean,
    /// The greater value with its own count. The other's count is lost.
    Max,
    /// The lesser value with its own count. The other's count is lost.
    Min,
}

impl MergeRule {
    fn merge(self, low: (f64, u64), high: (f64, u64)) -> (f64, u64) {
        let both = low.1 + high.1;
        let share = |count: u64| count as f64 / both as f64;
        match self {
            Self::Accumulate => (high.0, both),
            Self::Mean => {
                let mean = low.0 * share(low.1) + high.0 * share(high.1);
                // Rounding must not take it past a neighbour.
                (mean.max(low.0).min(high.0), both)
            }
            Self::Max => high,
            Self::Min => low,
        }
    }
}

/// A bucket for each distinct value, up to a limit. When a new value finds it full, the buckets
/// are first merged in pairs, from the least; an odd one at the end stays as it is.
///
/// ```
/// use desim_runtime::stats::{CappedHistogram, MergeRule};
///
/// let mut sizes = CappedHistogram::new(2, MergeRule::Mean).unwrap();
/// [1.0, 4.0, 4.0, 9.0].into_iter().for_each(|size| sizes.record(size));
/// assert!(sizes.buckets().eq([(3.0, 3), (9.0, 1)]));
/// ```
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CappedHistogram {
    limit: usize,
    rule: MergeRule,
    /// The least value first.
    buckets: Vec<(f64, u64)>,
}

/// A copy has the same room, so that a fork records without allocating too.
impl Clone for CappedHistogram {
    fn clone(&self) -> Self {
        let mut buckets = Vec::with_capacity(self.buckets.capacity());
        buckets.extend(self.buckets());
        Self { buckets, ..*self }
    }
}

impl CappedHistogram {
    /// An empty one, unless the limit is below 2 or above
    /// [`Histogram::MAX_BINS`](super::Histogram::MAX_BINS).
    #[must_use]
    pub fn new(limit: usize, rule: MergeRule) -> Option<Self> {
        (2..=super::Histogram::MAX_BINS)
            .contains(&limit)
            .then(|| Self {
                limit,
                rule,
                buckets: Vec::with_capacity(limit),
            })
    }

    /// Counts a value.
    ///
    /// # Panics
    /// If it is not finite.
    #[track_caller]
    pub fn record(&mut self, value: f64) {
        assert!(value.is_finite(), "a histogram has no bucket for {value}");
        if self.buckets.len() >= self.limit && self.find(value).is_err() {
            self.halve();
        }
        match self.find(value) {
            Ok(index) => self.buckets[index].1 += 1,
            Err(index) => self.buckets.insert(index, (value, 1)),
        }
    }

    fn find(&self, value: f64) -> Result<usize, usize> {
        // Adding zero turns -0 into 0.
        (self.buckets).binary_search_by(|it| (it.0 + 0.0).total_cmp(&(value + 0.0)))
    }

    fn halve(&mut self) {
        let length = self.buckets.len().div_ceil(2);
        for index in 0..length {
            let (low, high) = (self.buckets[2 * index], self.buckets.get(2 * index + 1));
            self.buckets[index] = high.map_or(low, |&high| self.rule.merge(low, high));
        }
        self.buckets.truncate(length);
    }

    /// Each bucket's value and count, the least first.
    pub fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        self.buckets.iter().copied()
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.buckets.clear();
    }
}
