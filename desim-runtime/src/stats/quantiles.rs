//! A sketch from which any quantile can be read.
//!
//! Each value is rounded to eight significant bits and counted. The counters cover a fixed number
//! of doublings below the largest value, and slide up when a larger one comes. So memory is fixed,
//! and the counts depend neither on the order of the values nor on how they were merged.
//! `hdrhistogram` would make the modeller choose a resolution, and takes no negative values.

use std::fmt;

/// The bits of an `f64` that are rounded away. What is left of it rises with the value.
const DROPPED_BITS: u32 = 45;
const PER_DOUBLING: usize = 1 << (52 - DROPPED_BITS);
const COUNTERS: usize = 40 * PER_DOUBLING;

/// The counts of the values of one sign.
#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Used", into = "Used"))]
struct Magnitudes {
    /// The key of the first counter, which also takes everything smaller.
    first: usize,
    counts: Box<[u64]>,
}

impl Default for Magnitudes {
    fn default() -> Self {
        Self {
            first: 0,
            counts: vec![0; COUNTERS].into(),
        }
    }
}

impl Magnitudes {
    fn add(&mut self, key: usize, count: u64) {
        if key >= self.first + COUNTERS {
            // Sliding by whole doublings keeps steadily rising values cheap.
            self.slide((key + 1 - COUNTERS).next_multiple_of(PER_DOUBLING));
        }
        self.counts[key.saturating_sub(self.first)] += count;
    }

    #[cold]
    fn slide(&mut self, first: usize) {
        let distance = (first - self.first).min(COUNTERS);
        let smallest: u64 = self.counts[..distance].iter().sum();
        self.counts.copy_within(distance.., 0);
        self.counts[COUNTERS - distance..].fill(0);
        self.counts[0] += smallest;
        self.first = first;
    }

    fn used(&self) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        let counts = self.counts.iter().enumerate().filter(|it| *it.1 > 0);
        counts.map(|(index, &count)| (self.first + index, count))
    }
}

/// The keys and counts of the counters in use, which are few.
#[cfg(feature = "serde")]
type Used = Vec<(u32, u64)>;

#[cfg(feature = "serde")]
impl From<Magnitudes> for Used {
    #[expect(clippy::cast_possible_truncation, reason = "keys have 19 bits")]
    fn from(magnitudes: Magnitudes) -> Self {
        magnitudes.used().map(|it| (it.0 as u32, it.1)).collect()
    }
}

#[cfg(feature = "serde")]
impl From<Used> for Magnitudes {
    fn from(used: Used) -> Self {
        let mut magnitudes = Self::default();
        for (key, count) in used {
            magnitudes.add(key as usize, count);
        }
        magnitudes
    }
}

/// The quantile of `total` values, given as each value and its count, the least first.
#[track_caller]
pub(super) fn quantile_of(
    mut rising: impl Iterator<Item = (f64, u64)>,
    total: u64,
    share: f64,
) -> Option<f64> {
    assert!(
        (0.0..=1.0).contains(&share),
        "a quantile is a share from 0 to 1, not {share}"
    );
    let mut seen = 0;
    rising.find_map(|(value, count)| {
        seen += count;
        (seen > 0 && seen as f64 / total as f64 >= share).then_some(value)
    })
}

/// Subnormal numbers have fewer bits, so they are raised by this many doublings before rounding.
const SUBNORMAL_DOUBLINGS: u64 = 52;
const RAISE: f64 = (1_u64 << SUBNORMAL_DOUBLINGS) as f64;
const RAISE_IN_BITS: u64 = SUBNORMAL_DOUBLINGS << 52;

fn key_of(magnitude: f64) -> usize {
    let bits = if magnitude.is_normal() {
        magnitude.to_bits() + RAISE_IN_BITS
    } else {
        (magnitude * RAISE).to_bits()
    };
    ((bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as usize
}

fn magnitude_of(key: usize) -> f64 {
    let bits = (key as u64) << DROPPED_BITS;
    if bits < f64::MIN_POSITIVE.to_bits() + RAISE_IN_BITS {
        return f64::from_bits(bits) / RAISE;
    }
    // The very largest values round up to infinity.
    f64::from_bits(bits - RAISE_IN_BITS).min(f64::MAX)
}

/// Gives any quantile to within 0.4% of its value, in 80 KiB.
///
/// Zero and whole numbers up to 256 are exact. A value less than 4·10⁻¹² times the largest of its
/// sign may be taken for that much.
///
/// ```
/// use desim_runtime::stats::Quantiles;
///
/// let mut waits = Quantiles::default();
/// (1..=200).for_each(|wait| waits.record(f64::from(wait)));
/// assert_eq!(waits.quantile(0.95), Some(190.0));
/// ```
#[derive(Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Quantiles {
    negative: Magnitudes,
    zeros: u64,
    positive: Magnitudes,
    count: u64,
}

impl fmt::Debug for Quantiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quantiles")
            .field("count", &self.count)
            .field("median", &self.quantile(0.5))
            .finish_non_exhaustive()
    }
}

impl Quantiles {
    /// Adds a value.
    ///
    /// # Panics
    /// If it is not finite.
    pub fn record(&mut self, value: f64) {
        self.record_many(value, 1);
    }

    pub(super) fn record_many(&mut self, value: f64, count: u64) {
        assert!(value.is_finite(), "cannot rank {value}");
        self.count += count;
        if value > 0.0 {
            self.positive.add(key_of(value), count);
        } else if value < 0.0 {
            self.negative.add(key_of(-value), count);
        } else {
            self.zeros += count;
        }
    }

    /// Adds all the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        for (key, count) in other.negative.used() {
            self.negative.add(key, count);
        }
        for (key, count) in other.positive.used() {
            self.positive.add(key, count);
        }
        self.zeros += other.zeros;
        self.count += other.count;
    }

    /// The least value that has at least this share of the values at or below it.
    ///
    /// # Panics
    /// If the share is not from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let negative = (self.negative.used().rev()).map(|(key, n)| (-magnitude_of(key), n));
        let positive = (self.positive.used()).map(|(key, n)| (magnitude_of(key), n));
        let rising = negative.chain([(0.0, self.zeros)]).chain(positive);
        quantile_of(rising, self.count, share)
    }

    /// How many values it has.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        for side in [&mut self.negative, &mut self.positive] {
            side.first = 0;
            side.counts.fill(0);
        }
        (self.zeros, self.count) = (0, 0);
    }
}
