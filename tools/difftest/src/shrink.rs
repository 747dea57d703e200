//! Cuts a failing body down while it fails in the same way.
//!
//! Compiling is the cost, so each round tries many edits in one crate and then applies together as
//! many as it can of those that worked. An edit that breaks the twin is simply not taken.

use std::collections::HashSet;
use std::io::Result;

use crate::batch::{Fault, judge};
use crate::toolchain::Toolchain;
use crate::tree::{Body, Grip, Kind, Node, Part, Side};

const EDITS_PER_ROUND: usize = 24;

/// Replaces the node that is reached by these positions among parts.
struct Edit {
    path: Vec<usize>,
    replacement: Node,
    saving: usize,
    /// The text before and after, by which it is known again in a later round.
    key: (String, String),
}

/// # Errors
/// As [`judge`].
pub fn shrink(toolchain: &Toolchain, mut body: Body, mut fault: Fault) -> Result<(Body, Fault)> {
    let (mut tried, mut has_shrunk) = (HashSet::new(), false);
    loop {
        let mut edits = Vec::new();
        collect(&body.function, &mut Vec::new(), &mut edits);
        edits.retain(|it| !tried.contains(&(it.path.clone(), it.key.clone())));
        edits.sort_by_key(|it| std::cmp::Reverse(it.saving));
        edits.truncate(EDITS_PER_ROUND);
        if edits.is_empty() {
            // What failed may work now that other things have gone.
            if !std::mem::take(&mut has_shrunk) {
                return Ok((body, fault));
            }
            tried.clear();
            continue;
        }
        let singles: Vec<_> = edits.iter().map(|it| apply(&body, it)).collect();
        let (mut steps, mut taken) = (Vec::new(), Vec::<Vec<usize>>::new());
        let mut best = None;
        for (edit, outcome) in edits.iter().zip(still_failing(toolchain, singles, &fault)?) {
            let overlaps =
                |it: &Vec<usize>| it.starts_with(&edit.path) || edit.path.starts_with(it);
            if outcome.is_none() {
                tried.insert((edit.path.clone(), edit.key.clone()));
            } else if !taken.iter().any(overlaps) {
                steps.push(apply(steps.last().unwrap_or(&body), edit));
                taken.push(edit.path.clone());
                best = best.or(outcome);
            }
        }
        let combined = still_failing(toolchain, steps.into_iter().skip(1).collect(), &fault)?;
        if let Some(smaller) = combined.into_iter().flatten().next_back().or(best) {
            ((body, fault), has_shrunk) = (smaller, true);
        }
    }
}

fn still_failing(
    toolchain: &Toolchain,
    bodies: Vec<Body>,
    wanted: &Fault,
) -> Result<Vec<Option<(Body, Fault)>>> {
    let verdicts = judge(toolchain, &bodies)?;
    let is_same = |it: &Fault| (it.blame, &it.summary) == (wanted.blame, &wanted.summary);
    let faults = verdicts.into_iter().map(|it| it.err().filter(is_same));
    Ok(bodies
        .into_iter()
        .zip(faults)
        .map(|(body, fault)| Some((body, fault?)))
        .collect())
}

fn collect(parent: &Node, path: &mut Vec<usize>, edits: &mut Vec<Edit>) {
    for (position, part) in parent.parts.iter().enumerate() {
        let Part::Child(node, _) = part else { continue };
        path.push(position);
        let (before, mut replacements) = (node.print(Side::Process), Vec::new());
        match node.kind {
            Kind::Fixed => {}
            // The parent is the same statement, and has been tried.
            Kind::Statement if parent.kind == Kind::Statement && parent.parts.len() <= 2 => {}
            Kind::Value(crate::generate::Type::Unit) if parent.kind == Kind::Statement => {}
            Kind::Value(ty) => {
                replacements.push(ty.simplest());
                nearest(node, &|it| it.kind == node.kind, &mut replacements);
            }
            Kind::Statement => replacements = simpler_statements(node),
        }
        for replacement in replacements {
            let after = replacement.print(Side::Process);
            let size = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
            if size(&after) < size(&before) {
                let (path, saving) = (path.clone(), size(&before) - size(&after));
                edits.push(Edit {
                    path,
                    replacement,
                    saving,
                    key: (before.clone(), after),
                });
            }
        }
        collect(node, path, edits);
        path.pop();
    }
}

/// Nothing, the statements inside it, or one of its values alone.
fn simpler_statements(node: &Node) -> Vec<Node> {
    let empty = || Node::new(Kind::Statement, Grip::Loose);
    let (mut inner, mut values) = (Vec::new(), Vec::new());
    for own in node.children() {
        nearest(own, &|it| it.kind == Kind::Statement, &mut inner);
        nearest(own, &|it| matches!(it.kind, Kind::Value(_)), &mut values);
    }
    let alone = |value| empty().child(empty().child(value).text(";")).text("\n");
    let all = inner.into_iter().fold(empty(), Node::child);
    [empty(), all]
        .into_iter()
        .chain(values.into_iter().map(alone))
        .collect()
}

/// The outermost descendants that pass a test.
fn nearest(node: &Node, test: &dyn Fn(&Node) -> bool, found: &mut Vec<Node>) {
    for child in node.children() {
        if test(child) {
            found.push(child.clone());
        } else {
            nearest(child, test, found);
        }
    }
}

fn apply(body: &Body, edit: &Edit) -> Body {
    let mut body = body.clone();
    let mut node = &mut body.function;
    for &position in &edit.path {
        let Part::Child(child, _) = &mut node.parts[position] else {
            unreachable!("a path leads through children")
        };
        node = child;
    }
    *node = edit.replacement.clone();
    body
}
