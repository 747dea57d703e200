//! Arrival rates that change over time.

use std::borrow::Borrow;
use std::sync::Arc;

use super::error::{InputError, ensure};

/// Arrivals are found by adding to the number expected so far, which must keep its fraction.
const MOST_ARRIVALS: f64 = 1e15;

/// The cycles before any time that a model reaches can then be counted.
const LEAST_PERIOD: f64 = 1e-100;

/// The rate of a Poisson process, in arrivals per unit of model time, as a step function of the
/// clock. A clone shares the table.
///
/// [`time_to_arrival`](crate::Env::time_to_arrival) inverts the integral of the rate. So it is
/// exact across any change of rate, and takes one draw however many quiet periods it skips.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let day = RateTable::new([(0.0, 0.0), (8.0, 2.0), (12.0, 0.5)])?.repeating(24.0)?;
/// assert_eq!(day.rate_at(33.0), 2.0);
/// assert_eq!(day.expected(0.0, 48.0), 28.0);
/// assert!(Env::new().time_to_arrival(&day) > 8.0);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RateTable {
    /// Never empty, and in order of `start`.
    steps: Arc<[Step]>,
    period: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    start: f64,
    rate: f64,
    /// The expected number of arrivals before `start`.
    before: f64,
}

impl Step {
    fn expected_by(self, time: f64) -> f64 {
        // Zero times an infinite time would be NaN.
        if self.rate == 0.0 {
            self.before
        } else {
            self.before + self.rate * (time - self.start)
        }
    }
}

impl RateTable {
    /// From pairs of a start and a rate. Each rate holds until the next start, and the last goes
    /// on. Before the first start nothing arrives.
    ///
    /// # Errors
    /// The table is empty, the starts do not rise, a rate is negative or not finite, or it expects
    /// over 10^15 arrivals.
    pub fn new(rates: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, InputError> {
        let mut steps = Vec::<Step>::new();
        for (start, rate) in rates {
            ensure!(start.is_finite(), "a rate cannot start at {start}");
            ensure!(
                rate >= 0.0 && rate.is_finite(),
                "the rate from time {start} cannot be {rate}"
            );
            let mut before = 0.0;
            if let Some(last) = steps.last() {
                ensure!(
                    start > last.start,
                    "the starts of a rate table must rise, but {start} follows {}",
                    last.start
                );
                before = last.expected_by(start);
            }
            steps.push(Step {
                start,
                rate,
                before,
            });
        }
        let Some(&Step { start: last, .. }) = steps.last() else {
            return Err(InputError::new("a rate table needs at least one rate"));
        };
        let (steps, period) = (steps.into(), None);
        Self { steps, period }.checked_until(last.max(0.0))
    }

    fn checked_until(self, end: f64) -> Result<Self, InputError> {
        let expected = self.expected_by(end);
        ensure!(
            expected <= MOST_ARRIVALS,
            "a rate table may expect {MOST_ARRIVALS:e} arrivals at most, but this has {expected:e} \
             by time {end}"
        );
        Ok(self)
    }

    /// From the expected **number** of arrivals in each of a row of equal periods, the first of
    /// which starts at 0. After the last nothing arrives. In a model that counts minutes,
    /// `RateTable::per_period(60.0, [4.0, 9.5])` is 4 in the first hour and 9.5 in the second.
    ///
    /// # Errors
    /// There is no period, the length is not above zero, or a number is negative or not finite.
    pub fn per_period(
        length: f64,
        arrivals: impl IntoIterator<Item: Borrow<f64>>,
    ) -> Result<Self, InputError> {
        ensure!(
            length > 0.0 && length.is_finite(),
            "a period cannot have the length {length}"
        );
        let mut rates = Vec::new();
        for expected in arrivals {
            let (start, expected) = (rates.len() as f64 * length, *expected.borrow());
            ensure!(
                expected >= 0.0 && expected.is_finite(),
                "the period from time {start} cannot have {expected} arrivals"
            );
            rates.push((start, expected / length));
        }
        if !rates.is_empty() {
            rates.push((rates.len() as f64 * length, 0.0));
        }
        Self::new(rates)
    }

    /// Repeats the part from time 0 to `period` for ever, as a day or a week does.
    ///
    /// # Errors
    /// The period is not above zero, or a part of the table lies outside it.
    pub fn repeating(mut self, period: f64) -> Result<Self, InputError> {
        ensure!(
            period >= LEAST_PERIOD && period.is_finite(),
            "a rate table cannot repeat every {period:?}"
        );
        // A closing step may miss the period by rounding, as 3 * 0.1 misses 0.3.
        let closes = |step: &Step| step.rate == 0.0 && step.start <= period * (1.0 + 1e-12);
        for step in self.steps.iter() {
            ensure!(
                step.start >= 0.0 && (step.start < period || closes(step)),
                "a rate table that repeats every {period} cannot change at time {}",
                step.start
            );
        }
        self.period = Some(period);
        self.checked_until(period)
    }

    /// Multiplies every rate, for a change in demand. For another unit of time, see
    /// [`time_unit`](Self::time_unit).
    ///
    /// # Errors
    /// The factor is negative or not finite.
    pub fn scaled(self, factor: f64) -> Result<Self, InputError> {
        ensure!(
            factor >= 0.0 && factor.is_finite(),
            "rates cannot be scaled by {factor}"
        );
        self.converted(1.0, factor)
    }

    /// Converts the starts, the rates and the period from a unit of time that is this many of the
    /// model's. A table in hours needs `.time_unit(60.0)` in a model that counts minutes.
    ///
    /// # Errors
    /// The length is not above zero, or not finite.
    pub fn time_unit(self, length: f64) -> Result<Self, InputError> {
        ensure!(
            length > 0.0 && length.is_finite(),
            "a unit of time cannot have the length {length}"
        );
        self.converted(length, length.recip())
    }

    fn converted(self, times: f64, rates: f64) -> Result<Self, InputError> {
        let steps = self.steps.iter();
        let once = Self::new(steps.map(|it| (it.start * times, it.rate * rates)))?;
        match self.period {
            Some(period) => once.repeating(period * times),
            None => Ok(once),
        }
    }

    /// The rate at a time.
    #[must_use]
    pub fn rate_at(&self, time: f64) -> f64 {
        self.step_at(self.split(time).1).map_or(0.0, |it| it.rate)
    }

    /// The expected number of arrivals between two times.
    #[must_use]
    pub fn expected(&self, from: f64, to: f64) -> f64 {
        let [(first, from), (last, to)] = [from, to].map(|time| self.split(time));
        let cycle = self.period.map_or(0.0, |period| self.expected_by(period));
        // Zero times endless cycles would be NaN.
        let cycles = if cycle == 0.0 { 0.0 } else { last - first };
        cycles * cycle + self.expected_by(to) - self.expected_by(from)
    }

    /// The time by which `expected` more arrivals are due than by `time`, which may be infinite.
    #[inline]
    pub(crate) fn advance(&self, time: f64, expected: f64) -> f64 {
        let (cycles, phase) = self.split(time);
        let target = self.expected_by(phase) + expected;
        let Some(period) = self.period else {
            return self.time_of(target).max(time);
        };
        let cycle = self.expected_by(period);
        if cycle == 0.0 {
            return f64::INFINITY;
        }
        let (more, rest) = divide(target, cycle);
        ((cycles + more) * period + self.time_of(rest)).max(time)
    }

    /// The whole cycles before a time, and the time within its own.
    fn split(&self, time: f64) -> (f64, f64) {
        match self.period {
            Some(period) if time.is_finite() => divide(time, period),
            Some(_) => (time, 0.0),
            None => (0.0, time),
        }
    }

    fn step_at(&self, time: f64) -> Option<Step> {
        let begun = self.steps.partition_point(|it| it.start <= time);
        self.steps[..begun].last().copied()
    }

    fn expected_by(&self, time: f64) -> f64 {
        self.step_at(time).map_or(0.0, |it| it.expected_by(time))
    }

    fn time_of(&self, expected: f64) -> f64 {
        // Of steps with the same `before` this takes the last, so only a final one can be quiet.
        let step = self.steps[self.steps.partition_point(|it| it.before <= expected) - 1];
        if step.rate == 0.0 {
            f64::INFINITY
        } else {
            step.start + (expected - step.before) / step.rate
        }
    }
}

/// The quotient and the remainder. The remainder is exact, and the quotient is made to agree.
fn divide(number: f64, divisor: f64) -> (f64, f64) {
    let rest = number.rem_euclid(divisor);
    (((number - rest) / divisor).round(), rest)
}
