//! Scenarios that branch from one warm-up.

use std::sync::atomic::{AtomicUsize, Ordering};

use desim_runtime::experiment::{Precision, Results, StudyErrorKind};
use desim_runtime::prelude::*;

use super::{assert_refused, values};

#[derive(Parameters)]
struct Walk {
    #[param(default = 1.0)]
    step: f64,
    #[param(default = 0.0)]
    start: f64,
}

#[process]
fn walker(env: &mut Env, position: Shared<f64>, step: Shared<f64>) {
    let noise = env.stream("noise");
    loop {
        let next = env[step] + f64::from(noise.uniform(env, -9..=9));
        env[position] += next;
        yield_!(timeout(1.0));
    }
}

fn build(env: &mut Env, walk: &Walk) -> Shared<f64> {
    let (position, step) = (env.shared(walk.start), env.shared(walk.step));
    env.process(walker(position, step));
    env.measure("position", move |env| env[position]);
    step
}

fn change(env: &mut Env, step: Shared<f64>, walk: &Walk) {
    env[step] = walk.step;
}

/// Ten steps of warm-up, and then five.
fn arranged(study: Study<Walk>) -> Study<Walk> {
    let study = study.warm_up(10.0).run_length(5.0).replications(6);
    study.sweep("step", [1, 2, 4]).sweep("start", [0, 100])
}

fn study() -> Study<'static, Walk> {
    arranged(Study::branching(build, &["step"], change))
}

fn positions(results: &Results) -> Vec<Vec<Option<f64>>> {
    let names = results.scenarios.iter().map(|it| &it.name);
    names.map(|it| values(results, it, "position")).collect()
}

#[test]
fn a_branching_parameter_acts_after_the_warm_up_and_any_other_from_the_start() {
    let results = study().run().unwrap();
    let plain = arranged(Study::new(|env, walk| _ = build(env, walk)));
    assert_eq!(positions(&results)[0], positions(&plain.run().unwrap())[0]);
    for (name, gain) in [
        ("step=2 start=0", 5.0),
        ("step=1 start=100", 100.0),
        ("step=4 start=100", 115.0),
    ] {
        let position = results.scenario(name).unwrap().measure("position").unwrap();
        let difference = position.difference.unwrap();
        assert_eq!((difference.mean, difference.sd), (Some(gain), Some(0.0)));
        let rerun = study().rerun(name, 2).unwrap();
        assert_eq!(rerun[0]["position"], values(&results, name, "position")[1]);
    }
    assert!(
        results
            .to_string()
            .contains("warm-up 10, branching on step")
    );
}

#[test]
fn each_warm_up_is_run_once_on_any_number_of_threads_or_shards() {
    let warm_ups = AtomicUsize::new(0);
    let counted = |env: &mut Env, walk: &Walk| {
        // Only the first replication is built for trials as well.
        warm_ups.fetch_add((env.replication() > 1).into(), Ordering::Relaxed);
        Ok::<_, String>(build(env, walk))
    };
    let counted = || arranged(Study::branching(counted, &["step"], change));
    let expected = positions(&study().threads(16).run().unwrap());
    for threads in [1, 3] {
        assert_eq!(
            positions(&counted().threads(threads).run().unwrap()),
            expected
        );
        assert_eq!(warm_ups.swap(0, Ordering::Relaxed), 5 * 2);
    }
    let folder = tempfile::tempdir().unwrap();
    let shared = counted().threads(1).out(folder.path());
    for index in 1..=4 {
        assert!(shared.run_shard(index, 4).unwrap().is_empty());
    }
    assert_eq!(positions(&shared.merge().unwrap()), expected);
    assert_eq!(positions(&Results::open(folder.path()).unwrap()), expected);
    assert_eq!(warm_ups.load(Ordering::Relaxed), 5 * 2);
}

#[test]
fn a_failed_warm_up_fails_its_branches_and_is_tried_again_on_resuming() {
    let (folder, bugs) = (tempfile::tempdir().unwrap(), AtomicUsize::new(1));
    let faulty = |env: &mut Env, walk: &Walk| {
        if env.replication() == 3 && walk.start == 0.0 && bugs.load(Ordering::Relaxed) > 0 {
            env.call_after(2.0, |env| _ = env.timer(-1.0));
        }
        build(env, walk)
    };
    let faulty = arranged(Study::branching(faulty, &["step"], change)).out(folder.path());
    let results = faulty.run().unwrap();
    assert_eq!(results.failures().count(), 3);
    for failure in results.failures() {
        assert!(failure.replication == 3 && failure.scenario.ends_with("start=0"));
        let words = "in the warm-up that it branches from, at time 2";
        assert!(failure.error.starts_with(words), "{}", failure.error);
        let rerun = faulty.rerun(&failure.scenario, 3);
        assert_refused(rerun, StudyErrorKind::Failed, &failure.error);
    }
    bugs.store(0, Ordering::Relaxed);
    let resumed = faulty.replications(8).run().unwrap();
    let expected = study().replications(8).run().unwrap();
    assert_eq!(positions(&resumed), positions(&expected));
}

#[test]
fn a_change_that_fails_spoils_only_its_own_scenario() {
    let fussy = |env: &mut Env, step, walk: &Walk| {
        change(env, step, walk);
        (walk.step != 2.0).then_some(()).ok_or("no twos")
    };
    let results = arranged(Study::branching(build, &["step"], fussy))
        .run()
        .unwrap();
    assert_eq!(results.failures().count(), 2 * 6);
    assert!(results.failures().all(|it| it.error == "no twos"));
    let whole = study().run().unwrap();
    let last = |results| values(results, "step=4 start=0", "position");
    assert_eq!(last(&results), last(&whole));
}

#[test]
fn batches_and_precisions_branch_too() {
    let long = study().run_length(10.0).batches(2).run().unwrap();
    let batches = positions(&long);
    let gains = (0..2).map(|batch| batches[2][batch].unwrap() - batches[0][batch].unwrap());
    assert!(gains.eq([5.0, 10.0]));
    let precise = study().precision(Precision::percent("position", 90.0));
    let (precise, fixed) = (precise.run().unwrap(), study().run().unwrap());
    for (precise, fixed) in positions(&precise).iter().zip(positions(&fixed)) {
        assert_eq!(precise[..5], fixed[..5]);
    }
}

#[test]
fn a_model_that_cannot_fork_and_an_unknown_parameter_are_named() {
    let unique = |env: &mut Env, walk: &Walk| {
        env.shared_no_fork(()).named(env, "ledger");
        build(env, walk)
    };
    let results = Study::branching(unique, &["step"], change).run().unwrap();
    assert_eq!(results.failures().count(), 10);
    assert!(
        results
            .failures()
            .all(|it| it.error.contains("cannot fork ledger"))
    );
    for (on, words) in [(&["stpe"][..], "`stpe`"), (&[], "at least one")] {
        let outcome = Study::branching(build, on, change).run();
        assert_refused(outcome, StudyErrorKind::BadInput, words);
    }
}

#[test]
fn a_deadlocked_replication_is_reported_with_its_explanation() {
    #[process]
    fn grabber(env: &mut Env, first: Resource, second: Resource) {
        with_!(one = first.request(), {
            yield_!(one);
            yield_!(timeout(1.0));
            with_!(other = second.request(), { yield_!(other) });
        });
    }

    let tangle = |env: &mut Env, walk: &Walk| {
        if env.replication() == 2 {
            let [x, y] = ["fork", "knife"].map(|name| Resource::new(env, 1).named(env, name));
            env.process(grabber(x, y));
            env.process(grabber(y, x));
        }
        build(env, walk)
    };
    let plain = Study::new(|env, walk| _ = tangle(env, walk));
    for study in [plain, Study::branching(tangle, &["step"], change)] {
        let results = study.warm_up(3.0).run_length(5.0).run().unwrap();
        let [failure] = results.failures().collect::<Vec<_>>()[..] else {
            panic!("{results}");
        };
        let is_told = |word| failure.error.contains(word);
        assert_eq!(failure.replication, 2);
        assert!(
            ["deadlock", "fork", "knife"].into_iter().all(is_told),
            "{}",
            failure.error
        );
    }
}
