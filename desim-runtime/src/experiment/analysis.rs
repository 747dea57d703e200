//! From a table to results. Every sum runs in replication order, so threads change no bit of it.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::estimate::Estimate;
use super::manifest::{Manifest, Runs};
use super::precision::{Precision, Stopping};
use super::record::{Detail, StoredHistogram, StoredSeries};
use super::results::{FailedRun, MeasureResults, Points, Pooled, Results, ScenarioResults};
use super::table::{Column, Sheet, State, Table};
use crate::stats::{Series, batch_means, paired_differences};

/// Gives nothing if the table lacks a replication that counts.
pub(super) fn analyse(manifest: &Manifest, table: Table) -> Option<Results> {
    let runs = &manifest.runs;
    let stopping = Stopping::new(runs.targets(), runs.rows(), &table.sheets);
    let scenario = |(index, sheet): (usize, Sheet)| {
        let rows = stopping.rows(index);
        let failed_whole = runs.replications() == 1 && sheet.state(0) == State::Failed;
        let is_complete = rows == runs.rows() || stopping.is_met(index) || failed_whole;
        is_complete.then(|| scenario(manifest, index, sheet, rows))
    };
    let scenarios = table.sheets.into_par_iter().enumerate().map(scenario);
    let mut scenarios: Vec<_> = scenarios.collect::<Option<_>>()?;
    let (base, others) = scenarios.split_first_mut()?;
    let base: HashMap<_, _> = base.measures.iter().map(|it| (&it.name, it)).collect();
    let measures = others.par_iter_mut().flat_map(|it| &mut it.measures);
    measures.for_each(|measure| {
        measure.difference = base.get(&measure.name).map(|it| difference(it, measure));
    });
    Some(Results {
        manifest: manifest.clone(),
        scenarios,
    })
}

fn difference(base: &MeasureResults, other: &MeasureResults) -> Estimate {
    let [first, second] = [base, other].map(|it| it.summary.mean.unwrap_or(0.0).abs());
    let differences = paired_differences(base.values(), other.values());
    Estimate::beside(&differences, first.max(second))
}

pub(super) fn failures(scenario: &str, failures: BTreeMap<usize, String>) -> Vec<FailedRun> {
    let named = |(row, error)| FailedRun {
        scenario: scenario.to_owned(),
        replication: row + 1,
        error,
    };
    failures.into_iter().map(named).collect()
}

fn scenario(manifest: &Manifest, index: usize, mut sheet: Sheet, rows: usize) -> ScenarioResults {
    let (name, runs) = (&manifest.scenarios[index].name, &manifest.runs);
    let is_batched = matches!(runs, Runs::Batches(_));
    sheet.failures.retain(|&row, _| row < rows);
    sheet.details.retain(|&row, _| row < rows);
    // They may have been stored when the study had fewer scenarios.
    for (row, detail) in sheet.details.iter_mut().filter(|_| !is_batched) {
        detail.thin(manifest, row + 1);
    }
    let mut columns = std::mem::take(&mut sheet.columns);
    columns.retain(|it| it.first.0 < rows);
    columns.sort_by_key(|it| it.first);
    let measure = |column| measure(column, &sheet, rows, is_batched);
    let mut measures: Vec<_> = columns.into_par_iter().map(measure).collect();
    if !manifest.measures.is_empty() {
        for it in &mut measures {
            it.is_headline = manifest.measures.contains(&it.name);
        }
    }
    let is_missed = |target: &&Precision| {
        let found = measures.iter().find(|it| it.name == target.measure);
        !found.is_some_and(|it| target.is_met_by(&it.values().flatten().collect()))
    };
    let details: Vec<_> = sheet.details.into_values().collect();
    let histograms = details.iter().flat_map(|it| &it.histograms);
    let histograms = histograms.map(|StoredHistogram(name, it)| (name, it.clone()));
    ScenarioResults {
        index,
        name: name.clone(),
        runs: rows,
        missed: runs.targets().iter().filter(is_missed).cloned().collect(),
        measures,
        histograms: pool(histograms, |sum, more| sum.merge(&more).is_ok()),
        series: series(&details, is_batched),
        failures: failures(name, sheet.failures),
        warm_up: None,
    }
}

fn measure(mut column: Column, sheet: &Sheet, rows: usize, is_batched: bool) -> MeasureResults {
    column.values.resize(rows, f64::NAN);
    for row in 0..rows {
        column.values[row] = sheet.value(&column, row).unwrap_or(f64::NAN);
    }
    let values = column.values;
    let defined = || values.iter().copied().filter(|it| !it.is_nan());
    let batches = is_batched.then(|| defined().collect::<Vec<_>>());
    MeasureResults {
        name: column.name,
        is_headline: column.headline_from < rows,
        is_count: column.is_count,
        summary: Estimate::of(&defined().collect()),
        difference: None,
        correlation: batches.and_then(|it| batch_means(&it, it.len())?.correlation),
        values,
    }
}

/// Replications' series are averaged, and batches' are laid end to end.
fn series(details: &[Detail], is_batched: bool) -> Vec<Pooled<Points>> {
    let all = details.iter().flat_map(|it| &it.series);
    if is_batched {
        let room = (Series::MAX_POINTS / details.len().max(1)).max(1);
        return pool(
            all.map(|it| (&it.0, thinned(&it.1, room))),
            |points, more| {
                points.extend(more);
                true
            },
        );
    }
    let all = all.map(|StoredSeries(name, it)| (name, it.clone()));
    let as_points = |Pooled { name, runs, data }: Pooled<Series>| {
        let data = data.points().collect();
        Pooled { name, runs, data }
    };
    let pooled = pool(all, |sum, more| sum.merge(&more).is_ok());
    pooled.into_iter().map(as_points).collect()
}

fn thinned(series: &Series, room: usize) -> Points {
    let group = series.bins.len().div_ceil(room).max(1);
    let total = |bins: &[(f64, f64)]| bins.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let coarse = Series {
        start: series.start,
        step: series.step * group as f64,
        bins: series.bins.chunks(group).map(total).collect(),
    };
    coarse.points().collect()
}

fn pool<'a, T>(
    items: impl Iterator<Item = (&'a String, T)>,
    add: impl Fn(&mut T, T) -> bool,
) -> Vec<Pooled<T>> {
    let (mut pools, mut places) = (Vec::<Pooled<T>>::new(), HashMap::new());
    for (name, data) in items {
        let place = *places.entry(name).or_insert(pools.len());
        if let Some(pool) = pools.get_mut(place) {
            pool.runs += usize::from(add(&mut pool.data, data));
        } else {
            let (name, runs) = (name.clone(), 1);
            pools.push(Pooled { name, runs, data });
        }
    }
    pools
}
