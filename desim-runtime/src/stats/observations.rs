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

#[cfg(test)]
mod tests {
    use super::{Histogram, Observations};

    /// Has 3, 3 and 7.
    fn keeping(bins: usize, shares: &[f64]) -> Observations {
        let mut values = Observations::default();
        if let Some(histogram) = Histogram::new(0.0..10.0, bins) {
            values.keep_histogram(histogram);
        }
        for &share in shares {
            values.keep_quantiles(&[share]);
        }
        values.record_many(3.0, 2);
        values.record(7.0);
        values
    }

    #[test]
    fn a_pool_keeps_only_what_all_its_members_keep() {
        let mut pool = keeping(2, &[0.5, 0.9, 0.5]);
        pool.pool(&keeping(2, &[0.1]));
        assert_eq!(
            (pool.shares(), pool.quantile(0.5)),
            (&[0.5, 0.9][..], Some(3.0))
        );
        assert_eq!(pool.histogram().unwrap().counts, [4, 2]);
        pool.pool(&keeping(3, &[0.1]));
        assert_eq!((pool.histogram(), pool.quantile(0.9)), (None, Some(7.0)));
        pool.pool(&keeping(0, &[]));
        assert_eq!((pool.quantile(0.9), pool.sum()), (None, 52.0));
    }

    #[test]
    fn clearing_forgets_the_values_and_not_what_is_kept() {
        let mut values = keeping(2, &[0.5]);
        values.clear();
        values.record_many(8e300, 3);
        assert_eq!((values.mean(), values.sum()), (Some(8e300), 3.0 * 8e300));
        assert_eq!(
            (values.quantile(0.1), values.histogram().unwrap().count()),
            (Some(8e300), 3)
        );
    }
}
