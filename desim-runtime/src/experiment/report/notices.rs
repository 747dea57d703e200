//! What a reader must know before trusting the figures.

use std::collections::BTreeSet;

use super::Excerpt;
use super::text::{
    command, exact, grouped, half_width, list, name, number, number_within, percentage, prose,
};
use crate::experiment::causes::{MOST_CAUSES, causes};
use crate::experiment::manifest::Runs;
use crate::experiment::precision::Precision;
use crate::experiment::results::{FailedRun, Results, ScenarioResults};

const MOST_ROWS: usize = 50;

pub struct Notices {
    pub causes: Excerpt<Cause>,
    pub failed: usize,
    /// In all scenarios.
    pub replications: usize,
    pub misses: Excerpt<Miss>,
    /// The precisions, if every scenario reached them.
    pub reached: String,
    /// The measures whose batches are correlated in some scenario.
    pub correlated: String,
    pub has_one_run: bool,
    /// The longest warm-up that is suggested, if the study's was shorter.
    pub longer_warm_up: Option<String>,
    /// The measures that MSER-5 found still drifting in some scenario.
    pub unsettled: String,
}

pub struct Cause {
    pub examples: Vec<Failure>,
    pub extent: Option<String>,
}

pub struct Failure {
    pub scenario: String,
    pub replication: usize,
    pub error: String,
    pub command: Option<String>,
}

pub struct Miss {
    pub scenario: String,
    pub measure: String,
    pub wanted: String,
    pub got: String,
    pub runs: String,
}

impl Notices {
    pub fn new(results: &Results) -> Self {
        let (manifest, scenarios) = (&results.manifest, || results.scenarios.iter());
        let failure = |it: &FailedRun| Failure {
            scenario: name(&it.scenario),
            replication: it.replication,
            error: prose(&it.error),
            command: command(manifest, Some(it)),
        };
        let causes = Excerpt::of(causes(results.failures()), MOST_CAUSES, |it| Cause {
            extent: it.extent(),
            examples: it.examples.into_iter().map(failure).collect(),
        });
        let unmet = scenarios().flat_map(|it| it.missed.iter().map(move |target| (it, target)));
        let misses = Excerpt::of(unmet, MOST_ROWS, |(it, target)| miss(it, target));
        let reached = manifest.runs.targets().iter().filter(|_| misses.is_empty());
        let measures = scenarios().flat_map(|it| &it.measures);
        let correlated = measures.filter(|it| it.has_short_batches());
        let warm_ups = || scenarios().filter_map(|it| it.warm_up.as_ref());
        let longest = warm_ups().filter_map(|it| it.suggested).reduce(f64::max);
        let curves = warm_ups().flat_map(|it| &it.curves);
        let unsettled = curves.filter(|it| it.suggested.is_none());
        let replications = scenarios().map(|it| it.runs.min(manifest.runs.replications()));
        Self {
            causes,
            failed: results.failures().count(),
            replications: replications.sum(),
            reached: list(reached.map(ToString::to_string)),
            misses,
            correlated: list(correlated.map(|it| &it.name).collect::<BTreeSet<_>>()),
            has_one_run: manifest.runs == Runs::Replications(1),
            longer_warm_up: longest.filter(|&it| it > manifest.warm_up).map(number),
            unsettled: list(unsettled.map(|it| &it.name).collect::<BTreeSet<_>>()),
        }
    }
}

fn miss(scenario: &ScenarioResults, target: &Precision) -> Miss {
    let got = scenario.measure(&target.measure).and_then(|measure| {
        let (mean, width) = (measure.summary.mean?, measure.summary.half_width());
        let share = width.map(|it| it / mean.abs()).filter(|it| it.is_finite());
        let share = share.map(|it| format!(" (± {})", percentage(it)));
        let (mean, width) = (number_within(mean, width), half_width(&measure.summary));
        Some(format!("{mean} {width}{}", share.unwrap_or_default()))
    });
    let unit = if target.is_percentage { "%" } else { "" };
    Miss {
        scenario: name(&scenario.name),
        measure: name(&target.measure),
        wanted: format!("± {}{unit}", exact(target.half_width)),
        got: got.unwrap_or_else(|| "undefined".to_owned()),
        runs: grouped(scenario.runs),
    }
}
