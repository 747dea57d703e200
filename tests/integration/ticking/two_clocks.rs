//! A source at 3 GHz and a sink at 1 GHz, with traces that are worked out from the rules.

use desim_runtime::extend::Kernel;
use desim_runtime::prelude::*;
use desim_runtime::ticking::*;

#[derive(Clone)]
struct Source {
    port: Port<usize>,
    to: Port<usize>,
    sent: Vec<u64>,
}

impl Tick for Source {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        let next = self.sent.len();
        let sends = next < 6 && self.port.try_send(env, self.to, next).is_ok();
        self.sent.extend(sends.then(|| picoseconds(env)));
        sends
    }
}

#[derive(Clone)]
struct Sink {
    port: Port<usize>,
    taken: Vec<(usize, u64)>,
}

impl Tick for Sink {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        let message = self.port.retrieve(env);
        let taken = message.map(|it| (it.body, picoseconds(env)));
        self.taken.extend(taken);
        taken.is_some()
    }
}

/// Two messages fill the source's port before the connection's first edge, and two more once it
/// has emptied it. From then on there is room for one after each of the sink's cycles.
const SENT: [u64; 6] = [333, 666, 1332, 1665, 2331, 3330];

fn model() -> (Env, Component<Source>, Component<Sink>) {
    let mut env = Env::new();
    let (fast, slow) = (Frequency::ghz(3), Frequency::ghz(1));
    let (port, to) = (Port::new(&mut env, 2), Port::new(&mut env, 2));
    Connection::new(&mut env, slow)
        .plug(&mut env, port)
        .plug(&mut env, to);
    let (sent, taken) = (Vec::new(), Vec::new());
    let source =
        Component::new(&mut env, fast, Source { port, to, sent }).with_port(&mut env, port);
    let sink = Component::new(&mut env, slow, Sink { port: to, taken }).with_port(&mut env, to);
    source.tick_later(&mut env);
    (env, source, sink)
}

fn finish(mut env: Env, source: Component<Source>, sink: Component<Sink>) {
    env.run().unwrap();
    assert_eq!(env[source].sent, SENT);
    let taken: Vec<_> = (0..6).zip((2000..).step_by(1000)).collect();
    assert_eq!(env[sink].taken, taken);
}

#[test]
fn a_run_in_pieces_and_a_fork_after_each_give_the_same_trace() {
    for piece in [111.0, 250.0, 333.0, 1000.0, 1234.5] {
        let (mut env, source, sink) = model();
        while env.now() < 9000.0 {
            env.run_until(env.now() + piece).unwrap();
            finish(env.fork().unwrap(), source, sink);
        }
        finish(env, source, sink);
    }
}

#[test]
fn a_fork_after_any_step_gives_the_same_trace() {
    let (mut env, source, sink) = model();
    while env.step().unwrap() {
        finish(env.fork().unwrap(), source, sink);
    }
    finish(env, source, sink);
}

/// Its timeouts move the clock on the spot whenever the schedule has nothing before their end.
#[process]
fn probe(env: &mut Env, source: Component<Source>, gap: f64) {
    while env.now() < 9000.0 {
        yield_!(timeout(gap));
        let due = SENT.iter().filter(|&&it| (it as f64) < env.now()).count();
        assert_eq!(env[source].sent.len(), due, "at {}", env.now());
    }
}

#[test]
fn a_timeout_jumps_over_no_tick() {
    for gap in [7.001, 400.5, 2500.0] {
        let (mut env, source, sink) = model();
        env.process(probe(source, gap));
        finish(env, source, sink);
    }
}

#[process]
fn slow_reader(env: &mut Env, port: Port<u8>) -> Vec<(u8, f64)> {
    let mut log: Vec<(u8, f64)> = Vec::new();
    for _ in 0..3 {
        let message = yield_!(port.receive());
        log.push((message.body, env.now()));
        yield_!(timeout(2500.0));
    }
    log
}

#[process]
fn burst(env: &mut Env, port: Port<u8>, to: Port<u8>) -> f64 {
    for body in 0..3_u8 {
        yield_!(port.send(to, body));
    }
    yield_!(timeout(1.0));
    env.now()
}

#[test]
fn a_process_that_a_connection_wakes_jumps_over_no_other_connection() {
    let mut env = Env::new();
    let pairs = [(); 2].map(|()| {
        let (port, to) = (Port::new(&mut env, 1), Port::new(&mut env, 1));
        Connection::new(&mut env, Frequency::ghz(1))
            .plug(&mut env, port)
            .plug(&mut env, to);
        (env.process(burst(port, to)), env.process(slow_reader(to)))
    });
    for (writer, _) in pairs {
        env.pin(writer);
    }
    for (_, reader) in pairs {
        env.pin(reader);
    }
    env.run().unwrap();
    for (writer, reader) in pairs {
        // The second message is delivered at 1000, and the third once that is taken at 2500.
        assert_eq!(env.run_until(writer).unwrap(), 1001.0);
        assert_eq!(
            env.run_until(reader).unwrap(),
            [(0, 0.0), (1, 2500.0), (2, 5000.0)]
        );
    }
}
