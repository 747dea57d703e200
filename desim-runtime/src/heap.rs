//! An indexed 4-ary min-heap.
//!
//! Each key carries a small id, and `places[id]` says where that key stands, so any key can be
//! removed in O(log n) and leaves nothing behind. Places are never cleared: one counts only if
//! the key standing there has that id.
//!
//! Two things make the usual "pop, then push" cheap. `pop` leaves the root vacant, and a `push`
//! that follows sifts down from there, which is one pass instead of two. And the keys are padded
//! with [`HeapKey::LAST`], so the least of four children is found without a branch.

use std::hint::select_unpredictable;

const ARITY: usize = 4;

pub(crate) trait HeapKey: Copy + PartialOrd {
    /// Greater than every real key, with an id that no real key has.
    const LAST: Self;

    fn id(self) -> usize;
}

#[derive(Clone)]
pub(crate) struct Heap<K> {
    /// `len` keys, then at least `ARITY` pads.
    keys: Vec<K>,
    /// Counts a vacant root.
    len: usize,
    root_is_vacant: bool,
    places: Vec<u32>,
}

impl<K: HeapKey> Default for Heap<K> {
    fn default() -> Self {
        Self {
            keys: vec![K::LAST; ARITY + 1],
            len: 0,
            root_is_vacant: false,
            places: Vec::new(),
        }
    }
}

impl<K: HeapKey> Heap<K> {
    /// The least key, or `K::LAST` if there is none.
    #[inline]
    pub(crate) fn least(&self) -> K {
        if self.root_is_vacant {
            self.least_child(0).1
        } else {
            self.keys[0]
        }
    }

    /// Removes and returns the least key if it is below `bound`.
    #[inline]
    pub(crate) fn pop_below(&mut self, bound: K) -> Option<K> {
        self.fill_root();
        let least = self.keys[0];
        (least < bound).then(|| {
            self.root_is_vacant = true;
            self.keys[0] = K::LAST;
            least
        })
    }

    /// Adds a key whose id is not in the heap.
    #[inline]
    pub(crate) fn push(&mut self, key: K) {
        debug_assert!(self.get(key.id()).is_none());
        if key.id() >= self.places.len() {
            self.places.resize(key.id() + 1, 0);
        }
        if self.root_is_vacant {
            self.root_is_vacant = false;
            self.sift_down(0, key);
        } else {
            self.len += 1;
            if self.keys.len() < self.len + ARITY {
                self.keys.push(K::LAST);
            }
            self.sift_up(self.len - 1, key);
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: usize) -> Option<K> {
        let key = self.keys[*self.places.get(id)? as usize];
        (key.id() == id).then_some(key)
    }

    pub(crate) fn remove(&mut self, id: usize) -> Option<K> {
        let removed = self.get(id)?;
        self.fill_root();
        let place = self.places[id] as usize;
        let last = self.take_last();
        if place < self.len {
            if last < removed {
                self.sift_up(place, last);
            } else {
                self.sift_down(place, last);
            }
        }
        Some(removed)
    }

    /// Replaces every key, least first. `rekey` must keep their ids and their order.
    pub(crate) fn rekey(&mut self, mut rekey: impl FnMut(K) -> K)
    where
        K: Ord,
    {
        self.fill_root();
        self.keys[..self.len].sort_unstable();
        for place in 0..self.len {
            self.set(place, rekey(self.keys[place]));
        }
    }

    #[inline]
    fn fill_root(&mut self) {
        if self.root_is_vacant {
            self.root_is_vacant = false;
            let last = self.take_last();
            if self.len > 0 {
                self.sift_down(0, last);
            }
        }
    }

    #[inline]
    fn take_last(&mut self) -> K {
        self.len -= 1;
        std::mem::replace(&mut self.keys[self.len], K::LAST)
    }

    #[inline]
    fn sift_up(&mut self, mut place: usize, key: K) {
        while place > 0 {
            let parent = (place - 1) / ARITY;
            if self.keys[parent] < key {
                break;
            }
            self.set(place, self.keys[parent]);
            place = parent;
        }
        self.set(place, key);
    }

    #[inline]
    fn sift_down(&mut self, mut place: usize, key: K) {
        while place * ARITY + 1 < self.len {
            let (child, least) = self.least_child(place);
            if key < least {
                break;
            }
            self.set(place, least);
            place = child;
        }
        self.set(place, key);
    }

    #[inline]
    fn least_child(&self, place: usize) -> (usize, K) {
        let first = place * ARITY + 1;
        let children = &self.keys[first..first + ARITY];
        let left = usize::from(children[1] < children[0]);
        let right = 2 + usize::from(children[3] < children[2]);
        let least = select_unpredictable(children[right] < children[left], right, left);
        (first + least, children[least])
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "ids have 30 bits")]
    fn set(&mut self, place: usize, key: K) {
        self.keys[place] = key;
        self.places[key.id()] = place as u32;
    }
}
