//! When a node is reclaimed: when the last claim on it ends.
//!
//! Handles are `Copy`, so they cannot be counted. Claims are held instead by whoever is likely to
//! have a handle: the `Env`, a waiter, a scope, or the *estate* of the process that made the
//! node. An estate lasts until its process and all of that one's descendants have ended.

use super::env::Env;
use super::handle::Key;
use super::node::{Phase, Role, flag};
use super::schedule::{Id, NONE};

/// An estate keeps at least this many of its newest finished results that nobody has read.
const UNREAD_LIMIT: usize = 65_536;

/// And at least this many that somebody has.
const READ_LIMIT: usize = 1_024;

/// Never ends. It has what callbacks make.
const ENV_ESTATE: u32 = 0;

#[derive(Clone)]
struct Estate {
    /// The processes and estates that it must outlast.
    heirs: u32,
    parent: u32,
    /// Oldest first. Some may have been reclaimed already.
    keys: Vec<Key>,
}

#[derive(Clone)]
pub(super) struct Estates {
    estates: Vec<Estate>,
    free: Vec<u32>,
    /// By id: the first stamp that was reclaimed without having succeeded. Earlier ones all did.
    doubts: Vec<u64>,
}

impl Default for Estates {
    fn default() -> Self {
        let mut estates = Self {
            estates: Vec::new(),
            free: Vec::new(),
            doubts: Vec::new(),
        };
        estates.found(NONE);
        estates
    }
}

impl Estates {
    /// A new estate, which takes over its founder's share in `parent`.
    fn found(&mut self, parent: u32) -> u32 {
        let estate = self.free.pop().unwrap_or_else(|| {
            self.estates.push(Estate {
                heirs: 0,
                parent,
                keys: Vec::with_capacity(4),
            });
            self.free.reserve(self.estates.len());
            u32::try_from(self.estates.len() - 1).expect("there are fewer estates than nodes")
        });
        let new = self.get(estate);
        (new.heirs, new.parent) = (1, parent);
        estate
    }

    #[inline]
    fn get(&mut self, estate: u32) -> &mut Estate {
        &mut self.estates[estate as usize]
    }

    #[inline]
    fn first_doubt(&self, id: Id) -> u64 {
        self.doubts.get(id as usize).copied().unwrap_or(u64::MAX)
    }
}

impl Env {
    #[inline]
    pub(super) fn claim(&mut self, id: Id) {
        self.nodes[id].count += 1;
    }

    #[inline]
    pub(super) fn unclaim(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        node.count -= 1;
        if node.count == 0 {
            self.reclaim(id);
        }
    }

    /// Gives a new node to whoever is making it.
    #[inline]
    pub(super) fn adopt(&mut self, key: Key) {
        match self.nodes.get(self.turn.active).map(|maker| maker.role) {
            Some(Role::Process) => self.bequeath(self.turn.active, key),
            Some(_) => self.add_to_estate(ENV_ESTATE, key),
            None => self.keep(key.id),
        }
    }

    pub(super) fn keep(&mut self, id: Id) {
        if !self.nodes[id].has(flag::KEPT) {
            self.nodes[id].flags |= flag::KEPT;
            self.claim(id);
        }
    }

    /// Gives `process` a claim on a live node.
    pub(super) fn bequeath(&mut self, process: Id, key: Key) {
        let node = &mut self.nodes[process];
        if !node.has(flag::OWNS_ESTATE) {
            node.flags |= flag::OWNS_ESTATE;
            node.owner = self.estates.found(node.owner);
        }
        let estate = node.owner;
        self.add_to_estate(estate, key);
    }

    fn add_to_estate(&mut self, estate: u32, key: Key) {
        self.claim(key.id);
        let keys = &self.estates.get(estate).keys;
        if keys.len() == keys.capacity() {
            self.sweep(estate);
        }
        self.estates.get(estate).keys.push(key);
    }

    /// Forgets what has gone and lets the oldest results go, so that an endless process stays small.
    fn sweep(&mut self, estate: u32) {
        let mut keys = std::mem::take(&mut self.estates.get(estate).keys);
        let (mut read, mut unread) = (READ_LIMIT, UNREAD_LIMIT);
        keys.reverse();
        keys.retain(|&key| {
            if !self.is_live(key) {
                return false;
            }
            let node = &self.nodes[key.id];
            let room = match node.phase {
                Phase::Processed if node.has(flag::READ) => &mut read,
                Phase::Processed => &mut unread,
                _ => return true,
            };
            if *room == 0 {
                self.unclaim(key.id);
                return false;
            }
            *room -= 1;
            true
        });
        keys.reverse();
        keys.reserve(keys.len());
        self.estates.get(estate).keys = keys;
    }

    /// Ends the `Env`'s claim and the active process's.
    pub(super) fn discard(&mut self, key: Key) {
        self.claim(key.id);
        self.disinherit(key);
        if self.nodes[key.id].has(flag::KEPT) {
            self.nodes[key.id].flags &= !flag::KEPT;
            self.unclaim(key.id);
        }
        self.unclaim(key.id);
    }

    /// Ends the active process's claim, if its estate has one.
    pub(super) fn disinherit(&mut self, key: Key) {
        let active = self.turn.active;
        let Some(process) = self
            .nodes
            .get(active)
            .filter(|it| it.has(flag::OWNS_ESTATE))
        else {
            return;
        };
        let number = process.owner;
        let estate = self.estates.get(number);
        let Some(position) = estate.keys.iter().rposition(|&it| it == key) else {
            return;
        };
        estate.keys.remove(position);
        // An empty estate would only chain each generation of processes to the one before.
        if estate.keys.is_empty() && estate.heirs == 1 {
            self.nodes[active].owner = estate.parent;
            self.nodes[active].flags &= !flag::OWNS_ESTATE;
            self.estates.free.push(number);
        }
        self.unclaim(key.id);
    }

    /// Makes a new process an heir of the active one's estate.
    #[inline]
    pub(super) fn inherit(&mut self, child: Id) {
        let parent = self.nodes.get(self.turn.active);
        if let Some(estate) = parent.map(|it| it.owner).filter(|&it| it != NONE) {
            self.estates.get(estate).heirs += 1;
            self.nodes[child].owner = estate;
        }
    }

    /// Takes an heir from `estate`, and winds up each estate that is left with none.
    pub(super) fn leave_estate(&mut self, mut estate: u32) {
        while estate != NONE {
            self.estates.get(estate).heirs -= 1;
            if self.estates.get(estate).heirs > 0 {
                return;
            }
            while let Some(key) = self.estates.get(estate).keys.pop() {
                if self.is_live(key) {
                    self.unclaim(key.id);
                }
            }
            self.estates.free.push(estate);
            estate = self.estates.get(estate).parent;
        }
    }

    /// Ends the claim that an event or process has on itself until it is processed.
    #[inline]
    pub(super) fn retire(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        if node.count > 1 && node.flags & (flag::UNIT | flag::FAILED) == flag::UNIT {
            // A stale handle says all that there is to say, whoever has a claim.
            if self.estates.first_doubt(id) == u64::MAX {
                return self.reclaim(id);
            }
            // Here it would not, but an endless series of kept events must not pile up either.
            node.flags |= flag::READ;
            if node.has(flag::KEPT) && node.role == Role::Event {
                node.flags &= !flag::KEPT;
                node.count -= 1;
                let stamp = node.stamp;
                self.add_to_estate(ENV_ESTATE, Key { id, stamp });
            }
        }
        self.unclaim(id);
    }

    #[inline]
    fn reclaim(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        if node.phase != Phase::Processed || node.has(flag::FAILED) {
            self.reclaim_unsuccessful(id);
        }
        if let Some(body) = &mut self.nodes[id].body {
            body.clear();
        }
        self.nodes.free(id);
    }

    fn reclaim_unsuccessful(&mut self, id: Id) {
        let (doubts, index) = (&mut self.estates.doubts, id as usize);
        if doubts.len() <= index {
            doubts.resize(index + 1, u64::MAX);
        }
        doubts[index] = doubts[index].min(self.nodes[id].stamp);
        self.take_failure(id);
        // Only callbacks wait without a claim.
        while self.nodes[id].waiters != NONE {
            let callback = self.nodes[id].waiters;
            self.nodes.dequeue(callback);
            self.free_callback(callback);
        }
    }

    /// Whether a reclaimed event or process is known to have succeeded.
    pub(super) fn is_known_success(&self, key: Key) -> bool {
        key.stamp < self.estates.first_doubt(key.id)
    }
}
