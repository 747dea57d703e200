//! The order of ticks and processes within an instant.

use super::*;
use desim_runtime::extend::Kernel;

#[process]
fn noter(env: &mut Env, log: Log, name: &'static str, time: f64) {
    if time > env.now() {
        yield_!(until(time));
    }
    note(env, log, name);
}

fn noting(
    env: &mut Env,
    log: Log,
    name: &'static str,
    clock: Frequency,
) -> Component<impl Tick + use<>> {
    let tick = Script(move |env: &mut Env, _| {
        note(env, log, name);
        false
    });
    Component::new(env, clock, tick)
}

#[test]
fn ticks_and_timeouts_go_in_the_order_of_their_booking() {
    let mut env = Env::new();
    let log = env.shared(Vec::new());
    let parts = [("a", 1), ("b", 2), ("c", 1), ("d", 1)];
    let [a, b, c, d] = parts.map(|(name, ghz)| noting(&mut env, log, name, Frequency::ghz(ghz)));
    env.run_until(600.0).unwrap();
    c.tick_later(&mut env);
    b.tick_later(&mut env);
    d.tick_later(&mut env);
    env.process(noter(log, "process", 1000.0));
    env.run_until(700.0).unwrap();
    a.tick_later(&mut env);
    env.run().unwrap();
    assert_eq!(env[log].join(" "), "c@1 b@1 d@1 process@1 a@1");
}

#[test]
fn a_process_that_a_tick_starts_runs_before_the_next_tick() {
    let mut env = Env::new();
    let log = env.shared(Vec::new());
    script(&mut env, "parent", &[], move |env, _| {
        env.process(noter(log, "child", 0.0));
        false
    })
    .tick_later(&mut env);
    noting(&mut env, log, "next", CLOCK).tick_later(&mut env);
    env.call_after(1000.0, move |env| note(env, log, "timer"));
    env.run().unwrap();
    assert_eq!(env[log], ["child@1", "next@1", "timer@1"]);
}

#[test]
fn a_tick_can_stop_the_run_before_the_next() {
    let mut env = Env::new();
    let log = env.shared(Vec::new());
    script(&mut env, "stopper", &[], |env, _| {
        env.stop();
        false
    })
    .tick_later(&mut env);
    noting(&mut env, log, "next", CLOCK).tick_later(&mut env);
    env.run().unwrap();
    assert!(env.was_stopped() && env[log].is_empty());
    env.run().unwrap();
    assert_eq!(env[log], ["next@1"]);
}

#[process]
fn looker(env: &mut Env, mine: Port<u32>, other: Port<u32>, log: Log) {
    let message = yield_!(mine.receive());
    let seen = other.incoming_len(env);
    note(env, log, format!("{} saw {seen}", message.body));
}

#[test]
fn a_woken_process_runs_before_the_connections_that_were_made_later() {
    in_both_modes(|env, log| {
        let [[a, b], [c, d]] = [["a", "b"], ["c", "d"]].map(|names| wire(env, names, 2));
        allow_stranded(env, true);
        env.process(looker(b, d, log));
        env.process(looker(d, b, log));
        env.run_until(500.0).unwrap();
        for (from, to, body) in [(c, d, 2), (c, d, 2), (a, b, 1), (a, b, 1)] {
            from.try_send(env, to, body).unwrap();
        }
        env.run().unwrap();
        assert_eq!(env[log], ["1 saw 0@1", "2 saw 1@1"]);
    });
}

#[test]
fn connections_tick_after_every_late_entry() {
    in_both_modes(|env, log| {
        let [a, b] = wire(env, ["a", "b"], 1);
        env.process(looker(b, a, log));
        env.call_after(3000.0, move |env| {
            env.schedule_call(3000.0, Class::Late, move |env| {
                a.try_send(env, b, 7).unwrap();
            });
        });
        env.run().unwrap();
        assert_eq!(env[log], ["7 saw 0@3"]);
    });
}

#[test]
fn a_slow_connection_delivers_on_its_own_edges() {
    in_both_modes(|env, log| {
        let (a, b) = (Port::new(env, 4), Port::new(env, 4));
        let slow = Connection::new(env, Frequency::mhz(250));
        slow.plug(env, a).plug(env, b);
        script(env, "A", &[a], move |env, cycle| {
            (3..=5).contains(&cycle) && a.try_send(env, b, 0).is_ok()
        })
        .tick_at(env, 3000);
        script(env, "B", &[b], move |env, _| {
            b.retrieve(env).inspect(|_| note(env, log, "")).is_some()
        });
        env.run().unwrap();
        assert_eq!(env[log], ["@5", "@6", "@9"]);
    });
}

#[test]
fn a_blocked_message_holds_up_those_behind_it() {
    let mut env = Env::new();
    let [full, free] = [1, 1].map(|capacity| Port::new(&mut env, capacity));
    let (from, connection) = (Port::new(&mut env, 3), Connection::new(&mut env, CLOCK));
    let unlike = Port::<String>::new(&mut env, 1);
    connection.plug(&mut env, full).plug(&mut env, unlike);
    connection.plug(&mut env, free).plug(&mut env, from);
    allow_stranded(&mut env, true);
    for (to, body) in [(full, 1), (full, 2), (free, 3)] {
        from.try_send(&mut env, to, body).unwrap();
    }
    env.run().unwrap();
    assert_eq!(free.peek(&env), None);
    assert_eq!(full.retrieve(&mut env).unwrap().body, 1);
    env.run().unwrap();
    assert_eq!([full, free].map(|it| it.peek(&env).unwrap().body), [2, 3]);
}

#[test]
fn a_port_that_is_plugged_in_later_comes_last_in_the_round() {
    let mut env = Env::new();
    let [sink, a, b, c] = [8, 1, 1, 1].map(|capacity| Port::new(&mut env, capacity));
    let connection = Connection::new(&mut env, CLOCK);
    connection
        .plug(&mut env, sink)
        .plug(&mut env, a)
        .plug(&mut env, b);
    allow_stranded(&mut env, true);
    let round = |env: &mut Env, sources: &[(Port<char>, char)]| {
        for &(source, name) in sources {
            source.try_send(env, sink, name).unwrap();
        }
        env.run().unwrap();
        let bodies = std::iter::from_fn(|| Some(sink.retrieve(env)?.body));
        bodies.collect::<String>()
    };
    let all = [(a, 'a'), (b, 'b'), (c, 'c')];
    assert_eq!([(); 2].map(|()| round(&mut env, &all[..2])), ["ab", "ab"]);
    connection.plug(&mut env, c);
    assert_eq!(
        [(); 3].map(|()| round(&mut env, &all)),
        ["bca", "cab", "abc"]
    );
}
