//! Two analyses of the graph: which locals are used later, and which still hold a value.

mod parts;
mod table;

pub use self::table::Fate;
use self::table::Table;
use crate::graph::Segment;
use crate::graph::flow::{Event, Flow};
use crate::resolve::locals::{Locals, UseKind};

pub struct Exit {
    pub from: usize,
    pub to: usize,
    pub fates: Table,
}

pub struct Facts {
    /// For each block, and so for each segment, the locals that are used later.
    pub live: Vec<Table>,
    /// For each block, and so for each segment, the fates at its start.
    pub fates: Vec<Table>,
    pub exits: Vec<Exit>,
    /// For each use, whether the value that it leaves is never used again.
    pub is_last: Vec<bool>,
    /// The same for the field that a use reads, if an exit follows in the local's scope.
    pub ends_part: Vec<bool>,
    /// For each local, whether the value that it is declared with is ever used.
    pub starts_live: Vec<bool>,
    /// The assignments to locals that have had a value on every path.
    pub reassignments: Vec<usize>,
}

pub fn analyse(flow: &Flow, segments: &[Segment], locals: &Locals) -> Facts {
    let order = reverse_postorder(flow);
    let tables = vec![Table::new(locals.all.len()); flow.blocks.len()];
    let mut facts = Facts {
        live: tables.clone(),
        fates: tables,
        exits: Vec::new(),
        is_last: vec![false; locals.uses.len()],
        ends_part: parts::last_uses(flow, &order, segments, locals),
        starts_live: vec![false; locals.all.len()],
        reassignments: Vec::new(),
    };
    while order.iter().rev().fold(false, |changed, &it| {
        facts.look_back(flow, locals, it) | changed
    }) {}
    for &parameter in &locals.bindings[0].locals {
        facts.fates[0].set(parameter, Fate::THERE);
    }
    loop {
        facts.exits.clear();
        facts.reassignments.clear();
        if !order.iter().fold(false, |changed, &it| {
            facts.look_ahead(flow, locals, it) | changed
        }) {
            return facts;
        }
    }
}

/// All blocks, each before its successors but for loops, so that few passes are needed.
fn reverse_postorder(flow: &Flow) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; flow.blocks.len()]);
    let mut stack: Vec<_> = (0..flow.blocks.len()).rev().map(|it| (it, false)).collect();
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            stack.push((block, true));
            stack.extend(flow.blocks[block].successors.iter().map(|&it| (it, false)));
        }
    }
    order.reverse();
    order
}

impl Facts {
    fn look_back(&mut self, flow: &Flow, locals: &Locals, block: usize) -> bool {
        let mut live = Table::new(locals.all.len());
        for &successor in &flow.blocks[block].successors {
            live.merge(&self.live[successor]);
        }
        for event in flow.blocks[block].events.iter().rev() {
            match *event {
                Event::Use(number) => {
                    let usage = &locals.uses[number];
                    usage
                        .lenders
                        .iter()
                        .for_each(|&it| live.set(it, Fate::THERE));
                    if let Some(local) = usage.local {
                        self.is_last[number] = !live.has(local);
                        live.set(
                            local,
                            if matches!(usage.kind, UseKind::Assign | UseKind::Refill) {
                                Fate::default()
                            } else {
                                Fate::THERE
                            },
                        );
                    }
                }
                Event::Bind(binding) => {
                    for &local in &locals.bindings[binding].locals {
                        self.starts_live[local] = live.has(local);
                        live.set(local, Fate::default());
                    }
                }
                Event::Exit(_) => {}
            }
        }
        self.live[block].merge(&live)
    }

    fn look_ahead(&mut self, flow: &Flow, locals: &Locals, block: usize) -> bool {
        let mut fates = self.fates[block].clone();
        for event in &flow.blocks[block].events {
            match *event {
                Event::Use(number) => {
                    let usage = &locals.uses[number];
                    let Some(local) = usage.local else { continue };
                    if usage.kind == UseKind::Assign
                        && fates.has(local)
                        && !fates.get(local).may_be(Fate::UNSET)
                    {
                        self.reassignments.push(number);
                    }
                    let fate = match &usage.kind {
                        kind if self.is_last[number] && kind.consumes() => Fate::GONE,
                        kind if self.is_last[number] && kind.is_ambiguous() => Fate::PROBED,
                        UseKind::Capture(it)
                            if self.is_last[number] && it.is_move && it.reads_fields =>
                        {
                            Fate::CAPTURED
                        }
                        _ => Fate::THERE,
                    };
                    fates.set(local, fate);
                }
                Event::Bind(binding) => {
                    for &local in &locals.bindings[binding].locals {
                        fates.set(
                            local,
                            if locals.all[local].is_deferred {
                                Fate::UNSET
                            } else {
                                Fate::THERE
                            },
                        );
                    }
                }
                Event::Exit(to) => {
                    fates.assume_there(&self.live[to]);
                    self.exits.push(Exit {
                        from: flow.blocks[block].segment,
                        to,
                        fates: fates.clone(),
                    });
                }
            }
        }
        let successors = flow.blocks[block].successors.iter();
        successors.fold(false, |changed, &it| self.fates[it].merge(&fates) | changed)
    }
}
