//! The life cycle of processes and events, entry by entry.

use desim_runtime::prelude::*;

use crate::journal::Journal;

/// For each step: its time, and what was noted in it.
fn steps(env: &mut Env, log: Journal) -> Vec<(f64, String)> {
    let mut steps = Vec::new();
    while env.step().unwrap() {
        steps.push((env.now(), log.take(env)));
    }
    steps
}

fn expect(steps: &[(f64, &str)]) -> Vec<(f64, String)> {
    steps.iter().map(|it| (it.0, it.1.to_owned())).collect()
}

#[test]
fn two_timeouts_take_four_entries() {
    #[process]
    fn job(env: &mut Env, log: Journal) {
        log.note(env, "start");
        yield_!(timeout(100.0));
        log.note(env, "middle");
        yield_!(timeout(200.0));
        log.note(env, "end");
    }

    let (mut env, log) = Journal::start();
    env.process(job(log));
    let expected = [
        (0.0, "start@0"),
        (100.0, "middle@100"),
        (300.0, "end@300"),
        (300.0, ""),
    ];
    assert_eq!(steps(&mut env, log), expect(&expected));
}

#[test]
fn a_step_and_its_sub_step_take_six_entries() {
    #[process]
    fn main_step(env: &mut Env, log: Journal) {
        log.note(env, "main");
        yield_!(timeout(100.0));
        let sub = env.process(sub_step(log));
        log.note(env, "created");
        yield_!(sub);
        log.note(env, "joined");
    }

    #[process]
    fn sub_step(env: &mut Env, log: Journal) {
        log.note(env, "sub");
        yield_!(timeout(200.0));
        log.note(env, "sub-ends");
    }

    let (mut env, log) = Journal::start();
    env.process(main_step(log));
    let expected = [
        (0.0, "main@0"),
        (100.0, "created@100"),
        (100.0, "sub@100"),
        (300.0, "sub-ends@300"),
        (300.0, "joined@300"),
        (300.0, ""),
    ];
    assert_eq!(steps(&mut env, log), expect(&expected));
}

#[test]
fn the_bell_logs_before_its_pupils_and_nothing_runs_at_the_limit() {
    #[process]
    fn pupil(env: &mut Env, log: Journal, name: &'static str, slot: Shared<Event>) {
        loop {
            yield_!(env[slot]);
            log.note(env, name);
        }
    }

    #[process]
    fn bell(env: &mut Env, log: Journal, slot: Shared<Event>) {
        loop {
            yield_!(timeout(45.0));
            env[slot].succeed(env, ());
            env[slot] = env.event();
            log.note(env, "bell");
        }
    }

    for (limit, rings) in [(200.0, &[45, 90, 135, 180][..]), (180.0, &[45, 90, 135])] {
        let (mut env, log) = Journal::start();
        let first = env.event();
        let slot = env.shared(first);
        for name in ["p1", "p2", "p3"] {
            env.process(pupil(log, name, slot));
        }
        env.process(bell(log, slot));
        env.run_until(limit).unwrap();
        let ring = |t| format!("bell@{t} p1@{t} p2@{t} p3@{t}");
        let expected: Vec<_> = rings.iter().map(ring).collect();
        assert_eq!(log.take(&mut env), expected.join(" "));
        assert_eq!(env.now(), limit);
    }
}

#[test]
fn a_shadowed_local_comes_back_after_its_block() {
    #[process]
    fn shadow(env: &mut Env, log: Journal) {
        let x = 1;
        {
            let x = 2;
            yield_!(timeout(1.0));
            log.note(env, x);
        }
        log.note(env, x);
    }

    let (mut env, log) = Journal::start();
    env.process(shadow(log));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "2@1 1@1");
}
