//! Giving up before the work, and in the middle of it.

use desim_runtime::prelude::*;

use super::scene::Scene;

/// Gives whether it was seen, and when it went.
#[process]
fn patient(env: &mut Env, doctor: Resource, patience: f64, deadline: f64) -> (Option<bool>, f64) {
    let (was_seen, _) = yield_!(doctor.request().work(10.0).patience(patience) | timeout(deadline));
    (was_seen, env.now())
}

const NEVER: f64 = 1e9;

#[test]
fn patience_ends_the_wait_and_never_the_work() {
    let mut env = Env::new();
    let doctor = Resource::new(&mut env, 1);
    let patiences = [5.0, 0.0, 5.0, 10.0, f64::INFINITY];
    let patients = patiences.map(|it| env.process(patient(doctor, it, NEVER)));
    env.run_until(1.0).unwrap();
    for mut env in [env.fork().unwrap(), env] {
        env.run().unwrap();
        let ends = [
            (true, 10.0),
            (false, 0.0),
            (false, 5.0),
            (true, 20.0),
            (true, 30.0),
        ];
        for (patient, (was_seen, time)) in patients.into_iter().zip(ends) {
            assert_eq!(env.run_until(patient).unwrap(), (Some(was_seen), time));
        }
        let record = doctor.statistics(&env);
        assert_eq!((record.finished, record.cut_short, env.now()), (3, 0, 30.0));
        assert_eq!(
            (record.queue.abandoned.sum(), record.queue.balked),
            (5.0, 1)
        );
    }
}

#[test]
fn one_who_has_been_evicted_waits_on() {
    let (mut scene, doctor) = Scene::with(|env| Resource::preemptive(env, 1));
    scene.job('a', 0.0, doctor.request().priority(-1), 1.0);
    let routine = scene.env.process(patient(doctor, 3.0, NEVER));
    scene.job('b', 2.0, doctor.request().priority(-1), 4.0);
    assert_eq!(scene.env.run_until(routine).unwrap(), (Some(true), 15.0));
}

#[test]
fn work_that_loses_a_race_is_not_finished() {
    let mut env = Env::new();
    let doctor = Resource::new(&mut env, 1).named(&mut env, "doctor");
    for deadline in [5.0, 3.0, 15.5] {
        env.process(patient(doctor, 8.0, deadline));
    }
    env.run().unwrap();
    let figures = env.figures();
    for name in ["doctor_cut_short", "doctor_abandoned", "doctor_finished"] {
        assert_eq!(figures[name], Some(1.0), "{name}");
        assert!(figures.find(name).unwrap().is_headline);
    }
    assert_eq!(env.now(), 15.0);
}

#[test]
fn a_patience_below_zero_is_refused() {
    let mut env = Env::new();
    let doctor = Resource::new(&mut env, 1);
    env.process(patient(doctor, -1.0, NEVER));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.location().0),
        (ErrorKind::BadTime, file!())
    );
}

#[test]
fn patience_and_breaks_allocate_nothing_once_warm() {
    let mut env = Env::new();
    let doctor = Resource::new(&mut env, 1);
    let round = |env: &mut Env| {
        for patience in [1.0, 1.0, 20.0] {
            env.process(patient(doctor, patience, NEVER)).discard(env);
        }
        let now = env.now();
        env.process(super::breaks::rest(doctor, now, 2.0))
            .discard(env);
        env.run().unwrap();
    };
    (0..10).for_each(|_| round(&mut env));
    let used = allocation_counter::measure(|| (0..100).for_each(|_| round(&mut env)));
    assert_eq!((used.count_total, env.now()), (0, 110.0 * 22.0));
}
