//! Events, joins, failures and callbacks.

use desim_runtime::prelude::*;

use crate::journal::{Journal, answer, sleeper};

#[process]
fn listener(env: &mut Env, log: Journal, name: &'static str, event: Event<u32>) {
    match yield_!(event.fallible()) {
        Ok(value) => log.note(env, format!("{name}={value}")),
        Err(failure) => log.note(env, format!("{name}!{}", failure.cause::<i32>().unwrap())),
    }
}

#[test]
fn an_event_is_pending_then_triggered_then_processed() {
    let mut env = Env::new();
    let event = env.event::<u32>();
    let phase = |env: &Env| (event.is_triggered(env), event.is_processed(env));
    assert_eq!((phase(&env), env.peek()), ((false, false), None));
    assert!(event.outcome(&mut env).is_none());
    event.succeed(&mut env, 7);
    assert_eq!((phase(&env), env.peek()), ((true, false), Some(0.0)));
    env.run().unwrap();
    assert_eq!(phase(&env), (true, true));
    assert_eq!(event.outcome(&mut env).unwrap().unwrap(), 7);
}

#[test]
fn events_go_in_the_order_of_triggering_not_of_creation() {
    let (mut env, log) = Journal::start();
    let (x, y) = (env.event(), env.event());
    env.process(listener(log, "x", x));
    env.process(listener(log, "y", y));
    env.run().unwrap();
    y.succeed(&mut env, 2);
    x.succeed(&mut env, 1);
    assert_eq!(log.take(&mut env), "");
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "y=2@0 x=1@0");
}

#[test]
fn a_class_places_an_event_within_its_instant() {
    let (mut env, log) = Journal::start();
    let classes = [
        ("late", Class::Late),
        ("normal", Class::Normal),
        ("front1", Class::Front),
        ("front2", Class::Front),
        ("urgent", Class::Urgent),
    ];
    for (name, class) in classes {
        let event = env.event();
        event.on_processed(&mut env, move |env, _| log.note(env, name));
        event.succeed_as(&mut env, class, ());
    }
    env.run().unwrap();
    let expected = "urgent@0 front2@0 front1@0 normal@0 late@0";
    assert_eq!(log.take(&mut env), expected);
}

#[test]
fn waiters_and_callbacks_are_told_in_the_order_they_came() {
    let (mut env, log) = Journal::start();
    let event = env.event();
    env.process(listener(log, "a", event));
    env.run().unwrap();
    event.on_processed(&mut env, move |env, outcome| {
        assert!(event.is_processed(env));
        log.note(env, format!("callback={}", outcome.unwrap()));
    });
    env.process(listener(log, "b", event));
    env.call_after(3.0, move |env| event.succeed(env, 5));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "a=5@3 callback=5@3 b=5@3");

    event.on_processed(&mut env, move |env, _| log.note(env, "too late"));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "");
}

#[test]
fn waiting_for_a_processed_event_does_not_suspend() {
    let (mut env, log) = Journal::start();
    let (processed, triggered) = (env.event(), env.event());
    processed.succeed(&mut env, 1);
    env.run().unwrap();
    triggered.succeed(&mut env, 2);
    env.process(listener(log, "triggered", triggered));
    env.process(listener(log, "processed", processed));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "processed=1@0 triggered=2@0");
}

#[test]
fn a_failure_reaches_every_waiter_and_those_who_come_later() {
    let (mut env, log) = Journal::start();
    let event = env.event();
    env.process(listener(log, "a", event));
    env.process(listener(log, "b", event));
    env.call_after(2.0, move |env| event.fail(env, -4));
    env.run().unwrap();
    env.process(listener(log, "c", event));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "a!-4@2 b!-4@2 c!-4@2");
}

#[test]
fn a_failure_is_handled_by_a_callback_or_by_defusing() {
    let (mut env, log) = Journal::start();
    let (watched, defused) = (env.event::<()>(), env.event::<()>().defuse(&mut env));
    watched.on_processed(&mut env, move |env, it| log.note(env, it.unwrap_err()));
    watched.fail(&mut env, "no power");
    defused.fail(&mut env, "no matter");
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "an event failed: no power@0");
    assert!(defused.outcome(&mut env).unwrap().is_err());
}

#[test]
fn trigger_copies_a_value_or_a_failure() {
    let (mut env, log) = Journal::start();
    let (good, bad) = (env.event(), env.event().defuse(&mut env));
    good.succeed(&mut env, 3);
    bad.fail(&mut env, 9);
    for (name, original) in [("good", good), ("bad", bad)] {
        let copy = env.event();
        env.process(listener(log, name, copy));
        copy.trigger(&mut env, original);
    }
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "good=3@0 bad!9@0");
}

#[test]
fn a_failure_passes_up_through_processes_that_do_not_catch_it() {
    #[process]
    fn inner(env: &mut Env, event: Event) {
        yield_!(event);
        unreachable!("the event fails");
    }

    #[process]
    fn outer(env: &mut Env, event: Event) -> Option<i32> {
        let failure = yield_!(env.process(inner(event)).fallible()).unwrap_err();
        failure.cause().copied()
    }

    let mut env = Env::new();
    let event = env.event();
    let outer = env.process(outer(event));
    env.call_after(1.0, move |env| event.fail(env, 12));
    assert_eq!(env.run_until(outer).unwrap(), Some(12));
}

#[test]
fn a_joiner_is_given_the_error_that_a_process_returns() {
    #[process]
    fn parse(env: &mut Env, text: &'static str) -> Result<u32, std::num::ParseIntError> {
        yield_!(timeout(1.0));
        Ok(text.parse::<u32>()? + 1)
    }

    #[process]
    fn both(env: &mut Env) -> (Option<u32>, Option<u32>) {
        let good = yield_!(env.process(parse("4")));
        let bad = yield_!(env.process(parse("x")));
        (good.ok(), bad.ok())
    }

    let mut env = Env::new();
    let both = env.process(both());
    assert_eq!(env.run_until(both).unwrap(), (Some(5), None));
}

#[test]
fn children_are_joined_in_turn_though_the_second_ended_long_ago() {
    #[process]
    fn parent(env: &mut Env) -> (u32, u32, u32, f64) {
        let slow = env.process(answer(10.0, 1));
        let quick = env.process(answer(1.0, 2));
        (yield_!(slow), yield_!(quick), yield_!(quick), env.now())
    }

    let mut env = Env::new();
    let parent = env.process(parent());
    assert_eq!(env.run_until(parent).unwrap(), (1, 2, 2, 10.0));
}

#[test]
fn a_process_is_alive_from_its_creation_until_its_body_ends() {
    let (mut env, log) = Journal::start();
    let process = env.process(sleeper(log, "a", 2.0));
    let state = |env: &Env| {
        let phase = (process.is_triggered(env), process.is_processed(env));
        (process.is_alive(env), phase)
    };
    assert_eq!(state(&env), (true, (false, false)));
    env.step().unwrap();
    env.step().unwrap();
    assert_eq!(state(&env), (false, (true, false)));
    env.step().unwrap();
    assert_eq!(state(&env), (false, (true, true)));
}

#[test]
fn only_a_running_process_is_active() {
    #[process]
    fn who(env: &mut Env) -> Option<ProcessId> {
        env.active_process()
    }

    let (mut env, log) = Journal::start();
    let who = env.process(who());
    env.call_after(1.0, move |env| {
        let is_active = env.active_process().is_some();
        log.note(env, is_active);
    });
    assert_eq!(env.run_until(who).unwrap(), Some(who.id()));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "false@1");
    assert_eq!(env.active_process(), None);
}

#[test]
fn a_notifier_reaches_present_waiters_after_the_normal_entries() {
    #[process]
    fn listen(env: &mut Env, log: Journal, news: Notifier<u32>, limit: f64) {
        let heard = yield_!(news.wait_at_most(limit));
        log.note(env, format!("{heard:?}"));
    }

    let (mut env, log) = Journal::start();
    let news = Notifier::new(&mut env);
    news.notify(&mut env, 1);
    env.process(listen(log, news, 1.0));
    env.process(listen(log, news, 9.0));
    env.call_after(5.0, move |env| {
        news.notify(env, 2);
        env.process(sleeper(log, "normal", 0.0));
    });
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "None@1 normal@5 Some(2)@5");
}
