//! Stores never lose or double an item.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn put_at(env: &mut Env, log: Journal, store: Store<u32>, time: f64, item: u32) {
    yield_!(until(time));
    yield_!(store.put(item));
    log.note(env, format!("put {item}"));
}

#[process]
fn get_at(env: &mut Env, log: Journal, store: Store<u32>, time: f64, patience: f64) {
    yield_!(until(time));
    let (item, _) = yield_!(store.get() | timeout(patience));
    log.note(env, format!("got {item:?}"));
}

fn items<T: Copy + Send + 'static>(store: Store<T>, env: &Env) -> Vec<T> {
    store.items(env).copied().collect()
}

#[test]
fn a_put_waits_for_room() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env).with_capacity(&mut env, 1);
    env.process(put_at(log, store, 0.0, 1));
    env.process(put_at(log, store, 1.0, 2));
    env.process(get_at(log, store, 5.0, 1.0));
    env.run_until(2.0).unwrap();
    assert_eq!(
        (store.capacity(&env), store.put_queue_len(&env)),
        (Some(1), 1)
    );
    assert_eq!(store.try_put(&mut env, 3), Err(3));
    // The get's race costs a hop, so the put that it made room for resumes first.
    assert_eq!(
        log.finish(&mut env),
        ["put 1@0", "put 2@5", "got Some(1)@5"]
    );
    assert_eq!(items(store, &env), [2]);
}

#[test]
fn a_get_that_gave_up_takes_nothing_later() {
    let (mut env, log) = Journal::start();
    let beds = Store::new(&mut env);
    env.process(get_at(log, beds, 1.0, 3.0));
    env.process(get_at(log, beds, 5.0, f64::INFINITY));
    env.process(put_at(log, beds, 10.0, 7));
    assert_eq!(
        log.finish(&mut env),
        ["got None@4", "put 7@10", "got Some(7)@10"]
    );
    assert_eq!((beds.is_empty(&env), beds.get_queue_len(&env)), (true, 0));
}

#[test]
fn a_get_that_is_granted_as_its_patience_ends_has_won() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env);
    env.process(put_at(log, store, 3.0, 7));
    env.process(get_at(log, store, 0.0, 3.0));
    assert_eq!(log.finish(&mut env), ["put 7@3", "got Some(7)@3"]);
}

#[test]
fn an_interrupt_after_a_grant_hits_the_next_wait() {
    #[process]
    fn taker(env: &mut Env, store: Store<u32>) -> (bool, bool) {
        let got = yield_!(store.get().interruptible()).is_ok();
        (got, yield_!(timeout(1.0).interruptible()).is_ok())
    }

    #[process]
    fn giver(env: &mut Env, store: Store<u32>, taker: ProcessId) {
        yield_!(store.put(7));
        taker.interrupt(env);
    }

    let mut env = Env::new();
    let store = Store::new(&mut env);
    let taker = env.process(taker(store));
    env.process(giver(store, taker.id()));
    assert_eq!(env.run_until(taker).unwrap(), (true, false));
    assert!(store.is_empty(&env));
}

#[test]
fn the_item_of_a_put_that_lost_can_be_taken_back_once() {
    struct Parcel(u32);

    #[process]
    fn sender(env: &mut Env, store: Store<Parcel>) -> [Option<u32>; 2] {
        yield_!(store.put(Parcel(1)));
        yield_!(store.put(Parcel(2)) | timeout(1.0));
        [store.take_back(env), store.take_back(env)].map(|it| Some(it?.0))
    }

    let mut env = Env::new();
    let store = Store::no_fork(&mut env).with_capacity(&mut env, 1);
    let sender = env.process(sender(store));
    assert_eq!(env.run_until(sender).unwrap(), [Some(2), None]);
    assert_eq!((store.len(&env), store.put_queue_len(&env)), (1, 0));
}

#[test]
fn an_unfinished_joint_get_puts_its_items_back_in_order() {
    #[process]
    fn by_operators(env: &mut Env, store: Store<u32>) -> bool {
        yield_!((store.get() & store.get() & store.get()).interruptible()).is_err()
    }

    #[process]
    fn by_list(env: &mut Env, store: Store<u32>) -> bool {
        yield_!(all_of([store.get(), store.get(), store.get()]).interruptible()).is_err()
    }

    for is_list in [false, true] {
        let mut env = Env::new();
        let store = Store::new(&mut env);
        store.try_put(&mut env, 1).unwrap();
        store.try_put(&mut env, 2).unwrap();
        let taker = if is_list {
            env.process(by_list(store))
        } else {
            env.process(by_operators(store))
        };
        interrupt_after(&mut env, 1.0, taker);
        assert!(env.run_until(taker).unwrap());
        assert_eq!(items(store, &env), [1, 2]);
    }
}

#[test]
fn a_priority_store_gives_the_least_item_and_keeps_equals_in_order() {
    #[process]
    fn drain(env: &mut Env, store: Store<(u32, char)>) -> String {
        let mut order = String::new();
        while !store.is_empty(env) {
            order.push(yield_!(store.get()).1);
        }
        order
    }

    let mut env = Env::new();
    let store = Store::<(u32, char)>::priority_by(&mut env, |a, b| a.0.cmp(&b.0));
    for item in [(2, 'z'), (1, 'y'), (2, 'x'), (1, 'w'), (2, 'v'), (0, 'u')] {
        store.try_put(&mut env, item).unwrap();
    }
    assert_eq!(
        store.items(&env).map(|it| it.1).collect::<String>(),
        "uywzxv"
    );
    let drain = env.process(drain(store));
    assert_eq!(env.run_until(drain).unwrap(), "uywzxv");
}

#[process]
fn get_multiple(env: &mut Env, log: Journal, store: Store<u32>, factor: u32) {
    let item = yield_!(store.get_if(move |item| item % factor == 0));
    log.note(env, format!("{factor} divides {item}"));
}

#[test]
fn a_choosy_waiter_blocks_nobody() {
    let (mut env, log) = Journal::start();
    let store = Store::filter(&mut env);
    env.process(get_multiple(log, store, 5));
    env.process(get_multiple(log, store, 2));
    for (time, item) in [(1.0, 3), (2.0, 4), (3.0, 10)] {
        env.process(put_at(log, store, time, item));
    }
    assert_eq!(
        log.finish(&mut env),
        [
            "put 3@1",
            "put 4@2",
            "2 divides 4@2",
            "put 10@3",
            "5 divides 10@3"
        ]
    );
    assert_eq!(items(store, &env), [3]);
}

#[test]
fn a_filter_on_another_kind_of_store_is_an_error() {
    let (mut env, log) = Journal::start();
    let store = Store::new(&mut env);
    env.process(get_multiple(log, store, 2));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadArgument);
}

/// SimPy asks every filter about every item at each put, so a refusal is not final.
#[test]
fn a_filter_may_change_its_mind() {
    use std::sync::{Arc, Mutex};

    #[process]
    fn buyer(env: &mut Env, store: Store<u32>, budget: Arc<Mutex<u32>>) -> u32 {
        yield_!(store.get_if(move |&price| price <= *budget.lock().unwrap()))
    }
    let (mut env, budget) = (Env::new(), Arc::new(Mutex::new(0)));
    let store = Store::filter(&mut env);
    store.put_now(&mut env, 5);
    let buyer = env.process(buyer(store, budget.clone()));
    env.run().unwrap();
    *budget.lock().unwrap() = 6;
    store.put_now(&mut env, 9);
    assert_eq!(env.run_until(buyer).unwrap(), 5);
}
