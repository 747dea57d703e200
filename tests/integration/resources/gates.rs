//! Gates.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn car(env: &mut Env, log: Journal, light: Gate, name: char, arrival: f64, patience: f64) {
    yield_!(until(arrival));
    match yield_!((light.pass() | timeout(patience)).interruptible()) {
        Ok((Some(()), _)) => log.note(env, name),
        Ok(_) => log.note(env, format!("{name}-left")),
        Err(_) => log.note(env, format!("{name}-towed")),
    }
}

#[test]
fn all_pass_in_order_while_it_is_open_and_wait_while_it_is_closed() {
    let (mut env, log) = Journal::start();
    let light = Gate::closed(&mut env).named(&mut env, "light");
    let cars = [('a', 1.0), ('b', 2.0), ('c', 5.0), ('d', 7.0), ('e', 9.0)];
    for (name, arrival) in cars {
        let patience = if name == 'd' { 2.0 } else { 20.0 };
        env.process(car(log, light, name, arrival, patience));
    }
    env.call_after(4.0, move |env| light.open(env));
    env.call_after(6.0, move |env| light.close(env));
    env.run_until(10.0).unwrap();
    assert_eq!(log.take(&mut env), "a@4 b@4 c@5 d-left@9");
    assert_eq!((light.is_open(&env), light.queue_len(&env)), (false, 1));
    let figures = env.figures();
    assert_eq!(figures["light_wait"], Some(5.0 / 3.0));
    assert_eq!(figures["light_abandoned"], Some(1.0));
    assert_eq!(figures["light_queue_length"], Some(0.8));
    assert_eq!(figures["light_open"], Some(0.2));
    env.reset_statistics();
    light.open(&mut env);
    env.run_until(11.0).unwrap();
    let read = light.statistics(&env);
    assert_eq!((read.open, read.queue.wait.mean()), (Some(1.0), Some(1.0)));
}

#[test]
fn an_opening_of_no_length_is_missed_by_nobody_who_was_waiting() {
    let (mut env, log) = Journal::start();
    let light = Gate::closed(&mut env);
    let hit = env.process(car(log, light, 'a', 0.0, 9.0));
    env.process(car(log, light, 'b', 0.0, 3.0));
    let towed = env.process(car(log, light, 'c', 0.0, 9.0));
    interrupt_after(&mut env, 1.0, towed);
    env.call_after(3.0, move |env| {
        light.open(env);
        light.close(env);
        hit.interrupt(env);
        env.process(car(log, light, 'd', 3.0, 1.0));
    });
    assert_eq!(
        log.finish(&mut env),
        ["c-towed@1", "a@3", "b@3", "d-left@4"]
    );
}

#[test]
fn an_open_gate_lets_what_is_due_go_first() {
    #[process]
    fn walker(env: &mut Env, log: Journal, door: Gate) {
        yield_!(door.pass());
        log.note(env, "alone");
        env.call_after(0.0, move |env| log.note(env, "due"));
        yield_!(door.pass());
        log.note(env, "after");
    }

    let (mut env, log) = Journal::start();
    let door = Gate::opened(&mut env);
    env.process(walker(log, door));
    assert_eq!(log.finish(&mut env), ["alone@0", "due@0", "after@0"]);
    assert_eq!(door.statistics(&env).queue.at_once, 2);
}
