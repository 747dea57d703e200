//! Running the replications that a table lacks, on every thread of the pool.
//!
//! Jobs are numbered through the scenarios of replication 1, then of replication 2, and so on.
//! A thread takes as many as fill a short stretch of time and hands them in together, so that the
//! shortest replications do not queue at the lock and the longest are each stored as they end.

use std::iter::Peekable;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::error::{Result, StudyError, conflict};
use super::journal::{Writer, frame};
use super::manifest::{Manifest, Runs};
use super::options::Shard;
use super::plan::Plan;
use super::precision::Stopping;
use super::record::{Batch, Files, Rows};
use super::table::{State, Table};
use crate::Env;
use crate::input::noting;
use crate::kernel::panic::quietly;

const STRETCH: Duration = Duration::from_millis(20);

/// A scenario and a row.
pub(super) type Job = (usize, usize);

/// The jobs of one shard, or all of them, in order. Those that may branch from one warm-up go to
/// one shard, unless they are all that there is.
pub(super) fn jobs(manifest: &Manifest, shard: Option<Shard>) -> impl Iterator<Item = Job> + Send {
    let scenarios = manifest.scenarios.len();
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    let is_apart = manifest.branch_on.is_empty() || matches!(manifest.runs, Runs::Batches(_));
    let together = if is_apart { 1 } else { scenarios };
    let lots = (index - 1..manifest.runs.replications() * scenarios / together).step_by(count);
    (0..lots.len() * together).map(move |turn| {
        let number = (index - 1 + turn / together * count) * together + turn % together;
        (number % scenarios, number / scenarios)
    })
}

/// What is known so far.
pub(super) struct Progress {
    pub table: Table,
    /// The input files that the results rest on.
    pub files: Files,
    pub journal: Option<Writer>,
}

struct Queue<'a, J: Iterator> {
    jobs: Peekable<J>,
    /// Whether a thread takes whole replications, so as to warm each up once.
    keeps_rows_whole: bool,
    table: &'a mut Table,
    files: &'a mut Files,
    journal: Option<&'a Writer>,
    stopping: Stopping<'a>,
    error: Option<StudyError>,
}

pub(super) fn run(
    plan: &Plan,
    shard: Option<Shard>,
    progress: &mut Progress,
    bar: &ProgressBar,
) -> Result<()> {
    let sheets = &progress.table.sheets;
    let stopping = Stopping::new(
        plan.manifest.runs.targets(),
        plan.manifest.runs.rows(),
        sheets,
    );
    let all = jobs(&plan.manifest, shard);
    let is_done = |&(scenario, row): &Job| sheets[scenario].state(row) != State::Missing;
    if !bar.is_hidden() {
        bar.set_length(all.size_hint().0 as u64);
        bar.set_position(jobs(&plan.manifest, shard).filter(is_done).count() as u64);
        bar.reset_eta();
    }
    // With fewer warm-ups than threads, it is quicker for each thread to run its own.
    let rows = all.size_hint().0 / plan.models.len();
    let keeps_rows_whole = !plan.branches.is_empty() && rows >= rayon::current_num_threads();
    let journal = progress.journal.as_ref();
    let queue = Mutex::new(Queue {
        jobs: all.peekable(),
        keeps_rows_whole,
        table: &mut progress.table,
        files: &mut progress.files,
        journal,
        stopping,
        error: None,
    });
    rayon::broadcast(|_| work(plan, &queue, journal, bar));
    bar.finish_and_clear();
    lock(&queue).error.take().map_or(Ok(()), Err)?;
    journal.map_or(Ok(()), Writer::sync)
}

fn work<J: Iterator<Item = Job>>(
    plan: &Plan,
    queue: &Mutex<Queue<J>>,
    journal: Option<&Writer>,
    bar: &ProgressBar,
) {
    let (mut wanted, mut trunk) = (1, None);
    loop {
        let mut taken = lock(queue).take(wanted);
        if taken.is_empty() {
            return;
        }
        if !plan.branches.is_empty() {
            taken.sort_by_key(|&(scenario, row)| (row, plan.branches[scenario].trunk));
        }
        let (mut left, began) = (taken.iter(), Instant::now());
        while left.len() > 0 {
            let (mut batch, mut count, start) = (Batch::default(), 0, Instant::now());
            for &(scenario, row) in &mut left {
                // With batch means, the batches are numbered as replications are.
                let (mut rows, mut number) = (Rows::default(), row);
                let mut read = |env: &Env| {
                    number += 1;
                    if journal.is_some() {
                        rows.add(env, &plan.manifest.scenarios[scenario], number);
                    }
                };
                let replicate = || plan.replicate_from(&mut trunk, scenario, row + 1, &mut read);
                let (outcome, files) = noting(|| quietly(replicate));
                if outcome.is_ok() {
                    batch.rows.append(rows);
                }
                batch.add(&plan.manifest, scenario, row + 1, outcome, &files);
                count += 1;
                if start.elapsed() > 2 * STRETCH {
                    break;
                }
            }
            let frame = journal.map(|_| frame(&batch));
            if !lock(queue).hand_in(&mut batch, frame.as_deref()) {
                return;
            }
            bar.inc(count);
            if let Some(Err(error)) = journal.map(Writer::sync_if_due) {
                lock(queue).error.get_or_insert(error);
            }
        }
        wanted = if began.elapsed() < STRETCH / 2 {
            wanted * 2
        } else if began.elapsed() > STRETCH {
            wanted.div_ceil(2)
        } else {
            wanted
        };
    }
}

impl<J: Iterator<Item = Job>> Queue<'_, J> {
    fn take(&mut self, wanted: usize) -> Vec<Job> {
        if self.error.is_some() || self.stopping.all_are_met() {
            return Vec::new();
        }
        let is_needed = |&(scenario, row): &Job| {
            let state = self.table.sheets[scenario].state(row);
            state == State::Missing && !self.stopping.is_met(scenario)
        };
        let mut taken: Vec<_> = self.jobs.by_ref().filter(is_needed).take(wanted).collect();
        if let Some(&(_, row)) = taken.last().filter(|_| self.keeps_rows_whole) {
            let rest = std::iter::from_fn(|| self.jobs.next_if(|it| it.1 == row));
            taken.extend(rest.filter(is_needed));
        }
        taken
    }

    /// Says whether to carry on.
    fn hand_in(&mut self, batch: &mut Batch, frame: Option<&[u8]>) -> bool {
        if self.error.is_none() {
            self.error = self.store(batch, frame).err();
        }
        self.error.is_none()
    }

    fn store(&mut self, batch: &mut Batch, frame: Option<&[u8]>) -> Result<()> {
        if let Some(path) = batch.changed_file(self.files) {
            let message = format!("the input file {path} changed during the study");
            return Err(conflict(message));
        }
        if let Some((journal, frame)) = self.journal.zip(frame) {
            journal.append(frame)?;
        }
        self.table.absorb(batch);
        for run in &batch.runs {
            self.stopping
                .advance(run.scenario, &self.table.sheets[run.scenario]);
        }
        Ok(())
    }
}

/// A panic under the lock is passed on by the pool, so the poison need not be.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
