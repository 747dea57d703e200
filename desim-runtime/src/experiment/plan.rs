//! A study that has been checked, and how one of its replications is run.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use super::journal::short_digest;
use super::manifest::{Manifest, Runs};
use crate::kernel::panic::panic_text;
use crate::stats::Figures;
use crate::{Env, SimError};

/// What a build function has returned, for the change at the end of the warm-up.
pub(super) type Handles = Box<dyn Any>;

/// Builds one scenario's model, as it warms up.
pub(super) type Model<'a> = Box<dyn Fn(&mut Env) -> Result<Handles, String> + Sync + 'a>;

/// Gives a warm model one scenario's parameters.
pub(super) type Change<'a> = Box<dyn Fn(&mut Env, &Handles) -> Result<(), String> + Sync + 'a>;

/// Looks at a model whenever a set of its figures is taken.
pub(super) type Reader<'a> = &'a mut dyn FnMut(&Env);

pub(super) struct Branch<'a> {
    /// The first scenario that warms up as this one does.
    pub trunk: usize,
    pub change: Change<'a>,
}

pub(super) struct Plan<'a> {
    pub manifest: Manifest,
    /// One for each of the manifest's scenarios.
    pub models: Vec<Model<'a>>,
    /// The same, if the study branches, and otherwise none.
    pub branches: Vec<Branch<'a>>,
    /// The paths among each scenario's parameters.
    pub files: Vec<Vec<PathBuf>>,
}

/// One warm-up, which is kept for the scenarios that branch from it.
pub(super) struct Trunk {
    scenario: usize,
    replication: usize,
    warm: Result<(Env, Handles), String>,
}

impl Plan<'_> {
    /// One replication's figures: a single set, or one for each batch.
    pub fn replicate(&self, scenario: usize, replication: usize) -> Result<Vec<Figures>, String> {
        contained(|| self.run_in(&mut self.empty(scenario, replication), scenario))
    }

    /// As `replicate`. A branch starts from the `latest` warm-up if that is its own.
    pub fn replicate_from(
        &self,
        latest: &mut Option<Trunk>,
        scenario: usize,
        replication: usize,
        read: Reader<'_>,
    ) -> Result<Vec<Figures>, String> {
        let Some(&Branch { trunk, .. }) = self.branches.get(scenario) else {
            return contained(|| {
                let env = &mut self.empty(scenario, replication);
                let handles = self.warm_up(env, scenario)?;
                self.measure(env, scenario, &handles, read)
            });
        };
        latest.take_if(|it| (it.scenario, it.replication) != (trunk, replication));
        let Trunk { warm, .. } = latest.get_or_insert_with(|| {
            let mut env = self.empty(trunk, replication);
            Trunk {
                scenario: trunk,
                replication,
                warm: self.warm_trunk(&mut env, trunk).map(|it| (env, it)),
            }
        });
        let (env, handles) = warm.as_ref().map_err(String::clone)?;
        contained(|| self.measure(&mut env.fork().map_err(text)?, scenario, handles, read))
    }

    /// Builds a scenario's model in a replication's empty `Env`, and runs it there, where
    /// observers may be attached.
    pub fn run_in(&self, env: &mut Env, scenario: usize) -> Result<Vec<Figures>, String> {
        let handles = if self.branches.is_empty() {
            self.warm_up(env, scenario)?
        } else {
            self.warm_trunk(env, scenario)?
        };
        self.measure(env, scenario, &handles, &mut |_| {})
    }

    /// It tries a fork, so that a rerun, which needs none, fails where the study did.
    fn warm_trunk(&self, env: &mut Env, scenario: usize) -> Result<Handles, String> {
        let outcome = contained(|| {
            let handles = self.warm_up(env, scenario)?;
            env.fork().map(|_| handles).map_err(text)
        });
        outcome.map_err(|why| format!("in the warm-up that it branches from, {why}"))
    }

    fn warm_up(&self, env: &mut Env, scenario: usize) -> Result<Handles, String> {
        let (handles, warm_up) = (self.set_up(env, scenario)?, self.manifest.warm_up);
        if warm_up > 0.0 {
            env.run_until(env.now() + warm_up).map_err(text)?;
            if env.was_stopped() {
                return Err(format!("it stopped at time {}, in its warm-up", env.now()));
            }
            env.reset_statistics();
        }
        Ok(handles)
    }

    fn measure(
        &self,
        env: &mut Env,
        scenario: usize,
        handles: &Handles,
        read: Reader<'_>,
    ) -> Result<Vec<Figures>, String> {
        let manifest = &self.manifest;
        let wanted = match manifest.runs {
            Runs::Batches(count) => count,
            _ => 1,
        };
        if let Some(branch) = self.branches.get(scenario) {
            let warm = env.now();
            keeping_streams(env, |env| (branch.change)(env, handles))?;
            if env.now() != warm {
                return Err(RAN_THE_CLOCK.to_owned());
            }
        }
        let Some(length) = manifest.run_length else {
            env.run().map_err(text)?;
            read(env);
            return Ok(vec![env.figures()]);
        };
        let figures = in_slices(env, length, wanted, read)?;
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
    pub fn build(&self, scenario: usize, replication: usize) -> Result<(Env, Handles), String> {
        let mut env = self.empty(scenario, replication);
        let handles = self.set_up(&mut env, scenario)?;
        Ok((env, handles))
    }

    pub fn empty(&self, scenario: usize, replication: usize) -> Env {
        let mut seed = self.manifest.seed;
        if self.manifest.independent && scenario > 0 {
            // By name, so that another scenario or another order changes nothing.
            seed = short_digest(&(seed, &self.manifest.scenarios[scenario].name));
        }
        let env = Env::new().with_seed(seed);
        env.with_replication(replication as u64)
    }

    fn set_up(&self, env: &mut Env, scenario: usize) -> Result<Handles, String> {
        let handles = keeping_streams(env, &self.models[scenario])?;
        if env.now() != env.start() {
            return Err(RAN_THE_CLOCK.to_owned());
        }
        env.run_until(env.now()).map_err(text)?;
        Ok(handles)
    }
}

const RAN_THE_CLOCK: &str = "the model was run while it was being set up. The study runs it: \
    take out `run` or `run_until`, and give the study a `warm_up` and a `run_length`";

/// With other streams than the study's, the replications could all be the same.
fn keeping_streams<T>(
    env: &mut Env,
    work: impl FnOnce(&mut Env) -> Result<T, String>,
) -> Result<T, String> {
    let origin = (env.seed(), env.replication());
    let outcome = work(env)?;
    if (env.seed(), env.replication()) != origin {
        return Err(
            "the `Env` was replaced or seeded afresh. The study seeds each replication: \
                    use the `Env` as it comes, and choose the seed with --seed"
                .to_owned(),
        );
    }
    Ok(outcome)
}

/// Runs for `length`, and gives the figures of each equal slice, as far as the model goes.
pub(super) fn in_slices(
    env: &mut Env,
    length: f64,
    count: usize,
    read: Reader<'_>,
) -> Result<Vec<Figures>, String> {
    let start = env.now();
    let mut figures = Vec::with_capacity(count);
    for slice in 1..=count {
        if slice > 1 {
            env.reset_statistics();
        }
        env.run_until(start + length * (slice as f64 / count as f64))
            .map_err(text)?;
        read(env);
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
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(panic_text(&*payload)))
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to `map_err`")]
fn text(error: SimError) -> String {
    error.to_string()
}
