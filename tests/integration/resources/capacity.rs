//! Capacity that changes, by a call or by shifts.

use desim_runtime::prelude::*;

use super::scene::Scene;

#[test]
fn started_work_finishes_after_a_fall() {
    let (mut scene, desk) = Scene::with(|env| Resource::new(env, 2));
    for (name, work) in [('A', 5.0), ('B', 7.0), ('C', 3.0)] {
        scene.job(name, 0.0, desk.request(), work);
    }
    scene.at(2.0, move |env| desk.set_capacity(env, 1));
    assert_eq!(scene.play(), "A@5 B@7 C@10");
    assert_eq!(desk.statistics(&scene.env).overtime, 3.0);
}

#[test]
fn a_fall_evicts_the_newest_user_who_then_resumes_first() {
    for make in [Resource::new, Resource::priority, Resource::preemptive] {
        let (mut scene, desk) = Scene::with(|env| make(env, 2).evicting(env));
        for (name, work) in [('A', 5.0), ('B', 7.0), ('C', 3.0)] {
            scene.job(name, 0.0, desk.request(), work);
        }
        scene.at(2.0, move |env| desk.set_capacity(env, 1));
        assert_eq!(scene.play(), "A@5 B@10 C@13");
        let record = desk.statistics(&scene.env);
        assert_eq!(
            (record.evicted, record.finished, record.overtime),
            (1, 3, 0.0)
        );
    }
}

#[test]
fn a_fall_evicts_the_least_urgent_before_the_newest() {
    let (mut scene, desk) = Scene::with(|env| Resource::priority(env, 2).evicting(env));
    scene.visit('a', 0.0, desk.request().priority(5), 9.0);
    scene.visit('b', 1.0, desk.request().priority(1), 9.0);
    scene.at(2.0, move |env| desk.set_capacity(env, 1));
    assert_eq!(scene.play(), "+a@0 +b@1 !a@2 -b@10");
}

fn closed_at_first() -> (Scene, Resource) {
    let shifts = Shifts::new([(0.0, 0), (5.0, 1), (10.0, 0), (15.0, 1)]).unwrap();
    let (mut scene, desk) = Scene::with(|env| {
        let desk = Resource::new(env, 0).named(env, "desk");
        desk.with_series(env, 5.0).with_shifts(env, shifts)
    });
    for (name, at) in [('a', 1.0), ('b', 2.0), ('c', 3.0)] {
        scene.visit(name, at, desk.request(), 4.0);
    }
    (scene, desk)
}

#[test]
fn work_after_a_shift_counts_as_capacity_and_as_overtime() {
    let (mut scene, desk) = closed_at_first();
    assert_eq!(scene.play(), "+a@5 -a@9 +b@9 -b@13 +c@15 -c@19");
    let (record, figures) = (desk.statistics(&scene.env), scene.env.figures());
    assert_eq!((record.utilisation, record.overtime), (Some(1.0), 3.0));
    assert_eq!((record.capacity.area(), record.idle_time), (12.0, 0.0));
    assert_eq!(figures["desk_utilisation"], Some(1.0));
    assert_eq!(figures["desk_overtime"], Some(3.0));
    let series = figures.series.iter().find(|it| it.0 == "desk_utilisation");
    let points: Vec<_> = series.unwrap().1.points().map(|it| it.1).collect();
    assert_eq!(points, [None, Some(1.0), Some(1.0), Some(1.0)]);
}

#[test]
fn a_warm_up_cuts_overtime_where_it_ends() {
    let (mut scene, desk) = closed_at_first();
    scene.play_until(11.0);
    scene.env.reset_statistics();
    scene.play_until(21.0);
    let record = desk.statistics(&scene.env);
    assert_eq!(
        (record.overtime, record.utilisation),
        (2.0, Some(6.0 / 8.0))
    );
}

#[test]
fn a_plain_resource_can_change_while_it_has_users_and_waiters() {
    let (mut scene, desk) = Scene::with(|env| Resource::priority(env, 1));
    for (name, priority) in [('a', 0), ('b', 3), ('c', 1), ('d', 2)] {
        scene.visit(name, 0.0, desk.request().priority(priority), 4.0);
    }
    scene.play_until(1.0);
    desk.set_capacity(&mut scene.env, 3);
    scene.play_until(2.0);
    assert_eq!(
        (desk.users(&scene.env).len(), desk.queue_len(&scene.env)),
        (3, 1)
    );
    assert_eq!(scene.play(), "-a@4 +b@4 -c@5 -d@5 -b@8");
    let record = desk.statistics(&scene.env);
    assert_eq!(record.utilisation, Some(16.0 / (1.0 + 3.0 * 7.0)));
    assert_eq!((record.queue.wait.mean(), record.finished), (Some(1.5), 4));
}

#[test]
fn users_from_before_it_was_evicting_are_evicted_too() {
    let (mut scene, desk) = Scene::with(|env| Resource::new(env, 2));
    scene.visit('a', 0.0, desk.request(), 5.0);
    scene.visit('b', 0.0, desk.request(), 5.0);
    scene.at(2.0, move |env| desk.evicting(env).set_capacity(env, 1));
    assert_eq!(scene.play(), "+a@0 +b@0 !b@2 -a@5");

    let (mut scene, desk) = Scene::with(|env| Resource::priority(env, 2));
    scene.visit('a', 0.0, desk.request().priority(3), 5.0);
    scene.at(2.0, move |env| _ = desk.evicting(env));
    assert_eq!(scene.env.run().unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn at_the_end_of_a_shift_work_may_finish_but_not_start() {
    let shifts = Shifts::new([(0.0, 1), (4.0, 0)]).and_then(|it| it.repeating(10.0));
    let (mut scene, desk) =
        Scene::with(|env| (Resource::new(env, 1).evicting(env)).with_shifts(env, shifts.unwrap()));
    scene.visit('a', 0.0, desk.request(), 4.0);
    scene.job('b', 1.0, desk.request().restarting(), 4.0);
    scene.job('c', 1.0, desk.request(), 9.0);
    assert_eq!(scene.play_until(50.0), "+a@0 -a@4 b@14 c@41");
    assert_eq!(desk.statistics(&scene.env).evicted, 2);
}

#[test]
fn shifts_repeat_without_drift_from_any_start() {
    let shifts = Shifts::new([(0.1, 2), (0.2, 0)]).and_then(|it| it.repeating(0.3));
    let mut env = Env::new().starting_at(-0.3);
    let desk = Resource::new(&mut env, 0).with_shifts(&mut env, shifts.unwrap());
    assert_eq!(desk.capacity(&env), 0);
    env.run_until(300.0).unwrap();
    assert_eq!(env.peek(), Some(1000.0 * 0.3 + 0.1));
    let mean = desk.statistics(&env).capacity.mean().unwrap();
    assert!((mean - 2.0 / 3.0).abs() < 1e-9, "{mean}");
}

#[test]
fn a_reclaimed_resource_leaves_no_shift_on_the_schedule() {
    let shifts = Shifts::new([(0.0, 1), (4.0, 0)]).and_then(|it| it.repeating(10.0));
    let mut env = Env::new();
    let desk = Resource::new(&mut env, 1).with_shifts(&mut env, shifts.unwrap());
    let cleaning = DownTimes::listed([(1.0, 2.0)]).and_then(|it| it.repeating(3.0));
    desk.with_down_times(&mut env, cleaning.unwrap());
    env.run_until(20.5).unwrap();
    desk.discard(&mut env);
    assert_eq!(env.peek(), None);
}

#[test]
fn a_table_that_makes_no_sense_is_refused() {
    let day = || Shifts::new([(0.0, 1), (8.0, 2)]).unwrap();
    for (table, words) in [
        (Shifts::new([]), "at least one shift"),
        (Shifts::new([(f64::NAN, 1)]), "cannot start at NaN"),
        (Shifts::new([(8.0, 1), (8.0, 2)]), "8 follows 8"),
        (day().repeating(0.0), "cannot repeat every 0"),
        (day().repeating(8.0), "starts at 8"),
    ] {
        let error = table.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_capacity_that_the_shifts_would_hide_is_refused() {
    for (own, start, is_refused) in [(99, 0.0, true), (99, 1.0, false), (3, 0.0, false)] {
        let mut env = Env::new();
        Resource::new(&mut env, own).with_shifts(&mut env, Shifts::new([(start, 3)]).unwrap());
        let refusal = env
            .run()
            .err()
            .map(|it| it.message().contains("make it with 0"));
        assert_eq!(refusal, is_refused.then_some(true));
    }
}
