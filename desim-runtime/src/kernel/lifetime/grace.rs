//! The period of grace of a node that its maker has let go of.
//!
//! Nobody can say whether a handle to it is still about. It stays until it has gone unused while
//! many more from the same line of the model were let go. So what a line makes once, or all at
//! once, is never reclaimed, and what it makes for every customer takes bounded memory. A late use
//! shows that the line's nodes are needed for longer, and lengthens their period. So does a
//! large collection of their handles.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};

use crate::kernel::env::Env;
use crate::kernel::handle::Key;
use crate::kernel::node::{KindId, flag};
use crate::kernel::schedule::Id;

/// The first period, in nodes from the same line.
const PERIOD: u64 = 50_000;

/// The same for a result or an event's value that somebody has been given already.
const PERIOD_ONCE_READ: u64 = 1_000;

/// A period is at least this many times the longest that a node has waited for a use.
const MARGIN: u64 = 4;

/// No more than this count in one instant, so that a large population does not age itself.
const BURST: u32 = 1_024;

/// The same for values that have been read. They age even if the clock never moves, so their burst
/// is what one estate lets go of at once.
const BURST_ONCE_READ: u32 = 256;

/// What the nodes that age together have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    line: u32,
    column: u32,
    kind: KindId,
    is_read: bool,
    is_gathered: bool,
    /// Last, since it is the slowest to compare.
    file: &'static str,
}

/// The spared nodes of one origin.
#[derive(Clone)]
struct Cohort {
    /// How many have joined, which is the clock that they age by.
    count: u64,
    period: Cell<u64>,
    /// The latest instant or batch in which one joined, and how many more may count in it.
    burst: (Option<u64>, u32),
    /// Each with the count at which it was queued. Some may have been reclaimed already.
    queue: VecDeque<(Key, u64)>,
}

#[derive(Clone, Default)]
struct Member {
    cohort: usize,
    last_used: Cell<u64>,
}

#[derive(Clone, Default)]
pub(super) struct Grace {
    cohorts: Vec<Cohort>,
    numbers: BTreeMap<Origin, usize>,
    /// By id, for the nodes that are flagged as spared.
    members: Vec<Member>,
    batches: u64,
}

impl Grace {
    /// Comes before an estate lets go of things.
    pub(super) fn begin_batch(&mut self) {
        self.batches += 1;
    }

    fn cohort_of(&mut self, origin: Origin) -> usize {
        let period = if origin.is_read {
            PERIOD_ONCE_READ
        } else {
            PERIOD
        };
        *self.numbers.entry(origin).or_insert_with(|| {
            self.cohorts.push(Cohort {
                count: 0,
                period: Cell::new(period),
                burst: (None, 0),
                queue: VecDeque::new(),
            });
            self.cohorts.len() - 1
        })
    }

    fn join(&mut self, number: usize, key: Key, now: f64, is_read: bool) {
        let (occasion, burst) = if is_read {
            (self.batches, BURST_ONCE_READ)
        } else {
            (now.to_bits(), BURST)
        };
        let cohort = &mut self.cohorts[number];
        if cohort.burst.0 != Some(occasion) {
            cohort.burst = (Some(occasion), burst);
        }
        if let Some(left) = cohort.burst.1.checked_sub(1) {
            cohort.burst.1 = left;
            cohort.count += 1;
        }
        cohort.queue.push_back((key, cohort.count));
        if self.members.len() <= key.id as usize {
            self.members.resize(key.id as usize + 1, Member::default());
        }
        self.members[key.id as usize] = Member {
            cohort: number,
            last_used: Cell::new(cohort.count),
        };
    }
}

impl Env {
    fn origin(&self, id: Id) -> Origin {
        let (site, node) = (self.labels.site(id), &self.nodes[id]);
        Origin {
            line: site.line(),
            column: site.column(),
            kind: node.kind,
            is_read: node.has(flag::READ),
            is_gathered: node.has(flag::GATHERED),
            file: site.file(),
        }
    }

    /// Makes the period of a live node's origin long enough for a collection of `size` of them.
    pub(super) fn note_gathered(&mut self, id: Id, size: usize) {
        self.nodes[id].flags |= flag::GATHERED;
        let needed = size as u64 * MARGIN;
        if needed <= PERIOD_ONCE_READ {
            return;
        }
        let origin = self.origin(id);
        for is_read in [false, true] {
            let grace = &mut self.estates.grace;
            let cohort = grace.cohort_of(Origin { is_read, ..origin });
            let period = grace.cohorts[cohort].period.get_mut();
            *period = needed.max(*period);
        }
    }

    /// Takes over a claim on a live node, and ends it after the period of grace.
    pub(super) fn spare(&mut self, key: Key) {
        let node = &mut self.nodes[key.id];
        if node.has(flag::SPARED) {
            let member = &self.estates.grace.members[key.id as usize];
            let count = self.estates.grace.cohorts[member.cohort].count;
            member.last_used.set(count);
            return self.unclaim(key.id);
        }
        node.flags |= flag::SPARED;
        let (origin, now) = (self.origin(key.id), self.now());
        let cohort = self.estates.grace.cohort_of(origin);
        self.estates.grace.join(cohort, key, now, origin.is_read);
        self.expire(cohort);
    }

    /// Ends the periods that are over. Nodes that have gone by themselves leave the queue too.
    fn expire(&mut self, number: usize) {
        while let Some(&(key, queued)) = self.estates.grace.cohorts[number].queue.front() {
            let is_spared = self.is_live(key) && self.nodes[key.id].has(flag::SPARED);
            let grace = &mut self.estates.grace;
            let cohort = &mut grace.cohorts[number];
            let (count, period) = (cohort.count, cohort.period.get());
            if is_spared && count - queued < period {
                return;
            }
            cohort.queue.pop_front();
            let member = &grace.members[key.id as usize];
            if !is_spared || member.cohort != number {
                continue;
            }
            if count - member.last_used.get() < period {
                cohort.queue.push_back((key, count));
            } else {
                self.nodes[key.id].flags &= !flag::SPARED;
                self.unclaim(key.id);
            }
        }
    }

    /// Starts the period of a spared node afresh.
    #[cold]
    pub(in crate::kernel) fn note_late_use(&self, id: Id) {
        // A look at the model must not keep a node alive.
        if self.observers.is_busy() {
            return;
        }
        let member = &self.estates.grace.members[id as usize];
        let cohort = &self.estates.grace.cohorts[member.cohort];
        let idle = cohort.count - member.last_used.replace(cohort.count);
        cohort.period.set(cohort.period.get().max(idle * MARGIN));
    }
}
