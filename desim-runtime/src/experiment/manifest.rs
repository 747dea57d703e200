//! The manifest: all that decides a study's results.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{Result, bad_input, cannot_read, conflict};
use super::options::Options;
use super::parameters::Field;
use super::precision::{FEWEST_RUNS, Precision};
use super::value::Form;
use super::wording::{brief, rounded};

/// The version of a study folder's layout. A release reads every version up to its own.
pub(super) const FORMAT: u32 = 1;
pub(super) const USUAL_REPLICATIONS: usize = 10;
pub(super) const USUAL_CAP: usize = 1_000;
const MOST_RUNS: usize = 100_000_000;
const MOST_BATCHES: usize = 10_000;
/// More than the most scenarios take.
const MOST_GIBIBYTES: u64 = 2;

/// What a study is, as `manifest.json` records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The version of the folder's layout.
    pub format: u32,
    /// A digest of the model, the base, the seed and the times, which each journal carries.
    pub id: String,
    /// The program's file name.
    pub program: String,
    /// The doc comment of the parameters.
    pub about: String,
    /// The arguments that make the program run this study.
    pub arguments: Vec<String>,
    /// The seed of every replication.
    pub seed: u64,
    /// Whether each scenario but the base has a seed of its own, made from that and its name.
    pub independent: bool,
    /// The simulated time that is not measured.
    pub warm_up: f64,
    /// The simulated time that is, or `None` to run until nothing is left to happen.
    pub run_length: Option<f64>,
    /// How many observations each scenario gets.
    pub runs: Runs,
    /// The headline measures, if the model's own choice is overruled.
    pub measures: Vec<String>,
    /// The measures to suggest a warm-up from, if one is wanted. None stands for the headline's.
    pub suggest_warm_up: Option<Vec<String>>,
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
pub(super) enum Runs {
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Parameter {
    /// The field's name.
    pub name: String,
    /// Its value, as `--set` takes it.
    pub value: String,
    pub form: Form,
    /// Its doc comment.
    pub about: String,
}

/// A scenario's name and parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scenario {
    /// Any text that is not blank.
    pub name: String,
    /// The values that differ from the base's.
    pub changes: BTreeMap<String, String>,
    /// What the journals know it by: a digest of those, of its input files, and of how its first
    /// replication begins.
    pub key: u64,
}

/// What tells a model from a changed one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// The release of desim.
    pub desim: String,
    /// The processor's architecture and the operating system.
    pub platform: String,
    /// The BLAKE3 digest of the executable.
    pub executable: String,
    /// A digest of each input file, by path.
    pub files: BTreeMap<String, String>,
}

impl Manifest {
    /// The study that the options describe. Its fingerprint and its id come later.
    pub fn new(
        options: &Options,
        about: &str,
        base: &[Field],
        scenarios: Vec<Scenario>,
    ) -> Result<Self> {
        let parameter = |field: &Field| Parameter {
            name: field.name.to_owned(),
            value: field.value.clone(),
            form: field.form,
            about: field.about.to_owned(),
        };
        let program = std::env::current_exe().unwrap_or_default();
        let program = program.file_stem().unwrap_or_default();
        Ok(Self {
            format: FORMAT,
            id: String::new(),
            program: program.display().to_string(),
            about: about.to_owned(),
            arguments: options.arguments(),
            seed: options.seed.unwrap_or(0),
            independent: options.independent,
            warm_up: options.warm_up.unwrap_or(0.0),
            run_length: options.run_length,
            runs: Runs::from_options(options)?,
            measures: options.measures.clone(),
            suggest_warm_up: options.suggest_warm_up.clone(),
            parameters: base.iter().map(parameter).collect(),
            scenarios,
            branch_on: Vec::new(),
            model: Fingerprint::default(),
        })
    }

    /// The options that make this study again, but for its scenarios, and with any count in `given`.
    pub fn options(&self, given: &Options) -> Result<Options> {
        let is_chosen = !given.measures.is_empty();
        let mut options = Options {
            measures: if is_chosen {
                &given.measures
            } else {
                &self.measures
            }
            .clone(),
            seed: Some(self.seed),
            independent: self.independent,
            warm_up: Some(self.warm_up),
            run_length: self.run_length,
            suggest_warm_up: (given.suggest_warm_up.clone()).or(self.suggest_warm_up.clone()),
            ..Options::default()
        };
        match (&self.runs, given.replications, given.max_replications) {
            (&Runs::Replications(old), new, None) => options.replications = new.or(Some(old)),
            (Runs::Precision { targets, cap }, None, new) => {
                (options.precision, options.max_replications) =
                    (targets.clone(), new.or(Some(*cap)));
            }
            (&Runs::Batches(count), None, None) => options.batches = Some(count),
            (runs, ..) => {
                let message = format!("the earlier study has {runs}, and no such count to change");
                return Err(bad_input(message));
            }
        }
        Ok(options)
    }

    /// Its arguments, with the runs and the choice of measures of a `later` study.
    pub fn arguments_for(&self, later: &Self) -> Vec<String> {
        let (mut words, runs) = (self.arguments.clone(), &later.runs);
        words.retain(|it| !it.starts_with("--measures=") && !it.starts_with("--suggest-warm-up"));
        let choice = Options {
            measures: later.measures.clone(),
            suggest_warm_up: later.suggest_warm_up.clone(),
            ..Options::default()
        };
        words.extend(choice.arguments());
        if *runs != self.runs {
            let is_count = matches!(runs, Runs::Replications(_));
            let option = if is_count {
                "--replications"
            } else {
                "--max-replications"
            };
            // A count is the first of the arguments, if it is among them.
            let old = if words.first().is_some_and(|it| it == option) {
                2
            } else {
                0
            };
            words.splice(
                ..old.min(words.len()),
                [option.to_owned(), runs.rows().to_string()],
            );
        }
        words
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let shown = path.display();
        let Version { format } = parse(path)?;
        if format > FORMAT {
            return Err(conflict(format!(
                "{shown} has format {format}, and this release of desim reads up to {FORMAT}"
            )));
        }
        let manifest: Self = parse(path)?;
        let checked = manifest.check();
        checked.map_err(|why| conflict(format!("{shown}: {why}")))?;
        Ok(manifest)
    }

    /// Each parameter with its value in a scenario.
    pub fn values(&self, scenario: usize) -> impl Iterator<Item = (&Parameter, &str)> {
        let scenario = &self.scenarios[scenario];
        self.parameters.iter().map(|it| (it, scenario.value(it)))
    }

    /// A scenario's changes in short, apart from those that its name tells.
    pub fn unnamed_changes(&self, scenario: usize) -> String {
        let name = &self.scenarios[scenario].name;
        let change = |(it, value): (&Parameter, &str)| {
            let exact = format!("{}={value}", it.name);
            let is_long = it.form == Form::Number && value.len() > 8 && value.contains('.');
            let short = value.parse().ok().filter(|_| is_long);
            let short = short.map(|number| format!("{}≈{}", it.name, rounded(number, 4)));
            (value != it.value && !name.contains(&exact))
                .then(|| short.unwrap_or_else(|| brief(&exact)))
        };
        self.values(scenario)
            .filter_map(change)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Refuses times and counts that cannot be run.
    pub fn check(&self) -> Result<()> {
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
            _ if !(warm_up + length.unwrap_or(0.0)).is_finite() => {
                "--warm-up and --run-length must add up to a finite time".to_owned()
            }
            _ if length.is_some_and(|it| warm_up + it == warm_up) => {
                "--run-length is too short to move the clock after such a warm-up".to_owned()
            }
            _ if self.suggest_warm_up.is_some() && length.is_none() => {
                "--suggest-warm-up needs a --run-length".to_owned()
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

    /// Sets the id, once the fingerprint and the keys are known. The count and the other scenarios
    /// are left out, since there may be more of them later.
    pub fn seal(&mut self) {
        let batches = matches!(self.runs, Runs::Batches(_)).then(|| self.runs.rows());
        let seeds = (self.seed, self.independent);
        let times = (self.warm_up, self.run_length, batches);
        let base = (&self.parameters, self.scenarios[0].key, &self.branch_on);
        let identity = serde_json::json!([seeds, times, base, self.model.executable]);
        self.id = blake3::hash(identity.to_string().as_bytes()).to_string();
    }
}

/// It reads no further than the first mistake.
fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let foreign = |why: &str| {
        conflict(format!(
            "{} is not a study's manifest: {why}",
            path.display()
        ))
    };
    let found = path.metadata().map_err(cannot_read(path))?;
    if !found.is_file() {
        return Err(foreign("it is not a file"));
    }
    if found.len() > MOST_GIBIBYTES << 30 {
        return Err(foreign(&format!("it has over {MOST_GIBIBYTES} GiB")));
    }
    let file = File::open(path).map_err(cannot_read(path))?;
    serde_json::from_reader(BufReader::new(file)).map_err(|why| foreign(&brief(&why.to_string())))
}

impl Runs {
    fn from_options(options: &Options) -> Result<Self> {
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
    pub fn rows(&self) -> usize {
        let (Self::Replications(rows) | Self::Batches(rows) | Self::Precision { cap: rows, .. }) =
            self;
        *rows
    }

    /// The most times that a scenario is built and run.
    pub fn replications(&self) -> usize {
        match self {
            Self::Batches(_) => 1,
            _ => self.rows(),
        }
    }

    pub fn targets(&self) -> &[Precision] {
        match self {
            Self::Precision { targets, .. } => targets,
            _ => &[],
        }
    }

    /// Whether these runs only add to the earlier ones.
    pub fn extends(&self, old: &Self) -> bool {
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

impl Scenario {
    pub fn value<'a>(&'a self, parameter: &'a Parameter) -> &'a str {
        self.changes
            .get(&parameter.name)
            .unwrap_or(&parameter.value)
    }
}
