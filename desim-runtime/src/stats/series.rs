//! A time series of bounded length.

use super::Mismatch;

/// The mean of something over each of a row of equal steps of time.
///
/// When it would grow past [`MAX_POINTS`](Self::MAX_POINTS), neighbours are joined and the step
/// doubles. So it always covers the whole run, and runs of one length have the same steps.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Series {
    /// When the first step starts.
    pub start: f64,
    /// The length of each step.
    pub step: f64,
    /// A sum and a weight for each step. The mean is their ratio.
    pub bins: Vec<(f64, f64)>,
}

/// A copy has the same room, so that a fork records without allocating too.
impl Clone for Series {
    fn clone(&self) -> Self {
        let mut bins = Vec::with_capacity(self.bins.capacity());
        bins.extend_from_slice(&self.bins);
        Self { bins, ..*self }
    }
}

impl Series {
    /// The most steps that a series has.
    pub const MAX_POINTS: usize = 1_000;

    /// The start of each step, and the mean over it. A step has none if nothing was recorded in
    /// it, or its sum is too large for an `f64`.
    pub fn points(&self) -> impl Iterator<Item = (f64, Option<f64>)> {
        let mean = |&(sum, weight): &(f64, f64)| Some(sum / weight).filter(|it| it.is_finite());
        let means = self.bins.iter().map(mean);
        means.enumerate().map(|(bin, mean)| (self.edge(bin), mean))
    }

    /// Adds the data of another run, step by step. The finer of the two is coarsened to fit.
    ///
    /// # Errors
    /// If they start at different times, or doubling cannot make their steps equal. Nothing is
    /// changed then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Mismatch> {
        let (mut fine, coarse) = (self.step.min(other.step), self.step.max(other.step));
        while 0.0 < fine && fine < coarse {
            fine *= 2.0;
        }
        if self.start != other.start || fine != coarse {
            return Err(Mismatch);
        }
        let mut other = other.clone();
        for series in [&mut *self, &mut other] {
            while series.step < coarse {
                series.coarsen();
            }
        }
        self.extend_to(other.bins.len());
        for (ours, theirs) in self.bins.iter_mut().zip(other.bins) {
            *ours = (ours.0 + theirs.0, ours.1 + theirs.1);
        }
        Ok(())
    }

    /// Adds a series over time that ran alongside, so that the means are those of their total.
    pub(crate) fn pool(&mut self, other: &Self) -> Result<(), Mismatch> {
        if (self.start, self.step, self.bins.len()) != (other.start, other.step, other.bins.len()) {
            return Err(Mismatch);
        }
        for (ours, theirs) in self.bins.iter_mut().zip(&other.bins) {
            ours.0 += theirs.0;
        }
        Ok(())
    }

    pub(crate) fn divided_by(mut self, divisor: f64) -> Self {
        for bin in &mut self.bins {
            bin.0 /= divisor;
        }
        self
    }

    /// This as a share of a series over the same steps. Where that is zero, there is no value.
    pub(crate) fn share_of(mut self, whole: &Self) -> Self {
        for (bin, &(total, _)) in self.bins.iter_mut().zip(&whole.bins) {
            *bin = if total > 0.0 {
                (bin.0 / total * bin.1, bin.1)
            } else {
                (0.0, 0.0)
            };
        }
        self
    }

    fn edge(&self, bin: usize) -> f64 {
        self.start + self.step * bin as f64
    }

    fn extend_to(&mut self, length: usize) {
        self.bins.resize(length.max(self.bins.len()), (0.0, 0.0));
    }

    fn coarsen(&mut self) {
        let length = self.bins.len().div_ceil(2);
        for bin in 0..length {
            let left = self.bins[2 * bin];
            let right = self.bins.get(2 * bin + 1).copied().unwrap_or_default();
            self.bins[bin] = (left.0 + right.0, left.1 + right.1);
        }
        self.bins.truncate(length);
        self.step *= 2.0;
    }

    /// The step that `time` is in, after making room for it.
    fn reach(&mut self, time: f64) -> usize {
        while time >= self.edge(Self::MAX_POINTS) {
            self.coarsen();
        }
        // Time only moves on, so the search is short.
        let mut bin = self.bins.len().saturating_sub(1);
        while time >= self.edge(bin + 1) {
            bin += 1;
        }
        self.extend_to(bin + 1);
        bin
    }

    pub(crate) fn new(start: f64, step: f64) -> Self {
        let bins = Vec::with_capacity(Self::MAX_POINTS);
        Self { start, step, bins }
    }

    /// Adds to the step that `now` is in.
    #[inline(never)]
    pub(crate) fn add(&mut self, now: f64, sum: f64, weight: f64) {
        let bin = self.reach(now);
        self.bins[bin] = (self.bins[bin].0 + sum, self.bins[bin].1 + weight);
    }

    /// Makes the steps cover the time before `now`.
    pub(crate) fn cover(&mut self, now: f64) {
        if now > self.start {
            self.reach(now.next_down());
        }
    }

    /// Adds a value that lasted from one time until `now`.
    pub(crate) fn add_span(&mut self, from: f64, now: f64, value: f64) {
        self.cover(now);
        for bin in (0..self.bins.len()).rev() {
            let start = self.edge(bin);
            let overlap = (now.min(self.edge(bin + 1)) - from.max(start)).max(0.0);
            let (sum, weight) = self.bins[bin];
            self.bins[bin] = (sum + value * overlap, weight + overlap);
            if start <= from {
                break;
            }
        }
    }
}

/// A series that is being recorded, and can start again with its first step.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub(crate) series: Series,
    first_step: f64,
}

impl Chart {
    pub(crate) fn boxed(now: f64, step: f64) -> Box<Self> {
        Box::new(Self {
            series: Series::new(now, step),
            first_step: step,
        })
    }

    pub(crate) fn restart(&mut self, now: f64) {
        self.series.bins.clear();
        (self.series.start, self.series.step) = (now, self.first_step);
    }
}

#[cfg(test)]
mod tests {
    use super::{Chart, Series};

    fn series(step: f64, bins: &[(f64, f64)]) -> Series {
        let (start, bins) = (10.0, bins.to_vec());
        Series { start, step, bins }
    }

    #[test]
    fn values_and_spans_go_into_the_steps_that_they_are_in() {
        let mut chart = Chart::boxed(10.0, 2.0);
        chart.series.cover(10.0);
        assert_eq!(chart.series.points().count(), 0);
        chart.series.add_span(10.0, 11.0, 3.0);
        chart.series.add_span(11.0, 14.0, 5.0);
        assert_eq!(chart.series.bins, [(8.0, 2.0), (10.0, 2.0)]);
        chart.series.add(16.0, 4.0, 1.0);
        chart.series.add(17.0, 5.0, 1.0);
        let means = [Some(4.0), Some(5.0), None, Some(4.5)];
        assert!((chart.series.points()).eq([10.0, 12.0, 14.0, 16.0].into_iter().zip(means)));

        chart.series.add(2_010.0, 1.0, 1.0);
        assert_eq!((chart.series.step, chart.series.bins.len()), (4.0, 501));
        assert_eq!(chart.series.bins[..2], [(18.0, 4.0), (9.0, 2.0)]);
        chart.restart(10.0);
        assert_eq!(chart.series.clone(), series(2.0, &[]));
    }

    #[test]
    fn steps_finer_than_the_clock_still_cover_the_run() {
        let mut fine = Series::new(1e15, 5e-324);
        fine.add_span(1e15, 1e15 + 8.0, 3.0);
        assert_eq!(fine.bins.iter().map(|it| it.1).sum::<f64>(), 8.0);
        assert!(fine.points().filter_map(|it| it.1).eq([3.0; 64]));
    }

    #[test]
    fn a_step_whose_sum_overflows_has_no_mean() {
        let mut huge = Series::new(0.0, 4.0);
        huge.add_span(0.0, 5.0, 1e308);
        assert!(huge.points().eq([(0.0, None), (4.0, Some(1e308))]));
    }

    #[test]
    fn runs_merge_if_doubling_makes_their_steps_equal() {
        let fine = series(
            3.0,
            &[(1.0, 1.0), (2.0, 3.0), (4.0, 5.0), (8.0, 7.0), (3.0, 1.0)],
        );
        let coarse = series(12.0, &[(5.0, 4.0)]);
        for (mut ours, theirs) in [(fine.clone(), &coarse), (coarse.clone(), &fine)] {
            ours.merge(theirs).unwrap();
            assert_eq!(ours, series(12.0, &[(20.0, 20.0), (3.0, 1.0)]));
        }
        for mut unlike in [series(9.0, &[]), series(0.0, &[]), Series::new(0.0, 3.0)] {
            assert!(unlike.merge(&fine).is_err() && unlike.pool(&fine).is_err());
        }
    }

    #[test]
    fn a_pool_is_a_total_and_can_be_a_share_of_a_capacity() {
        let mut busy = series(4.0, &[(1.0, 4.0), (0.0, 4.0)]);
        busy.pool(&series(4.0, &[(5.0, 4.0), (0.0, 4.0)])).unwrap();
        assert_eq!(busy.clone().divided_by(3.0).bins, [(2.0, 4.0), (0.0, 4.0)]);
        let capacity = series(4.0, &[(8.0, 4.0), (0.0, 4.0)]);
        assert_eq!(busy.share_of(&capacity).bins, [(3.0, 4.0), (0.0, 0.0)]);
    }
}
