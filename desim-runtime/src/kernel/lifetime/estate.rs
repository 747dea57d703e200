//! Estates: the claims of a process on what it has made.
//!
//! An estate lasts until its process and all of that one's descendants have ended. An endless
//! source would pile things up, so a process whose estate is full moves on to an *annex*, and from
//! each full annex to another. An annex that it has left lasts only as long as the processes that
//! were started from it.

use crate::kernel::env::Env;
use crate::kernel::handle::Key;
use crate::kernel::node::flag;
use crate::kernel::schedule::{Id, NONE};

/// An estate is full with this many things, once the clock has moved. What is made in one instant
/// stays together, and so with the processes that it is made for.
const FULL: usize = 64;

const FIRST_SWEEP: usize = 4;

/// Where each customer starts the next, the line of estates is cut at this length.
const GENERATIONS: u32 = 1_024;

#[derive(Clone)]
struct Estate {
    /// The processes and estates that it must outlast.
    heirs: u32,
    parent: u32,
    generation: u32,
    is_annex: bool,
    last_added_at: f64,
    /// A length of `keys`. Its capacity would do, but a fork does not copy that.
    sweep_at: usize,
    /// Oldest first. Some may have been reclaimed already, or struck out with an id of `NONE`.
    keys: Vec<Key>,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    estates: Vec<Estate>,
    free: Vec<u32>,
}

impl Table {
    /// A new estate with one heir, which takes over one share in `parent`.
    fn found(&mut self, parent: u32, is_annex: bool) -> u32 {
        let generation = self.generation(parent) + 1;
        let estate = self.free.pop().unwrap_or_else(|| self.grow());
        let new = self.get(estate);
        (new.heirs, new.parent) = (1, parent);
        new.sweep_at = FIRST_SWEEP;
        (new.generation, new.is_annex) = (generation, is_annex);
        estate
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.estates.push(Estate {
            heirs: 0,
            parent: NONE,
            generation: 0,
            is_annex: false,
            last_added_at: 0.0,
            sweep_at: 0,
            keys: Vec::with_capacity(FIRST_SWEEP),
        });
        self.free.reserve(self.estates.len());
        u32::try_from(self.estates.len() - 1).expect("there are fewer estates than that")
    }

    fn generation(&self, estate: u32) -> u32 {
        let estate = self.estates.get(estate as usize);
        estate.map_or(0, |it| it.generation)
    }

    #[inline]
    fn get(&mut self, estate: u32) -> &mut Estate {
        &mut self.estates[estate as usize]
    }
}

impl Env {
    #[inline]
    fn estate(&mut self, estate: u32) -> &mut Estate {
        self.estates.table.get(estate)
    }

    /// Gives `process` a claim on a live node.
    pub(in crate::kernel) fn bequeath(&mut self, process: Id, key: Key) {
        self.claim(key.id);
        if self.nodes[process].has(flag::OWNS_ESTATE) {
            self.make_room(process);
        } else {
            self.found_estate(process);
        }
        let now = self.now();
        let estate = self.estate(self.nodes[process].owner);
        if estate.keys.last().is_none_or(|it| it.stamp <= key.stamp) {
            estate.keys.push(key);
        } else {
            // The arguments that a new process is lent come in any order.
            let place = estate.keys.partition_point(|it| it.stamp < key.stamp);
            estate.keys.insert(place, key);
        }
        estate.last_added_at = now;
    }

    fn found_estate(&mut self, process: Id) {
        let mut parent = self.nodes[process].owner;
        if self.estates.table.generation(parent) >= GENERATIONS {
            self.leave_estate(std::mem::replace(&mut parent, NONE));
        }
        self.nodes[process].owner = self.estates.table.found(parent, false);
        self.nodes[process].flags |= flag::OWNS_ESTATE;
    }

    fn make_room(&mut self, process: Id) {
        let (number, now) = (self.nodes[process].owner, self.now());
        let estate = self.estate(number);
        if estate.keys.len() == estate.sweep_at {
            self.sweep(number);
        }
        let estate = self.estate(number);
        if estate.keys.len() >= FULL && estate.last_added_at != now {
            let home = if estate.is_annex {
                estate.parent
            } else {
                number
            };
            self.estate(home).heirs += 1;
            self.nodes[process].owner = self.estates.table.found(home, true);
            self.leave_estate(number);
        }
    }

    /// Forgets what has gone. An estate that outgrows one instant also lets go of the values that
    /// have been read, since the clock may never move.
    fn sweep(&mut self, estate: u32) {
        let mut keys = std::mem::take(&mut self.estate(estate).keys);
        let is_overfull = keys.len() > 2 * FULL;
        self.estates.grace.begin_batch();
        keys.retain(|&key| {
            if is_overfull && self.is_live(key) && self.nodes[key.id].has(flag::READ) {
                self.spare(key);
                return false;
            }
            self.is_live(key)
        });
        let estate = self.estate(estate);
        estate.sweep_at = estate.sweep_at.max(2 * keys.len());
        estate.keys = keys;
    }

    /// Ends the active process's claim, if it has one, with no period of grace.
    pub(in crate::kernel) fn disinherit(&mut self, key: Key) {
        let active = self.turn.active;
        let process = self.nodes.get(active);
        let Some(process) = process.filter(|it| it.has(flag::OWNS_ESTATE)) else {
            return;
        };
        let number = process.owner;
        let Estate {
            is_annex, parent, ..
        } = *self.estate(number);
        if !(self.strike(number, key) || is_annex && self.strike(parent, key)) {
            return;
        }
        let estate = self.estate(number);
        // An empty estate would only chain each generation of processes to the one before.
        if !is_annex && estate.keys.is_empty() && estate.heirs == 1 {
            self.nodes[active].owner = parent;
            self.nodes[active].flags &= !flag::OWNS_ESTATE;
            self.estates.table.free.push(number);
        }
        self.unclaim(key.id);
    }

    /// Takes `key` out of an estate, and says whether it was in it.
    fn strike(&mut self, estate: u32, key: Key) -> bool {
        let keys = &mut self.estate(estate).keys;
        if keys.pop_if(|last| *last == key).is_some() {
            return true;
        }
        let start = keys.partition_point(|it| it.stamp < key.stamp);
        let mut alike = (start..keys.len()).take_while(|&it| keys[it].stamp == key.stamp);
        match alike.find(|&it| keys[it] == key) {
            Some(place) if keys.len() - place <= FULL => _ = keys.remove(place),
            // Closing the gap would take time in proportion to all that it has.
            Some(place) => keys[place].id = NONE,
            None => return false,
        }
        true
    }

    /// Makes a new process an heir of the active one's estate.
    #[inline]
    pub(in crate::kernel) fn inherit(&mut self, child: Id) {
        let parent = self.nodes.get(self.turn.active);
        if let Some(estate) = parent.map(|it| it.owner).filter(|&it| it != NONE) {
            self.estate(estate).heirs += 1;
            self.nodes[child].owner = estate;
        }
    }

    /// Takes an heir from `estate`, and winds up each estate that is left with none.
    pub(in crate::kernel) fn leave_estate(&mut self, mut estate: u32) {
        while estate != NONE {
            self.estate(estate).heirs -= 1;
            if self.estate(estate).heirs > 0 {
                return;
            }
            self.estates.grace.begin_batch();
            while let Some(key) = self.estate(estate).keys.pop() {
                if self.is_live(key) {
                    self.spare(key);
                }
            }
            self.estates.table.free.push(estate);
            estate = self.estate(estate).parent;
        }
    }
}
