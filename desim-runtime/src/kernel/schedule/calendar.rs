//! The entries that are not in a lane: a heap, which a [`Wheel`] feeds once there are many.
//!
//! Every key in the heap is ahead of every key in the wheel, and the heap is never empty unless
//! the wheel is too.

use std::hint::cold_path;

use super::Id;
use super::moment::Moment;
use super::wheel::Wheel;
use crate::heap::{Heap, HeapKey};

/// The heap is left to itself up to this size, and is fed when it falls below the next. The unit
/// tests have few entries, and must reach the wheel with them.
const CROWD: usize = if cfg!(test) { 6 } else { 1_536 };
const LOW: usize = if cfg!(test) { 2 } else { 32 };

#[derive(Clone, Default)]
pub(super) struct Calendar {
    near: Heap<Moment>,
    far: Wheel,
    /// What the wheel handed over last.
    fresh: Vec<Moment>,
}

impl Calendar {
    pub(super) fn admit(&mut self, id: Id) {
        self.near.admit(id as usize);
    }

    /// By id. An id has one entry, so the heap, the wheel and the lanes share these.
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
        self.near.count() + self.far.len()
    }

    /// The least key that `accept` takes.
    pub(super) fn least_where(&self, accept: impl Fn(Moment) -> bool) -> Option<Moment> {
        let near = Some(self.near.least_where(&accept)).filter(|&it| it != Moment::LAST);
        near.or_else(|| self.far.keys().filter(|&it| accept(it)).min())
    }

    /// In no order.
    pub(super) fn keys(&self) -> impl Iterator<Item = Moment> {
        self.near.keys().chain(self.far.keys())
    }

    #[inline]
    pub(super) fn get(&self, id: Id) -> Option<Moment> {
        (self.near.get(id as usize)).or_else(|| self.far.get(id, self.places()))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: Moment) {
        if self.far.takes(key) {
            cold_path();
            self.far.push(key, self.near.places_mut());
        } else if self.near.push(key) && self.near.size() > CROWD {
            self.spill();
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.near.pop();
        self.keep_fed();
    }

    #[inline]
    pub(super) fn remove(&mut self, id: Id) -> Option<Moment> {
        if let Some(key) = self.near.remove(id as usize) {
            self.keep_fed();
            return Some(key);
        }
        let key = self.far.get(id, self.places())?;
        self.far.remove(key, self.near.places_mut());
        Some(key)
    }

    /// Rewrites every key, and perhaps `Moment::LAST`. It must keep their ids and their order.
    pub(super) fn rewrite(&mut self, change: impl Fn(Moment) -> Moment) {
        while self.far.len() != 0 {
            self.feed();
        }
        self.near.rewrite(change);
    }

    /// The entries that have come near since this was last asked, unless more have since.
    #[inline]
    pub(super) fn fresh(&self) -> &[Moment] {
        &self.fresh
    }

    #[inline]
    pub(super) fn forget_fresh(&mut self) {
        self.fresh.clear();
    }

    #[inline(always)]
    fn keep_fed(&mut self) {
        if self.far.len() != 0 {
            cold_path();
            if self.near.size() < LOW {
                self.feed();
            }
        }
    }

    #[inline(never)]
    #[expect(clippy::cast_possible_truncation, reason = "it is a small constant")]
    fn feed(&mut self) {
        self.fresh.clear();
        while self.fresh.len() < LOW && self.far.len() != 0 {
            (self.far).take_earliest(2 * LOW as u32, self.near.places_mut(), &mut self.fresh);
        }
        for &key in &self.fresh {
            self.near.push(key);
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
        self.fresh.reserve(3 * LOW);
        self.far
            .lower_floor(self.near.least(), self.near.places_mut());
        self.near
            .keep_only_least(|key, places| self.far.push(key, places));
    }
}
