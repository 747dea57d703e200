//! The statistics that take more memory, and so are kept only on request.

use std::ops::Range;

use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::stats::{Histogram, Observations};

/// Something that records values, and can keep their distribution: a tally, the times in a zone,
/// the waits for a resource, or the waits to get from a store or container.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let sizes = env.tally("size").with_quantiles(&mut env, &[0.5]);
/// for size in [1.0, 2.0, 90.0] {
///     sizes.record(&mut env, size);
/// }
/// assert_eq!(env.figures()["size_p50"], Some(2.0));
/// ```
#[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
pub trait Observed: Copy {
    #[doc(hidden)]
    #[track_caller]
    fn observations(self, env: &mut Env) -> &mut Observations;

    /// Keeps a histogram with this many equal bins. Values outside the range are counted too.
    #[track_caller]
    fn with_histogram(self, env: &mut Env, range: Range<f64>, bins: usize) -> Self {
        let values = self.observations(env);
        let complaint = match values.histogram() {
            Some(kept) if kept.has_bins(&range, bins) => return self,
            Some(_) => "one with other bins is kept already".to_owned(),
            None if values.count() > 0 => TOO_LATE.to_owned(),
            None => {
                if let Some(histogram) = Histogram::new(range.clone(), bins) {
                    values.keep_histogram(histogram);
                    return self;
                }
                let most = Histogram::MAX_BINS;
                format!(
                    "it needs a finite, rising range and from 1 to {most} bins, with edges that an \
                     f64 can tell apart"
                )
            }
        };
        let message = format!("cannot keep a histogram of {bins} bins over {range:?}: {complaint}");
        env.reject(ErrorKind::BadArgument, message);
        self
    }

    /// Keeps what is needed to tell any quantile, and makes measures of these: `0.95` gives one
    /// whose name ends in `_p95`.
    #[track_caller]
    fn with_quantiles(self, env: &mut Env, shares: &[f64]) -> Self {
        let values = self.observations(env);
        let complaint = if !shares.iter().all(|it| (0.0..=1.0).contains(it)) {
            "each must be a share from 0 to 1, such as 0.95"
        } else if values.count() > 0 && values.sketch().is_none() {
            TOO_LATE
        } else {
            values.keep_quantiles(shares);
            return self;
        };
        let message = format!("cannot keep the quantiles {shares:?}: {complaint}");
        env.reject(ErrorKind::BadArgument, message);
        self
    }
}

const TOO_LATE: &str = "values have been recorded already, and would be missing; ask during set-up";

/// Something that can be followed over time: a tally, level, counter or zone, or a resource, store
/// or container.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// env.level("stock").with_series(&mut env, 5.0).set(&mut env, 3.0);
/// env.run_until(10.0)?;
/// let (_, series) = &env.figures().series[0];
/// assert!(series.points().eq([(0.0, Some(3.0)), (5.0, Some(3.0))]));
/// # Ok::<(), SimError>(())
/// ```
#[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
pub trait Charted: Copy {
    #[doc(hidden)]
    #[track_caller]
    fn keep_series(self, env: &mut Env, now: f64, step: f64);

    /// From now on, keeps a [`Series`](crate::stats::Series) of the mean over each `step` of time.
    /// Asking again changes nothing.
    #[track_caller]
    fn with_series(self, env: &mut Env, step: f64) -> Self {
        if step > 0.0 && step.is_finite() {
            self.keep_series(env, env.now(), step);
        } else {
            let message = format!("a time series needs a finite step above 0, not {step}");
            env.reject(ErrorKind::BadArgument, message);
        }
        self
    }
}
