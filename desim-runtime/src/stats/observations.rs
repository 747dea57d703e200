//! A summary, with the histogram and the quantiles that a model has asked for.

use std::ops::Deref;

use super::{Histogram, Mismatch, Quantiles, Summary};

/// What is known of some values: their [`Summary`], whose methods it has, and a histogram and
/// quantiles if those were asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Observations {
    summary: Summary,
    /// Behind one pointer, so that recording makes one test when there is none.
    shape: Option<Box<Shape>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Shape {
    histogram: Option<Histogram>,
    quantiles: Option<Quantiles>,
    /// The quantiles that become measures.
    shares: Vec<f64>,
}

impl Shape {
    #[inline(never)]
    fn record(&mut self, value: f64, count: u64) {
        if let Some(histogram) = &mut self.histogram {
            histogram.record_many(value, count);
        }
        if let Some(quantiles) = &mut self.quantiles {
            quantiles.record_many(value, count);
        }
    }
}

impl Deref for Observations {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

impl Observations {
    #[inline]
    pub(crate) fn record(&mut self, value: f64) {
        self.summary.record(value);
        if let Some(shape) = &mut self.shape {
            shape.record(value, 1);
        }
    }

    pub(crate) fn record_many(&mut self, value: f64, count: u64) {
        self.summary.merge(&Summary::repeated(value, count));
        if let Some(shape) = &mut self.shape {
            shape.record(value, count);
        }
    }

    pub(crate) fn keep_histogram(&mut self, histogram: Histogram) {
        self.shape.get_or_insert_default().histogram = Some(histogram);
    }

    pub(crate) fn keep_quantiles(&mut self, shares: &[f64]) {
        let shape = self.shape.get_or_insert_default();
        shape.quantiles.get_or_insert_default();
        for share in shares {
            if !shape.shares.contains(share) {
                shape.shares.push(*share);
            }
        }
    }

    pub(crate) fn shares(&self) -> &[f64] {
        self.shape.as_ref().map_or(&[], |it| &it.shares)
    }

    /// The histogram, if one is kept.
    #[must_use]
    pub fn histogram(&self) -> Option<&Histogram> {
        self.shape.as_ref()?.histogram.as_ref()
    }

    pub(crate) fn sketch(&self) -> Option<&Quantiles> {
        self.shape.as_ref()?.quantiles.as_ref()
    }

    /// Any [quantile](Quantiles::quantile), if quantiles are kept and there are values.
    ///
    /// # Panics
    /// If the share is not from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rounded = self.sketch()?.quantile(share)?;
        Some(rounded.clamp(self.min()?, self.max()?))
    }

    /// Adds all the values of `other`.
    ///
    /// # Errors
    /// If the two do not keep the same things, or their bins differ. Nothing is changed then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Mismatch> {
        let kept = |it: &Self| {
            let bins = it.histogram().map(|it| (it.low, it.high, it.counts.len()));
            (bins, it.sketch().is_some())
        };
        if kept(self) != kept(other) {
            return Err(Mismatch);
        }
        self.pool(other);
        Ok(())
    }

    /// As `merge`, but what the two do not both keep is given up, since it would miss some values.
    pub(crate) fn pool(&mut self, other: &Self) {
        self.summary.merge(&other.summary);
        let Some(shape) = &mut self.shape else {
            return;
        };
        let theirs = other.histogram();
        (shape.histogram).take_if(|ours| theirs.is_none_or(|it| ours.merge(it).is_err()));
        if let (Some(ours), Some(theirs)) = (&mut shape.quantiles, other.sketch()) {
            ours.merge(theirs);
        } else {
            shape.quantiles = None;
        }
    }

    pub(crate) fn clear(&mut self) {
        self.summary = Summary::default();
        if let Some(shape) = &mut self.shape {
            shape.histogram.iter_mut().for_each(Histogram::clear);
            shape.quantiles.iter_mut().for_each(Quantiles::clear);
        }
    }
}
