//! Timers, scheduled calls, deadlines and infinite delays.

use desim_runtime::prelude::*;

use crate::journal::{Journal, sleeper};

#[process]
fn watcher(env: &mut Env, log: Journal, name: &'static str, timer: Timer) {
    yield_!(timer);
    log.note(env, name);
}

#[test]
fn a_timer_starts_at_once_and_a_timeout_when_it_is_yielded() {
    #[process]
    fn compare(env: &mut Env, log: Journal) {
        let timer = env.timer(5.0);
        yield_!(timeout(3.0));
        yield_!(timer);
        log.note(env, "timer");
        yield_!(timeout(5.0));
        log.note(env, "timeout");
        yield_!(timer);
        yield_!(until(12.5));
        log.note(env, "until");
    }

    let (mut env, log) = Journal::start();
    env.process(compare(log));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "timer@5 timeout@10 until@12.5");
}

#[test]
fn a_timer_is_shared_and_moves_the_clock_with_nobody_waiting() {
    let (mut env, log) = Journal::start();
    let timer = env.timer(4.0);
    env.process(watcher(log, "a", timer));
    env.process(watcher(log, "b", timer));
    _ = env.timer(9.0);
    assert!(timer.is_triggered(&env) && !timer.is_processed(&env));
    assert_eq!(timer.due(&env), Some(4.0));
    env.run().unwrap();
    assert_eq!((log.take(&mut env), env.now()), ("a@4 b@4".into(), 9.0));
    assert!(timer.is_processed(&env));
    assert_eq!((timer.due(&env), timer.cancel(&mut env)), (None, false));
}

#[test]
fn a_cancelled_timer_leaves_nothing_behind_and_can_be_set_again() {
    let (mut env, log) = Journal::start();
    let timer = env.call_after(4.0, move |env| log.note(env, "call"));
    env.process(watcher(log, "waiter", timer));
    assert!(timer.cancel(&mut env));
    assert!(!timer.cancel(&mut env));
    env.run().unwrap();
    assert_eq!((log.take(&mut env), env.now()), (String::new(), 0.0));
    timer.move_to(&mut env, 6.0, Class::Normal);
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "call@6 waiter@6");
}

#[test]
fn a_moved_timer_goes_behind_what_is_already_due_then() {
    let (mut env, log) = Journal::start();
    let [a, _, c] = [("a", 1.0), ("b", 5.0), ("c", 9.0)]
        .map(|(name, delay)| env.call_after(delay, move |env| log.note(env, name)));
    c.move_to(&mut env, 5.0, Class::Normal);
    a.move_to(&mut env, 5.0, Class::Normal);
    env.run().unwrap();
    assert_eq!((log.take(&mut env), env.now()), ("b@5 c@5 a@5".into(), 5.0));
}

#[test]
fn a_timer_can_be_cancelled_in_the_instant_that_it_is_due() {
    let (mut env, log) = Journal::start();
    let later = env.call_after(2.0, move |env| log.note(env, "cancelled"));
    let first = env.timer_at(2.0, Class::Front);
    first.on_processed(&mut env, move |env, _| {
        let was_due = later.cancel(env);
        log.note(env, was_due);
    });
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "true@2");
}

#[test]
fn a_watchdog_is_pushed_back_by_each_sign_of_life() {
    #[process]
    fn worker(env: &mut Env, log: Journal) {
        let watchdog = env.call_after(3.0, move |env| log.note(env, "bark"));
        for _ in 0..4 {
            yield_!(timeout(2.0));
            watchdog.move_to(env, env.now() + 3.0, Class::Normal);
        }
    }

    let (mut env, log) = Journal::start();
    env.process(worker(log));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "bark@11");
}

#[test]
fn calls_reuse_their_memory_at_once_beside_timers_that_are_cancelled() {
    fn count_later(env: &mut Env, calls: Shared<u32>) {
        env.call_after(0.5, move |env| env[calls] += 1);
    }

    #[process]
    fn source(env: &mut Env, calls: Shared<u32>) {
        loop {
            let cancelled = env.timer(9.0);
            _ = env.timer(0.5);
            env.call_after(f64::INFINITY, |_| unreachable!());
            count_later(env, calls);
            yield_!(timeout(1.0));
            cancelled.cancel(env);
        }
    }

    let mut env = Env::new();
    let calls = env.shared(0);
    env.process(source(calls));
    env.run_until(100.0).unwrap();
    let rest = allocation_counter::measure(|| env.run_until(5_000.0).unwrap());
    assert_eq!((rest.count_total, env[calls]), (0, 5_000));
}

#[test]
fn an_infinite_delay_never_ends_and_leaves_the_clock_alone() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(sleeper(log, "woke", f64::INFINITY));
    let timer = env.timer(f64::INFINITY);
    env.process(watcher(log, "rang", timer));
    env.run().unwrap();
    assert_eq!((log.take(&mut env), env.now()), (String::new(), 0.0));
    assert!(sleeper.is_alive(&env));
    timer.move_to(&mut env, 2.0, Class::Normal);
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "rang@2");
}

#[test]
fn an_infinite_delay_can_lose_a_race_or_be_interrupted() {
    #[process]
    fn patient(env: &mut Env) -> f64 {
        let race = yield_!(timeout(f64::INFINITY) | timeout(1.0));
        assert_eq!(race, (None, Some(())));
        let interrupt = yield_!(until(f64::INFINITY).interruptible()).unwrap_err();
        interrupt.remaining()
    }

    let mut env = Env::new();
    let patient = env.process(patient());
    env.call_after(3.0, move |env| patient.interrupt(env));
    assert_eq!(env.run_until(patient).unwrap(), f64::INFINITY);
    assert_eq!(env.now(), 3.0);
}
