//! Plants that would never end: stuck ones, and those with absurdly short intervals.

use desim_runtime::factory::{Drain, Equipment, Plant, Source, State};
use desim_runtime::prelude::*;

use super::{build, job, run, station};

fn daily(from: f64, to: f64) -> DownTimes {
    let once = DownTimes::listed([(from, to)]).unwrap();
    once.repeating(24.0).unwrap()
}

fn stuck() -> Plant {
    let plant = station(Equipment::disabled).job(job("a", 1.0));
    plant.stop_when_empty(0.0)
}

/// Calls itself once in each unit of time, until `end`.
fn tick(env: &mut Env, end: f64) {
    if env.now() < end {
        env.call_after(1.0, move |env| tick(env, end));
    }
}

#[test]
fn a_stuck_plant_beside_an_endless_process_is_an_error() {
    let mut run = build(stuck());
    tick(&mut run.env, f64::INFINITY);
    let error = run.env.run().unwrap_err();
    let words = "no job has moved since time 0, and other processes keep the run going";
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind(), ErrorKind::Misuse);
}

#[test]
fn calendars_that_cover_all_time_are_an_error() {
    let plant = station(|it| {
        it.down(State::Engineering, daily(0.0, 8.0))
            .down(State::NonScheduled, daily(8.0, 24.0))
    });
    let mut run = build(plant.job(job("a", 1.0)).stop_when_empty(0.0));
    let error = run.env.run().unwrap_err().to_string();
    assert!(
        error.contains("down times of `M` leave it no time"),
        "{error}"
    );
}

#[test]
fn watching_a_stuck_plant_does_not_move_the_clock() {
    let mut run = build(stuck());
    let far = run.env.timer(1e6);
    run.env.call_after(7.0, move |env| assert!(far.cancel(env)));
    tick(&mut run.env, 50.0);
    run.env.run().unwrap();
    assert_eq!(run.env.now(), 50.0);
}

#[test]
fn shifts_that_nobody_waits_for_do_not_keep_a_stuck_plant_running() {
    let mut run = build(stuck());
    let shifts = Shifts::new([(0.0, 0), (5.0, 1)]).unwrap();
    let clerk = Resource::new(&mut run.env, 0);
    clerk.with_shifts(&mut run.env, shifts.repeating(10.0).unwrap());
    run.env.run().unwrap();
    assert_eq!(run.env.now(), 0.0);
}

#[test]
fn two_stuck_plants_stop_in_spite_of_each_others_down_times() {
    let nightly = Equipment::new("X").down(State::NonScheduled, daily(16.0, 24.0));
    let plant = stuck().equipment(nightly);
    let mut run = build(plant.clone().named("east"));
    plant.named("west").build(&mut run.env).unwrap();
    run.env.run().unwrap();
    assert_eq!((run.env.was_stopped(), run.env.now()), (true, 0.0));
}

#[test]
fn intervals_too_short_to_reach_the_end_are_an_error() {
    let flicker = DownTimes::random(Dist::constant(1e-300), Dist::constant(0.0)).by_busy_time();
    let drain = Drain {
        from: 0.0,
        every: 1e-12,
        max_queue_time: 1.0,
        deadline: 1_000.0,
    };
    let flood = Source::new(job("s", 0.0), 1e-300);
    for (plant, culprit) in [
        (station(|it| it.down(State::Engineering, flicker)), "`M`"),
        (station(|it| it).drain(drain), "the drain's check"),
        (station(|it| it.ports(2).channels(2)).source(flood), "`s`"),
    ] {
        let mut env = Env::new();
        plant.job(job("a", 9.0)).build(&mut env).unwrap();
        let error = env.run().unwrap_err().to_string();
        assert!(
            error.contains(&format!("{culprit} repeats every")),
            "{error}"
        );
    }
}

#[test]
fn a_drain_that_began_long_ago_checks_in_step() {
    let drain = Drain {
        from: -1e12 + 3.0,
        every: 10.0,
        max_queue_time: 50.0,
        deadline: 1_000.0,
    };
    let plant = station(|it| it).job(job("a", 20.0)).drain(drain);
    assert_eq!(run(plant).env.now(), 23.0);
}
