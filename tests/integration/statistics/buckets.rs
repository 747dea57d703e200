//! What the tests beside the accumulators cannot see: whether they allocate.

use desim_runtime::stats::{CappedHistogram, MergeRule};

#[test]
fn a_capped_histogram_keeps_its_size_and_its_mean() {
    let empty = CappedHistogram::new(5, MergeRule::Mean).unwrap();
    let mut histogram = empty.clone();
    let fill = || (0..=1000).for_each(|it| histogram.record(f64::from(it * 37 % 1001)));
    assert_eq!(allocation_counter::measure(fill).count_total, 0);
    let sum: f64 = histogram.buckets().map(|it| it.0 * it.1 as f64).sum();
    assert!((sum - 500_500.0).abs() < 1e-6 && histogram != empty);
}
