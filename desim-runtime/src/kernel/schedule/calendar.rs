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
        soon.or_else(|| self.far.keys().filter(|&it| accept(it)).min())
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
