//! The plain accumulators agree with working from the whole list, however they are merged.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::stats::{Figures, Histogram, Kind, Measure, Mismatch, Observations, Quantiles, Summary};

fn observed(values: &[f64]) -> Observations {
    let mut observed = Observations::default();
    observed.keep_quantiles(&[]);
    observed.keep_histogram(Histogram::new(-10.0..30.0, 8).unwrap());
    for &value in values {
        observed.record(value);
    }
    observed
}

fn sketch(values: &[f64]) -> Quantiles {
    let mut sketch = Quantiles::default();
    for &value in values {
        sketch.record(value);
    }
    sketch
}

proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn two_parts_merge_to_the_whole(
        first in vec(prop_oneof![-40.0..40.0, 1e-4..1e5, Just(0.0)], 0..30),
        second in vec(-40.0..40.0, 2..30),
        percent in 0..=100_usize,
    ) {
        let mut merged = observed(&first);
        merged.merge(&observed(&second)).unwrap();
        let mut all = [first, second].concat();
        all.sort_by(f64::total_cmp);
        let count = all.len() as f64;
        let mean = all.iter().sum::<f64>() / count;
        let variance = all.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        prop_assert!((merged.mean().unwrap() - mean).abs() < 1e-9);
        prop_assert!((merged.variance().unwrap() / variance - 1.0).abs() < 1e-9);
        prop_assert_eq!((merged.min(), merged.max()), (all.first().copied(), all.last().copied()));

        let histogram = merged.histogram().unwrap();
        prop_assert_eq!(histogram.count(), merged.count());
        for (bin, &count) in histogram.counts.iter().enumerate() {
            let low = -10.0 + 5.0 * bin as f64;
            let inside = all.iter().filter(|&it| (low..low + 5.0).contains(it));
            prop_assert_eq!(inside.count() as u64, count);
        }

        let exact = all[(all.len() * percent).div_ceil(100).max(1) - 1];
        let found = merged.quantile(percent as f64 / 100.0).unwrap();
        prop_assert!((found - exact).abs() <= 0.004 * exact.abs(), "{} {}", found, exact);
    }

    #[test]
    fn a_sketch_is_the_same_in_any_order(
        mut values in vec(proptest::num::f64::NORMAL | proptest::num::f64::SUBNORMAL | proptest::num::f64::NEGATIVE | proptest::num::f64::POSITIVE, 4..20),
    ) {
        let whole = sketch(&values);
        values.reverse();
        let mut merged = sketch(&values[..2]);
        merged.merge(&sketch(&values[2..]));
        prop_assert_eq!(merged, whole);
    }
}

#[test]
fn the_spread_of_large_close_values_is_kept() {
    let summary: Summary = [1.0, 2.0, 3.0].iter().map(|it| 1e12 + it).collect();
    assert_eq!(summary.sd(), Some(1.0));
    let constant: Summary = [0.1; 1_000].into_iter().collect();
    assert_eq!((constant.mean(), constant.sd()), (Some(0.1), Some(0.0)));
}

#[test]
fn small_whole_numbers_have_exact_quantiles() {
    let values: Vec<_> = (1..=200).map(f64::from).collect();
    let sketch = sketch(&values);
    assert!(
        values
            .iter()
            .all(|&it| sketch.quantile(it / 200.0) == Some(it))
    );
    assert_eq!(sketch.quantile(0.0), Some(1.0));
    assert_eq!(Quantiles::default().quantile(0.5), None);
}

#[test]
fn a_sketch_merges_prints_and_saves_only_the_counters_in_use() {
    let mut merged = sketch(&[0.0, 9.0]);
    merged.merge(&sketch(&[0.0]));
    assert_eq!(merged.to_string(), "count 3, p50 0, p95 9");
    assert_eq!(
        format!("{merged:?}"),
        "Quantiles { count: 3, median: Some(0.0), .. }"
    );
    assert!(serde_json::to_string(&merged).unwrap().len() < 100);
}

#[test]
#[should_panic(expected = r#"there is no measure "wiat", only ["size", "wait"]"#)]
fn figures_are_found_by_their_exact_names() {
    let measure = |(name, value): (&str, _)| Measure {
        name: name.to_owned(),
        kind: Kind::Mean,
        value,
        is_headline: false,
    };
    let figures = Figures {
        measures: [("size", None), ("wait", Some(2.0))].map(measure).into(),
        ..Figures::default()
    };
    assert_eq!([figures["size"], figures["wait"]], [None, Some(2.0)]);
    _ = figures["wiat"];
}

#[test]
fn a_value_on_an_edge_goes_into_the_bin_that_starts_there() {
    for bins in 1..60 {
        let mut histogram = Histogram::new(-0.3..0.7, bins).unwrap();
        for bin in 0..=bins {
            histogram.record(histogram.edge(bin));
            histogram.record(histogram.edge(bin).next_down());
        }
        assert_eq!((histogram.below, histogram.above), (1, 1));
        assert_eq!(histogram.counts, vec![2; bins]);
    }
}

#[test]
fn unlike_accumulators_refuse_to_merge() {
    let mut histogram = Histogram::new(0.0..1.0, 2).unwrap();
    assert!(
        histogram
            .merge(&Histogram::new(0.0..2.0, 2).unwrap())
            .is_err()
    );
    let mut plain = Observations::default();
    assert!(plain.merge(&observed(&[1.0])).is_err());
    assert_eq!(plain.to_string(), "count 0, sum 0");
    assert_eq!(
        Mismatch.to_string(),
        "cannot merge statistics whose bins differ"
    );
}
