//! Processes on ports and clocks.

use super::*;

#[test]
fn a_process_waits_for_edges_from_any_time() {
    #[process]
    fn stepper(env: &mut Env) -> Vec<f64> {
        let mut times = Vec::new();
        for gap in [0.0, 0.25] {
            for edge in [CLOCK.cycles(0), CLOCK.next_edge(), CLOCK.cycles(2)] {
                yield_!(timeout(gap));
                yield_!(edge);
                times.push(env.now() / 1000.0);
            }
        }
        times
    }

    let mut env = Env::new();
    let stepper = env.process(stepper());
    let cycles = env.run_until(stepper).unwrap();
    assert_eq!(cycles, [0.0, 1.0, 3.0, 4.0, 5.0, 8.0]);
}

#[process]
fn sender(env: &mut Env, from: Port<u32>, to: Port<u32>, bodies: Vec<u32>, log: Log) {
    for body in bodies {
        let (sent, _) = yield_!(from.send(to, body) | CLOCK.cycles(5));
        note(
            env,
            log,
            format!("{body} {}", sent.map_or("kept", |_| "sent")),
        );
    }
}

#[process]
fn receiver(env: &mut Env, port: Port<u32>, name: char, from_cycle: u64, log: Log) {
    yield_!(CLOCK.cycles(from_cycle));
    loop {
        let message = yield_!(port.receive());
        note(env, log, format!("{name}{}", message.body));
    }
}

#[test]
fn a_send_waits_for_room_and_one_that_gives_up_sends_nothing() {
    in_both_modes(|env, log| {
        let [a, b] = wire(env, ["a", "b"], 1);
        env.process(sender(a, b, vec![1, 2, 3, 4], log));
        env.process(receiver(b, 'r', 7, log));
        env.run().unwrap();
        let expected = "1 sent@0, 2 sent@0, 3 kept@5, r1@7, r2@7, 4 sent@7, r4@8";
        assert_eq!(env[log].join(", "), expected);
    });
}

#[test]
fn receivers_are_served_in_the_order_of_their_waits() {
    let mut env = Env::new();
    let ([a, b], log) = (wire(&mut env, ["a", "b"], 4), env.shared(Vec::new()));
    env.process(receiver(b, 'x', 0, log));
    env.process(receiver(b, 'y', 0, log));
    for body in 1..=3 {
        a.try_send(&mut env, b, body).unwrap();
    }
    env.run().unwrap();
    assert_eq!(env[log], ["x1@0", "y2@0", "x3@0"]);
}

#[test]
fn a_reply_names_its_request() {
    #[process]
    fn echo(env: &mut Env, port: Port<u32>) {
        let request = yield_!(port.receive());
        yield_!(port.reply(request.id, request.body + 1));
    }

    let mut env = Env::new();
    let [a, b] = wire(&mut env, ["a", "b"], 1);
    env.process(echo(b));
    let request = a.try_send(&mut env, b, 1).unwrap();
    env.run_until(1001.0).unwrap();
    let reply = a.retrieve(&mut env).unwrap();
    assert_eq!((reply.source, reply.destination), (b, a));
    assert_eq!((reply.answers, reply.body), (Some(request), 2));
    assert_ne!(reply.id, request);
}

#[test]
fn an_interrupted_wait_for_several_messages_gives_them_back_in_order() {
    #[process]
    fn collector(env: &mut Env, port: Port<u32>) -> Vec<u32> {
        let three = port.receive() & port.receive() & port.receive();
        assert!(yield_!(three.interruptible()).is_err());
        let two = yield_!(all_of([port.receive(), port.receive()]));
        two.into_iter().map(|message| message.body).collect()
    }

    let mut env = Env::new();
    let [a, b] = wire(&mut env, ["a", "b"], 1);
    let (collector, log) = (env.process(collector(b)), env.shared(Vec::new()));
    env.process(sender(a, b, vec![1, 2], log));
    env.call_after(9000.0, move |env| collector.interrupt(env));
    assert_eq!(env.run_until(collector).unwrap(), [1, 2]);
}

#[test]
fn a_message_that_has_been_received_beats_an_interrupt() {
    #[process]
    fn listener(env: &mut Env, port: Port<u32>) -> (Option<u32>, bool) {
        let first = yield_!(port.receive().interruptible());
        let second = yield_!(timeout(1.0).interruptible());
        (first.ok().map(|message| message.body), second.is_err())
    }

    let mut env = Env::new();
    let [a, b] = wire(&mut env, ["a", "b"], 1);
    a.try_send(&mut env, b, 5).unwrap();
    env.run_until(1.0).unwrap();
    let listener = env.process(listener(b));
    listener.interrupt(&mut env);
    assert_eq!(env.run_until(listener).unwrap(), (Some(5), true));
}

#[test]
fn a_message_that_is_given_back_between_two_connections_blocks_nothing() {
    /// Takes the one message at `second` and gives it back, before that port's connection ticks.
    #[process]
    fn waverer(env: &mut Env, first: Port<u32>, second: Port<u32>) {
        yield_!(first.receive());
        let pair = second.receive() & second.receive();
        assert!(yield_!(pair.interruptible()).is_err());
    }

    #[process]
    fn spoiler(env: &mut Env, first: Port<u32>, waverer: ProcessHandle) {
        yield_!(first.receive());
        waverer.interrupt(env);
    }

    in_both_modes(|env, _| {
        let [[a, b], [c, d]] = [["a", "b"], ["c", "d"]].map(|names| wire(env, names, 2));
        allow_stranded(env, true);
        let waverer = env.process(waverer(b, d));
        env.process(spoiler(b, waverer));
        c.try_send(env, d, 1).unwrap();
        env.run_until(4500.0).unwrap();
        for (from, to) in [(a, b), (a, b), (c, d)] {
            from.try_send(env, to, 2).unwrap();
        }
        env.run_until(5001.0).unwrap();
        assert_eq!(d.incoming_len(env), 2);
    });
}

#[process]
fn hoarder(env: &mut Env, port: Port<u32>, count: usize) {
    let messages = all_of((0..count).map(|_| port.receive()));
    let never = messages & timeout(f64::INFINITY);
    assert!(yield_!(never.interruptible()).is_err());
}

#[test]
fn given_back_messages_reach_a_waiting_process_in_the_order_of_their_arrival() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 0, 2], [0, 2, 1]] {
        let mut env = Env::new();
        let ([a, b], log) = (wire(&mut env, ["a", "b"], 8), env.shared(Vec::new()));
        let hoarders = [2, 1, 2].map(|count| env.process(hoarder(b, count)));
        env.process(receiver(b, 'r', 1, log));
        for body in 1..=5 {
            a.try_send(&mut env, b, body).unwrap();
        }
        env.call_after(3000.0, move |env| {
            for index in order {
                hoarders[index].interrupt(env);
            }
        });
        env.run().unwrap();
        assert_eq!(env[log].join(" "), "r1@3 r2@3 r3@3 r4@3 r5@3");
    }
}

#[test]
fn given_back_messages_keep_their_order_while_others_are_retrieved() {
    let mut env = Env::new();
    let [a, b] = wire(&mut env, ["a", "b"], 8);
    allow_stranded(&mut env, true);
    let hoarders = [1, 2, 1].map(|count| env.process(hoarder(b, count)));
    for body in 1..=5 {
        a.try_send(&mut env, b, body).unwrap();
    }
    let mut bodies = Vec::new();
    for (index, count) in [(1, 1), (2, 0), (0, 4)] {
        env.run().unwrap();
        hoarders[index].interrupt(&mut env);
        env.run().unwrap();
        bodies.extend((0..count).map(|_| b.retrieve(&mut env).unwrap().body));
    }
    assert_eq!(bodies, [2, 1, 3, 4, 5]);
}
