//! Blocked processes that need no looking at, until somebody waits for what they have.

use crate::kernel::schedule::{Id, NONE};

/// A list of processes for each facility, all in one vector.
///
/// Nobody is taken off when it goes on, which would slow every release. Looking at such a process
/// again does no harm, and the lists are emptied when they have grown long.
#[derive(Clone, Default)]
pub(super) struct Dormant {
    /// By a facility's id, its newest entry or `NONE`.
    newest: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    facility: Id,
    /// `NONE` once it has been taken.
    process: Id,
    older: u32,
}

impl Dormant {
    pub(super) fn make_room(&mut self, nodes: usize) {
        self.newest.resize(nodes, NONE);
        self.entries
            .reserve((3 * nodes).saturating_sub(self.entries.len()));
    }

    pub(super) fn add(&mut self, facility: Id, process: Id) {
        let entry = u32::try_from(self.entries.len()).expect("there are about three for each node");
        let older = std::mem::replace(&mut self.newest[facility as usize], entry);
        self.entries.push(Entry {
            facility,
            process,
            older,
        });
    }

    /// Takes a process off a facility's list.
    pub(super) fn take(&mut self, facility: Id) -> Option<Id> {
        let newest = &mut self.newest[facility as usize];
        let entry = self.entries.get_mut(*newest as usize)?;
        *newest = entry.older;
        Some(std::mem::replace(&mut entry.process, NONE))
    }

    /// Whether most entries are likely to be out of date.
    pub(super) fn is_overgrown(&self) -> bool {
        self.entries.len() > 2 * self.newest.len()
    }

    /// Takes a process off any list.
    pub(super) fn take_any(&mut self) -> Option<Id> {
        loop {
            let entry = self.entries.pop()?;
            self.newest[entry.facility as usize] = NONE;
            if entry.process != NONE {
                return Some(entry.process);
            }
        }
    }
}
