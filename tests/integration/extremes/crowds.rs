//! Very many waiters on one thing, and very many things for one waiter.

use desim_runtime::extend::Wait;
use desim_runtime::prelude::*;

use super::{Work, on_a_small_stack, visit, wait};

/// Enough to overflow the small stack at a few bytes each.
const CROWD: usize = 20_000;

/// Has a crowd wait until time 2 or later. In a fork they all leave instead, out of order.
fn gather<W: Wait + Clone + Send + 'static>(set_up: fn(&mut Env) -> W) {
    on_a_small_stack(move || {
        let mut env = Env::new();
        let subject = set_up(&mut env);
        let crowd: Vec<_> = (0..CROWD)
            .map(|_| env.process(wait(subject.clone())))
            .collect();
        env.run_until(1.0).unwrap();
        drop(env.fork().unwrap());

        let mut fork = env.fork().unwrap();
        for nth in 0..CROWD {
            crowd[nth * 7_919 % CROWD].terminate(&mut fork);
        }
        fork.run().unwrap();
        assert!(fork.processes().is_empty());

        assert_eq!(env.processes().len(), CROWD);
        env.run().unwrap();
        assert!(env.processes().is_empty());
    });
}

#[test]
fn on_a_timer() {
    gather(|env| env.timer(2.0));
}

#[test]
fn on_a_notifier() {
    gather(|env| {
        let bell = Notifier::new(env);
        env.call_after(2.0, move |env| bell.notify(env, ()));
        bell.wait()
    });
}

#[test]
fn on_a_gate() {
    gather(|env| {
        let gate = Gate::closed(env);
        env.call_after(2.0, move |env| gate.open(env));
        gate.pass()
    });
}

#[test]
fn on_watched_state() {
    gather(|env| {
        let is_open = Watched::new(env, false);
        env.call_after(2.0, move |env| env[is_open] = true);
        is_open.wait_until(|&it| it)
    });
}

#[test]
fn on_a_resource() {
    gather(|env| Resource::new(env, 1).request().work(2.0));
}

#[test]
fn a_filter_store_asks_nobody_once_it_is_empty() {
    let (mut env, asked) = (Env::new(), Work::default());
    let store = Store::filter(&mut env);
    for wanted in 0..CROWD {
        let asked = asked.clone();
        env.process(wait(store.get_if(move |&item| {
            asked.add();
            item == wanted
        })));
    }
    for item in 0..CROWD {
        env.run().unwrap();
        store.put_now(&mut env, item);
    }
    env.run().unwrap();
    assert_eq!(asked.total(), CROWD);
    assert!(env.processes().is_empty());
}

#[test]
fn a_process_discards_what_it_has_made_in_any_order() {
    #[process]
    fn maker(env: &mut Env, token: std::sync::Arc<()>) -> usize {
        let made: Vec<_> = (0..CROWD).map(|_| env.shared(token.clone())).collect();
        yield_!(timeout(1.0));
        for nth in 1..CROWD {
            made[nth * 7_919 % CROWD].discard(env);
        }
        std::sync::Arc::strong_count(&env[made[0]])
    }
    let mut env = Env::new();
    let maker = env.process(maker(std::sync::Arc::new(())));
    assert_eq!(env.run_until(maker).unwrap(), 2);
}

#[test]
fn each_resource_lists_its_own_users_as_they_come_and_go() {
    let mut env = Env::new();
    let rooms: Vec<_> = (0..1_000).map(|_| Resource::new(&mut env, 2)).collect();
    let guests: Vec<[_; 9]> = (rooms.iter())
        .map(|&room| std::array::from_fn(|_| env.process(visit(room, 1.0)).id()))
        .collect();
    for (time, first, end) in [(0.5, 0, 2), (3.5, 6, 8), (4.5, 8, 9), (5.5, 9, 9)] {
        env.run_until(time).unwrap();
        env = env.fork().unwrap();
        for (room, guests) in rooms.iter().zip(&guests) {
            let users = room.users(&env).into_iter();
            let holders: Vec<_> = users.filter_map(|it| it.holder(&env)).collect();
            assert_eq!(holders, guests[first..end]);
        }
    }
}
