//! Ports, and what can be done with one on the spot.

use std::any::Any;
use std::marker::PhantomData;

use super::agenda::NONE;
use super::handles::{PORT, Place, nameplate, refuse_foreign};
use super::message::{Cloner, Envelope, Mailbag, Message, MessageId, PORT_LIMIT};
use super::network::{Network, settle};
use super::traffic::PortState;
use crate::{Env, ErrorKind, Handle};

/// Where messages with a body of type `T` are sent and received. It has two bounded buffers,
/// incoming and outgoing, and stays as long as its `Env`.
///
/// It is [plugged](super::Connection::plug) into one connection. It belongs to
/// [one component](super::Component::with_port), or else to the processes, which can also wait to
/// [`send`](Self::send) and [`receive`](Self::receive).
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::ticking::*;
///
/// let mut env = Env::new();
/// let (near, far) = (Port::new(&mut env, 1), Port::new(&mut env, 1));
/// Connection::new(&mut env, Frequency::ghz(1)).plug(&mut env, near).plug(&mut env, far);
/// assert!(near.try_send(&mut env, far, "first").is_ok());
/// assert_eq!(near.try_send(&mut env, far, "second"), Err("second"));
/// env.run_until(1.0)?;
/// assert_eq!(far.retrieve(&mut env).map(|message| message.body), Some("first"));
/// # Ok::<(), SimError>(())
/// ```
pub struct Port<T>(pub(super) Place, PhantomData<fn() -> T>);

crate::handle!(Port<T>, |port| port.0.key, port.0.index);

/// Where a message goes.
#[derive(Clone, Copy)]
pub(super) enum Address {
    To(Place),
    Answering(MessageId),
}

impl<T: Send + 'static> Port<T> {
    /// A port whose buffers each hold `capacity` messages, which must be at least 1.
    #[track_caller]
    pub fn new(env: &mut Env, capacity: usize) -> Self
    where
        T: Clone,
    {
        Self::make(env, capacity, Some(Message::clone))
    }

    /// As [`new`](Self::new), for bodies that are not `Clone`. The model cannot then be forked.
    #[track_caller]
    pub fn no_fork(env: &mut Env, capacity: usize) -> Self {
        Self::make(env, capacity, None)
    }

    #[track_caller]
    #[expect(clippy::cast_possible_truncation, reason = "both are below the limit")]
    fn make(env: &mut Env, capacity: usize, clone: Cloner<T>) -> Self {
        if capacity == 0 {
            let message = "a port's capacity must be at least 1";
            env.reject(ErrorKind::BadArgument, message);
        }
        if Network::of(env).is_some_and(|it| it.ports.len() == PORT_LIMIT) {
            let message = format_args!("a model can have at most {PORT_LIMIT} ports");
            env.raise(ErrorKind::BadArgument, message);
        }
        let key = nameplate::<PORT>(env, clone.is_some());
        let network = Network::extend(env);
        let mut mailbags = network.mailbags.iter().map(|it| &**it as &dyn Any);
        let found = mailbags.position(<dyn Any>::is::<Mailbag<T>>);
        let mailbag = found.unwrap_or_else(|| {
            network.mailbags.push(Box::new(Mailbag::new(clone)));
            network.mailbags.len() - 1
        });
        let index = network.ports.len() as u32;
        let state = PortState::new(key, mailbag as u32, capacity);
        network.ports.push(state);
        Self(Place { key, index }, PhantomData)
    }

    /// Whether the outgoing buffer has room.
    #[inline(always)]
    #[must_use]
    #[track_caller]
    pub fn can_send(self, env: &Env) -> bool {
        Network::of_port(env, self.0).ports[self.0.index as usize].can_send()
    }

    /// Sends `body` to another port of the same connection, and gives the message's id.
    ///
    /// # Errors
    /// Hands the body back if the outgoing buffer is full. The owner is woken when it has room.
    #[inline(always)]
    #[track_caller]
    pub fn try_send(self, env: &mut Env, destination: Self, body: T) -> Result<MessageId, T> {
        self.post(env, Address::To(destination.0), body)
    }

    /// Sends `body` to the source of `request`, as its answer.
    ///
    /// # Errors
    /// As [`try_send`](Self::try_send).
    #[inline(always)]
    #[track_caller]
    pub fn try_reply(self, env: &mut Env, request: MessageId, body: T) -> Result<MessageId, T> {
        self.post(env, Address::Answering(request), body)
    }

    /// The usual case is an unobserved component on its own port, with nobody to wake.
    #[inline(always)]
    #[track_caller]
    fn post(self, env: &mut Env, address: Address, body: T) -> Result<MessageId, T> {
        let (is_observed, index) = (env.is_observed(), self.0.index);
        let network = env.singleton_mut::<Network>();
        let found = network.ports.get(index as usize);
        if !is_observed
            && found.is_some_and(|it| it.key == self.0.key && it.owner == network.punctual)
            && let Some(destination) = network.route(index, address)
        {
            let port = &mut network.ports[index as usize];
            if !port.can_send() {
                return Err(body);
            }
            if !port.outgoing.is_empty() || network.agenda.is_booked(port.connection) {
                let id = port.next_id(index);
                let mailbag = network.mailbags[port.mailbag as usize].typed_mut();
                let envelope = self.seal(mailbag, id, destination, address, body);
                port.outgoing.push_back(envelope);
                return Ok(id);
            }
        }
        self.post_with_care(env, address, body)
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn post_with_care(self, env: &mut Env, address: Address, body: T) -> Result<MessageId, T> {
        let mut network = Network::enter(env);
        if !network.is_with_user(self.0) {
            admit_other_user(env, self.0);
            network = Network::enter(env);
        }
        let Some(destination) = network.route(self.0.index, address) else {
            refuse_address(env, self.0, address);
            return Err(body);
        };
        if !network.ports[self.0.index as usize].can_send() {
            return Err(body);
        }
        let id = network.ports[self.0.index as usize].next_id(self.0.index);
        let mailbag = network.mailbag_mut(self.0.index);
        let envelope = self.seal(mailbag, id, destination, address, body);
        network.send(self.0.index, envelope);
        if network.has_errands() {
            settle(env);
        }
        Ok(id)
    }

    /// Makes a message, and puts it in its mailbag.
    #[inline(always)]
    pub(super) fn seal(
        self,
        mailbag: &mut Mailbag<T>,
        id: MessageId,
        destination: Place,
        address: Address,
        body: T,
    ) -> Envelope {
        let slot = mailbag.insert(Message {
            id,
            source: self,
            destination: Self(destination, PhantomData),
            answers: match address {
                Address::To(_) => None,
                Address::Answering(request) => Some(request),
            },
            body,
        });
        let destination = destination.index;
        Envelope { slot, destination }
    }

    /// How many messages are in the incoming buffer.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn incoming_len(self, env: &Env) -> usize {
        let port = &Network::of_port(env, self.0).ports[self.0.index as usize];
        port.incoming.len()
    }

    /// The oldest incoming message.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn peek(self, env: &Env) -> Option<&Message<T>> {
        let network = Network::of_port(env, self.0);
        let envelope = network.ports[self.0.index as usize].incoming.front()?;
        Some(network.mailbag(self.0.index).get(envelope.slot))
    }

    /// Removes the oldest incoming message.
    #[inline(always)]
    #[track_caller]
    pub fn retrieve(self, env: &mut Env) -> Option<Message<T>> {
        let is_observed = env.is_observed();
        let network = env.singleton_mut::<Network>();
        // The usual case, as for a send.
        if !is_observed
            && let Some(port) = network.ports.get_mut(self.0.index as usize)
            && port.key == self.0.key
            && port.owner == network.punctual
            && port.incoming.len() < port.capacity
        {
            let envelope = port.incoming.pop_front()?;
            let mailbag = network.mailbags[port.mailbag as usize].typed_mut();
            return Some(mailbag.remove(envelope.slot));
        }
        let envelope = retrieve_with_care(env, self.0)?;
        let mailbag = env.singleton_mut::<Network>().mailbag_mut(self.0.index);
        Some(mailbag.remove(envelope.slot))
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn retrieve_with_care(env: &mut Env, port: Place) -> Option<Envelope> {
    let mut network = Network::enter(env);
    if !network.is_with_user(port) {
        admit_other_user(env, port);
        network = Network::enter(env);
    }
    let envelope = network.retrieve(port.index);
    if network.has_errands() {
        settle(env);
    }
    envelope
}

impl Network {
    /// Whether the port is the ticking component's, or has no owner while none ticks.
    #[inline(always)]
    fn is_with_user(&self, port: Place) -> bool {
        let found = self.ports.get(port.index as usize);
        found.is_some_and(|it| it.key == port.key && it.owner == self.active)
    }

    /// The port that a message goes to, if it can get there.
    #[inline(always)]
    pub(super) fn route(&self, source: u32, address: Address) -> Option<Place> {
        let from = &self.ports[source as usize];
        let index = address.index();
        let to = self.ports.get(index as usize)?;
        let is_meant = match address {
            Address::To(port) => to.key == port.key,
            Address::Answering(_) => to.mailbag == from.mailbag,
        };
        let is_joined = to.connection == from.connection && from.connection != NONE;
        (is_meant && is_joined && index != source).then_some(Place { key: to.key, index })
    }
}

impl Address {
    #[inline(always)]
    fn index(self) -> u32 {
        match self {
            Self::To(port) => port.index,
            Self::Answering(request) => request.source(),
        }
    }
}

/// Set-up code and callbacks may act for a port's owner, which is woken to see what they did.
#[cold]
#[track_caller]
fn admit_other_user(env: &mut Env, port: Place) {
    let network = Network::of_port(env, port);
    if network.active != NONE || env.active_process().is_some() {
        refuse_user(env, port);
    }
    let owner = network.ports[port.index as usize].owner;
    Network::enter(env).agenda.tick_later(owner);
    settle(env);
}

#[cold]
#[track_caller]
pub(super) fn refuse_user(env: &Env, port: Place) -> ! {
    let (network, name) = (Network::of_port(env, port), port.name(env));
    let message = match network.ports[port.index as usize].owner {
        NONE => format!("{name} is not this component's port; give it with `with_port`"),
        owner => {
            let owner = network.part(owner).name(env);
            format!("{name} belongs to {owner}, and only its owner can send and receive on it")
        }
    };
    env.raise(ErrorKind::Misuse, message)
}

#[cold]
#[track_caller]
pub(super) fn refuse_address(env: &mut Env, source: Place, address: Address) {
    let (network, index) = (Network::of_port(env, source), address.index());
    let is_known = match address {
        Address::To(port) => network.has_port(port),
        Address::Answering(_) => (index as usize) < network.ports.len(),
    };
    if !is_known {
        refuse_foreign(env);
    }
    let [from, to] = [source.index, index].map(|it| &network.ports[it as usize]);
    let (name, other) = (source.name(env), network.port(index).name(env));
    let message = if index == source.index {
        format!("{name} cannot send to itself")
    } else if from.connection == NONE {
        format!("{name} cannot send, since it is not plugged into a connection")
    } else if from.connection == to.connection {
        format!("{name} cannot reply to {other}, whose messages have another type")
    } else {
        let connection = network.part(from.connection).name(env);
        format!("{name} cannot send to {other}, which is not plugged into {connection}")
    };
    env.reject(ErrorKind::Misuse, message);
}
