//! An indexed 4-ary min-heap.
//!
//! Each key carries a small id, and `places[id]` says where that key stands, so any key can be
//! removed in O(log n) and leaves nothing behind. Places are never cleared: one counts only if
//! the key standing there has that id.
//!
//! Three things make the usual "pop, then push" cheap. The least key is kept apart, so reading it
//! is one load. `pop` leaves a hole where its successor stood, and a `push` that follows sifts down
//! from there, which is one pass instead of two. And siblings are stored together, padded with
//! [`HeapKey::LAST`], so the least of them is found with one cache miss and no branch.

use std::hint::{black_box, cold_path, select_unpredictable};

const ARITY: usize = 4;

/// The children of earlier places are read so often that they stay in the cache.
const CACHED_PLACES: usize = 1_364;

const NO_HOLE: usize = usize::MAX;

pub(crate) trait HeapKey: Copy + PartialOrd {
    /// Greater than every real key, with an id that no real key has.
    const LAST: Self;

    fn id(self) -> usize;
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Siblings<K>([K; ARITY]);

impl<K: HeapKey> Siblings<K> {
    #[inline]
    fn least(&self) -> (usize, K) {
        let [a, b, c, d] = self.0;
        let lesser = |left: (usize, K), right: (usize, K)| {
            let is_right = right.1 < left.1;
            let place = select_unpredictable(is_right, right.0, left.0);
            (place, select_unpredictable(is_right, right.1, left.1))
        };
        lesser(lesser((0, a), (1, b)), lesser((2, c), (3, d)))
    }
}

#[derive(Clone)]
pub(crate) struct Heap<K> {
    /// `K::LAST` if there is no key.
    root: K,
    /// The root's children come first, and those of place `p` are group `p + 1`. None is empty.
    groups: Vec<Siblings<K>>,
    /// The places in use, which count the hole and not the root.
    len: usize,
    /// A place in the first group that still has a copy of the root.
    hole: usize,
    places: Vec<u32>,
}

impl<K: HeapKey> Default for Heap<K> {
    fn default() -> Self {
        Self {
            root: K::LAST,
            groups: Vec::new(),
            len: 0,
            hole: NO_HOLE,
            places: Vec::new(),
        }
    }
}

impl<K: HeapKey> Heap<K> {
    /// Makes room for an id, before its first `push`.
    pub(crate) fn admit(&mut self, id: usize) {
        self.places.resize(self.places.len().max(id + 1), u32::MAX);
    }

    /// The least key, or `K::LAST` if there is none.
    #[inline]
    pub(crate) fn least(&self) -> K {
        self.root
    }

    /// How many keys it has, give or take one.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.len
    }

    /// How many keys it has.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.len + usize::from(self.root != K::LAST) - usize::from(self.hole != NO_HOLE)
    }

    /// By id. Those of the ids that it does not have are free for other uses.
    #[inline]
    pub(crate) fn places(&self) -> &[u32] {
        &self.places
    }

    #[inline]
    pub(crate) fn places_mut(&mut self) -> &mut [u32] {
        &mut self.places
    }

    /// Every key, in no order.
    pub(crate) fn keys(&self) -> impl Iterator<Item = K> {
        let others = self.groups.iter().flat_map(|group| group.0);
        (others.filter(|it| it.id() != self.root.id()))
            .chain([self.root])
            .filter(|it| it.id() != K::LAST.id())
    }

    /// Hands every other key to `take`, with the places.
    pub(crate) fn keep_only_least(&mut self, mut take: impl FnMut(K, &mut [u32])) {
        for key in self.groups.drain(..).flat_map(|group| group.0) {
            if key.id() != self.root.id() && key.id() != K::LAST.id() {
                take(key, &mut self.places);
            }
        }
        (self.len, self.hole) = (0, NO_HOLE);
    }

    /// The least key that `accept` takes, or `K::LAST`. It looks under no key that is taken.
    pub(crate) fn least_where(&self, accept: &impl Fn(K) -> bool) -> K {
        if self.root == K::LAST || accept(self.root) {
            return self.root;
        }
        self.least_from(0, K::LAST, accept)
    }

    /// The same within a group and its descendants, if that is less than `best`.
    fn least_from(&self, group: usize, mut best: K, accept: &impl Fn(K) -> bool) -> K {
        let keys = self.groups.get(group).into_iter().flat_map(|it| it.0);
        for (place, key) in (group * ARITY..).zip(keys) {
            if key < best {
                best = if accept(key) {
                    key
                } else {
                    self.least_from(place + 1, best, accept)
                };
            }
        }
        best
    }

    /// Rewrites every key, and perhaps `K::LAST`. It must keep their ids and their order.
    pub(crate) fn rewrite(&mut self, change: impl Fn(K) -> K) {
        self.root = change(self.root);
        for group in &mut self.groups {
            group.0 = group.0.map(&change);
        }
    }

    /// Removes the least key, if there is one.
    #[inline]
    pub(crate) fn pop(&mut self) {
        if self.hole != NO_HOLE {
            cold_path();
            self.fill_hole();
        }
        (self.hole, self.root) = match self.groups.first() {
            None => (NO_HOLE, K::LAST),
            Some(only) if self.len == 1 => (0, only.0[0]),
            Some(children) => children.least(),
        };
    }

    /// Adds a key whose id is not in the heap, and says whether that took a new place.
    #[inline(always)]
    pub(crate) fn push(&mut self, key: K) -> bool {
        debug_assert!(self.get(key.id()).is_none());
        let ids = [self.root.id(), key.id()];
        let is_least = key < self.root;
        let other = select_unpredictable(is_least, self.root, key);
        self.root = select_unpredictable(is_least, key, self.root);
        if self.hole != NO_HOLE {
            let hole = std::mem::replace(&mut self.hole, NO_HOLE);
            // The remainder changes nothing, but shows the compiler that it is in the first group.
            let hole = hole % ARITY;
            if hole + 1 < self.groups.len() {
                self.sift_down_from_parent(hole, other);
            } else {
                self.groups[0].0[hole] = other;
                // The root's place is never read, so neither store need wait for the comparison.
                for id in ids {
                    self.set_place(id, hole);
                }
            }
        } else if other.id() != K::LAST.id() {
            cold_path();
            self.append(other);
            return true;
        }
        false
    }

    #[inline]
    pub(crate) fn get(&self, id: usize) -> Option<K> {
        if self.root.id() == id {
            return Some(self.root);
        }
        let place = *self.places.get(id)? as usize;
        let key = self.groups.get(place / ARITY)?.0[place % ARITY];
        (key.id() == id).then_some(key)
    }

    #[inline]
    pub(crate) fn remove(&mut self, id: usize) -> Option<K> {
        let removed = self.get(id)?;
        self.remove_present(removed);
        Some(removed)
    }

    fn remove_present(&mut self, removed: K) {
        if self.root.id() == removed.id() {
            return self.pop();
        }
        if self.hole != NO_HOLE {
            self.fill_hole();
        }
        let place = self.places[removed.id()] as usize;
        let last = self.take_last();
        if place < self.len {
            if last < removed {
                self.sift_up(place, last);
            } else {
                self.sift_down(place, last);
            }
        }
    }

    #[inline(never)]
    fn append(&mut self, key: K) {
        if self.len.is_multiple_of(ARITY) {
            self.groups.push(Siblings([K::LAST; ARITY]));
        }
        self.len += 1;
        self.sift_up(self.len - 1, key);
    }

    #[inline(never)]
    fn fill_hole(&mut self) {
        let hole = std::mem::replace(&mut self.hole, NO_HOLE);
        let last = self.take_last();
        if hole < self.len {
            self.sift_down(hole, last);
        }
    }

    #[inline]
    fn take_last(&mut self) -> K {
        self.len -= 1;
        let (group, sibling) = (self.len / ARITY, self.len % ARITY);
        let last = std::mem::replace(&mut self.groups[group].0[sibling], K::LAST);
        if sibling == 0 {
            self.groups.truncate(group);
        }
        last
    }

    #[inline(always)]
    fn sift_up(&mut self, mut place: usize, key: K) {
        while place >= ARITY {
            let parent = place / ARITY - 1;
            let above = self.groups[parent / ARITY].0[parent % ARITY];
            if above < key {
                break;
            }
            self.set(place, above);
            place = parent;
        }
        self.set(place, key);
    }

    #[inline(always)]
    fn sift_down(&mut self, place: usize, key: K) {
        if place + 1 < self.groups.len() {
            self.sift_down_from_parent(place, key);
        } else {
            self.set(place, key);
        }
    }

    #[inline(never)]
    fn sift_down_from_parent(&mut self, mut place: usize, key: K) {
        while let Some(children) = self.groups.get(place + 1) {
            if place >= CACHED_PLACES {
                self.prefetch_grandchildren(place);
            }
            let (child, least) = children.least();
            if key < least {
                break;
            }
            self.set(place, least);
            place = (place + 1) * ARITY + child;
        }
        self.set(place, key);
    }

    /// Lets the cache misses of two levels overlap. Safe Rust can prefetch only by reading.
    #[inline]
    fn prefetch_grandchildren(&self, place: usize) {
        let first = (place + 1) * ARITY + 1;
        if let Some(groups) = self.groups.get(first..first + ARITY) {
            black_box(groups.iter().fold(0, |sum, group| sum ^ group.0[0].id()));
        }
    }

    #[inline]
    fn set(&mut self, place: usize, key: K) {
        self.groups[place / ARITY].0[place % ARITY] = key;
        self.set_place(key.id(), place);
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
    fn set_place(&mut self, id: usize, place: usize) {
        self.places[id] = place as u32;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::{Heap, HeapKey};

    /// A value and an id.
    type Key = (u32, usize);

    impl HeapKey for Key {
        const LAST: Self = (u32::MAX, usize::MAX);

        fn id(self) -> usize {
            self.1
        }
    }

    #[test]
    fn agrees_with_a_sorted_set() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for ids in [1, 3, 9, 30, 120] {
            let (mut heap, mut model) = (Heap::default(), BTreeSet::<Key>::new());
            (0..ids).rev().for_each(|id| heap.admit(id));
            for _ in 0..1_000 {
                let id = rng.random_range(0..ids);
                let present = model.iter().copied().find(|it| it.1 == id);
                assert_eq!(heap.get(id), present);
                match (rng.random_range(0..200), present) {
                    (0, _) => {
                        heap.keep_only_least(|key, _| assert!(model.remove(&key)));
                        assert!(model.len() <= 1);
                    }
                    (1..10, _) => {
                        let raise = |key: Key| (key.0.saturating_add(1), key.1);
                        heap.rewrite(raise);
                        model = model.into_iter().map(raise).collect();
                    }
                    (10..50, _) => {
                        heap.pop();
                        model.pop_first();
                    }
                    (50..90, _) | (_, Some(_)) => {
                        assert_eq!(heap.remove(id), present);
                        model.retain(|it| it.1 != id);
                    }
                    (_, None) => {
                        let (key, size) = ((rng.random_range(0..99), id), heap.size());
                        assert_eq!(heap.push(key), heap.size() > size);
                        model.insert(key);
                    }
                }
                assert_eq!(heap.least(), *model.first().unwrap_or(&Key::LAST));
                assert_eq!([heap.count(), heap.keys().count()], [model.len(); 2]);
                assert!(heap.size().abs_diff(model.len()) <= 1);
                assert!(heap.keys().all(|it| model.contains(&it)));
                let accept = |key: Key| key.1 % 5 == id % 5;
                let least = model.iter().copied().find(|&it| accept(it));
                assert_eq!(heap.least_where(&accept), least.unwrap_or(Key::LAST));
            }
        }
    }

    #[test]
    fn a_large_heap_sorts_and_finds_an_early_key_among_few() {
        let key = |id: u32| (id * 7_919 % 8_000, id as usize);
        let mut heap = Heap::default();
        heap.admit(8_000);
        (0..8_000).for_each(|id| _ = heap.push(key(id)));
        let asked = Cell::new(0);
        let second = heap.least_where(&|it: Key| {
            asked.set(asked.get() + 1);
            it.0 > 0
        });
        assert!(second.0 == 1 && asked.get() <= 5);
        for value in 0..8_000 {
            assert_eq!(heap.least().0, value);
            heap.pop();
        }
    }
}
