//! Huge, tiny and nearly equal values. They are small whole numbers that have been shifted and
//! scaled without rounding, so each figure is known from integer arithmetic.

use crate::stats::*;

/// An offset and a unit. The last is the least subnormal number.
fn forms() -> [(f64, f64); 9] {
    let two = |power: i64| f64::from_bits((1_023 + power).cast_unsigned() << 52);
    [
        (0.0, 1.0),
        (0.0, two(1_020)),
        (0.0, two(520)),
        (0.0, two(-600)),
        (1e15, 0.125),
        (1e9, two(-23)),
        (-two(1_000), two(950)),
        (two(-950), two(-1_000)),
        (0.0, 5e-324),
    ]
}

/// From -10 to 15. They shift late, which the mean must still follow.
fn wholes() -> impl Iterator<Item = i32> {
    (0..600).map(|it| {
        if it < 200 {
            it * it % 7 - 10
        } else {
            15 - it % 11
        }
    })
}

/// Allows for rounding the figure itself, and for a little in the part that varies.
#[track_caller]
fn assert_is(found: Option<f64>, offset: f64, part: f64) {
    let (found, expected) = (found.unwrap(), offset + part);
    let is_near = (found - expected).abs() <= 1e-12 * part.abs();
    assert!(
        found == expected || is_near,
        "{found:e} is not {expected:e}"
    );
}

#[test]
fn a_summary_is_right_whether_it_is_recorded_or_merged() {
    let (sum, squares) = (
        wholes().sum::<i32>(),
        wholes().map(|it| it * it).sum::<i32>(),
    );
    let (mean, variance) = (
        f64::from(sum) / 600.0,
        f64::from(600 * squares - sum * sum) / 600.0 / 599.0,
    );
    for (offset, unit) in forms() {
        let values: Vec<_> = wholes().map(|it| offset + unit * f64::from(it)).collect();
        for size in [1, 7, 250, 600] {
            let mut summary = Summary::default();
            for part in values.chunks(size) {
                summary.merge(&part.iter().copied().collect());
                summary.merge(&Summary::default());
            }
            assert_is(summary.mean(), offset, unit * mean);
            assert_is(summary.sd(), 0.0, unit * variance.sqrt());
            assert_is(summary.variance(), 0.0, unit * variance * unit);
            assert_is(
                summary.standard_error(),
                0.0,
                unit * (variance / 600.0).sqrt(),
            );
            assert_is(
                Some(summary.sum()),
                0.0,
                600.0 * offset + unit * f64::from(sum),
            );
        }
    }
}

#[test]
fn figures_are_right_while_values_grow_through_every_size() {
    let mut size = 1e-320;
    while size < 1e307 {
        // In units of `size`, these have a mean of 4 and a variance of 41.6.
        let values = [1.0, 2.0, 0.0, 3.0, 1.0, 17.0].map(|it| it * size);
        let mut gauge = Gauge::default();
        (0..)
            .zip(values)
            .for_each(|(time, it)| gauge.record(time.into(), it));
        let summary = Summary::from_iter(values);
        assert_is(summary.mean(), 0.0, 4.0 * size);
        assert_is(summary.sd(), 0.0, 41.6_f64.sqrt() * size);
        assert_is(Some(summary.sum()), 0.0, 24.0 * size);
        assert_is(gauge.until(6.0).mean(), 0.0, 4.0 * size);
        assert_is(Some(gauge.until(6.0).area()), 0.0, 24.0 * size);
        size *= 4.0;
    }
}

#[test]
fn close_values_keep_their_area_when_a_much_larger_one_comes() {
    let (mut gauge, size) = (Gauge::default(), 1e-91);
    for (time, value) in [(0.0, 1.0), (1.0, 1.0 + 1e-9), (2.0, 100.0)] {
        gauge.record(time, value * size);
    }
    assert_is(Some(gauge.until(3.0).area()), 0.0, (102.0 + 1e-9) * size);
}

#[test]
fn a_time_average_is_right_on_any_clock() {
    let lasting = |whole: i32| 1 + whole.rem_euclid(3);
    let time: i32 = wholes().map(lasting).sum();
    let mean = f64::from(wholes().map(|it| it * lasting(it)).sum::<i32>()) / f64::from(time);
    for (start, tick) in [(0.0, 1.0), (1e15, 0.125), (0.0, 0.5_f64.powi(500))] {
        for (offset, unit) in forms() {
            let (mut gauge, mut now) = (Gauge::default(), start);
            let mut merged = TimeAverage::default();
            for whole in wholes() {
                let (value, mut alone) = (offset + unit * f64::from(whole), Gauge::default());
                gauge.record(now, value);
                alone.record(now, value);
                now += tick * f64::from(lasting(whole));
                merged.merge(&alone.until(now));
            }
            assert_is(gauge.until(now).mean(), offset, unit * mean);
            assert_is(merged.mean(), 0.0, offset + unit * mean);
        }
    }
}

#[test]
fn equal_values_are_their_own_mean() {
    for value in [0.1, -1e-7, 0.0, f64::MAX, f64::MIN, 5e-324] {
        let (mut gauge, mut summary) = (Gauge::default(), Summary::default());
        gauge.record(0.0, value);
        for time in (1..100).map(|it| f64::from(it) * 0.3) {
            summary.record(value);
            gauge.record(time, value);
            let mut twice = gauge.until(time);
            twice.merge(&gauge.until(time + 0.7));
            assert_eq!(
                [summary.mean(), gauge.until(time).mean(), twice.mean()],
                [Some(value); 3]
            );
            assert_eq!(summary.sd().unwrap_or(0.0), 0.0);
        }
    }
}

#[test]
fn a_value_that_is_not_finite_leaves_no_wrong_figure() {
    let with = |value| {
        let mut merged = Summary::from_iter([1.0]);
        merged.merge(&Summary::from_iter([value, 3.0]));
        let recorded = Summary::from_iter([1.0, value, 3.0]).to_string();
        assert_eq!(merged.to_string(), recorded);
        recorded
    };
    assert_eq!(
        with(f64::INFINITY),
        "count 3, sum inf, mean inf, variance NaN, sd NaN, min 1, max inf"
    );
    assert_eq!(
        with(f64::NAN),
        "count 3, sum NaN, mean NaN, variance NaN, sd NaN, min NaN, max NaN"
    );
    assert_eq!(mser5(&[f64::NAN; 20]), None);
    let mut gauge = Gauge::default();
    gauge.record(0.0, 5.0);
    gauge.record(1.0, 9.0);
    assert_eq!(gauge.until(f64::MAX).mean(), None);
}

#[test]
fn counts_go_beyond_32_bits() {
    let (mut summary, mut sketch) = (Summary::from_iter([1.0, 3.0]), Quantiles::default());
    for it in [1.0, 3.0] {
        sketch.record(it);
    }
    for _ in 0..60 {
        summary.merge(&summary.clone());
        sketch.merge(&sketch.clone());
    }
    summary.record(2.0);
    assert_eq!(
        (summary.count(), summary.mean(), summary.sd()),
        ((1 << 61) + 1, Some(2.0), Some(1.0))
    );
    assert_eq!(
        (sketch.count(), sketch.quantile(0.5), sketch.quantile(0.51)),
        (1 << 61, Some(1.0), Some(3.0))
    );
}

#[test]
fn one_value_among_very_many_equal_ones_gives_the_spread() {
    let mut summary = Summary::from_iter([5.0]);
    summary.merge(&Summary::repeated(8.0, 1 << 60));
    assert_is(summary.sd(), 0.0, 3.0 / f64::from(1 << 30));
}

#[test]
fn a_quantile_of_any_size_is_within_its_bound() {
    let sizes = std::iter::successors(Some(f64::MAX), |it| Some(it / 3e6).filter(|&it| it > 0.0));
    for size in sizes.chain([f64::MIN_POSITIVE, 1.5e-308, 1e-320, 5e-324]) {
        let mut sketch = Quantiles::default();
        let values = [-size, -size * 5e-12, 0.0, size * 5e-12, size];
        for it in values {
            sketch.record(it);
        }
        for (share, exact) in [0.1, 0.3, 0.5, 0.7, 0.9].into_iter().zip(values) {
            let found = sketch.quantile(share).unwrap();
            assert!(
                (found - exact).abs() <= 0.004 * exact.abs(),
                "{found:e} {exact:e}"
            );
        }
    }
}

#[test]
fn a_histogram_needs_edges_that_differ() {
    let mut finest = Histogram::new(1e15..1e15 + 1.0, 8).unwrap();
    (0..8).for_each(|it| finest.record(1e15 + f64::from(it) / 8.0));
    finest.record(f64::INFINITY);
    finest.record(f64::NEG_INFINITY);
    assert_eq!(
        (finest.below, finest.counts, finest.above),
        (1, vec![1; 8], 1)
    );
    for range in [
        1e15..1e15 + 1.0,
        0.0..2e-323,
        f64::MIN..f64::MAX,
        0.0..f64::INFINITY,
        0.0..f64::NAN,
    ] {
        assert_eq!(Histogram::new(range, 9), None);
    }
}

#[test]
fn estimates_do_not_depend_on_the_unit() {
    for (offset, unit) in forms() {
        let fives = |means: &[f64]| -> Vec<_> {
            means
                .iter()
                .flat_map(|it| [offset + unit * it; 5])
                .collect()
        };
        // About their mean of 7/5, neighbours' products add up to 36/25 and squares to 130/25.
        let correlation = batch_means(&fives(&[0.0, 1.0, 1.0, 2.0, 3.0]), 5)
            .unwrap()
            .correlation;
        assert_is(correlation, 0.0, 36.0 / 130.0);
        let warming = fives(&[15.0, 10.0, 1.0, 3.0, 1.0, 3.0, 1.0, 3.0]);
        assert_eq!(mser5(&warming).unwrap().discard, 10);
    }
}

#[test]
fn long_rows_of_zeros_print_as_exponents() {
    let summary = Summary::from_iter([1e-7, 2e300]);
    assert!(summary.to_string().ends_with("min 1e-7, max 2e300"));
    assert!(format!("{summary:.1}").ends_with("min 0.0, max 2.0e300"));
    let values = [0.0, -0.001, 0.000_25, 1e15, 1e16, -1.5e300];
    let measure = |value| Measure {
        name: "x".to_owned(),
        kind: Kind::Mean,
        value: Some(value),
        is_headline: true,
    };
    let figures = Figures {
        measures: values.map(measure).into(),
        ..Figures::default()
    };
    let table = format!("{figures:.3}");
    let texts = [
        "0",
        "-0.001",
        "2.500e-4",
        "1000000000000000",
        "1.000e16",
        "-1.500e300",
    ];
    assert!(table.lines().map(|it| it[1..].trim()).eq(texts), "{table}");
}
