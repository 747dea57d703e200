//! Huge clocks and tiny delays.

use desim_runtime::prelude::*;
use desim_runtime::simula::hold;

use crate::journal::interrupt_after;

/// The clock moves in steps of an eighth here.
const LATE: f64 = 1e15;

#[process]
fn repeat<W: Yield + Clone + Send + 'static>(env: &mut Env, wait: W, times: u32, gap: f64) {
    for _ in 0..times {
        yield_!(wait.clone());
        yield_!(timeout(gap));
    }
}

#[track_caller]
fn assert_too_coarse(start: f64, set_up: impl FnOnce(&mut Env)) -> SimError {
    let mut env = Env::new().starting_at(start);
    set_up(&mut env);
    let error = env.run_until(2.0 * start.abs()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadTime, "{error}");
    assert!(error.message().contains("too coarse"), "{error}");
    error
}

#[test]
fn what_a_late_clock_can_hold_is_exact() {
    #[process]
    fn napper(env: &mut Env) -> f64 {
        yield_!(timeout(10.0).interruptible())
            .unwrap_err()
            .remaining()
    }

    for start in [LATE, -LATE, -0.0] {
        let mut env = Env::new().starting_at(start);
        let (napper, link) = (env.process(napper()), Processor::new(&mut env, 4.0));
        interrupt_after(&mut env, 2.625, napper);
        assert_eq!(env.run_until(napper).unwrap(), 7.375);
        env.process(repeat(link.work(1.0), 80, 0.125));
        env.run().unwrap();
        assert_eq!(env.now(), start + 32.625);
    }
}

#[test]
fn the_clock_never_reads_minus_zero_and_the_least_delay_moves_it_from_zero() {
    assert!(Env::new().starting_at(-0.0).now().is_sign_positive());
    let mut env = Env::new().starting_at(-1.0);
    env.run_until(-0.0).unwrap();
    assert!(env.now().is_sign_positive());
    env.process(repeat(timeout(5e-324), 3, -0.0));
    env.run().unwrap();
    assert_eq!(env.now(), 3.0 * 5e-324);
}

#[test]
fn a_delay_that_rounding_has_left_over_counts_as_zero_even_in_a_crowd() {
    let left_over = 0.1 + 0.2 - 0.3;
    let mut env = Env::new().starting_at(1.0);
    for _ in 0..1_000 {
        env.process(repeat(timeout(left_over), 1, 0.0));
    }
    env.process(repeat(timeout(left_over), 1_000, 1.0));
    env.run().unwrap();
    assert_eq!(env.now(), 1_001.0);
}

#[test]
fn rare_tiny_draws_are_no_error() {
    fn arrive(env: &mut Env) {
        let gap = env.exp(60.0);
        env.call_after(gap, arrive);
    }
    // One in a thousand is lost.
    let mut env = Env::new().starting_at(LATE);
    arrive(&mut env);
    env.run_until(LATE + 6e6).unwrap();
}

#[test]
fn lost_delays_that_add_up_are_an_error_in_one_instant_or_over_many() {
    for (start, gap) in [(LATE, 0.0), (-LATE, 0.0), (LATE, 1.0)] {
        let error = assert_too_coarse(start, |env| {
            env.process(repeat(timeout(0.01), 100, gap));
        });
        assert_eq!(error.process(), Some("repeat#0"));
        assert_eq!(error.location().0, file!());
        assert!(error.message().contains("steps of 0.125"), "{error}");
    }
    // In a queue, each loses only one.
    assert_too_coarse(LATE, |env| {
        let lathe = Resource::new(env, 1);
        for _ in 0..200 {
            env.process(repeat(lathe.request().work(0.01), 1, 1.0));
        }
    });
    // However much time has passed without a loss.
    assert_too_coarse(0.6 * LATE, |env| {
        let late = |env: &mut Env| _ = env.process(repeat(timeout(0.05), 5_000, 1.0));
        env.call_after(0.4 * LATE, late);
    });
}

#[test]
fn no_whole_delay_may_be_lost_and_none_may_overflow() {
    let mut env = Env::new().starting_at(2_f64.powi(53) - 2.0);
    env.process(repeat(timeout(1.0), 3, 0.0));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.time()),
        (ErrorKind::BadTime, 2_f64.powi(53))
    );

    let mut env = Env::new();
    env.process(repeat(timeout(1e308), 2, 0.0));
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::BadTime, 1e308));
    assert!(error.message().contains("past the largest"), "{error}");
}

#[test]
fn every_kind_of_delay_is_counted() {
    fn call(env: &mut Env) {
        env.call_after(0.01, call);
    }
    fn arrive(env: &mut Env) {
        let gap = env.time_to_arrival(&RateTable::new([(0.0, 1e3)]).unwrap());
        env.call_after(gap, arrive);
    }
    let tiny = || Dist::exp(1e-3);
    let set_ups: [&dyn Fn(&mut Env); 9] = [
        &call,
        &arrive,
        &|env| _ = env.process(repeat(hold(0.01), 100, 1.0)),
        &|env| {
            let link = Processor::new(env, 100.0);
            env.process(repeat(link.work(1.0), 100, 1.0));
        },
        &|env| {
            let lathe = Resource::new(env, 1);
            env.process(repeat(lathe.request().work(0.01), 100, 1.0));
        },
        &|env| {
            let oven = Batcher::new(env, 5, 0.01);
            env.process(repeat(oven.join(()), 100, 1.0));
            env.process(repeat(oven.get(), 100, 0.0));
        },
        &|env| _ = Resource::new(env, 1).with_down_times(env, DownTimes::random(tiny(), tiny())),
        &|env| {
            let times = DownTimes::listed([(0.0, 1e-3)]).unwrap().repeating(2e-3);
            Resource::new(env, 1).with_down_times(env, times.unwrap());
        },
        &|env| {
            let rota = Shifts::new([(0.0, 1), (1e-3, 2)]).unwrap().repeating(2e-3);
            Resource::new(env, 0).with_shifts(env, rota.unwrap());
        },
    ];
    for set_up in set_ups {
        assert_too_coarse(LATE, set_up);
    }
}

#[test]
fn a_loop_of_delays_too_small_to_add_up_is_told_why_its_clock_is_stuck() {
    let mut env = Env::new().starting_at(5.0);
    env.limit_steps_per_instant(100);
    env.process(repeat(timeout(1e-30), u32::MAX, 0.0));
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Spinning);
    assert!(error.message().contains("lost in rounding"), "{error}");
}

#[test]
fn leftovers_that_lie_side_by_side_do_not_add_up() {
    // Ten slices of 0.1 leave this much of 1, which is a third of a step at time 3.
    let leftover = (0..10).fold(1.0, |left, _| left - 0.1);
    #[process]
    fn foreman(env: &mut Env, leftover: f64) {
        yield_!(timeout(3.0));
        yield_!(all_of([(); 100].map(|()| env.timer(leftover))));
    }
    let mut env = Env::new();
    env.process(foreman(leftover));
    env.run().unwrap();
    assert_eq!(env.now(), 3.0);

    let mut env = Env::new();
    for _ in 0..100 {
        env.call_after(3.0, move |env| _ = env.call_after(leftover, |_| {}));
    }
    env.run().unwrap();
    assert_eq!(env.now(), 3.0);
}
