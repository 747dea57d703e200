//! Who gets a resource, and when.

use desim_runtime::prelude::*;
use desim_runtime::waits::Request;

use crate::journal::Journal;

#[process]
fn visit(env: &mut Env, log: Journal, name: char, arrival: f64, request: Request, work: f64) {
    yield_!(until(arrival));
    with_!(turn = request, {
        yield_!(turn);
        log.note(env, format!("{name} starts"));
        if let Err(interrupt) = yield_!(timeout(work).interruptible()) {
            log.note(env, format!("{name} leaves {}", interrupt.remaining()));
        }
    });
}

#[test]
fn units_go_to_the_first_comers() {
    let (mut env, log) = Journal::start();
    let desk = Resource::new(&mut env, 2);
    for (name, work) in [('a', 5.0), ('b', 7.0), ('c', 3.0), ('d', 1.0)] {
        env.process(visit(log, name, 0.0, desk.request(), work));
    }
    env.run_until(1.0).unwrap();
    assert_eq!(
        (desk.capacity(&env), desk.count(&env), desk.queue_len(&env)),
        (2, 2, 2)
    );
    assert_eq!(
        log.finish(&mut env),
        ["a starts@0", "b starts@0", "c starts@5", "d starts@7"]
    );
    assert_eq!((env.now(), desk.count(&env)), (8.0, 0));
}

#[test]
fn the_lowest_priority_goes_first_and_equals_keep_their_order() {
    let (mut env, log) = Journal::start();
    let desk = Resource::priority(&mut env, 1);
    for (name, arrival, priority) in [('a', 0.0, 9), ('b', 1.0, 2), ('c', 2.0, -1), ('d', 3.0, 2)] {
        env.process(visit(
            log,
            name,
            arrival,
            desk.request().priority(priority),
            5.0,
        ));
    }
    env.run_until(4.0).unwrap();
    let holders = |holds: Vec<Hold>| -> Vec<_> {
        holds
            .iter()
            .map(|hold| hold.holder(&env).unwrap().name(&env))
            .collect()
    };
    assert_eq!(holders(desk.users(&env)), ["visit#0"]);
    assert_eq!(holders(desk.queue(&env)), ["visit#2", "visit#1", "visit#3"]);
    assert_eq!(
        log.finish(&mut env),
        ["a starts@0", "c starts@5", "b starts@10", "d starts@15"]
    );
}

#[test]
fn an_urgent_request_evicts_the_least_urgent_user() {
    let (mut env, log) = Journal::start();
    let desk = Resource::preemptive(&mut env, 2);
    env.process(visit(log, 'a', 0.0, desk.request().priority(1), 10.0));
    env.process(visit(log, 'b', 0.0, desk.request().priority(2), 10.0));
    env.process(visit(log, 'c', 4.0, desk.request(), 3.0));
    assert_eq!(
        log.finish(&mut env),
        ["a starts@0", "b starts@0", "b leaves 6@4", "c starts@4"]
    );
}

#[test]
fn a_head_that_may_not_evict_shields_the_users() {
    let (mut env, log) = Journal::start();
    let desk = Resource::preemptive(&mut env, 1);
    env.process(visit(log, 'a', 0.0, desk.request().priority(5), 10.0));
    env.process(visit(log, 'b', 1.0, desk.request().preempt(false), 1.0));
    env.process(visit(log, 'c', 2.0, desk.request().priority(1), 1.0));
    assert_eq!(
        log.finish(&mut env),
        ["a starts@0", "b starts@10", "c starts@11"]
    );
}

#[test]
fn the_victim_learns_who_when_and_which() {
    #[process]
    fn victim(env: &mut Env, desk: Resource) -> (Preempted, bool) {
        yield_!(timeout(1.0));
        with_!(turn = desk.request().priority(1), {
            yield_!(turn);
            let interrupt = yield_!(timeout(10.0).interruptible()).unwrap_err();
            (*interrupt.cause().unwrap(), turn.is_granted(env))
        })
    }

    let (mut env, log) = Journal::start();
    let resource = Resource::preemptive(&mut env, 1);
    let victim = env.process(victim(resource));
    let by = Some(
        env.process(visit(log, 'b', 4.0, resource.request(), 3.0))
            .id(),
    );
    let since = 1.0;
    assert_eq!(
        env.run_until(victim).unwrap(),
        (
            Preempted {
                reason: Eviction::Request,
                by,
                since,
                resource
            },
            false
        )
    );
    assert_eq!(resource.count(&env), 1);
}

#[test]
fn a_priority_that_cannot_count_is_an_error() {
    let first_come: fn(&mut Env) -> Request = |env| Resource::new(env, 1).request().priority(1);
    let nan = |env: &mut Env| Resource::priority(env, 1).request().priority(f64::NAN);
    for request in [first_come, nan] {
        let (mut env, log) = Journal::start();
        let request = request(&mut env);
        env.process(visit(log, 'a', 2.0, request, 1.0));
        let error = env.run().unwrap_err();
        assert_eq!((error.kind(), error.time()), (ErrorKind::BadArgument, 2.0));
        assert_eq!(error.location().0, file!());
    }
}

#[test]
fn a_resource_with_no_units_is_closed() {
    for make in [Resource::new, Resource::preemptive, Resource::lifo] {
        let (mut env, log) = Journal::start();
        let desk = make(&mut env, 0);
        env.process(visit(log, 'a', 1.0, desk.request(), 1.0));
        env.run_until(3.0).unwrap();
        let record = desk.statistics(&env);
        assert_eq!(
            (record.queue.waiting.sum(), record.utilisation),
            (2.0, None)
        );
        desk.set_capacity(&mut env, 1);
        env.run().unwrap();
        assert_eq!(env.now(), 4.0);
    }
}
