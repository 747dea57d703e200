//! The orders in which waiters are served and users are evicted.

use crate::resources::line::{Line, Rank};

/// A request's key in a line that goes by priority: a number, or a pair of numbers of which the
/// second breaks ties. Lower goes first.
///
/// Implement `From` to give a type of your own, such as a triage class, as a priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Priority(pub(crate) f64, pub(crate) f64);

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl From<$number> for Priority {
            #[inline]
            #[allow(clippy::cast_lossless, reason = "only some of the types have `From`")]
            fn from(number: $number) -> Self {
                Self(number as f64, 0.0)
            }
        }
    )*};
}

numbers!(f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl From<bool> for Priority {
    #[inline]
    fn from(is_later: bool) -> Self {
        Self(f64::from(is_later), 0.0)
    }
}

/// A pair of two single numbers. Of a pair within it, only the first number counts.
impl<A: Into<Self>, B: Into<Self>> From<(A, B)> for Priority {
    #[inline]
    fn from((first, second): (A, B)) -> Self {
        Self(first.into().0, second.into().0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Discipline {
    Fifo,
    Lifo,
    Priority,
    Preemptive,
}

impl Discipline {
    pub(super) fn has_priorities(self) -> bool {
        matches!(self, Self::Priority | Self::Preemptive)
    }

    /// The discipline among requests for two resources.
    pub(super) fn joined(self, other: Self) -> Self {
        if self.has_priorities() || other.has_priorities() {
            Self::Priority
        } else if self == other {
            self
        } else {
            Self::Fifo
        }
    }
}

/// All that a request's place in a line depends on.
#[derive(Clone, Copy)]
pub(super) struct Seniority {
    pub(super) priority: Priority,
    pub(super) requested: f64,
    pub(super) may_evict: bool,
    /// Greater for a later request, and far below 2^62.
    pub(super) serial: u64,
}

/// A place in a line. The lowest goes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Order(Rank, u64);

const HIGH_BIT: u64 = 1 << 62;

impl Order {
    pub(super) fn join<T>(self, line: &mut Line<T>, data: T) -> u32 {
        line.join_as(self.0, self.1, data)
    }
}

impl Seniority {
    /// From a rank in a plain line.
    pub(super) fn of(rank: Rank, serial: u64) -> Self {
        Self {
            priority: Priority(rank.0, 0.0),
            requested: rank.1,
            may_evict: rank.2 == 0.0,
            serial,
        }
    }

    pub(super) fn as_waiter(self, discipline: Discipline) -> Order {
        let (Priority(first, second), time) = (self.priority, self.requested);
        match discipline {
            Discipline::Fifo => Order(Rank(0.0, 0.0, time), self.serial),
            Discipline::Lifo => Order(Rank(0.0, 0.0, -time), HIGH_BIT - self.serial),
            Discipline::Priority | Discipline::Preemptive => {
                let manners = if self.may_evict { 0 } else { HIGH_BIT };
                Order(Rank(first, second, time), manners | self.serial)
            }
        }
    }

    /// The worst waiter is the first victim. Of equals it is the one granted first, as in SimPy.
    pub(super) fn as_victim(self, grant: u64) -> Order {
        let Priority(first, second) = self.priority;
        let manners = if self.may_evict { HIGH_BIT } else { 0 };
        Order(Rank(-first, -second, -self.requested), manners | grant)
    }

    /// Having come earlier is not enough, or a request would evict one that had overtaken it.
    pub(super) fn evicts(self, user: Self) -> bool {
        let is_tie = (self.priority, self.requested) == (user.priority, user.requested);
        self.may_evict && (self.priority < user.priority || is_tie && !user.may_evict)
    }
}
