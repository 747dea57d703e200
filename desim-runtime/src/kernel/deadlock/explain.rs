//! A deadlock in words.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::search::Search;
use crate::kernel::env::Env;
use crate::kernel::error::{ErrorKind, SimError};
use crate::kernel::node::Role;
use crate::kernel::schedule::Id;

/// The message has a line for at most this many processes, and names as many holds in each.
const SHOWN: usize = 20;

pub(super) fn explain(env: &Env, search: &Search) -> Option<SimError> {
    let knot = knot(env, search)?;
    let message = fmt::from_fn(|f| {
        match knot.len() {
            1 => write!(f, "deadlock: a process waits for itself")?,
            count => write!(f, "deadlock: {count} processes wait for each other")?,
        }
        for &process in knot.iter().take(SHOWN) {
            let view = env.view(process);
            let mut holds = view.holds();
            if holds.len() > SHOWN {
                let rest = holds.drain(SHOWN..).len();
                holds.push(format!("{rest} more"));
            }
            write!(f, "\n    {} ", view.name())?;
            if !holds.is_empty() {
                write!(f, "holds {}, and ", holds.join(", "))?;
            }
            write!(f, "waits for {}", view.waits_for())?;
            let mut ahead = None;
            search.obstacle(env, process, |id, is_ahead| {
                ahead = ahead.or(is_ahead.then_some(id));
            });
            if let Some(ahead) = ahead {
                write!(f, " behind {}", env.identity(ahead))?;
            }
            if let Some((file, line)) = view.location() {
                write!(f, " at {file}:{line}")?;
            }
        }
        if knot.len() > SHOWN {
            write!(f, "\n    and {} more", knot.len() - SHOWN)?;
        }
        f.write_str("\nif the model breaks its deadlocks itself, call `env.allow_deadlocks(true)`")
    });
    Some(env.error_among(&knot, ErrorKind::Deadlock, message))
}

/// A cycle of stuck processes in its own order, then the other stuck holders of what they want.
fn knot(env: &Env, search: &Search) -> Option<Vec<Id>> {
    let mut stuck: Vec<_> = search.stuck().collect();
    stuck.sort_unstable_by_key(|&id| env.nodes[id].stamp);
    let mut process = *stuck.first()?;
    let mut holders = HashMap::<Id, Vec<Id>>::new();
    for &id in &stuck {
        env.possessions(id, |it| holders.entry(it.facility.id).or_default().push(id));
    }
    let obstacle = |id| search.obstacle(env, id, |_, _| {}).expect("it is stuck");

    let (mut path, mut places) = (Vec::new(), HashMap::new());
    while !places.contains_key(&process) {
        places.insert(process, path.len());
        path.push(process);
        let next = obstacle(process);
        process = holders.get(&next).map_or(next, |it| it[0]);
    }
    let mut knot = path.split_off(places[&process]);

    let (mut known, mut next): (HashSet<_>, _) = (knot.iter().copied().collect(), 0);
    while let Some(&process) = knot.get(next) {
        search.obstacle(env, process, |id, _| {
            let others = match env.nodes[id].role {
                Role::Process => vec![id],
                _ => holders.remove(&id).unwrap_or_default(),
            };
            knot.extend(others.into_iter().filter(|&id| known.insert(id)));
        });
        next += 1;
    }
    Some(knot)
}
