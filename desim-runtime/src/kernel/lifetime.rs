//! When a node is reclaimed: when the last claim on it ends.
//!
//! Handles are `Copy`, so they cannot be counted. Claims are held instead by whoever is likely to
//! have a handle: the `Env`, a waiter, a scope, or the [estate] of the process that made the node.
//! What an estate lets go of may still be named by an item in a store, so it gets a period of
//! [grace].

mod estate;
pub(super) mod gathering;
mod grace;

use super::env::Env;
use super::handle::{Key, Stamp};
use super::node::{Node, Phase, Role, flag};
use super::schedule::{Id, NONE};

/// Who has claims on what, beyond the count in each node.
#[derive(Clone, Default)]
pub(super) struct Estates {
    table: estate::Table,
    grace: grace::Grace,
    /// By id: the first stamp that was reclaimed without having succeeded. Earlier ones all did.
    doubts: Vec<Stamp>,
}

impl Estates {
    #[inline]
    fn first_doubt(&self, id: Id) -> Stamp {
        self.doubts.get(id as usize).copied().unwrap_or(Stamp::MAX)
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
            std::hint::cold_path();
            self.reclaim(id);
        }
    }

    /// Gives a new node to whoever is making it.
    #[inline]
    pub(super) fn adopt(&mut self, key: Key) {
        match self.nodes.get(self.turn.active).map(|maker| maker.role) {
            Some(Role::Process) => self.bequeath(self.turn.active, key),
            Some(_) => {
                self.claim(key.id);
                self.spare(key);
            }
            None => self.keep(key.id),
        }
    }

    pub(super) fn keep(&mut self, id: Id) {
        if !self.nodes[id].has(flag::KEPT) {
            self.nodes[id].flags |= flag::KEPT;
            self.claim(id);
        }
    }

    /// Ends the `Env`'s claim, the active process's and any period of grace.
    pub(super) fn discard(&mut self, key: Key) {
        self.claim(key.id);
        self.disinherit(key);
        for claim in [flag::KEPT, flag::SPARED] {
            if self.nodes[key.id].has(claim) {
                self.nodes[key.id].flags &= !claim;
                self.unclaim(key.id);
            }
        }
        self.unclaim(key.id);
    }

    /// Ends the claim that an event or process has on itself until it is processed.
    #[inline]
    pub(super) fn retire(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        if node.count > 1 && node.flags & (flag::UNIT | flag::FAILED) == flag::UNIT {
            // A stale handle says all that there is to say, whoever has a claim.
            if self.estates.first_doubt(id) == Stamp::MAX {
                return self.reclaim(id);
            }
            // Here it would not, but an endless series of kept events must not pile up either.
            if node.has(flag::KEPT) && node.role == Role::Event {
                node.flags &= !flag::KEPT;
                let stamp = node.stamp;
                self.spare(Key { id, stamp });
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
        let Node { kind, stamp, .. } = self.nodes[id];
        if let Some(hooks) = self.nodes.kinds[kind as usize].hooks {
            (hooks.reclaim)(self, Key { id, stamp });
        }
        let (doubts, index) = (&mut self.estates.doubts, id as usize);
        if doubts.len() <= index {
            doubts.resize(index + 1, Stamp::MAX);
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
