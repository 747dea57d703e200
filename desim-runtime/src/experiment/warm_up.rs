//! Suggesting a warm-up: the first replications are run again in slices, from their very start.

use rayon::prelude::*;

use super::plan::{Plan, contained, in_slices};
use super::results::{MeasureResults, ScenarioResults, WarmUp, WarmUpCurve};
use crate::stats::{Figures, Kind, Measure, Summary, mser5};

const MOST_REPLICATIONS: usize = 20;
const SLICES: usize = 500;

/// Looks at the measures that are `chosen`, or else at the headline means.
pub(super) fn suggest(
    plan: &Plan,
    scenario: usize,
    results: &ScenarioResults,
    chosen: &[String],
) -> WarmUp {
    let manifest = &plan.manifest;
    let span = manifest.warm_up + manifest.run_length.unwrap_or_default();
    let is_wanted =
        |name: &String, is_headline| chosen.contains(name) || chosen.is_empty() && is_headline;
    let wanted = results
        .measures
        .iter()
        .filter(|it| is_wanted(&it.name, it.is_headline));
    let wanted: Vec<_> = wanted.collect();
    let is_suitable = |it: &&Measure| it.kind == Kind::Mean || !chosen.is_empty();
    let pilot = |replication| {
        let slices = contained(|| {
            in_slices(
                &mut plan.build(scenario, replication)?.0,
                span,
                SLICES,
                &mut |_| {},
            )
        });
        let values = |slice: &Figures| {
            let value = |it: &&MeasureResults| match slice.find(&it.name) {
                None => (it.is_count && !chosen.is_empty()).then_some(0.0),
                found => found.filter(is_suitable)?.value,
            };
            wanted.iter().map(value).collect()
        };
        Some(slices.ok()?.iter().map(values).collect())
    };
    let count = results
        .runs
        .min(manifest.runs.replications())
        .min(MOST_REPLICATIONS);
    // By replication, slice and measure.
    let pilots: Vec<Vec<Vec<Option<f64>>>> =
        (1..=count).into_par_iter().filter_map(pilot).collect();
    let curve = |(measure, of): (usize, &&MeasureResults)| {
        let point = |slice: usize| {
            let values = pilots.iter().filter_map(|it| it.get(slice)?[measure]);
            Some((
                span * slice as f64 / SLICES as f64,
                values.collect::<Summary>().mean()?,
            ))
        };
        let (starts, means): (Vec<_>, Vec<_>) = (0..SLICES).filter_map(point).unzip();
        let varies = means.iter().any(|&it| it != means[0]);
        let truncation = mser5(&means).filter(|_| varies)?;
        Some(WarmUpCurve {
            name: of.name.clone(),
            suggested: truncation.is_settled.then(|| starts[truncation.discard]),
            times: starts.chunks_exact(5).map(|it| it[0]).collect(),
            truncation,
        })
    };
    let curves: Vec<_> = wanted.iter().enumerate().filter_map(curve).collect();
    WarmUp {
        replications: pilots.len(),
        suggested: curves.iter().filter_map(|it| it.suggested).reduce(f64::max),
        curves,
    }
}
