//! What a study found, as plain data.

use std::collections::BTreeMap;

use super::estimate::Estimate;
use super::manifest::Manifest;
use super::precision::Precision;
use crate::stats::{Histogram, Truncation};

/// What a study found. It prints as the study program's table, or in full with `{:#}`.
///
/// ```
/// use desim_runtime::experiment::ScenarioResults;
/// use desim_runtime::prelude::*;
///
/// #[derive(Parameters)]
/// struct Bakery {
///     #[param(default = 10)]
///     loaves: u32,
/// }
///
/// fn build(env: &mut Env, bakery: &Bakery) {
///     let sold = bakery.loaves.min(env.uniform(0..40));
///     let profit = 2.0 * f64::from(sold) - f64::from(bakery.loaves);
///     env.tally("profit").record(env, profit);
/// }
///
/// let results = Study::new(build).sweep("loaves", [10, 20, 30]).replications(500).run()?;
/// assert_eq!(results.failures().count(), 0);
/// let profit = |it: &&ScenarioResults| it.measure("profit").unwrap().summary.mean.unwrap();
/// let best = results.scenarios.iter().max_by(|a, b| profit(a).total_cmp(&profit(b))).unwrap();
/// assert_eq!(results.parameters(best)["loaves"], "20");
/// # Ok::<(), desim_runtime::experiment::StudyError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Results {
    pub(super) manifest: Manifest,
    /// The base comes first.
    pub scenarios: Vec<ScenarioResults>,
}

/// What one scenario gave.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScenarioResults {
    /// The scenario's name.
    pub name: String,
    /// Its replications, failed ones included, or its batches.
    pub runs: usize,
    /// In the order in which the model first gave them.
    pub measures: Vec<MeasureResults>,
    /// The sum of the first 1,000 replications' histograms, or of fewer beyond 100 scenarios.
    pub histograms: Vec<Pooled<Histogram>>,
    /// The mean of the first 100 replications' time series, or of fewer likewise.
    pub series: Vec<Pooled<Points>>,
    /// The precisions that were asked for and not reached.
    pub missed: Vec<Precision>,
    /// In order of replication.
    pub failures: Vec<FailedRun>,
    /// If a suggestion was asked for.
    pub warm_up: Option<WarmUp>,
    /// Its place among the study's scenarios.
    pub(super) index: usize,
}

/// One measure in one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeasureResults {
    /// The measure's name.
    pub name: String,
    /// Whether a short table should show it.
    pub is_headline: bool,
    /// Over the runs in which it is defined.
    pub summary: Estimate,
    /// This scenario less the base, run by run. The base has none.
    pub difference: Option<Estimate>,
    /// With batch means, the correlation of each batch with the next.
    pub correlation: Option<f64>,
    /// Whether it is 0, and not undefined, in a run that never made its subject.
    pub(super) is_count: bool,
    /// NaN where undefined.
    pub(super) values: Vec<f64>,
}

/// When each step of a time series starts, and the mean over it.
pub type Points = Vec<(f64, Option<f64>)>;

/// A histogram or time series, drawn from several runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pooled<T> {
    /// The measure that it belongs to.
    pub name: String,
    /// How many runs it is drawn from. One whose bins differ from the first's is left out.
    pub runs: usize,
    /// The histogram or the points.
    pub data: T,
}

/// A replication that ended in an error or a panic, and so gave no values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FailedRun {
    /// The scenario's name.
    pub scenario: String,
    /// From 1.
    pub replication: usize,
    /// What went wrong.
    pub error: String,
}

/// What MSER-5 makes of the first replications, cut into slices from their start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WarmUp {
    /// How many replications were averaged.
    pub replications: usize,
    /// The longest warm-up that a measure needs, of those that settle.
    pub suggested: Option<f64>,
    /// The measures that vary, and are defined in at least twenty slices.
    pub curves: Vec<WarmUpCurve>,
}

/// How one measure approaches its steady state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WarmUpCurve {
    /// The measure's name.
    pub name: String,
    /// The warm-up that it needs, unless it had not settled halfway through the run.
    pub suggested: Option<f64>,
    /// When each of the truncation's `means` begins, as time since the start of the run.
    pub times: Vec<f64>,
    /// The means and scores to plot.
    pub truncation: Truncation,
}

impl Results {
    /// The scenario that the others are compared with.
    #[must_use]
    pub fn base(&self) -> &ScenarioResults {
        &self.scenarios[0]
    }

    /// The scenario of this name, if there is one.
    #[must_use]
    pub fn scenario(&self, name: &str) -> Option<&ScenarioResults> {
        self.scenarios.iter().find(|it| it.name == name)
    }

    /// Every parameter of one of these scenarios, with its value as `--set` takes it.
    #[must_use]
    pub fn parameters(&self, scenario: &ScenarioResults) -> BTreeMap<&str, &str> {
        let values = self.manifest.values(scenario.index);
        values.map(|(it, value)| (&*it.name, value)).collect()
    }

    /// The replications that failed, in every scenario. The estimates leave them out.
    pub fn failures(&self) -> impl Iterator<Item = &FailedRun> {
        self.scenarios.iter().flat_map(|it| &it.failures)
    }
}

impl ScenarioResults {
    /// The measure of this name, if there is one.
    #[must_use]
    pub fn measure(&self, name: &str) -> Option<&MeasureResults> {
        self.measures.iter().find(|it| it.name == name)
    }
}

impl MeasureResults {
    /// Its value in each run, in order. It is `None` where undefined, or where the run failed.
    #[must_use]
    pub fn values(&self) -> impl ExactSizeIterator<Item = Option<f64>> {
        self.values.iter().map(|&it| (!it.is_nan()).then_some(it))
    }

    /// Whether successive batches are so alike that the interval is probably too narrow.
    #[must_use]
    pub fn has_short_batches(&self) -> bool {
        let by_chance = 2.0 / (self.summary.n as f64).sqrt();
        self.correlation.is_some_and(|it| it > by_chance)
    }
}

/// The estimates follow from the values, among which one NaN must equal another.
impl PartialEq for MeasureResults {
    fn eq(&self, other: &Self) -> bool {
        let head = |it: &Self| (it.is_headline, it.difference, it.correlation);
        self.name == other.name && head(self) == head(other) && self.values().eq(other.values())
    }
}

impl FailedRun {
    /// What repeats it alone, when given to the program after the study's own arguments.
    pub(super) fn rerun_argument(&self) -> String {
        format!("--rerun={}:{}", self.scenario, self.replication)
    }
}
