//! Four short scenarios, whose traces are JavaSim's.

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::{extras, story};
use crate::journal::Journal;

#[process]
fn placing(env: &mut Env, log: Journal) {
    let cast = extras(env, log, ['A', 'B', 'C', 'E', 'F', 'G', 'H']);
    cast[0].activate(env, At(5.0));
    cast[1].activate(env, At(5.0));
    cast[2].activate(env, At(5.0).prior());
    cast[3].activate(env, Delay(5.0).prior());
    cast[4].activate(env, Before(cast[1]));
    cast[5].activate(env, After(cast[2]));
    cast[6].activate(env, After(cast[2]));
    yield_!(hold(5.0));
    log.note(env, 'D');
}

#[process]
fn moving(env: &mut Env, log: Journal) {
    let [a, b, c, e] = extras(env, log, ['A', 'B', 'C', 'E']);
    a.activate(env, At(0.0));
    b.activate(env, Now);
    c.activate(env, Now);
    log.note(env, 'D');
    yield_!(reactivate(Now));
    log.note(env, 'D');
    yield_!(hold(0.0));
    log.note(env, 'D');
    for process in [a, b, c, e] {
        process.activate(env, At(3.0));
    }
    a.activate(env, At(1.0));
    a.reactivate(env, At(3.0));
    b.cancel(env);
    e.reactivate(env, At(3.0).prior());
    yield_!(reactivate(After(c)));
    log.note(env, 'D');
    yield_!(hold(1.0));
    log.note(env, 'D');
    assert!(b.is_passivated(env) && !b.is_terminated(env));
}

#[process]
fn worker(env: &mut Env, log: Journal) {
    for _ in 0..3 {
        let outcome = yield_!(timed_wait(10.0));
        log.note(env, if outcome.is_ok() { "done" } else { "int" });
    }
}

#[process]
fn interrupting(env: &mut Env, log: Journal) {
    let [a, b] = extras(env, log, ['A', 'B']);
    let w = env.passive(worker(log));
    w.activate(env, Now);
    yield_!(hold(4.0));
    a.activate(env, At(4.0));
    w.interrupt_wait(env);
    log.note(env, 'D');
    yield_!(hold(2.0));
    a.activate(env, At(6.0));
    w.interrupt_wait(env);
    yield_!(hold(0.0));
    log.note(env, 'D');
    a.activate(env, At(16.0).prior());
    b.activate(env, At(16.0));
    assert_eq!(yield_!(wait_for(w)), Ok(()));
    log.note(env, 'D');
    yield_!(hold(1.0));
}

#[process]
fn user(env: &mut Env, log: Journal, name: char, semaphore: Semaphore, queue: TriggerQueue) {
    yield_!(semaphore.get());
    log.note(env, format!("{name}+"));
    yield_!(hold(2.0));
    semaphore.release(env);
    log.note(env, format!("{name}-"));
    assert_eq!(yield_!(queue.wait()), Ok(()));
    log.note(env, format!("{name}!"));
}

#[process]
fn triggering(env: &mut Env, log: Journal) {
    let [a, b, c] = extras(env, log, ['A', 'B', 'C']);
    let (semaphore, queue) = (Semaphore::new(env, 1), TriggerQueue::new(env));
    for name in ['X', 'Y', 'Z'] {
        env.passive(user(log, name, semaphore, queue))
            .activate(env, At(0.0));
    }
    yield_!(hold(1.0));
    a.activate(env, At(2.0));
    yield_!(hold(6.0));
    b.activate(env, At(7.0));
    queue.trigger_first(env);
    queue.trigger_all(env);
    c.activate(env, Now);
    yield_!(hold(0.0));
    log.note(env, 'D');
}

/// The trace is the same in one run, and in a fork at every step.
#[track_caller]
fn assert_trace<P: Process>(director: fn(Journal) -> P, expected: &str) {
    let (mut env, log) = Journal::start();
    env.process(director(log));
    loop {
        assert_eq!(story(&mut env.fork().unwrap(), log), expected);
        if !env.step().unwrap() {
            return assert_eq!(log.take(&mut env), expected);
        }
    }
}

#[test]
fn every_placement_among_equal_times() {
    assert_trace(placing, "E@5 C@5 H@5 G@5 A@5 F@5 B@5 D@5");
}

#[test]
fn activating_now_moving_and_cancelling() {
    assert_trace(moving, "D@0 D@0 C@0 B@0 A@0 D@0 E@3 C@3 D@3 A@3 D@4");
}

#[test]
fn interrupts_and_a_join() {
    assert_trace(
        interrupting,
        "D@4 int@4 A@4 int@6 A@6 D@6 A@16 done@16 D@16 B@16",
    );
}

#[test]
fn a_semaphore_and_triggers() {
    let expected = "X+@0 X-@2 A@2 Y+@2 Y-@4 Z+@4 Z-@6 C@7 B@7 X!@7 Y!@7 Z!@7 D@7";
    assert_trace(triggering, expected);
}
