//! The ranges that distributions are truncated to.

use std::ops::{Bound, RangeBounds};

use super::error::{InputError, ensure};

/// The least and greatest numbers in a range.
pub(super) fn ends(range: &impl RangeBounds<f64>) -> Result<(f64, f64), InputError> {
    let end = |bound: Bound<&f64>, inwards: fn(f64) -> f64, unbounded| match bound {
        Bound::Included(&end) => end,
        Bound::Excluded(&end) => inwards(end),
        Bound::Unbounded => unbounded,
    };
    let low = end(range.start_bound(), f64::next_up, f64::NEG_INFINITY);
    let high = end(range.end_bound(), f64::next_down, f64::INFINITY);
    ensure!(
        !low.is_nan() && !high.is_nan(),
        "a distribution cannot be truncated at NaN"
    );
    Ok((low, high))
}

pub(super) fn describe(range: &impl RangeBounds<f64>) -> String {
    let end = |bound: Bound<&f64>, unbounded| match bound {
        Bound::Included(&end) | Bound::Excluded(&end) => end,
        Bound::Unbounded => unbounded,
    };
    let low = end(range.start_bound(), f64::NEG_INFINITY);
    format!("from {low} to {}", end(range.end_bound(), f64::INFINITY))
}
