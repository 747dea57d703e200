//! One of a port's two buffers.

use std::collections::VecDeque;

use super::message::Envelope;

/// A queue that keeps its oldest envelope in place. Messages that flow without backing up then
/// touch no other memory, and a network's ports fit in the processor's first cache.
#[derive(Clone, Default)]
pub(super) struct Queue {
    len: usize,
    front: Envelope,
    #[expect(clippy::box_collection, reason = "it keeps a port small")]
    rest: Box<VecDeque<Envelope>>,
}

impl Queue {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub(super) fn front(&self) -> Option<Envelope> {
        (!self.is_empty()).then_some(self.front)
    }

    #[inline(always)]
    pub(super) fn pop_front(&mut self) -> Option<Envelope> {
        let front = self.front()?;
        self.len -= 1;
        if self.len > 0 {
            self.move_up();
        }
        Some(front)
    }

    #[inline(always)]
    pub(super) fn push_back(&mut self, envelope: Envelope) {
        self.len += 1;
        if self.len == 1 {
            self.front = envelope;
        } else {
            self.line_up(envelope);
        }
    }

    pub(super) fn insert(&mut self, place: usize, envelope: Envelope) {
        if let Some(place) = place.checked_sub(1) {
            self.rest.insert(place, envelope);
        } else {
            if let Some(front) = self.front() {
                self.rest.push_front(front);
            }
            self.front = envelope;
        }
        self.len += 1;
    }

    #[cold]
    #[inline(never)]
    fn move_up(&mut self) {
        self.front = self.rest.pop_front().expect("they are counted");
    }

    #[cold]
    #[inline(never)]
    fn line_up(&mut self, envelope: Envelope) {
        self.rest.push_back(envelope);
    }
}
