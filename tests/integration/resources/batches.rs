//! Batching by size or time limit.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn oven(env: &mut Env, log: Journal, rack: Batcher<u32>, baking: f64) {
    loop {
        let batch = yield_!(rack.get());
        log.note(env, format!("{batch:?}"));
        yield_!(timeout(baking));
    }
}

/// Each item is the time at which it comes.
fn bakery(size: usize, limit: f64, baking: f64, items: &[u32]) -> (Env, Journal, Batcher<u32>) {
    let (mut env, log) = Journal::start();
    let rack = Batcher::new(&mut env, size, limit).named(&mut env, "rack");
    env.process(oven(log, rack, baking));
    for &item in items {
        env.call_after(item.into(), move |env| rack.put_now(env, item));
    }
    (env, log, rack)
}

#[test]
fn a_batch_leaves_when_it_is_full_or_its_first_has_waited_long_enough() {
    let (mut env, log, _) = bakery(3, 5.0, 0.0, &[0, 1, 2, 4, 12]);
    assert_eq!(log.finish(&mut env), ["[0, 1, 2]@2", "[4]@9", "[12]@17"]);
    let figures = env.figures();
    assert_eq!(figures["rack_batches"], Some(3.0));
    assert_eq!(figures["rack_batch_size"], Some(5.0 / 3.0));
    assert_eq!(figures["rack_wait"], Some(13.0 / 5.0));
    assert_eq!(figures["rack_queue_length"], Some(13.0 / 17.0));
}

#[test]
fn with_no_time_limit_the_rest_are_shown_as_waiting() {
    let (mut env, log, rack) = bakery(3, f64::INFINITY, 0.0, &[0, 1, 2, 4, 12]);
    assert_eq!(log.finish(&mut env), ["[0, 1, 2]@2"]);
    assert_eq!(env.now(), 12.0);
    assert_eq!(env.figures()["rack_waiting_now"], Some(2.0));
    assert!(rack.items(&env).eq(&[4, 12]));
    rack.set_rule(&mut env, 3, 1.0);
    assert_eq!(log.finish(&mut env)[1], "[4, 12]@12");
}

#[test]
fn a_batch_fills_up_while_nobody_gets_it() {
    let (mut env, log, _) = bakery(3, 2.0, 10.0, &[0, 3, 6, 7, 8, 21]);
    assert_eq!(
        log.finish(&mut env),
        ["[0]@2", "[3, 6, 7]@12", "[8, 21]@22"]
    );
}

#[test]
fn all_that_come_in_the_instant_of_the_limit_are_in_the_batch() {
    let (mut env, log, _) = bakery(usize::MAX, 5.0, 0.0, &[0, 5, 5, 6]);
    assert_eq!(log.finish(&mut env), ["[0, 5, 5]@5", "[6]@11"]);
    let (mut env, log, _) = bakery(9, 0.0, 0.0, &[1, 1, 2]);
    assert_eq!(log.finish(&mut env), ["[1, 1]@1", "[2]@2"]);
}

#[test]
fn one_who_gives_up_takes_its_item_and_its_time_limit_away() {
    #[process]
    fn rider(env: &mut Env, log: Journal, bus: Batcher<u32>, arrival: u32, patience: f64) {
        yield_!(until(arrival.into()));
        yield_!(bus.join(arrival) | timeout(patience));
        let kept = bus.take_back(env);
        log.note(env, format!("{arrival}:{kept:?}"));
    }

    let (mut env, log, bus) = bakery(3, 5.0, 0.0, &[]);
    for (arrival, patience) in [(0, 3.0), (2, 9.0), (4, 9.0)] {
        env.process(rider(log, bus, arrival, patience));
    }
    let mut notes = log.finish(&mut env);
    notes.sort();
    assert_eq!(notes, ["0:Some(0)@3", "2:None@7", "4:None@7", "[2, 4]@7"]);
    assert_eq!(bus.statistics(&env).items.abandoned.mean(), Some(3.0));
}

#[test]
fn an_unfinished_joint_get_puts_its_items_back_in_their_places() {
    #[process]
    fn ditherer(env: &mut Env, log: Journal, rack: Batcher<u32>) {
        let both = rack.get() & timeout(9.0);
        assert!(yield_!(both.interruptible()).is_err());
        yield_from_!(oven(log, rack, 0.0));
    }

    let (mut env, log) = Journal::start();
    let rack = Batcher::new(&mut env, 2, 5.0);
    let ditherer = env.process(ditherer(log, rack));
    for item in [1, 2, 3] {
        rack.put_now(&mut env, item);
        env.run_until(f64::from(item)).unwrap();
    }
    interrupt_after(&mut env, 1.0, ditherer);
    assert_eq!(log.finish(&mut env), ["[1, 2]@4", "[3]@7"]);
    let read = rack.statistics(&env);
    assert_eq!((read.batches, read.items.wait.mean()), (2, Some(4.0)));
}

#[test]
fn an_impossible_rule_is_refused() {
    for (size, limit) in [(0, 1.0), (1, -1.0), (1, f64::NAN)] {
        let mut env = Env::new();
        Batcher::<()>::new(&mut env, size, limit);
        let error = env.run().unwrap_err().to_string();
        let rule = format!("cannot have the size {size} and the time limit {limit}");
        assert!(
            error.contains("the batcher made at") && error.contains(&rule),
            "{error}"
        );
    }
}

#[test]
fn a_deadline_wins_a_tie_with_the_time_limit_and_loses_one_with_a_batch_that_is_full() {
    #[process]
    fn rider(env: &mut Env, rack: Batcher<u32>, patience: f64) -> (f64, Option<u32>) {
        yield_!(rack.join(0) | timeout(patience));
        (env.now(), rack.take_back(env))
    }

    for (size, batch, outcome) in [(9, "[5]@10", Some(0)), (2, "[0, 5]@5", None)] {
        let (mut env, log, rack) = bakery(size, 5.0, 0.0, &[5]);
        let rider = env.process(rider(rack, 5.0));
        env.run_until(1.0).unwrap();
        for mut env in [env.fork().unwrap(), env] {
            assert_eq!(env.run_until(rider).unwrap(), (5.0, outcome));
            assert_eq!(log.finish(&mut env), [batch]);
        }
    }
}
