//! Histograms by value, and the clearing, printing and saving of plain statistics.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stats::*;

fn frequencies(values: impl IntoIterator<Item = f64>) -> Frequencies {
    let mut frequencies = Frequencies::default();
    values.into_iter().for_each(|it| frequencies.record(it));
    frequencies
}

fn capped(rule: MergeRule, values: &[f64]) -> CappedHistogram {
    let mut histogram = CappedHistogram::new(5, rule).unwrap();
    for &value in values {
        histogram.record(value);
    }
    histogram
}

#[test]
fn an_exact_quantile_is_the_least_sample_with_that_share_at_or_below_it() {
    let hundred = frequencies((1..=100).rev().map(|it| f64::from(it) * 1.001));
    for rank in 1..=100 {
        let rank = f64::from(rank);
        assert_eq!(hundred.quantile(rank / 100.0), Some(rank * 1.001));
        assert_eq!(hundred.quantile((rank - 0.9) / 100.0), Some(rank * 1.001));
    }
    assert_eq!(frequencies([]).quantile(0.95), None);
    let mut merged = frequencies([0.0, -2.0]);
    merged.merge(&frequencies([-0.0, 1.0]));
    assert!(merged.buckets().eq([(-2.0, 1), (0.0, 2), (1.0, 1)]));
}

#[test]
fn a_full_histogram_merges_pairs_by_its_rule_for_a_new_value_only() {
    let values = [5.0, 1.0, 1.0, 1.0, 9.0, 11.0, 20.0, 20.0, 0.0];
    assert_eq!(capped(MergeRule::Mean, &values[..8]).buckets().count(), 5);
    for (rule, first, second) in [
        (MergeRule::Accumulate, (5.0, 4), (11.0, 2)),
        (MergeRule::Mean, (2.0, 4), (10.0, 2)),
        (MergeRule::Max, (5.0, 1), (11.0, 1)),
        (MergeRule::Min, (1.0, 3), (9.0, 1)),
    ] {
        assert!(
            capped(rule, &values)
                .buckets()
                .eq([(0.0, 1), first, second, (20.0, 2)])
        );
    }
    assert_eq!(
        capped(MergeRule::Min, &[0.0, -0.0, 2.0]).to_string(),
        "0: 2\n2: 1\n"
    );
    assert_eq!(capped(MergeRule::Min, &[-0.0, 0.0]).buckets().count(), 1);
    assert_eq!(CappedHistogram::new(1, MergeRule::Mean), None);
}

#[test]
fn a_bounded_histogram_has_upper_edges_and_refuses_the_rest() {
    let mut histogram = BoundedHistogram::new(-0.3..=0.7, 10).unwrap();
    for (_, high, _) in histogram.clone().bins() {
        histogram.record(high).unwrap();
    }
    histogram.record(-0.3).unwrap();
    let refusal = histogram.record(0.75).unwrap_err().to_string();
    assert_eq!(
        refusal,
        "0.75 is outside the histogram, which runs from -0.3 to 0.7"
    );
    assert!(histogram.record(f64::NAN).is_err() && histogram.record(-0.31).is_err());
    assert!(
        histogram
            .bins()
            .map(|it| it.2)
            .eq([2, 1, 1, 1, 1, 1, 1, 1, 1, 1])
    );
}

#[test]
fn bounded_histograms_merge() {
    let mut marks = BoundedHistogram::new(0.0..=2.0, 2).unwrap();
    marks.record(1.0).unwrap();
    marks.merge(&marks.clone()).unwrap();
    assert_eq!(
        (marks.count(), &*marks.to_string()),
        (2, "0 to 1: 2\n1 to 2: 0\n")
    );
}

#[test]
fn a_time_average_has_no_range_from_no_time() {
    let mut average = TimeAverage::instant(9.0);
    assert_eq!(average.to_string(), "duration 0");
    average.prolong(9.0, 2.0);
    average.merge(&TimeAverage::instant(1.0));
    assert_eq!(average.to_string(), "duration 2, mean 9, min 9, max 9");
}

fn gauge() -> Gauge {
    let mut gauge = Gauge::default();
    for (time, value) in [(10.0, 4.0), (12.0, 99.0), (12.0, 1.0)] {
        gauge.record(time, value);
    }
    gauge
}

#[test]
fn a_gauge_counts_from_its_first_sample() {
    let mut gauge = gauge();
    assert_eq!(
        gauge.until(16.0).to_string(),
        "duration 6, mean 2, min 1, max 4"
    );
    assert_eq!(gauge.to_string(), gauge.until(12.0).to_string());
    gauge.clear();
    assert_eq!(gauge.until(16.0).mean(), None);
}

#[test]
#[should_panic(expected = "cannot go back from 12 to 11")]
fn a_gauge_refuses_the_past() {
    gauge().record(11.0, 0.0);
}

#[test]
fn a_sum_of_whole_numbers_is_exact() {
    let (mut summary, mut sum) = (Summary::default(), 0.0);
    for value in (0..200).map(|it| f64::from(it * it % 23)) {
        summary.record(value);
        summary.merge(&Summary::from_iter([1.0, value, 2.0]));
        sum += 2.0 * value + 3.0;
        assert_eq!(summary.sum(), sum);
    }
}

#[test]
fn statistics_print_with_a_precision() {
    let summary = Summary::from_iter([2.0, 4.0, 6.0]);
    let expected = "count 3, sum 12.0, mean 4.0, variance 4.0, sd 2.0, min 2.0, max 6.0";
    assert_eq!(format!("{summary:.1}"), expected);
    assert_eq!(Summary::default().to_string(), "count 0, sum 0");
    assert_eq!(frequencies([2.5, 1.0, 2.5]).to_string(), "1: 1\n2.5: 2\n");
    let histogram = Histogram::new(0.0..1.0, 2).unwrap();
    assert_eq!(
        histogram.to_string(),
        "below: 0\n0 to 0.5: 0\n0.5 to 1: 0\nabove: 0\n"
    );
}

/// It comes back equal when it is empty, when it is not, and when it has been cleared.
#[track_caller]
fn assert_saves<T>(empty: &T, record: fn(&mut T, f64), clear: fn(&mut T))
where
    T: Serialize + DeserializeOwned + Clone + PartialEq + Debug,
{
    let restored = |it: &T| serde_json::from_str::<T>(&serde_json::to_string(it).unwrap()).unwrap();
    let mut used = restored(empty);
    assert_eq!(&used, empty);
    for value in [-3.5, 0.0, 0.1, 0.1, 7.0] {
        record(&mut used, value);
    }
    assert!(restored(&used) == used && &used != empty);
    clear(&mut used);
    assert_eq!(&used, empty);
}

#[test]
fn statistics_can_be_saved_restored_and_cleared() {
    assert_saves(&Summary::default(), Summary::record, Summary::clear);
    assert_saves(&Quantiles::default(), Quantiles::record, Quantiles::clear);
    assert_saves(
        &Frequencies::default(),
        Frequencies::record,
        Frequencies::clear,
    );
    assert_saves(&Gauge::default(), |it, x| it.record(x, x), Gauge::clear);
    assert_saves(
        &Histogram::new(0.0..1.0, 3).unwrap(),
        Histogram::record,
        Histogram::clear,
    );
    assert_saves(
        &capped(MergeRule::Max, &[]),
        CappedHistogram::record,
        CappedHistogram::clear,
    );
    let bounded = BoundedHistogram::new(-9.0..=9.0, 3).unwrap();
    assert_saves(
        &bounded,
        |it, x| it.record(x).unwrap(),
        BoundedHistogram::clear,
    );
    let binless = r#"{"low": 0, "high": 1, "counts": [], "below": 0, "above": 0}"#;
    assert!(serde_json::from_str::<Histogram>(binless).is_err());
}
