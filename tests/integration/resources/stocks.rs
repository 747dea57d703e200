//! The lines of stores and containers: priorities, limits, reading, capacity and a loaded start.

use desim_runtime::extend::{Output, Wait};
use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

/// Notes its name when its wait ends, and `!` before that if the wait failed.
#[process]
fn asker<W>(env: &mut Env, log: Journal, name: char, arrival: f64, wait: W)
where
    W: Wait + Clone + Send + 'static,
    Output<W>: Clone,
{
    yield_!(until(arrival));
    let mark = if yield_!(wait.fallible()).is_ok() {
        ""
    } else {
        "!"
    };
    log.note(env, format!("{mark}{name}"));
}

#[test]
fn a_lifo_store_gives_its_newest_item_first() {
    #[process]
    fn taker(env: &mut Env, stack: Store<u32>) -> u32 {
        yield_!(stack.get())
    }

    let mut env = Env::new();
    let stack = Store::lifo(&mut env);
    for item in 1..=3 {
        stack.put_now(&mut env, item);
    }
    let taker = env.process(taker(stack));
    assert_eq!(env.run_until(taker).unwrap(), 3);
    assert!(stack.items(&env).eq(&[2, 1]));
}

#[test]
fn gets_go_by_priority_and_then_by_age_in_every_kind_of_store() {
    let kinds: [fn(&mut Env) -> Store<u32>; 3] = [Store::new, Store::priority, Store::filter];
    for make in kinds {
        let (mut env, log) = Journal::start();
        let store = make(&mut env);
        env.process(asker(log, 'a', 0.0, store.get()));
        let b = env.process(asker(log, 'b', 1.0, store.get().priority(1)));
        env.process(asker(log, 'c', 2.0, store.get().priority(-1)));
        env.process(asker(log, 'd', 3.0, store.get()));
        let e = env.process(asker(log, 'e', 4.0, store.get().priority((0, 5))));
        env.run().unwrap();
        let since = |env: &Env| {
            store
                .get_queue(env)
                .iter()
                .map(|it| it.since)
                .collect::<Vec<_>>()
        };
        assert_eq!(since(&env), [2.0, 0.0, 3.0, 4.0, 1.0]);
        assert!(store.set_priority(&mut env, b.id(), 0));
        assert_eq!(since(&env), [2.0, 0.0, 1.0, 3.0, 4.0]);
        assert_eq!(store.get_queue(&env)[4].process, Some(e.id()));
        for item in 0..4 {
            store.put_now(&mut env, item);
        }
        assert_eq!(log.finish(&mut env), ["c@4", "a@4", "b@4", "d@4"]);
        assert!(!store.set_priority(&mut env, b.id(), 0));
    }
}

#[test]
fn an_urgent_small_request_passes_a_large_one_that_blocks_a_container() {
    let (mut env, log) = Journal::start();
    let tank = Container::new(&mut env, 10, 4);
    let large = env.process(asker(log, 'a', 0.0, tank.get(9)));
    env.process(asker(log, 'b', 1.0, tank.get(1)));
    env.process(asker(log, 'c', 2.0, tank.get(2).priority(-1)));
    env.process(asker(log, 'd', 3.0, tank.get(1)));
    env.run_until(4.0).unwrap();
    assert!(tank.get_queue(&env).iter().map(|it| it.goods).eq([9, 1, 1]));
    tank.set_priority(&mut env, large.id(), 1);
    assert_eq!(log.finish(&mut env), ["c@2", "b@4", "d@4"]);
}

#[test]
fn a_request_that_finds_its_line_full_balks_and_keeps_its_item() {
    #[process]
    fn sender(env: &mut Env, store: Store<u32>) -> (bool, Option<u32>) {
        let outcome = yield_!((store.put(9) | timeout(5.0)).fallible());
        (outcome.is_err(), store.take_back(env))
    }

    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env).with_capacity(&mut env, 1);
    store.with_queue_limit(&mut env, 1).named(&mut env, "bin");
    for (name, item) in [('a', 1), ('b', 2), ('c', 3)] {
        env.process(asker(log, name, 1.0, store.put(item)));
    }
    assert_eq!(log.finish(&mut env), ["!c@1", "a@1"]);
    let sender = env.process(sender(store));
    assert_eq!(env.run_until(sender).unwrap(), (true, Some(9)));
    assert_eq!(store.put_queue(&env)[0].goods, &2);
    let puts = store.statistics(&env).puts;
    assert_eq!((env.now(), puts.balked, puts.requests()), (1.0, 2, 4));
}

#[test]
fn a_balk_that_is_not_caught_names_the_container_and_the_line() {
    #[process]
    fn car(env: &mut Env, tank: Container) {
        yield_!(tank.get(3.0));
        yield_!(tank.get(3.0));
    }

    let mut env = Env::new();
    let tank = Container::new(&mut env, 9.0, 5.0).named(&mut env, "tank");
    tank.with_queue_limit(&mut env, 0);
    env.process(car(tank));
    let error = env.run().unwrap_err();
    assert!(
        error.to_string().contains("the line of tank was full"),
        "{error}"
    );
    assert!(error.location().0.ends_with("stocks.rs"), "{error}");
    assert_eq!(tank.level(&env), 2.0);
}

#[test]
fn a_rise_lets_puts_in_and_utilisation_counts_the_capacity_that_was_there() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env);
    store.set_capacity(&mut env, 0);
    for name in ['a', 'b', 'c', 'd'] {
        env.process(asker(log, name, 0.0, store.put(name)));
    }
    env.call_after(2.0, move |env| store.set_capacity(env, 2));
    env.call_after(4.0, move |env| store.set_capacity(env, 6));
    env.run_until(6.0).unwrap();
    assert_eq!(log.take(&mut env), "a@2 b@2 c@4 d@4");
    assert_eq!(store.statistics(&env).utilisation, Some(12.0 / 16.0));
}

#[test]
fn after_a_fall_nothing_is_lost_and_puts_wait_for_room() {
    let (mut env, log) = Journal::start();
    let tank = Container::new(&mut env, 10, 8);
    tank.set_capacity(&mut env, 5);
    env.process(asker(log, 'a', 0.0, tank.put(1)));
    env.process(asker(log, 'b', 1.0, tank.get(3)));
    env.process(asker(log, 'c', 2.0, tank.get(1)));
    env.process(asker(log, 'd', 3.0, tank.put(7)));
    env.call_after(5.0, move |env| tank.set_capacity(env, 12));
    assert_eq!(tank.level(&env), 8);
    assert_eq!(log.finish(&mut env), ["b@1", "c@2", "a@2", "d@5"]);
    assert_eq!(tank.level(&env), 12);
}

#[test]
fn what_stays_after_a_fall_counts_as_capacity() {
    let (mut env, log) = Journal::start();
    let (store, tank) = (Store::new(&mut env), Container::new(&mut env, 8, 4));
    store.with_capacity(&mut env, 8).with_series(&mut env, 1.0);
    (0..4).for_each(|item| store.put_now(&mut env, item));
    env.call_after(1.0, move |env| {
        store.set_capacity(env, 2);
        tank.set_capacity(env, 2);
    });
    for time in [2.0, 3.0, 4.0] {
        env.process(asker(log, 'a', time, store.get()));
        env.process(asker(log, 'b', time, tank.get(1)));
    }
    let both = |env: &Env| [store.statistics(env), tank.statistics(env)].map(|it| it.utilisation);
    env.run_until(2.0).unwrap();
    assert_eq!(both(&env), [Some(8.0 / 12.0); 2]);

    let mut copy = env.fork().unwrap();
    copy.reset_statistics();
    copy.run_until(3.5).unwrap();
    assert_eq!(both(&copy), [Some(1.0); 2]);
    copy.run_until(6.0).unwrap();
    assert_eq!(both(&copy), [Some(7.0 / 9.0); 2]);

    // The levels are 4, 4, 3, 2, 1 and 1, and the room 8, 4, 3, 2, 2 and 2.
    env.run_until(6.0).unwrap();
    assert_eq!(both(&env), [Some(15.0 / 21.0); 2]);
}

#[test]
fn a_change_of_priority_finds_just_the_waiting_requests_of_its_process() {
    #[process]
    fn regular(env: &mut Env, tank: Container<u32>) {
        loop {
            let [a, b, c] = [(); 3].map(|()| tank.get(1).priority(env.uniform(0..4)));
            let all = a & b & c;
            yield_!(all | timeout(env.exp(9.0)));
            yield_!(timeout(env.exp(2.0)));
        }
    }

    let mut env = Env::new();
    let tank = Container::unbounded(&mut env, 0);
    let regulars = [(); 12].map(|()| env.process(regular(tank)).id());
    for round in 1..2_000 {
        env.run_until(f64::from(round) * 0.5).unwrap();
        if round % 300 == 0 {
            env = env.fork().unwrap();
        }
        let (process, before) = (env.choose(&regulars), tank.get_queue(&env));
        let (own, others): (Vec<&_>, _) = before.iter().partition(|it| it.process == Some(process));
        let is_urgent = env.chance(0.5);
        let to = if is_urgent { -round } else { 4 + round };
        assert_eq!(tank.set_priority(&mut env, process, to), !own.is_empty());
        let expected = if is_urgent {
            [own, others]
        } else {
            [others, own]
        };
        assert!(tank.get_queue(&env).iter().eq(expected.concat()));
        tank.put_now(&mut env, 1);
    }
}

#[test]
fn a_filter_store_tries_each_get_once_in_order_of_priority() {
    let (mut env, log) = Journal::start();
    let store = Store::filter(&mut env);
    for (name, least, priority) in [
        ('a', 0, 4),
        ('b', 9, 1),
        ('c', 2, 2),
        ('d', 1, 0),
        ('e', 0, 3),
    ] {
        let get = store.get_if(move |&it| it >= least).priority(priority);
        env.process(asker(log, name, 0.0, get));
    }
    env.call_after(1.0, move |env| {
        (1..=3).for_each(|it| store.put_now(env, it));
    });
    env.call_after(2.0, move |env| store.put_now(env, 9));
    env.call_after(3.0, move |env| store.put_now(env, 0));
    assert_eq!(log.finish(&mut env), ["d@1", "c@1", "e@1", "b@2", "a@3"]);
}

#[test]
fn those_who_had_waited_before_the_start_go_first_and_count_it() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env);
    env.process(asker(log, 'a', 0.0, store.get().waited(2.0)));
    env.process(asker(log, 'b', 0.0, store.get().waited(7.0)));
    env.process(asker(log, 'c', 0.0, store.get()));
    env.call_after(1.0, move |env| store.put_now(env, ()));
    env.call_after(3.0, move |env| store.put_now(env, ()));
    assert_eq!(log.finish(&mut env), ["b@1", "a@3"]);
    assert_eq!(store.statistics(&env).gets.wait.mean(), Some(6.5));
}

#[test]
fn what_is_given_back_to_a_full_store_waits_for_room_ahead_of_every_put() {
    #[process]
    fn ditherer(env: &mut Env, store: Store<u32>, tank: Container<u32>) {
        let all = store.get() & tank.get(3) & timeout(9.0);
        assert!(yield_!(all.interruptible()).is_err());
    }

    #[process]
    fn taker(env: &mut Env, store: Store<u32>, tank: Container<u32>) -> [u32; 3] {
        yield_!(tank.get(4));
        [
            yield_!(store.get()),
            yield_!(store.get()),
            yield_!(store.get()),
        ]
    }

    let (mut env, log) = Journal::start();
    let (store, tank) = (Store::new(&mut env), Container::new(&mut env, 4, 4));
    store.with_capacity(&mut env, 1).put_now(&mut env, 1);
    let ditherer = env.process(ditherer(store, tank));
    env.process(asker(log, 'a', 1.0, store.put(2) & tank.put(2)));
    env.process(asker(log, 'b', 2.0, store.put(3)));
    interrupt_after(&mut env, 3.0, ditherer);
    env.run_until(5.0).unwrap();
    assert!(store.items(&env).eq(&[1]));
    assert!(store.put_queue(&env).iter().map(|it| *it.goods).eq([2, 3]));
    assert_eq!(
        (store.put_queue_len(&env), tank.put_queue_len(&env)),
        (2, 1)
    );
    assert_eq!((tank.level(&env), tank.put_queue(&env)[0].goods), (4, 2));
    assert_eq!(store.statistics(&env).level.max(), Some(1.0));
    let taker = env.process(taker(store, tank));
    assert_eq!(env.run_until(taker).unwrap(), [1, 2, 3]);
    assert_eq!((tank.level(&env), tank.put_queue_len(&env)), (2, 0));
}

#[test]
fn impossible_terms_are_refused_by_name() {
    for (priority, waited, words) in [
        (f64::NAN, 0.0, "tank cannot have a priority of NaN"),
        (0.0, -1.0, "tank cannot have waited -1"),
        (0.0, f64::NAN, "tank cannot have waited NaN"),
    ] {
        let (mut env, log) = Journal::start();
        let tank = Container::new(&mut env, 1.0, 1.0).named(&mut env, "tank");
        env.process(asker(
            log,
            'a',
            0.0,
            tank.get(1.0).priority(priority).waited(waited),
        ));
        let error = env.run().unwrap_err().to_string();
        assert!(
            error.contains(words) && error.contains("stocks.rs"),
            "{error}"
        );
        let mut env = Env::new();
        Container::new(&mut env, 1.0, 1.0).set_capacity(&mut env, waited - 1.0);
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadArgument);
    }
}
