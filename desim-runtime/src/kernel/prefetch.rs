//! Bringing the processes that are about to wake into the cache.
//!
//! In a large model each wake-up would miss twice in a row, on its node and then on its body.
//! Reading those of many at once lets the misses overlap. It changes nothing that a model can see.

use std::hint::black_box;

use super::env::Env;

/// Up to this many entries, a core's own caches hold the model.
const SMALL: usize = 8_192;

/// How many entries leave between two prefetches.
pub(super) const BATCH: u64 = 32;

/// The top three levels of the heap, which have most of the next batch.
const REACH: usize = 4 + 16 + 64;

impl Env {
    #[inline]
    pub(super) fn prefetch(&self) {
        if self.schedule.backlog() <= SMALL {
            return;
        }
        let nodes = || (self.schedule.upcoming().take(REACH)).filter_map(|id| self.nodes.get(id));
        black_box(nodes().fold(0, |sum, node| sum ^ node.flags));
        for body in nodes().filter_map(|node| node.body.as_ref()) {
            body.prefetch();
        }
    }
}
