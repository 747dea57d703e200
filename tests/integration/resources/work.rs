//! Work that outlasts evictions and down times.

use desim_runtime::prelude::*;

use super::scene::Scene;
use crate::journal::interrupt_after;

fn down_in<const N: usize>(windows: [(f64, f64); N]) -> (Scene, Resource) {
    let times = DownTimes::listed(windows).unwrap();
    Scene::with(|env| (Resource::new(env, 1).named(env, "lathe")).with_down_times(env, times))
}

#[test]
fn evicted_work_resumes_or_restarts() {
    for (restarts, ends) in [(false, "u@7 j@13"), (true, "u@7 j@17")] {
        let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
        let request = desk.request().priority(1);
        scene.job(
            'j',
            0.0,
            if restarts {
                request.restarting()
            } else {
                request
            },
            10.0,
        );
        scene.job('u', 4.0, desk.request(), 3.0);
        assert_eq!(scene.play(), ends);
    }
}

#[test]
fn work_that_ends_in_the_instant_of_an_urgent_request_is_not_evicted() {
    let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
    scene.job('u', 5.0, desk.request(), 3.0);
    scene.job('j', 1.0, desk.request().priority(1).restarting(), 4.0);
    assert_eq!(scene.play(), "j@5 u@8");
    assert_eq!(desk.statistics(&scene.env).evicted, 0);
}

#[process]
fn impatient(env: &mut Env, desk: Resource, patience: f64, steps: Vec<f64>) -> Option<f64> {
    with_!(turn = desk.request().priority(1).resuming(), {
        yield_!(turn | timeout(patience)).0?;
        for step in steps {
            yield_!(turn.work(step));
        }
    });
    Some(env.now())
}

#[test]
fn a_hold_that_is_evicted_before_its_process_resumes_waits_on() {
    let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
    let calm = scene.env.process(impatient(desk, 5.0, vec![2.0, 2.0]));
    let hasty = scene.env.process(impatient(desk, 1.0, vec![2.0]));
    scene.job('u', 0.0, desk.request(), 3.0);
    scene.job('v', 5.0, desk.request(), 1.0);
    assert_eq!(scene.env.run_until(hasty).unwrap(), None);
    assert_eq!(scene.env.run_until(calm).unwrap(), Some(8.0));
    assert_eq!(scene.play(), "u@3 v@6");
}

#[test]
fn a_hold_whose_work_has_just_ended_is_evicted_only_if_it_is_kept() {
    for (steps, end, evicted) in [(vec![4.0], 4.0, 0), (vec![4.0, 1.0], 8.0, 1)] {
        let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
        let job = scene.env.process(impatient(desk, 1.0, steps));
        scene.play_until(1.0);
        scene.job('u', 4.0, desk.request(), 3.0);
        assert_eq!(scene.env.run_until(job).unwrap(), Some(end));
        assert_eq!(scene.play(), "u@7");
        let record = desk.statistics(&scene.env);
        assert_eq!((record.evicted, record.finished), (evicted, 2));
    }
}

#[test]
fn down_times_pause_work_whether_or_not_it_is_in_use() {
    let (mut scene, lathe) = down_in([(3.0, 5.0), (12.0, 14.0)]);
    for (name, at) in [('a', 0.0), ('b', 1.0), ('c', 13.0)] {
        scene.job(name, at, lathe.request(), 4.0);
    }
    assert_eq!(scene.play(), "a@6 b@10 c@18");
    let it = lathe.statistics(&scene.env);
    assert_eq!((it.busy_time, it.down_time, it.idle_time), (12.0, 4.0, 2.0));
    assert_eq!((it.utilisation, it.evicted), (Some(12.0 / 14.0), 0));
    assert_eq!(scene.env.figures()["lathe_down_time"], Some(4.0));
}

#[test]
fn a_down_time_restarts_work_that_asks_for_it_and_evicts_a_plain_hold() {
    let (mut scene, lathe) = down_in([(3.0, 5.0), (9.0, 10.0), (11.0, 12.0)]);
    scene.job('a', 0.0, lathe.request().restarting(), 4.0);
    scene.visit('b', 0.0, lathe.request(), 4.0);
    assert_eq!(scene.play(), "a@9 +b@10 !b@11");
}

#[test]
fn the_first_breakdown_of_a_plain_resource_tells_its_user_since_when() {
    #[process]
    fn user(env: &mut Env, lathe: Resource) -> Preempted {
        yield_!(timeout(1.0));
        with_!(turn = lathe.request(), {
            yield_!(turn);
            *yield_!(timeout(9.0).interruptible())
                .unwrap_err()
                .cause()
                .unwrap()
        })
    }

    let (mut scene, resource) = Scene::with(|env| Resource::new(env, 1));
    let user = scene.env.process(user(resource));
    scene.at(4.0, move |env| resource.take_down(env));
    let (by, since) = (None, 1.0);
    assert_eq!(
        scene.env.run_until(user).unwrap(),
        Preempted {
            reason: Eviction::DownTime,
            by,
            since,
            resource
        }
    );
}

#[test]
fn a_process_at_work_says_what_holds_it_up() {
    let (mut scene, lathe) = down_in([(3.0, 5.0)]);
    for name in ['a', 'b'] {
        scene.job(name, 0.0, lathe.request(), 4.0);
    }
    let mut waits_at = |time| -> Vec<_> {
        scene.play_until(time);
        let processes = scene.env.processes().into_iter();
        processes.map(|it| it.waits_for().to_string()).collect()
    };
    assert_eq!(
        waits_at(1.0),
        ["the last 3 of its work on lathe", "lathe, for 4 of work"]
    );
    assert_eq!(waits_at(4.0)[0], "lathe to come up, with 1 of work left");
}

#[test]
fn paused_work_keeps_its_unit_and_its_other_resources() {
    let (mut scene, (lathe, turner)) =
        Scene::with(|env| (Resource::priority(env, 1), Resource::new(env, 1)));
    scene.job('a', 0.0, request_all([lathe, turner]).priority(5), 4.0);
    scene.job('b', 2.0, lathe.request(), 1.0);
    scene.job('c', 2.0, turner.request(), 2.0);
    scene.at(1.0, move |env| lathe.take_down(env));
    scene.at(3.0, move |env| lathe.bring_up(env));
    assert_eq!(scene.play(), "a@6 b@7 c@8");
}

#[test]
fn down_times_that_overlap_end_with_the_last() {
    let (mut scene, lathe) = down_in([(1.0, 4.0), (4.0, 5.0)]);
    lathe.with_down_times(&mut scene.env, DownTimes::listed([(2.0, 6.0)]).unwrap());
    scene.job('a', 0.0, lathe.request(), 2.0);
    assert_eq!(scene.play(), "a@7");
    assert_eq!(lathe.statistics(&scene.env).down_time, 5.0);
    lathe.bring_up(&mut scene.env);
    assert_eq!(scene.env.run().unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn a_window_over_midnight_covers_the_first_morning() {
    let nights = DownTimes::listed([(22.0, 30.0)]).and_then(|it| it.repeating(24.0));
    let (mut scene, lathe) = Scene::with(|env| Resource::new(env, 1));
    scene.job('a', 0.0, lathe.request(), 20.0);
    lathe.with_down_times(&mut scene.env, nights.unwrap());
    assert_eq!(scene.play_until(100.0), "a@34");
}

#[test]
fn busy_time_stands_still_while_it_is_idle_or_down() {
    let every_five = DownTimes::random(Dist::constant(5.0), Dist::constant(2.0));
    let listed = DownTimes::listed([(5.0, 7.0), (10.0, 12.0)]).unwrap();
    let repeated = DownTimes::listed([(5.0, 7.0), (10.0, 12.0)])
        .unwrap()
        .repeating(11.0);
    for times in [every_five, listed, repeated.unwrap()] {
        let (mut scene, lathe) = Scene::with(|env| Resource::new(env, 1));
        lathe.with_down_times(&mut scene.env, times.by_busy_time());
        scene.job('a', 1.0, lathe.request(), 3.0);
        scene.job('b', 20.0, lathe.request(), 9.0);
        assert_eq!(scene.play(), "a@4 b@33");
    }
}

/// By renewal theory it is down for 2 of each 12, or for 2 in each 10 of work.
#[test]
fn random_down_times_have_their_means() {
    let times = DownTimes::random(Dist::exp(10.0), Dist::exp(2.0));
    let (mut scene, [by_clock, by_use]) = Scene::with(|env| {
        let own = times.clone().stream(env.stream("wear")).by_busy_time();
        [times, own].map(|it| Resource::new(env, 1).with_down_times(env, it))
    });
    scene.job('a', 0.0, by_use.request(), 30_000.0);
    scene.play_until(60_000.0);
    for (lathe, expected) in [(by_clock, 10_000.0), (by_use, 6_000.0)] {
        let down = lathe.statistics(&scene.env).down_time;
        // The standard errors are 167 and 155.
        assert!((down - expected).abs() < 650.0, "{down}");
    }
}

#[test]
fn an_interrupt_tells_the_work_that_was_left_and_frees_the_unit() {
    #[process]
    fn job(env: &mut Env, lathe: Resource) -> f64 {
        let outcome = yield_!(lathe.request().work(10.0).interruptible());
        outcome.unwrap_err().remaining()
    }

    for (time, left) in [(2.0, 8.0), (4.0, 7.0), (6.0, 6.0)] {
        let (mut scene, lathe) = down_in([(3.0, 5.0)]);
        let job = scene.env.process(job(lathe));
        interrupt_after(&mut scene.env, time, job);
        assert_eq!(scene.env.run_until(job).unwrap(), left);
        scene.play();
        assert_eq!(
            (lathe.count(&scene.env), scene.env.now()),
            (0, time.max(5.0))
        );
    }
}

#[test]
fn work_is_an_arm_like_any_other() {
    #[process]
    fn job(env: &mut Env, short: Resource, long: Resource) -> [Option<()>; 2] {
        yield_!(short.request().work(1.0) & long.request().work(5.0));
        let tied = yield_!(timeout(2.0) | long.request().work(2.0)).1;
        [tied, yield_!(long.request().work(2.0) | timeout(1.0)).0]
    }

    let (mut scene, [short, long]) = Scene::with(|env| [1, 1].map(|it| Resource::new(env, it)));
    let job = scene.env.process(job(short, long));
    scene.visit('a', 0.5, short.request(), 1.0);
    assert_eq!(scene.env.run_until(job).unwrap(), [Some(()), None]);
    assert_eq!(scene.play(), "+a@1 -a@2");
    assert_eq!((scene.env.now(), long.count(&scene.env)), (8.0, 0));
}

#[test]
fn down_times_that_make_no_sense_are_refused() {
    let listed = |from, to| DownTimes::listed([(1.0, 3.0), (from, to)]);
    let random = |up| DownTimes::random(Dist::exp(up), Dist::normal(-5.0, 0.1));
    for (times, words) in [
        (listed(4.0, 4.0), "from 4 to 4"),
        (listed(4.0, f64::NAN), "from 4 to NaN"),
        (listed(2.0, 5.0), "from 2 follows one until 3"),
        (listed(4.0, 7.0).unwrap().repeating(5.0), "until 7 overlaps"),
        (random(1.0).repeating(5.0), "by themselves"),
    ] {
        let error = times.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    for (up, words) in [(-1.0, "the mean -1"), (1.0, "then down for -")] {
        let (mut scene, lathe) = down_in([]);
        lathe.with_down_times(&mut scene.env, random(up));
        let error = scene.env.run().unwrap_err().to_string();
        assert!(error.contains("lathe") && error.contains(words), "{error}");
    }
}
