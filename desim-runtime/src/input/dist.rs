//! Distributions in the forms that modellers have them.

use std::ops::{Range, RangeBounds};

use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Distribution, Open01};
use rand_xoshiro::SplitMix64;
use statrs::function::gamma::ln_gamma;

use super::error::{InputError, ensure};
use super::range::{describe, ends};
use super::shape::{Shape, bisect};

/// A distribution of real numbers, given by the mean and standard deviation (`sd`) of the values
/// themselves, or by their least, likeliest and greatest.
///
/// Every draw takes exactly one number from its stream. So scenarios stay in step, even if they
/// differ in a distribution's parameters, bounds or family.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let examination = Dist::normal(16.0, 8.0)?.truncated(5.0..30.0)?;
/// let mut env = Env::new();
/// assert!((5.0..30.0).contains(&env.sample(examination)));
/// assert!(env.sample(Dist::lognormal(5.0, 1.4)) > 0.0);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dist {
    shape: Shape,
    low: f64,
    high: f64,
}

#[expect(
    clippy::missing_errors_doc,
    reason = "each refuses what its distribution cannot have"
)]
impl Dist {
    fn of(shape: Shape) -> Self {
        let (low, high) = shape.support();
        Self { shape, low, high }
    }

    /// Always `value`, which may be infinite.
    pub fn constant(value: f64) -> Result<Self, InputError> {
        ensure!(!value.is_nan(), "a constant cannot be NaN");
        Ok(Self::of(Shape::Constant(value)))
    }

    /// The exponential with this **mean** (not rate).
    pub fn exp(mean: f64) -> Result<Self, InputError> {
        ensure!(mean >= 0.0, "an exponential cannot have the mean {mean}");
        if mean == 0.0 || mean.is_infinite() {
            return Self::constant(mean);
        }
        Ok(Self::of(Shape::Exponential { mean }))
    }

    /// The normal. It can be negative, so a duration needs [`truncated`](Self::truncated).
    pub fn normal(mean: f64, sd: f64) -> Result<Self, InputError> {
        ensure!(
            mean.is_finite() && sd.is_finite() && sd >= 0.0,
            "a normal cannot have the mean {mean} and the sd {sd}"
        );
        if sd == 0.0 {
            return Self::constant(mean);
        }
        Ok(Self::of(Shape::Normal { mean, sd }))
    }

    /// The lognormal whose values (not their logarithms) have this mean and deviation.
    pub fn lognormal(mean: f64, sd: f64) -> Result<Self, InputError> {
        Self::positive("a lognormal", mean, sd, |spread| {
            let variance = spread.ln_1p();
            let (mu, sigma) = (mean.ln() - variance / 2.0, variance.sqrt());
            Shape::LogNormal { mu, sigma }
        })
    }

    /// The gamma with this mean and deviation.
    pub fn gamma(mean: f64, sd: f64) -> Result<Self, InputError> {
        Self::positive("a gamma", mean, sd, |spread| Shape::Gamma {
            shape: spread.recip(),
            scale: mean * spread,
        })
    }

    /// The sum of so many equal exponential stages, which together have this mean.
    pub fn erlang(mean: f64, stages: u32) -> Result<Self, InputError> {
        ensure!(
            stages > 0 && mean >= 0.0 && mean.is_finite(),
            "an Erlang cannot have the mean {mean} and {stages} stages"
        );
        Self::gamma(mean, mean / f64::from(stages).sqrt())
    }

    /// The Erlang with this mean and ⌊(mean / deviation)²⌋ stages, the most that leave it at least
    /// this deviation.
    pub fn erlang_by_sd(mean: f64, sd: f64) -> Result<Self, InputError> {
        ensure!(
            (0.0..=mean).contains(&sd),
            "an Erlang's sd is from 0 up to its mean, which is {mean}, and not {sd}"
        );
        if sd == 0.0 {
            return Self::constant(mean);
        }
        // A deviation that was worked out for whole stages must not lose one to rounding.
        let stages = ((mean / sd).powi(2) * (1.0 + 4.0 * f64::EPSILON)).floor();
        Self::gamma(mean, mean / stages.sqrt())
    }

    /// A choice between two exponentials that each make up half of the mean. Its deviation must be
    /// above its mean.
    pub fn hyperexponential(mean: f64, sd: f64) -> Result<Self, InputError> {
        let spread = (sd / mean).powi(2);
        // This is (1 - root) / 2, in a form that keeps its digits when the spread is large.
        let root = ((spread - 1.0) / (spread + 1.0)).sqrt();
        let chance = ((spread + 1.0) * (1.0 + root)).recip();
        ensure!(
            mean > 0.0 && sd > mean && (mean / chance).is_finite(),
            "a hyperexponential needs an sd above its mean, and both above 0; it cannot have \
             the mean {mean} and the sd {sd}"
        );
        Ok(Self::of(Shape::Hyperexponential { mean, chance }))
    }

    /// The Weibull with this mean and deviation. Finding its shape takes microseconds, so make it
    /// once and not for each draw.
    pub fn weibull(mean: f64, sd: f64) -> Result<Self, InputError> {
        Self::positive("a Weibull", mean, sd, |spread| {
            let log_moment = |order: f64, shape: f64| ln_gamma(1.0 + order / shape);
            let shape = bisect(1e-3, 1e9, |shape| {
                log_moment(2.0, shape) - 2.0 * log_moment(1.0, shape) <= spread.ln_1p()
            });
            let scale = mean / log_moment(1.0, shape).exp();
            Shape::Weibull { shape, scale }
        })
    }

    /// `fit` is given the square of the coefficient of variation.
    fn positive(
        name: &str,
        mean: f64,
        sd: f64,
        fit: impl FnOnce(f64) -> Shape,
    ) -> Result<Self, InputError> {
        if sd == 0.0 && mean >= 0.0 {
            return Self::constant(mean);
        }
        let spread = (sd / mean).powi(2);
        ensure!(
            mean > 0.0 && sd > 0.0 && spread.is_normal() && (mean * spread).is_normal(),
            "{name} cannot have the mean {mean} and the sd {sd}"
        );
        Ok(Self::of(fit(spread)))
    }

    /// Evenly spread over a range, such as `3.0..7.0`.
    pub fn uniform(range: Range<f64>) -> Result<Self, InputError> {
        let (min, max) = (range.start, range.end);
        ensure!(
            min <= max && (max - min).is_finite(),
            "a uniform cannot run from {min} to {max}"
        );
        Ok(Self::bounded(Shape::Uniform { min, max }))
    }

    /// The triangular with these least, likeliest and greatest values.
    pub fn triangular(min: f64, mode: f64, max: f64) -> Result<Self, InputError> {
        ensure_in_order("a triangular", min, mode, max)?;
        // Its draws and its tails square the width.
        let width = max - min;
        ensure!(
            width == 0.0 || (1e-100..=1e100).contains(&width),
            "a triangular cannot have the width {width:e}"
        );
        Ok(Self::bounded(Shape::Triangular { min, mode, max }))
    }

    /// The PERT, a beta with the mean `(min + 4 * mode + max) / 6`.
    pub fn pert(min: f64, mode: f64, max: f64) -> Result<Self, InputError> {
        ensure_in_order("a PERT", min, mode, max)?;
        let [a, b] = [mode - min, max - mode].map(|side| 1.0 + 4.0 * (side / (max - min)));
        Ok(Self::bounded(Shape::Beta { min, max, a, b }))
    }

    fn bounded(shape: Shape) -> Self {
        let (min, max) = shape.support();
        Self::of(if min == max {
            Shape::Constant(min)
        } else {
            shape
        })
    }

    /// Keeps only the values in a range, such as `0.0..` or `5.0..30.0`, in their old proportions.
    /// That moves the mean. To raise low values to a bound instead, write `draw.max(bound)`.
    ///
    /// The range may lie far out in a tail, but must have some probability.
    pub fn truncated(self, range: impl RangeBounds<f64>) -> Result<Self, InputError> {
        let (from, to) = ends(&range)?;
        let (low, high) = (self.low.max(from), self.high.min(to));
        let is_possible = if let Shape::Constant(_) = self.shape {
            low <= high
        } else {
            let cumulative = self.shape.cumulative_from(low);
            low < high && cumulative(high) - cumulative(low) >= f64::MIN_POSITIVE
        };
        ensure!(
            is_possible,
            "the distribution has no values {}",
            describe(&range)
        );
        Ok(Self { low, high, ..self })
    }

    #[cold]
    fn draw_by_inversion(self, rng: &mut impl Rng) -> f64 {
        let cumulative = self.shape.cumulative_from(self.low);
        let (from, to) = (cumulative(self.low), cumulative(self.high));
        let target = from + (to - from) * rng.sample::<f64, _>(Open01);
        bisect(self.low, self.high, |x| cumulative(x) >= target)
    }
}

impl Distribution<f64> for Dist {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let mut own = SplitMix64::seed_from_u64(rng.next_u64());
        // Drawing again is quick for a wide range, and inversion bounds the time for a narrow one.
        // Each gives the truncated distribution exactly, so any mixture of the two does.
        for _ in 0..32 {
            let value = self.shape.draw(&mut own);
            if (self.low..=self.high).contains(&value) {
                return value;
            }
        }
        self.draw_by_inversion(&mut own)
    }
}

fn ensure_in_order(name: &str, min: f64, mode: f64, max: f64) -> Result<(), InputError> {
    ensure!(
        min <= mode && mode <= max && (max - min).is_finite(),
        "{name} needs its least, likeliest and greatest values in that order, not {min}, {mode} \
         and {max}"
    );
    Ok(())
}
