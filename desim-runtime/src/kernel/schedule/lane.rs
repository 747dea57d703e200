//! A queue of entries for the present instant, any of which can be cancelled in O(1).
//!
//! It seldom has more than one, so the first is kept apart. A cancelled entry further back becomes
//! a blank, which is skipped. `places` are by id, and one counts only if the entry standing there
//! has that id.

use std::collections::VecDeque;
use std::hint::cold_path;

use super::{ID_LIMIT, Id, NONE};

/// A node to fire, an errand to run before that, or both. The errand outlives a cancellation.
///
/// The two share a word, so that an entry is stored and read back in one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry(u64);

impl Entry {
    const BLANK: Self = Self::of(NONE);

    #[inline]
    pub(crate) const fn new(id: Id, errand: u32) -> Self {
        Self((errand as u64) << 32 | id as u64)
    }

    #[inline]
    pub(crate) const fn of(id: Id) -> Self {
        Self::new(id, NONE)
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "it is the low half")]
    pub(crate) fn id(self) -> Id {
        self.0 as Id
    }

    #[inline]
    pub(crate) fn errand(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// An entry with a node or an errand but not both, in half the space. A million processes that
/// start together are all in the urgent lane at once.
#[derive(Clone, Copy)]
pub(super) struct Short(u32);

impl From<Entry> for Short {
    #[inline]
    fn from(entry: Entry) -> Self {
        debug_assert!(entry.errand() == NONE || entry.id() == NONE && entry.errand() > ID_LIMIT);
        Self(entry.id() & entry.errand())
    }
}

impl From<Short> for Entry {
    #[inline]
    fn from(Short(number): Short) -> Self {
        if number < ID_LIMIT {
            Self::of(number)
        } else {
            Self::new(NONE, number)
        }
    }
}

#[derive(Clone)]
pub(super) struct Lane<Stored> {
    /// A blank only if the lane is empty.
    first: Entry,
    rest: VecDeque<Stored>,
    /// How many have left `rest`, wrapping. An entry's place is this plus its index.
    pub(super) departed: u32,
}

impl<Stored: Copy + From<Entry> + Into<Entry>> Lane<Stored> {
    pub(super) const EMPTY: Self = Self {
        first: Entry::BLANK,
        rest: VecDeque::new(),
        departed: 0,
    };

    pub(super) fn prepare(&mut self) {
        // A model's first tie may come long after it is otherwise warm.
        if self.rest.capacity() == 0 {
            self.rest.reserve(8);
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.first == Entry::BLANK
    }

    /// How many stand behind the first, with the blanks.
    pub(super) fn backlog(&self) -> usize {
        self.rest.len()
    }

    /// The place of the next entry to join the backlog.
    #[expect(clippy::cast_possible_truncation, reason = "places wrap")]
    pub(super) fn end(&self) -> u32 {
        self.departed.wrapping_add(self.rest.len() as u32)
    }

    /// Whether all that stood before such a place have left the backlog.
    pub(super) fn has_reached(&self, place: u32) -> bool {
        self.departed.wrapping_sub(place).cast_signed() >= 0
    }

    #[inline]
    pub(super) fn has_one_at_most(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub(super) fn starts_with(&self, entry: Entry) -> bool {
        self.first == entry
    }

    #[inline]
    pub(super) fn push<'a>(&mut self, entry: Entry, places: impl FnOnce() -> &'a mut [u32]) {
        if self.is_empty() {
            self.first = entry;
        } else {
            cold_path();
            self.push_behind(entry, places());
        }
    }

    #[inline(never)]
    fn push_behind(&mut self, entry: Entry, places: &mut [u32]) {
        if entry.id() != NONE {
            places[entry.id() as usize] = self.end();
        }
        self.rest.push_back(entry.into());
    }

    /// Adds `id` directly before or after `other`, which has an entry here.
    pub(super) fn insert_beside(&mut self, id: Id, other: Id, is_after: bool, places: &mut [u32]) {
        let index =
            self.index_of(other, places).map_or(0, |index| index + 1) + usize::from(is_after);
        self.rest.push_front(self.first.into());
        self.rest.insert(index, Entry::of(id).into());
        self.first = self.rest.pop_front().expect("it has two at least").into();
        let mut place = self.departed;
        for entry in self.rest.iter().copied().map(Stored::into) {
            if entry.id() != NONE {
                places[entry.id() as usize] = place;
            }
            place = place.wrapping_add(1);
        }
    }

    /// In order.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        let entries =
            std::iter::once(self.first).chain(self.rest.iter().copied().map(Stored::into));
        entries.filter(|&entry| entry != Entry::BLANK)
    }

    /// Takes the first entry of a lane that is not empty.
    #[inline]
    pub(super) fn pop(&mut self) -> Entry {
        let entry = std::mem::replace(&mut self.first, Entry::BLANK);
        if !self.rest.is_empty() {
            cold_path();
            self.move_up();
        }
        entry
    }

    #[inline(never)]
    fn move_up(&mut self) {
        while self.is_empty()
            && let Some(next) = self.rest.pop_front()
        {
            self.first = next.into();
            self.departed = self.departed.wrapping_add(1);
        }
    }

    pub(super) fn has(&self, id: Id, places: &[u32]) -> bool {
        self.first.id() == id || self.index_of(id, places).is_some()
    }

    /// Says whether `id` had an entry.
    #[inline]
    pub(super) fn cancel(&mut self, id: Id, places: &[u32]) -> bool {
        let without_node = |entry: Entry| Entry::new(NONE, entry.errand());
        if self.first.id() == id {
            self.first = without_node(self.first);
            self.move_up();
        } else if !self.rest.is_empty()
            && let Some(index) = self.index_of(id, places)
        {
            self.rest[index] = without_node(self.rest[index].into()).into();
        } else {
            return false;
        }
        true
    }

    fn index_of(&self, id: Id, places: &[u32]) -> Option<usize> {
        let index = places[id as usize].wrapping_sub(self.departed) as usize;
        (Stored::into(*self.rest.get(index)?).id() == id).then_some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::{Entry, Lane};

    #[test]
    fn a_prepared_lane_has_room_for_a_first_tie() {
        let mut lane = Lane::<Entry>::EMPTY;
        lane.prepare();
        assert!(lane.rest.capacity() > 0);
    }
}
