//! The count, mean, spread and range of some values.
//!
//! A plain sum of squares loses the spread of values that are large and close together. So does
//! Welford's method in a long run, once its steps are too small to move the mean. This adds up
//! distances from an origin, which moves to the mean each time the count has doubled. The mean
//! cannot drift far in that time, so little cancels when the variance is worked out.

use super::scale::scale_for;

/// The count, mean, spread and range of some values, however large, small or close they are.
///
/// ```
/// use desim_runtime::stats::Summary;
///
/// let summary: Summary = [2.0, 4.0, 6.0].into_iter().collect();
/// assert_eq!((summary.mean(), summary.sd()), (Some(4.0), Some(2.0)));
/// assert_eq!(Summary::default().mean(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    count: u64,
    /// The next four are of the values times this.
    scale: f64,
    /// Kept apart from the mean, so that it is exact for whole numbers.
    sum: f64,
    origin: f64,
    /// The sum of the signed distances from the origin, and that of their squares.
    gaps: f64,
    squares: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::least"))]
    min: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::greatest"))]
    max: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Self {
            count: 0,
            scale: 1.0,
            sum: 0.0,
            origin: 0.0,
            gaps: 0.0,
            squares: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        }
    }
}

impl Summary {
    pub(super) fn repeated(value: f64, count: u64) -> Self {
        let scale = scale_for(value, value);
        Self {
            count,
            scale,
            sum: value * scale * count as f64,
            origin: value * scale,
            min: value,
            max: value,
            ..Self::default()
        }
    }

    /// Adds a value. An infinite one makes the sum and the mean so too, and the spread NaN. NaN
    /// makes every figure NaN but the count.
    #[inline]
    pub fn record(&mut self, value: f64) {
        if !(self.min..=self.max).contains(&value) {
            self.widen(value, value);
        }
        let value = value * self.scale;
        let gap = value - self.origin;
        self.sum += value;
        self.gaps += gap;
        self.squares += gap * gap;
        self.count += 1;
        if self.count.is_power_of_two() {
            self.move_origin(self.origin + self.mean_gap());
        }
    }

    /// Adds all the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        if other.count == 0 {
            return;
        }
        let mut other = *other;
        if self.count == 0 {
            *self = other;
            return;
        }
        self.widen(other.min, other.max);
        other.widen(self.min, self.max);
        let count = self.count + other.count;
        let gaps = self.gaps + other.gaps + (other.origin - self.origin) * other.count as f64;
        let mean = self.origin + gaps / count as f64;
        self.move_origin(mean);
        other.move_origin(mean);
        self.count = count;
        self.sum += other.sum;
        self.gaps += other.gaps;
        self.squares += other.squares;
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// How many values there are.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their total.
    #[must_use]
    pub fn sum(&self) -> f64 {
        self.sum / self.scale
    }

    /// Their mean.
    #[must_use]
    pub fn mean(&self) -> Option<f64> {
        if !self.sum.is_finite() {
            return Some(self.sum);
        }
        (self.count > 0).then(|| (self.origin + self.mean_gap()) / self.scale)
    }

    /// The sample variance, which divides by one less than the count and so needs two values.
    ///
    /// An `f64` can hold it only if the [`sd`](Self::sd) is within about 10^±154.
    #[must_use]
    pub fn variance(&self) -> Option<f64> {
        Some(self.scaled_variance()? / self.scale / self.scale)
    }

    /// The sample standard deviation.
    #[must_use]
    pub fn sd(&self) -> Option<f64> {
        Some(self.scaled_variance()?.sqrt() / self.scale)
    }

    /// The standard error of the mean, if the values are independent. Those of successive
    /// customers are not; those of replications are.
    #[must_use]
    pub fn standard_error(&self) -> Option<f64> {
        Some((self.scaled_variance()? / self.count as f64).sqrt() / self.scale)
    }

    /// The least value.
    #[must_use]
    pub fn min(&self) -> Option<f64> {
        (self.count > 0).then_some(self.min)
    }

    /// The greatest value.
    #[must_use]
    pub fn max(&self) -> Option<f64> {
        (self.count > 0).then_some(self.max)
    }

    /// How many standard deviations one of its values is above the mean, if they vary.
    #[cfg(feature = "estimates")]
    pub(super) fn standard_score(&self, value: f64) -> Option<f64> {
        let variance = self.scaled_variance().filter(|&it| it > 0.0)?;
        Some((value * self.scale - self.origin - self.mean_gap()) / variance.sqrt())
    }

    fn mean_gap(&self) -> f64 {
        self.gaps / self.count as f64
    }

    fn scaled_variance(&self) -> Option<f64> {
        let squares = self.squares - self.gaps * self.mean_gap();
        (self.count > 1).then(|| squares / (self.count - 1) as f64)
    }

    /// Takes a range into its own, and changes to the scale for that.
    #[cold]
    fn widen(&mut self, min: f64, max: f64) {
        if min < self.min || min.is_nan() {
            self.min = min;
        }
        if max > self.max || max.is_nan() {
            self.max = max;
        }
        let scale = scale_for(self.min, self.max);
        if scale != self.scale {
            let ratio = scale / std::mem::replace(&mut self.scale, scale);
            self.sum *= ratio;
            self.origin *= ratio;
            self.gaps *= ratio;
            self.squares = self.squares * ratio * ratio;
        }
    }

    #[cold]
    fn move_origin(&mut self, origin: f64) {
        let shift = origin - std::mem::replace(&mut self.origin, origin);
        let gaps = self.gaps - shift * self.count as f64;
        self.squares -= shift * (self.gaps + gaps);
        self.gaps = gaps;
    }
}

impl FromIterator<f64> for Summary {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut summary = Self::default();
        for value in values {
            summary.record(value);
        }
        summary
    }
}
