//! A study that has been checked, and how one of its replications is run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use super::manifest::{Manifest, Runs};
use crate::stats::Figures;
use crate::{Env, SimError};

/// Builds one scenario's model.
pub(super) type Model<'a> = Box<dyn Fn(&mut Env) -> Result<(), String> + Sync + 'a>;

pub(super) struct Plan<'a> {
    pub manifest: Manifest,
    /// One for each of the manifest's scenarios.
    pub models: Vec<Model<'a>>,
    /// The paths among their parameters.
    pub files: Vec<PathBuf>,
}

impl Plan<'_> {
    /// One replication's figures: a single set, or one for each batch.
    pub fn replicate(&self, scenario: usize, replication: usize) -> Result<Vec<Figures>, String> {
        contained(|| self.run_in(&mut self.empty(replication), scenario))
    }

    /// Builds a scenario's model in a replication's empty `Env`, and runs it.
    pub fn run_in(&self, env: &mut Env, scenario: usize) -> Result<Vec<Figures>, String> {
        let manifest = &self.manifest;
        let wanted = match manifest.runs {
            Runs::Batches(count) => count,
            _ => 1,
        };
        self.set_up(env, scenario)?;
        if manifest.warm_up > 0.0 {
            env.run_until(env.now() + manifest.warm_up).map_err(text)?;
            if env.was_stopped() {
                return Err(format!("it stopped at time {}, in its warm-up", env.now()));
            }
            env.reset_statistics();
        }
        let Some(length) = manifest.run_length else {
            env.run().map_err(text)?;
            return Ok(vec![env.figures()]);
        };
        let figures = in_slices(env, length, wanted)?;
        if wanted > 1 && env.was_stopped() {
            return Err(format!(
                "it stopped at time {}, in batch {}",
                env.now(),
                figures.len()
            ));
        }
        Ok(figures)
    }

    /// A model that is ready to run, or the mistake in its set-up.
    pub fn build(&self, scenario: usize, replication: usize) -> Result<Env, String> {
        let mut env = self.empty(replication);
        self.set_up(&mut env, scenario)?;
        Ok(env)
    }

    pub fn empty(&self, replication: usize) -> Env {
        let env = Env::new().with_seed(self.manifest.seed);
        env.with_replication(replication as u64)
    }

    fn set_up(&self, env: &mut Env, scenario: usize) -> Result<(), String> {
        self.models[scenario](env)?;
        env.run_until(env.now()).map_err(text)
    }
}

/// Runs for `length`, and gives the figures of each equal slice, as far as the model goes.
pub(super) fn in_slices(env: &mut Env, length: f64, count: usize) -> Result<Vec<Figures>, String> {
    let start = env.now();
    let mut figures = Vec::with_capacity(count);
    for slice in 1..=count {
        if slice > 1 {
            env.reset_statistics();
        }
        env.run_until(start + length * (slice as f64 / count as f64))
            .map_err(text)?;
        figures.push(env.figures());
        if env.was_stopped() {
            break;
        }
    }
    Ok(figures)
}

/// Turns a panic into an error. The kernel does so during a run, but not in a build function.
pub(super) fn contained<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    // The `Env` that the unwinding leaves half done is dropped with it.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<&str>().copied();
        let message = message.or(payload.downcast_ref::<String>().map(String::as_str));
        Err(format!(
            "panicked: {}",
            message.unwrap_or("with no message")
        ))
    })
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn text(error: SimError) -> String {
    error.to_string()
}
