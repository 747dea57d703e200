//! Textbook models, whose traces are worked out from the rules.

use std::collections::VecDeque;

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::story;
use crate::journal::Journal;

type Set = Shared<VecDeque<ProcessId>>;

fn enter(env: &mut Env, set: Set) {
    let me = env.active_process().unwrap();
    env[set].push_back(me);
}

#[process]
fn car(env: &mut Env, log: Journal, number: usize, line: Set, tearoom: Set) {
    log.note(env, format!("+{number}"));
    enter(env, line);
    if let Some(washer) = env[tearoom].pop_front() {
        washer.activate(env, Now);
    }
    yield_!(passivate());
    log.note(env, format!("-{number}"));
}

#[process]
fn washer(env: &mut Env, line: Set, tearoom: Set) {
    loop {
        while let Some(car) = env[line].pop_front() {
            yield_!(hold(5.0));
            car.activate(env, Now);
        }
        enter(env, tearoom);
        yield_!(passivate());
    }
}

#[test]
fn a_car_wash_whose_processes_queue_themselves() {
    let (mut env, log) = Journal::start();
    let (line, tearoom) = (env.shared(VecDeque::new()), env.shared(VecDeque::new()));
    for _ in 0..2 {
        env.process(washer(line, tearoom));
    }
    for (number, time) in [0.0, 1.0, 2.0, 5.0, 5.0].into_iter().enumerate() {
        let car = env.passive(car(log, number, line, tearoom));
        car.activate(&mut env, At(time));
    }
    let expected = "+0@0 +1@1 +2@2 +3@5 +4@5 -0@5 -1@6 -2@10 -3@11 -4@15";
    assert_eq!(story(&mut env, log), expected);
    assert_eq!(env[tearoom].len(), 2);
}

#[process]
fn side(env: &mut Env, log: Journal, name: char, pace: f64, needs: Semaphore, gives: Semaphore) {
    for number in 0..4 {
        yield_!(needs.get());
        log.note(env, format!("{name}{number}"));
        gives.release(env);
        yield_!(hold(pace));
    }
}

#[test]
fn a_buffer_of_two_made_of_semaphores() {
    let (mut env, log) = Journal::start();
    let (room, items) = (Semaphore::new(&mut env, 2), Semaphore::new(&mut env, 0));
    env.process(side(log, 'c', 4.0, items, room));
    env.process(side(log, 'p', 1.0, room, items));
    let expected = "p0@0 c0@0 p1@1 p2@2 c1@4 p3@4 c2@8 c3@12";
    assert_eq!(story(&mut env, log), expected);
    assert_eq!((room.available(&env), items.available(&env)), (2, 0));
}

/// It catches its refusals, as JavaSim's programs do, and does not ask first.
#[process]
fn signaller(env: &mut Env, log: Journal, target: ProcessHandle) {
    for _ in 0..4 {
        yield_!(hold(3.0));
        match target.try_interrupt_wait(env) {
            Ok(()) => yield_!(hold(0.0)),
            Err(_) => log.note(env, "missed"),
        }
    }
}

#[process]
fn listener(env: &mut Env, log: Journal) {
    while yield_!(timed_wait(5.0)).is_err() {
        log.note(env, "signal");
        yield_!(hold(4.0));
    }
    log.note(env, "quiet");
}

#[test]
fn a_signaller_carries_on_after_a_refusal() {
    let (mut env, log) = Journal::start();
    let listener = env.process(listener(log));
    env.process(signaller(log, listener));
    let expected = "signal@3 missed@6 signal@9 missed@12 quiet@18";
    assert_eq!(story(&mut env, log), expected);
}
