//! Finding the requests that a process has in a line, without searching it.

use std::collections::HashMap;
use std::iter::successors;

use crate::kernel::process::ProcessId;
use crate::resources::line::Line;

/// Where each process stands in a ranked line.
///
/// It catches up with the newcomers when it is asked, and never hears of those who leave, so
/// joining and leaving cost nothing more. A process arms all its waits at once, so its requests
/// are neighbours, and the first leads to the rest.
#[derive(Default)]
pub(super) struct Directory {
    first: HashMap<ProcessId, u32>,
    /// The serial of the latest arrival that it has entered.
    latest: u64,
    found: Vec<u32>,
}

impl Directory {
    /// The waiting tickets of `process`, in amortised constant time for each.
    pub(super) fn find<T>(
        &mut self,
        line: &Line<T>,
        process: ProcessId,
        owner: impl Fn(&T) -> Option<ProcessId>,
    ) -> &[u32] {
        if self.first.len() > (2 * line.len()).max(self.first.capacity() / 2) {
            // Most of the entries are of those who have left.
            self.first.clear();
            self.latest = 0;
        }
        let known = self.latest;
        for (serial, ticket) in line.newest_first().take_while(|it| it.0 > known) {
            self.latest = self.latest.max(serial);
            if let Some(owner) = owner(&line[ticket]) {
                self.first.insert(owner, ticket);
            }
        }
        // One that has been served keeps its ticket, and its link, until the whole wait is over.
        let neighbours = successors(self.first.get(&process).copied(), |&it| line.behind(it));
        let own = neighbours.take_while(|&it| line.get(it).and_then(&owner) == Some(process));
        self.found.clear();
        self.found.extend(own.filter(|&it| line.is_waiting(it)));
        &self.found
    }
}
