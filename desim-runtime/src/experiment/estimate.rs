//! A mean over runs, with its interval.

use std::sync::OnceLock;

use crate::stats::{Interval, Summary, student_t};

/// A mean and its 95% interval (Student's t). The mean needs one value, and the rest two.
///
/// Values that differ only by errors of rounding count as equal, and so have no spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// How many values it rests on.
    pub n: u64,
    /// Their mean.
    pub mean: Option<f64>,
    /// Their standard deviation.
    pub sd: Option<f64>,
    /// Where the true mean lies.
    pub interval: Option<Interval>,
}

impl Estimate {
    pub(super) fn of(values: &Summary) -> Self {
        Self::beside(values, values.mean().unwrap_or(0.0).abs())
    }

    /// For values that were computed from numbers of about this size.
    pub(super) fn beside(values: &Summary, size: f64) -> Self {
        // A duration is a difference of two times, and has the clock's error rather than its own.
        // The bound is for large numbers, which may be counts and exact.
        let noise = (size * 1e-11).min(1e-6);
        let range = values.max().zip(values.min()).map(|(max, min)| max - min);
        let varies = range.is_some_and(|it| it > noise);
        // Values near the limit of `f64` can overflow.
        let mean = values.mean().filter(|it| it.is_finite());
        let mean = mean.map(|it| if varies || it.abs() > noise { it } else { 0.0 });
        let spread = |it: f64| Some(if varies { it } else { 0.0 }).filter(|it| it.is_finite());
        let interval = |(mean, error)| Interval {
            mean,
            half_width: error * student(values.count() - 1),
        };
        let interval = mean
            .zip(values.standard_error().and_then(spread))
            .map(interval);
        Self {
            n: values.count(),
            mean,
            sd: values.sd().and_then(spread),
            interval: interval.filter(|it| it.low().is_finite() && it.high().is_finite()),
        }
    }

    /// Whether the interval lies wholly on one side of zero.
    #[must_use]
    pub fn excludes_zero(&self) -> bool {
        self.interval.is_some_and(|it| !it.contains(0.0))
    }

    pub(super) fn half_width(&self) -> Option<f64> {
        self.interval.map(|it| it.half_width)
    }

    pub(super) fn ends(&self) -> [Option<f64>; 2] {
        [Interval::low, Interval::high].map(|end| self.interval.as_ref().map(end))
    }

    /// What an axis must cover to show it.
    pub(super) fn reach(&self) -> impl Iterator<Item = f64> + use<> {
        self.ends().into_iter().chain([self.mean]).flatten()
    }
}

/// Student's t. For few degrees it takes a search, which a sweep would repeat for every measure.
fn student(degrees: u64) -> f64 {
    static KNOWN: [OnceLock<f64>; 1_000] = [const { OnceLock::new() }; _];
    let find = || student_t(0.95, degrees);
    let known = usize::try_from(degrees).ok().and_then(|it| KNOWN.get(it));
    known.map_or_else(find, |it| *it.get_or_init(find))
}
