//! Averages over time of a value that changes in steps.

use super::scale::scale_for;

/// Values that differ by less than this share of their size count as close.
const CLOSE: f64 = 1e-6;

/// How values are turned into the heights whose area is kept. Most are left as they are.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    scale: f64,
    /// Taken off close values, whose differences would be rounded away in a large area.
    origin: f64,
}

impl Frame {
    const PLAIN: Self = Self {
        scale: 1.0,
        origin: 0.0,
    };

    fn height(self, value: f64) -> f64 {
        value * self.scale - self.origin
    }
}

/// The mean and range over time of a value that changes in steps. A [`Level`](crate::Level) or a
/// [`Gauge`](super::Gauge) gives one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TimeAverage {
    /// In the [frame](Self::frame) of its range.
    pub(super) area: f64,
    pub(super) duration: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::least"))]
    pub(super) min: f64,
    #[cfg_attr(feature = "serde", serde(with = "super::saving::greatest"))]
    pub(super) max: f64,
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
        let frame = self.frame();
        (self.duration > 0.0 && self.area.is_finite()).then(|| {
            // Dividing could take a steady value just out of its own range.
            let is_steady = |&it: &f64| frame.height(it) * self.duration == self.area;
            let steady = [self.min, self.max].into_iter().find(is_steady);
            steady.unwrap_or((frame.origin + self.area / self.duration) / frame.scale)
        })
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
        let frame = self.frame();
        (frame.origin * self.duration + self.area) / frame.scale
    }

    /// The time that it covers.
    #[must_use]
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Adds another stretch of time, such as another run.
    pub fn merge(&mut self, other: &Self) {
        if other.duration > 0.0 {
            self.add_area(*other);
            self.duration += other.duration;
            self.confine();
        }
    }

    /// Adds something that ran alongside until the same time. The mean is then that of their
    /// total, and the range that of any one.
    pub(crate) fn pool(&mut self, other: &Self) {
        self.add_area(*other);
        // While both ran, the origin was taken off twice.
        self.area += self.frame().origin * self.duration.min(other.duration);
        self.duration = self.duration.max(other.duration);
    }

    /// Lets a total that is in its range already stay for a while longer.
    pub(crate) fn prolong(&mut self, value: f64, duration: f64) {
        self.area += self.frame().height(value) * duration;
        self.duration += duration;
    }

    /// Adds a time during which it had this value.
    #[inline]
    pub(super) fn extend(&mut self, value: f64, duration: f64) {
        self.confine();
        self.widen(value, value);
        self.prolong(value, duration);
    }

    /// Takes away the rounding that would put the mean outside the range, and so make a resource
    /// that was never idle more than fully used.
    #[inline]
    pub(super) fn confine(&mut self) {
        let [least, most] = [self.min, self.max].map(|it| self.frame().height(it) * self.duration);
        self.area = self.area.max(least).min(most);
    }

    /// Whether a value in its range adds just itself times its duration to `area`.
    pub(super) fn is_plain(&self) -> bool {
        self.frame() == Frame::PLAIN
    }

    #[inline]
    fn frame(&self) -> Frame {
        let (scale, spread) = (scale_for(self.min, self.max), self.max - self.min);
        let is_close = 0.0 < spread && spread < CLOSE * self.min.abs();
        let origin = if is_close { self.min * scale } else { 0.0 };
        Frame { scale, origin }
    }

    /// Takes a range into its own, and changes to the frame for that.
    #[inline]
    fn widen(&mut self, min: f64, max: f64) {
        let old = self.frame();
        (self.min, self.max) = (self.min.min(min), self.max.max(max));
        let new = self.frame();
        if new != old {
            let ratio = new.scale / old.scale;
            self.area = self.area * ratio + (old.origin * ratio - new.origin) * self.duration;
        }
    }

    fn add_area(&mut self, mut other: Self) {
        self.widen(other.min, other.max);
        other.widen(self.min, self.max);
        self.area += other.area;
    }
}
