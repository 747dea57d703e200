//! An entry's time, class, order and id, packed so that one comparison orders two of them.

use std::hint::cold_path;

use super::{Class, Id};
use crate::heap::HeapKey;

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
pub(super) fn ordered(bits: i64) -> i64 {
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
    pub(super) fn new(time: f64, class: Class, sequence: u32, id: Id) -> Self {
        Self::at(ordered(time.to_bits().cast_signed()), class, sequence, id)
    }

    #[inline]
    pub(super) fn at(instant: i64, class: Class, sequence: u32, id: Id) -> Self {
        let low = (class as u64) << Self::CLASS_SHIFT | u64::from(sequence) << ID_BITS;
        Self(i128::from(instant) << 64 | i128::from(low | u64::from(id)))
    }

    #[inline]
    pub(super) fn time(self) -> f64 {
        f64::from_bits(ordered(self.instant()).cast_unsigned())
    }

    /// A number that orders as it does.
    #[inline]
    pub(super) fn bits(self) -> u128 {
        (self.0 ^ i128::MIN).cast_unsigned()
    }

    #[inline]
    pub(super) fn instant(self) -> i64 {
        (self.0 >> 64) as i64
    }

    #[inline]
    pub(super) fn class(self) -> Class {
        [Class::Urgent, Class::Front, Class::Normal, Class::Late]
            [(self.0.cast_unsigned() >> Self::CLASS_SHIFT & 3) as usize]
    }

    #[expect(clippy::cast_possible_truncation, reason = "it has 32 bits")]
    pub(super) fn sequence(self) -> u32 {
        rank(self.class(), (self.0.cast_unsigned() >> ID_BITS) as u32)
    }

    /// The same time and class, with another sequence number and id.
    pub(super) fn tied(self, sequence: u32, id: Id) -> Self {
        Self::new(self.time(), self.class(), rank(self.class(), sequence), id)
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
    pub(crate) fn node(self) -> Id {
        self.0.cast_unsigned() as Id & ID_LIMIT
    }
}

/// Front entries leave newest first. It is its own inverse.
#[inline]
pub(super) fn rank(class: Class, sequence: u32) -> u32 {
    if class == Class::Front {
        !sequence
    } else {
        sequence
    }
}
