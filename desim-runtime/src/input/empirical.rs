//! Distributions that are made from data.

use std::borrow::Borrow;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use rand::{Rng, RngExt};
use rand_distr::Distribution;

use super::error::{InputError, ensure};
use super::range::{describe, ends};

/// A distribution that is made from observations or a table. A clone shares the data.
///
/// A draw takes one number from its stream, and time that grows with the logarithm of the data.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let party = Empirical::weighted([(1.0, 20.0), (2.0, 50.0), (4.0, 30.0)])?;
/// assert!([1.0, 2.0, 4.0].contains(&Env::new().sample(&party)));
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Empirical {
    /// In order of `low`, so a greater random number gives a greater value.
    pieces: Arc<[Piece]>,
}

/// A weight that is spread evenly from `low` to `high`, which may be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    low: f64,
    high: f64,
    weight: f64,
    weight_before: f64,
}

#[expect(
    clippy::missing_errors_doc,
    reason = "each refuses data that is empty, not finite, or of negative weight"
)]
impl Empirical {
    /// Draws one of the observations, each as likely as the others.
    pub fn new(observed: impl IntoIterator<Item: Borrow<f64>>) -> Result<Self, InputError> {
        Self::weighted(observed.into_iter().map(|value| (*value.borrow(), 1.0)))
    }

    /// Draws from between the observations too: each gap between two neighbours is equally likely.
    pub fn interpolated(
        observed: impl IntoIterator<Item: Borrow<f64>>,
    ) -> Result<Self, InputError> {
        let points = Self::new(observed)?;
        if points.pieces.len() == 1 {
            return Ok(points);
        }
        let gaps = points.pieces.windows(2);
        Self::histogram(gaps.map(|pair| (pair[0].low..pair[1].low, 1.0)))
    }

    /// Draws from pairs of a value and its weight, which may be a count, a share or a percentage.
    pub fn weighted(values: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, InputError> {
        let bins = values.into_iter();
        Self::histogram(bins.map(|(value, weight)| (value..value, weight)))
    }

    /// Draws a bin by its weight, and then evenly from within it.
    pub fn histogram(
        bins: impl IntoIterator<Item = (Range<f64>, f64)>,
    ) -> Result<Self, InputError> {
        let mut pieces = Vec::new();
        for (bin, weight) in bins {
            let (low, high) = (bin.start, bin.end);
            for value in [low, high] {
                ensure!(value.is_finite(), "a distribution cannot hold {value}");
            }
            ensure!(
                low <= high && (high - low).is_finite(),
                "a bin cannot run from {low} to {high}"
            );
            ensure!(
                weight >= 0.0 && weight.is_finite(),
                "the value {low} cannot have the weight {weight}"
            );
            if weight > 0.0 {
                pieces.push(Piece {
                    low,
                    high,
                    weight,
                    weight_before: 0.0,
                });
            }
        }
        ensure!(
            !pieces.is_empty(),
            "an empirical distribution needs a value with a weight above 0"
        );
        pieces.sort_by(|a, b| a.low.total_cmp(&b.low));
        let mut total = 0.0;
        for piece in &mut pieces {
            piece.weight_before = total;
            total += piece.weight;
        }
        ensure!(total.is_finite(), "the weights are too large to add up");
        let pieces = pieces.into();
        Ok(Self { pieces })
    }

    /// Keeps only the values in a range, such as `..=120.0`, in their old proportions.
    pub fn truncated(&self, range: impl RangeBounds<f64>) -> Result<Self, InputError> {
        let (from, to) = ends(&range)?;
        let part = |piece: &Piece| {
            let (low, high) = (piece.low.max(from), piece.high.min(to));
            let width = piece.high - piece.low;
            let share = if width > 0.0 {
                (high - low) / width
            } else {
                1.0
            };
            (low <= high && share > 0.0).then_some((low..high, piece.weight * share))
        };
        let parts: Vec<_> = self.pieces.iter().filter_map(part).collect();
        ensure!(
            !parts.is_empty(),
            "the data has no values {}",
            describe(&range)
        );
        Self::histogram(parts)
    }
}

impl Distribution<f64> for Empirical {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let last = self.pieces[self.pieces.len() - 1];
        let target = (last.weight_before + last.weight) * rng.random::<f64>();
        let next = self.pieces.partition_point(|it| it.weight_before <= target);
        let piece = self.pieces[next - 1];
        let share = (target - piece.weight_before) / piece.weight;
        (piece.low + (piece.high - piece.low) * share).min(piece.high)
    }
}
