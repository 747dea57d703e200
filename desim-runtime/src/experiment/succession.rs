//! Whether a study carries an earlier one on, and if not, why.
//!
//! It may have more scenarios. Its count of runs is the folder's concern.

use std::collections::HashMap;
use std::fmt::Display;

use super::manifest::{Manifest, Scenario};
use super::wording::brief;

pub(super) const OTHER_BEHAVIOUR: &str =
    "the model gives other results than it did from the same seed and parameters";

/// The first thing in which they differ.
pub(super) fn difference(old: &Manifest, new: &Manifest) -> Option<String> {
    if new.model.executable != old.model.executable {
        let program = &old.program;
        return Some(format!(
            "the model has changed: another build of {program} made it"
        ));
    }
    let changed_file = || {
        let mut files = old.model.files.iter();
        let (path, _) = files.find(|&(path, digest)| new.model.files.get(path) != Some(digest))?;
        Some(format!("the input file {path} has changed"))
    };
    let other_behaviour = || {
        let differs = successors(old, new).any(|(old, new)| new.is_none_or(|it| it.key != old.key));
        differs.then(|| OTHER_BEHAVIOUR.to_owned())
    };
    difference_in_design(old, new)
        .or_else(changed_file)
        .or_else(other_behaviour)
}

/// The same, leaving the model out.
pub(super) fn difference_in_design(old: &Manifest, new: &Manifest) -> Option<String> {
    let length = |it: &Manifest| it.run_length.map_or("open".to_owned(), |it| it.to_string());
    let branches = |it: &Manifest| format!("{:?}", it.branch_on);
    let mut parameters = old.parameters.iter().zip(&new.parameters);
    let scenario = |(old, new): (&Scenario, Option<&Scenario>)| {
        let what = format!("the scenario `{}`", brief(&old.name));
        let changes = |it: &Scenario| format!("{:?}", it.changes);
        match new {
            Some(new) if new.changes == old.changes => None,
            Some(new) => was(&what, &changes(old), &changes(new)),
            None => Some(format!("it has {what}, which this one lacks")),
        }
    };
    was("the seed", &old.seed, &new.seed)
        .or_else(|| was("--independent", &old.independent, &new.independent))
        .or_else(|| was("the warm-up", &old.warm_up, &new.warm_up))
        .or_else(|| was("the run length", &length(old), &length(new)))
        .or_else(|| {
            was(
                "the list of branching parameters",
                &branches(old),
                &branches(new),
            )
        })
        .or_else(|| parameters.find_map(|(old, new)| was(&new.name, &old.value, &new.value)))
        .or_else(|| successors(old, new).find_map(scenario))
}

fn was(what: &str, old: &dyn Display, new: &dyn Display) -> Option<String> {
    let (old, new) = (old.to_string(), new.to_string());
    (old != new).then(|| format!("{what} was {} and is now {}", brief(&old), brief(&new)))
}

/// Each old scenario, and the new one of its name. The base's name depends on the sweeps.
fn successors<'a>(
    old: &'a Manifest,
    new: &'a Manifest,
) -> impl Iterator<Item = (&'a Scenario, Option<&'a Scenario>)> {
    let by_name: HashMap<_, _> = new.scenarios[1..].iter().map(|it| (&it.name, it)).collect();
    let others = old.scenarios[1..].iter();
    let others = others.map(move |it| (it, by_name.get(&it.name).copied()));
    [(&old.scenarios[0], new.scenarios.first())]
        .into_iter()
        .chain(others)
}
