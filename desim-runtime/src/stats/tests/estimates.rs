//! Intervals, paired differences, batch means and MSER-5, on values that can be worked by hand.

use crate::stats::{Interval, Summary, batch_means, mser5, paired_differences, student_t};

/// The expected values are `SciPy`'s `t.ppf`.
#[test]
fn students_t() {
    let table = [
        (0.95, 1, 12.706_204_736),
        (0.95, 2, 4.302_652_730),
        (0.95, 9, 2.262_157_163),
        (0.5, 30, 0.682_755_693),
        (0.99, 4, 4.604_094_871),
        (0.95, 999, 1.962_341_461),
        (0.95, 1_000, 1.962_339_081),
        (0.999, 1_000, 3.300_282_648),
        (0.95, 1_000_000, 1.959_966_357),
        (0.95, 1_000_000_000, 1.959_963_987),
    ];
    for (confidence, degrees, expected) in table {
        let found = student_t(confidence, degrees);
        assert!(
            (found / expected - 1.0_f64).abs() < 1e-8,
            "{degrees}: {found}"
        );
    }
}

/// The expected value is the root of `mpmath`'s incomplete beta function.
#[test]
fn students_t_is_sharp_where_the_expansion_takes_over() {
    assert!((student_t(0.95, 1_000) - 1.962_339_080_826_4).abs() < 1e-11);
}

#[test]
fn an_interval_has_both_its_ends() {
    let (mean, half_width) = (8.0, 2.0);
    let interval = Interval { mean, half_width };
    assert_eq!((interval.low(), interval.high()), (6.0, 10.0));
    assert_eq!(
        [5.9, 6.0, 10.0, 10.1].map(|it| interval.contains(it)),
        [false, true, true, false]
    );
}

/// With one degree of freedom t is `cot(π × tail)`, and with two `c √(2 / (1 - c²))`.
#[test]
fn students_t_far_out_in_the_tail() {
    let (rest, confidence) = (0.5_f64.powi(53), 1.0_f64.next_down());
    for (degrees, expected) in [
        (1, std::f64::consts::FRAC_2_PI / rest),
        (2, rest.recip().sqrt()),
    ] {
        assert!((student_t(confidence, degrees) / expected - 1.0).abs() < 1e-8);
    }
}

#[test]
fn an_interval_needs_two_values_and_narrows_with_more() {
    let half_width = |runs| {
        let values = [8.0, 12.0].into_iter().chain(std::iter::repeat(10.0));
        let interval = values.take(runs).collect::<Summary>().interval(0.95)?;
        Some((interval.half_width * 1_000.0).round())
    };
    assert_eq!(
        [0, 1, 7, 8].map(half_width),
        [None, None, Some(1_068.0), Some(894.0)]
    );
}

#[test]
fn a_pair_with_an_undefined_half_is_left_out() {
    let base = [Some(1.0), None, Some(50.0), Some(9.0)];
    let differences = paired_differences(base, [Some(2.0), Some(7.0), Some(53.0), None]);
    assert_eq!((differences.count(), differences.mean()), (2, Some(2.0)));
}

#[test]
fn batches_are_equal_and_say_how_they_are_correlated() {
    let batches = batch_means(&[99.0, 0.0, 2.0, 1.0, 3.0, 3.0, 3.0, 8.0, 0.0], 4).unwrap();
    assert_eq!((batches.dropped, batches.means.mean()), (1, Some(2.5)));
    // The means are 1, 2, 3 and 4.
    assert!((batches.correlation.unwrap() - 1.25 / 5.0).abs() < 1e-12);
    assert_eq!(batch_means(&[1.0, 1.0], 2).unwrap().correlation, None);
    assert_eq!(
        (batch_means(&[1.0], 2), batch_means(&[1.0, 2.0], 1)),
        (None, None)
    );
}

#[test]
fn mser_discards_what_makes_the_rest_look_least_precise() {
    let fives = |means: &[f64]| mser5(&means.iter().flat_map(|&it| [it; 5]).collect::<Vec<_>>());
    let found = fives(&[20.0, 10.0, 1.0, 3.0, 1.0, 3.0, 1.0, 3.0]).unwrap();
    assert_eq!(
        (found.discard, found.is_settled, found.scores.len()),
        (10, true, 5)
    );
    // Six means that are each 1 from their own mean.
    assert!((found.scores[2] - 6.0 / 36.0).abs() < 1e-12);
    assert_eq!(fives(&[5.0; 8]).unwrap().discard, 0);
    assert!(!fives(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap().is_settled);
    assert!(fives(&[1.0; 3]).is_none() && fives(&[1.0; 4]).is_some());
}
