//! Containers serve each line in order, and conserve their level.

use desim_runtime::Amount;
use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn draw<A: Amount>(env: &mut Env, log: Journal, tank: Container<A>, amount: A, patience: f64) {
    let (drawn, _) = yield_!(tank.get(amount) | timeout(patience));
    let verb = if drawn.is_some() {
        "drew"
    } else {
        "gave up on"
    };
    log.note(env, format!("{verb} {amount}"));
}

#[process]
fn fill<A: Amount>(env: &mut Env, log: Journal, tank: Container<A>, amount: A, time: f64) {
    yield_!(until(time));
    yield_!(tank.put(amount));
    log.note(env, format!("filled {amount}"));
}

#[test]
fn a_large_get_blocks_small_ones_until_one_put_serves_them_all() {
    let (mut env, log) = Journal::start();
    let tank = Container::new(&mut env, 10.0, 1.0);
    env.process(draw(log, tank, 4.5, 9.0));
    env.process(draw(log, tank, 0.5, 9.0));
    env.process(fill(log, tank, 6.0, 3.0));
    env.run_until(1.0).unwrap();
    assert_eq!(tank.get_queue_len(&env), 2);
    assert_eq!(
        log.finish(&mut env),
        ["filled 6@3", "drew 4.5@3", "drew 0.5@3"]
    );
    assert_eq!(tank.level(&env), 2.0);
}

#[test]
fn a_head_that_gives_up_unblocks_those_behind_it() {
    let (mut env, log) = Journal::start();
    let tank = Container::unbounded(&mut env, 3_u32);
    env.process(draw(log, tank, 5, 2.0));
    env.process(draw(log, tank, 1, 9.0));
    assert_eq!(log.finish(&mut env), ["gave up on 5@2", "drew 1@2"]);
    assert_eq!(tank.level(&env), 2);
}

#[test]
fn a_put_waits_until_all_of_it_fits() {
    let (mut env, log) = Journal::start();
    let tank = Container::new(&mut env, 250_u8, 200);
    env.process(fill(log, tank, 100, 0.0));
    env.run_until(4.0).unwrap();
    assert_eq!((tank.level(&env), tank.put_queue_len(&env)), (200, 1));
    env.process(draw(log, tank, 50, 1.0));
    assert_eq!(log.finish(&mut env), ["filled 100@4", "drew 50@4"]);
    assert_eq!(tank.level(&env), tank.capacity(&env));
}

#[test]
fn withdrawing_one_arm_of_a_condition_does_not_let_the_next_one_through() {
    #[process]
    fn either_load(env: &mut Env, tank: Container<u32>) -> bool {
        yield_!((tank.put(8) | tank.put(1)).interruptible()).is_err()
    }

    let mut env = Env::new();
    let tank = Container::new(&mut env, 10, 5);
    let loader = env.process(either_load(tank));
    interrupt_after(&mut env, 1.0, loader);
    assert!(env.run_until(loader).unwrap());
    assert_eq!(tank.level(&env), 5);
}

#[test]
fn a_put_that_is_not_yielded_serves_the_waiters_but_must_fit() {
    let (mut env, log) = Journal::start();
    let tank = Container::new(&mut env, 10, 0);
    env.process(draw(log, tank, 2, 9.0));
    env.call_after(1.0, move |env| tank.put_now(env, 8));
    assert_eq!(log.finish(&mut env), ["drew 2@1"]);
    assert_eq!(tank.try_put(&mut env, 5), Err(5));
    tank.put_now(&mut env, 5);
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn an_amount_that_can_never_move_is_an_error() {
    for amount in [0.0, -1.0, 10.5, f64::NAN, f64::INFINITY] {
        let (mut env, log) = Journal::start();
        let tank = Container::new(&mut env, 10.0, 5.0);
        env.process(fill(log, tank, amount, 0.0));
        let error = env.run().unwrap_err();
        assert_eq!(
            (error.kind(), error.location().0),
            (ErrorKind::BadArgument, file!())
        );
    }
}

#[test]
fn a_level_outside_the_capacity_is_an_error() {
    for (capacity, level) in [(0.0, 0.0), (1.0, 2.0), (1.0, -1.0), (1.0, f64::NAN)] {
        let mut env = Env::new();
        Container::new(&mut env, capacity, level);
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadArgument);
    }
}
