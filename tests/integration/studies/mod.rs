//! Studies as a library. `tools/study-check` tests them as programs.

mod branches;
mod estimates;
mod folders;
mod limits;
mod scenarios;
mod sweeps;
mod tables;

use desim_runtime::experiment::{Results, StudyError, StudyErrorKind};
use desim_runtime::prelude::*;

#[derive(Parameters)]
struct Noise {
    #[param(default = 0.0)]
    shift: f64,
    #[param(default = 1.0, range = 0.0..)]
    spread: f64,
}

fn noise(env: &mut Env, noise: &Noise) {
    let value = env.normal(noise.shift, noise.spread);
    env.measure("x", move |_| value);
}

fn values(results: &Results, scenario: &str, measure: &str) -> Vec<Option<f64>> {
    let scenario = results.scenario(scenario).unwrap();
    scenario.measure(measure).unwrap().values().collect()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, StudyError>, kind: StudyErrorKind, words: &str) {
    let error = outcome.err().expect("it must be refused");
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
}
