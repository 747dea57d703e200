//! Decides how each local is held in each segment, and what is saved of it at each exit.

mod planner;
mod refusals;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use syn::Result;

use crate::graph::Segment;
use crate::graph::flow::Flow;
use crate::liveness::Facts;
use crate::resolve::locals::Locals;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// An ordinary local, taken from its slot and put back. rustc follows its moves.
    Native,
    /// In a slot of its own, which is rustc's drop flag made visible. Its name is a view of that.
    Flagged,
    /// As `Flagged`, but in its slot of the frame, so that a large local is not copied.
    InPlace,
    /// It stays in the frame unseen, and a guard drops it in its turn.
    Guarded,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// It is used later.
    Live,
    /// It only waits to be dropped.
    Idle,
    /// The same, unless it is a pointer, which a closure has then taken.
    Captured,
    /// It has moved on some paths, or for some types.
    Unknown,
    Absent,
}

/// What holds for a local in all segments.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct LocalPlan {
    /// The segment that declares it.
    pub home: usize,
    pub has_slot: bool,
    /// Nothing but its drop comes after a yield, so its type decides whether it is saved at all.
    pub is_leftover: bool,
    /// The one use that decides whether anything is left of a leftover.
    pub decisive_use: Option<usize>,
    /// It is declared again without a value, so its type must be carried there.
    pub has_witness: bool,
    pub is_assigned: bool,
    /// The segments that use it, each with its first use there.
    pub used_in: BTreeMap<usize, usize>,
    /// The segments with a use that needs it to be an ordinary local.
    pub handled_in: BTreeSet<usize>,
    pub written_in: BTreeSet<usize>,
    /// The segments at whose entry it is in scope, and its slot has no stale copy.
    pub shown_in: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct SegmentPlan {
    /// The locals that the segment declares or restores, with what they hold at its entry.
    pub locals: BTreeMap<usize, (Mode, Presence)>,
    /// By the segment that an exit leads to: what is to be saved there, innermost first.
    pub exits: HashMap<usize, Vec<(usize, Presence)>>,
    pub returns: bool,
}

pub struct Plan {
    pub locals: Vec<LocalPlan>,
    pub segments: Vec<SegmentPlan>,
    /// The borrows that would have to outlast their segment.
    pub long_loans: BTreeSet<usize>,
    pub is_last: Vec<bool>,
    pub ends_part: Vec<bool>,
    pub starts_live: Vec<bool>,
}

pub fn plan(locals: &Locals, segments: &[Segment], flow: &Flow, facts: Facts) -> Result<Plan> {
    let (local_plans, segment_plans) = planner::choose(locals, segments, flow, &facts);
    let long_loans = refusals::check(locals, segments, &facts, &local_plans)?;
    Ok(Plan {
        locals: local_plans,
        segments: segment_plans,
        long_loans,
        is_last: facts.is_last,
        ends_part: facts.ends_part,
        starts_live: facts.starts_live,
    })
}
