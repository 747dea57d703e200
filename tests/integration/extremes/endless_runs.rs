//! Waiters whom shifts and down times never get anywhere.

use desim_runtime::prelude::*;

use super::wait;

fn on_shift(env: &mut Env, from: f64, to: f64) -> Resource {
    let shifts = Shifts::new([(from, 1), (to, 0)]).unwrap();
    Resource::new(env, 0).with_shifts(env, shifts.repeating(24.0).unwrap())
}

#[test]
fn a_request_for_shifts_that_never_overlap_ends_the_run_with_an_error() {
    let mut env = Env::new();
    let both = [(0.0, 8.0), (9.0, 17.0)].map(|(from, to)| on_shift(&mut env, from, to));
    let starving = env.process(wait(request_all(both).work(1.0)));
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Starved, "{error}");
    assert_eq!(error.processes(), [starving.id()]);

    both[0].set_capacity(&mut env, 1);
    both[1].set_capacity(&mut env, 1);
    env.run().unwrap();
    assert!(!starving.is_alive(&env));
}

#[test]
fn so_does_work_that_always_restarts() {
    let mut env = Env::new();
    let nightly = DownTimes::listed([(8.0, 24.0)]).unwrap().repeating(24.0);
    let lathe = Resource::new(&mut env, 1).with_down_times(&mut env, nightly.unwrap());
    env.process(wait(lathe.request().restarting().work(9.0)));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Starved);
}

#[test]
fn a_quick_table_does_not_use_up_the_time_of_a_slow_one() {
    let mut env = Env::new();
    on_shift(&mut env, 0.0, 8.0);
    // By then the daily one has had 250,000 entries.
    let opening = 125_000.0 * 24.0;
    let season = Shifts::new([(0.0, 0), (opening, 1)]).unwrap();
    let season = season.repeating(2.0 * opening).unwrap();
    let kiln = Resource::new(&mut env, 0).with_shifts(&mut env, season);
    env.process(wait(kiln.request().work(1.0)));
    env.run().unwrap();
    assert_eq!(env.now(), opening + 1.0);
}

#[test]
fn work_that_resumes_is_never_given_up() {
    let mut env = Env::new();
    let lathe = on_shift(&mut env, 0.0, 1.0).evicting(&mut env);
    env.process(wait(lathe.request().work(110_000.0)));
    env.run().unwrap();
    assert_eq!(env.now(), 109_999.0 * 24.0 + 1.0);
}
