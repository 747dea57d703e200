//! A time average that is fed with samples.

use super::TimeAverage;
use super::printing::Number;

/// A value that changes in steps, averaged over time from its first sample.
///
/// Unlike a [`Level`](crate::Level), it is plain data that can be cleared and saved by itself, and
/// it is not among a model's figures.
///
/// ```
/// use desim_runtime::stats::Gauge;
///
/// let mut stock = Gauge::default();
/// stock.record(100.0, 10.0);
/// stock.record(103.0, 2.0);
/// assert_eq!(stock.until(104.0).mean(), Some(8.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gauge {
    /// Until the latest sample.
    past: TimeAverage,
    /// That sample's time and value.
    latest: Option<(f64, f64)>,
}

impl Gauge {
    /// Notes that it has this value from this time on.
    ///
    /// # Panics
    /// If either is not finite, or the time is before that of the latest sample.
    #[track_caller]
    pub fn record(&mut self, time: f64, value: f64) {
        assert!(value.is_finite(), "cannot average {value} over time");
        (self.past, self.latest) = (self.until(time), Some((time, value)));
    }

    /// Its mean and range from the first sample until `time`.
    ///
    /// # Panics
    /// If the time is not finite, or is before that of the latest sample.
    #[must_use]
    #[track_caller]
    pub fn until(&self, time: f64) -> TimeAverage {
        assert!(time.is_finite(), "a gauge cannot have the time {time}");
        let mut average = self.past;
        if let Some((since, value)) = self.latest {
            assert!(
                time >= since,
                "a gauge cannot go back from {} to {}",
                Number(since),
                Number(time)
            );
            if time > since {
                average.extend(value, time - since);
                average.confine();
            }
        }
        average
    }

    pub(super) fn so_far(&self) -> TimeAverage {
        self.latest.map_or(self.past, |(time, _)| self.until(time))
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
