//! Small models that combine several features, with results that were worked out on paper.

use desim_runtime::prelude::*;

use super::scene::Scene;
use crate::journal::Journal;

#[process]
fn patient(env: &mut Env, log: Journal, name: char, needs: [Resource; 2], terms: [f64; 4]) {
    let [at, priority, patience, work] = terms;
    yield_!(until(at));
    with_!(turn = request_all(needs).priority(priority).resuming(), {
        if yield_!(turn | timeout(patience)).0.is_none() {
            return log.note(env, format!("x{name}"));
        }
        yield_!(turn.work(work));
    });
    log.note(env, name);
}

#[test]
fn priorities_shifts_a_down_time_and_reneging_go_together() {
    let shifts = Shifts::new([(0.0, 1), (6.0, 0), (10.0, 2)]).and_then(|it| it.repeating(20.0));
    let cleaning = DownTimes::listed([(2.0, 4.0)]).unwrap();
    let (mut scene, needs) = Scene::with(|env| {
        let doctors = Resource::priority(env, 1).with_shifts(env, shifts.unwrap());
        [
            doctors,
            Resource::new(env, 1).with_down_times(env, cleaning),
        ]
    });
    // `a` runs 0–2 and 4–7, the last of it as overtime. There is one room for two doctors from 10.
    for (name, terms) in [
        ('a', [0.0, 2.0, 9.0, 5.0]),
        ('b', [1.0, 2.0, 99.0, 1.0]),
        ('c', [3.0, 0.0, 5.0, 1.0]),
        ('d', [9.0, 1.0, 99.0, 2.0]),
    ] {
        scene.env.process(patient(scene.log, name, needs, terms));
    }
    assert_eq!(scene.play(), "a@7 xc@8 d@12 b@13");
    let [doctors, room] = needs.map(|it| it.statistics(&scene.env));
    assert_eq!(
        (doctors.overtime, doctors.utilisation),
        (1.0, Some(10.0 / 13.0))
    );
    assert_eq!((room.down_time, room.utilisation), (2.0, Some(8.0 / 11.0)));
    assert_eq!(doctors.queue.wait.mean(), Some(4.0));
}

#[test]
fn a_shift_that_starts_as_a_down_time_does_serves_nobody_until_that_ends() {
    let (mut scene, desk) = Scene::with(|env| {
        let desk = Resource::priority(env, 0);
        desk.with_shifts(env, Shifts::new([(0.0, 0), (5.0, 1)]).unwrap());
        desk.with_down_times(env, DownTimes::listed([(5.0, 7.0)]).unwrap())
    });
    scene.visit('a', 1.0, desk.request().priority(1), 1.0);
    scene.visit('b', 7.0, desk.request(), 1.0);
    assert_eq!(scene.starts(), "b@7 a@8");
}

#[test]
fn a_numbered_unit_above_a_fallen_capacity_finishes_and_is_not_used_again() {
    let (mut scene, beds) = Scene::with(|env| Resource::new(env, 3).numbered(env));
    for (name, work) in [('a', 2.0), ('b', 3.0), ('c', 6.0), ('d', 5.0), ('e', 1.0)] {
        scene.job(name, 0.0, beds.request(), work);
    }
    scene.at(1.0, move |env| beds.set_capacity(env, 2));
    assert_eq!(scene.play(), "a@2 b@3 c@6 e@7 d@8");
    let times = [1, 2, 3].map(|it| beds.busy_time(&scene.env, it));
    assert_eq!(
        (times, beds.statistics(&scene.env).overtime),
        ([7.0, 4.0, 6.0], 1.0)
    );
}

#[test]
fn one_who_starts_in_service_can_be_evicted_by_one_who_has_waited() {
    let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
    scene.job('a', 0.0, desk.request().priority(1).waited(9.0), 1.0);
    scene.job('u', 0.0, desk.request().waited(2.0), 3.0);
    scene.job('s', 0.0, desk.request().priority(2).in_service(), 2.0);
    assert_eq!(scene.play(), "u@3 a@4 s@6");
    assert_eq!(desk.statistics(&scene.env).queue.wait.mean(), Some(6.0));
}
