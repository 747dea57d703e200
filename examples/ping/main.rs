//! A pings B twice, and each round trip takes 5 cycles. The agent is written twice: as a component
//! with four stages, and as a process.

mod model;

use desim_runtime::prelude::*;
use desim_runtime::ticking::{Message, Port};
use model::{CLOCK, Packet, Trips, component, wire};

/// A process hears of a message at the end of the cycle in which it was sent.
#[process]
fn agent(env: &mut Env, port: Port<Packet>, peer: Port<Packet>, pings: u32, trips: Trips) {
    for _ in 0..pings {
        yield_!(CLOCK.next_edge());
        let sent = CLOCK.cycle_now(env);
        yield_!(port.send(peer, Packet::Ping { sent }));
    }
    loop {
        let message = yield_!(port.receive());
        env.process(handle(port, message, trips));
    }
}

#[process]
fn handle(env: &mut Env, port: Port<Packet>, message: Message<Packet>, trips: Trips) {
    yield_!(CLOCK.next_edge());
    match message.body {
        Packet::Ping { sent } => {
            yield_!(CLOCK.cycles(3));
            yield_!(port.reply(message.id, Packet::Response { sent }));
        }
        Packet::Response { sent } => env[trips].push((sent, CLOCK.cycle_now(env))),
    }
}

fn main() -> Result<(), SimError> {
    for style in ["components", "processes"] {
        let mut env = Env::new();
        let trips = env.shared(Vec::new());
        let (a, b) = wire(&mut env);
        if style == "components" {
            component(&mut env, a, b, 2, trips).tick_later(&mut env);
            component(&mut env, b, a, 0, trips);
        } else {
            env.process(agent(a, b, 2, trips));
            env.process(agent(b, a, 0, trips));
        }
        env.run()?;
        println!("With {style}:");
        for (ping, (sent, answered)) in env[trips].iter().enumerate() {
            let trip = answered - sent;
            println!("  ping {ping} left in cycle {sent}, and its round trip took {trip} cycles");
        }
    }
    Ok(())
}
