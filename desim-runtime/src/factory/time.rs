//! Lengths of time, and windows of time.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

use super::origin::{At, require};
use crate::rand::{Rng, RngExt};
use crate::{Dist, Empirical, InputError};

/// A length of time: an `f64`, a [`Dist`] or an [`Empirical`], each of which converts to it.
#[derive(Clone, Debug)]
pub struct Time(pub(super) Law);

#[derive(Clone, Debug)]
pub(super) enum Law {
    Fixed(f64),
    Dist(Dist),
    Empirical(Empirical),
}

impl From<f64> for Time {
    fn from(time: f64) -> Self {
        Self(Law::Fixed(time))
    }
}

impl From<Dist> for Time {
    fn from(time: Dist) -> Self {
        Self(Law::Dist(time))
    }
}

impl From<Empirical> for Time {
    fn from(time: Empirical) -> Self {
        Self(Law::Empirical(time))
    }
}

impl Time {
    /// A fixed time makes no generator.
    pub(super) fn draw<R: Rng>(&self, rng: impl FnOnce() -> R) -> f64 {
        match &self.0 {
            Law::Fixed(time) => *time,
            Law::Dist(time) => rng().sample(time),
            Law::Empirical(time) => rng().sample(time),
        }
    }

    pub(super) fn can_be(&self, range: impl RangeBounds<f64>) -> bool {
        match &self.0 {
            Law::Fixed(time) => range.contains(time),
            Law::Dist(time) => time.truncated(range).is_ok(),
            Law::Empirical(time) => time.truncated(range).is_ok(),
        }
    }
}

impl At<Time> {
    pub(super) fn check(&self, what: impl Display) -> Result<(), InputError> {
        if let Law::Fixed(time) = self.0 {
            return self.origin.of(time).check(what);
        }
        require!(
            self,
            !self.can_be(..0.0),
            "{what} can be negative; add `.truncated(0..)` to its distribution"
        );
        require!(self, !self.can_be(f64::INFINITY..), "{what} must be finite");
        Ok(())
    }
}

impl At<f64> {
    pub(super) fn check(&self, what: impl Display) -> Result<(), InputError> {
        let time = self.value;
        require!(
            self,
            time >= 0.0 && time.is_finite(),
            "{what} must be finite and not negative, but is {time}"
        );
        Ok(())
    }
}

/// The times at which a job may move in or out. Both ends are in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The earliest time, which is minus infinity if there is none.
    pub from: f64,
    /// The latest time, which is infinite if there is none.
    pub to: f64,
}

impl Window {
    pub(super) const OPEN: Self = Self {
        from: f64::NEG_INFINITY,
        to: f64::INFINITY,
    };

    pub(super) fn of(range: &impl RangeBounds<f64>) -> Self {
        let end = |bound: Bound<&f64>, inwards: fn(f64) -> f64, open: f64| match bound {
            Bound::Excluded(&end) if end != open => inwards(end),
            Bound::Included(&end) => end,
            _ => open,
        };
        Self {
            from: end(range.start_bound(), f64::next_up, Self::OPEN.from),
            to: end(range.end_bound(), f64::next_down, Self::OPEN.to),
        }
    }

    pub(super) fn narrow(&mut self, other: Self) {
        (self.from, self.to) = (self.from.max(other.from), self.to.min(other.to));
    }

    pub(super) fn is_empty(self) -> bool {
        !(self.from <= self.to && self.from < f64::INFINITY && self.to > f64::NEG_INFINITY)
    }
}

/// One of the two moves of a step, each of which has a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// On to the equipment.
    In,
    /// Off it.
    Out,
}
