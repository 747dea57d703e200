//! The published treatment centre against its authors' results, and the `clinic` example, which
//! repairs it, against theory.

mod model;

use std::collections::HashMap;
use std::process::Command;

use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;

/// The mean and standard error of 2,000 runs of `treat-sim` 3.0.0.
const BASE: [(&str, f64, f64); 16] = [
    ("arrivals", 226.95, 0.35),
    ("triage_wait", 30.90, 0.39),
    ("triage_utilisation", 0.5977, 0.0013),
    ("registration_wait", 103.61, 0.53),
    ("registration_utilisation", 0.8395, 0.0009),
    ("examination_wait", 24.96, 0.20),
    ("examination_utilisation", 0.8511, 0.0006),
    ("non_trauma_treatment_wait", 132.95, 0.58),
    ("non_trauma_treatment_utilisation", 0.8687, 0.0007),
    ("non_trauma_total_time", 227.82, 0.55),
    ("stabilisation_wait", 152.1, 1.7),
    ("stabilisation_utilisation", 0.8392, 0.0026),
    ("trauma_treatment_wait", 17.75, 0.30),
    ("trauma_treatment_utilisation", 0.5018, 0.0023),
    ("trauma_total_time", 291.1, 1.7),
    ("throughput", 163.78, 0.20),
];

/// What differs with two cubicles for non-trauma treatment.
const TWO_CUBICLES: [(&str, f64, f64); 4] = [
    ("non_trauma_treatment_wait", 2.107, 0.021),
    ("non_trauma_treatment_utilisation", 0.6243, 0.0010),
    ("non_trauma_total_time", 185.88, 0.56),
    ("throughput", 195.92, 0.16),
];

#[test]
fn the_faithful_model_matches_its_authors_results() {
    let study = Study::new(model::build).run_length(model::RUN_LENGTH);
    let study = study.sweep("non_trauma_treatment_units", [1, 2]);
    let results = study.replications(1000).run().unwrap();
    let [base, what_if] = &results.scenarios[..] else {
        panic!("there are {} scenarios", results.scenarios.len());
    };
    for row in BASE {
        let changed = TWO_CUBICLES.into_iter().find(|it| it.0 == row.0);
        for (scenario, (name, theirs, error)) in [(base, row), (what_if, changed.unwrap_or(row))] {
            let ours = scenario.measure(name).unwrap().summary;
            let (mean, sd) = (ours.mean.unwrap(), ours.sd.unwrap());
            let tolerance = 4.0 * error.hypot(sd / 1000_f64.sqrt());
            assert_eq!(ours.n, 1000);
            assert!((mean - theirs).abs() < tolerance, "{name}: {mean}");
        }
        let [before, after] = [base, what_if].map(|it| it.measure(row.0).unwrap().values());
        assert_eq!(before.eq(after), changed.is_none(), "{}", row.0);
    }
}

/// Runs an example as a study, and gives each measure's values by replication.
fn study(example: &str, options: &str) -> HashMap<String, Vec<f64>> {
    let folder = format!("{}/{example}{options}", env!("CARGO_TARGET_TMPDIR"));
    _ = std::fs::remove_dir_all(&folder);
    let output = Command::new(env!("CARGO"))
        .args([
            "run",
            "--quiet",
            "--example",
            example,
            "--",
            "--out",
            &folder,
        ])
        .args(options.split(' '))
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    let mut measures = HashMap::<_, Vec<_>>::new();
    for run in read_csv::<Run>(format!("{folder}/runs.csv")).unwrap() {
        assert_eq!(run.scenario, "base");
        measures.entry(run.measure).or_default().extend(run.value);
    }
    measures
}

#[derive(Row)]
struct Run {
    scenario: String,
    measure: String,
    value: Option<f64>,
}

#[test]
fn the_faithful_model_is_a_study_program_too() {
    let runs = study("treat_sim", "--replications 3 --set triage_units=99");
    assert_eq!(runs["triage_wait"], [0.0; 3]);
    assert!(BASE.iter().all(|row| runs[row.0].len() == 3));
}

#[test]
fn the_clinic_shows_the_patients_who_are_still_inside() {
    let runs = study("clinic", "--replications 10");
    assert_eq!(runs["arrivals"].len(), 10);
    for (run, &arrivals) in runs["arrivals"].iter().enumerate() {
        let inside = runs["trauma_unfinished_now"][run] + runs["non_trauma_unfinished_now"][run];
        assert!(inside > 0.0);
        assert_eq!(arrivals, runs["throughput"][run] + inside);
    }
}

#[test]
fn the_clinic_closes_at_midnight_and_does_the_work_that_its_table_implies() {
    let runs = study("clinic", "--replications 200 --run-length 5000");
    assert_eq!(runs["arrivals"], runs["throughput"]);
    let arrivals = 6814.0 / 30.0;
    let busy = |share: f64, mean: f64, units: f64| arrivals * share * mean / (5000.0 * units);
    for (name, expected) in [
        ("arrivals", arrivals),
        ("triage_utilisation", busy(1.0, 3.0, 1.0)),
        ("registration_utilisation", busy(0.88, 5.0, 1.0)),
        ("examination_utilisation", busy(0.88, 16.0, 3.0)),
        ("non_trauma_treatment_utilisation", busy(0.528, 13.3, 1.0)),
        ("stabilisation_utilisation", busy(0.12, 90.0, 2.0)),
        ("trauma_treatment_utilisation", busy(0.12, 30.0, 1.0)),
    ] {
        let summary: Summary = runs[name].iter().copied().collect();
        let (mean, error) = (summary.mean().unwrap(), summary.standard_error().unwrap());
        assert!((mean - expected).abs() < 4.0 * error, "{name}: {mean}");
    }
}
