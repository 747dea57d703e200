//! Runs that end although shifts or down times go on for ever.

use desim_runtime::prelude::*;

use super::scene::Scene;

/// Closed for the first half of every 10.
fn afternoons() -> Shifts {
    let shifts = Shifts::new([(0.0, 0), (5.0, 1)]);
    shifts.and_then(|it| it.repeating(10.0)).unwrap()
}

fn every(up: f64, down: f64) -> DownTimes {
    DownTimes::random(Dist::constant(up), Dist::constant(down))
}

fn three_jobs() -> (Scene, Resource) {
    let (mut scene, desk) = Scene::with(|env| Resource::new(env, 0).with_shifts(env, afternoons()));
    for (name, at) in [('a', 1.0), ('b', 2.0), ('c', 3.0)] {
        scene.job(name, at, desk.request(), 4.0);
    }
    (scene, desk)
}

#[test]
fn a_run_ends_with_the_last_customer_and_the_next_one_carries_on() {
    let (mut scene, desk) = three_jobs();
    assert_eq!(scene.play(), "a@9 b@13 c@19");
    let record = desk.statistics(&scene.env);
    assert_eq!((scene.env.now(), scene.env.peek()), (19.0, Some(20.0)));
    assert_eq!((record.utilisation, record.overtime), (Some(1.0), 3.0));
    scene.job('d', 41.0, desk.request(), 1.0);
    assert_eq!((scene.play().as_str(), scene.env.now()), ("d@46", 46.0));
}

#[test]
fn every_way_to_run_without_an_end_stops_there() {
    let ways: [fn(&mut Env); 5] = [
        |env| env.run_until(f64::INFINITY).unwrap(),
        |env| RealTime::new(1e-9).strict(false).run(env).unwrap(),
        |env| {
            let mut pace = RealTime::new(1e-9).strict(false);
            pace.run_until(env, f64::INFINITY).unwrap();
        },
        |env| {
            env.run_until(12.0).unwrap();
            *env = env.fork().unwrap();
            env.run().unwrap();
        },
        |env| {
            let never = env.event::<()>();
            let error = env.run_until(never).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unreached);
        },
    ];
    for run in ways {
        let (mut scene, _) = three_jobs();
        run(&mut scene.env);
        assert_eq!(scene.env.now(), 19.0);
    }
}

#[test]
fn a_table_that_is_given_or_replaced_in_mid_run_does_not_prolong_it() {
    let (mut scene, desk) = Scene::with(|env| Resource::new(env, 1));
    for time in [1.0, 2.0] {
        scene.at(time, move |env| _ = desk.with_shifts(env, afternoons()));
    }
    scene.job('a', 3.0, desk.request(), 1.0);
    assert_eq!((scene.play().as_str(), scene.env.now()), ("a@6", 6.0));
}

#[test]
fn paused_work_keeps_the_run_going() {
    for times in [every(3.0, 2.0), every(3.0, 2.0).by_busy_time()] {
        let (mut scene, lathe) = Scene::with(|env| Resource::new(env, 1));
        lathe.with_down_times(&mut scene.env, times);
        scene.job('a', 0.0, lathe.request(), 7.0);
        assert_eq!((scene.play().as_str(), scene.env.now()), ("a@11", 11.0));
    }
}

#[test]
fn an_eviction_keeps_the_run_going_if_a_process_will_hear_of_it() {
    let on_call = |env: &mut Env| {
        let desk = Resource::priority(env, 0).evicting(env);
        desk.with_shifts(env, afternoons())
    };
    let (mut scene, desk) = Scene::with(on_call);
    scene.visit('a', 0.0, desk.request(), f64::INFINITY);
    assert_eq!(scene.play(), "+a@5 !a@10");

    // This one never lets go, so only a more urgent waiter can get in, at the next shift.
    for (priority, notes) in [(-1, "+a@5 b@16"), (1, "+a@5")] {
        let (mut scene, desk) = Scene::with(on_call);
        scene.visit('a', 0.0, desk.request().resuming(), f64::INFINITY);
        scene.job('b', 6.0, desk.request().priority(priority), 1.0);
        assert_eq!(scene.play(), notes);
    }
}

#[test]
fn those_whom_no_shift_can_help_are_left_waiting() {
    let (mut scene, desk) = three_jobs();
    let crane = Resource::new(&mut scene.env, 1);
    crane.take_down(&mut scene.env);
    scene.job('d', 4.0, request_all([desk, crane]), 1.0);
    scene.visit('e', 26.0, desk.request(), f64::INFINITY);
    scene.job('f', 27.0, desk.request(), 1.0);
    assert_eq!(scene.play(), "a@9 b@13 c@19 +e@26");
    assert_eq!((scene.env.now(), desk.queue_len(&scene.env)), (27.0, 2));
}

#[test]
fn a_deadlock_is_reported_though_shifts_go_on() {
    #[process]
    fn both(env: &mut Env, first: Resource, second: Resource) {
        with_!(one = first.request(), {
            yield_!(one);
            yield_!(timeout(1.0));
            yield_!(second.request().work(1.0));
        });
    }

    let mut env = Env::new();
    let [x, y] = [0; 2].map(|_| Resource::new(&mut env, 0).with_shifts(&mut env, afternoons()));
    env.process(both(x, y));
    env.process(both(y, x));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Deadlock);
    assert_eq!(env.now(), 6.0);
}

/// Some users never let go, so many who wait are never served.
#[test]
fn nothing_would_have_happened_after_a_random_model_ends() {
    for seed in 0..300 {
        let dice = &mut Env::new().with_seed(seed);
        let table = [
            (0.0, dice.uniform(0..3)),
            (3.0, 3),
            (7.0, dice.uniform(0..2)),
        ];
        let shifts = Shifts::new(table).and_then(|it| it.repeating(10.0));
        let make = dice.choose(&[
            Resource::priority as fn(&mut Env, usize) -> _,
            Resource::preemptive,
        ]);
        let has_shifts = dice.chance(0.7);
        let (mut scene, desk) = Scene::with(|env| make(env, if has_shifts { 0 } else { 3 }));
        let faults = DownTimes::random(Dist::exp(9.0), Dist::exp(2.0));
        match dice.uniform(0..4) {
            0 => _ = desk.with_down_times(&mut scene.env, faults),
            1 => _ = desk.with_down_times(&mut scene.env, faults.by_busy_time()),
            2 => _ = desk.with_down_times(&mut scene.env, faults.all_at_once()),
            _ => {}
        }
        if has_shifts {
            desk.with_shifts(&mut scene.env, shifts.unwrap());
        }
        if dice.chance(0.5) {
            desk.evicting(&mut scene.env);
        }
        for name in 'a'..'g' {
            let at = f64::from(dice.uniform(0..12));
            let request = desk.request().units(dice.uniform(1..=2));
            let request = request
                .priority(dice.uniform(0..3))
                .preempt(dice.chance(0.7));
            match dice.uniform(0..5) {
                0 => scene.visit(name, at, request, f64::INFINITY),
                1 => scene.visit(name, at, request.resuming(), f64::INFINITY),
                2 => scene.visit(name, at, request, 2.0),
                _ => scene.job(name, at, request, 4.0),
            }
        }
        scene.play();
        assert_eq!(scene.play_until(scene.env.now() + 100.0), "", "seed {seed}");
    }
}

#[test]
fn a_run_with_a_crowded_schedule_ends_with_its_last_job() {
    let faults = DownTimes::random(Dist::exp(100.0), Dist::exp(1.0));
    let (mut scene, desk) = Scene::with(|env| {
        Resource::new(env, 20_000).with_down_times(env, faults);
        Resource::new(env, 1)
    });
    scene.job('a', 10.0, desk.request(), 20.0);
    assert_eq!((scene.play().as_str(), scene.env.now()), ("a@30", 30.0));
}
