//! The count, mean, spread and range of some values.

/// The count, mean, spread and range of some values.
///
/// It keeps squared distances from the running mean (Welford's method), since a sum of squares
/// loses the spread of values that are large and close together.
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
    /// Kept apart from the mean, so that it is exact for whole numbers.
    sum: f64,
    mean: f64,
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
            sum: 0.0,
            mean: 0.0,
            squares: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        }
    }
}

impl Summary {
    pub(super) fn repeated(value: f64, count: u64) -> Self {
        Self {
            count,
            sum: value * count as f64,
            mean: value,
            squares: 0.0,
            min: value,
            max: value,
        }
    }

    /// Adds a value. One that is not finite makes the mean and the spread so too.
    #[inline]
    pub fn record(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        let gap = value - self.mean;
        // A signed number converts in one instruction.
        self.mean += gap / self.count.cast_signed() as f64;
        self.squares += gap * (value - self.mean);
        self.min = if self.min < value { self.min } else { value };
        self.max = if self.max > value { self.max } else { value };
    }

    /// Adds all the values of `other`.
    pub fn merge(&mut self, other: &Self) {
        if self.count == 0 && other.count > 0 {
            *self = *other;
        } else if other.count > 0 {
            let share = other.count as f64 / (self.count + other.count) as f64;
            let gap = other.mean - self.mean;
            self.squares += other.squares + gap * gap * self.count as f64 * share;
            self.mean += gap * share;
            self.count += other.count;
            self.sum += other.sum;
            (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
        }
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
        self.sum
    }

    /// Their mean.
    #[must_use]
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    /// The sample variance, which divides by one less than the count and so needs two values.
    #[must_use]
    pub fn variance(&self) -> Option<f64> {
        (self.count > 1).then(|| self.squares / (self.count - 1) as f64)
    }

    /// The sample standard deviation.
    #[must_use]
    pub fn sd(&self) -> Option<f64> {
        self.variance().map(f64::sqrt)
    }

    /// The standard error of the mean, if the values are independent. Those of successive
    /// customers are not; those of replications are.
    #[must_use]
    pub fn standard_error(&self) -> Option<f64> {
        self.variance().map(|it| (it / self.count as f64).sqrt())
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
