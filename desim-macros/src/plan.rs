//! Decides how each local is held in each segment, and what is saved of it at each exit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use syn::{Error, Result};

use crate::graph::flow::{Event, Flow};
use crate::graph::{Entry, Segment};
use crate::liveness::{Facts, Fate};
use crate::resolve::locals::{Local, Locals, Origin, Use, UseKind};
use crate::syntax::errors::Errors;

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
    Unknown,
    Absent,
}

/// What holds for a local in all segments.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Keeping {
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
pub struct Stage {
    /// The locals that the segment declares or restores, with what they hold at its entry.
    pub locals: BTreeMap<usize, (Mode, Presence)>,
    /// By the segment that an exit leads to: what is to be saved there, innermost first.
    pub exits: HashMap<usize, Vec<(usize, Presence)>>,
    pub returns: bool,
}

pub struct Plan {
    pub locals: Vec<Keeping>,
    pub stages: Vec<Stage>,
    /// The borrows that would have to outlast their segment.
    pub long_loans: BTreeSet<usize>,
    pub is_last: Vec<bool>,
    pub ends_part: Vec<bool>,
    pub starts_live: Vec<bool>,
}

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

pub fn plan(locals: &Locals, segments: &[Segment], flow: &Flow, facts: Facts) -> Result<Plan> {
    let mut planner = Planner {
        locals,
        segments,
        facts: &facts,
        keepings: locals.all.iter().map(|_| Keeping::default()).collect(),
        stages: flow
            .returns
            .iter()
            .map(|&returns| Stage {
                returns,
                ..Stage::default()
            })
            .collect(),
    };
    planner.note_events(flow);
    planner.choose_modes();
    planner.flag_parted(flow);
    planner.place_guards(flow);
    planner.list_saves();
    planner.find_leftovers();
    planner.find_shown();
    let long_loans = planner.check()?;
    let Planner {
        keepings, stages, ..
    } = planner;
    Ok(Plan {
        locals: keepings,
        stages,
        long_loans,
        is_last: facts.is_last,
        ends_part: facts.ends_part,
        starts_live: facts.starts_live,
    })
}

struct Planner<'a> {
    locals: &'a Locals,
    segments: &'a [Segment],
    facts: &'a Facts,
    keepings: Vec<Keeping>,
    stages: Vec<Stage>,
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
    fn at_exit(&self, exit: &crate::liveness::Exit) -> Vec<(usize, Presence)> {
        let held = self.stages[exit.from].locals.keys().rev().copied();
        let in_scope = held.filter(|it| self.segments[exit.to].scope.binary_search(it).is_ok());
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
        let (mut overwritten, mut read) = (BTreeSet::new(), BTreeSet::new());
        for block in &flow.blocks {
            let segment = block.segment;
            for event in &block.events {
                match *event {
                    Event::Use(number) => {
                        let usage = &self.locals.uses[number];
                        for &local in usage.local.iter().chain(&usage.lenders) {
                            let keeping = &mut self.keepings[local];
                            let is_macro = matches!(usage.kind, UseKind::Macro { .. });
                            keeping
                                .used_in
                                .entry(segment)
                                .and_modify(|it| *it = number.min(*it))
                                .or_insert(number);
                            if usage.local != Some(local)
                                || !can_use_view(
                                    usage,
                                    &self.locals.all[local],
                                    self.facts.is_last[number],
                                )
                            {
                                keeping.handled_in.insert(segment);
                            }
                            overwritten.extend(
                                (usage.kind == UseKind::Overwrite).then_some((local, segment)),
                            );
                            read.extend(usage.kind.is_ambiguous().then_some((local, segment)));
                            keeping.is_assigned |= usage.kind == UseKind::Assign;
                            keeping.written_in.extend(
                                (usage.may_write && (is_macro || usage.local == Some(local)))
                                    .then_some(segment),
                            );
                        }
                    }
                    Event::Bind(binding) => {
                        for &local in &self.locals.bindings[binding].locals {
                            self.keepings[local].home = segment;
                            self.stages[segment]
                                .locals
                                .insert(local, (Mode::Native, Presence::Absent));
                        }
                    }
                    Event::Exit(_) => {}
                }
            }
        }
        // A field may be moved out and filled again.
        for &(local, segment) in overwritten.intersection(&read) {
            self.keepings[local].handled_in.insert(segment);
        }
    }

    fn choose_modes(&mut self) {
        for local in 0..self.keepings.len() {
            for segment in self.keepings[local].used_in.clone().into_keys() {
                if self.segments[segment].scope.binary_search(&local).is_ok() {
                    let entry = self.at_entry(segment, local);
                    let is_handled = self.locals.all[local].is_copy
                        || self.keepings[local].handled_in.contains(&segment);
                    let mode = match entry {
                        Presence::Live if !is_handled => Mode::InPlace,
                        Presence::Unknown => Mode::Flagged,
                        _ => Mode::Native,
                    };
                    self.stages[segment].locals.insert(local, (mode, entry));
                    self.keepings[local].has_witness |= entry == Presence::Absent;
                }
            }
        }
        for exit in &self.facts.exits {
            for (local, _) in self
                .at_exit(exit)
                .into_iter()
                .filter(|it| it.1 == Presence::Unknown)
            {
                self.stages[exit.from]
                    .locals
                    .entry(local)
                    .and_modify(|it| it.0 = Mode::Flagged);
            }
        }
    }

    /// Flags the locals from which a field may be moved before an exit.
    fn flag_parted(&mut self, flow: &Flow) {
        for block in &flow.blocks {
            for event in &block.events {
                if let Event::Use(number) = *event
                    && let Some(local) = self.locals.uses[number]
                        .local
                        .filter(|_| self.facts.ends_part[number])
                {
                    self.stages[block.segment]
                        .locals
                        .entry(local)
                        .and_modify(|it| it.0 = Mode::Flagged);
                }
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
                    if self.stages[number].locals.contains_key(&local) {
                        follows_local = true;
                    } else if restore.ends || (follows_local && keeps_order) {
                        let entry = self.at_entry(number, local);
                        if entry != Presence::Absent {
                            self.stages[number]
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
            self.keepings[parameter].has_slot = true;
        }
        for exit in &self.facts.exits {
            let saves = self.at_exit(exit);
            for &(local, presence) in &saves {
                self.keepings[local].has_slot |= presence != Presence::Absent;
            }
            self.stages[exit.from].exits.insert(exit.to, saves);
        }
    }

    fn find_leftovers(&mut self) {
        for (keeping, local) in self.keepings.iter_mut().zip(&self.locals.all) {
            // A closure's traits are not known until the whole function has been checked.
            keeping.is_leftover = keeping.has_slot
                && !local.is_parameter
                && !matches!(local.origin, Origin::Closure { is_move: true, .. });
        }
        for (&local, &(mode, entry)) in self.stages.iter().flat_map(|it| &it.locals) {
            self.keepings[local].is_leftover &= mode == Mode::Guarded || entry == Presence::Absent;
        }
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
            let keeping = &self.keepings[local];
            let mut exits = self.facts.exits.iter().filter(|it| it.from == keeping.home);
            let is_kept = exits.any(|it| {
                self.segments[it.to].scope.binary_search(&local).is_ok()
                    && it.fates.get(local).may_be(Fate::THERE)
            });
            if keeping.is_leftover
                && !is_kept
                && keeping.used_in.keys().eq([&keeping.home])
                && let [only] = uses[..]
            {
                self.keepings[local].decisive_use = Some(only);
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
                    let shown_in = &mut self.keepings[it].shown_in;
                    match shown_in.last_mut().filter(|last| last.end == number) {
                        Some(last) => last.end += 1,
                        None => shown_in.push(number..number + 1),
                    }
                }
            }
        }
    }

    /// Refuses what cannot cross a yield, and returns the borrows that only types can acquit.
    fn check(&self) -> Result<BTreeSet<usize>> {
        let (mut errors, mut long_loans) = (Errors::default(), BTreeSet::new());
        for (number, local) in self.locals.all.iter().enumerate() {
            let mut crossings = self
                .segments
                .iter()
                .zip(&self.facts.live)
                .filter(|it| it.1.has(number))
                .map(|it| it.0.entry);
            let name = &local.name;
            match local.origin {
                Origin::Timeout
                    if !local.is_generated()
                        && crossings.any(|it| matches!(it, Entry::Resume(_))) =>
                {
                    let message = format!(
                        "`{name}` is kept across a yield, but a `timeout` starts only when it is yielded; for one \
                         that starts here, write `env.timer(delay)`"
                    );
                    errors.at(name, message);
                }
                Origin::Closure {
                    borrow: Some(span), ..
                } if crossings.next().is_some() => {
                    let message = "this closure borrows, and is used after a yield; write `move` before it, and \
                                   give it `env` as a parameter if it needs that";
                    errors.add(Error::new(span, message));
                }
                Origin::Lent(Some(loan)) if crossings.next().is_some() => {
                    _ = long_loans.insert(loan);
                }
                _ => {}
            }
        }
        for usage in self
            .facts
            .reassignments
            .iter()
            .map(|&it| &self.locals.uses[it])
        {
            // Within its first segment, rustc sees this for itself.
            let is_hidden = |it: usize| {
                self.keepings[it].has_witness && self.locals.all[it].mutability.is_none()
            };
            if usage
                .local
                .is_some_and(|it| is_hidden(it) && !self.locals.all[it].is_generated())
            {
                let name = &usage.name;
                errors.at(name, format!("cannot assign twice to immutable variable `{name}`; declare it with `let mut`"));
            }
        }
        errors.finish().map(|()| long_loans)
    }
}
