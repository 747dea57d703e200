//! Units with an identity: a number from 1, a busy time, and down times of their own.
//!
//! Those below the capacity are *there*. One that is there, free and down takes up room as a user
//! does, so whenever a request fits, enough of the lowest units are free and up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Add, Sub};

use super::book::{ClaimId, Share};
use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;

/// How many units can have a measure of their own.
const IN_FIGURES: usize = 100;

#[derive(Clone, Copy, Default)]
struct Unit {
    busy_time: f64,
    /// Its busy time before the end of the warm-up.
    earlier: f64,
    /// Since when it has been busy, by a clock that stands still while the resource is shut.
    since: Option<f64>,
    holder: Option<ClaimId>,
    /// The next higher unit of the same hold.
    next: Option<usize>,
    /// How many of its own down times are under way.
    downs: usize,
    is_in_heap: bool,
    /// Its holder is a break.
    is_on_break: bool,
}

/// How many units are down by themselves.
#[derive(Clone, Copy, Default)]
pub(super) struct Broken {
    pub(super) there: usize,
    pub(super) there_and_free: usize,
    pub(super) held: usize,
    /// Of those that are held.
    pub(super) on_break: usize,
}

impl Broken {
    fn count(&mut self, unit: Unit, is_there: bool, by: fn(usize, usize) -> usize) {
        if unit.downs > 0 {
            let is_held = unit.holder.is_some();
            self.there = by(self.there, is_there.into());
            self.there_and_free = by(self.there_and_free, (is_there && !is_held).into());
            self.held = by(self.held, is_held.into());
            self.on_break = by(self.on_break, (is_held && unit.is_on_break).into());
        }
    }
}

/// The units that have been used or could break so far. The one at index 0 has the number 1.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    units: Vec<Unit>,
    /// It may also have some that have gone down since.
    free: BinaryHeap<Reverse<usize>>,
    capacity: usize,
    broken: Broken,
    /// Otherwise they are told apart only for the sake of their down times.
    is_public: bool,
}

impl Numbers {
    /// Makes any change to a unit, and keeps its clock and the counts.
    fn change(&mut self, index: usize, clock: f64, change: impl FnOnce(&mut Unit)) {
        let (busy_time, is_there) = (self.busy_time(index, clock), index < self.capacity);
        let unit = &mut self.units[index];
        self.broken.count(*unit, is_there, Sub::sub);
        unit.busy_time = busy_time;
        change(unit);
        self.broken.count(*unit, is_there, Add::add);
        unit.since =
            (unit.holder.is_some() && unit.downs == 0 && !unit.is_on_break).then_some(clock);
        if unit.holder.is_none() && unit.downs == 0 && !unit.is_in_heap {
            unit.is_in_heap = true;
            self.free.push(Reverse(index));
        }
    }

    /// Makes sure that it has so many.
    pub(super) fn grow(&mut self, units: usize) {
        for index in self.units.len()..units {
            self.units.push(Unit::default());
            self.free.reserve(self.units.len());
            self.change(index, 0.0, |_| {});
        }
    }

    pub(super) fn set_capacity(&mut self, capacity: usize) {
        let old = std::mem::replace(&mut self.capacity, capacity);
        for index in old.min(capacity)..old.max(capacity).min(self.units.len()) {
            self.broken.count(self.units[index], index < old, Sub::sub);
            self.broken
                .count(self.units[index], index < capacity, Add::add);
        }
    }

    fn lowest_free(&mut self) -> usize {
        loop {
            let Some(Reverse(index)) = self.free.pop() else {
                self.grow(self.units.len() + 1);
                continue;
            };
            self.units[index].is_in_heap = false;
            if self.units[index].downs == 0 {
                return index;
            }
        }
    }

    /// Takes the lowest free units, and gives the first.
    fn take(&mut self, count: usize, holder: ClaimId, is_break: bool, clock: f64) -> Option<usize> {
        let (mut first, mut last) = (None, None::<usize>);
        for _ in 0..count {
            let index = self.lowest_free();
            self.change(index, clock, |it| {
                (it.holder, it.next, it.is_on_break) = (Some(holder), None, is_break);
            });
            match last.replace(index) {
                Some(last) => self.units[last].next = Some(index),
                None => first = Some(index),
            }
        }
        first
    }

    /// They stay linked until they are taken again.
    fn give_back(&mut self, mut next: Option<usize>, clock: f64) {
        while let Some(index) = next {
            self.change(index, clock, |it| it.holder = None);
            next = self.after(index);
        }
    }

    pub(super) fn after(&self, index: usize) -> Option<usize> {
        self.units[index].next
    }

    /// The indices of a hold's units.
    pub(super) fn from(&self, first: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |&it| self.after(it))
    }

    pub(super) fn holder(&self, index: usize) -> Option<ClaimId> {
        self.units.get(index)?.holder
    }

    pub(super) fn downs(&self, index: usize) -> usize {
        self.units.get(index).map_or(0, |it| it.downs)
    }

    pub(super) fn is_busy(&self, index: usize) -> bool {
        self.units[index].since.is_some()
    }

    fn busy_time(&self, index: usize, clock: f64) -> f64 {
        let unit = self.units.get(index).copied().unwrap_or_default();
        unit.busy_time + unit.since.map_or(0.0, |it| clock - it)
    }

    /// Its busy time, warm-up included.
    pub(super) fn wear(&self, index: usize, clock: f64) -> f64 {
        self.units[index].earlier + self.busy_time(index, clock)
    }

    pub(super) fn figures(&self, units: usize, clock: f64) -> Vec<f64> {
        let shown = if self.is_public { IN_FIGURES } else { 0 };
        let indices = 0..units.max(self.units.len()).min(shown);
        indices.map(|it| self.busy_time(it, clock)).collect()
    }

    pub(super) fn restart(&mut self, clock: f64) {
        for index in 0..self.units.len() {
            self.change(index, clock, |it| {
                it.earlier += std::mem::take(&mut it.busy_time);
            });
        }
    }
}

impl Units {
    pub(super) fn numbers(&self) -> Option<&Numbers> {
        self.roster.as_ref()?.numbers.as_ref()
    }

    pub(super) fn broken(&self) -> Broken {
        self.numbers().map_or_else(Broken::default, |it| it.broken)
    }

    /// The indices of a user's units that are down by themselves.
    pub(super) fn broken_of(&self, share: Share) -> impl Iterator<Item = usize> {
        let numbers = self.numbers().filter(|it| it.broken.held > 0).into_iter();
        numbers.flat_map(move |all| all.from(share.first_unit).filter(|&it| all.downs(it) > 0))
    }

    /// How much room a user leaves when it goes.
    pub(super) fn room_of(&self, share: Share) -> usize {
        let stays_taken = self.broken_of(share).filter(|&it| it < self.capacity);
        share.units - stays_taken.count()
    }

    /// The indices of the units that are down, of those that are there or held.
    pub(super) fn down(&self) -> impl Iterator<Item = usize> {
        let (numbers, is_shut) = (self.numbers(), self.is_shut());
        let known = numbers.map_or(0, |it| it.units.len());
        (0..known.max(if is_shut { self.capacity } else { 0 })).filter(move |&index| {
            (index < self.capacity || numbers.is_some_and(|it| it.holder(index).is_some()))
                && (is_shut || numbers.is_some_and(|it| it.downs(index) > 0))
        })
    }
}

/// These are called within [`Resource::alter`], which has brought the clocks up to date.
impl Units {
    pub(super) fn take_numbers(
        &mut self,
        count: usize,
        holder: ClaimId,
        is_break: bool,
    ) -> Option<usize> {
        let roster = self.roster_mut();
        (roster.numbers.as_mut()?).take(count, holder, is_break, roster.clocks.up)
    }

    pub(super) fn return_numbers(&mut self, first: Option<usize>) {
        let roster = self.roster_mut();
        if let Some(numbers) = &mut roster.numbers {
            numbers.give_back(first, roster.clocks.up);
        }
    }

    /// Changes the count of the down times of one unit, or of all together, and gives it.
    pub(super) fn count_down(
        &mut self,
        unit: Option<usize>,
        by: fn(usize, usize) -> usize,
    ) -> usize {
        let roster = self.roster_mut();
        let Some((index, numbers)) = unit.zip(roster.numbers.as_mut()) else {
            roster.downs = by(roster.downs, 1);
            return roster.downs;
        };
        numbers.change(index, roster.clocks.up, |it| it.downs = by(it.downs, 1));
        numbers.downs(index)
    }
}

impl Resource {
    /// Numbers its units from 1. A request is given the lowest that are free, which
    /// [`Hold::unit`](crate::Hold::unit) tells.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn numbered(self, env: &mut Env) -> Self {
        self.tell_units_apart(env).is_public = true;
        self
    }

    #[track_caller]
    pub(super) fn tell_units_apart(self, env: &mut Env) -> &mut Numbers {
        if self.enrol(env).numbers.is_none() {
            self.list_users(env);
            self.roster_mut(env).numbers = Some(Numbers {
                capacity: self.capacity(env),
                ..Numbers::default()
            });
            let mut holds: Vec<_> = self.claims(env).map(|it| it.hold).collect();
            holds.sort_unstable_by_key(|it| it.serial());
            for hold in holds {
                let entry = hold.claim(env).expect("all have been listed");
                let share = entry.share_of(env, self);
                let (count, is_break) =
                    (entry.get(env).shares[share].units, entry.get(env).is_break);
                let first = self.alter(env, |units| units.take_numbers(count, entry.id, is_break));
                entry.get_mut(env).shares[share].first_unit = first;
            }
        }
        (self.roster_mut(env).numbers.as_mut()).expect("it has them now")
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
        if let Some(numbers) = env[self.0].numbers().filter(|it| it.is_public) {
            return numbers;
        }
        let name = self.name(env);
        let message = format!("the units of {name} have no numbers; make it with `.numbered(env)`");
        env.raise(ErrorKind::Misuse, message)
    }
}
