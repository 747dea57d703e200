//! Requests that are given up, forgotten or impossible.

use desim_runtime::prelude::*;

use super::scene::Scene;
use crate::journal::Journal;

#[test]
fn one_who_gives_up_on_a_bed_does_not_take_it_later() {
    #[process]
    fn patient(env: &mut Env, log: Journal, beds: Store<u32>, at: f64, patience: f64, stay: f64) {
        yield_!(until(at));
        if let (Some(bed), _) = yield_!(beds.get() | timeout(patience)) {
            log.note(env, "in");
            yield_!(timeout(stay));
            yield_!(beds.put(bed));
        }
        log.note(env, "out");
    }

    let (mut scene, beds) = Scene::with(Store::new);
    beds.put_now(&mut scene.env, 7);
    for (at, patience, stay) in [(0.0, 99.0, 10.0), (1.0, 3.0, 1.0), (5.0, 99.0, 2.0)] {
        (scene.env).process(patient(scene.log, beds, at, patience, stay));
    }
    assert_eq!(scene.play(), "in@0 out@4 out@10 in@10 out@12");
    let waiters = beds.statistics(&scene.env).gets.waiting.count();
    assert_eq!((beds.len(&scene.env), waiters), (1, 0));
}

fn lathe_and_crew() -> (Scene, [Resource; 2]) {
    Scene::with(|env| {
        [("lathe", 1), ("crew", 3)].map(|(name, size)| Resource::new(env, size).named(env, name))
    })
}

#[test]
fn ending_with_a_hold_names_the_process_the_resources_and_the_line() {
    const LINE: u32 = line!();
    #[process]
    fn forgetful(env: &mut Env, wanted: Vec<(Resource, usize)>) {
        let _hold = if let [(lathe, 1)] = wanted[..] {
            yield_!(lathe.request())
        } else {
            yield_!(request_all(wanted))
        };
        yield_!(timeout(3.0));
    }

    for (parts, line, words) in [
        (1, 4, "held lathe,"),
        (2, 6, "held lathe and 2 units of crew,"),
    ] {
        let (mut scene, [lathe, crew]) = lathe_and_crew();
        (scene.env).process(forgetful([(lathe, 1), (crew, 2)][..parts].to_vec()));
        let error = scene.env.run().unwrap_err();
        assert_eq!(
            (error.kind(), error.time()),
            (ErrorKind::ForgottenHold, 3.0)
        );
        assert_eq!(
            (error.process(), error.location()),
            (Some("forgetful#0"), (file!(), LINE + line))
        );
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_impossible_request_is_an_error_that_names_it() {
    type Mistake = fn(&mut Scene, Resource, Resource);
    let mistakes: [(Mistake, &str); 11] = [
        (
            |it, _, crew| it.visit('a', 2.0, crew.request().units(4), 1.0),
            "4 units of crew: it never has more than 3",
        ),
        (
            |it, _, crew| it.visit('a', 2.0, crew.request().units(0), 1.0),
            "0 units of crew",
        ),
        (
            |it, lathe, crew| it.job('a', 2.0, request_any([(crew, 2), (lathe, 2)]), 1.0),
            "2 units of lathe",
        ),
        (
            |it, lathe, crew| it.job('a', 2.0, request_all([lathe, crew, lathe]), 1.0),
            "names lathe twice",
        ),
        (
            |it, _, _| it.job('a', 2.0, request_all(Vec::<Resource>::new()), 1.0),
            "list is empty",
        ),
        (
            |it, lathe, crew| it.job('a', 2.0, request_all([lathe, crew]).priority(1), 1.0),
            "lathe and crew would ignore",
        ),
        (
            |it, lathe, _| it.job('a', 2.0, lathe.request().priority((1, f64::NAN)), 1.0),
            "lathe cannot be requested with a priority of NaN",
        ),
        (
            |it, lathe, _| it.job('a', 2.0, lathe.request(), f64::NAN),
            "work on lathe cannot be NaN",
        ),
        (
            |it, lathe, _| it.job('a', 2.0, lathe.request(), -1.0),
            "work on lathe cannot be -1",
        ),
        (
            |it, lathe, _| it.job('a', 2.0, lathe.request().waited(f64::NAN), 1.0),
            "lathe cannot have waited NaN",
        ),
        (
            |it, lathe, _| {
                it.job('a', 2.0, lathe.request(), 1.0);
                it.job('b', 2.0, lathe.request().in_service(), 1.0);
            },
            "no room for it in lathe",
        ),
    ];
    for (mistake, words) in mistakes {
        let (mut scene, [lathe, crew]) = lathe_and_crew();
        mistake(&mut scene, lathe, crew);
        let error = scene.env.run().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert!(
            error.time() == 2.0 && error.location().0.ends_with("scene.rs"),
            "{error}"
        );
    }
}

#[test]
fn a_request_may_wait_for_a_capacity_that_can_come() {
    let (mut scene, [lathe, _]) = lathe_and_crew();
    let crew = Resource::new(&mut scene.env, 0).named(&mut scene.env, "crew");
    lathe.set_capacity(&mut scene.env, 0);
    scene.at(3.0, move |env| lathe.set_capacity(env, 2));
    scene.job('a', 0.0, lathe.request().units(2), 1.0);
    crew.with_shifts(&mut scene.env, Shifts::new([(0.0, 1), (5.0, 2)]).unwrap());
    scene.job('b', 0.0, crew.request().units(2), 1.0);
    assert_eq!(scene.play(), "a@4 b@6");
    scene.job('c', 0.0, crew.request().units(3), 1.0);
    let error = scene.env.run().unwrap_err().to_string();
    assert!(error.contains("never has more than 2"), "{error}");
}

#[test]
fn a_hold_refuses_what_its_request_or_resource_does_not_allow() {
    #[process]
    fn user(env: &mut Env, lathe: Resource, mistake: fn(&mut Env, Resource, Hold)) {
        with_!(turn = lathe.request(), {
            mistake(env, lathe, turn);
            yield_!(turn.work(1.0));
        });
    }

    type Mistake = fn(&mut Env, Resource, Hold);
    let mistakes: [(Mistake, &str); 5] = [
        (|_, _, _| {}, "add `.resuming()` or `.restarting()`"),
        (|env, _, turn| turn.release(env), "released already"),
        (
            |env, _, turn| turn.set_priority(env, 1),
            "lathe would ignore this priority",
        ),
        (
            |env, lathe, turn| _ = turn.unit(env, lathe),
            "units of lathe have no numbers",
        ),
        (
            |env, lathe, _| _ = lathe.numbered(env).busy_time(env, 0),
            "no unit 0: they go from 1 to 1",
        ),
    ];
    for (mistake, words) in mistakes {
        let (mut scene, [lathe, _]) = lathe_and_crew();
        scene.env.process(user(lathe, mistake));
        let error = scene.env.run().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(error.location().0, file!());
    }
}

/// Takes `first`, and asks for `second` a little later.
#[process]
fn nested(
    env: &mut Env,
    first: Vec<(Resource, usize)>,
    second: Vec<(Resource, usize)>,
    needs_all: bool,
) {
    with_!(turn = request_all(first), {
        yield_!(turn);
        _ = try_!({
            yield_!(timeout(1.0));
            let request = if needs_all {
                request_all(second)
            } else {
                request_any(second)
            };
            yield_!(request.work(1.0));
        });
    });
}

#[test]
fn a_deadlock_is_one_that_no_spare_unit_other_choice_or_shift_can_break() {
    let shift = |capacity| Shifts::new([(9.0, capacity)]).unwrap();
    for (wanted, needs_all, shift, evicts, stuck) in [
        (
            2,
            true,
            shift(3),
            false,
            Some("Q holds lathe, and waits for 2 units of crew and spare"),
        ),
        (1, true, shift(3), false, None),
        (2, false, shift(3), false, None),
        (2, true, shift(4), false, None),
        (
            2,
            true,
            shift(0),
            false,
            Some("P holds 2 units of crew, and waits for lathe"),
        ),
        (
            2,
            true,
            Shifts::new([(9.0, 0), (10.0, 3)]).unwrap(),
            true,
            None,
        ),
    ] {
        let (mut scene, [lathe, crew]) = lathe_and_crew();
        let env = &mut scene.env;
        let spare = Resource::new(env, 1).named(env, "spare");
        crew.with_shifts(env, shift);
        if evicts {
            crew.evicting(env);
        }
        (env.process(nested(vec![(crew, 2)], vec![(lathe, 1)], true))).named(env, "P");
        let second = vec![(crew, wanted), (spare, 1)];
        (env.process(nested(vec![(lathe, 1)], second, needs_all))).named(env, "Q");
        match (env.run_until(5.0), stuck) {
            (Ok(()), None) => assert_eq!(env.run().map(|()| lathe.count(env)).unwrap(), 0),
            (Err(error), Some(words)) => assert!(error.to_string().contains(words), "{error}"),
            (outcome, _) => panic!("{outcome:?}, where {stuck:?} was due"),
        }
    }
}
