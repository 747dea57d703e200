//! The state of every local at one point.

/// What may have become of a local on the way to some point: a set of these constants.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fate(u64);

impl Fate {
    pub const THERE: Self = Self(1);
    /// Moved, or `Copy` and never used again.
    pub const GONE: Self = Self(2);
    pub const UNSET: Self = Self(4);
    /// Last seen in a use that moves it or not, depending on its type.
    pub const PROBED: Self = Self(8);
    /// Last seen by its fields in a `move` closure, which takes all of it if it is a pointer.
    pub const CAPTURED: Self = Self(16);

    pub fn is_within(self, one: Self, other: Self) -> bool {
        self.0 != 0 && self.0 & !(one.0 | other.0) == 0
    }

    pub fn may_be(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A byte for each local, packed so that merging two tables is quick.
#[derive(Clone, PartialEq, Eq)]
pub struct Table(Vec<u64>);

impl Table {
    const PER_WORD: usize = 8;
    const MASK: u64 = 0xff;

    pub(super) fn new(locals: usize) -> Self {
        Self(vec![0; locals.div_ceil(Self::PER_WORD)])
    }

    pub fn get(&self, local: usize) -> Fate {
        Fate(self.0[local / Self::PER_WORD] >> (local % Self::PER_WORD * 8) & Self::MASK)
    }

    pub fn has(&self, local: usize) -> bool {
        self.get(local) != Fate::default()
    }

    pub(super) fn set(&mut self, local: usize, fate: Fate) {
        let (word, shift) = (
            &mut self.0[local / Self::PER_WORD],
            local % Self::PER_WORD * 8,
        );
        *word = *word & !(Self::MASK << shift) | fate.0 << shift;
    }

    /// Says whether that has changed it.
    pub(super) fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (mine, theirs) in self.0.iter_mut().zip(&other.0) {
            has_changed |= theirs & !*mine != 0;
            *mine |= theirs;
        }
        has_changed
    }

    /// What is live must be there, and rustc checks that it is.
    pub(super) fn assume_there(&mut self, live: &Self) {
        for (mine, live) in self.0.iter_mut().zip(&live.0) {
            *mine = *mine & !(live * Self::MASK) | live;
        }
    }
}
