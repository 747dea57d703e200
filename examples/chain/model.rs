//! A source, 62 forwarders and a sink in a row. Each moves at most one message in a cycle.

use desim_runtime::prelude::*;
use desim_runtime::ticking::{Component, Connection, Frequency, Port, Tick};

pub const CONNECTIONS: u64 = 63;
pub const CLOCK: Frequency = Frequency::ghz(1);

#[derive(Clone)]
struct Source {
    output: Port<u64>,
    next: Port<u64>,
    left: u64,
}

impl Tick for Source {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        let has_sent = self.left > 0 && self.output.try_send(env, self.next, self.left).is_ok();
        self.left -= u64::from(has_sent);
        has_sent
    }
}

#[derive(Clone)]
struct Forwarder {
    input: Port<u64>,
    output: Port<u64>,
    next: Port<u64>,
}

impl Tick for Forwarder {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        if self.output.can_send(env)
            && let Some(message) = self.input.retrieve(env)
        {
            return self.output.try_send(env, self.next, message.body).is_ok();
        }
        false
    }
}

#[derive(Clone)]
pub struct Sink {
    input: Port<u64>,
    pub taken: u64,
    /// The cycles in which it took its first message and its last.
    pub cycles: Option<(u64, u64)>,
}

impl Tick for Sink {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        if self.input.retrieve(env).is_none() {
            return false;
        }
        let cycle = me.cycle(env);
        self.cycles.get_or_insert((cycle, cycle)).1 = cycle;
        self.taken += 1;
        true
    }
}

/// A new port that is connected to `input`.
fn output_to(env: &mut Env, input: Port<u64>) -> Port<u64> {
    let output = Port::new(env, 4);
    Connection::new(env, CLOCK)
        .plug(env, output)
        .plug(env, input);
    output
}

/// Builds a chain from its sink backwards, and starts its source.
pub fn chain(env: &mut Env, connections: u64, messages: u64) -> Component<Sink> {
    let mut next = Port::new(env, 4);
    let sink = Sink {
        input: next,
        taken: 0,
        cycles: None,
    };
    let sink = Component::new(env, CLOCK, sink).with_port(env, next);
    for _ in 1..connections {
        let (input, output) = (Port::new(env, 4), output_to(env, next));
        let forwarder = Forwarder {
            input,
            output,
            next,
        };
        Component::new(env, CLOCK, forwarder)
            .with_port(env, input)
            .with_port(env, output);
        next = input;
    }
    let (output, left) = (output_to(env, next), messages);
    Component::new(env, CLOCK, Source { output, next, left })
        .with_port(env, output)
        .tick_later(env);
    sink
}
