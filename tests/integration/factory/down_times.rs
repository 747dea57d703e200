use desim_runtime::factory::{Equipment, Source, State};
use desim_runtime::prelude::*;

use super::{build, job, run, station};

fn down(equipment: Equipment, windows: &[(f64, f64)]) -> Equipment {
    equipment.down(
        State::UnscheduledDown,
        DownTimes::listed(windows.iter().copied()).unwrap(),
    )
}

#[test]
fn a_portion_keeps_its_remaining_time_and_coming_up_pulls() {
    let plant = station(|it| down(it.ports(2).channels(2), &[(4.0, 24.0)]));
    let run = run(plant
        .job(job("a", 10.0))
        .job(job("b", 1.0).release_at(6.0))
        .stop_at(100.0));
    assert_eq!(run.steps("b"), [("M", [6.0, 24.0, 24.0, 25.0, 25.0])]);
    assert_eq!(run.end("a").1, 30.0);
    assert_eq!(run.states("M"), [10.0, 70.0, 0.0, 0.0, 20.0, 0.0]);
}

#[test]
fn a_window_includes_its_start_and_has_no_gap_before_the_next() {
    let later = DownTimes::listed([(30.0, 40.0)]).unwrap();
    let plant = station(|it| {
        down(it, &[(0.0, 5.0), (10.0, 20.0), (20.0, 30.0)]).down(State::Engineering, later)
    });
    let run = run(plant.job(job("a", 5.0)).job(job("b", 5.0)));
    assert_eq!(run.steps("a"), [("M", [0.0, 5.0, 5.0, 10.0, 10.0])]);
    assert_eq!(run.steps("b"), [("M", [0.0, 40.0, 40.0, 45.0, 45.0])]);
}

#[test]
fn overlapping_down_times_count_once_and_give_the_ratios() {
    let windows = [
        (State::Engineering, (10.0, 30.0)),
        (State::ScheduledDown, (20.0, 50.0)),
        (State::UnscheduledDown, (35.0, 70.0)),
        (State::NonScheduled, (60.0, 85.0)),
    ];
    let add = |it: Equipment, (state, window)| it.down(state, DownTimes::listed([window]).unwrap());
    let run = run(station(|it| windows.into_iter().fold(it, add))
        .job(job("a", 14.0))
        .stop_at(100.0));
    assert_eq!(run.states("M"), [14.0, 11.0, 10.0, 15.0, 25.0, 25.0]);
    let figures = run.env.figures();
    assert_eq!(
        (figures["M_availability"], figures["M_efficiency"]),
        (Some(0.35), Some(0.4))
    );
}

#[test]
fn a_batch_that_falls_due_while_down_fills_up_and_starts_on_coming_up() {
    let plant = station(|it| down(it.batch(3, 10.0), &[(5.0, 50.0)])).job(job("a", 1.0));
    let plant = plant.job(job("b", 1.0).release_at(20.0));
    assert_eq!(run(plant.clone()).endings(), [("a", 51.0), ("b", 51.0)]);
    // One has queued, and the other arrives in the very instant.
    for time in [30.0, 50.0] {
        let third = job("c", 1.0).release_at(time);
        let fourth = job("d", 1.0).release_at(50.0);
        assert_eq!(
            run(plant.clone().job(third).job(fourth)).endings(),
            [("a", 51.0), ("b", 51.0), ("c", 51.0), ("d", 62.0)]
        );
    }
}

#[test]
fn a_pipelines_first_step_pauses_too() {
    let plant = station(|it| down(it.pipelined(10.0).ports(2), &[(5.0, 8.0)]));
    assert_eq!(
        run(plant.job(job("a", 20.0)).job(job("b", 20.0))).endings(),
        [("a", 23.0), ("b", 33.0)]
    );
}

#[test]
fn wear_counts_only_the_time_spent_processing() {
    let wear = DownTimes::random(Dist::constant(15.0), Dist::constant(100.0)).by_busy_time();
    let plant = station(|it| it.down(State::UnscheduledDown, wear)).job(job("a", 10.0));
    assert_eq!(
        run(plant.job(job("b", 25.0).release_at(50.0))).endings(),
        [("a", 10.0), ("b", 275.0)]
    );
}

#[test]
fn wear_that_falls_due_as_a_portion_ends_comes_before_the_next() {
    let wear = DownTimes::listed([(10.0, 15.0)]).unwrap().by_busy_time();
    let plant = station(|it| it.ports(2).down(State::ScheduledDown, wear));
    let run = run(plant.job(job("a", 10.0)).job(job("b", 10.0)));
    assert_eq!(run.end("a").1, 10.0);
    assert_eq!(run.steps("b"), [("M", [0.0, 0.0, 15.0, 25.0, 25.0])]);
}

#[test]
fn a_model_can_take_equipment_down() {
    let mut run = build(station(|it| it).job(job("a", 10.0)));
    let machine = run.factory.machine(&run.env, "M");
    run.env
        .call_after(2.0, move |env| machine.take_down(env, State::ScheduledDown));
    run.env
        .call_after(9.0, move |env| machine.bring_up(env, State::ScheduledDown));
    run.env.run().unwrap();
    assert_eq!(run.endings(), [("a", 17.0)]);
    machine.bring_up(&mut run.env, State::ScheduledDown);
    assert!(
        run.env
            .run()
            .unwrap_err()
            .to_string()
            .contains("`M` was not taken down")
    );
}

/// With exponential times up, a job of length 1 is stretched by the ratio of down time to up time.
#[test]
fn random_breakdowns_cost_their_share_of_the_throughput() {
    let faults = DownTimes::random(Dist::exp(3.0), Dist::exp(1.0));
    let plant = station(|it| it.down(State::UnscheduledDown, faults));
    let source = Source::new(job("a", 1.0), 1.0);
    let figures = run(plant.source(source).stop_at(8_000.0)).env.figures();
    // The standard deviation of each is about 0.006.
    for name in ["throughput", "M_availability"] {
        assert!((figures[name].unwrap() - 0.75).abs() < 0.025, "{figures}");
    }
}
