//! Small models whose cycles were observed in Akita v5, with its holes closed.

use super::*;

#[test]
fn a_ping_takes_five_cycles_and_six_ticks_of_each_part() {
    let mut env = Env::new();
    let seen = env.observe(Instants::default());
    let trips = env.shared(Vec::new());
    let (a, b) = ping::wire(&mut env);
    let first = ping::component(&mut env, a, b, 2, trips).named(&mut env, "A");
    ping::component(&mut env, b, a, 0, trips).named(&mut env, "B");
    first.tick_later(&mut env);
    env.run().unwrap();

    assert_eq!(env[trips], [(1, 6), (2, 7)]);
    assert_eq!(env.now(), 8000.0);
    let seen = seen.get(&env);
    assert_eq!(seen.cycles("before_tick", "A"), [1, 2, 3, 6, 7, 8]);
    assert_eq!(seen.cycles("before_tick", "B"), [2, 3, 4, 5, 6, 7]);
    assert_eq!(seen.cycles("before_tick", "wire"), [1, 2, 3, 5, 6, 7]);
    assert_eq!(seen.cycles("deliver", "b"), [1, 2]);
    assert_eq!(seen.cycles("deliver", "a"), [5, 6]);
    let sixth = seen
        .0
        .iter()
        .filter(|it| it.0 == "before_tick" && it.2 == 6);
    assert!(sixth.map(|it| &it.1).eq(["B", "A", "wire"]));
}

#[test]
fn a_ping_at_one_hertz_takes_five_seconds_over_a_fast_connection() {
    let mut env = Env::new();
    let ([a, b], log) = (wire(&mut env, ["a", "b"], 4), env.shared(Vec::new()));
    let (mut is_sent, mut counter) = (false, None);
    let asker = Script(move |env: &mut Env, cycle| {
        if a.retrieve(env).is_some() {
            env[log].push(cycle);
        }
        !std::mem::replace(&mut is_sent, true) && a.try_send(env, b, 0).is_ok()
    });
    let answerer = Script(move |env: &mut Env, _| {
        counter = match counter {
            Some(0) => b.try_send(env, a, 0).err(),
            Some(cycles) => Some(cycles - 1),
            None => b.retrieve(env).map(|_| 2),
        };
        counter.is_some()
    });
    let asker = Component::new(&mut env, Frequency::hz(1), asker);
    asker.with_port(&mut env, a).tick_later(&mut env);
    Component::new(&mut env, Frequency::hz(1), answerer).with_port(&mut env, b);
    env.run().unwrap();
    assert_eq!((&env[log][..], env.now()), (&[6][..], 6e12));
}

/// Sends `count` numbers from `first` on, one in each tick when it can.
fn source(env: &mut Env, name: &str, [from, to]: [Port<u32>; 2], first: u32, count: u32) {
    let mut next = first;
    script(env, name, &[from], move |env, _| {
        let has_sent = next < first + count && from.try_send(env, to, next).is_ok();
        next += u32::from(has_sent);
        has_sent
    })
    .tick_later(env);
}

/// Retrieves one message, and then counts down for `pause` ticks.
fn slow_sink(env: &mut Env, port: Port<u32>, pause: u32, log: Log) {
    let mut left = 0;
    script(env, "sink", &[port], move |env, _| {
        if left > 0 {
            left -= 1;
        } else if let Some(message) = port.retrieve(env) {
            note(env, log, message.body);
            left = pause;
        } else {
            return false;
        }
        true
    });
}

#[test]
fn a_slow_sink_holds_its_source_back() {
    let mut env = Env::new();
    let (seen, log) = (env.observe(Instants::default()), env.shared(Vec::new()));
    let ports = wire(&mut env, ["out", "in"], 1);
    source(&mut env, "source", ports, 0, 5);
    slow_sink(&mut env, ports[1], 3, log);
    env.run().unwrap();

    assert_eq!(env[log], ["0@2", "1@6", "2@10", "3@14", "4@18"]);
    let seen = seen.get(&env);
    assert_eq!(seen.cycles("send", "out"), [1, 2, 3, 7, 11]);
    let ticks = |name| seen.cycles("before_tick", name);
    assert_eq!(ticks("source"), [1, 2, 3, 4, 7, 8, 11, 12, 15, 19]);
    assert_eq!(ticks("sink"), (2..=22).collect::<Vec<_>>());
}

#[test]
fn idle_ticks_do_not_change_who_wins_a_contention() {
    in_both_modes(|env, log| {
        let [a, b, r] = wire(env, ["a", "b", "r"], 1);
        source(env, "A", [a, r], 10, 3);
        source(env, "B", [b, r], 20, 3);
        slow_sink(env, r, 2, log);
        env.run().unwrap();
        assert_eq!(env[log].join(" "), "10@2 20@5 11@8 12@11 21@14 22@17");
    });
}

#[test]
fn a_chain_moves_one_message_in_each_cycle() {
    let mut env = Env::new();
    let sink = chain::chain(&mut env, chain::CONNECTIONS, 100_000);
    env.run().unwrap();
    assert_eq!(env[sink].cycles, Some((64, 100_063)));
    assert_eq!(env[sink].taken * chain::CONNECTIONS, 6_300_000);
    assert_eq!(sink.cycle(&env), 100_064);
}

#[test]
fn sleeping_components_never_tick() {
    let ticks = |sleepers| {
        let mut env = Env::new();
        chain::chain(&mut env, sleepers, 0);
        chain::chain(&mut env, 3, 10);
        let seen = env.observe(Instants::default());
        env.run().unwrap();
        seen.get(&env).0.len()
    };
    assert_eq!(ticks(1000), ticks(1));
}

/// Stays awake, and sends the number of each of these cycles in it.
fn awake_sender(env: &mut Env, [from, to]: [Port<u32>; 2], cycles: &'static [u64]) {
    script(env, "A", &[from], move |env, cycle| {
        if cycles.contains(&cycle) {
            from.try_send(env, to, cycle.try_into().unwrap()).unwrap();
        }
        cycle < 10
    })
    .tick_later(env);
}

#[test]
fn every_delivery_wakes_the_owner() {
    in_both_modes(|env, log| {
        let [a, b] = wire(env, ["a", "b"], 4);
        awake_sender(env, [a, b], &[1, 5]);
        script(env, "B", &[b], move |env, _| {
            let has_pair = b.incoming_len(env) >= 2;
            while has_pair && let Some(message) = b.retrieve(env) {
                note(env, log, message.body);
            }
            has_pair
        });
        env.run().unwrap();
        assert_eq!(env[log], ["1@6", "5@6"]);
    });
}

#[process]
fn relay(env: &mut Env, input: Port<u32>, output: Port<u32>, to: Port<u32>, greets: bool) {
    if greets {
        yield_!(CLOCK.next_edge());
        yield_!(output.send(to, 1));
    }
    loop {
        let message = yield_!(input.receive());
        yield_!(output.send(to, message.body));
    }
}

fn assert_relayed(greets: bool, expected: &[&str]) {
    for is_reversed in [false, true] {
        in_both_modes(|env, log| {
            let mut wires = [["a", "in"], ["out", "d"]].map(|names| wire(env, names, 4));
            if is_reversed {
                wires.reverse();
            }
            let [[a, input], [output, d]] = wires;
            awake_sender(env, [a, input], &[2]);
            env.process(relay(input, output, d, greets));
            slow_sink(env, d, 0, log);
            env.run().unwrap();
            assert_eq!(env[log], expected);
        });
    }
}

#[test]
fn what_is_relayed_in_no_time_leaves_at_the_next_edge() {
    assert_relayed(true, &["1@2", "2@4"]);
}

#[test]
fn a_relay_is_no_faster_over_a_connection_that_was_asleep() {
    assert_relayed(false, &["2@4"]);
}
