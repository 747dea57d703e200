//! Running one replication alone.

use super::error::{Result, StudyError, StudyErrorKind, bad_input, check_name};
use super::manifest::{Manifest, Runs};
use super::observing;
use super::options::Options;
use super::plan::Plan;
use super::recipe::BASE;
use crate::stats::Figures;

/// The scenario of this name. Failing that, the base, the scenario of this number, or the one that
/// has these words in another order.
pub(super) fn find_scenario(manifest: &Manifest, name: &str) -> Result<usize> {
    fn words(name: &str) -> Vec<&str> {
        let mut words: Vec<_> = name.split_whitespace().collect();
        words.sort_unstable();
        words
    }
    let names: Vec<_> = manifest.scenarios.iter().map(|it| &*it.name).collect();
    let (wanted, number) = (words(name), name.parse::<usize>().ok());
    let found = (names.iter().position(|&it| it == name))
        .or((name == BASE).then_some(0))
        .or(number
            .and_then(|it| it.checked_sub(1))
            .filter(|&it| it < names.len()))
        .or_else(|| names.iter().position(|it| words(it) == wanted));
    found.map_or_else(
        || check_name("scenario", name, &names).map_err(bad_input),
        Ok,
    )
}

/// One set of figures, or one for each batch.
pub(super) fn rerun(
    plan: &Plan,
    scenario: usize,
    replication: usize,
    options: &Options,
) -> Result<Vec<Figures>> {
    if replication == 0 {
        return Err(bad_input("replications count from 1"));
    }
    if replication > 1 && matches!(plan.manifest.runs, Runs::Batches(_)) {
        return Err(bad_input("with --batches there is only replication 1"));
    }
    let figures = match &options.observe {
        Some(folder) => observing::replicate(plan, scenario, replication, folder, options)?,
        None => plan.replicate(scenario, replication),
    };
    figures.map_err(|why| {
        let name = &plan.manifest.scenarios[scenario].name;
        let message = format!("replication {replication} of {name:?} failed: {why}");
        StudyError::new(StudyErrorKind::Failed, message)
    })
}
