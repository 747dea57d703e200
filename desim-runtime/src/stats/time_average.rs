//! Averages over time of a value that changes in steps.

use super::{Chart, Series};

/// The mean and range over time of a value that changes in steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TimeAverage {
    area: f64,
    duration: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::least"))]
    min: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::greatest"))]
    max: f64,
}

impl Default for TimeAverage {
    fn default() -> Self {
        Self {
            area: 0.0,
            duration: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
        }
    }
}

impl TimeAverage {
    /// A value that has lasted no time yet.
    pub(crate) fn instant(value: f64) -> Self {
        Self {
            min: value,
            max: value,
            ..Self::default()
        }
    }

    /// The mean, in which each value counts for as long as it lasted.
    #[must_use]
    pub fn mean(&self) -> Option<f64> {
        (self.duration > 0.0).then(|| self.area / self.duration)
    }

    /// The least value. One that was replaced within the same instant does not count.
    #[must_use]
    pub fn min(&self) -> Option<f64> {
        (self.duration > 0.0).then_some(self.min)
    }

    /// The greatest value. One that was replaced within the same instant does not count.
    #[must_use]
    pub fn max(&self) -> Option<f64> {
        (self.duration > 0.0).then_some(self.max)
    }

    /// The integral of the value over time, such as a resource's busy time.
    #[must_use]
    pub fn area(&self) -> f64 {
        self.area
    }

    /// The time that it covers.
    #[must_use]
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Adds another stretch of time, such as another run.
    pub fn merge(&mut self, other: &Self) {
        if other.duration > 0.0 {
            let duration = self.duration + other.duration;
            self.pool(other);
            self.duration = duration;
        }
    }

    /// Adds something that ran alongside until the same time. The mean is then that of their
    /// total, and the range that of any one.
    pub(crate) fn pool(&mut self, other: &Self) {
        self.area += other.area;
        self.duration = self.duration.max(other.duration);
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
    }

    /// Lets a total that is in its range already stay for a while longer.
    pub(crate) fn prolong(&mut self, value: f64, duration: f64) {
        self.area += value * duration;
        self.duration += duration;
    }
}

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
                "a gauge cannot go back from {since} to {time}"
            );
            let mut stretch = TimeAverage::instant(value);
            stretch.prolong(value, time - since);
            average.merge(&stretch);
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

/// Keeps the time average of a value that its owner holds, and tells it of before each change.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    start: f64,
    /// When the value last changed.
    since: f64,
    area: f64,
    min: f64,
    max: f64,
    /// A greater value needs more than its area added. With a chart, every value does.
    ceiling: f64,
    extras: Option<Box<Extras>>,
}

/// What few meters keep.
#[derive(Clone, Debug)]
struct Extras {
    chart: Option<Box<Chart>>,
    brim: f64,
    /// The part of the area that was above the brim.
    excess: f64,
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            chart: None,
            brim: f64::INFINITY,
            excess: 0.0,
        }
    }
}

impl Extras {
    fn excess_after(&self, value: f64, duration: f64) -> f64 {
        self.excess + (value - self.brim).max(0.0) * duration
    }
}

impl Meter {
    pub(crate) fn new(now: f64) -> Self {
        Self {
            start: now,
            since: now,
            area: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            ceiling: f64::NEG_INFINITY,
            extras: None,
        }
    }

    /// Notes that the value has been `value` until now.
    #[inline]
    pub(crate) fn advance(&mut self, now: f64, value: f64) {
        if value > self.ceiling || value < self.min {
            self.note(now, value);
        }
        self.area += value * (now - self.since);
        self.since = now;
    }

    /// As `advance`, for a number of things.
    #[inline]
    pub(crate) fn advance_count(&mut self, now: f64, count: usize) {
        // A signed number converts in one instruction.
        self.advance(now, count.cast_signed() as f64);
    }

    #[cold]
    #[inline(never)]
    fn note(&mut self, now: f64, value: f64) {
        if now > self.since {
            (self.min, self.max) = (self.min.min(value), self.max.max(value));
            let Some(extras) = &mut self.extras else {
                self.ceiling = self.max;
                return;
            };
            extras.excess = extras.excess_after(value, now - self.since);
            match &mut extras.chart {
                Some(chart) => chart.series.add_span(self.since, now, value),
                None => self.ceiling = self.max.min(extras.brim),
            }
        }
    }

    /// From the latest `advance` on, what is above `brim` counts as [excess](Self::excess).
    pub(crate) fn set_brim(&mut self, brim: f64) {
        self.extras.get_or_insert_default().brim = brim;
        self.ceiling = self.ceiling.min(brim);
    }

    /// The area above the brim until now, given the present value.
    pub(crate) fn excess(&self, now: f64, value: f64) -> f64 {
        let extras = self.extras.as_ref();
        extras.map_or(0.0, |it| it.excess_after(value, now - self.since))
    }

    /// The average until now, given the present value.
    pub(crate) fn read(&self, now: f64, value: f64) -> TimeAverage {
        let (min, max) = (self.min.min(value), self.max.max(value));
        let duration = now - self.start;
        let area = self.area + value * (now - self.since);
        TimeAverage {
            // Rounding must not make a resource that was never idle more than fully used.
            area: area.max(min * duration).min(max * duration),
            duration,
            min,
            max,
        }
    }

    /// The series until now, given the present value.
    pub(crate) fn series(&self, now: f64, value: f64) -> Option<Series> {
        let mut series = self.extras.as_ref()?.chart.as_ref()?.series.clone();
        series.add_span(self.since, now, value);
        Some(series)
    }

    pub(crate) fn keep_series(&mut self, now: f64, step: f64) {
        let extras = self.extras.get_or_insert_default();
        extras.chart.get_or_insert_with(|| Chart::boxed(now, step));
        self.ceiling = f64::NEG_INFINITY;
    }

    pub(crate) fn restart(&mut self, now: f64) {
        let mut extras = self.extras.take();
        if let Some(extras) = &mut extras {
            extras.excess = 0.0;
            if let Some(chart) = &mut extras.chart {
                chart.restart(now);
            }
        }
        *self = Self {
            extras,
            ..Self::new(now)
        };
    }
}
