//! How a process waits to send and to receive.

use std::fmt;

use super::agenda::NONE;
use super::handles::Place;
use super::message::{Message, MessageId};
use super::network::{Network, settle};
use super::port::{Address, Port, refuse_address, refuse_user};
use super::traffic::Waiters;
use crate::extend::{Armed, Rank, Wait, Waiter, output_if_ready};
use crate::{Class, Env, Handle};

impl<T: Send + 'static> Port<T> {
    /// A wait that puts a message in the outgoing buffer when that has room, and gives its id.
    ///
    /// If it loses a race or is interrupted, nothing is sent and the body is dropped.
    pub fn send(self, destination: Self, body: T) -> Transmit<T> {
        Transmit(self, Address::To(destination.0), body)
    }

    /// As [`send`](Self::send), to the source of `request` and as its answer.
    pub fn reply(self, request: MessageId, body: T) -> Transmit<T> {
        Transmit(self, Address::Answering(request), body)
    }

    /// A wait that gives the next incoming message, in the instant of its delivery. A component
    /// would see it only at its next edge.
    pub fn receive(self) -> Receive<T> {
        Receive(self)
    }
}

/// The wait made by [`Port::send`] and [`Port::reply`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Transmit<T>(Port<T>, Address, T);

/// The wait made by [`Port::receive`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Receive<T>(Port<T>);

crate::wait_operators!([T] Transmit<T>);
crate::wait_operators!([T] Receive<T>);

pub struct Sending<T> {
    port: Port<T>,
    ticket: u32,
    id: MessageId,
}

pub struct Receiving<T> {
    port: Port<T>,
    ticket: u32,
}

impl<T> Clone for Sending<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<T> Clone for Receiving<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// The network, for a process that is to wait on `port`.
#[track_caller]
fn enter_at(env: &mut Env, port: Place) -> &mut Network {
    if Network::of_port(env, port).ports[port.index as usize].owner != NONE {
        refuse_user(env, port);
    }
    Network::enter(env)
}

fn waiters(env: &Env, port: Place) -> &Waiters {
    let state = &Network::of_port(env, port).ports[port.index as usize];
    state.waiters.as_ref().expect("somebody waits")
}

impl<T: Send + 'static> Wait for Transmit<T> {
    type Armed = Sending<T>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(port, address, body) = self;
        let network = enter_at(env, port.0);
        let Some(destination) = network.route(port.0.index, address) else {
            refuse_address(env, port.0, address);
            unreachable!("a wait is armed during a run, which a mistake ends");
        };
        let id = network.ports[port.0.index as usize].next_id(port.0.index);
        let mailbag = network.mailbag_mut(port.0.index);
        let envelope = port.seal(mailbag, id, destination, address, body);
        let senders = &mut network.waiters(port.0.index).senders;
        let ticket = senders.join(Rank::default(), (waiter, envelope));
        network.serve(port.0.index);
        settle(env);
        Sending { port, ticket, id }
    }
}

impl<T: Send + 'static> Armed for Sending<T> {
    type Output = MessageId;
    type Partial = Option<MessageId>;

    fn output(self, env: &mut Env, waiter: Waiter) -> MessageId {
        let id = self.id;
        self.withdraw(env, waiter);
        id
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    /// A message that has been sent stays sent.
    fn withdraw(self, env: &mut Env, _: Waiter) {
        let (network, index) = (Network::enter(env), self.port.0.index);
        let senders = &mut network.waiters(index).senders;
        let is_unsent = senders.is_waiting(self.ticket);
        let (_, envelope) = senders.leave(self.ticket);
        if is_unsent {
            network.mailbag_mut::<T>(index).remove(envelope.slot);
        }
    }

    fn has_moved(&self, env: &Env) -> bool {
        !waiters(env, self.port.0).senders.is_waiting(self.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "room to send on {}", self.port.name(env))
    }
}

impl<T: Send + 'static> Wait for Receive<T> {
    type Armed = Receiving<T>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(port) = self;
        let network = enter_at(env, port.0);
        let receivers = &mut network.waiters(port.0.index).receivers;
        let ticket = receivers.join(Rank::default(), (waiter, None));
        network.serve(port.0.index);
        settle(env);
        Receiving { port, ticket }
    }
}

impl<T: Send + 'static> Armed for Receiving<T> {
    type Output = Message<T>;
    type Partial = Option<Message<T>>;

    fn output(self, env: &mut Env, _: Waiter) -> Message<T> {
        let (network, index) = (Network::enter(env), self.port.0.index);
        let (_, received) = network.waiters(index).receivers.leave(self.ticket);
        let envelope = received.expect("it has been served").envelope;
        network.mailbag_mut(index).remove(envelope.slot)
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    /// A message that an unfinished `&` has received goes back, even if that overfills the port.
    fn withdraw(self, env: &mut Env, _: Waiter) {
        let (network, index) = (Network::enter(env), self.port.0.index);
        let receivers = &mut network.waiters(index).receivers;
        let (_, Some(served)) = receivers.leave(self.ticket) else {
            return;
        };
        let is_awaited = receivers.head().is_some();
        network.put_back(index, served);
        settle(env);
        if is_awaited {
            env.schedule_call(env.now(), Class::Normal, move |env| {
                Network::enter(env).serve(index);
                settle(env);
            });
        }
    }

    fn has_moved(&self, env: &Env) -> bool {
        !waiters(env, self.port.0).receivers.is_waiting(self.ticket)
    }

    fn is_ready(&self, env: &Env, _: Waiter) -> bool {
        self.has_moved(env)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a message on {}", self.port.name(env))
    }
}
