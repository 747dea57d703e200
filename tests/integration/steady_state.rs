//! Once a model has been as large as it gets, it allocates nothing.

#[path = "../../examples/workloads/models.rs"]
mod workloads;

use desim_runtime::prelude::*;

/// Warms up until `warm`, and then requires that `total` grows and that nothing is allocated.
#[track_caller]
fn assert_steady(warm: f64, set_up: impl FnOnce(&mut Env, Shared<f64>)) {
    let mut env = Env::new();
    let total = env.shared(0.0);
    set_up(&mut env, total);
    env.run_until(warm).unwrap();
    let before = env[total];
    let used = allocation_counter::measure(|| env.run_until(warm * 1.25).unwrap());
    assert!(env[total] > before + 100.0, "too little has happened");
    assert_eq!(used.count_total, 0);
}

// A random queue sets a new record now and then, so these warm up for long.

#[test]
fn mm1() {
    assert_steady(100_000.0, |env, total| workloads::mm1(env, u64::MAX, total));
}

#[test]
fn mmc() {
    assert_steady(25_000.0, |env, total| workloads::mmc(env, u64::MAX, total));
}

#[test]
fn renege() {
    assert_steady(25_000.0, |env, total| {
        workloads::renege(env, u64::MAX, total);
    });
}

#[test]
fn interrupt() {
    assert_steady(10_000.0, |env, total| {
        workloads::interrupt(env, u64::MAX, total);
    });
}

#[test]
fn hold() {
    assert_steady(10.0, |env, total| workloads::hold(env, 1000, total));
}

/// Starts a new process once in each unit of time, and counts those that end.
fn assert_steady_stream<P, F>(set_up: impl FnOnce(&mut Env) -> F)
where
    P: Process,
    F: Fn(&mut Env, u32) -> P + Clone + Send + 'static,
{
    #[process]
    fn counted<P: Process>(env: &mut Env, process: P, total: Shared<f64>) {
        yield_from_!(process);
        env[total] += 1.0;
    }

    #[process]
    fn source<P, F>(env: &mut Env, make: F, total: Shared<f64>)
    where
        P: Process,
        F: Fn(&mut Env, u32) -> P + Clone + Send + 'static,
    {
        for number in 0..u32::MAX {
            let process = make(env, number);
            env.process(counted(process, total));
            yield_!(timeout(1.0));
        }
    }

    assert_steady(4_000.0, |env, total| {
        let make = set_up(env);
        env.process(source(make, total));
    });
}

#[test]
fn every_kind_of_resource() {
    #[process]
    fn user(env: &mut Env, request: desim_runtime::waits::Request) {
        let _ = try_!({
            with_!(turn = request.clone(), {
                if yield_!(turn | timeout(3.0)).0.is_some() {
                    yield_!(timeout(2.5));
                }
            });
            if let (Some(hold), _) = yield_!(request | timeout(1.0)) {
                hold.release(env);
            }
        });
    }

    assert_steady_stream(|env| {
        let desk = Resource::new(env, 2);
        move |_: &mut Env, _| user(desk.request())
    });
    for make in [Resource::priority, Resource::preemptive] {
        assert_steady_stream(|env| {
            let desk = make(env, 2);
            move |_: &mut Env, number| user(desk.request().priority(number % 5))
        });
    }
}

#[test]
fn every_kind_of_store() {
    #[process]
    fn trader(env: &mut Env, store: Store<u32>, number: u32, is_choosy: bool) {
        if yield_!(store.put(number % 7) | timeout(1.5)).0.is_none() {
            assert_eq!(store.take_back(env), Some(number % 7));
        }
        yield_!(timeout(4.0));
        if is_choosy {
            yield_!(store.get_if(move |item| item % 2 == number % 2) | timeout(2.0));
        } else if number % 3 > 0 {
            yield_!(store.get());
        }
    }

    let kinds: [fn(&mut Env) -> Store<u32>; 3] = [Store::new, Store::priority, Store::filter];
    for (make, is_choosy) in kinds.into_iter().zip([false, false, true]) {
        assert_steady_stream(|env| {
            let store = make(env).with_capacity(env, 2);
            move |_: &mut Env, number| trader(store, number, is_choosy)
        });
    }
}

#[test]
fn containers() {
    #[process]
    fn borrower(env: &mut Env, tank: Container, amount: f64) {
        if yield_!(tank.get(amount) | timeout(2.0)).0.is_some() {
            yield_!(timeout(3.0));
            yield_!(tank.put(amount));
        }
    }

    assert_steady_stream(|env| {
        let tank = Container::new(env, 5.0, 5.0);
        move |_: &mut Env, number| borrower(tank, f64::from(number % 4 + 1))
    });
}

#[process]
fn nap(env: &mut Env, delay: f64) -> f64 {
    yield_!(timeout(delay));
    delay
}

#[test]
fn every_form_of_condition() {
    #[process]
    fn waiter(env: &mut Env) {
        yield_!(timeout(1.0) | timeout(2.0) | until(f64::INFINITY));
        yield_!((timeout(1.0) & timeout(3.0)) | (timeout(2.0) & timeout(0.0)));
        yield_!(any_of([
            Either::Left(timeout(1.0)),
            Either::Right(env.timer(2.0))
        ]));
        let children = [1.0, 2.0, 3.0].map(|delay| env.process(nap(delay)));
        assert_eq!(yield_!(all_of(children)), [1.0, 2.0, 3.0]);
    }

    assert_steady_stream(|_| |_: &mut Env, _| waiter());
}

#[test]
fn timers_events_callbacks_and_recursion() {
    #[process]
    fn waiter(env: &mut Env) {
        let (timer, later) = (env.timer(5.0), env.now() + 2.0);
        timer.move_to(env, later, Class::Late);
        yield_!(timer);
        let spare = env.timer(1.0);
        spare.cancel(env);
        let (good, bad) = (env.event(), env.event::<()>());
        env.call_after(1.0, move |env| good.succeed(env, 7));
        env.call_after(2.0, move |env| bad.fail(env, "flood"));
        assert_eq!(yield_!(good), 7);
        assert!(yield_!((bad | timeout(9.0)).fallible()).is_err());
        // Closures have had these, so they would otherwise pile up for a period of grace.
        good.discard(env);
        bad.discard(env);
        let boxed = nap(1.0).boxed(env);
        yield_from_!(boxed);
    }

    assert_steady_stream(|_| |_: &mut Env, _| waiter());
}

#[test]
fn interrupts_with_a_cause_caught_or_not() {
    #[process]
    fn victim(env: &mut Env, number: u32) {
        let interrupt = yield_!(timeout(9.0).interruptible()).unwrap_err();
        assert_eq!(interrupt.cause(), Some(&number));
        yield_!(timeout(9.0));
    }

    #[process]
    fn bully(env: &mut Env, number: u32) {
        let victim = env.process(victim(number));
        for _ in 0..2 {
            yield_!(timeout(1.5));
            victim.interrupt_with(env, number);
        }
        assert!(yield_!(victim.fallible()).is_err());
    }

    assert_steady_stream(|_| |_: &mut Env, number| bully(number));
}

#[test]
fn notifiers() {
    #[process]
    fn listener(env: &mut Env, radio: Notifier<u32>, number: u32) {
        if number.is_multiple_of(4) {
            radio.notify(env, number);
        }
        yield_!(radio.wait_at_most(1.5));
        yield_!(radio.wait());
    }

    assert_steady_stream(|env| {
        let radio = Notifier::new(env);
        move |_: &mut Env, number| listener(radio, number)
    });
}
