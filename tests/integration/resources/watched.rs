//! Waiting for a condition on shared state.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn buyer(env: &mut Env, log: Journal, stock: Watched<u32>, name: char, wanted: u32) {
    yield_!(stock.wait_until(move |&left| left >= wanted));
    env[stock] -= wanted;
    log.note(env, name);
}

#[process]
fn hasty_buyer(env: &mut Env, log: Journal, stock: Watched<u32>, name: char, patience: f64) {
    let some = stock.wait_until(|&left| left > 0);
    match yield_!((some | until(99.0) | timeout(patience)).interruptible()) {
        Ok((Some(()), ..)) => {
            env[stock] -= 1;
            log.note(env, name);
        }
        Ok(_) => log.note(env, format!("{name}-left")),
        Err(_) => log.note(env, format!("{name}-interrupted")),
    }
}

#[test]
fn each_waiter_finds_its_condition_true_and_none_blocks_another() {
    let (mut env, log) = Journal::start();
    let stock = Watched::new(&mut env, 0).named(&mut env, "stock");
    for (name, wanted) in [('a', 5), ('b', 2), ('c', 2), ('d', 1)] {
        env.process(buyer(log, stock, name, wanted));
    }
    env.call_after(1.0, move |env| env[stock] += 3);
    env.call_after(2.0, move |env| env[stock] += 6);
    env.run_until(4.0).unwrap();
    assert_eq!(log.take(&mut env), "b@1 d@1 a@2");
    assert_eq!((env[stock], stock.queue_len(&env)), (1, 1));
    assert_eq!(env.figures()["stock_wait"], Some(4.0 / 3.0));
    assert_eq!(env.figures()["stock_wait_so_far"], Some(4.0));
    env[stock] += 1;
    assert_eq!(log.finish(&mut env), ["c@4"]);
}

#[test]
fn the_condition_is_still_true_after_a_nested_race() {
    let (mut env, log) = Journal::start();
    let stock = Watched::new(&mut env, 0);
    for name in ['a', 'b'] {
        env.process(hasty_buyer(log, stock, name, 5.0));
    }
    env.call_after(1.0, move |env| env[stock] = 1);
    env.call_after(1.0, move |env| {
        log.note(env, env[stock]);
        env[stock] = 0;
    });
    assert_eq!(log.finish(&mut env), ["a@1", "0@1", "b-left@5"]);
}

#[test]
fn a_value_that_lasts_only_until_the_next_entry_is_seen() {
    #[process]
    fn blinker(env: &mut Env, lamp: Watched<bool>) {
        yield_!(timeout(1.0));
        env[lamp] = true;
        yield_!(timeout(0.0));
        env[lamp] = false;
    }

    #[process]
    fn lookout(env: &mut Env, lamp: Watched<bool>) -> bool {
        yield_!(lamp.wait_until(|&is_on| is_on));
        env[lamp]
    }

    let mut env = Env::new();
    let lamp = Watched::new(&mut env, false);
    env.process(blinker(lamp));
    let lookouts = [(); 3].map(|()| env.process(lookout(lamp)));
    assert!(lookouts.iter().all(|&it| env.run_until(it).unwrap()));
}

#[test]
fn one_that_is_true_already_wins_a_race_with_no_patience() {
    let (mut env, log) = Journal::start();
    let stock = Watched::new(&mut env, 1);
    for name in ['a', 'b'] {
        env.process(hasty_buyer(log, stock, name, 0.0));
    }
    assert_eq!(log.finish(&mut env), ["a@0", "b-left@0"]);
}

#[test]
fn a_newcomer_does_not_overtake_and_one_who_leaves_hides_nobody() {
    let (mut env, log) = Journal::start();
    let stock = Watched::new(&mut env, 0);
    let first = env.process(hasty_buyer(log, stock, 'a', 9.0));
    let second = env.process(hasty_buyer(log, stock, 'b', 9.0));
    env.process(buyer(log, stock, 'c', 1));
    interrupt_after(&mut env, 1.0, first);
    env.call_after(2.0, move |env| {
        env[stock] = 1;
        second.interrupt(env);
        env.process(buyer(log, stock, 'd', 1));
    });
    let expected = ["a-interrupted@1", "b-interrupted@2", "c@2"];
    assert_eq!(log.finish(&mut env), expected);
    assert_eq!(stock.statistics(&env).abandoned.count(), 2);
}

#[test]
fn a_condition_is_tested_once_for_each_change_and_never_for_a_read() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    #[process]
    fn waiter(env: &mut Env, level: Watched<u32>, goal: u32, tests: Arc<AtomicUsize>) {
        yield_!(level.wait_until(move |&level| {
            tests.fetch_add(1, Ordering::Relaxed);
            level >= goal
        }));
    }

    let (mut env, tests) = (Env::new(), Arc::new(AtomicUsize::new(0)));
    let level = Watched::new(&mut env, 0);
    for goal in [[9; 100], [1; 100]].concat() {
        env.process(waiter(level, goal, tests.clone()));
    }
    env.run().unwrap();
    tests.store(0, Ordering::Relaxed);
    env.call_after(1.0, move |env| assert_eq!(env[level], 0));
    env.call_after(2.0, move |env| env[level] = 1);
    env.run().unwrap();
    assert_eq!(tests.load(Ordering::Relaxed), 200);
    assert_eq!(level.queue_len(&env), 100);
}

#[test]
fn a_value_that_is_replaced_before_its_writer_suspends_is_not_seen() {
    let (mut env, log) = Journal::start();
    let stock = Watched::new(&mut env, 0);
    env.process(hasty_buyer(log, stock, 'a', 5.0));
    env.call_after(1.0, move |env| {
        env[stock] = 1;
        env[stock] = 0;
    });
    env.run_until(2.0).unwrap();
    env[stock] = 1;
    let mut copy = env.fork().unwrap();
    env[stock] = 0;
    assert_eq!(log.finish(&mut env), ["a-left@5"]);
    assert_eq!(log.finish(&mut copy), ["a@2"]);
}
