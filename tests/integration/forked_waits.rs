//! A fork copies every kind of wait in progress, and the two copies then go their own ways.
//!
//! The tests of `examples/oracle` also fork random models at every step.

use desim_runtime::prelude::*;

use crate::journal::Journal;

#[derive(Clone, Copy)]
struct Town {
    log: Journal,
    desk: Resource,
    shelf: Store<u32>,
    tank: Container,
    radio: Notifier<u32>,
    alarm: Timer,
}

#[process]
fn citizen(env: &mut Env, town: Town, number: u32) {
    let log = town.log;
    let caught = try_!({
        with_!(turn = town.desk.request().priority(-f64::from(number)), {
            yield_!(turn & timeout(1.0));
            yield_!(town.shelf.put(number) | town.alarm);
        });
        let wanted = town.shelf.get_if(move |&item| item != number);
        let found = yield_!(wanted | town.radio.wait() | timeout(4.0));
        log.note(env, format!("{number} found {found:?}"));
        let drawn = yield_!(any_of([town.tank.get(1.5), town.tank.get(2.0)]) | until(30.0));
        log.note(env, format!("{number} drew {drawn:?}"));
        yield_!(town.tank.put(1.0));
    });
    let heard = yield_!(town.radio.wait_at_most(3.0));
    log.note(
        env,
        format!("{number} ended {caught:?} and heard {heard:?}"),
    );
}

fn town() -> (Env, Town) {
    let (mut env, log) = Journal::start();
    let town = Town {
        log,
        desk: Resource::preemptive(&mut env, 2),
        shelf: Store::filter(&mut env).with_capacity(&mut env, 1),
        tank: Container::new(&mut env, 5.0, 4.0),
        radio: Notifier::new(&mut env),
        alarm: env.timer_at(6.0, Class::Late),
    };
    for number in 0..9 {
        env.call_after(f64::from(number) * 0.75, move |env| {
            env.process(citizen(town, number));
            if number % 3 == 0 {
                town.radio.notify(env, number);
            }
        });
    }
    (env, town)
}

#[test]
fn a_fork_at_any_step_ends_as_the_unforked_model_does() {
    let (mut env, Town { log, .. }) = town();
    let expected = log.finish(&mut env);
    for outcome in [
        "Preempted",
        "found (Some",
        "drew ([Some",
        "heard Some",
        "heard None",
    ] {
        assert!(
            expected.iter().any(|line| line.contains(outcome)),
            "{outcome}: {expected:#?}"
        );
    }
    let (mut env, Town { log, .. }) = town();
    let has_same_story = |env: &mut Env| log.finish(env) == expected;
    while env.step().unwrap() {
        assert!(has_same_story(&mut env.fork().unwrap()), "at {}", env.now());
    }
    assert!(has_same_story(&mut env));
}

#[test]
fn what_is_done_to_a_fork_leaves_the_original_alone() {
    #[process]
    fn taker(env: &mut Env, log: Journal, store: Store<u32>, alarm: Timer) {
        let outcome = yield_!(store.get() | alarm);
        log.note(env, format!("{outcome:?}"));
    }

    let (mut env, log) = Journal::start();
    let (store, alarm) = (Store::priority(&mut env), env.timer(5.0));
    env.process(taker(log, store, alarm));
    env.run_until(1.0).unwrap();
    let (mut supplied, mut delayed) = (env.fork().unwrap(), env.fork().unwrap());
    store.try_put(&mut supplied, 7).unwrap();
    alarm.move_to(&mut delayed, 8.0, Class::Normal);
    assert_eq!(log.finish(&mut supplied), ["(Some(7), None)@1"]);
    assert_eq!(log.finish(&mut delayed), ["(None, Some(()))@8"]);
    assert_eq!(log.finish(&mut env), ["(None, Some(()))@5"]);
}

#[test]
fn a_store_of_items_that_are_not_clone_is_named_in_the_refusal() {
    let mut env = Env::new();
    Store::<std::sync::Mutex<u32>>::no_fork(&mut env).named(&mut env, "vault");
    let error = env.fork().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unforkable);
    assert!(error.to_string().contains("vault"), "{error}");
}

#[test]
fn a_process_that_has_gone_does_not_prevent_a_fork() {
    #[process]
    fn echo<T: Send + 'static>(env: &mut Env, value: T) -> T {
        yield_!(timeout(1.0));
        value
    }

    #[process]
    fn parent(env: &mut Env) {
        env.process(echo(()));
    }

    let mut env = Env::new();
    env.process(parent());
    env.run().unwrap();
    assert!(env.fork().is_ok());
}
