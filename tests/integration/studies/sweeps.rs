//! Studies of many scenarios: their streams, their files and their printout.

use std::fs;

use desim_runtime::experiment::StudyErrorKind::BadInput;
use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;
use tempfile::tempdir;

use super::{Noise, assert_refused, noise, values};

/// The second replication fails if the shift is 1, and every one if it is 2.
fn brittle() -> Study<'static, Noise> {
    let study = Study::new(|env, it: &Noise| {
        let shift = it.shift;
        env.measure("x", move |_| 10.0 * shift);
        if shift == 2.0 || shift == 1.0 && env.replication() == 2 {
            env.call_after(1.0, |env| _ = env.timer(-1.0));
        }
    });
    study.replications(3)
}

#[test]
fn independent_scenarios_err_apart_and_keep_their_streams_in_any_study() {
    let study = || Study::new(noise).replications(1).independent();
    let results = study().sweep("shift", 0..400).run().unwrap();
    let error =
        |shift| values(&results, &format!("shift={shift}"), "x")[0].unwrap() - f64::from(shift);
    let errors: Summary = (0..400).map(error).collect();
    // They are standard normal. Each tolerance is four standard errors.
    assert!(errors.mean().unwrap().abs() < 0.2 && (errors.sd().unwrap() - 1.0).abs() < 0.15);

    let alone = study().sweep("shift", [7]).rerun("shift=7", 1).unwrap();
    assert_eq!(alone[0]["x"], values(&results, "shift=7", "x")[0]);
    let branching = Study::branching(noise, &["shift"], |_, (), _| ());
    assert_refused(branching.independent().run(), BadInput, "--independent");
}

#[test]
fn a_scenario_is_rerun_by_its_number_or_its_words_in_any_order() {
    let study = Study::new(noise)
        .sweep("shift", 0..20)
        .sweep("spread", [1, 2]);
    let rerun = |name| study.rerun(name, 1).map(|it| it[0]["x"]);
    for (name, same) in [
        ("base", "shift=0 spread=1"),
        ("4", "shift=1 spread=2"),
        ("spread=2 shift=5", "shift=5 spread=2"),
    ] {
        assert_eq!(rerun(name).unwrap(), rerun(same).unwrap());
    }
    assert_refused(rerun("41"), BadInput, "and 28 more");
}

#[test]
fn every_parameter_has_a_column_whose_text_stays_text() {
    #[derive(Default, Parameters)]
    struct Mixed {
        offset: f64,
        is_open: bool,
        scenario: String,
    }
    let folder = tempdir().unwrap();
    let study = Study::new(|_, _: &Mixed| ()).set("scenario", "=1+1");
    study
        .sweep("offset", [-1.5])
        .out(folder.path())
        .run()
        .unwrap();
    assert_eq!(
        fs::read_to_string(folder.path().join("scenarios.csv")).unwrap(),
        "scenario,replications,failed,offset,is_open,parameter scenario\n\
         base,10,0,0,false,'=1+1\n\
         offset=-1.5,10,0,-1.5,false,'=1+1\n"
    );
}

#[test]
fn a_row_of_survivors_says_how_many_runs_failed() {
    let folder = tempdir().unwrap();
    brittle()
        .sweep("shift", 0..3)
        .out(folder.path())
        .run()
        .unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (header, rest) = (
        "scenario,measure,n,mean,sd,low,high,failed\n",
        "shift=1,x,2,10,0,10,10,1\nshift=2,,0,,,,,3\n",
    );
    assert_eq!(
        read("summary.csv"),
        [header, "shift=0,x,3,0,0,0,0,0\n", rest].concat()
    );
    assert_eq!(read("differences.csv"), [header, rest].concat());
    assert!(read("scenarios.csv").ends_with("\nshift=1,3,1,1,1\nshift=2,3,3,2,1\n"));
}

#[test]
fn many_scenarios_print_the_lowest_and_highest_of_those_that_did_not_fail() {
    let study = brittle().sweep("shift", -40..=2);
    let results = study.run().unwrap();
    let table = results.to_string();
    let lines: Vec<_> = table
        .lines()
        .map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    let expected = [
        "Of 43 scenarios",
        "measure mean ± 95% scenario",
        "x lowest -400 0 shift=-40",
        "highest 0 0 shift=0",
        "FAILED: 4 replications in 2 scenarios, which the ranking leaves out.",
    ];
    assert_eq!(lines[6..], expected, "{table}");
    assert_eq!(format!("{results:#}").matches("\nshift=").count(), 43);
}

#[test]
fn many_scenarios_keep_series_from_fewer_replications() {
    let study = Study::new(|env, _: &Noise| env.tally("x").with_series(env, 1.0).record(env, 1.0));
    let results = study
        .sweep("shift", 0..2_000)
        .replications(6)
        .run()
        .unwrap();
    assert_eq!(results.base().series[0].runs, 5);
}
