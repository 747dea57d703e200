//! Bringing the processes that are about to wake into the cache.
//!
//! In a large model each wake-up would miss twice in a row, on its node and then on its body.
//! Reading those of many at once lets the misses overlap. It changes nothing that a model can see.

use std::hint::black_box;

use super::env::Env;

/// How many entries leave between two prefetches.
pub(super) const BATCH: u64 = 32;

/// How many entries ahead it reads.
const REACH: usize = 64;

impl Env {
    #[inline]
    pub(super) fn prefetch(&mut self) {
        let entries = self.schedule.upcoming(REACH);
        let nodes = || entries.iter().filter_map(|it| self.nodes.get(it.node()));
        black_box(nodes().fold(0, |sum, node| sum ^ node.flags));
        for body in nodes().filter_map(|node| node.body.as_ref()) {
            body.prefetch();
        }
    }
}
