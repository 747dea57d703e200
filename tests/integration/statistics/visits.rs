//! No way of ending a process leaves an entity in a zone unnoticed.

use desim_runtime::prelude::*;

use super::assert_figures;
use crate::journal::interrupt_after;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Stays,
    Returns,
    LeavesEarly,
}

#[process]
fn guest(env: &mut Env, inn: Zone, bed: Resource, way: Way) {
    with_!(visit = inn.enter(env), {
        with_!(turn = bed.request(), {
            yield_!(turn & timeout(1.0));
            if way == Way::Returns {
                return;
            }
        });
        if way == Way::LeavesEarly {
            visit.leave(env);
        }
        yield_!(timeout(3.0));
    });
}

/// Enters twice, does something with each visit after 1, and ends after 2.
#[process]
fn host(env: &mut Env, inn: Zone, then: impl Fn(&mut Env, Visit) + Clone + Send + 'static) {
    let visits = [inn.enter(env), inn.enter(env)];
    yield_!(timeout(1.0));
    for visit in visits {
        then(env, visit);
    }
    yield_!(timeout(1.0));
}

#[process]
fn porter(env: &mut Env, visit: Visit) {
    yield_!(timeout(2.0));
    with_!(_visit = visit, {
        yield_!(timeout(2.0));
    });
}

fn inn() -> (Env, Zone) {
    let mut env = Env::new();
    let inn = env.zone("inn");
    (env, inn)
}

#[track_caller]
fn assert_all_left(env: &Env, count: f64, time: f64) {
    let expected = [
        ("inn_finished", count),
        ("inn_time", time),
        ("inn_unfinished_now", 0.0),
    ];
    assert_figures(env, &expected);
}

#[test]
fn with_leaves_once_on_every_way_out() {
    for (way, time) in [
        (Way::Stays, 4.0),
        (Way::Returns, 1.0),
        (Way::LeavesEarly, 1.0),
    ] {
        let (mut env, inn) = inn();
        let bed = Resource::new(&mut env, 1);
        env.process(guest(inn, bed, way));
        env.run().unwrap();
        assert_all_left(&env, 1.0, time);
    }
}

#[test]
fn a_process_that_fails_takes_its_visits_with_it() {
    let (mut env, inn) = inn();
    let bed = Resource::new(&mut env, 1);
    let scoped = env.process(guest(inn, bed, Way::Stays));
    let explicit = env.process(host(inn, |_, _| {}));
    for process in [scoped, explicit] {
        interrupt_after(&mut env, 0.5, process);
    }
    for _ in 0..2 {
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Unhandled);
    }
    assert_all_left(&env, 3.0, 0.5);
}

#[test]
fn a_forgotten_visit_is_an_error_at_the_line_that_entered() {
    let (mut env, inn) = inn();
    env.process(host(inn, |_, _| {}));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.time()),
        (ErrorKind::ForgottenHold, 2.0)
    );
    assert!(error.message().contains("without leaving inn"), "{error}");
    let line = include_str!("visits.rs")
        .lines()
        .nth(error.location().1 as usize - 1);
    assert!(line.unwrap().contains("let visits ="), "{error}");
}

#[test]
fn a_visit_outlasts_its_process_if_it_is_handed_on_and_forks() {
    for is_disowned in [false, true] {
        let (mut env, inn) = inn();
        env.process(host(inn, move |env, visit| {
            let porter = env.process(porter(visit));
            if is_disowned {
                visit.disown(env);
            } else {
                visit.hand_to(env, porter);
            }
        }));
        for time in [0.5, 2.5, 4.0] {
            env.run_until(time).unwrap();
            let mut fork = env.fork().unwrap();
            fork.run().unwrap();
            assert_all_left(&fork, 2.0, 5.0);
            assert_eq!(inn.statistics(&env).unfinished, 2);
        }
    }
}

#[test]
fn visits_allocate_nothing_once_warm() {
    let (mut env, inn) = inn();
    let bed = Resource::new(&mut env, 1);
    let round = |env: &mut Env| {
        env.process(guest(inn, bed, Way::Stays)).discard(env);
        env.process(host(inn, |env, it| it.leave(env))).discard(env);
        env.run().unwrap();
    };
    (0..10).for_each(|_| round(&mut env));
    let used = allocation_counter::measure(|| (0..100).for_each(|_| round(&mut env)));
    assert_eq!(used.count_total, 0);
    assert_all_left(&env, 330.0, 2.0);
}
