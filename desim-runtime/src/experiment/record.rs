//! Replications' results, in the form that journals store.
//!
//! These types are part of the folder's format. To change one, raise the manifest's `FORMAT` and
//! keep a reader for the old form.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::manifest::{Manifest, Scenario};
use crate::Env;
use crate::input::FileRead;
use crate::spreadsheet::cell;
use crate::stats::{Figures, Histogram, Kind, Measure, Series};

/// Histograms and series are large, and are kept from only this many replications of a scenario.
const WITH_HISTOGRAMS: usize = 1_000;
const WITH_SERIES: usize = 100;
/// More scenarios than this keep no more of them in all, though each keeps its first.
const WITH_DETAIL: usize = 100;

/// A digest of each file, by path.
pub(super) type Files = BTreeMap<String, String>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The lists of measures that these runs have. There is seldom more than one.
    pub names: Vec<Vec<String>>,
    /// Each path and digest that these runs read. A path is there twice if its file changed.
    pub files: Vec<(String, String)>,
    pub runs: Vec<Run>,
    /// Comes last, so that its text is the end of the frame and can be copied from there.
    pub rows: Rows,
}

/// What some runs have recorded in the model's own tables.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rows {
    pub parts: Vec<Part>,
    /// The lines of each part in turn, as they go into the table's file.
    pub text: String,
}

/// The rows of one table in one run.
#[derive(Serialize, Deserialize)]
pub(super) struct Part {
    /// Its scenario's key.
    pub key: u64,
    pub replication: usize,
    pub table: String,
    pub headings: Vec<String>,
    pub bytes: usize,
}

impl Rows {
    /// Takes the rows of a run that has just ended.
    pub fn add(&mut self, env: &Env, scenario: &Scenario, replication: usize) {
        let start = format!("{},{replication}", cell(&scenario.name));
        env.push_tables(&start, &mut self.text, |table, headings, bytes| {
            self.parts.push(Part {
                key: scenario.key,
                replication,
                table: table.to_owned(),
                headings: headings.iter().map(|&it| it.to_owned()).collect(),
                bytes,
            });
        });
    }

    pub fn append(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.text.push_str(&other.text);
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    /// Its scenario's key, which stays the same when others are added.
    key: u64,
    /// Its scenario's place in the present study.
    #[serde(skip)]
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

impl Detail {
    /// Drops what a study does not keep from this replication.
    pub fn thin(&mut self, manifest: &Manifest, replication: usize) {
        let scenarios = manifest.scenarios.len().max(WITH_DETAIL);
        let is_beyond = |most: usize| replication > (most * WITH_DETAIL).div_ceil(scenarios);
        if is_beyond(WITH_HISTOGRAMS) {
            self.histograms = Vec::new();
        }
        if is_beyond(WITH_SERIES) {
            self.series = Vec::new();
        }
        // A series comes with room for its most points.
        self.series
            .iter_mut()
            .for_each(|it| it.1.bins.shrink_to_fit());
    }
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
        manifest: &Manifest,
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
            key: manifest.scenarios[scenario].key,
            scenario,
            replication,
            outcome,
        };
        match outcome {
            Ok(slices) => {
                for (number, figures) in (replication..).zip(slices) {
                    let outcome = self.done(figures, manifest, replication);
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

    /// Gives runs that were read back their scenarios' places, and drops those of a larger study.
    pub fn locate(&mut self, places: &HashMap<u64, usize>) {
        self.runs.retain_mut(|run| {
            let place = places.get(&run.key);
            place.inspect(|&&it| run.scenario = it).is_some()
        });
    }

    fn done(&mut self, figures: Figures, manifest: &Manifest, replication: usize) -> Outcome {
        let (histograms, series) = (figures.histograms.into_iter(), figures.series.into_iter());
        let mut detail = Detail {
            histograms: histograms.map(|it| StoredHistogram(it.0, it.1)).collect(),
            series: series.map(|it| StoredSeries(it.0, it.1)).collect(),
        };
        detail.thin(manifest, replication);
        let has_detail = !detail.histograms.is_empty() || !detail.series.is_empty();
        let measures = figures.measures;
        Outcome::Done {
            values: measures
                .iter()
                .map(|it| it.value.unwrap_or(f64::NAN))
                .collect(),
            marks: measures.iter().map(Marks::of).collect(),
            names: self.list_of(measures),
            detail: has_detail.then(|| Box::new(detail)),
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
