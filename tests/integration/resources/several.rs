//! Several units, several resources at once, and the first free of several.

use desim_runtime::prelude::*;

use super::scene::Scene;

fn resources<const N: usize>(capacities: [usize; N]) -> (Scene, [Resource; N]) {
    Scene::with(|env| capacities.map(|it| Resource::new(env, it)))
}

#[test]
fn a_request_for_several_units_blocks_those_behind_it() {
    let (mut scene, [crew, van]) = resources([3, 1]);
    scene.visit('a', 0.0, crew.request(), 5.0);
    scene.visit('b', 1.0, crew.request().units(3), 2.0);
    scene.visit('c', 2.0, crew.request(), 1.0);
    scene.visit('d', 3.0, request_all([van, crew]), 1.0);
    assert_eq!(scene.starts(), "a@0 b@5 c@7 d@7");
    assert_eq!(crew.statistics(&scene.env).busy_time, 13.0);
}

#[test]
fn a_large_request_that_leaves_unblocks_the_line() {
    let (mut scene, [crew]) = resources([3]);
    scene.visit('a', 0.0, crew.request(), 5.0);
    scene.visit('b', 1.0, crew.request().units(3), 2.0);
    scene.visit('c', 2.0, crew.request(), 1.0);
    scene.visit('d', 2.0, crew.request(), 1.0);
    scene.at(3.0, move |env| crew.queue(env)[0].release(env));
    assert_eq!(scene.starts(), "a@0 c@3 d@3");
}

#[test]
fn a_request_for_both_takes_neither_meanwhile_and_is_overtaken() {
    let (mut scene, [x, y]) = resources([1, 1]);
    scene.visit('H', 0.0, y.request(), 10.0);
    scene.visit('P', 1.0, request_all([x, y]), 2.0);
    scene.visit('Q', 2.0, x.request(), 3.0);
    assert_eq!(scene.play(), "+H@0 +Q@2 -Q@5 -H@10 +P@10 -P@12");
    for (resource, requests) in [(x, 2), (y, 2)] {
        let queue = resource.statistics(&scene.env).queue;
        assert_eq!(
            (queue.wait.count(), queue.wait.mean()),
            (requests, Some(4.5))
        );
    }
}

#[test]
fn the_oldest_wins_whichever_resource_is_freed_first() {
    for freed in [[0, 1], [1, 0]] {
        let (mut scene, all) = resources([1, 1, 1]);
        scene.visit('a', 0.0, request_all(freed.map(|it| all[it])), 5.0);
        scene.visit('b', 1.0, request_all([all[1], all[2]]), 1.0);
        scene.visit('c', 2.0, request_all([all[0], all[1]]), 1.0);
        assert_eq!(scene.starts(), "a@0 b@5 c@6");
    }
}

#[test]
fn priority_orders_requests_for_a_doctor_and_a_first_come_room() {
    let (mut scene, (doctor, room)) =
        Scene::with(|env| (Resource::priority(env, 5), Resource::new(env, 1)));
    scene.visit('a', 0.0, request_all([doctor, room]), 5.0);
    scene.visit('b', 1.0, request_all([room, doctor]).priority(2), 1.0);
    scene.visit('c', 2.0, request_all([doctor, room]).priority(1), 1.0);
    assert_eq!(scene.starts(), "a@0 c@5 b@6");
}

#[test]
fn the_first_free_is_taken_and_the_figures_count_each_request_once() {
    #[process]
    fn job(env: &mut Env, lathes: Vec<Resource>, work: f64) -> (f64, Option<usize>) {
        with_!(turn = request_any(&lathes), {
            yield_!(turn);
            let start = (
                env.now(),
                lathes.iter().position(|&it| Some(it) == turn.resource(env)),
            );
            yield_!(timeout(work));
            start
        })
    }

    let (mut scene, lathes) = resources([1, 1]);
    let env = &mut scene.env;
    let lathes = lathes.map(|it| it.named(env, "lathe"));
    let jobs = [6.0, 2.0, 6.0, 2.0].map(|work| env.process(job(lathes.to_vec(), work)));
    env.run_until(1.0).unwrap();
    assert_eq!(lathes.map(|it| it.queue_len(env)), [2, 2]);
    let starts = jobs.map(|it| env.run_until(it).unwrap());
    assert_eq!(
        starts,
        [
            (0.0, Some(0)),
            (0.0, Some(1)),
            (2.0, Some(1)),
            (6.0, Some(0))
        ]
    );
    let figures = env.figures();
    let measures = [
        "lathe_served",
        "lathe_wait",
        "lathe_queue_length",
        "lathe_utilisation",
    ];
    assert_eq!(
        measures.map(|it| figures[it]),
        [4.0, 2.0, 1.0, 1.0].map(Some)
    );
}

#[test]
fn as_few_are_evicted_as_make_room_and_none_if_that_is_not_enough() {
    let (mut scene, crew) = Scene::with(|env| Resource::preemptive(env, 5));
    scene.visit('a', 0.0, crew.request().priority(9), 10.0);
    scene.visit('b', 0.0, crew.request().priority(8).units(3), 10.0);
    scene.visit('c', 0.0, crew.request().priority(0), 4.0);
    scene.visit('d', 1.0, crew.request().priority(1).units(3), 1.0);
    scene.visit('e', 3.0, crew.request().priority(1).units(5), 1.0);
    let notes = "+a@0 +b@0 +c@0 !b@1 +d@1 -d@2 -c@4 !a@4 +e@4 -e@5";
    assert_eq!(scene.play(), notes);
}

#[test]
fn an_evicted_request_gives_up_all_that_it_has() {
    let (mut scene, (doctor, room)) =
        Scene::with(|env| (Resource::preemptive(env, 1), Resource::new(env, 2)));
    scene.job(
        'a',
        0.0,
        request_all([(doctor, 1), (room, 2)]).priority(2),
        10.0,
    );
    scene.job('b', 1.0, room.request(), 5.0);
    scene.job('u', 4.0, doctor.request(), 3.0);
    // The room that it left went to `b`, since `a` could not use it.
    assert_eq!(scene.play(), "u@7 b@9 a@15");
}

#[test]
fn a_request_for_any_evicts_only_if_none_is_free() {
    let (mut scene, desks) = Scene::with(|env| [1, 1].map(|it| Resource::preemptive(env, it)));
    scene.job('a', 0.0, request_any(desks).priority(2), 10.0);
    scene.job('u', 1.0, request_any(desks), 3.0);
    scene.job('v', 2.0, request_any(desks), 5.0);
    // `a` goes on at the other desk when `u` leaves it.
    assert_eq!(scene.play(), "u@4 v@7 a@12");
}

#[test]
fn having_been_overtaken_is_no_ground_for_eviction() {
    let (mut scene, [x, y]) = Scene::with(|env| [1, 1].map(|it| Resource::preemptive(env, it)));
    scene.visit('H', 0.0, y.request(), 3.0);
    scene.visit('P', 1.0, request_all([x, y]), 2.0);
    scene.visit('Q', 2.0, x.request(), 3.0);
    assert_eq!(scene.starts(), "H@0 Q@2 P@5");
}
