//! The choices of a plan, each of which builds on those before it.

use std::collections::{BTreeSet, HashMap};

use super::{LocalPlan, Mode, Presence, SegmentPlan};
use crate::graph::Segment;
use crate::graph::flow::{Event, Flow};
use crate::liveness::{Exit, Facts, Fate};
use crate::resolve::locals::{Local, Locals, Origin, Use, UseKind};

/// With no more locals in scope than this, they are dropped in order even by a panic. The guards
/// for that would make a long function's code grow with the square of its length.
const FEW_LOCALS: usize = 12;

fn presence(local: &Local, is_live: bool, fate: Fate) -> Presence {
    match fate {
        _ if is_live => Presence::Live,
        _ if local.is_copy => Presence::Absent,
        Fate::CAPTURED => Presence::Captured,
        _ if fate.is_within(Fate::THERE, Fate::CAPTURED) => Presence::Idle,
        _ if [Fate::THERE, Fate::PROBED, Fate::CAPTURED]
            .iter()
            .any(|&it| fate.may_be(it)) =>
        {
            Presence::Unknown
        }
        _ => Presence::Absent,
    }
}

/// Whether a use compiles, and fails to compile, through a view as it does on the local.
fn can_use_view(usage: &Use, local: &Local, is_last: bool) -> bool {
    // A method of unknown name seldom writes to a local that is not `mut`, and is refused if it does.
    let is_allowed =
        !usage.may_write || local.mutability.is_some() || usage.kind == UseKind::Receiver;
    let leaves_it = matches!(
        usage.kind,
        UseKind::Borrow
            | UseKind::Overwrite
            | UseKind::Scrutinee(_)
            | UseKind::Read
            | UseKind::Receiver
    );
    // What a last use does is only a guess.
    is_allowed && leaves_it && !is_last
}

pub fn choose(
    locals: &Locals,
    segments: &[Segment],
    flow: &Flow,
    facts: &Facts,
) -> (Vec<LocalPlan>, Vec<SegmentPlan>) {
    let segment_plan = |&returns| SegmentPlan {
        returns,
        ..SegmentPlan::default()
    };
    let mut planner = Planner {
        locals,
        segments,
        facts,
        local_plans: locals.all.iter().map(|_| LocalPlan::default()).collect(),
        segment_plans: flow.returns.iter().map(segment_plan).collect(),
    };
    planner.note_events(flow);
    planner.note_refills(flow);
    planner.choose_modes();
    planner.flag_parted(flow);
    planner.place_guards(flow);
    planner.list_saves();
    planner.find_leftovers();
    planner.find_decisive_uses();
    planner.find_shown();
    (planner.local_plans, planner.segment_plans)
}

struct Planner<'a> {
    locals: &'a Locals,
    segments: &'a [Segment],
    facts: &'a Facts,
    local_plans: Vec<LocalPlan>,
    segment_plans: Vec<SegmentPlan>,
}

impl Planner<'_> {
    fn at_entry(&self, segment: usize, local: usize) -> Presence {
        let (live, fates) = (&self.facts.live[segment], &self.facts.fates[segment]);
        match presence(&self.locals.all[local], live.has(local), fates.get(local)) {
            Presence::Captured | Presence::Idle if fates.get(local).may_be(Fate::CAPTURED) => {
                Presence::Unknown
            }
            other => other,
        }
    }

    /// The locals that a segment holds and that are in scope at an exit, innermost first.
    fn at_exit(&self, exit: &Exit) -> Vec<(usize, Presence)> {
        let held = self.segment_plans[exit.from].locals.keys().rev().copied();
        let in_scope = held.filter(|it| self.segments[exit.to].has_in_scope(*it));
        in_scope
            .map(|it| {
                (
                    it,
                    presence(
                        &self.locals.all[it],
                        self.facts.live[exit.to].has(it),
                        exit.fates.get(it),
                    ),
                )
            })
            .collect()
    }

    fn note_events(&mut self, flow: &Flow) {
        for (segment, event) in flow.events() {
            match event {
                Event::Use(number) => self.note_use(segment, number),
                Event::Bind(binding) => {
                    for &local in &self.locals.bindings[binding].locals {
                        self.local_plans[local].home = segment;
                        let held = &mut self.segment_plans[segment].locals;
                        held.insert(local, (Mode::Native, Presence::Absent));
                    }
                }
                Event::Exit(_) => {}
            }
        }
    }

    fn note_use(&mut self, segment: usize, number: usize) {
        let (usage, is_last) = (&self.locals.uses[number], self.facts.is_last[number]);
        for &local in usage.local.iter().chain(&usage.lenders) {
            let (plan, is_named) = (&mut self.local_plans[local], usage.local == Some(local));
            let first = plan.used_in.entry(segment).or_insert(number);
            *first = number.min(*first);
            plan.is_assigned |= usage.kind == UseKind::Assign;
            if !(is_named && can_use_view(usage, &self.locals.all[local], is_last)) {
                plan.handled_in.insert(segment);
            }
            if usage.may_write && (is_named || matches!(usage.kind, UseKind::Macro { .. })) {
                plan.written_in.insert(segment);
            }
        }
    }

    /// A field may be moved out and filled again, which a view does not allow.
    fn note_refills(&mut self, flow: &Flow) {
        let (mut overwritten, mut read) = (BTreeSet::new(), BTreeSet::new());
        for (segment, number) in flow.uses() {
            let usage = &self.locals.uses[number];
            let used = usage
                .local
                .iter()
                .chain(&usage.lenders)
                .map(|&it| (it, segment));
            if usage.kind == UseKind::Overwrite {
                overwritten.extend(used);
            } else if usage.kind.is_ambiguous() {
                read.extend(used);
            }
        }
        for &(local, segment) in overwritten.intersection(&read) {
            self.local_plans[local].handled_in.insert(segment);
        }
    }

    fn flag(&mut self, segment: usize, local: usize) {
        if let Some((mode, _)) = self.segment_plans[segment].locals.get_mut(&local) {
            *mode = Mode::Flagged;
        }
    }

    fn choose_modes(&mut self) {
        for local in 0..self.local_plans.len() {
            for segment in self.local_plans[local].used_in.clone().into_keys() {
                if self.segments[segment].has_in_scope(local) {
                    let entry = self.at_entry(segment, local);
                    let is_handled = self.locals.all[local].is_copy
                        || self.local_plans[local].handled_in.contains(&segment);
                    let mode = match entry {
                        Presence::Live if !is_handled => Mode::InPlace,
                        Presence::Unknown => Mode::Flagged,
                        _ => Mode::Native,
                    };
                    self.segment_plans[segment]
                        .locals
                        .insert(local, (mode, entry));
                    self.local_plans[local].has_witness |= entry == Presence::Absent;
                }
            }
        }
        for exit in &self.facts.exits {
            for (local, presence) in self.at_exit(exit) {
                if presence == Presence::Unknown {
                    self.flag(exit.from, local);
                }
            }
        }
    }

    /// Flags the locals from which a field may be moved before an exit.
    fn flag_parted(&mut self, flow: &Flow) {
        for (segment, number) in flow.uses() {
            if let Some(local) = self.locals.uses[number].local
                && self.facts.ends_part[number]
            {
                self.flag(segment, local);
            }
        }
    }

    /// Whatever stays in the frame unguarded is dropped with it, in order, after all the rest.
    fn place_guards(&mut self, flow: &Flow) {
        for (number, segment) in self.segments.iter().enumerate() {
            let keeps_order = flow.returns[number] || segment.scope.len() <= FEW_LOCALS;
            let mut follows_local = false;
            for restore in &segment.restores {
                for &local in &restore.locals {
                    if self.locals.all[local].is_copy {
                        continue;
                    }
                    if self.segment_plans[number].locals.contains_key(&local) {
                        follows_local = true;
                    } else if restore.ends || (follows_local && keeps_order) {
                        let entry = self.at_entry(number, local);
                        if entry != Presence::Absent {
                            self.segment_plans[number]
                                .locals
                                .insert(local, (Mode::Guarded, entry));
                        }
                    }
                }
            }
        }
    }

    fn list_saves(&mut self) {
        for &parameter in &self.locals.bindings[0].locals {
            self.local_plans[parameter].has_slot = true;
        }
        for exit in &self.facts.exits {
            let saves = self.at_exit(exit);
            for &(local, presence) in &saves {
                self.local_plans[local].has_slot |= presence != Presence::Absent;
            }
            self.segment_plans[exit.from].exits.insert(exit.to, saves);
        }
    }

    fn find_leftovers(&mut self) {
        for (plan, local) in self.local_plans.iter_mut().zip(&self.locals.all) {
            // A closure's traits are not known until the whole function has been checked.
            plan.is_leftover = plan.has_slot
                && !local.is_parameter
                && !matches!(local.origin, Origin::Closure { is_move: true, .. });
        }
        for (&local, &(mode, entry)) in self.segment_plans.iter().flat_map(|it| &it.locals) {
            self.local_plans[local].is_leftover &=
                mode == Mode::Guarded || entry == Presence::Absent;
        }
    }

    fn find_decisive_uses(&mut self) {
        let mut probes = HashMap::<usize, Vec<usize>>::new();
        for (number, usage) in self.locals.uses.iter().enumerate() {
            if let Some(local) = usage
                .local
                .filter(|_| self.facts.is_last[number] && usage.kind.is_ambiguous())
            {
                probes.entry(local).or_default().push(number);
            }
        }
        for (local, uses) in probes {
            let plan = &self.local_plans[local];
            let mut exits = self.facts.exits.iter().filter(|it| it.from == plan.home);
            let is_kept = exits.any(|it| {
                self.segments[it.to].has_in_scope(local) && it.fates.get(local).may_be(Fate::THERE)
            });
            if plan.is_leftover
                && !is_kept
                && plan.used_in.keys().eq([&plan.home])
                && let [only] = uses[..]
            {
                self.local_plans[local].decisive_use = Some(only);
            }
        }
    }

    fn find_shown(&mut self) {
        for (number, segment) in self.segments.iter().enumerate() {
            for &it in &segment.scope {
                let local = &self.locals.all[it];
                let is_unchanged =
                    local.is_fixed_parameter() || (local.is_parameter && number == 0);
                if is_unchanged || self.at_entry(number, it) != Presence::Absent {
                    let shown_in = &mut self.local_plans[it].shown_in;
                    match shown_in.last_mut().filter(|last| last.end == number) {
                        Some(last) => last.end += 1,
                        None => shown_in.push(number..number + 1),
                    }
                }
            }
        }
    }
}
