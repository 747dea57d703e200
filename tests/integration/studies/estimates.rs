//! Intervals, precisions, paired differences, warm-ups and batches.

use desim_runtime::experiment::Precision;
use desim_runtime::experiment::StudyErrorKind::{BadInput, Failed};
use desim_runtime::extend::Kernel;
use desim_runtime::prelude::*;

use super::{Noise, assert_refused, noise, values};

/// Replications give these values, and then always 10. NaN stands for a failure.
fn scripted(script: &'static [f64]) -> Study<'static, ()> {
    Study::new(|env, ()| {
        let place = usize::try_from(env.replication()).unwrap() - 1;
        let value = script.get(place).copied().unwrap_or(10.0);
        env.measure("x", move |_| value);
        env.measure("same", |_| 1.0);
        env.measure("steady", move |_| 1.0 + value / 1e3);
        if value.is_nan() {
            Err("no luck")
        } else {
            Ok(())
        }
    })
}

/// The clock, as a level that steps at whole times until `top`.
#[process]
fn climb(env: &mut Env, height: Level, top: f64) {
    loop {
        yield_!(timeout(1.0));
        height.set(env, env.now().min(top));
    }
}

fn climbing(top: f64) -> Study<'static, ()> {
    Study::new(move |env, ()| {
        let height = env.level("height").with_series(env, 1.0);
        env.process(climb(height, top));
    })
}

#[test]
fn case_20_a_precision_stops_after_eight_runs() {
    for threads in [1, 2, 7] {
        let study = scripted(&[8.0, 12.0]).threads(threads);
        let results = study
            .precision(Precision::percent("x", 10.0))
            .run()
            .unwrap();
        let x = results.base().measure("x").unwrap().summary;
        assert_eq!((results.base().runs, x.n), (8, 8));
        assert!((x.mean.unwrap() - 10.0).abs() < 1e-12);
        assert!((x.interval.unwrap().half_width - 0.894).abs() < 5e-4);
        assert!(results.base().missed.is_empty());
    }
}

#[test]
fn a_precision_that_is_missed_says_so() {
    let (wanted, easy) = (
        Precision::percent("x", 10.0),
        Precision::percent("steady", 1.0),
    );
    let study = scripted(&[8.0, 12.0]).max_replications(7);
    let results = study
        .precision(easy)
        .precision(wanted.clone())
        .run()
        .unwrap();
    let x = results.base().measure("x").unwrap().summary;
    assert!((x.interval.unwrap().half_width - 1.068).abs() < 5e-4);
    assert_eq!(results.base().missed, [wanted]);
    assert!(results.to_string().contains("x=10% MISSED"));
}

#[test]
fn a_precision_needs_five_values_and_may_be_absolute() {
    let runs = |script, precision| {
        scripted(script)
            .precision(precision)
            .run()
            .unwrap()
            .base()
            .runs
    };
    assert_eq!(runs(&[10.01], Precision::percent("x", 1.0)), 5);
    assert_eq!(runs(&[10.01, f64::NAN], Precision::percent("x", 1.0)), 6);
    assert_eq!(runs(&[8.0, 12.0], Precision::absolute("x", 1.1)), 7);
}

#[test]
fn what_was_run_beyond_the_stop_leaves_no_trace() {
    let study = |threads| {
        let study = Study::new(|env, ()| {
            env.measure("x", |env| 1e3 + env.replication() as f64);
            if env.replication() > 5 {
                env.counter("late");
                env.reject(ErrorKind::Misuse, "too many");
            }
        });
        study
            .threads(threads)
            .precision(Precision::percent("x", 1.0))
    };
    let results = study(8).run().unwrap();
    assert_eq!(
        (results.base().measures.len(), results.failures().count()),
        (1, 0)
    );
    assert_eq!(results, study(1).run().unwrap());
}

#[test]
fn an_unknown_measure_is_refused() {
    let study = scripted(&[]).precision(Precision::percent("sane", 5.0));
    assert_refused(study.run(), BadInput, "did you mean `same`");
    let study = scripted(&[]).run_length(1.0).suggest_warm_up(&["nothing"]);
    assert_refused(study.run(), BadInput, "there are: same, steady, x");
}

#[test]
fn scenarios_share_random_numbers_and_are_compared_in_pairs() {
    let study = Study::new(noise).scenario("higher", |it| it.shift = 0.01);
    let results = study.replications(20).run().unwrap();
    let higher = results.scenarios[1].measure("x").unwrap();
    let difference = higher.difference.unwrap();
    assert!((difference.mean.unwrap() - 0.01).abs() < 1e-12 && difference.sd.unwrap() < 1e-12);
    assert!(difference.excludes_zero() && higher.summary.sd.unwrap() > 0.5);
    assert_eq!(results.base().measure("x").unwrap().difference, None);
}

#[test]
fn the_table_leaves_out_what_a_scenario_does_not_change() {
    let study = Study::new(noise)
        .scenario("twin", |_| ())
        .scenario("higher", |it| it.shift = 1.0);
    let results = study.run().unwrap();
    let rows = |table: String| table.matches("\n  x ").count();
    assert_eq!(
        (rows(format!("{results}")), rows(format!("{results:#}"))),
        (2, 3)
    );
    assert!(
        results
            .to_string()
            .contains("twin\n  The same as the base in every run: 1 of 1")
    );
}

#[test]
fn the_table_lines_up_wide_letters_and_accents() {
    let study = Study::new(|env, ()| {
        for name in ["受付受付", "cafe\u{301}", "plain"] {
            env.measure(name, |_| 1.0);
        }
    });
    let table = study.run().unwrap().to_string();
    for start in [
        "measure    n",
        "受付受付  10",
        "cafe\u{301}      10",
        "plain     10",
    ] {
        assert!(table.contains(&format!("\n  {start}  ")), "{table}");
    }
}

#[test]
fn failed_and_undefined_runs_are_left_out_and_never_zero() {
    let results = scripted(&[1.0, f64::NAN, 3.0])
        .replications(3)
        .run()
        .unwrap();
    assert_eq!(values(&results, "base", "x"), [Some(1.0), None, Some(3.0)]);
    assert_eq!(results.base().measure("x").unwrap().summary.mean, Some(2.0));
    let failures: Vec<_> = results
        .failures()
        .map(|it| (it.replication, &*it.error))
        .collect();
    assert_eq!(failures, [(2, "no luck")]);

    let single = scripted(&[]).replications(1).run().unwrap();
    let x = single.base().measure("x").unwrap().summary;
    assert_eq!((x.mean, x.sd, x.interval), (Some(10.0), None, None));
}

#[test]
fn a_measure_that_only_some_runs_have_is_undefined_in_the_others() {
    let study = Study::new(|env, ()| {
        let name = ["even", "odd"][usize::from(env.replication() % 2 == 1)];
        env.measure(name, |_| 1.0);
    });
    let results = study.replications(3).threads(3).run().unwrap();
    assert_eq!(results.base().measures[0].name, "odd");
    assert_eq!(values(&results, "base", "even"), [None, Some(1.0), None]);
}

#[test]
fn a_rerun_gives_the_same_bits_as_the_study_and_as_a_plain_env() {
    let study = Study::new(noise).seed(9).sweep("spread", [1, 3]);
    let stored = values(&study.run().unwrap(), "spread=3", "x")[6];
    assert_eq!(study.rerun("spread=3", 7).unwrap()[0]["x"], stored);
    let mut env = Env::new().with_seed(9).with_replication(7);
    assert_eq!(Some(env.normal(0.0, 3.0)), stored);
    assert_refused(scripted(&[f64::NAN]).rerun("base", 1), Failed, "no luck");
}

#[test]
fn the_run_length_counts_from_the_end_of_the_warm_up() {
    let results = climbing(100.0).warm_up(10.0).run_length(4.0).run().unwrap();
    assert_eq!(values(&results, "base", "height"), [Some(11.5); 10]);
    let series = &results.base().series[0];
    assert_eq!(
        (series.runs, series.data.len(), series.data[0]),
        (10, 4, (10.0, Some(10.0)))
    );
}

#[test]
fn a_run_that_stops_in_its_warm_up_has_failed() {
    let study = Study::new(|env, ()| {
        env.call_after(1.0, Env::stop);
    });
    let results = study.warm_up(2.0).replications(1).run().unwrap();
    assert!(results.base().failures[0].error.contains("in its warm-up"));
}

#[test]
fn histograms_are_added_up() {
    let study = Study::new(|env, ()| {
        let value = env.replication() as f64;
        env.tally("x")
            .with_histogram(env, 0.0..6.0, 2)
            .record(env, value);
    });
    let results = study.run().unwrap();
    let histogram = &results.base().histograms[0].data;
    assert_eq!((&histogram.counts[..], histogram.above), (&[2, 3][..], 5));
}

#[test]
fn batches_cut_one_run_and_are_checked_for_correlation() {
    let study = climbing(1e9).warm_up(10.0).run_length(40.0).batches(20);
    let results = study.run().unwrap();
    let expected: Vec<_> = (0..20).map(|it| Some(10.5 + 2.0 * f64::from(it))).collect();
    assert_eq!(values(&results, "base", "height"), expected);
    assert!(results.to_string().contains("Batches are correlated"));
    let series = &results.base().series[0].data;
    assert_eq!((series.len(), series[39]), (40, (49.0, Some(49.0))));
}

#[test]
fn the_suggested_warm_up_ends_where_the_level_does() {
    let suggestion = |top| {
        let results = climbing(top)
            .run_length(1_000.0)
            .suggest_warm_up(&[])
            .run()
            .unwrap();
        results.base().warm_up.clone().unwrap()
    };
    assert_eq!(suggestion(200.0).suggested, Some(200.0));
    let drifting = suggestion(1e9);
    assert_eq!((drifting.suggested, drifting.curves.len()), (None, 1));
}

/// In these replications and no others, a complaint comes at time 1 and a manager is called.
fn complaints(replications: &'static [u64]) -> Study<'static, ()> {
    #[process]
    fn complain(env: &mut Env) {
        yield_!(timeout(1.0));
        env.tally("complaint").record(env, 7.0);
        let manager = Resource::new(env, 1).named(env, "manager");
        with_!(turn = manager.request(), {
            yield_!(turn);
            yield_!(timeout(100.0));
        });
    }
    let study = Study::new(|env, ()| {
        if replications.contains(&env.replication()) {
            env.process(complain());
        }
        if env.replication() == 3 {
            Err("no luck")
        } else {
            Ok(())
        }
    });
    study.run_length(2.0)
}

#[test]
fn a_run_that_never_made_a_tally_or_a_resource_counts_zero_for_it() {
    let results = complaints(&[2]).replications(4).run().unwrap();
    for count in [
        "complaint_count",
        "manager_served",
        "manager_in_service_now",
    ] {
        let expected = [Some(0.0), Some(1.0), None, Some(0.0)];
        assert_eq!(values(&results, "base", count), expected);
    }
    assert_eq!(
        values(&results, "base", "complaint"),
        [None, Some(7.0), None, None]
    );
    assert_eq!(values(&results, "base", "manager_wait_so_far"), [None; 4]);

    let batches = complaints(&[1]).batches(4).run().unwrap();
    assert_eq!(
        values(&batches, "base", "complaint_count"),
        [0.0, 0.0, 1.0, 0.0].map(Some)
    );
}

#[test]
fn a_precision_may_name_a_measure_that_the_first_runs_lack() {
    // With one 1 among n values, the half-width is t / n: 0.296 for 8, and 0.256 for 9.
    for threads in [1, 8] {
        let study = complaints(&[8]).threads(threads);
        let results = study.precision(Precision::absolute("complaint_count", 0.27));
        let results = results.run().unwrap();
        let count = results.base().measure("complaint_count").unwrap().summary;
        assert_eq!((results.base().runs, count.n), (10, 9));
        assert!(results.base().missed.is_empty());
    }
}

#[test]
fn equal_values_meet_a_precision_only_after_a_hundred_and_zeros_no_percentage() {
    let outcome = |script, precision| {
        let study = scripted(script).precision(precision).max_replications(120);
        let results = study.run().unwrap();
        (results.base().runs, results.base().missed.is_empty())
    };
    let (relative, absolute) = (Precision::percent("x", 5.0), Precision::absolute("x", 0.1));
    assert_eq!(outcome(&[], relative.clone()), (100, true));
    assert_eq!(outcome(&[0.0; 120], absolute.clone()), (100, true));
    assert_eq!(outcome(&[0.0; 120], relative), (120, false));
    // An event that the first twenty runs lack.
    assert_eq!(outcome(&[0.0; 20], absolute), (120, false));
}

#[test]
fn errors_of_rounding_make_no_interval_and_no_difference() {
    let study = Study::new(|env, it: &Noise| {
        let arrival = it.shift + env.uniform(0.0..500.0);
        env.measure("patience", move |_| (arrival + 2.1) - arrival);
        env.measure("count", |env| 1e15 + env.replication() as f64);
    });
    let results = study.sweep("shift", [0, 700]).run().unwrap();
    let stored = values(&results, "shift=700", "patience");
    assert!(stored.iter().any(|it| *it != stored[0]));
    let [patience, count] = &results.scenarios[1].measures[..] else {
        panic!("{results}");
    };
    let (own, difference) = (patience.summary, patience.difference.unwrap());
    assert_eq!(own.interval.unwrap().half_width, 0.0);
    assert_eq!((difference.mean, difference.sd), (Some(0.0), Some(0.0)));
    // The deviation of 1 to 10.
    assert!((count.summary.sd.unwrap() - 3.028).abs() < 0.1);
}

#[test]
fn a_build_that_reseeds_or_runs_the_model_is_refused() {
    let study = Study::new(|env, ()| *env = Env::new().with_seed(42));
    assert_refused(study.run(), BadInput, "replaced or seeded afresh");
    let study = Study::new(|env, ()| env.run_until(480.0));
    assert_refused(study.run(), BadInput, "was run while it was being set up");

    let late = Study::new(|env, ()| {
        *env = std::mem::take(env).starting_at(8.0);
        env.measure("end", Env::now);
    });
    let results = late.run_length(2.0).run().unwrap();
    assert_eq!(values(&results, "base", "end"), [Some(10.0); 10]);
}

#[test]
fn chosen_measures_are_the_only_ones_in_the_table() {
    let table = scripted(&[]).measures(&["same"]).run().unwrap().to_string();
    assert!(table.contains("\n  same ") && !table.contains("\n  x "));
    assert_refused(scripted(&[]).measures(&["sane"]).run(), BadInput, "`same`");
}
