//! A short trial of each scenario before a study starts.
//!
//! It finds models that cannot be built, learns the names of the measures, and takes the model's
//! fingerprint. The executable's digest shows a change of code, and the files' digests a change of
//! input. How the first replication begins shows what else reaches the model, such as a value that
//! its build function has captured.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::error::{Result, bad_input, cannot_read};
use super::journal::short_digest;
use super::manifest::Fingerprint;
use super::plan::{Plan, contained};
use super::record::{Files, note_files};
use crate::input::{FileRead, digest_of, noting};
use crate::kernel::panic::quietly;
use crate::{Env, SimError};

/// The steps of the base's trial, and of each other's. A key must not depend on how many there are.
const STEPS: usize = 100_000;
const OTHERS_STEPS: usize = 1_000;
/// How many more replications are tried, for a measure that the first does not have.
const SEARCHES: usize = 20;
/// A model that cannot be built for this many replications is taken to have bad parameters.
const BUILDS: usize = 5;

#[derive(Default)]
pub(super) struct Trial {
    pub measures: Vec<String>,
    /// Whether the replication went on beyond what was tried.
    pub was_cut_short: bool,
    behaviour: Vec<f64>,
    files: Vec<FileRead>,
}

/// Refuses a scenario whose model cannot be built. With `steps`, runs a little of each too.
pub(super) fn try_out(plan: &Plan, steps: bool) -> Result<Vec<Trial>> {
    let count = plan.models.len();
    let trial = |scenario| {
        let budget = usize::from(steps) * if scenario == 0 { STEPS } else { OTHERS_STEPS };
        let (outcome, files) = noting(|| contained(|| Ok(begin(plan, scenario, 1, budget))));
        // A panic is left for the replications to report, as is a failure by chance.
        let trial = match outcome {
            Ok(Ok(trial)) => trial,
            Ok(Err(why))
                if (2..=BUILDS).all(|it| contained(|| plan.build(scenario, it)).is_err()) =>
            {
                let name = &plan.manifest.scenarios[scenario].name;
                let advice = if scenario > 0 {
                    "\nnote: `Study::filter` leaves scenarios out"
                } else {
                    ""
                };
                return Err(bad_input(format!(
                    "cannot build scenario {name:?}: {why}{advice}"
                )));
            }
            _ => Trial {
                was_cut_short: true,
                ..Trial::default()
            },
        };
        Ok(Trial { files, ..trial })
    };
    let trials: Vec<_> = (0..count)
        .into_par_iter()
        .map(|it| quietly(|| trial(it)))
        .collect();
    trials.into_iter().collect()
}

/// The measures of some later replications, each tried when it is asked for.
pub(super) fn later_measures(plan: &Plan) -> impl Iterator<Item = Vec<String>> {
    let trial = |turn| contained(|| begin(plan, turn % plan.models.len(), turn + 2, STEPS));
    // What they read is no part of the fingerprint.
    (0..SEARCHES).filter_map(move |turn| Some(noting(|| trial(turn)).0.ok()?.measures))
}

fn begin(plan: &Plan, scenario: usize, replication: usize, budget: usize) -> Result<Trial, String> {
    let (mut env, handles) = plan.build(scenario, replication)?;
    let warm = env.now() + plan.manifest.warm_up;
    let end = warm + plan.manifest.run_length.unwrap_or(f64::INFINITY);
    let (mut steps, mut times) = (0, 0.0);
    // Says whether it got there.
    let mut advance = |env: &mut Env, end: f64| {
        while steps < budget && env.peek().is_some_and(|it| it < end) && !env.was_stopped() {
            if end == f64::INFINITY && env.has_run_dry() {
                break;
            }
            if has_failed(env.step()) {
                return false;
            }
            steps += 1;
            times += env.now();
        }
        steps < budget && !env.was_stopped()
    };
    let goes_on = plan.branches.get(scenario).is_none_or(|branch| {
        advance(&mut env, warm)
            && !has_failed(env.run_until(warm))
            && (branch.change)(&mut env, &handles).is_ok()
    });
    if goes_on {
        advance(&mut env, end);
    }
    let figures = env.figures();
    let values = figures.measures.iter().map(|it| it.value.unwrap_or(-0.0));
    Ok(Trial {
        measures: figures.measures.iter().map(|it| it.name.clone()).collect(),
        was_cut_short: steps == budget,
        behaviour: values.chain([times]).collect(),
        files: Vec::new(),
    })
}

/// The replication itself will report the error, and one that is not read would be printed.
fn has_failed<T>(outcome: std::result::Result<T, SimError>) -> bool {
    outcome.map_err(|it| it.kind()).is_err()
}

/// Gives the manifest its fingerprint, its keys and its id. `read` is what the program read before
/// the study began.
pub(super) fn identify(plan: &mut Plan, trials: &[Trial], read: &[FileRead]) -> Result<()> {
    let (mut all, mut digests) = (Files::new(), HashMap::new());
    let scenarios = plan.manifest.scenarios.iter_mut().zip(&plan.files);
    for (index, ((scenario, named), trial)) in scenarios.zip(trials).enumerate() {
        let mut files = Files::new();
        note_files(&mut files, &trial.files);
        note_files(&mut files, if index == 0 { read } else { &[] });
        for path in named.iter().filter(|it| it.is_file()).cloned() {
            let digest = match digests.entry(path.clone()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(digest_of(&path).map_err(cannot_read(&path))?),
            };
            note_files(&mut files, &[FileRead { path, digest }]);
        }
        // The base's name depends on the sweeps.
        let name = (index > 0).then_some(&scenario.name);
        let beginning = (&trial.measures, &trial.behaviour);
        scenario.key = short_digest(&(name, &scenario.changes, &files, beginning));
        all.extend(files);
    }
    plan.manifest.model = Fingerprint {
        desim: env!("CARGO_PKG_VERSION").to_owned(),
        platform: format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
        executable: executable()?.to_owned(),
        files: all,
    };
    plan.manifest.seal();
    Ok(())
}

/// Kept, since the file may be rebuilt while this program runs on.
fn executable() -> Result<&'static str> {
    static DIGEST: OnceLock<String> = OnceLock::new();
    if let Some(digest) = DIGEST.get() {
        return Ok(digest);
    }
    let digest = || -> io::Result<_> {
        let file = File::open(std::env::current_exe()?)?;
        Ok(blake3::Hasher::new().update_reader(file)?.finalize())
    };
    let digest = digest().map_err(cannot_read("this program's own file".as_ref()))?;
    Ok(DIGEST.get_or_init(|| digest.to_string()))
}
