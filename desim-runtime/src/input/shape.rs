//! The families behind [`Dist`](super::Dist), in their mathematical parameters.

use std::f64::consts::SQRT_2;

use rand::{Rng, RngExt};
use rand_distr::{Beta, Exp1, Gamma, StandardNormal};
use statrs::function::beta::beta_reg;
use statrs::function::erf::erfc;
use statrs::function::gamma::{gamma_lr, gamma_ur};

/// Each has a spread above zero. Without one, a distribution is a `Constant`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Constant(f64),
    Uniform { min: f64, max: f64 },
    Triangular { min: f64, mode: f64, max: f64 },
    Beta { min: f64, max: f64, a: f64, b: f64 },
    Exponential { mean: f64 },
    // `chance` is that of the slower phase.
    Hyperexponential { mean: f64, chance: f64 },
    Normal { mean: f64, sd: f64 },
    LogNormal { mu: f64, sigma: f64 },
    Gamma { shape: f64, scale: f64 },
    Weibull { shape: f64, scale: f64 },
}

impl Shape {
    #[inline]
    pub(super) fn draw(self, rng: &mut impl Rng) -> f64 {
        const CHECKED: &str = "the constructors check the parameters";
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        match self {
            Self::Constant(value) => value,
            Self::Uniform { min, max } => min + (max - min) * rng.random::<f64>(),
            Self::Triangular { min, mode, max } => {
                let (rise, width) = (mode - min, max - min);
                let part = width * rng.random::<f64>();
                if part < rise {
                    min + (part * rise).sqrt()
                } else {
                    max - ((width - part) * (max - mode)).sqrt()
                }
            }
            Self::Beta { min, max, a, b } => {
                min + (max - min) * rng.sample(Beta::new(a, b).expect(CHECKED))
            }
            Self::Exponential { mean } => mean * rng.sample::<f64, _>(Exp1),
            Self::Hyperexponential { mean, chance } => {
                let is_slow = rng.random::<f64>() < chance;
                let share = if is_slow { chance } else { 1.0 - chance };
                mean / (2.0 * share) * rng.sample::<f64, _>(Exp1)
            }
            Self::Normal { mean, sd } => mean + sd * normal(),
            Self::LogNormal { mu, sigma } => (mu + sigma * normal()).exp(),
            Self::Gamma { shape, scale } => rng.sample(Gamma::new(shape, scale).expect(CHECKED)),
            Self::Weibull { shape, scale } => {
                scale * rng.sample::<f64, _>(Exp1).powf(shape.recip())
            }
        }
    }

    /// The least and greatest values.
    pub(super) fn support(self) -> (f64, f64) {
        match self {
            Self::Constant(value) => (value, value),
            Self::Uniform { min, max }
            | Self::Triangular { min, max, .. }
            | Self::Beta { min, max, .. } => (min, max),
            Self::Normal { .. } => (f64::NEG_INFINITY, f64::INFINITY),
            _ => (0.0, f64::INFINITY),
        }
    }

    /// The probabilities below and above `x`. Each is computed in its own right, since one minus
    /// the other is zero far out in a tail.
    pub(super) fn tails(self, x: f64) -> (f64, f64) {
        let normal = |z: f64| (erfc(-z / SQRT_2) / 2.0, erfc(z / SQRT_2) / 2.0);
        let exponential = |z: f64| (-(-z).exp_m1(), (-z).exp());
        let (least, greatest) = self.support();
        match self {
            _ if x <= least => (0.0, 1.0),
            _ if x >= greatest => (1.0, 0.0),
            Self::Constant(_) => unreachable!("nothing lies strictly within its support"),
            Self::Uniform { min, max } => ((x - min) / (max - min), (max - x) / (max - min)),
            Self::Triangular { min, mode, max } if x < mode => {
                let below = (x - min).powi(2) / ((max - min) * (mode - min));
                (below, 1.0 - below)
            }
            Self::Triangular { min, mode, max } => {
                let above = (max - x).powi(2) / ((max - min) * (max - mode));
                (1.0 - above, above)
            }
            Self::Beta { min, max, a, b } => {
                let (below, above) = Self::Uniform { min, max }.tails(x);
                (beta_reg(a, b, below), beta_reg(b, a, above))
            }
            Self::Exponential { mean } => exponential(x / mean),
            Self::Hyperexponential { mean, chance } => {
                let [slow, fast] = [chance, 1.0 - chance].map(|share| {
                    let (below, above) = exponential(2.0 * share * x / mean);
                    (share * below, share * above)
                });
                (slow.0 + fast.0, slow.1 + fast.1)
            }
            Self::Normal { mean, sd } => normal((x - mean) / sd),
            Self::LogNormal { mu, sigma } => normal((x.ln() - mu) / sigma),
            // The series for a gamma grows with its shape, and at 2^53 never ends. This is the form
            // of Wilson and Hilferty, whose error falls with the shape and is below 1e-7 here.
            Self::Gamma { shape, scale } if shape > 1e5 => {
                let variance = (9.0 * shape).recip();
                normal(((x / (shape * scale)).cbrt() - 1.0 + variance) / variance.sqrt())
            }
            Self::Gamma { shape, scale } => {
                let z = (x / scale).clamp(f64::MIN_POSITIVE, f64::MAX);
                (gamma_lr(shape, z), gamma_ur(shape, z))
            }
            Self::Weibull { shape, scale } => exponential((x / scale).powf(shape)),
        }
    }

    /// A rising function whose differences are probabilities, and are precise from `low` upwards.
    pub(super) fn cumulative_from(self, low: f64) -> impl Fn(f64) -> f64 {
        let in_upper_tail = self.tails(low).0 > 0.5;
        move |x| {
            let (below, above) = self.tails(x);
            if in_upper_tail { -above } else { below }
        }
    }
}

/// The least number in `low..=high` that `is_enough`, which must hold for all above it too. It
/// halves the count of floats in the range, so it takes at most 64 steps, even for infinite ends.
pub(super) fn bisect(low: f64, high: f64, is_enough: impl Fn(f64) -> bool) -> f64 {
    // Reverses the order of the negative floats, and is its own inverse.
    let flip = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let float = |rank: i64| f64::from_bits(flip(rank).cast_unsigned());
    let [mut low, mut high] = [low, high].map(|x| flip(x.to_bits().cast_signed()));
    while low < high {
        let middle = low.midpoint(high).min(high - 1);
        if is_enough(float(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    float(high)
}
