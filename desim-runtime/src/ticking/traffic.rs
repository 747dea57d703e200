//! How messages move through ports, and who is woken by each move.
//!
//! Sleeping is safe because every change that a component or a connection can see wakes it. A
//! connection sees its ports as they were when the connections of the instant began to tick, so
//! it makes no difference whether it was awake, or before whom it ticks.

use std::collections::VecDeque;
use std::hint::cold_path;

use super::agenda::{Agenda, NEVER, NONE};
use super::hooks::Position;
use super::message::{Envelope, MessageId};
use super::network::{Errand, Network};
use super::queue::Queue;
use crate::extend::{Key, Line, Waiter};

#[derive(Clone)]
pub(super) struct PortState {
    pub(super) key: Key,
    pub(super) mailbag: u32,
    pub(super) owner: u32,
    pub(super) connection: u32,
    pub(super) capacity: usize,
    /// How many ids it has given out.
    serial: u64,
    pub(super) incoming: Queue,
    pub(super) outgoing: Queue,
    late: Box<Late>,
    pub(super) waiters: Option<Box<Waiters>>,
}

/// What was done at `time` after the connections had begun to tick.
#[derive(Clone, Copy)]
struct Late {
    time: f64,
    sent: usize,
    retrieved: usize,
}

impl Late {
    fn nothing(time: f64) -> Self {
        Self {
            time,
            sent: 0,
            retrieved: 0,
        }
    }

    #[inline]
    fn at(self, now: f64) -> Self {
        if self.time < now {
            Self::nothing(now)
        } else {
            cold_path();
            self
        }
    }
}

/// A message that a waiting process has been served, and may yet give back.
#[derive(Clone, Copy)]
pub(super) struct Served {
    pub(super) envelope: Envelope,
    /// A message that arrived later has a greater one.
    turn: u64,
}

/// The processes that wait on a port.
#[derive(Clone)]
pub(super) struct Waiters {
    pub(super) senders: Line<(Waiter, Envelope)>,
    pub(super) receivers: Line<(Waiter, Option<Served>)>,
    /// The latest turn that has been given out.
    turns: u64,
    /// The turns of the given-back messages, which are the first in the incoming buffer.
    given_back: VecDeque<u64>,
}

impl PortState {
    pub(super) fn new(key: Key, mailbag: u32, capacity: usize) -> Self {
        Self {
            key,
            mailbag,
            owner: NONE,
            connection: NONE,
            capacity,
            serial: 0,
            incoming: Queue::default(),
            outgoing: Queue::default(),
            late: Box::new(Late::nothing(NEVER)),
            waiters: None,
        }
    }

    #[inline(always)]
    pub(super) fn next_id(&mut self, index: u32) -> MessageId {
        self.serial += 1;
        MessageId::new(index, self.serial - 1)
    }

    #[inline]
    pub(super) fn can_send(&self) -> bool {
        self.outgoing.len() < self.capacity
    }
}

impl Network {
    /// Appends to a port's outgoing buffer, which has room.
    pub(super) fn send(&mut self, index: u32, envelope: Envelope) {
        let port = &mut self.ports[index as usize];
        port.outgoing.push_back(envelope);
        if self.agenda.is_late() {
            *port.late = port.late.at(self.agenda.now);
            port.late.sent += 1;
        }
        if port.outgoing.len() == 1 {
            self.agenda.wake_connection(port.connection);
        }
        self.note(Position::Send, index, envelope);
    }

    /// Removes the oldest of a port's incoming messages.
    pub(super) fn retrieve(&mut self, index: u32) -> Option<Envelope> {
        let port = &mut self.ports[index as usize];
        let was_full = port.incoming.len() >= port.capacity;
        let envelope = port.incoming.pop_front()?;
        if let Some(waiters) = &mut port.waiters {
            waiters.given_back.pop_front();
        }
        if self.agenda.is_late() {
            *port.late = port.late.at(self.agenda.now);
            port.late.retrieved += 1;
        }
        if was_full {
            self.announce_room(index);
        }
        self.note(Position::Retrieve, index, envelope);
        Some(envelope)
    }

    /// Undoes a retrieval. It serves nobody, since an older message may be about to come back too.
    pub(super) fn put_back(&mut self, index: u32, Served { envelope, turn }: Served) {
        let given_back = &mut self.waiters(index).given_back;
        let place = given_back.partition_point(|&it| it < turn);
        given_back.insert(place, turn);
        let port = &mut self.ports[index as usize];
        port.incoming.insert(place, envelope);
        // Counted twice, it would make a connection sleep in front of a port that has room.
        port.late.retrieved = port.late.retrieved.saturating_sub(1);
        self.note(Position::PutBack, index, envelope);
    }

    #[inline(never)]
    fn announce_room(&mut self, index: u32) {
        let connection = self.ports[index as usize].connection;
        for &other in self.parts[connection as usize].ports() {
            if other != index {
                self.agenda.tick_later(self.ports[other as usize].owner);
            }
        }
        self.agenda.wake_connection(connection);
    }

    /// One tick of a connection. It says whether that delivered anything. It is `WATCHED` if the
    /// model has an observer, or processes on ports.
    #[inline(always)]
    pub(super) fn tick_connection<const WATCHED: bool>(&mut self, index: u32) -> bool {
        let part = &mut self.parts[index as usize];
        let (ports, count) = (&mut self.ports[..], part.round.len() / 2);
        let mut errands = (WATCHED && self.is_observed).then_some(&mut self.errands);
        let mut has_delivered = false;
        for &source in &part.round[part.first..][..count] {
            while deliver_one::<WATCHED>(ports, source, &mut self.agenda, &mut errands) {
                has_delivered = true;
            }
        }
        // An idle tick must leave no trace, so it does not move the start on.
        if has_delivered {
            part.first = if part.first + 1 == count {
                0
            } else {
                part.first + 1
            };
            if WATCHED {
                for place in 0..count {
                    self.serve(self.parts[index as usize].ports()[place]);
                }
            }
        }
        has_delivered
    }

    /// The processes that wait on a port.
    pub(super) fn waiters(&mut self, index: u32) -> &mut Waiters {
        self.has_waiters = true;
        self.ports[index as usize].waiters.get_or_insert_with(|| {
            Box::new(Waiters {
                senders: Line::fifo(),
                receivers: Line::fifo(),
                turns: 0,
                given_back: VecDeque::new(),
            })
        })
    }

    /// Sends and retrieves for the waiting processes, as far as the buffers allow.
    #[inline(never)]
    pub(super) fn serve(&mut self, index: u32) {
        let Some(mut waiters) = self.ports[index as usize].waiters.take() else {
            return;
        };
        while let Some(ticket) = waiters.senders.head()
            && self.ports[index as usize].can_send()
        {
            waiters.senders.serve(ticket);
            let (waiter, envelope) = waiters.senders[ticket];
            self.send(index, envelope);
            self.errands.push_back(Errand::Wake(waiter));
        }
        while let Some(ticket) = waiters.receivers.head()
            && let Some(envelope) = self.retrieve(index)
        {
            waiters.receivers.serve(ticket);
            waiters.turns += 1;
            // `retrieve` has left it there, since the waiters are out of the port.
            let turn = waiters.given_back.pop_front().unwrap_or(waiters.turns);
            let (waiter, received) = &mut waiters.receivers[ticket];
            *received = Some(Served { envelope, turn });
            self.errands.push_back(Errand::Wake(*waiter));
        }
        self.ports[index as usize].waiters = Some(waiters);
    }
}

/// Delivers a port's oldest message if there is room for it, and says whether it did.
#[inline(always)]
fn deliver_one<const WATCHED: bool>(
    ports: &mut [PortState],
    source: u32,
    agenda: &mut Agenda,
    sightings: &mut Option<&mut VecDeque<Errand>>,
) -> bool {
    let now = agenda.now;
    let late = |port: &PortState| {
        if WATCHED {
            port.late.at(now)
        } else {
            Late::nothing(now)
        }
    };
    let from = &ports[source as usize];
    let is_ready = |_: &Envelope| from.outgoing.len() > late(from).sent;
    let Some(envelope) = from.outgoing.front().filter(is_ready) else {
        return false;
    };
    let both = ports.get_disjoint_mut([source as usize, envelope.destination as usize]);
    let Ok([from, to]) = both else {
        unreachable!("a message goes to another port");
    };
    if to.incoming.len() + late(to).retrieved >= to.capacity {
        return false;
    }
    agenda.tick_later(to.owner);
    if !from.can_send() {
        agenda.tick_later(from.owner);
    }
    from.outgoing.pop_front();
    to.incoming.push_back(envelope);
    if let Some(errands) = sightings {
        errands.push_back(to.sighting(Position::Deliver, envelope.destination, envelope));
        errands.push_back(from.sighting(Position::Take, source, envelope));
    }
    true
}
