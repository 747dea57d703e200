//! A notifier reaches those who are waiting at that moment, late in the instant.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn listener(env: &mut Env, log: Journal, radio: Notifier<u32>, from: f64, limit: f64) {
    yield_!(until(from));
    let heard = yield_!(radio.wait_at_most(limit));
    log.note(env, format!("heard {heard:?}"));
}

fn notify_after(env: &mut Env, delay: f64, radio: Notifier<u32>, value: u32) {
    env.call_after(delay, move |env| radio.notify(env, value));
}

#[test]
fn each_notice_reaches_only_the_present_waiters_after_the_normal_entries() {
    let (mut env, log) = Journal::start();
    let radio = Notifier::new(&mut env);
    for (time, value) in [(1.0, 10), (3.0, 30), (5.0, 50)] {
        notify_after(&mut env, time, radio, value);
    }
    for from in [2.0, 2.5, 3.0] {
        env.process(listener(log, radio, from, f64::INFINITY));
    }
    env.call_after(3.0, move |env| {
        env.call_after(0.0, move |env| log.note(env, "normal"));
    });
    assert_eq!(
        log.finish(&mut env),
        [
            "normal@3",
            "heard Some(30)@3",
            "heard Some(30)@3",
            "heard Some(50)@5"
        ]
    );
}

#[test]
fn a_limit_gives_none_unless_the_notice_came_first() {
    let (mut env, log) = Journal::start();
    let radio = Notifier::new(&mut env);
    notify_after(&mut env, 4.0, radio, 40);
    env.process(listener(log, radio, 0.0, 2.0));
    env.process(listener(log, radio, 1.0, 3.0));
    assert_eq!(log.finish(&mut env), ["heard None@2", "heard Some(40)@4"]);
}

#[test]
fn a_listener_that_was_interrupted_can_listen_again() {
    #[process]
    fn persistent(env: &mut Env, radio: Notifier<u32>) -> u32 {
        yield_!(radio.wait().interruptible()).unwrap_err();
        yield_!(radio.wait())
    }

    let mut env = Env::new();
    let radio = Notifier::new(&mut env);
    let listener = env.process(persistent(radio));
    interrupt_after(&mut env, 1.0, listener);
    notify_after(&mut env, 2.0, radio, 20);
    assert_eq!(env.run_until(listener).unwrap(), 20);
}
