//! Entries that are far off, sorted only as far as they need to be.
//!
//! A key goes in a bucket by the first digit in which it differs from the `floor`, which no key is
//! below. The earliest bucket is handed out whole if it is small, and else split by a later digit.
//! So a key is moved a few times, and at most once for each digit, whatever the spread of the
//! times. Digits reach into the sequence number, which splits a crowd of ties as well.
//!
//! Buckets are stacks of blocks from one pool, so moving keys reads and writes memory in order,
//! where a large heap would miss the cache at each level. A key is removed in O(1).

use super::moment::Moment;
use super::{Id, NONE};
use crate::heap::HeapKey;

const DIGIT_BITS: u32 = 6;
const SLOTS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u128::BITS.div_ceil(DIGIT_BITS) as usize;

/// Keys in a block.
const BLOCK: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Bucket {
    len: u32,
    /// The place of its last key.
    top: u32,
}

#[derive(Clone, Default)]
pub(super) struct Wheel {
    len: usize,
    floor: u128,
    /// By level, then slot. A lower number has earlier keys.
    buckets: Vec<Bucket>,
    /// For each level, a bit for each slot that has keys; and a bit for each level that has any.
    slots_in_use: [u64; LEVELS],
    levels_in_use: u32,
    /// The blocks, with `Moment::LAST` where there is no key.
    keys: Vec<Moment>,
    /// For each block, the one under it in its bucket.
    under: Vec<u32>,
    free: Vec<u32>,
    /// The keys of this many ids need no more memory, however they are spread.
    room: usize,
}

fn level_of(difference: u128) -> usize {
    ((difference | 1).ilog2() / DIGIT_BITS) as usize
}

impl Wheel {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Whether `key` belongs here, and not ahead of everything here.
    #[inline]
    pub(super) fn takes(&self, key: Moment) -> bool {
        key.bits() > self.floor
    }

    /// In no order. The time that it takes does not depend on how many it once had.
    pub(super) fn keys(&self) -> impl Iterator<Item = Moment> {
        let keys = self.buckets.iter().flat_map(|&it| self.keys_in(it));
        keys.take(self.len)
    }

    /// The least key that `accept` takes. It looks in no later bucket than that key's.
    pub(super) fn least_where(&self, accept: impl Fn(Moment) -> bool) -> Option<Moment> {
        let least_in = |&bucket| self.keys_in(bucket).filter(|&it| accept(it)).min();
        self.buckets.iter().find_map(least_in)
    }

    #[inline]
    pub(super) fn get(&self, id: Id, places: &[u32]) -> Option<Moment> {
        let key = *self.keys.get(places[id as usize] as usize)?;
        (key.node() == id).then_some(key)
    }

    /// Makes it take every key after `key`, which is ahead of all that it has.
    pub(super) fn lower_floor(&mut self, key: Moment, places: &mut [u32]) {
        self.buckets.resize(LEVELS * SLOTS, Bucket::default());
        let level = level_of(std::mem::replace(&mut self.floor, key.bits()) ^ key.bits());
        while let Some(bucket) = self.first_bucket().filter(|it| it / SLOTS < level) {
            self.redistribute(bucket, places);
        }
    }

    #[inline(never)]
    pub(super) fn push(&mut self, key: Moment, places: &mut [u32]) {
        self.len += 1;
        if places.len() > self.room {
            self.make_room(places.len());
        }
        self.file(key, places);
    }

    #[cold]
    fn make_room(&mut self, ids: usize) {
        self.room = ids.max(2 * self.room);
        // Each bucket may have a block that is nearly empty.
        let blocks = self.room / BLOCK as usize + self.room.min(LEVELS * SLOTS) + 1;
        self.keys
            .reserve_exact(blocks * BLOCK as usize - self.keys.len());
        self.under.reserve_exact(blocks - self.under.len());
        self.free.reserve_exact(blocks - self.free.len());
    }

    /// Removes a key that it has.
    #[inline(never)]
    pub(super) fn remove(&mut self, key: Moment, places: &mut [u32]) {
        self.len -= 1;
        let last = self.pop(self.bucket_of(key));
        if last != key {
            let place = places[key.id()];
            (self.keys[place as usize], places[last.id()]) = (last, place);
        }
    }

    /// Takes out some of the earliest keys: at least one if it has any, and at most `most`.
    #[inline]
    pub(super) fn take_earliest(&mut self, most: u32, places: &mut [u32], into: &mut Vec<Moment>) {
        while let Some(bucket) = self.first_bucket() {
            let len = self.buckets[bucket].len;
            if len > most {
                let keys = self.keys_in(self.buckets[bucket]);
                self.floor = keys.fold(Moment::LAST, Moment::min).bits();
                self.redistribute(bucket, places);
                continue;
            }
            let below = (1 << (bucket / SLOTS * DIGIT_BITS as usize)) - 1;
            self.floor = self.keys[self.buckets[bucket].top as usize].bits() | below;
            self.len -= len as usize;
            return into.extend((0..len).map(|_| self.pop(bucket)));
        }
    }

    #[inline]
    fn bucket_of(&self, key: Moment) -> usize {
        let level = level_of(key.bits() ^ self.floor);
        let slot = (key.bits() >> (level * DIGIT_BITS as usize)) as usize % SLOTS;
        level * SLOTS + slot
    }

    #[inline]
    fn first_bucket(&self) -> Option<usize> {
        let level = self.levels_in_use.trailing_zeros() as usize;
        Some(level * SLOTS + self.slots_in_use.get(level)?.trailing_zeros() as usize)
    }

    fn keys_in(&self, Bucket { len, top }: Bucket) -> impl Iterator<Item = Moment> {
        let under = |&end: &u32| match self.under[(end / BLOCK) as usize] {
            NONE => None,
            block => Some((block + 1) * BLOCK - 1),
        };
        let ends = std::iter::successors((len > 0).then_some(top), under);
        let blocks = ends.map(|end| &self.keys[(end - end % BLOCK) as usize..=end as usize]);
        blocks.flatten().copied()
    }

    /// Files the keys of a bucket again, after a change of floor that puts each in another.
    fn redistribute(&mut self, bucket: usize, places: &mut [u32]) {
        let Bucket { top, .. } = std::mem::take(&mut self.buckets[bucket]);
        self.note_empty(bucket);
        let (mut block, mut end) = (top / BLOCK, top + 1);
        while block != NONE {
            for place in block * BLOCK..end {
                let key = std::mem::replace(&mut self.keys[place as usize], Moment::LAST);
                self.file(key, places);
            }
            self.free.push(block);
            block = self.under[block as usize];
            end = block.wrapping_add(1).wrapping_mul(BLOCK);
        }
    }

    #[inline(always)]
    fn file(&mut self, key: Moment, places: &mut [u32]) {
        let number = self.bucket_of(key);
        let Bucket { len, top } = self.buckets[number];
        let top = if len.is_multiple_of(BLOCK) {
            self.add_block(number)
        } else {
            top + 1
        };
        self.buckets[number] = Bucket { len: len + 1, top };
        (self.keys[top as usize], places[key.id()]) = (key, top);
    }

    /// Gives the first place of a bucket's new block.
    #[inline]
    fn add_block(&mut self, bucket: usize) -> u32 {
        let Bucket { len, top } = self.buckets[bucket];
        self.slots_in_use[bucket / SLOTS] |= 1 << (bucket % SLOTS);
        self.levels_in_use |= 1 << (bucket / SLOTS);
        let block = self.free.pop().unwrap_or_else(|| self.grow());
        self.under[block as usize] = if len == 0 { NONE } else { top / BLOCK };
        block * BLOCK
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.keys.extend([Moment::LAST; BLOCK as usize]);
        self.under.push(NONE);
        u32::try_from(self.under.len() - 1).expect("there are fewer blocks than ids")
    }

    #[inline]
    fn pop(&mut self, number: usize) -> Moment {
        let bucket = &mut self.buckets[number];
        let top = bucket.top;
        (bucket.len, bucket.top) = (bucket.len - 1, top.wrapping_sub(1));
        if top.is_multiple_of(BLOCK) {
            self.free.push(top / BLOCK);
            match self.under[(top / BLOCK) as usize] {
                NONE => self.note_empty(number),
                block => bucket.top = (block + 1) * BLOCK - 1,
            }
        }
        std::mem::replace(&mut self.keys[top as usize], Moment::LAST)
    }

    #[inline]
    fn note_empty(&mut self, bucket: usize) {
        let slots = &mut self.slots_in_use[bucket / SLOTS];
        *slots &= !(1 << (bucket % SLOTS));
        self.levels_in_use &= !(u32::from(*slots == 0) << (bucket / SLOTS));
    }
}

#[cfg(test)]
mod tests {
    use super::super::Class;
    use super::{BLOCK, LEVELS, Moment, SLOTS, Wheel};

    fn empty() -> Wheel {
        let mut wheel = Wheel::default();
        wheel.lower_floor(Moment::start_of(0.0), &mut []);
        wheel
    }

    fn capacities(wheel: &Wheel) -> [usize; 3] {
        let (under, free) = (wheel.under.capacity(), wheel.free.capacity());
        [wheel.keys.capacity() / BLOCK as usize, under, free]
    }

    #[test]
    fn it_has_room_for_a_nearly_empty_block_in_each_bucket_and_little_more() {
        let (mut wheel, mut places) = (empty(), Vec::new());
        let mut sizes = vec![];
        for id in 0..4_000 {
            places.push(0);
            wheel.push(Moment::new(id.into(), Class::Late, 0, id), &mut places);
            let buckets = places.len().min(LEVELS * SLOTS);
            // One more is needed while a bucket is being split.
            let needed = buckets + places.len() / BLOCK as usize + 1;
            assert!((capacities(&wheel).iter()).all(|it| (needed..=2 * needed).contains(it)));
            sizes.push(capacities(&wheel));
        }
        sizes.dedup();
        assert!(sizes.len() <= 13, "the room must double");
    }

    #[test]
    fn ties_are_handed_out_a_few_at_a_time_and_their_blocks_are_reused() {
        let (mut wheel, mut places) = (empty(), [0; 200]);
        let mut blocks = Vec::new();
        for time in [1.0, 2.0, 3.0] {
            let key = |id| Moment::new(time, Class::Normal, id, id);
            (0..200).for_each(|id| wheel.push(key(id), &mut places));
            let mut taken = Vec::new();
            // A digit of the sequence number tells 64 apart.
            for count in [1, 64, 128, 192, 200] {
                while taken.len() < count {
                    wheel.take_earliest(64, &mut places, &mut taken);
                }
                assert!(taken.len() == count && taken.iter().all(|&it| !wheel.takes(it)));
                assert!(wheel.keys().all(|it| wheel.takes(it)));
            }
            taken.sort_unstable();
            assert!(taken.into_iter().eq((0..200).map(key)));
            blocks.push(wheel.under.len());
        }
        assert_eq!(blocks, [blocks[0]; 3]);
    }
}
