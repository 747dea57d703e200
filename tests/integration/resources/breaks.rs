//! Breaks, which wait for a free unit, and what is said of an eviction, which does not.

use desim_runtime::prelude::*;

use super::scene::Scene;

#[process]
pub fn rest(env: &mut Env, staff: Resource, at: f64, time: f64) {
    yield_!(until(at));
    yield_!(staff.take_break(time));
}

#[test]
fn a_break_follows_the_present_job_and_is_no_customer() {
    for make in [
        Resource::new,
        Resource::lifo,
        Resource::priority,
        Resource::preemptive,
    ] {
        let (mut scene, desk) = Scene::with(|env| make(env, 1).with_queue_limit(env, 1));
        scene.visit('a', 0.0, desk.request(), 4.0);
        scene.env.process(rest(desk, 1.0, 3.0));
        scene.visit('b', 2.0, desk.request(), 2.0);
        scene.env.process(rest(desk, 2.5, 1.0));
        for time in [3.0, 5.0] {
            scene.env.run_until(time).unwrap();
            let (env, is_busy) = (&scene.env, time < 4.0);
            assert_eq!((desk.queue_len(env), desk.queue(env).len()), (1, 1));
            assert_eq!(desk.users(env).len(), usize::from(is_busy));
            assert_eq!(desk.statistics(env).in_service, u64::from(is_busy));
        }
        let mut fork = scene.env.fork().unwrap();
        fork.run().unwrap();
        assert_eq!(scene.play(), "+a@0 -a@4 +b@8 -b@10");
        let record = desk.statistics(&fork);
        assert_eq!(record, desk.statistics(&scene.env));
        assert_eq!((record.queue.requests(), record.finished), (2, 2));
        assert_eq!(
            (record.queue.wait.sum(), record.queue.length.area()),
            (6.0, 6.0)
        );
        assert_eq!(
            (record.busy_time, record.down_time, record.idle_time),
            (6.0, 4.0, 0.0)
        );
    }
}

#[test]
fn nobody_evicts_a_break_and_it_takes_one_unit() {
    let (mut scene, staff) = Scene::with(|env| Resource::preemptive(env, 2));
    scene.env.process(rest(staff, 0.0, 5.0));
    scene.visit('a', 1.0, staff.request().priority(f64::NEG_INFINITY), 9.0);
    scene.visit('b', 2.0, staff.request().priority(f64::NEG_INFINITY), 1.0);
    scene.at(3.0, move |env| _ = staff.numbered(env));
    assert_eq!(scene.play(), "+a@1 +b@5 -b@6 -a@10");
    assert_eq!(staff.busy_time(&scene.env, 1), 1.0);
    assert_eq!(staff.statistics(&scene.env).utilisation, Some(10.0 / 15.0));
}

#[test]
fn a_break_is_no_wear_and_no_down_time_once_the_shift_is_over() {
    let (mut scene, staff) = Scene::with(|env| {
        let fault = DownTimes::listed([(1.0, 3.0)]).unwrap().by_busy_time();
        let shifts = Shifts::new([(0.0, 1), (8.0, 0)]).unwrap();
        Resource::new(env, 0)
            .with_shifts(env, shifts)
            .with_down_times(env, fault)
    });
    // The first wears nothing. The second waits for the repair, and runs past the shift.
    scene.env.process(rest(staff, 0.0, 2.0));
    scene.job('a', 0.5, staff.request(), 1.0);
    scene.env.process(rest(staff, 2.5, 4.0));
    assert_eq!(scene.play(), "a@3");
    let record = staff.statistics(&scene.env);
    assert_eq!((scene.env.now(), record.down_time), (9.0, 7.0));
    assert_eq!(
        (record.busy_time, record.idle_time, record.overtime),
        (1.0, 0.0, 0.0)
    );
}

#[test]
fn a_unit_that_goes_down_on_its_break_counts_once() {
    let fault = DownTimes::random(Dist::constant(3.0), Dist::constant(2.0));
    let (mut scene, staff) = Scene::with(|env| Resource::new(env, 1).with_down_times(env, fault));
    scene.env.process(rest(staff, 2.0, 2.0));
    scene.job('a', 2.5, staff.request(), 1.0);
    assert_eq!(scene.play(), "a@7");
    let it = staff.statistics(&scene.env);
    assert_eq!((it.idle_time, it.down_time, it.busy_time), (2.0, 4.0, 1.0));
}

#[test]
fn an_unhandled_eviction_says_from_what_and_why() {
    #[process]
    fn patient(env: &mut Env, doctor: Resource, priority: i32) {
        with_!(turn = doctor.request().priority(priority), {
            yield_!(turn);
            yield_!(timeout(5.0));
        });
    }

    #[track_caller]
    fn check(why: &str, evict: fn(&mut Env, Resource)) {
        let mut env = Env::new();
        let doctor = Resource::preemptive(&mut env, 1).named(&mut env, "doctor");
        env.process(patient(doctor, 1));
        env.call_after(1.0, move |env| evict(env, doctor));
        let error = env.run().unwrap_err();
        let (message, words) = (error.message(), format!("evicted from doctor by {why}"));
        assert!(
            message.contains(&words) && message.contains("`.resuming()`"),
            "{error}"
        );
        assert!(
            !message.contains(".rs") && error.location().0 == file!(),
            "{error}"
        );
    }

    check("a more urgent request of patient#1", |env, it| {
        env.process(patient(it, 0));
    });
    check("a down time", |env, it| it.take_down(env));
    check("the end of a shift", |env, it| {
        it.evicting(env).set_capacity(env, 0);
    });
}
