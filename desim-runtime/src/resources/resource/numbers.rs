//! Units with an identity: a number from 1, and a busy time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;

/// How many units can have a measure of their own.
const IN_FIGURES: usize = 100;

#[derive(Clone, Copy, Default)]
struct Unit {
    busy_time: f64,
    /// When it was taken, by a clock that stands still while the resource is down.
    taken: Option<f64>,
    /// The next higher unit of the same hold.
    next: Option<usize>,
}

/// The units that have been used so far. The one at index 0 has the number 1.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    units: Vec<Unit>,
    free: BinaryHeap<Reverse<usize>>,
}

impl Numbers {
    /// Takes the lowest free units, and gives the first.
    fn take(&mut self, count: usize, clock: f64) -> Option<usize> {
        let (mut first, mut last) = (None, None::<usize>);
        for _ in 0..count {
            let index = self.free.pop().map_or(self.units.len(), |it| it.0);
            if index == self.units.len() {
                self.units.push(Unit::default());
                self.free.reserve(self.units.len());
            }
            (self.units[index].taken, self.units[index].next) = (Some(clock), None);
            match last.replace(index) {
                Some(last) => self.units[last].next = Some(index),
                None => first = Some(index),
            }
        }
        first
    }

    fn give_back(&mut self, mut next: Option<usize>, clock: f64) {
        while let Some(index) = next {
            self.units[index].busy_time = self.busy_time(index, clock);
            self.units[index].taken = None;
            self.free.push(Reverse(index));
            next = self.units[index].next;
        }
    }

    /// The numbers of a hold's units.
    pub(super) fn from(&self, first: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |&it| self.units[it].next).map(|index| index + 1)
    }

    fn busy_time(&self, index: usize, clock: f64) -> f64 {
        let unit = self.units.get(index).copied().unwrap_or_default();
        unit.busy_time + unit.taken.map_or(0.0, |it| clock - it)
    }

    pub(super) fn figures(&self, units: usize, clock: f64) -> Vec<f64> {
        let indices = 0..units.max(self.units.len()).min(IN_FIGURES);
        indices.map(|it| self.busy_time(it, clock)).collect()
    }

    pub(super) fn restart(&mut self, clock: f64) {
        for unit in &mut self.units {
            (unit.busy_time, unit.taken) = (0.0, unit.taken.map(|_| clock));
        }
    }
}

/// Both are called within [`Resource::alter`], which has brought the clocks up to date.
impl Units {
    pub(super) fn take_numbers(&mut self, count: usize) -> Option<usize> {
        let roster = self.roster_mut();
        roster.numbers.as_mut()?.take(count, roster.clocks.up)
    }

    pub(super) fn return_numbers(&mut self, first: Option<usize>) {
        let roster = self.roster_mut();
        if let Some(numbers) = &mut roster.numbers {
            numbers.give_back(first, roster.clocks.up);
        }
    }
}

impl Resource {
    /// Numbers its units from 1. A request is given the lowest that are free, which
    /// [`Hold::unit`](crate::Hold::unit) tells.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn numbered(self, env: &mut Env) -> Self {
        if self.enrol(env).numbers.is_none() {
            self.list_users(env);
            self.roster_mut(env).numbers = Some(Numbers::default());
            for entry in self
                .users(env)
                .iter()
                .filter_map(|it| it.claim(env))
                .collect::<Vec<_>>()
            {
                let share = entry.share_of(env, self);
                let count = entry.get(env).shares[share].units;
                let first = self.alter(env, |units| units.take_numbers(count));
                entry.get_mut(env).shares[share].first_unit = first;
            }
        }
        self
    }

    /// How long the unit of this number has been in use. The resource must be
    /// [`numbered`](Self::numbered).
    #[must_use]
    #[track_caller]
    pub fn busy_time(self, env: &Env, unit: usize) -> f64 {
        let (numbers, units) = (self.numbers(env), &env[self.0]);
        if unit == 0 || self.ceiling(env).is_some_and(|most| unit > most) {
            let (name, most) = (self.name(env), units.peak());
            let message = format!("{name} has no unit {unit}: they go from 1 to {most}");
            env.raise(ErrorKind::BadArgument, message);
        }
        numbers.busy_time(unit - 1, units.clocks(env.now()).up)
    }

    #[track_caller]
    pub(super) fn numbers(self, env: &Env) -> &Numbers {
        if let Some(numbers) = (env[self.0].roster.as_ref()).and_then(|it| it.numbers.as_ref()) {
            return numbers;
        }
        let name = self.name(env);
        let message = format!("the units of {name} have no numbers; make it with `.numbered(env)`");
        env.raise(ErrorKind::Misuse, message)
    }
}
