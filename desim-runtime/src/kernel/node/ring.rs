//! Rings of nodes: those who wait for an event, and the holds and scopes of a process.
//!
//! The links are in the nodes themselves, so joining and leaving are O(1) and allocate nothing.

use super::{Node, Nodes, Phase};
use crate::kernel::schedule::{Id, NONE};

impl Node {
    /// Makes this node, whose id is `id`, a ring by itself.
    #[inline]
    pub(in crate::kernel) fn start_ring(&mut self, id: Id) {
        (self.previous, self.next) = (id, id);
    }

    /// Whether this node, whose id is `id`, is the only one in its ring.
    #[inline]
    pub(in crate::kernel) fn is_alone_in_ring(&self, id: Id) -> bool {
        self.next == id
    }
}

impl Nodes {
    /// Adds `id` at the end of the ring that starts at `first`, and returns the ring's start.
    #[inline]
    #[must_use]
    pub(in crate::kernel) fn link(&mut self, first: Id, id: Id) -> Id {
        let (previous, next) = if first == NONE {
            (id, id)
        } else {
            let last = std::mem::replace(&mut self[first].previous, id);
            self[last].next = id;
            (last, first)
        };
        let node = &mut self[id];
        (node.previous, node.next) = (previous, next);
        next
    }

    /// The last of the ring that starts at `first`, which is not empty.
    #[inline]
    pub(in crate::kernel) fn last(&self, first: Id) -> Id {
        self[first].previous
    }

    /// Takes `id` out of the ring that starts at `first`, and returns the ring's start.
    #[inline]
    #[must_use]
    pub(in crate::kernel) fn unlink(&mut self, first: Id, id: Id) -> Id {
        let Node { previous, next, .. } = self[id];
        if next == id {
            return NONE;
        }
        self[previous].next = next;
        self[next].previous = previous;
        if first == id { next } else { first }
    }

    /// The ring that starts at `first`, newest first.
    #[inline]
    pub(in crate::kernel) fn ring_backwards(&self, first: Id) -> impl Iterator<Item = Id> {
        let last = (first != NONE).then(|| self[first].previous);
        std::iter::successors(last, move |&id| (id != first).then(|| self[id].previous))
    }

    /// Queues `waiter` on `event`.
    #[inline]
    pub(in crate::kernel) fn enqueue(&mut self, event: Id, waiter: Id) {
        let first = self[event].waiters;
        if first == NONE {
            self[event].waiters = waiter;
            let node = &mut self[waiter];
            node.source = event;
            node.start_ring(waiter);
        } else {
            self[waiter].source = event;
            _ = self.link(first, waiter);
        }
    }

    /// Takes `waiter` off the event that it is queued on, if any.
    #[inline]
    pub(in crate::kernel) fn dequeue(&mut self, waiter: Id) {
        let event = std::mem::replace(&mut self[waiter].source, NONE);
        if event != NONE {
            self[event].waiters = self.unlink(self[event].waiters, waiter);
        }
    }

    #[inline]
    pub(in crate::kernel) fn has_one_waiter(&self, event: Id) -> bool {
        let first = self[event].waiters;
        self.get(first)
            .is_some_and(|waiter| waiter.is_alone_in_ring(first))
    }

    /// Marks `event` as processed, and takes off and returns its only waiter.
    #[inline]
    pub(in crate::kernel) fn process_for_one(&mut self, event: Id) -> Id {
        let node = &mut self[event];
        node.phase = Phase::Processed;
        let waiter = std::mem::replace(&mut node.waiters, NONE);
        self[waiter].source = NONE;
        waiter
    }
}
