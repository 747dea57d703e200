//! What observers are told of ticks and ports.

use super::message::Envelope;
use super::network::{Errand, Network};
use super::traffic::PortState;
use crate::observe::Happening;
use crate::{Env, Handle};

#[derive(Clone, Copy)]
pub(super) enum Position {
    Send,
    Deliver,
    Retrieve,
    Take,
    PutBack,
}

/// A message's move, and the length of the buffer after it.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    position: Position,
    port: u32,
    envelope: Envelope,
    length: usize,
}

impl Network {
    /// Has a move reported. The message must stay in its slot until the errands are done.
    pub(super) fn note(&mut self, position: Position, port: u32, envelope: Envelope) {
        if self.is_observed {
            let sighting = self.ports[port as usize].sighting(position, port, envelope);
            self.errands.push_back(sighting);
        }
    }
}

impl PortState {
    pub(super) fn sighting(&self, position: Position, port: u32, envelope: Envelope) -> Errand {
        let length = match position {
            Position::Send | Position::Take => self.outgoing.len(),
            Position::Deliver | Position::Retrieve | Position::PutBack => self.incoming.len(),
        };
        Errand::Report(Sighting {
            position,
            port,
            envelope,
            length,
        })
    }
}

#[track_caller]
pub(super) fn report_sighting(env: &Env, sighting: Sighting) {
    let network = Network::of(env).expect("it has seen something");
    let (name, buffer) = match sighting.position {
        Position::Send => ("send", "outgoing"),
        Position::Take => ("take", "outgoing"),
        Position::Deliver => ("deliver", "incoming"),
        Position::Retrieve => ("retrieve", "incoming"),
        Position::PutBack => ("put_back", "incoming"),
    };
    let (port, envelope) = (network.port(sighting.port), sighting.envelope);
    let mailbag = &network.mailbags[network.ports[port.index as usize].mailbag as usize];
    let (id, answers, message) = mailbag.look(envelope.slot);
    env.report(|| {
        let happening = Happening::instant(name)
            .about(port)
            .item(message)
            .field("message", id.to_string())
            .field("from", network.port(id.source()).name(env))
            .field("to", network.port(envelope.destination).name(env));
        match answers {
            Some(request) => happening.field("answers", request.to_string()),
            None => happening,
        }
    });
    env.report(|| Happening::counter(buffer, sighting.length as f64).about(port));
}

fn about_part(env: &Env, name: &'static str, part: u32) -> Happening<'static> {
    let network = Network::of(env).expect("one of its parts is ticking");
    Happening::instant(name).about(network.part(part))
}

pub(super) fn report_before_tick(env: &Env, part: u32) {
    env.report(|| about_part(env, "before_tick", part));
}

pub(super) fn report_after_tick(env: &Env, part: u32, has_progressed: bool) {
    env.report(|| about_part(env, "after_tick", part).field("progress", has_progressed));
}
