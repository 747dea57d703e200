//! Setting a study up.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use indicatif::ProgressBar;

use super::error::{Result, bad_input, check_name};
use super::manifest::{Manifest, Scenario};
use super::options::{Options, Shard};
use super::parameters::{Field, Parameters};
use super::plan::{Branch, Handles, Model, Plan};
use super::precision::Precision;
use super::recipe::MOST_SCENARIOS;
use super::rerun::{find_scenario, rerun};
use super::results::{FailedRun, Results};
use super::scenarios::{self, Variation};
use super::session::Session;
use crate::Env;
use crate::stats::Figures;

/// A model, its scenarios and how to run them.
///
/// [`main`](Self::main) makes a program of it, in which these settings are the defaults of the
/// options. [`run`](Self::run) runs it as it stands, and prints nothing.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[derive(Parameters)]
/// struct Dice {
///     #[param(default = 6, range = 2..)]
///     sides: u32,
/// }
///
/// fn build(env: &mut Env, dice: &Dice) {
///     let throw = env.uniform(1..=dice.sides);
///     env.tally("throw").record(env, f64::from(throw));
/// }
///
/// let results = Study::new(build).replications(500).sweep("sides", [6, 20]).run()?;
/// let larger = results.scenario("sides=20").unwrap().measure("throw").unwrap();
/// assert!(larger.difference.unwrap().excludes_zero());
/// # Ok::<(), desim_runtime::experiment::StudyError>(())
/// ```
#[must_use = "a study does nothing until `main` or `run` is called"]
pub struct Study<'a, P> {
    build: Build<'a, P>,
    /// The parameters that wait for the end of the warm-up, and what applies them.
    branching: Option<(Vec<String>, Apply<'a, P>)>,
    variations: Vec<Variation<'a, P>>,
    filters: Vec<Filter<'a, P>>,
    pub(super) options: Options,
}

type Build<'a, P> = Box<dyn Fn(&mut Env, &P) -> Result<Handles, String> + Sync + 'a>;
type Filter<'a, P> = Box<dyn Fn(&P) -> bool + 'a>;
type Apply<'a, P> = Box<dyn Fn(&mut Env, &Handles, &P) -> Result<(), String> + Sync + 'a>;

/// What a build function returns: nothing, or a `Result<(), E>`. In a study that
/// [branches](Study::branching), it is the model's handles `H`, or a `Result<H, E>`.
#[diagnostic::on_unimplemented(
    message = "a build function cannot return a `{Self}`",
    note = "return nothing, or a `Result<(), E>`; the results are the `Env`'s statistics"
)]
pub trait Built<H = ()> {
    #[doc(hidden)]
    fn outcome(self) -> Result<H, String>;
}

impl<H> Built<H> for H {
    fn outcome(self) -> Result<H, String> {
        Ok(self)
    }
}

impl<H, E: Display> Built<H> for Result<H, E> {
    fn outcome(self) -> Result<H, String> {
        self.map_err(|why| format!("{why:#}"))
    }
}

impl<'a, P: Parameters + 'a> Study<'a, P> {
    /// A study of the model that `build` puts into a fresh, seeded `Env`, without running it.
    ///
    /// It is called for every replication, and beforehand as a trial. A `build` that runs the clock
    /// or changes the seed is refused.
    pub fn new<B: Built>(build: impl Fn(&mut Env, &P) -> B + Sync + 'a) -> Self {
        Self::of::<(), B>(build)
    }

    /// A study whose scenarios branch from one warm-up in each replication.
    ///
    /// The model is built and warmed up with the base's values of the parameters that `on` names.
    /// Each scenario, the base too, then gets a fork of it, and `change` applies that scenario's
    /// values by way of the handles that `build` returned. Scenarios that differ in any other
    /// parameter have separate warm-ups.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// #[derive(Parameters)]
    /// struct Server {
    ///     #[param(default = 1.0)]
    ///     rate: f64,
    /// }
    ///
    /// #[process]
    /// fn job(env: &mut Env, cpu: Processor) {
    ///     yield_!(cpu.work(10.0));
    /// }
    ///
    /// fn build(env: &mut Env, server: &Server) -> Processor {
    ///     let cpu = Processor::new(env, server.rate).named(env, "cpu");
    ///     env.process(job(cpu));
    ///     cpu
    /// }
    ///
    /// fn change(env: &mut Env, cpu: Processor, server: &Server) {
    ///     cpu.set_rate(env, server.rate);
    /// }
    ///
    /// let study = Study::branching(build, &["rate"], change);
    /// let results = study.warm_up(4.0).sweep("rate", [1, 3]).run()?;
    /// let time = results.scenario("rate=3").unwrap().measure("cpu_time").unwrap();
    /// assert!(time.values().all(|it| it == Some(6.0)));
    /// # Ok::<(), desim_runtime::experiment::StudyError>(())
    /// ```
    #[expect(
        clippy::missing_panics_doc,
        reason = "the handles are those of `build`"
    )]
    pub fn branching<H: Clone + 'static, B: Built<H>, C: Built>(
        build: impl Fn(&mut Env, &P) -> B + Sync + 'a,
        on: &[&str],
        change: impl Fn(&mut Env, H, &P) -> C + Sync + 'a,
    ) -> Self {
        let apply: Apply<P> = Box::new(move |env, handles, parameters| {
            let handles = handles.downcast_ref::<H>().expect("`build` made them");
            change(env, handles.clone(), parameters).outcome()
        });
        Self {
            branching: Some((owned(on), apply)),
            ..Self::of::<H, B>(build)
        }
    }

    fn of<H: 'static, B: Built<H>>(build: impl Fn(&mut Env, &P) -> B + Sync + 'a) -> Self {
        Self {
            build: Box::new(move |env, it| Ok(Box::new(build(env, it).outcome()?))),
            branching: None,
            variations: Vec::new(),
            filters: Vec::new(),
            options: Options::default(),
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::default();
        change(&mut options);
        self.options.overlay(options);
        self
    }

    /// Changes a parameter of the base scenario, and so of the others too.
    pub fn set(self, name: &str, value: impl Display) -> Self {
        self.with(|it| it.set.push((name.to_owned(), value.to_string())))
    }

    /// Adds a scenario for each value. Several sweeps make a grid.
    pub fn sweep(self, name: &str, values: impl IntoIterator<Item: Display>) -> Self {
        // So many are refused, and the values may have no end.
        let values = values.into_iter().take(MOST_SCENARIOS + 2);
        let values = values.map(|it| it.to_string()).collect();
        self.with(|it| it.sweep.push((name.to_owned(), values)))
    }

    /// Adds a scenario: the base's parameters, after `change`.
    pub fn scenario(mut self, name: impl Into<String>, change: impl Fn(&mut P) + 'a) -> Self {
        self.variations.push((name.into(), Box::new(change)));
        self
    }

    /// Adds a scenario for each table of a `.toml` file, or each row of a `.csv` file.
    pub fn scenario_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(|it| it.scenarios = Some(path.into()))
    }

    /// Leaves out the scenarios that fail this test, such as a grid's overloaded corners. The base
    /// always runs.
    pub fn filter(mut self, is_wanted: impl Fn(&P) -> bool + 'a) -> Self {
        self.filters.push(Box::new(is_wanted));
        self
    }

    /// Gives each scenario its own random numbers, as a regression over them needs.
    pub fn independent(self) -> Self {
        self.with(|it| it.independent = true)
    }

    /// Runs each scenario this many times, and not 10.
    pub fn replications(self, count: usize) -> Self {
        self.with(|it| it.replications = Some(count))
    }

    /// Runs each scenario until this holds, along with any other precision.
    pub fn precision(self, precision: Precision) -> Self {
        let all = [&self.options.precision[..], &[precision]].concat();
        self.with(|it| it.precision = all)
    }

    /// Gives up on a precision after this many runs, and not 1,000.
    pub fn max_replications(self, cap: usize) -> Self {
        self.with(|it| it.max_replications = Some(cap))
    }

    /// Makes one run of each scenario, whose batches stand in for replications.
    pub fn batches(self, count: usize) -> Self {
        self.with(|it| it.batches = Some(count))
    }

    /// Starts the statistics afresh after this much simulated time.
    pub fn warm_up(self, time: f64) -> Self {
        self.with(|it| it.warm_up = Some(time))
    }

    /// Ends a run this long after its warm-up, and not when nothing is left to happen.
    pub fn run_length(self, time: f64) -> Self {
        self.with(|it| it.run_length = Some(time))
    }

    /// Derives all random numbers from this, and not from 0.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|it| it.seed = Some(seed))
    }

    /// Runs this many replications at a time. The results do not depend on it.
    pub fn threads(self, count: usize) -> Self {
        self.with(|it| it.threads = Some(count))
    }

    /// Keeps the results in this folder, and resumes from what is there.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|it| it.out = Some(folder.into()))
    }

    /// Makes these the headline measures, which the table and the report show.
    pub fn measures(self, names: &[&str]) -> Self {
        self.with(|it| it.measures = owned(names))
    }

    /// Also suggests a warm-up from these measures, or from the headline means if none is named.
    pub fn suggest_warm_up(self, measures: &[&str]) -> Self {
        self.with(|it| it.suggest_warm_up = Some(owned(measures)))
    }

    /// Takes the scenarios, runs, times and seed from an earlier study's manifest. A count or a
    /// choice of measures that is set after this replaces the manifest's.
    pub fn repeat(self, manifest: impl Into<PathBuf>) -> Self {
        self.with(|it| it.repeat = Some(manifest.into()))
    }

    /// Runs the whole study. Look at [`Results::failures`] too.
    ///
    /// # Errors
    /// A bad setting, a model that cannot be built, or a folder that cannot be used.
    pub fn run(&self) -> Result<Results> {
        Session::start(self.plan()?, &self.options)?.whole(&ProgressBar::hidden())
    }

    /// Runs shard `index` of `count`, from 1, into the folder. Gives the runs that failed.
    ///
    /// # Errors
    /// As [`run`](Self::run). Also a study that has a precision, or no folder.
    pub fn run_shard(&self, index: usize, count: usize) -> Result<Vec<FailedRun>> {
        let shard = Shard::new(index, count).map_err(bad_input)?;
        Session::start(self.plan()?, &self.options)?.shard(shard, &ProgressBar::hidden())
    }

    /// Joins the folder's shards, to the results and files that [`run`](Self::run) would give.
    ///
    /// # Errors
    /// As [`run_shard`](Self::run_shard). Also a shard that is missing, doubled or foreign.
    pub fn merge(&self) -> Result<Results> {
        Session::start(self.plan()?, &self.options)?.merge()
    }

    /// Runs one replication alone, on this thread. Gives one set of figures, or one for each batch.
    ///
    /// # Errors
    /// A bad setting, an unknown scenario or replication, or the replication's own failure.
    pub fn rerun(&self, scenario: &str, replication: usize) -> Result<Vec<Figures>> {
        let plan = self.plan()?;
        let scenario = find_scenario(&plan.manifest, scenario)?;
        rerun(&plan, scenario, replication, &self.options)
    }

    pub(super) fn plan(&self) -> Result<Plan<'_>> {
        let earlier = self
            .options
            .repeat
            .as_deref()
            .map(Manifest::read)
            .transpose()?;
        let is_wanted = |it: &P| self.filters.iter().all(|test| test(it));
        let (scenarios, options) = match &earlier {
            Some(it) => (scenarios::recall(it)?, &it.options(&self.options)?),
            None => (
                scenarios::expand(&self.options, &self.variations, is_wanted)?,
                &self.options,
            ),
        };
        let (base, mut all) = (scenarios.base, scenarios.parameters);
        let mut manifest = Manifest::new(options, P::ABOUT, &base, scenarios.entries)?;
        if let Some(earlier) = earlier {
            manifest.arguments = earlier.arguments_for(&manifest);
        }
        manifest.check()?;
        let mut branches = Vec::new();
        if let Some((on, apply)) = &self.branching {
            check_branching(on, &base, &manifest)?;
            manifest.branch_on.clone_from(on);
            let (trunks, warming) = trunks(&manifest)?;
            let branch = |(parameters, trunk)| Branch {
                trunk,
                change: Box::new(move |env, handles| apply(env, handles, &parameters)),
            };
            let own = std::mem::replace(&mut all, warming);
            branches.extend(own.into_iter().zip(trunks).map(branch));
        }
        let build = &self.build;
        let model = |parameters: P| -> Model { Box::new(move |env| build(env, &parameters)) };
        Ok(Plan {
            manifest,
            models: all.into_iter().map(model).collect(),
            branches,
            files: scenarios.files,
        })
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&it| it.to_owned()).collect()
}

fn check_branching(on: &[String], base: &[Field], manifest: &Manifest) -> Result<()> {
    if manifest.independent {
        return Err(bad_input(
            "scenarios that branch from one warm-up cannot be --independent",
        ));
    }
    if on.is_empty() {
        return Err(bad_input("a study must branch on at least one parameter"));
    }
    let known: Vec<_> = base.iter().map(|it| it.name).collect();
    let check = |name: &String| check_name("parameter", name, &known).map(drop);
    let outcome = on.iter().try_for_each(check);
    outcome.map_err(|why| bad_input(format!("cannot branch: {why}")))
}

/// For each scenario, the first that warms up as it does, and the parameters of that warm-up.
fn trunks<P: Parameters>(manifest: &Manifest) -> Result<(Vec<usize>, Vec<P>)> {
    let mut warming = manifest.clone();
    let (mut firsts, mut trunks) = (BTreeMap::new(), Vec::new());
    for (index, Scenario { changes, .. }) in warming.scenarios.iter_mut().enumerate() {
        changes.retain(|name, _| !manifest.branch_on.contains(name));
        trunks.push(*firsts.entry(changes.clone()).or_insert(index));
    }
    Ok((trunks, scenarios::recall(&warming)?.parameters))
}
