//! Messages that nobody will move.

use std::fmt;

use super::agenda::NONE;
use super::network::Network;
use super::traffic::PortState;
use crate::{Env, ErrorKind, Handle, SimError};

/// How many ports an error lists.
const LISTED: usize = 20;

/// A port that has messages in it. It prints who they are from and for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stranded {
    /// The port's name.
    pub port: String,
    /// How many have arrived and not been retrieved.
    pub incoming: usize,
    /// How many have been sent and not been delivered.
    pub outgoing: usize,
    /// The source of the oldest incoming one.
    from: Option<String>,
    /// The destination of the oldest outgoing one.
    to: Option<String>,
    owner: Option<String>,
}

impl fmt::Display for Stranded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.owner {
            Some(owner) => write!(f, "{} (of {owner}) has ", self.port)?,
            None => write!(f, "{} (of no component) has ", self.port)?,
        }
        let incoming = self
            .from
            .iter()
            .map(|source| format!("{} incoming, the oldest from {source}", self.incoming));
        let outgoing = self
            .to
            .iter()
            .map(|destination| format!("{} outgoing, the oldest for {destination}", self.outgoing));
        f.write_str(&incoming.chain(outgoing).collect::<Vec<_>>().join(", and "))
    }
}

/// The ports that have messages in them now, in the order in which they were made.
#[must_use]
pub fn stranded(env: &Env) -> Vec<Stranded> {
    let Some(network) = Network::of(env) else {
        return Vec::new();
    };
    let name = |port| network.port(port).name(env);
    let describe = |(index, port): (u32, &PortState)| {
        let mailbag = &network.mailbags[port.mailbag as usize];
        let oldest = port.incoming.front().map(|it| mailbag.look(it.slot).0);
        Stranded {
            port: name(index),
            incoming: port.incoming.len(),
            outgoing: port.outgoing.len(),
            from: oldest.map(|id| name(id.source())),
            to: port.outgoing.front().map(|it| name(it.destination)),
            owner: (port.owner != NONE).then(|| network.part(port.owner).name(env)),
        }
    };
    with_mail(network).map(describe).collect()
}

fn with_mail(network: &Network) -> impl Iterator<Item = (u32, &PortState)> {
    let ports = (0..).zip(&network.ports);
    ports.filter(|(_, it)| it.incoming.len() + it.outgoing.len() > 0)
}

/// Whether runs may end with messages in ports, which is otherwise an [`ErrorKind::Stranded`]. It
/// suits a test bench that reads its ports between runs.
pub fn allow_stranded(env: &mut Env, is_allowed: bool) {
    Network::enter(env).allows_stranded = is_allowed;
}

pub(super) fn check(env: &Env) -> Option<SimError> {
    let network = Network::of(env).filter(|it| !it.allows_stranded)?;
    let first = network.port(with_mail(network).next()?.0);
    let ports = stranded(env);
    let heading = "nothing is left to happen, but messages are stranded:".to_owned();
    let listed = ports.iter().take(LISTED).map(ToString::to_string);
    let more = ports.len().saturating_sub(LISTED);
    let rest = (more > 0).then(|| format!("and {more} more, which `ticking::stranded` lists"));
    let lines: Vec<_> = [heading].into_iter().chain(listed).chain(rest).collect();
    let message = lines.join("\n  ") + "\nif that is intended, call `ticking::allow_stranded`";
    Some(env.error_about(first, ErrorKind::Stranded, message))
}
