//! The time average behind every level, queue length and utilisation.

use super::{Chart, Series, TimeAverage};

/// Keeps the time average of a value that its owner holds, and tells it of before each change.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    start: f64,
    /// When the value last changed.
    since: f64,
    /// Until then, as a [`TimeAverage`] has these.
    area: f64,
    min: f64,
    max: f64,
    /// A greater value needs more than its area added. With a chart, or with values that are huge,
    /// tiny or close together, every value does.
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
    /// The ceiling that the meter would have without the rest of these.
    ceiling: f64,
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            chart: None,
            brim: f64::INFINITY,
            excess: 0.0,
            ceiling: f64::NEG_INFINITY,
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
        } else {
            self.area += value * (now - self.since);
        }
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
        if now <= self.since {
            return;
        }
        let mut ceiling = self.extras.as_ref().map_or(self.ceiling, |it| it.ceiling);
        if value > ceiling || value < self.min {
            let average = self.read(now, value);
            (self.area, self.min, self.max) = (average.area, average.min, average.max);
            ceiling = if average.is_plain() {
                self.max
            } else {
                f64::NEG_INFINITY
            };
        } else {
            self.area += value * (now - self.since);
        }
        self.ceiling = ceiling;
        if let Some(extras) = &mut self.extras {
            extras.excess = extras.excess_after(value, now - self.since);
            extras.ceiling = ceiling;
            self.ceiling = ceiling.min(extras.brim);
            if let Some(chart) = &mut extras.chart {
                chart.series.add_span(self.since, now, value);
                self.ceiling = f64::NEG_INFINITY;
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
        let mut average = TimeAverage {
            area: self.area,
            duration: self.since - self.start,
            min: self.min,
            max: self.max,
        };
        average.extend(value, now - self.since);
        average.duration = now - self.start;
        average.confine();
        average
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

#[cfg(test)]
mod tests {
    use super::Meter;

    /// Starts at 10. Each value lasts until the time beside it.
    fn after(prepare: fn(&mut Meter), steps: &[(f64, f64)]) -> Meter {
        let mut meter = Meter::new(10.0);
        prepare(&mut meter);
        for &(value, time) in steps {
            meter.advance(time, value);
        }
        meter
    }

    const STEPS: [(f64, f64); 5] = [
        (4.0, 12.0),
        (99.0, 12.0),
        (1.0, 15.0),
        (8.0, 17.0),
        (7.0, 20.0),
    ];

    #[test]
    fn each_value_counts_for_as_long_as_it_lasted() {
        let mut meter = after(|_| {}, &STEPS);
        meter.advance_count(24.0, 2);
        let expected = "duration 16, mean 4.25, min 1, max 8";
        assert_eq!(meter.read(26.0, 6.0).to_string(), expected);
        assert_eq!(
            (meter.excess(26.0, 6.0), meter.series(26.0, 6.0)),
            (0.0, None)
        );
    }

    #[test]
    fn it_keeps_the_excess_and_a_series_through_a_restart() {
        let brimmed = after(|it| it.set_brim(3.0), &STEPS);
        assert_eq!(brimmed.excess(22.0, 6.0), 2.0 + 10.0 + 12.0 + 6.0);
        let mut meter = after(|it| it.keep_series(10.0, 5.0), &STEPS);
        let bins = [(11.0, 5.0), (37.0, 5.0), (12.0, 2.0)];
        assert_eq!(meter.series(22.0, 6.0).unwrap().bins, bins);
        meter.set_brim(3.0);
        meter.advance(22.0, 6.0);
        meter.restart(30.0);
        assert_eq!(
            (meter.read(33.0, 5.0).area(), meter.excess(33.0, 5.0)),
            (15.0, 6.0)
        );
        assert_eq!(meter.series(33.0, 5.0).unwrap().bins, [(15.0, 3.0)]);
    }

    #[test]
    fn only_huge_tiny_or_close_values_take_the_slow_way() {
        for (low, high, is_plain) in [
            (4.0, 6.0, true),
            (1e15, 1e15 + 2.0, false),
            (0.0, 1e308, false),
        ] {
            let meter = after(
                |_| {},
                &[(low, 12.0), (high, 14.0), (low, 16.0), (high, 18.0)],
            );
            assert_eq!(
                meter.read(18.0, high).mean(),
                Some(f64::midpoint(low, high))
            );
            assert_eq!(meter.ceiling == high, is_plain);
        }
    }

    #[test]
    fn close_values_pool_to_their_total() {
        let low = after(|_| {}, &[(1e9, 12.0)]).read(14.0, 1e9 + 4.0);
        let mut total = Meter::new(11.0).read(14.0, 1e9 + 8.0);
        total.pool(&low);
        assert_eq!((total.area(), total.duration()), (7e9 + 32.0, 4.0));
        total.prolong(2e9 + 12.0, 4.0);
        assert_eq!(
            (total.mean(), total.max()),
            (Some(1.875e9 + 10.0), Some(1e9 + 8.0))
        );
    }
}
