//! The ways to carry a plan out: whole, as one shard, or by merging the shards.

use std::collections::BTreeSet;
use std::path::Path;
use std::thread::available_parallelism;

use indicatif::ProgressBar;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::analysis::{analyse, failures};
use super::error::{Result, StudyError, StudyErrorKind, bad_input, check_name, conflict};
use super::folder::{Folder, MANIFEST, Role, check_outside};
use super::manifest::{Manifest, Runs};
use super::options::{Options, Shard};
use super::plan::Plan;
use super::recovery::Recovery;
use super::results::{FailedRun, Results};
use super::runner::{self, Progress};
use super::table::Table;
use super::trial::{Trial, identify, later_measures, try_out};
use super::{csv, report, rows, warm_up};
use crate::input::files_read;

const MOST_THREADS: usize = 4_096;
/// As much as a main thread usually has, so that a model runs here if it runs alone.
const STACK: usize = 8 << 20;

/// A plan whose every scenario has been built once. Nothing has been written yet.
pub(super) struct Session<'a> {
    pub plan: Plan<'a>,
    options: &'a Options,
    pool: ThreadPool,
    /// Whether the fingerprint leaves part of a replication unseen.
    needs_replay: bool,
}

impl<'a> Session<'a> {
    pub fn start(mut plan: Plan<'a>, options: &'a Options) -> Result<Self> {
        if let (Some(folder), Some(file)) = (&options.out, &options.scenarios) {
            check_outside(folder, file)?;
        }
        let pool = pool(options.threads)?;
        let targets = plan.manifest.runs.targets().iter().map(|it| &it.measure);
        let named: Vec<_> = targets
            .chain(&plan.manifest.measures)
            .chain(plan.manifest.suggest_warm_up.iter().flatten())
            .collect();
        let is_recorded = options.out.is_some() || options.repeat.is_some();
        let trials = pool.install(|| try_out(&plan, is_recorded || !named.is_empty()))?;
        pool.install(|| check_measures(&plan, &named, &trials))?;
        if is_recorded {
            identify(&mut plan, &trials, &files_read())?;
        }
        Ok(Self {
            plan,
            options,
            pool,
            needs_replay: trials.iter().any(|it| it.was_cut_short),
        })
    }

    pub fn whole(&self, bar: &ProgressBar) -> Result<Results> {
        let manifest = &self.plan.manifest;
        self.pool.install(|| {
            let Some(path) = &self.options.out else {
                let mut progress = Progress {
                    table: Table::new(manifest.scenarios.len(), true),
                    files: manifest.model.files.clone(),
                    journal: None,
                };
                runner::run(&self.plan, None, &mut progress, bar)?;
                return self.conclude(progress.table, None);
            };
            let (folder, table) = self.fill(path, None, bar)?;
            self.conclude(table, Some(&folder))
        })
    }

    pub fn shard(&self, shard: Shard, bar: &ProgressBar) -> Result<Vec<FailedRun>> {
        let path = self.divisible()?;
        let (_, table) = self.pool.install(|| self.fill(path, Some(shard), bar))?;
        let scenarios = self.plan.manifest.scenarios.iter().zip(table.sheets);
        Ok(scenarios
            .flat_map(|(it, sheet)| failures(&it.name, sheet.failures))
            .collect())
    }

    pub fn merge(&self) -> Result<Results> {
        let (path, manifest) = (self.divisible()?, &self.plan.manifest);
        self.pool.install(|| {
            let folder = Folder::claim(path, manifest, Role::Merge)?;
            let recovery = Recovery::merge(path, manifest)?;
            recovery.verify(&self.plan, self.needs_replay)?;
            folder.update(manifest, Role::Merge)?;
            self.conclude(recovery.table, Some(&folder))
        })
    }

    /// The folder that the shards have in common, if the study can be divided.
    pub fn divisible(&self) -> Result<&'a Path> {
        if let Runs::Precision { .. } = self.plan.manifest.runs {
            return Err(bad_input(
                "a --precision cannot be divided into shards, since each run decides whether \
                 there is another; give --replications",
            ));
        }
        let path = self.options.out.as_deref();
        path.ok_or_else(|| bad_input("shards need a folder in common: give --out DIR"))
    }

    /// Runs what the folder lacks.
    fn fill(
        &self,
        path: &Path,
        shard: Option<Shard>,
        bar: &ProgressBar,
    ) -> Result<(Folder, Table)> {
        let (manifest, role) = (&self.plan.manifest, shard.map_or(Role::Whole, Role::Shard));
        let folder = Folder::claim(path, manifest, role)?;
        let mut progress = Recovery::resume(path, &self.plan, shard, self.needs_replay)?;
        folder.update(manifest, role)?;
        runner::run(&self.plan, shard, &mut progress, bar)?;
        Ok((folder, progress.table))
    }

    fn conclude(&self, table: Table, folder: Option<&Folder>) -> Result<Results> {
        let has_rows = table.has_rows;
        let results = analyse(&self.plan.manifest, table);
        let mut results = results.expect("every replication has been run or read");
        if let Some(named) = &self.plan.manifest.suggest_warm_up {
            let scenarios = results.scenarios.par_iter_mut().enumerate();
            scenarios.for_each(|(index, it)| {
                it.warm_up = Some(warm_up::suggest(&self.plan, index, it, named));
            });
        }
        if let Some(folder) = folder {
            csv::write_all(folder, &results)?;
            folder.write("report.html", |out| report::write(out, &results))?;
            if has_rows {
                rows::write_all(folder, &results)?;
            }
            folder.settle(&self.plan.manifest)?;
        }
        Ok(results)
    }
}

impl Results {
    /// Reads a finished study from its folder, without its model, and changes nothing there.
    ///
    /// # Errors
    /// If the folder holds no study, or one that is not finished.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let manifest = Manifest::read(&folder.join(MANIFEST))?;
        let table = Recovery::everything(folder, &manifest)?.table;
        let unfinished = || {
            let folder = folder.display();
            conflict(format!(
                "the study in {folder} is not finished; give it --resume"
            ))
        };
        analyse(&manifest, table).ok_or_else(unfinished)
    }
}

fn check_measures(plan: &Plan, named: &[&String], trials: &[Trial]) -> Result<()> {
    let mut known: BTreeSet<_> = trials
        .iter()
        .flat_map(|it| it.measures.iter().cloned())
        .collect();
    let mut later = later_measures(plan);
    while !named.iter().all(|&it| known.contains(it))
        && let Some(more) = later.next()
    {
        known.extend(more);
    }
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    // If every trial panicked, nothing is known, and the replications will say why.
    if known.is_empty() && trials.iter().all(|it| it.was_cut_short) {
        return Ok(());
    }
    let check = |name: &&String| check_name("measure", name, &known).map(drop);
    named.iter().try_for_each(check).map_err(bad_input)
}

fn pool(threads: Option<usize>) -> Result<ThreadPool> {
    // Where Slurm does not confine a job to its cores, all of the node's would seem available.
    let cpus = |variable| std::env::var(variable).ok()?.parse().ok();
    let allocation = || cpus("SLURM_CPUS_PER_TASK").or_else(|| cpus("SLURM_CPUS_ON_NODE"));
    let threads = threads.or_else(allocation);
    let threads = threads.unwrap_or_else(|| available_parallelism().map_or(1, Into::into));
    if !(1..=MOST_THREADS).contains(&threads) {
        return Err(bad_input(format!(
            "--threads must be from 1 to {MOST_THREADS}"
        )));
    }
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK);
    builder.build().map_err(|why| {
        StudyError::new(
            StudyErrorKind::Io,
            format!("cannot start {threads} threads: {why}"),
        )
    })
}
