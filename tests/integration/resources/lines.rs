//! Disciplines, limits, identity and data, and a loaded start.

use desim_runtime::Priority;
use desim_runtime::prelude::*;
use desim_runtime::waits::Request;

use super::scene::Scene;

/// A server is busy until 5, and A, B and C come at 1, 2 and 3.
fn three_behind_one(make: fn(&mut Env, usize) -> Resource) -> (Scene, Resource) {
    let (mut scene, desk) = Scene::with(|env| make(env, 1));
    scene.visit('S', 0.0, desk.request(), 5.0);
    for (name, at) in [('A', 1.0), ('B', 2.0), ('C', 3.0)] {
        scene.visit(name, at, desk.request(), 2.0);
    }
    (scene, desk)
}

#[test]
fn the_newest_waiter_goes_first() {
    assert_eq!(
        three_behind_one(Resource::lifo).0.starts(),
        "S@0 C@5 B@7 A@9"
    );
}

#[test]
fn a_waiter_that_is_made_urgent_goes_first_and_has_one_wait() {
    #[process]
    fn expedite(env: &mut Env, desk: Resource) {
        yield_!(until(4.0));
        env.reset_statistics();
        desk.queue(env)[2].set_priority(env, -1);
    }

    let (mut scene, desk) = three_behind_one(Resource::priority);
    scene.env.process(expedite(desk));
    assert_eq!(scene.starts(), "S@0 C@5 A@7 B@9");
    let queue = desk.statistics(&scene.env).queue;
    assert_eq!((queue.requests(), queue.wait.count()), (3, 3));
    let waits = [queue.wait.min(), queue.wait.mean(), queue.wait.max()];
    assert_eq!(waits, [2.0, (2.0 + 6.0 + 7.0) / 3.0, 7.0].map(Some));
}

#[test]
fn a_changed_priority_keeps_the_time_of_the_request_and_may_be_a_pair() {
    let (mut scene, desk) = three_behind_one(Resource::priority);
    scene.play_until(4.0);
    let queue = desk.queue(&scene.env);
    for priority in [5, 0] {
        queue[0].set_priority(&mut scene.env, priority);
    }
    assert_eq!(desk.queue(&scene.env), queue);
    queue[1].set_priority(&mut scene.env, (0, 1));
    assert_eq!(scene.starts(), "A@5 C@7 B@9");
}

#[test]
fn a_change_of_priority_can_bring_about_an_eviction() {
    for raises_waiter in [true, false] {
        let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 1));
        scene.job('a', 0.0, desk.request(), 5.0);
        scene.job('b', 1.0, desk.request(), 1.0);
        scene.at(2.0, move |env| {
            if raises_waiter {
                desk.queue(env)[0].set_priority(env, -1);
            } else {
                desk.users(env)[0].set_priority(env, 1);
            }
        });
        assert_eq!(scene.play(), "b@3 a@6");
    }
}

#[test]
fn a_key_of_the_models_own_orders_the_line() {
    struct Order {
        is_late: bool,
        size: usize,
    }

    impl From<Order> for Priority {
        fn from(order: Order) -> Self {
            (!order.is_late, order.size).into()
        }
    }

    let (mut scene, desk) = Scene::with(|env| Resource::priority(env, 1));
    let orders = [
        ('S', false, 9),
        ('a', false, 0),
        ('b', true, 7),
        ('c', true, 2),
        ('d', true, 2),
    ];
    for (name, is_late, size) in orders {
        scene.visit(
            name,
            0.0,
            desk.request().priority(Order { is_late, size }),
            1.0,
        );
    }
    assert_eq!(scene.starts(), "S@0 c@1 d@2 b@3 a@4");
}

#[test]
fn one_who_finds_the_line_full_balks() {
    for (limit, notes, balked) in [
        (0, "+a@0 xb@1 xc@2 -a@3 +d@4 -d@7", 2),
        (1, "+a@0 xc@2 -a@3 +b@3 -b@6 +d@6 -d@9", 1),
    ] {
        let (mut scene, desk) =
            Scene::with(|env| Resource::new(env, 1).with_queue_limit(env, limit));
        for (name, at) in [('a', 0.0), ('b', 1.0), ('c', 2.0), ('d', 4.0)] {
            scene.visit(name, at, desk.request(), 3.0);
        }
        assert_eq!(scene.play(), notes);
        let queue = desk.statistics(&scene.env).queue;
        assert_eq!((queue.balked, queue.requests()), (balked, 4));
        assert_eq!(queue.length.max(), Some(limit as f64));
    }
}

#[test]
fn a_wait_for_a_request_that_has_balked_fails() {
    #[process]
    fn caller(env: &mut Env, desk: Resource) -> [bool; 3] {
        [
            yield_!(desk.request().fallible()).is_err(),
            yield_!(desk.request().work(1.0).fallible()).is_err(),
            yield_!((desk.request() | timeout(1.0)).fallible()).is_err(),
        ]
    }

    let (mut scene, desk) = Scene::with(|env| {
        Resource::new(env, 1)
            .named(env, "desk")
            .with_queue_limit(env, 0)
    });
    scene.visit('a', 0.0, desk.request(), 3.0);
    let caller = scene.env.process(caller(desk));
    assert_eq!(scene.env.run_until(caller).unwrap(), [true; 3]);
    scene.job('b', 1.0, desk.request(), 1.0);
    let error = scene.env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Unhandled, 1.0));
    assert!(
        error.to_string().contains("the line of desk was full"),
        "{error}"
    );
}

#[test]
fn anybody_can_read_who_waits_and_who_holds() {
    let (mut scene, (desk, other)) =
        Scene::with(|env| (Resource::priority(env, 2), Resource::new(env, 1)));
    scene.visit('a', 0.0, desk.request().with_data("Ada"), 9.0);
    scene.visit('b', 0.0, request_all([other, desk]).with_data("Ben"), 9.0);
    scene.visit('c', 0.0, desk.request().priority(3).with_data("Cem"), 1.0);
    scene.visit('d', 0.0, request_any([other, desk]).with_data("Dee"), 1.0);
    scene.visit('e', 0.0, desk.request().priority(1).with_data(5_u8), 1.0);
    scene.play_until(1.0);
    let env = &scene.env;
    let names = |holds: Vec<Hold>| -> Vec<_> {
        let name = |hold: Hold| hold.data::<&str>(env).copied().unwrap_or("?");
        holds.into_iter().map(name).collect()
    };
    assert_eq!(names(desk.users(env)), ["Ada", "Ben"]);
    assert_eq!(names(desk.queue(env)), ["Dee", "?", "Cem"]);
    let last = desk.queue(env)[1];
    assert_eq!(last.data(env), Some(&5_u8));
    scene.play();
    assert_eq!(last.data::<u8>(&scene.env), None);
}

#[process]
fn nursed(
    env: &mut Env,
    request: Request,
    nurses: Resource,
    at: f64,
    time: f64,
) -> (f64, Vec<usize>) {
    yield_!(until(at));
    with_!(turn = request.resuming(), {
        yield_!(turn);
        assert_eq!(turn.unit(env, nurses), turn.units(env, nurses).min());
        let start = (env.now(), turn.units(env, nurses).collect());
        yield_!(turn.work(time));
        start
    })
}

#[test]
fn the_lowest_free_unit_is_taken_and_each_has_its_busy_time() {
    let mut env = Env::new();
    let nurses = Resource::new(&mut env, 2)
        .numbered(&mut env)
        .named(&mut env, "nurse");
    let patients = [(0.0, 5.0), (1.0, 2.0), (2.0, 4.0)]
        .map(|(at, time)| env.process(nursed(nurses.request(), nurses, at, time)));
    let starts = patients.map(|it| env.run_until(it).unwrap());
    assert_eq!(starts, [(0.0, vec![1]), (1.0, vec![2]), (3.0, vec![2])]);
    assert_eq!([1, 2].map(|it| nurses.busy_time(&env, it)), [5.0, 6.0]);
    assert_eq!(env.figures()["nurse_unit_2_busy_time"], Some(6.0));
}

#[test]
fn a_units_busy_time_leaves_out_down_time_and_the_warm_up() {
    let mut env = Env::new();
    let beds = Resource::new(&mut env, 3).numbered(&mut env);
    beds.with_down_times(&mut env, DownTimes::listed([(3.0, 5.0)]).unwrap());
    let stays = [(1, 1.0), (1, 6.0), (2, 3.0)]
        .map(|(units, time)| env.process(nursed(beds.request().units(units), beds, 0.0, time)));
    env.run_until(2.0).unwrap();
    env.reset_statistics();
    assert_eq!(env.run_until(stays[2]).unwrap(), (1.0, vec![1, 3]));
    assert_eq!([1, 2, 3].map(|it| beds.busy_time(&env, it)), [2.0; 3]);
}

#[test]
fn a_loaded_start_does_not_depend_on_the_order_of_its_processes() {
    let (mut scene, desk) = Scene::with(|env| Resource::preemptive(env, 2));
    scene.visit('a', 0.0, desk.request().waited(2.0), 4.0);
    scene.visit('b', 0.0, desk.request().waited(7.0), 4.0);
    scene.visit('S', 0.0, desk.request().in_service(), 3.0);
    scene.visit('n', 0.0, desk.request(), 4.0);
    assert_eq!(scene.starts(), "S@0 b@0 a@3 n@4");
    let record = desk.statistics(&scene.env);
    assert_eq!((record.queue.wait.count(), record.finished), (3, 4));
    assert_eq!(record.queue.wait.mean(), Some((7.0 + 5.0 + 4.0) / 3.0));
    assert_eq!(record.queue.length.area(), 7.0);
}

#[test]
fn a_backdated_visit_counts_in_its_length_and_not_in_the_population() {
    let mut env = Env::new();
    let ward = env.zone("ward");
    let visit = ward.enter_at(&mut env, -12.0);
    env.call_after(2.0, move |env| visit.leave(env));
    env.run_until(4.0).unwrap();
    let figures = env.figures();
    assert_eq!(
        (figures["ward_time"], figures["ward_population"]),
        (Some(14.0), Some(0.5))
    );
    env.call_after(0.0, move |env| _ = ward.enter_at(env, 5.0));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadTime);
}

#[test]
fn a_user_of_a_plain_resource_may_be_given_a_new_priority() {
    for (make, notes) in [
        (
            Resource::priority as fn(&mut Env, usize) -> _,
            "+a@0 -a@4 +b@4 -b@5",
        ),
        (Resource::preemptive, "+a@0 !a@2 +b@2 -b@3"),
    ] {
        let (mut scene, desk) = Scene::with(|env| make(env, 1));
        scene.visit('a', 0.0, desk.request(), 4.0);
        scene.visit('b', 1.0, desk.request().priority(1), 1.0);
        scene.at(2.0, move |env| desk.users(env)[0].set_priority(env, 2));
        assert_eq!(scene.play(), notes);
    }
}
