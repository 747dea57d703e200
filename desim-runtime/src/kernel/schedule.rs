//! The schedule: what happens next.
//!
//! Entries leave by time, then [`Class`], then order of scheduling. An id has at most one entry,
//! which can be cancelled or moved in O(log n). Placing one next to another takes O(n).
//!
//! Most entries are for the present instant, so urgent and normal ones skip the heap and join a
//! FIFO lane. A heap entry of the same time and class was scheduled before that instant began, so
//! it goes first.

mod lane;

use std::hint::cold_path;

pub(crate) use self::lane::Entry;
use self::lane::Lane;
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
pub(crate) struct Moment(i128);

impl HeapKey for Moment {
    const LAST: Self = Self(i128::MAX);

    #[inline]
    fn id(self) -> usize {
        self.node() as usize
    }
}

/// Makes the bits of floats order as integers do, apart from -0. It is its own inverse.
#[inline]
fn ordered(bits: i64) -> i64 {
    if bits >= 0 {
        return bits;
    }
    cold_path();
    bits ^ i64::MAX
}

impl Moment {
    const CLASS_SHIFT: u32 = 62;

    /// Comes before every entry at `time`, and after every earlier one.
    #[inline]
    pub(crate) fn start_of(time: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self::new(time + 0.0, Class::Urgent, 0, 0)
    }

    #[inline]
    fn new(time: f64, class: Class, sequence: u32, id: Id) -> Self {
        let low = (class as u64) << Self::CLASS_SHIFT | u64::from(sequence) << ID_BITS;
        let instant = ordered(time.to_bits().cast_signed());
        Self(i128::from(instant) << 64 | i128::from(low | u64::from(id)))
    }

    #[inline]
    fn time(self) -> f64 {
        f64::from_bits(ordered(self.instant()).cast_unsigned())
    }

    #[inline]
    fn instant(self) -> i64 {
        (self.0 >> 64) as i64
    }

    #[inline]
    fn class(self) -> Class {
        [Class::Urgent, Class::Front, Class::Normal, Class::Late]
            [(self.0.cast_unsigned() >> Self::CLASS_SHIFT & 3) as usize]
    }

    #[expect(clippy::cast_possible_truncation, reason = "it has 32 bits")]
    fn sequence(self) -> u32 {
        rank(self.class(), (self.0.cast_unsigned() >> ID_BITS) as u32)
    }

    /// The same time and class, with another sequence number and id.
    fn tied(self, sequence: u32, id: Id) -> Self {
        Self::new(self.time(), self.class(), rank(self.class(), sequence), id)
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
    fn node(self) -> Id {
        self.0.cast_unsigned() as Id & ID_LIMIT
    }
}

/// Where an entry stands in the whole schedule, until that changes. The least leaves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    instant: i64,
    class: Class,
    /// Those of a lane come after all of the heap's.
    rank: u64,
}

impl Position {
    #[allow(dead_code)]
    pub(crate) fn time(self) -> f64 {
        f64::from_bits(ordered(self.instant).cast_unsigned())
    }
}

#[derive(Clone)]
pub(crate) struct Schedule {
    now: f64,
    /// `now`, as the heap's keys have it.
    instant: i64,
    heap: Heap<Moment>,
    sequence: u32,
    urgent: Lane,
    normal: Lane,
}

impl Schedule {
    pub(crate) fn new(now: f64) -> Self {
        Self {
            now,
            instant: Moment::start_of(now).instant(),
            heap: Heap::default(),
            sequence: 0,
            urgent: Lane::EMPTY,
            normal: Lane::EMPTY,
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
        self.instant = Moment::start_of(time).instant();
    }

    /// Makes room for an id, before its first entry.
    pub(crate) fn admit(&mut self, id: Id) {
        self.heap.admit(id as usize);
        self.urgent.admit(id);
        self.normal.admit(id);
    }

    /// The usual case of [`insert`](Self::insert): a normal entry after a delay that is finite
    /// and moves the clock. It refuses any other.
    #[inline(always)]
    pub(crate) fn insert_after(&mut self, id: Id, delay: f64) -> bool {
        let time = self.now + delay;
        let is_usual = time > self.now && time < f64::INFINITY && self.sequence < u32::MAX;
        if is_usual {
            self.push_on_heap(id, time, Class::Normal);
        }
        is_usual
    }

    /// Schedules an id that has no entry, at a finite time that is not in the past.
    pub(crate) fn insert(&mut self, id: Id, time: f64, class: Class) {
        debug_assert!(time >= self.now && time.is_finite() && self.time_of(id).is_none());
        match class {
            Class::Urgent if time == self.now => self.push_urgent(Entry::of(id)),
            Class::Normal if time == self.now => self.push_normal(Entry::of(id)),
            _ => {
                if self.sequence == u32::MAX {
                    self.renumber();
                }
                self.push_on_heap(id, time + 0.0, class);
            }
        }
    }

    /// Schedules an id that has no entry directly before or after the entry of `other`.
    pub(crate) fn insert_beside(&mut self, id: Id, other: Id, is_after: bool) {
        if self.sequence == u32::MAX {
            self.renumber();
        }
        self.sequence += 1;
        let Some(neighbour) = self.heap.get(other as usize) else {
            let lane = if self.urgent.has(other) {
                &mut self.urgent
            } else {
                &mut self.normal
            };
            return lane.insert_beside(id, other, is_after);
        };
        // The later numbers of this instant move up by one, so room never runs out.
        let is_newer = is_after != (neighbour.class() == Class::Front);
        let freed = neighbour.sequence() + u32::from(is_newer);
        self.heap.rewrite(|it| {
            if it.instant() == neighbour.instant() && it.sequence() >= freed {
                return it.tied(it.sequence() + 1, it.node());
            }
            it
        });
        self.heap.push(neighbour.tied(freed, id));
    }

    /// `time` is not -0, as no sum that is later than the present is.
    #[inline(always)]
    fn push_on_heap(&mut self, id: Id, time: f64, class: Class) {
        self.sequence += 1;
        let moment = Moment::new(time, class, rank(class, self.sequence), id);
        self.heap.push(moment);
    }

    #[inline]
    pub(crate) fn push_urgent(&mut self, entry: Entry) {
        self.urgent.push(entry);
    }

    #[inline]
    pub(crate) fn push_normal(&mut self, entry: Entry) {
        self.normal.push(entry);
    }

    /// Makes room when the sequence numbers run out, once in four billion entries.
    #[cold]
    fn renumber(&mut self) {
        let mut moments = Vec::new();
        while self.heap.least() != Moment::LAST {
            moments.push(self.heap.least());
            self.heap.pop();
        }
        self.sequence = 0;
        let front = moments.iter().rev().filter(|it| it.class() == Class::Front);
        for moment in front.chain(moments.iter().filter(|it| it.class() != Class::Front)) {
            self.push_on_heap(moment.node(), moment.time(), moment.class());
        }
    }

    /// Takes an id's entry off the schedule, and returns its time.
    #[inline]
    pub(crate) fn cancel(&mut self, id: Id) -> Option<f64> {
        if let Some(moment) = self.heap.remove(id as usize) {
            return Some(moment.time());
        }
        (self.normal.cancel(id) || self.urgent.cancel(id)).then_some(self.now)
    }

    pub(crate) fn time_of(&self, id: Id) -> Option<f64> {
        if let Some(moment) = self.heap.get(id as usize) {
            return Some(moment.time());
        }
        (self.normal.has(id) || self.urgent.has(id)).then_some(self.now)
    }

    /// Every entry, in no order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Position, Entry)> {
        let position = |instant, class, rank| Position {
            instant,
            class,
            rank,
        };
        let lanes = [(Class::Urgent, &self.urgent), (Class::Normal, &self.normal)];
        let present = lanes.into_iter().flat_map(move |(class, lane)| {
            let ranks = (1 << u32::BITS..).map(move |rank| position(self.instant, class, rank));
            ranks.zip(lane.entries())
        });
        present.chain(self.heap.keys().map(move |it| {
            let rank = rank(it.class(), it.sequence()).into();
            (
                position(it.instant(), it.class(), rank),
                Entry::of(it.node()),
            )
        }))
    }

    /// Changes whenever an entry goes on the heap, or next to another.
    #[inline]
    pub(crate) fn sequence(&self) -> u32 {
        self.sequence
    }

    /// Whether a process start or an interrupt is due.
    #[inline]
    pub(crate) fn has_urgent(&self) -> bool {
        !self.urgent.is_empty()
    }

    /// Roughly how many entries are due after this instant.
    #[inline]
    pub(crate) fn backlog(&self) -> usize {
        self.heap.size()
    }

    /// The ids of those entries, roughly the soonest first.
    pub(crate) fn upcoming(&self) -> impl Iterator<Item = Id> {
        self.heap.descendants().map(Moment::node)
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
        self.lanes_are_empty() && !self.heap_is_ahead_of(Class::Normal)
    }

    /// Takes `id`'s entry if it is the next to leave, is due now and has no errand.
    #[inline]
    pub(crate) fn take_if_next(&mut self, id: Id) -> bool {
        let is_next = self.normal.starts_with(Entry::of(id))
            && self.urgent.is_empty()
            && !self.heap_is_ahead_of(Class::Normal);
        if is_next {
            self.normal.pop();
        }
        is_next
    }

    /// Takes the next entry and moves the clock to it, unless it is at or after `limit`, which
    /// must be the start of a later instant.
    #[inline(always)]
    pub(crate) fn pop_before(&mut self, limit: Moment) -> Option<Entry> {
        if !self.urgent.is_empty() {
            if !self.heap_is_ahead_of(Class::Urgent) {
                return Some(self.urgent.pop());
            }
        } else if !self.normal.is_empty() && !self.heap_is_ahead_of(Class::Normal) {
            return Some(self.normal.pop());
        }
        let moment = self.heap.least();
        if moment.instant() >= limit.instant() {
            cold_path();
            return None;
        }
        self.heap.pop();
        self.now = moment.time();
        self.instant = moment.instant();
        Some(Entry::of(moment.node()))
    }

    #[inline]
    fn lanes_are_empty(&self) -> bool {
        self.urgent.is_empty() && self.normal.is_empty()
    }

    /// Whether the heap has an entry that goes before the lane of this class.
    #[inline]
    fn heap_is_ahead_of(&self, class: Class) -> bool {
        let least = self.heap.least();
        if least.instant() != self.instant {
            return false;
        }
        cold_path();
        least.class() <= class
    }
}

/// Front entries leave newest first. It is its own inverse.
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
