//! What can be said of a true mean, given some runs or one long one.

use std::f64::consts::PI;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::Summary;

/// A confidence interval for a mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its middle.
    pub mean: f64,
    /// How far it reaches on each side.
    pub half_width: f64,
}

impl Interval {
    /// Its lower end.
    #[must_use]
    pub fn low(&self) -> f64 {
        self.mean - self.half_width
    }

    /// Its upper end.
    #[must_use]
    pub fn high(&self) -> f64 {
        self.mean + self.half_width
    }

    /// Whether `value` is in it.
    #[must_use]
    pub fn contains(&self, value: f64) -> bool {
        (self.low()..=self.high()).contains(&value)
    }
}

impl Summary {
    /// Student's interval for the mean of independent values, such as those of replications. It
    /// needs two of them.
    ///
    /// ```
    /// use desim_runtime::stats::Summary;
    ///
    /// let interval = Summary::from_iter([9.0, 10.0, 11.0]).interval(0.95).unwrap();
    /// assert_eq!(format!("{} ± {:.2}", interval.mean, interval.half_width), "10 ± 2.48");
    /// ```
    ///
    /// # Panics
    /// If the confidence is not between 0 and 1.
    #[must_use]
    #[track_caller]
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        Some(Interval {
            mean: self.mean()?,
            half_width: self.standard_error()? * student_t(confidence, self.count() - 1),
        })
    }
}

/// From here on an expansion around the normal is good to 10⁻⁹, while `statrs` starts to drift.
const MANY_DEGREES: u64 = 1_000;

/// How many standard errors an interval of this confidence reaches on each side.
///
/// # Panics
/// If the confidence is not between 0 and 1, or there are no degrees of freedom.
#[must_use]
#[track_caller]
pub fn student_t(confidence: f64, degrees: u64) -> f64 {
    assert!(
        0.0 < confidence && confidence < 1.0,
        "a confidence lies between 0 and 1, as 0.95 does and {confidence} does not"
    );
    assert!(degrees > 0, "an interval needs a degree of freedom");
    // The lower tail keeps its digits where the upper one would round to 1.
    let (tail, n) = ((1.0 - confidence) / 2.0, degrees as f64);
    if degrees == 1 {
        // Cauchy's distribution, whose tail is too long for `statrs`.
        return (PI * tail).tan().recip();
    }
    if degrees < MANY_DEGREES {
        let student = StudentsT::new(0.0, 1.0, n).expect("the degrees are above 0");
        return -student.inverse_cdf(tail);
    }
    // Fisher's expansion in powers of 1/n.
    let z = -Normal::standard().inverse_cdf(tail);
    let square = z * z;
    let first = (square + 1.0) / 4.0;
    let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
    let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
    z * (1.0 + (first + (second + third / n) / n) / n)
}

/// The differences `other - base`, replication by replication, where both are defined.
///
/// Scenarios that share random numbers rise and fall together, so the interval of these is
/// narrower than their own two suggest.
///
/// ```
/// use desim_runtime::stats::paired_differences;
///
/// let change = paired_differences([10.0, 50.0].map(Some), [9.0, 47.0].map(Some));
/// assert_eq!(change.mean(), Some(-2.0));
/// ```
pub fn paired_differences(
    base: impl IntoIterator<Item = Option<f64>>,
    other: impl IntoIterator<Item = Option<f64>>,
) -> Summary {
    let pairs = base.into_iter().zip(other);
    pairs.filter_map(|(base, it)| Some(it? - base?)).collect()
}

/// One long run, cut into batches whose means stand in for replications.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatchMeans {
    /// The batches' means. Their [interval](Summary::interval) is that of the run.
    pub means: Summary,
    /// The correlation of each mean with the next, if they vary. Well above 2/√batches, the
    /// batches are too short to be independent and the interval is too narrow.
    pub correlation: Option<f64>,
    /// How many of the earliest values were left out to make the batches equal.
    pub dropped: usize,
}

/// Cuts successive values into equal batches. There must be two batches, and a value for each.
///
/// ```
/// use desim_runtime::stats::batch_means;
///
/// let batches = batch_means(&[99.0, 1.0, 3.0, 5.0, 7.0], 2).unwrap();
/// assert_eq!((batches.dropped, batches.means.mean()), (1, Some(4.0)));
/// ```
#[must_use]
pub fn batch_means(values: &[f64], batches: usize) -> Option<BatchMeans> {
    if batches < 2 || values.len() < batches {
        return None;
    }
    let dropped = values.len() % batches;
    let list = means_of(&values[dropped..], values.len() / batches);
    let means: Summary = list.iter().copied().collect();
    let product = |it: &[f64]| Some(means.standard_score(it[0])? * means.standard_score(it[1])?);
    let products: Option<f64> = list.windows(2).map(product).sum();
    Some(BatchMeans {
        means,
        correlation: products.map(|it| it / (batches - 1) as f64),
        dropped,
    })
}

fn means_of(values: &[f64], size: usize) -> Vec<f64> {
    let batches = values.chunks_exact(size);
    (batches.filter_map(|it| it.iter().copied().collect::<Summary>().mean())).collect()
}

/// Where MSER-5 would end a warm-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Truncation {
    /// How many values to discard: a multiple of five, and at most half of them.
    pub discard: usize,
    /// If not, the values were still drifting halfway through, and a longer run is needed.
    pub is_settled: bool,
    /// The mean of each five values.
    pub means: Vec<f64>,
    /// The score for discarding 0, 1, 2… of those means, up to half. The least wins.
    pub scores: Vec<f64>,
}

/// Suggests how many of these successive values belong to the warm-up. It needs twenty, all
/// finite.
///
/// White's marginal standard error rule takes the means of five, and discards as many of them as
/// makes the mean of the rest look most precise. It works best on values that have been averaged
/// over a few replications.
///
/// ```
/// use desim_runtime::stats::mser5;
///
/// let lengths: Vec<_> = (0..100).map(|time| f64::from(time.min(10))).collect();
/// assert_eq!(mser5(&lengths).unwrap().discard, 10);
/// ```
#[must_use]
pub fn mser5(values: &[f64]) -> Option<Truncation> {
    const SIZE: usize = 5;
    let means = means_of(values, SIZE);
    if means.len() < 4 || !values.iter().all(|it| it.is_finite()) {
        return None;
    }
    // Near the end a score rests on a few values, and is low by chance.
    let half = means.len() / 2;
    let mut rest: Summary = means[half + 1..].iter().copied().collect();
    // The scores' square roots are compared, since they cannot overflow or vanish.
    let mut roots = vec![0.0; half + 1];
    for first in (0..=half).rev() {
        rest.record(means[first]);
        let count = rest.count() as f64;
        roots[first] = rest.standard_error()? * ((count - 1.0) / count).sqrt();
    }
    let best = (0..=half).min_by(|&a, &b| roots[a].total_cmp(&roots[b]))?;
    Some(Truncation {
        discard: best * SIZE,
        is_settled: best < half,
        means,
        scores: roots.iter().map(|it| it * it).collect(),
    })
}
