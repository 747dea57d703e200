//! The entries that are not in a lane: a heap, and once there are many, a [`Wheel`] behind it.
//!
//! The wheel's earliest keys are taken out in batches and sorted. The first of such a run moves to
//! the heap when it is the least of all, so the heap stays tiny and always has the next entry.

use std::hint::cold_path;

use super::Id;
use super::moment::Moment;
use super::wheel::Wheel;
use crate::heap::{Heap, HeapKey};

/// The heap is left to itself up to this size. The unit tests have few entries, and must reach the
/// wheel with them.
const CROWD: usize = if cfg!(test) { 6 } else { 8_192 };

/// A run has at least this many keys if there are so many, and fewer than twice as many.
const RUN: u32 = if cfg!(test) { 3 } else { 128 };

#[derive(Clone, Default)]
pub(super) struct Calendar {
    near: Heap<Moment>,
    /// Latest first, and all ahead of the wheel's. It is empty only if the wheel is too. A key that
    /// has been removed is `Moment::LAST`, which is never at the end.
    run: Vec<Moment>,
    /// How many of its keys have been removed.
    blanks: usize,
    /// The run's keys from this place on have been announced as upcoming.
    announced: usize,
    far: Wheel,
}

impl Calendar {
    pub(super) fn admit(&mut self, id: Id) {
        self.near.admit(id as usize);
    }

    /// By id. An id has one entry, so the heap, the run, the wheel and the lanes share these.
    #[inline]
    pub(super) fn places(&self) -> &[u32] {
        self.near.places()
    }

    #[inline]
    pub(super) fn places_mut(&mut self) -> &mut [u32] {
        self.near.places_mut()
    }

    #[inline]
    pub(super) fn least(&self) -> Moment {
        self.near.least()
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.near.count() + self.run.len() - self.blanks + self.far.len()
    }

    /// The least key that `accept` takes.
    pub(super) fn least_where(&self, accept: impl Fn(Moment) -> bool) -> Option<Moment> {
        let near = Some(self.near.least_where(&accept)).filter(|&it| it != Moment::LAST);
        let mut earlier = self
            .run_keys()
            .take_while(|&it| near.is_none_or(|near| it < near));
        let soon = earlier.find(|&it| accept(it)).or(near);
        soon.or_else(|| self.far.least_where(accept))
    }

    /// In no order.
    pub(super) fn keys(&self) -> impl Iterator<Item = Moment> {
        self.near
            .keys()
            .chain(self.run_keys())
            .chain(self.far.keys())
    }

    fn run_keys(&self) -> impl Iterator<Item = Moment> {
        self.run
            .iter()
            .rev()
            .copied()
            .filter(|&it| it != Moment::LAST)
    }

    #[inline]
    pub(super) fn get(&self, id: Id) -> Option<Moment> {
        let far = || self.far.get(id, self.places());
        let behind = || self.place_in_run(id).map(|it| self.run[it]).or_else(far);
        self.near.get(id as usize).or_else(behind)
    }

    #[inline]
    fn place_in_run(&self, id: Id) -> Option<usize> {
        let place = self.places()[id as usize] as usize;
        (self.run.get(place)?.node() == id).then_some(place)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: Moment) {
        if !self.run.is_empty() && self.far.takes(key) {
            cold_path();
            self.far.push(key, self.near.places_mut());
        } else if self.near.push(key) && self.near.size() > CROWD {
            self.spill();
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.near.pop();
        self.keep_least_near();
    }

    #[inline]
    pub(super) fn remove(&mut self, id: Id) -> Option<Moment> {
        if let Some(key) = self.near.remove(id as usize) {
            self.keep_least_near();
            return Some(key);
        }
        if self.run.is_empty() {
            return None;
        }
        self.remove_from_behind(id)
    }

    #[inline(never)]
    fn remove_from_behind(&mut self, id: Id) -> Option<Moment> {
        if let Some(place) = self.place_in_run(id) {
            let key = std::mem::replace(&mut self.run[place], Moment::LAST);
            self.blanks += 1;
            self.trim_run();
            return Some(key);
        }
        let key = self.far.get(id, self.places())?;
        self.far.remove(key, self.near.places_mut());
        Some(key)
    }

    /// Rewrites every key, and perhaps `Moment::LAST`. It must keep their ids and their order.
    pub(super) fn rewrite(&mut self, change: impl Fn(Moment) -> Moment) {
        while let Some(key) = self.run.pop() {
            self.near.push(key);
            self.trim_run();
        }
        self.near.rewrite(change);
    }

    /// Those of the next `count` keys of the run that it has not given before, and perhaps some
    /// `Moment::LAST`. There are none in a small schedule.
    #[inline]
    pub(super) fn upcoming(&mut self, count: usize) -> &[Moment] {
        let end = self.announced.min(self.run.len());
        self.announced = self.run.len().saturating_sub(count).min(end);
        &self.run[self.announced..end]
    }

    #[inline(always)]
    fn keep_least_near(&mut self) {
        if !self.run.is_empty() {
            cold_path();
            self.feed();
        }
    }

    #[inline(never)]
    fn feed(&mut self) {
        let least = self.near.least();
        if let Some(key) = self.run.pop_if(|it| *it < least) {
            self.near.push(key);
            self.trim_run();
        }
    }

    #[inline(always)]
    fn trim_run(&mut self) {
        while self.run.pop_if(|it| *it == Moment::LAST).is_some() {
            self.blanks -= 1;
        }
        if self.run.is_empty() {
            self.start_run();
        }
    }

    #[inline(never)]
    fn start_run(&mut self) {
        while self.run.len() < RUN as usize && self.far.len() != 0 {
            let sorted = self.run.len();
            (self.far).take_earliest(RUN, self.near.places_mut(), &mut self.run);
            self.run[sorted..].sort_unstable();
        }
        self.run.reverse();
        self.announced = self.run.len();
        let places = self.near.places_mut();
        for (key, place) in self.run.iter().zip(0..) {
            places[key.id()] = place;
        }
    }

    /// Moves the heap into the wheel. That may move the wheel's own keys too, so it waits until
    /// the heap has grown enough to pay for them.
    #[cold]
    #[inline(never)]
    fn spill(&mut self) {
        if self.near.size() < self.far.len() / 8 {
            return;
        }
        self.far
            .lower_floor(self.near.least(), self.near.places_mut());
        self.near
            .keep_only_least(|key, places| self.far.push(key, places));
        for key in self.run.drain(..).filter(|&it| it != Moment::LAST) {
            self.far.push(key, self.near.places_mut());
        }
        self.blanks = 0;
        self.run.reserve(2 * RUN as usize);
        self.start_run();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Rng;

    use super::super::Class;
    use super::{CROWD, Calendar, HeapKey, Moment, RUN};

    const IDS: u32 = 400;

    /// Ties, neighbouring floats, an even spread, and floats of every size and both signs.
    const TIMES: [fn(&mut Rng) -> f64; 4] = [
        |rng| f64::from(rng.random_range(0..2)),
        |rng| 1e15 + f64::from(rng.random_range(0..200)) / 8.0,
        |rng| rng.random(),
        |rng| {
            let size = f64::from_bits(rng.random_range(1..=f64::MAX.to_bits()));
            if rng.random() { size } else { -size }
        },
    ];

    /// Keys that leave in the order of their ids.
    fn rising(ids: u32) -> Calendar {
        let mut calendar = Calendar::default();
        calendar.admit(2 * IDS);
        (0..ids).for_each(|id| calendar.push(Moment::new(id.into(), Class::Normal, 0, id)));
        calendar
    }

    #[test]
    fn agrees_with_a_sorted_set_however_the_times_are_spread() {
        let mut rng = Rng::seed_from_u64(1);
        for time in TIMES {
            let (mut calendar, mut model) = (rising(0), BTreeSet::new());
            let mut keys = [None; IDS as usize];
            for sequence in 0..4_000 {
                let id = rng.random_range(0..IDS);
                assert!(calendar.get(id) == keys[id as usize]);
                // It fills and drains by turns.
                if rng.random_bool(if sequence % 2_000 < 1_400 { 0.1 } else { 0.8 }) {
                    calendar.pop();
                    (model.pop_first().iter()).for_each(|it: &Moment| keys[it.id()] = None);
                } else if let Some(key) = keys[id as usize].take() {
                    assert!(calendar.remove(id) == model.take(&key));
                } else {
                    assert!(calendar.remove(id).is_none());
                    let key = Moment::new(time(&mut rng), Class::Normal, sequence, id);
                    calendar.push(key);
                    model.insert(key);
                    keys[id as usize] = Some(key);
                }
                assert!(calendar.least() == *model.first().unwrap_or(&Moment::LAST));
                assert_eq!(calendar.len(), model.len());
                assert!(calendar.run.len() < 2 * RUN as usize);
                assert!(calendar.near.size() <= CROWD.max(IDS as usize / 8) + 1);
                if sequence % 100 == 0 {
                    let accept = |it: Moment| it.node() % 16 == id % 16;
                    let least = model.iter().copied().find(|&it| accept(it));
                    assert!(calendar.least_where(accept) == least);
                    assert!(calendar.keys().collect::<BTreeSet<_>>() == model);
                }
            }
        }
    }

    #[test]
    fn the_heap_spills_only_when_it_is_large_enough_to_pay_for_that() {
        // A few of them are not in the wheel, which so has from 392 to 399.
        for (ids, largest) in [(0, CROWD), (IDS, IDS as usize / 8 - 2)] {
            let mut calendar = rising(ids);
            let mut sizes = Vec::new();
            for id in IDS..2 * IDS {
                calendar.push(Moment::new(-f64::from(id), Class::Normal, 0, id));
                sizes.push(calendar.near.size());
            }
            let peak = sizes.windows(2).find(|it| it[1] < it[0]).unwrap()[0];
            assert_eq!(peak, largest);
        }
    }

    #[test]
    fn a_search_prefers_a_key_in_the_run_to_a_later_one_in_the_heap() {
        let mut calendar = rising(20);
        let (first, later) = (
            calendar.run[1],
            Moment::new(calendar.run[0].time(), Class::Urgent, 0, IDS),
        );
        calendar.push(later);
        assert!(calendar.near.get(later.id()).is_some());
        assert!(calendar.least_where(|it| it >= first) == Some(first));
        assert!(calendar.run.capacity() >= 2 * RUN as usize);
    }

    #[test]
    fn keys_come_in_full_runs_and_each_is_announced_once_shortly_before_it_leaves() {
        let mut calendar = rising(IDS);
        let mut announced = Vec::new();
        for id in 0..IDS {
            let upcoming = calendar.upcoming(2);
            assert!(upcoming.iter().all(|it| it.node() <= id + 2));
            announced.extend(upcoming.iter().rev().map(|it| it.node()));
            let is_last_of_run = calendar.run.len() == 1;
            calendar.pop();
            assert!(
                !is_last_of_run || calendar.run.len() >= RUN as usize || calendar.far.len() == 0
            );
        }
        assert!(announced.into_iter().eq(1..IDS));
    }
}
