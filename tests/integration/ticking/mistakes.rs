//! What is refused, and what the errors say.

use super::*;

#[track_caller]
fn assert_refused(kind: ErrorKind, words: &str, mistake: impl FnOnce(&mut Env, [Port<u32>; 2])) {
    let mut env = Env::new();
    let ports = wire(&mut env, ["a", "b"], 1);
    mistake(&mut env, ports);
    let error = env.run().unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind(), kind);
    assert!(error.location().0.contains("tests"), "{error}");
}

#[test]
fn a_port_has_one_owner_and_one_connection() {
    assert_refused(ErrorKind::Misuse, "a belongs to A", |env, [a, _]| {
        for name in ["A", "B"] {
            script(env, name, &[a], |_, _| false);
        }
    });
    assert_refused(ErrorKind::Misuse, "is plugged into a-b", |env, [a, _]| {
        Connection::new(env, CLOCK).plug(env, a);
    });
}

#[test]
fn only_the_owner_uses_a_port() {
    #[process]
    fn intruder(env: &mut Env, port: Port<u32>) {
        yield_!(port.receive());
    }

    assert_refused(ErrorKind::Misuse, "`with_port`", |env, [a, b]| {
        script(env, "A", &[], move |env, _| a.try_send(env, b, 0).is_ok()).tick_later(env);
    });
    assert_refused(ErrorKind::Misuse, "b belongs to B", |env, [a, b]| {
        script(env, "B", &[b], |_, _| false);
        script(env, "A", &[a], move |env, _| b.retrieve(env).is_some()).tick_later(env);
    });
    assert_refused(ErrorKind::Misuse, "b belongs to B", |env, [_, b]| {
        script(env, "B", &[b], |_, _| false);
        env.process(intruder(b));
    });
}

#[test]
fn a_message_needs_a_way_to_another_port() {
    assert_refused(
        ErrorKind::Misuse,
        "a cannot send to itself",
        |env, [a, _]| {
            assert_eq!(a.try_send(env, a, 1), Err(1));
        },
    );
    assert_refused(ErrorKind::Misuse, "not plugged into a-b", |env, [a, _]| {
        let [far] = wire(env, ["far"], 1);
        _ = a.try_send(env, far, 1);
    });
    assert_refused(ErrorKind::Misuse, "not plugged into a conn", |env, _| {
        let [from, to] = [1, 1].map(|capacity| Port::new(env, capacity));
        _ = from.try_send(env, to, 1);
    });
    assert_refused(ErrorKind::Misuse, "another type", |env, _| {
        let ([a, b], unlike) = ([1, 1].map(|it| Port::new(env, it)), Port::new(env, 1));
        let connection = Connection::new(env, CLOCK);
        connection.plug(env, a).plug(env, b).plug(env, unlike);
        let request = a.try_send(env, b, 1).unwrap();
        _ = unlike.try_reply(env, request, "one");
    });
}

#[test]
fn sizes_of_zero_and_overflows_are_refused() {
    assert_refused(ErrorKind::BadArgument, "port's capacity", |env, _| {
        Port::<()>::new(env, 0);
    });
    assert_refused(ErrorKind::BadArgument, "buffer's capacity", |env, _| {
        Buffer::<()>::new(env, 0);
    });
    assert_refused(ErrorKind::BadArgument, "width", |env, _| {
        let sink = Buffer::<()>::new(env, 1);
        Pipeline::new(env, 0, 1, sink);
    });
    assert_refused(
        ErrorKind::BadArgument,
        "at most 16777216 places",
        |env, _| {
            let sink = Buffer::<()>::new(env, 1);
            Pipeline::new(env, usize::MAX, 2, sink);
        },
    );
    assert_refused(ErrorKind::Misuse, "queue is full", |env, _| {
        let queue = Buffer::new(env, 1).named(env, "queue");
        queue.push(env, 1);
        queue.push(env, 2);
    });
    assert_refused(ErrorKind::Misuse, "no free lane", |env, _| {
        let sink = Buffer::new(env, 1);
        let mut pipeline = Pipeline::new(env, 1, 1, sink);
        pipeline.accept(env, 1);
        pipeline.accept(env, 2);
    });
    assert_refused(ErrorKind::BadTime, "in the past", |env, _| {
        env.run_until(5000.0).unwrap();
        script(env, "A", &[], |_, _| false).tick_at(env, 4999);
    });
}

#[test]
fn a_frequency_with_no_period_is_refused_wherever_it_is_used() {
    #[process]
    fn waiter(env: &mut Env, clock: Frequency) {
        yield_!(clock.next_edge());
    }

    let uses: [fn(&mut Env, Frequency); 4] = [
        |env, clock| Component::new(env, clock, Script(|_: &mut Env, _| true)).tick_later(env),
        |env, clock| _ = Connection::new(env, clock),
        |env, clock| _ = env.process(waiter(clock)),
        |env, clock| _ = env.call_after(1.0, move |env| _ = clock.cycle_now(env)),
    ];
    for clock in [
        Frequency::hz(0),
        Frequency::ghz(1001),
        Frequency::ghz(u64::MAX),
    ] {
        for with in uses {
            let words = "a frequency cannot be 0, or above 1,000 GHz";
            assert_refused(ErrorKind::BadArgument, words, |env, _| with(env, clock));
        }
    }
}

#[test]
fn a_process_that_keeps_the_clock_still_beside_components_is_named() {
    #[process]
    fn poller(env: &mut Env, port: Port<u32>) {
        loop {
            yield_!(port.receive() | CLOCK.cycles(0));
        }
    }

    let mut env = Env::new();
    env.limit_steps_per_instant(1000);
    let [a, b] = wire(&mut env, ["a", "b"], 1);
    script(&mut env, "A", &[a], move |env, _| {
        a.try_send(env, b, 0).is_ok()
    })
    .tick_now(&mut env);
    env.process(poller(b));
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Spinning, 0.0));
    assert!(error.to_string().contains("poller"), "{error}");
}

#[test]
fn a_port_of_another_model_is_refused() {
    let [foreign, _] = wire(&mut Env::new(), ["a", "b"], 1);
    assert_refused(ErrorKind::ForeignHandle, "another `Env`", |env, _| {
        env.call_after(0.0, move |env| _ = foreign.retrieve(env));
    });
    assert_refused(ErrorKind::ForeignHandle, "another `Env`", |env, [_, b]| {
        env.call_after(0.0, move |env| _ = b.try_send(env, foreign, 0));
    });
}

#[test]
fn an_error_in_a_tick_names_the_component_and_leaves_its_state() {
    #[derive(Clone)]
    struct Vain(u32);

    impl Tick for Vain {
        fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
            self.0 += 1;
            env[me].0 > 0
        }
    }

    let mut env = Env::new();
    let vain = Component::new(&mut env, CLOCK, Vain(0)).named(&mut env, "vain");
    vain.tick_later(&mut env);
    let error = env.run().unwrap_err();
    assert_eq!((error.process(), error.time()), (Some("vain"), 1000.0));
    assert!(error.to_string().contains("use `self`"));
    assert_eq!(env[vain].0, 1);
}

#[test]
fn a_run_that_strands_messages_says_where_and_can_go_on() {
    let mut env = Env::new();
    let [a, b] = wire(&mut env, ["a", "b"], 1);
    script(&mut env, "A", &[a], move |env, cycle| {
        cycle <= 2 && a.try_send(env, b, 0).is_ok()
    })
    .tick_later(&mut env);
    let is_open = env.shared(false);
    let door = script(&mut env, "B", &[b], move |env, _| {
        env[is_open] && b.retrieve(env).is_some()
    });

    env.run_until(1500.0).unwrap();
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stranded);
    assert!(error.location().0.contains("tests"), "{error}");
    let places = "stranded:\n  a (of A) has 1 outgoing, the oldest for b\n  \
                  b (of B) has 1 incoming, the oldest from a\n\
                  if that is intended, call `ticking::allow_stranded`";
    assert!(error.to_string().ends_with(places), "{error}");
    let counts = stranded(&env)
        .into_iter()
        .map(|it| (it.incoming, it.outgoing));
    assert!(counts.eq([(0, 1), (1, 0)]));

    env[is_open] = true;
    door.tick_later(&mut env);
    env.run().unwrap();
    assert_eq!(stranded(&env), []);
}

#[test]
fn what_is_not_clone_works_and_is_named_by_a_fork() {
    struct Unique;

    impl Tick for Unique {
        fn tick(&mut self, _: &mut Env, _: Component<Self>) -> bool {
            false
        }
    }

    let makers: [fn(&mut Env); 3] = [
        |env| {
            let component = Component::no_fork(env, CLOCK, Unique);
            component.named(env, "it").tick_later(env);
        },
        |env| {
            let [a, b] = [1, 1].map(|it| Port::no_fork(env, it).named(env, "it"));
            Connection::new(env, CLOCK).plug(env, a).plug(env, b);
            assert!(a.try_send(env, b, Unique).is_ok());
        },
        |env| Buffer::no_fork(env, 1).named(env, "it").push(env, Unique),
    ];
    for make in makers {
        let mut env = Env::new();
        make(&mut env);
        allow_stranded(&mut env, true);
        env.run().unwrap();
        let error = env.fork().unwrap_err();
        assert!(error.to_string().contains("cannot fork it:"), "{error}");
    }
}
