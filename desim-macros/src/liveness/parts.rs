//! Liveness of single fields: finds where one may be moved out while the others are still needed.

use std::collections::{HashMap, HashSet};

use super::table::{Fate, Table};
use crate::graph::Segment;
use crate::graph::flow::{Event, Flow};
use crate::resolve::locals::{Locals, Use, UseKind};

/// For each local, the fields that some use may move, each with a number.
type Parts<'a> = HashMap<usize, Vec<(&'a [String], usize)>>;

fn may_move_part(usage: &Use) -> bool {
    matches!(usage.kind, UseKind::Read | UseKind::Pattern)
        && usage.path.is_only_fields
        && !usage.path.fields.is_empty()
}

/// For each use, whether it is the last of its field and comes before an exit in the local's scope.
pub fn last_uses(flow: &Flow, order: &[usize], segments: &[Segment], locals: &Locals) -> Vec<bool> {
    let (mut parts, mut count) = (Parts::new(), 0);
    for usage in locals.uses.iter().filter(|it| may_move_part(it)) {
        if let Some(local) = usage.local.filter(|&it| !locals.all[it].is_copy) {
            let known = parts.entry(local).or_default();
            if known.iter().all(|it| it.0 != usage.path.fields) {
                known.push((&usage.path.fields, count));
                count += 1;
            }
        }
    }
    let mut is_last = vec![false; locals.uses.len()];
    let mut live = vec![Table::new(count); flow.blocks.len()];
    let mut has_changed = count > 0;
    while std::mem::take(&mut has_changed) {
        for &block in order.iter().rev() {
            let mut now = Table::new(count);
            for &successor in &flow.blocks[block].successors {
                now.merge(&live[successor]);
            }
            for &event in flow.blocks[block].events.iter().rev() {
                look_back(event, locals, &parts, &mut now, &mut is_last);
            }
            has_changed |= live[block].merge(&now);
        }
    }
    for (number, block) in flow.blocks.iter().enumerate() {
        for event in &block.events {
            if let Event::Use(usage) = *event
                && let Some(local) = locals.uses[usage].local.filter(|_| is_last[usage])
            {
                is_last[usage] = reaches_exit(flow, number, |to| segments[to].has_in_scope(local));
            }
        }
    }
    is_last
}

fn look_back(event: Event, locals: &Locals, parts: &Parts, live: &mut Table, is_last: &mut [bool]) {
    let of = |local: &usize| parts.get(local).into_iter().flatten();
    match event {
        Event::Use(number) => {
            let usage = &locals.uses[number];
            let is_new_value = matches!(usage.kind, UseKind::Assign | UseKind::Refill);
            for &(fields, part) in usage.local.iter().flat_map(of) {
                if may_move_part(usage) && fields == usage.path.fields {
                    is_last[number] = !live.has(part);
                }
                if is_new_value {
                    live.set(part, Fate::default());
                } else if fields
                    .iter()
                    .zip(&usage.path.fields)
                    .all(|(mine, used)| mine == used)
                {
                    live.set(part, Fate::THERE);
                }
            }
            usage
                .lenders
                .iter()
                .flat_map(of)
                .for_each(|it| live.set(it.1, Fate::THERE));
        }
        Event::Bind(binding) => {
            locals.bindings[binding]
                .locals
                .iter()
                .flat_map(of)
                .for_each(|it| live.set(it.1, Fate::default()));
        }
        Event::Exit(_) => {}
    }
}

fn reaches_exit(flow: &Flow, start: usize, counts: impl Fn(usize) -> bool) -> bool {
    let (mut stack, mut seen) = (vec![start], HashSet::new());
    while let Some(block) = stack.pop() {
        match flow.blocks[block].events.last() {
            Some(&Event::Exit(to)) if counts(to) => return true,
            Some(Event::Exit(_)) => {}
            _ => stack.extend(
                flow.blocks[block]
                    .successors
                    .iter()
                    .filter(|&&it| seen.insert(it)),
            ),
        }
    }
    false
}
