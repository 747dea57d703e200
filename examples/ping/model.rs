//! The agent as a component.

use std::collections::VecDeque;

use desim_runtime::prelude::*;
use desim_runtime::ticking::{Component, Connection, Frequency, Message, MessageId, Port, Tick};

pub const CLOCK: Frequency = Frequency::ghz(1);

/// Each carries the cycle in which the ping was sent.
#[derive(Clone, Copy)]
pub enum Packet {
    Ping { sent: u64 },
    Response { sent: u64 },
}

/// The cycles in which each ping was sent and its response was taken.
pub type Trips = Shared<Vec<(u64, u64)>>;

#[derive(Clone)]
pub struct Agent {
    port: Port<Packet>,
    peer: Port<Packet>,
    pings: u32,
    /// For each ping to answer: the cycles still to count, its id, and the response.
    answering: VecDeque<(u32, MessageId, Packet)>,
    trips: Trips,
}

impl Tick for Agent {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        self.respond(env) | self.ping(env) | self.count_down() | self.take(env)
    }
}

impl Agent {
    fn respond(&mut self, env: &mut Env) -> bool {
        let Some(&(0, ping, response)) = self.answering.front() else {
            return false;
        };
        self.port.try_reply(env, ping, response).is_ok() && self.answering.pop_front().is_some()
    }

    fn ping(&mut self, env: &mut Env) -> bool {
        let sent = CLOCK.cycle_now(env);
        let ping = Packet::Ping { sent };
        let has_sent = self.pings > 0 && self.port.try_send(env, self.peer, ping).is_ok();
        self.pings -= u32::from(has_sent);
        has_sent
    }

    fn count_down(&mut self) -> bool {
        let counting = self.answering.iter_mut().filter(|it| it.0 > 0);
        counting.fold(false, |_, (cycles, ..)| {
            *cycles -= 1;
            true
        })
    }

    fn take(&mut self, env: &mut Env) -> bool {
        let Some(Message { id, body, .. }) = self.port.retrieve(env) else {
            return false;
        };
        let now = CLOCK.cycle_now(env);
        match body {
            Packet::Ping { sent } => self.answering.push_back((2, id, Packet::Response { sent })),
            Packet::Response { sent } => env[self.trips].push((sent, now)),
        }
        true
    }
}

/// Two ports on one connection.
pub fn wire(env: &mut Env) -> (Port<Packet>, Port<Packet>) {
    let [a, b] = ["a", "b"].map(|name| Port::new(env, 4).named(env, name));
    let wire = Connection::new(env, CLOCK).named(env, "wire");
    wire.plug(env, a).plug(env, b);
    (a, b)
}

pub fn component(
    env: &mut Env,
    port: Port<Packet>,
    peer: Port<Packet>,
    pings: u32,
    trips: Trips,
) -> Component<Agent> {
    let agent = Agent {
        port,
        peer,
        pings,
        answering: VecDeque::new(),
        trips,
    };
    Component::new(env, CLOCK, agent).with_port(env, port)
}
