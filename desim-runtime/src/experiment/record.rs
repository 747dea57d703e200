//! Replications' results, in the form that journals store.
//!
//! These types are part of the folder's format. To change one, raise the manifest's `FORMAT` and
//! keep a reader for the old form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::input::FileRead;
use crate::stats::{Figures, Histogram, Kind, Measure, Series};

/// Histograms and series are large, and are kept from only this many replications of a scenario.
const WITH_HISTOGRAMS: usize = 1_000;
const WITH_SERIES: usize = 100;

/// A digest of each file, by path.
pub(super) type Files = BTreeMap<String, String>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The lists of measures that these runs have. There is seldom more than one.
    pub names: Vec<Vec<String>>,
    /// Each path and digest that these runs read. A path is there twice if its file changed.
    pub files: Vec<(String, String)>,
    pub runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    pub scenario: usize,
    /// From 1. With batch means, the number of the batch.
    pub replication: usize,
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Done {
        /// Which of the batch's lists names the values.
        names: usize,
        /// NaN where undefined.
        values: Vec<f64>,
        marks: Vec<Marks>,
        detail: Option<Box<Detail>>,
    },
    Failed(String),
}

/// What is known of a measure besides its value, as bits.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Marks(u8);

impl Marks {
    const HEADLINE: u8 = 1;
    const COUNT: u8 = 2;

    fn of(measure: &Measure) -> Self {
        let is_count = matches!(measure.kind, Kind::Count | Kind::Present);
        Self(Self::HEADLINE * u8::from(measure.is_headline) + Self::COUNT * u8::from(is_count))
    }

    pub fn is_headline(self) -> bool {
        self.0 & Self::HEADLINE != 0
    }

    pub fn is_count(self) -> bool {
        self.0 & Self::COUNT != 0
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Detail {
    pub histograms: Vec<StoredHistogram>,
    pub series: Vec<StoredSeries>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredHistogram(pub String, #[serde(with = "HistogramForm")] pub Histogram);

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSeries(pub String, #[serde(with = "SeriesForm")] pub Series);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Histogram")]
struct HistogramForm {
    low: f64,
    high: f64,
    counts: Vec<u64>,
    below: u64,
    above: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Series")]
struct SeriesForm {
    start: f64,
    step: f64,
    bins: Vec<(f64, f64)>,
}

impl Batch {
    pub fn add(
        &mut self,
        scenario: usize,
        replication: usize,
        outcome: Result<Vec<Figures>, String>,
        files: &[FileRead],
    ) {
        for entry in files.iter().map(file_entry) {
            if !self.files.contains(&entry) {
                self.files.push(entry);
            }
        }
        let run = |replication, outcome| Run {
            scenario,
            replication,
            outcome,
        };
        match outcome {
            Ok(slices) => {
                for (number, figures) in (replication..).zip(slices) {
                    let outcome = self.done(figures, replication);
                    self.runs.push(run(number, outcome));
                }
            }
            Err(why) => self.runs.push(run(replication, Outcome::Failed(why))),
        }
    }

    /// Adds its files to those that are `known`, and gives the first that is known otherwise.
    pub fn changed_file(&self, known: &mut Files) -> Option<&str> {
        let differs = |(path, digest): &&(String, String)| {
            known.entry(path.clone()).or_insert_with(|| digest.clone()) != digest
        };
        self.files.iter().find(differs).map(|it| &*it.0)
    }

    /// Whether a study of this many scenarios could have made it. A manifest may have been edited.
    pub fn fits(&self, scenarios: usize) -> bool {
        self.runs.iter().all(|it| it.scenario < scenarios)
    }

    fn done(&mut self, figures: Figures, replication: usize) -> Outcome {
        let histograms = figures
            .histograms
            .into_iter()
            .filter(|_| replication <= WITH_HISTOGRAMS);
        let histograms: Vec<_> = histograms.map(|it| StoredHistogram(it.0, it.1)).collect();
        let series = figures
            .series
            .into_iter()
            .filter(|_| replication <= WITH_SERIES);
        let series: Vec<_> = series.map(|it| StoredSeries(it.0, it.1)).collect();
        let has_detail = !histograms.is_empty() || !series.is_empty();
        let measures = figures.measures;
        Outcome::Done {
            values: measures
                .iter()
                .map(|it| it.value.unwrap_or(f64::NAN))
                .collect(),
            marks: measures.iter().map(Marks::of).collect(),
            names: self.list_of(measures),
            detail: has_detail.then(|| Box::new(Detail { histograms, series })),
        }
    }

    fn list_of(&mut self, measures: Vec<Measure>) -> usize {
        let is_same = |list: &Vec<String>| list.iter().eq(measures.iter().map(|it| &it.name));
        self.names.iter().rposition(is_same).unwrap_or_else(|| {
            self.names
                .push(measures.into_iter().map(|it| it.name).collect());
            self.names.len() - 1
        })
    }
}

pub(super) fn digest_text(digest: u64) -> String {
    format!("{digest:016x}")
}

fn file_entry(file: &FileRead) -> (String, String) {
    (file.path.display().to_string(), digest_text(file.digest))
}

pub(super) fn note_files(files: &mut Files, read: &[FileRead]) {
    files.extend(read.iter().map(file_entry));
}
