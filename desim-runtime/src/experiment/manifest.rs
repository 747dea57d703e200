//! The manifest: all that decides a study's results.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::{Result, bad_input, cannot_read, conflict};
use super::options::Options;
use super::precision::{FEWEST_RUNS, Precision};

/// The version of a study folder's layout. A release reads every version up to its own.
pub(super) const FORMAT: u32 = 1;
pub(super) const USUAL_REPLICATIONS: usize = 10;
pub(super) const USUAL_CAP: usize = 1_000;
const MOST_RUNS: usize = 100_000_000;
const MOST_BATCHES: usize = 10_000;

/// What a study is, as `manifest.json` records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the folder's layout.
    pub format: u32,
    /// A digest of the model, the scenarios, the seed and the times, which each journal carries.
    pub id: String,
    /// The program's file name.
    pub program: String,
    /// The doc comment of the parameters.
    pub about: String,
    /// The arguments that make the program run this study.
    pub arguments: Vec<String>,
    /// The seed of every replication.
    pub seed: u64,
    /// The simulated time that is not measured.
    pub warm_up: f64,
    /// The simulated time that is, or `None` to run until nothing is left to happen.
    pub run_length: Option<f64>,
    /// How many observations each scenario gets.
    pub runs: Runs,
    /// The base scenario's parameters.
    pub parameters: Vec<Parameter>,
    /// The scenarios, with the base first.
    pub scenarios: Vec<Scenario>,
    /// The parameters that take effect at the end of the warm-up, if the study
    /// [branches](super::Study::branching).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branch_on: Vec<String>,
    /// What tells this model from a changed one.
    pub model: Fingerprint,
}

/// How many observations each scenario gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    /// This many independent runs.
    Replications(usize),
    /// As many independent runs as it takes.
    Precision {
        /// All must be met together.
        targets: Vec<Precision>,
        /// The most runs.
        cap: usize,
    },
    /// One long run, in this many batches.
    Batches(usize),
}

/// One of the base scenario's parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// The field's name.
    pub name: String,
    /// Its value, as `--set` takes it.
    pub value: String,
    /// Its doc comment.
    pub about: String,
}

/// A scenario's name and parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario {
    /// Any text that is not blank.
    pub name: String,
    /// The values that differ from the base's.
    pub changes: BTreeMap<String, String>,
}

/// What tells a model from a changed one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The release of desim.
    pub desim: String,
    /// The processor's architecture and the operating system.
    pub platform: String,
    /// The BLAKE3 digest of the executable.
    pub executable: String,
    /// A digest of how each scenario's first replication begins.
    pub behaviour: String,
    /// A digest of each input file, by path.
    pub files: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let bytes = std::fs::read(path).map_err(cannot_read(path))?;
        let path = path.display();
        let foreign = |why| conflict(format!("{path} is not a study's manifest: {why}"));
        let Version { format } = serde_json::from_slice(&bytes).map_err(foreign)?;
        if format > FORMAT {
            return Err(conflict(format!(
                "{path} has format {format}, and this release of desim reads up to {FORMAT}"
            )));
        }
        let manifest: Self = serde_json::from_slice(&bytes).map_err(foreign)?;
        manifest
            .check()
            .map_err(|why| conflict(format!("{path}: {why}")))?;
        Ok(manifest)
    }

    /// Refuses times and counts that cannot be run.
    pub(super) fn check(&self) -> Result<()> {
        let (warm_up, length, rows) = (self.warm_up, self.run_length, self.runs.rows());
        let is_positive = |number: f64| number > 0.0 && number.is_finite();
        let complaint = match &self.runs {
            _ if self.scenarios.is_empty() => "there are no scenarios".to_owned(),
            _ if !(0.0..f64::INFINITY).contains(&warm_up) => {
                format!("--warm-up cannot be {warm_up}: it must be finite and not negative")
            }
            _ if let Some(bad) = length.filter(|&it| !is_positive(it)) => {
                format!("--run-length cannot be {bad}: it must be finite and above 0")
            }
            Runs::Replications(0) => "--replications must be at least 1".to_owned(),
            Runs::Precision { .. } if rows < FEWEST_RUNS => {
                format!("--max-replications must be at least {FEWEST_RUNS}")
            }
            runs if let Some(bad) =
                runs.targets().iter().find(|it| !is_positive(it.half_width)) =>
            {
                format!("--precision cannot be {bad}: a half-width must be finite and above 0")
            }
            Runs::Batches(_) if !(2..=MOST_BATCHES).contains(&rows) => {
                format!("--batches must be from 2 to {MOST_BATCHES}")
            }
            Runs::Batches(_) if length.is_none() => "--batches needs a --run-length".to_owned(),
            _ if rows.saturating_mul(self.scenarios.len()) > MOST_RUNS => {
                format!("a study can have at most {MOST_RUNS} replications in all")
            }
            _ => return Ok(()),
        };
        Err(bad_input(complaint))
    }

    /// Sets the id, once the fingerprint is known. The count is left out, since it may be raised.
    pub(super) fn seal(&mut self) {
        let batches = matches!(self.runs, Runs::Batches(_)).then(|| self.runs.rows());
        let times = (self.seed, self.warm_up, self.run_length, batches);
        let scenarios = (&self.parameters, &self.scenarios, &self.branch_on);
        let identity = serde_json::json!([times, scenarios, self.model]);
        self.id = blake3::hash(identity.to_string().as_bytes()).to_string();
    }

    /// The first thing, other than the count of runs, in which an earlier study differs.
    pub(super) fn difference_from(&self, old: &Self) -> Option<String> {
        let was = |what: &str, old: &dyn Display, new: &dyn Display| {
            let (old, new) = (old.to_string(), new.to_string());
            (old != new).then(|| format!("{what} was {old} and is now {new}"))
        };
        let length = |it: &Self| it.run_length.map_or("open".to_owned(), |it| it.to_string());
        let branch = |it: &Self| format!("{:?}", it.branch_on);
        let mut parameters = self.parameters.iter().zip(&old.parameters);
        let mut scenarios = self.scenarios.iter().zip(&old.scenarios);
        let (model, old_model) = (&self.model, &old.model);
        if model.executable != old_model.executable {
            return Some(format!(
                "the model has changed: another build of {} made it",
                old.program
            ));
        }
        was("the seed", &old.seed, &self.seed)
            .or_else(|| was("the warm-up", &old.warm_up, &self.warm_up))
            .or_else(|| was("the run length", &length(old), &length(self)))
            .or_else(|| {
                was(
                    "the list of branching parameters",
                    &branch(old),
                    &branch(self),
                )
            })
            .or_else(|| parameters.find_map(|(new, old)| was(&new.name, &old.value, &new.value)))
            .or_else(|| {
                was(
                    "the number of scenarios",
                    &old.scenarios.len(),
                    &self.scenarios.len(),
                )
            })
            .or_else(|| scenarios.find_map(|(new, old)| was("a scenario", old, new)))
            .or_else(|| {
                let mut paths = old_model.files.keys().chain(model.files.keys());
                let path = paths.find(|&it| old_model.files.get(it) != model.files.get(it))?;
                Some(format!("the input file {path} has changed"))
            })
            .or_else(|| (model != old_model).then(|| OTHER_BEHAVIOUR.to_owned()))
    }
}

pub(super) const OTHER_BEHAVIOUR: &str =
    "the model gives other results than it did from the same seed and parameters";

impl Runs {
    pub(super) fn from_options(options: &Options) -> Result<Self> {
        if !options.precision.is_empty() {
            let targets = options.precision.clone();
            let cap = options.max_replications.unwrap_or(USUAL_CAP);
            return Ok(Self::Precision { targets, cap });
        }
        if options.max_replications.is_some() {
            return Err(bad_input("--max-replications needs a --precision"));
        }
        let count = options.replications.unwrap_or(USUAL_REPLICATIONS);
        Ok(options
            .batches
            .map_or(Self::Replications(count), Self::Batches))
    }

    /// The most observations that a scenario can get.
    pub(super) fn rows(&self) -> usize {
        let (Self::Replications(rows) | Self::Batches(rows) | Self::Precision { cap: rows, .. }) =
            self;
        *rows
    }

    /// The most times that a scenario is built and run.
    pub(super) fn replications(&self) -> usize {
        match self {
            Self::Batches(_) => 1,
            _ => self.rows(),
        }
    }

    pub(super) fn targets(&self) -> &[Precision] {
        match self {
            Self::Precision { targets, .. } => targets,
            _ => &[],
        }
    }

    /// Whether these runs only add to the earlier ones.
    pub(super) fn extends(&self, old: &Self) -> bool {
        match (self, old) {
            (Self::Batches(_), _) | (_, Self::Batches(_)) => self == old,
            _ => self.targets() == old.targets() && self.rows() >= old.rows(),
        }
    }
}

impl Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replications(1) => f.write_str("1 replication"),
            Self::Replications(count) => write!(f, "{count} replications"),
            Self::Batches(count) => write!(f, "one run in {count} batches"),
            Self::Precision { targets, cap } => {
                let targets: Vec<_> = targets.iter().map(ToString::to_string).collect();
                write!(f, "up to {cap} replications for {}", targets.join(", "))
            }
        }
    }
}

impl Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.name, self.changes)
    }
}
