//! The schedule: what happens next.
//!
//! Entries leave by time, then [`Class`], then order of scheduling. An id has at most one entry,
//! which can be cancelled or moved in O(log n). Placing one next to another takes O(n).
//!
//! Most entries are for the present instant, so urgent and normal ones join a FIFO lane, and only
//! the rest go in the calendar. One there of the same time and class was scheduled before that
//! instant began, so it goes first.

mod calendar;
mod lane;
mod moment;
mod wheel;

use std::hint::cold_path;

use self::calendar::Calendar;
pub(crate) use self::lane::Entry;
use self::lane::{Lane, Short};
pub(crate) use self::moment::{ID_LIMIT, Moment};
use self::moment::{ordered, rank};
use crate::heap::HeapKey;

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

/// Where an entry stands in the whole schedule, until that changes. The least leaves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    instant: i64,
    class: Class,
    /// Those of a lane come after all of the calendar's.
    rank: u64,
}

impl Position {
    pub(crate) fn time(self) -> f64 {
        f64::from_bits(ordered(self.instant).cast_unsigned())
    }
}

/// Stands for the entries that were due at some point of an instant.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    urgent: u32,
    normal: u32,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    now: f64,
    /// `now`, as the calendar's keys have it.
    instant: i64,
    calendar: Calendar,
    sequence: u32,
    /// How often the sequence numbers have run out.
    laps: u32,
    urgent: Lane<Short>,
    normal: Lane<Entry>,
    /// The present run ends before this instant.
    limit: i64,
}

impl Schedule {
    pub(crate) fn new(now: f64) -> Self {
        Self {
            now,
            instant: Moment::start_of(now).instant(),
            calendar: Calendar::default(),
            sequence: 0,
            laps: 0,
            urgent: Lane::EMPTY,
            normal: Lane::EMPTY,
            limit: i64::MIN,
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
        self.calendar.admit(id);
        self.urgent.prepare();
        self.normal.prepare();
    }

    /// The instant after a delay, in the usual case: it is positive, finite and moves the clock.
    #[inline(always)]
    pub(crate) fn instant_after(&self, delay: f64) -> Option<i64> {
        let bits = (self.now + delay).to_bits();
        let instant = bits.cast_signed();
        (bits < f64::INFINITY.to_bits() && instant > self.instant).then_some(instant)
    }

    /// The usual case of [`insert`](Self::insert): a normal entry at such an instant. It refuses
    /// when the sequence numbers have run out.
    #[inline(always)]
    pub(crate) fn insert_later(&mut self, id: Id, instant: i64) -> bool {
        let Some(sequence) = self.sequence.checked_add(1) else {
            return false;
        };
        self.sequence = sequence;
        self.calendar
            .push(Moment::at(instant, Class::Normal, sequence, id));
        true
    }

    /// Makes [`skip_ahead`](Self::skip_ahead) stop short of `limit`.
    pub(crate) fn set_limit(&mut self, limit: Moment) {
        self.limit = limit.instant();
    }

    /// Moves the clock to such an instant, if an entry there would be the next to leave.
    #[inline(always)]
    pub(crate) fn skip_ahead(&mut self, instant: i64) -> bool {
        let is_next = self.lanes_are_empty()
            && instant < self.calendar.least().instant()
            && instant < self.limit;
        if is_next {
            (self.now, self.instant) = (f64::from_bits(instant.cast_unsigned()), instant);
        }
        is_next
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
                self.push_on_calendar(id, time + 0.0, class);
            }
        }
    }

    /// Schedules an id that has no entry directly before or after the entry of `other`.
    pub(crate) fn insert_beside(&mut self, id: Id, other: Id, is_after: bool) {
        if self.sequence == u32::MAX {
            self.renumber();
        }
        self.sequence += 1;
        let Some(neighbour) = self.calendar.get(other) else {
            let places = self.calendar.places_mut();
            if self.urgent.has(other, places) {
                return self.urgent.insert_beside(id, other, is_after, places);
            }
            return self.normal.insert_beside(id, other, is_after, places);
        };
        // The later numbers of this instant move up by one, so room never runs out.
        let is_newer = is_after != (neighbour.class() == Class::Front);
        let freed = neighbour.sequence() + u32::from(is_newer);
        self.calendar.rewrite(|it| {
            if it.instant() == neighbour.instant() && it.sequence() >= freed {
                return it.tied(it.sequence() + 1, it.node());
            }
            it
        });
        self.calendar.push(neighbour.tied(freed, id));
    }

    /// `time` is not -0.
    fn push_on_calendar(&mut self, id: Id, time: f64, class: Class) {
        self.sequence += 1;
        let moment = Moment::new(time, class, rank(class, self.sequence), id);
        self.calendar.push(moment);
    }

    #[inline]
    pub(crate) fn push_urgent(&mut self, entry: Entry) {
        self.urgent.push(entry, || self.calendar.places_mut());
    }

    #[inline]
    pub(crate) fn push_normal(&mut self, entry: Entry) {
        self.normal.push(entry, || self.calendar.places_mut());
    }

    /// Makes room when the sequence numbers run out, once in four billion entries.
    #[cold]
    fn renumber(&mut self) {
        let mut moments = Vec::new();
        while self.calendar.least() != Moment::LAST {
            moments.push(self.calendar.least());
            self.calendar.pop();
        }
        (self.sequence, self.laps) = (0, self.laps + 1);
        let front = moments.iter().rev().filter(|it| it.class() == Class::Front);
        for moment in front.chain(moments.iter().filter(|it| it.class() != Class::Front)) {
            self.push_on_calendar(moment.node(), moment.time(), moment.class());
        }
    }

    /// Takes an id's entry off the schedule, and returns its time.
    #[inline]
    pub(crate) fn cancel(&mut self, id: Id) -> Option<f64> {
        if let Some(moment) = self.calendar.remove(id) {
            return Some(moment.time());
        }
        let places = self.calendar.places();
        (self.normal.cancel(id, places) || self.urgent.cancel(id, places)).then_some(self.now)
    }

    pub(crate) fn time_of(&self, id: Id) -> Option<f64> {
        if let Some(moment) = self.calendar.get(id) {
            return Some(moment.time());
        }
        let places = self.calendar.places();
        (self.normal.has(id, places) || self.urgent.has(id, places)).then_some(self.now)
    }

    /// Every entry, in no order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Position, Entry)> {
        self.in_lanes().chain(self.calendar.keys().map(listed))
    }

    /// In order.
    fn in_lanes(&self) -> impl Iterator<Item = (Position, Entry)> {
        let ranks = move |class| {
            (1 << u32::BITS..).map(move |rank| Position {
                instant: self.instant,
                class,
                rank,
            })
        };
        let urgent = ranks(Class::Urgent).zip(self.urgent.entries());
        urgent.chain(ranks(Class::Normal).zip(self.normal.entries()))
    }

    /// The first id that `accept` takes, of those behind the entry of `after` if it has one.
    pub(crate) fn next_where(&self, after: Option<Id>, accept: impl Fn(Id) -> bool) -> Option<Id> {
        let start = after.and_then(|id| {
            let in_calendar = self.calendar.get(id).map(listed);
            in_calendar.or_else(|| self.in_lanes().find(|it| it.1.id() == id))
        });
        let fits = |it: (Position, Entry)| {
            start.is_none_or(|start| it.0 > start.0) && it.1.id() != NONE && accept(it.1.id())
        };
        let in_calendar = self.calendar.least_where(|it| fits(listed(it)));
        let firsts = [
            self.in_lanes().find(|&it| fits(it)),
            in_calendar.map(listed),
        ];
        let first = firsts.into_iter().flatten().min_by_key(|it| it.0);
        first.map(|it| it.1.id())
    }

    /// Rises whenever an entry goes on the calendar, or next to another.
    #[inline]
    pub(crate) fn mark(&self) -> u64 {
        (u64::from(self.laps) << u32::BITS) + u64::from(self.sequence)
    }

    /// About how many entries have been scheduled for the present instant during it.
    pub(crate) fn due_now(&self) -> usize {
        self.urgent.backlog() + self.normal.backlog()
    }

    /// The entries that are due now.
    pub(crate) fn round(&self) -> Round {
        Round {
            urgent: self.urgent.end(),
            normal: self.normal.end(),
        }
    }

    /// Whether those of a round have left, but for the first of each lane.
    pub(crate) fn has_finished(&self, round: Round) -> bool {
        self.has_finished_urgent(round)
            && self.normal.has_reached(round.normal)
            && !self.calendar_is_ahead_of(Class::Normal)
    }

    pub(crate) fn has_finished_urgent(&self, round: Round) -> bool {
        self.urgent.has_reached(round.urgent)
    }

    /// Stays the same while only the urgent lane moves.
    pub(crate) fn front(&self) -> (Moment, u32) {
        (self.calendar.least(), self.normal.departed)
    }

    /// Whether a process start or an interrupt is due.
    #[inline]
    pub(crate) fn has_urgent(&self) -> bool {
        !self.urgent.is_empty()
    }

    /// In a large schedule, those of about the next `count` entries that it has not given before.
    #[inline]
    pub(crate) fn upcoming(&mut self, count: usize) -> &[Moment] {
        self.calendar.upcoming(count)
    }

    /// The time of the next entry.
    pub(crate) fn peek(&self) -> Option<f64> {
        if !self.lanes_are_empty() {
            return Some(self.now);
        }
        let least = self.calendar.least();
        (least != Moment::LAST).then(|| least.time())
    }

    /// Whether it has just so many entries, all of them on the calendar.
    #[inline]
    pub(crate) fn has_just(&self, entries: usize) -> bool {
        self.lanes_are_empty() && self.calendar.len() == entries
    }

    /// Whether a normal entry scheduled for now would be the next to leave.
    #[inline]
    pub(crate) fn is_quiet(&self) -> bool {
        self.lanes_are_empty() && !self.calendar_is_ahead_of(Class::Normal)
    }

    /// Whether `id`'s is the only entry in the normal lane.
    #[inline]
    pub(crate) fn has_only(&self, id: Id) -> bool {
        self.normal.starts_with(Entry::of(id)) && self.normal.has_one_at_most()
    }

    /// Takes `id`'s entry if it is the next to leave, is due now and has no errand.
    #[inline]
    pub(crate) fn take_if_next(&mut self, id: Id) -> bool {
        let is_next = self.normal.starts_with(Entry::of(id))
            && self.urgent.is_empty()
            && !self.calendar_is_ahead_of(Class::Normal);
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
            if !self.calendar_is_ahead_of(Class::Urgent) {
                return Some(self.urgent.pop());
            }
        } else if !self.normal.is_empty() && !self.calendar_is_ahead_of(Class::Normal) {
            return Some(self.normal.pop());
        }
        let moment = self.calendar.least();
        if moment.instant() >= limit.instant() {
            cold_path();
            return None;
        }
        self.calendar.pop();
        self.now = moment.time();
        self.instant = moment.instant();
        Some(Entry::of(moment.node()))
    }

    #[inline]
    fn lanes_are_empty(&self) -> bool {
        self.urgent.is_empty() && self.normal.is_empty()
    }

    /// Whether the calendar has an entry that goes before the lane of this class.
    #[inline]
    fn calendar_is_ahead_of(&self, class: Class) -> bool {
        let least = self.calendar.least();
        if least.instant() != self.instant {
            return false;
        }
        cold_path();
        least.class() <= class
    }
}

fn listed(moment: Moment) -> (Position, Entry) {
    let position = Position {
        instant: moment.instant(),
        class: moment.class(),
        rank: rank(moment.class(), moment.sequence()).into(),
    };
    (position, Entry::of(moment.node()))
}

#[cfg(test)]
mod tests;
