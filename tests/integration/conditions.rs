//! `|`, `&`, `any_of` and `all_of`.

use std::fmt::Debug;

use desim_runtime::extend::{Output, Wait};
use desim_runtime::prelude::*;

use crate::journal::Journal;

#[process]
fn report<W>(env: &mut Env, log: Journal, wait: W)
where
    W: Wait + Clone + Send + 'static,
    Output<W>: Debug,
{
    match yield_!(wait.fallible()) {
        Ok(value) => log.note(env, format!("{value:?}")),
        Err(failure) => log.note(env, failure),
    }
}

#[process]
fn after(env: &mut Env, delay: f64, value: u32) -> u32 {
    yield_!(timeout(delay));
    value
}

#[test]
fn a_race_lists_every_arm_that_has_happened_and_its_losers_leave_the_schedule() {
    let (mut env, log) = Journal::start();
    env.process(report(log, timeout(2.0) | timeout(9.0) | timeout(2.0)));
    assert_eq!(log.finish(&mut env), ["(Some(()), None, Some(()))@2"]);
    assert_eq!(env.now(), 2.0);
}

#[test]
fn a_process_that_loses_a_race_goes_on() {
    let (mut env, log) = Journal::start();
    let slow = env.process(after(5.0, 7));
    env.process(report(log, slow | timeout(1.0)));
    env.process(report(log, slow & timeout(1.0) & until(3.0)));
    assert_eq!(
        log.finish(&mut env),
        ["(None, Some(()))@1", "(7, (), ())@5"]
    );
}

#[test]
fn mixed_operators_keep_their_brackets() {
    let (mut env, log) = Journal::start();
    let (early, late) = (env.process(after(1.0, 1)), env.process(after(5.0, 5)));
    env.process(report(log, (early & late) | timeout(2.0)));
    env.process(report(log, (early | late) & timeout(3.0)));
    assert_eq!(
        log.finish(&mut env),
        ["((Some(1), None), Some(()))@2", "((Some(1), None), ())@3"]
    );
}

#[test]
fn each_level_of_a_condition_costs_one_hop() {
    let (mut env, log) = Journal::start();
    let (bell, never) = (env.timer(1.0), env.event::<()>());
    env.process(report(log, bell | never | never));
    env.process(report(log, any_of([bell])));
    env.process(report(log, bell));
    assert_eq!(
        log.finish(&mut env),
        ["()@1", "[Some(())]@1", "(Some(()), None, None)@1"]
    );
}

#[test]
fn lists_give_their_values_in_the_order_of_the_arms() {
    let (mut env, log) = Journal::start();
    let parts = [3, 1, 2].map(|n| env.process(after(f64::from(n), n)));
    env.process(report(log, all_of(parts)));
    env.process(report(log, any_of(parts)));
    env.process(report(
        log,
        any_of([Either::Left(parts[0]), Either::Right(timeout(2.5))]),
    ));
    assert_eq!(
        log.finish(&mut env),
        [
            "[None, Some(1), None]@1",
            "[Left(None), Right(Some(()))]@2.5",
            "[3, 1, 2]@3"
        ]
    );
}

#[test]
fn an_empty_list_is_met_at_once() {
    let (mut env, log) = Journal::start();
    env.process(report(log, any_of(Vec::<Timer>::new())));
    env.process(report(log, all_of(Vec::<Timer>::new())));
    assert_eq!(log.finish(&mut env), ["[]@0", "[]@0"]);
}

#[test]
fn a_failed_arm_fails_every_condition_around_it() {
    let (mut env, log) = Journal::start();
    let doomed = env.event::<()>();
    env.process(report(log, (doomed & timeout(5.0)) | timeout(9.0)));
    env.call_after(1.0, move |env| doomed.fail(env, "flood"));
    assert_eq!(log.finish(&mut env), ["an event failed: flood@1"]);
    assert_eq!(env.now(), 1.0);
}

#[test]
fn a_failure_after_the_race_is_not_handled_by_it() {
    let (mut env, log) = Journal::start();
    let doomed = env.event::<()>();
    env.process(report(log, doomed | timeout(1.0)));
    env.call_after(2.0, move |env| doomed.fail(env, "flood"));
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Unhandled, 2.0));
}
