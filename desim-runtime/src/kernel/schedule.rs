//! The schedule: what happens next.
//!
//! Entries leave by time, then [`Class`], then order of scheduling. An id has at most one entry,
//! which can be cancelled or moved in O(log n).
//!
//! Most entries are for the present instant, so urgent and normal ones skip the heap and join a
//! FIFO lane. A heap entry of the same time and class was scheduled before that instant began, so
//! it goes first. A cancelled lane entry becomes a blank, which is gone before the clock moves.

use std::collections::VecDeque;

use crate::heap::{Heap, HeapKey};

/// Where an entry stands among those of its instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// First of all, as process starts and interrupts are.
    Urgent,
    /// Ahead of every normal entry. The newest goes first.
    Front,
    /// As timeouts and triggered events are.
    Normal,
    /// After every normal entry, even those that are scheduled later in the instant.
    Late,
}

pub(crate) type Id = u32;

/// Stands for no node.
pub(crate) const NONE: Id = u32::MAX;

const ID_BITS: u32 = 30;

/// The first id that a key cannot hold.
pub(crate) const ID_LIMIT: Id = (1 << ID_BITS) - 1;

/// From the top: 64 bits of time, 2 of class, 32 of sequence number and 30 of id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(u128);

impl HeapKey for Moment {
    const LAST: Self = Self(u128::MAX);

    #[inline]
    fn id(self) -> usize {
        (self.0 & u128::from(ID_LIMIT)) as usize
    }
}

impl Moment {
    const CLASS_SHIFT: u32 = 62;

    /// Comes before every entry at `time`, and after every earlier one.
    #[inline]
    pub(crate) fn start_of(time: f64) -> Self {
        // Adding zero turns -0 into 0. Flipping these bits makes floats order as integers.
        let bits = (time + 0.0).to_bits();
        let flip = (bits.cast_signed() >> 63).cast_unsigned() | 1 << 63;
        Self(u128::from(bits ^ flip) << 64)
    }

    #[inline]
    fn time(self) -> f64 {
        let bits = (self.0 >> 64) as u64;
        let flip = (!bits.cast_signed() >> 63).cast_unsigned() | 1 << 63;
        f64::from_bits(bits ^ flip)
    }

    #[inline]
    fn instant(self) -> Self {
        Self(self.0 >> 64 << 64)
    }

    #[inline]
    fn with(self, class: Class, sequence: u32, id: Id) -> Self {
        let low = (class as u64) << Self::CLASS_SHIFT | u64::from(sequence) << ID_BITS;
        Self(self.instant().0 | u128::from(low | u64::from(id)))
    }

    fn class(self) -> Class {
        [Class::Urgent, Class::Front, Class::Normal, Class::Late]
            [(self.0 >> Self::CLASS_SHIFT & 3) as usize]
    }
}

/// A node to fire, an errand to run before that, or both. The errand outlives a cancellation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) id: Id,
    pub(crate) errand: u32,
}

impl Entry {
    const BLANK: Self = Self::of(NONE);

    pub(crate) const fn of(id: Id) -> Self {
        Self { id, errand: NONE }
    }
}

#[derive(Clone, Default)]
struct Lane {
    entries: VecDeque<Entry>,
    /// How many have left, wrapping. An entry's place is this plus its index.
    departed: u32,
}

impl Lane {
    /// Blanks never stay at the front, so a lane that is not empty has work in it.
    #[inline]
    fn pop(&mut self) -> Option<Entry> {
        let entry = self.entries.pop_front()?;
        self.departed = self.departed.wrapping_add(1);
        self.skip_blanks();
        Some(entry)
    }

    #[inline]
    fn skip_blanks(&mut self) {
        while self.entries.front() == Some(&Entry::BLANK) {
            self.entries.pop_front();
            self.departed = self.departed.wrapping_add(1);
        }
    }

    #[inline]
    fn find(&self, place: u32, id: Id) -> Option<usize> {
        let index = place.wrapping_sub(self.departed) as usize;
        (self.entries.get(index)?.id == id).then_some(index)
    }
}

#[derive(Clone)]
pub(crate) struct Schedule {
    now: f64,
    /// `Moment::start_of(now)`.
    instant: Moment,
    heap: Heap<Moment>,
    sequence: u32,
    urgent: Lane,
    normal: Lane,
    /// By id. A place counts only if the entry standing there has that id.
    lane_places: Vec<u32>,
}

impl Schedule {
    pub(crate) fn new(now: f64) -> Self {
        Self {
            now,
            instant: Moment::start_of(now),
            heap: Heap::default(),
            sequence: 0,
            urgent: Lane::default(),
            normal: Lane::default(),
            lane_places: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn now(&self) -> f64 {
        self.now
    }

    /// Moves the clock. Nothing may be due before `time`.
    pub(crate) fn advance_to(&mut self, time: f64) {
        debug_assert!(self.peek().is_none_or(|next| next >= time));
        self.now = time;
        self.instant = Moment::start_of(time);
    }

    /// Schedules an id that has no entry, at a finite time that is not in the past.
    #[inline]
    pub(crate) fn insert(&mut self, id: Id, time: f64, class: Class) {
        debug_assert!(time >= self.now && time.is_finite() && self.time_of(id).is_none());
        match class {
            Class::Urgent if time == self.now => self.push_urgent(Entry::of(id)),
            Class::Normal if time == self.now => self.push_normal(Entry::of(id)),
            _ => {
                if self.sequence == u32::MAX {
                    self.renumber();
                }
                self.sequence += 1;
                let moment = Moment::start_of(time).with(class, rank(class, self.sequence), id);
                self.heap.push(moment);
            }
        }
    }

    #[inline]
    pub(crate) fn push_urgent(&mut self, entry: Entry) {
        Self::push(&mut self.urgent, &mut self.lane_places, entry);
    }

    #[inline]
    pub(crate) fn push_normal(&mut self, entry: Entry) {
        Self::push(&mut self.normal, &mut self.lane_places, entry);
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "places wrap")]
    fn push(lane: &mut Lane, places: &mut Vec<u32>, entry: Entry) {
        if entry.id != NONE {
            let id = entry.id as usize;
            if id >= places.len() {
                places.resize(id + 1, 0);
            }
            places[id] = lane.departed.wrapping_add(lane.entries.len() as u32);
        }
        lane.entries.push_back(entry);
    }

    /// Makes room when the sequence numbers run out, once in four billion entries.
    #[cold]
    #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
    fn renumber(&mut self) {
        let mut count = 0;
        self.heap.rekey(|moment| {
            count += 1;
            moment
        });
        let mut position = 0;
        self.heap.rekey(|moment| {
            position += 1;
            let class = moment.class();
            let age = match class {
                Class::Front => count + 1 - position,
                _ => position,
            };
            moment.with(class, rank(class, age), moment.id() as Id)
        });
        self.sequence = count;
    }

    /// Takes an id's entry off the schedule, and returns its time.
    #[inline]
    pub(crate) fn cancel(&mut self, id: Id) -> Option<f64> {
        if let Some(moment) = self.heap.remove(id as usize) {
            return Some(moment.time());
        }
        let place = *self.lane_places.get(id as usize)?;
        for lane in [&mut self.normal, &mut self.urgent] {
            if let Some(index) = lane.find(place, id) {
                lane.entries[index].id = NONE;
                lane.skip_blanks();
                return Some(self.now);
            }
        }
        None
    }

    pub(crate) fn time_of(&self, id: Id) -> Option<f64> {
        if let Some(moment) = self.heap.get(id as usize) {
            return Some(moment.time());
        }
        let place = *self.lane_places.get(id as usize)?;
        let found = self.normal.find(place, id).or(self.urgent.find(place, id));
        found.map(|_| self.now)
    }

    /// The time of the next entry.
    pub(crate) fn peek(&self) -> Option<f64> {
        if !self.lanes_are_empty() {
            return Some(self.now);
        }
        let least = self.heap.least();
        (least != Moment::LAST).then(|| least.time())
    }

    /// Whether a normal entry scheduled for now would be the next to leave.
    #[inline]
    pub(crate) fn is_quiet(&self) -> bool {
        self.lanes_are_empty() && self.heap.least() >= self.end_of(Class::Normal)
    }

    /// Takes `id`'s entry if it is the next to leave, is due now and has no errand.
    #[inline]
    pub(crate) fn take_if_next(&mut self, id: Id) -> bool {
        let is_next = self.normal.entries.front() == Some(&Entry::of(id))
            && self.urgent.entries.is_empty()
            && self.heap.least() >= self.end_of(Class::Normal);
        is_next && self.normal.pop().is_some()
    }

    /// Takes the next entry and moves the clock to it, unless it comes after `limit`, which must
    /// lie beyond the present instant.
    #[inline]
    pub(crate) fn pop_before(&mut self, limit: Moment) -> Option<Entry> {
        if !self.urgent.entries.is_empty() {
            if self.heap.least() >= self.end_of(Class::Urgent) {
                return self.urgent.pop();
            }
        } else if !self.normal.entries.is_empty() && self.heap.least() >= self.end_of(Class::Normal)
        {
            return self.normal.pop();
        }
        let moment = self.heap.pop_below(limit)?;
        self.now = moment.time();
        self.instant = moment.instant();
        #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
        Some(Entry::of(moment.id() as Id))
    }

    #[inline]
    fn lanes_are_empty(&self) -> bool {
        self.urgent.entries.is_empty() && self.normal.entries.is_empty()
    }

    #[inline]
    fn end_of(&self, class: Class) -> Moment {
        self.instant.with(class, u32::MAX, ID_LIMIT)
    }
}

/// Front entries leave newest first.
#[inline]
fn rank(class: Class, sequence: u32) -> u32 {
    if class == Class::Front {
        !sequence
    } else {
        sequence
    }
}

#[cfg(test)]
mod tests;
