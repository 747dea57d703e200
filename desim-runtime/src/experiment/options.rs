//! A study's options, as the command line and the library both give them.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::Args;

use super::error::check_name;
use super::precision::Precision;
use super::value::{Value, join, split};

/// The options that a manifest settles. It has a count too, but that can be changed.
const DESIGN: [&str; 9] = [
    "set",
    "sweep",
    "scenarios",
    "independent",
    "precision",
    "batches",
    "warm_up",
    "run_length",
    "seed",
];

const MOST_SHARDS: usize = 1_000_000;
/// A longer command is not repeated for each failure, if the folder can stand in for it.
pub(super) const LONGEST_COMMAND: usize = 300;

#[derive(Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub(super) struct Options {
    /// Change a parameter of the base scenario (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair, help_heading = "Scenarios")]
    pub set: Vec<(String, String)>,
    /// Add a scenario for each value, or each of 1..10 or 3..5:0.5; several sweeps make a grid
    #[arg(long, value_name = "NAME=A,B,C", value_parser = sweep, help_heading = "Scenarios")]
    pub sweep: Vec<(String, Vec<String>)>,
    /// Add a scenario for each table of a .toml file, or each row of a .csv file
    #[arg(long, value_name = "FILE", help_heading = "Scenarios")]
    pub scenarios: Option<PathBuf>,
    /// Give each scenario its own random numbers, as a regression over them needs
    #[arg(long, help_heading = "Scenarios")]
    pub independent: bool,

    /// Independent runs of each scenario
    #[arg(long, value_name = "N", value_parser = usize::parse, help_heading = "Runs")]
    #[arg(conflicts_with = "precision")]
    pub replications: Option<usize>,
    /// Instead, run until a 95% half-width is this small: wait=5% or wait=0.5 (repeatable)
    #[arg(long, value_name = "MEASURE=WIDTH", help_heading = "Runs")]
    pub precision: Vec<Precision>,
    /// Where a precision gives up
    #[arg(long, value_name = "N", value_parser = usize::parse, help_heading = "Runs")]
    #[arg(conflicts_with = "replications")]
    pub max_replications: Option<usize>,
    /// Instead, make one long run and cut it into this many batches
    #[arg(long, value_name = "N", value_parser = usize::parse, help_heading = "Runs")]
    #[arg(conflicts_with_all = ["replications", "precision", "max_replications"])]
    pub batches: Option<usize>,
    /// Simulated time after which the statistics start afresh
    #[arg(long, value_name = "TIME", value_parser = f64::parse, help_heading = "Runs")]
    #[arg(alias = "warmup")]
    pub warm_up: Option<f64>,
    /// Simulated time that is measured, after the warm-up
    #[arg(long, value_name = "TIME", value_parser = f64::parse, help_heading = "Runs")]
    pub run_length: Option<f64>,
    /// Where all random numbers come from
    #[arg(long, value_name = "S", value_parser = u64::parse, help_heading = "Runs")]
    pub seed: Option<u64>,
    /// Replications at a time [default: Slurm's allocation, or every core]
    #[arg(long, value_name = "T", help_heading = "Runs")]
    pub threads: Option<usize>,

    /// Keep the results in this folder, and resume from it
    #[arg(long, value_name = "DIR", help_heading = "Results")]
    pub out: Option<PathBuf>,
    /// Carry on with the study in DIR, without its options; its count may be raised
    #[arg(long, conflicts_with_all = DESIGN, conflicts_with = "repeat", help_heading = "Results")]
    pub resume: bool,
    /// Make these the headline measures, which the table and the report show
    #[arg(
        long,
        value_name = "A,B,C",
        value_delimiter = ',',
        help_heading = "Results"
    )]
    pub measures: Vec<String>,
    /// Suggest a warm-up (MSER-5) from these measures, or from the table's means
    #[arg(long, value_name = "MEASURE", num_args = 0.., value_delimiter = ',')]
    #[arg(help_heading = "Results")]
    pub suggest_warm_up: Option<Vec<String>>,
    /// Run one replication alone, and print its rows of runs.csv
    #[arg(long, value_name = "[SCENARIO:]K", help_heading = "Results")]
    #[arg(conflicts_with_all = ["shard", "merge"])]
    pub rerun: Option<Rerun>,
    /// Take the scenarios and runs from an earlier study's manifest
    #[arg(long, value_name = "MANIFEST", conflicts_with_all = DESIGN, help_heading = "Results")]
    pub repeat: Option<PathBuf>,

    /// Run one replication alone (the first, or --rerun's), and write its logs and timeline here
    #[arg(long, value_name = "DIR", help_heading = "Logs")]
    #[arg(conflicts_with_all = ["shard", "merge", "slurm"])]
    pub observe: Option<PathBuf>,
    /// Log only time=A..B, process=NAME, subject=NAME or kind=KIND (repeatable)
    #[arg(
        long,
        value_name = "WHAT=VALUE",
        requires = "observe",
        help_heading = "Logs"
    )]
    pub only: Vec<Condition>,
    /// How long the timeline shows a unit of simulated time to be [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "observe")]
    #[arg(help_heading = "Logs")]
    pub time_unit: Option<Duration>,

    /// Run only shard I of N, counting from 1
    #[arg(
        long,
        value_name = "I/N",
        conflicts_with = "merge",
        help_heading = "Several machines"
    )]
    pub shard: Option<Shard>,
    /// Join the shards in DIR
    #[arg(long, help_heading = "Several machines")]
    pub merge: bool,
    /// Run nothing, but write Slurm scripts into DIR: an array of N shards, then the merge
    #[arg(long, value_name = "N", help_heading = "Several machines")]
    #[arg(conflicts_with_all = ["shard", "merge", "rerun"])]
    pub slurm: Option<usize>,
    /// The last index that the cluster allows in an array [default: 1000]
    #[arg(long, value_name = "INDEX", requires = "slurm")]
    #[arg(help_heading = "Several machines")]
    pub max_array_index: Option<usize>,
}

impl Options {
    /// Lays the command line over the program's own settings.
    pub fn overlay(&mut self, mut over: Self) {
        let old = std::mem::take(self);
        let counts = over.replications.is_some() || over.batches.is_some();
        if !counts && over.repeat.is_none() {
            over.max_replications = over.max_replications.or(old.max_replications);
            if over.precision.is_empty() {
                (over.replications, over.batches) = (old.replications, old.batches);
                over.precision = old.precision;
            }
        }
        // A manifest has its own choice of measures, too.
        if over.repeat.is_none() {
            over.suggest_warm_up = over.suggest_warm_up.or(old.suggest_warm_up);
            if over.measures.is_empty() {
                over.measures = old.measures;
            }
        }
        *self = Self {
            set: by_name(old.set, over.set),
            sweep: by_name(old.sweep, over.sweep),
            scenarios: over.scenarios.or(old.scenarios),
            independent: over.independent || old.independent,
            warm_up: over.warm_up.or(old.warm_up),
            run_length: over.run_length.or(old.run_length),
            seed: over.seed.or(old.seed),
            threads: over.threads.or(old.threads),
            out: over.out.or(old.out),
            repeat: over.repeat.or(old.repeat),
            ..over
        };
    }

    /// Whether `--repeat` or any of `DESIGN` is given.
    pub fn describes_study(&self) -> bool {
        let lists = self.set.len() + self.sweep.len() + self.precision.len();
        let has_file = self.scenarios.is_some() || self.repeat.is_some();
        let has_time = self.warm_up.or(self.run_length).is_some();
        let has_number = self.batches.is_some() || self.seed.is_some();
        lists > 0 || has_file || has_time || has_number || self.independent
    }

    /// The arguments that say what the study is. They leave out where and how it is run.
    pub fn arguments(&self) -> Vec<String> {
        let mut words = Vec::new();
        let mut add = |option: &str, value: &dyn Display| {
            // Apart, a value that begins with a dash would be read as an option.
            match value.to_string() {
                value if value.starts_with('-') => words.push(format!("--{option}={value}")),
                value => words.extend([format!("--{option}"), value]),
            }
        };
        macro_rules! given {
            ($($option:literal: $value:expr,)*) => {
                $(if let Some(value) = $value { add($option, &value) })*
            };
        }
        given! {
            "replications": self.replications,
            "max-replications": self.max_replications,
        }
        if self.resume {
            words.push("--resume".to_owned());
        } else if let Some(manifest) = &self.repeat {
            add("repeat", &manifest.display());
        } else {
            for (name, value) in &self.set {
                add("set", &format_args!("{name}={value}"));
            }
            for (name, values) in &self.sweep {
                add("sweep", &format_args!("{name}={}", join(values.clone())));
            }
            for precision in &self.precision {
                add("precision", precision);
            }
            given! {
                "scenarios": self.scenarios.as_ref().map(|it| it.display()),
                "batches": self.batches,
                "warm-up": self.warm_up,
                "run-length": self.run_length,
                "seed": self.seed,
            }
            words.extend(self.independent.then(|| "--independent".to_owned()));
        }
        if !self.measures.is_empty() {
            words.push(format!("--measures={}", self.measures.join(",")));
        }
        if let Some(measures) = &self.suggest_warm_up {
            words.push(match measures.join(",").as_str() {
                "" => "--suggest-warm-up".to_owned(),
                names => format!("--suggest-warm-up={names}"),
            });
        }
        words
    }
}

/// Laying the result over `old` again changes nothing, so a saved command is the same study.
fn by_name<T>(mut old: Vec<(String, T)>, over: Vec<(String, T)>) -> Vec<(String, T)> {
    old.retain(|(name, _)| over.iter().all(|it| it.0 != *name));
    old.extend(over);
    old
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once('=')
        .ok_or("there is no `=` after the name")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn sweep(text: &str) -> Result<(String, Vec<String>), String> {
    let (name, values) = pair(text)?;
    Ok((name, split(&values)?))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok();
    let unit = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    unit.filter(|it| !it.is_zero())
        .ok_or("write a number of seconds, from 1e-9 up")
}

/// One condition of the filter of the logs.
#[derive(Clone)]
pub(super) enum Condition {
    Time(f64, f64),
    Process(String),
    Subject(String),
    Kind(String),
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (what, value) = pair(text)?;
        let known = ["time", "process", "subject", "kind"];
        match what.as_str() {
            "process" => Ok(Self::Process(value)),
            "subject" | "resource" => Ok(Self::Subject(value)),
            "kind" => Ok(Self::Kind(value)),
            _ => {
                check_name("filter", &what, &known)?;
                let time = |text: &str, open: f64| match text.trim() {
                    "" => Some(open),
                    text => text.parse().ok(),
                };
                let times = value.split_once("..").and_then(|(start, end)| {
                    time(start, f64::NEG_INFINITY).zip(time(end, f64::INFINITY))
                });
                let times = times.filter(|(start, end)| start <= end);
                let (start, end) = times.ok_or("write a start and an end, as 10..20 or 10..")?;
                Ok(Self::Time(start, end))
            }
        }
    }
}

/// One of the shards that a study is divided into.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub(super) struct Shard {
    pub count: usize,
    /// From 1.
    pub index: usize,
}

impl Shard {
    pub fn new(index: usize, count: usize) -> Result<Self, String> {
        if count > MOST_SHARDS {
            return Err(format!("a study can have at most {MOST_SHARDS} shards"));
        }
        let is_valid = (1..=count).contains(&index);
        let complaint = || format!("there is no shard {index} of {count}; they count from 1");
        is_valid
            .then_some(Self { count, index })
            .ok_or_else(complaint)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = |(index, count): (&str, &str)| index.parse().ok().zip(count.parse().ok());
        let numbers = text.split_once('/').and_then(numbers);
        let (index, count) = numbers.ok_or("write two whole numbers, such as 2/8")?;
        Self::new(index, count)
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone)]
pub(super) struct Rerun {
    /// Every scenario, if there is none.
    pub scenario: Option<String>,
    pub replication: usize,
}

impl FromStr for Rerun {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scenario, number) = match text.rsplit_once(':') {
            Some((name, number)) => (Some(name.to_owned()), number),
            None => (None, text),
        };
        let replication = number
            .parse()
            .or(Err("write a replication, as 3 or base:3"))?;
        Ok(Self {
            scenario,
            replication,
        })
    }
}

/// The words as a POSIX shell command.
pub(super) fn shell_command<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let quote = |word: &String| {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-+=.,:/%@".contains(it);
        if !word.is_empty() && word.chars().all(is_plain) {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
