//! Each measure across the scenarios, for a study that has too many to list.

use std::collections::HashMap;

use super::results::{MeasureResults, Results};

/// With more scenarios than this, the printout and the report name only a measure's extremes.
pub(super) const MOST_LISTED: usize = 30;

/// A measure in each scenario that has it, by the scenario's index.
pub(super) type Across<'a> = Vec<(usize, &'a MeasureResults)>;

/// In the order in which the names first appear.
pub(super) fn by_name(results: &Results) -> Vec<Across<'_>> {
    let (mut measures, mut places) = (Vec::<Across>::new(), HashMap::new());
    for (index, scenario) in results.scenarios.iter().enumerate() {
        for measure in &scenario.measures {
            let place = *places.entry(&measure.name).or_insert_with(|| {
                measures.push(Vec::new());
                measures.len() - 1
            });
            measures[place].push((index, measure));
        }
    }
    measures
}

/// Whether a short table shows it.
pub(super) fn is_headline(results: &Results, all: &Across) -> bool {
    is_target(results, all) || all.iter().any(|it| it.1.is_headline)
}

/// Whether a precision names it.
pub(super) fn is_target(results: &Results, all: &Across) -> bool {
    let mut targets = results.manifest.runs.targets().iter();
    targets.any(|it| it.measure == all[0].1.name)
}

/// From the lowest mean to the highest. A scenario with a failed run has no rank, since the runs
/// that are left are no fair sample.
pub(super) fn ranked<'a>(results: &Results, all: &Across<'a>) -> Across<'a> {
    let mean = |it: &(usize, &MeasureResults)| it.1.summary.mean.unwrap_or(f64::NAN);
    let mut ranked = all.clone();
    ranked.retain(|it| !mean(it).is_nan() && results.scenarios[it.0].failures.is_empty());
    ranked.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
    ranked
}
