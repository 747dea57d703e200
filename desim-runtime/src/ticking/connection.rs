//! Connections, which carry messages between ports.

use super::agenda::{NONE, Phase};
use super::frequency::Frequency;
use super::handles::{CONNECTION, Place, nameplate};
use super::network::{Network, add_part};
use super::port::Port;
use crate::{Env, ErrorKind, Handle};

/// A direct connection between any number of ports, which may carry different types.
///
/// It ticks after the components and processes of an edge. A tick visits each port once, and
/// delivers its messages until one finds its destination full. The port that is visited first
/// moves on by one after each tick that has delivered. Nothing is lost, each source's order is
/// kept, and only the buffers limit the bandwidth.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::*;
///
/// let mut env = Env::new();
/// let bus = Connection::new(&mut env, Frequency::ghz(1));
/// let [left, right, memory] = [(); 3].map(|()| Port::new(&mut env, 2));
/// bus.plug(&mut env, left).plug(&mut env, right).plug(&mut env, memory);
/// assert!(right.try_send(&mut env, memory, 'r').is_ok());
/// assert!(left.try_send(&mut env, memory, 'l').is_ok());
/// env.run_until(1.0)?;
/// assert_eq!(memory.retrieve(&mut env).map(|message| message.body), Some('l'));
/// # Ok::<(), SimError>(())
/// ```
pub struct Connection(Place);

crate::handle!(
    Connection,
    |connection| connection.0.key,
    connection.0.index
);

impl Connection {
    /// A connection with no ports yet. It stays as long as its `Env`.
    #[track_caller]
    pub fn new(env: &mut Env, clock: Frequency) -> Self {
        let key = nameplate::<CONNECTION>(env, true);
        Self(add_part(env, key, clock, Phase::Secondary))
    }

    /// Plugs in a port. A port that is plugged in already is an error.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn plug<T>(self, env: &mut Env, port: Port<T>) -> Self {
        Network::of_part(env, self.0);
        let (network, index) = (Network::of_port(env, port.0), port.0.index);
        let earlier = network.ports[index as usize].connection;
        if earlier == NONE {
            Network::enter(env).plug(self.0.index, index);
        } else {
            let (name, earlier) = (port.name(env), network.part(earlier).name(env));
            let message = format!("{name} is plugged into {earlier}, and has only one connection");
            env.reject(ErrorKind::Misuse, message);
        }
        self
    }
}
