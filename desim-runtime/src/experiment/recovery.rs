//! Reading a folder's journals: to resume, to merge, or to open a finished study.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::error::{Result, conflict};
use super::folder::{journal_path, journals, open_journal, other_study};
use super::journal::{Header, Writer};
use super::manifest::Manifest;
use super::options::Shard;
use super::plan::Plan;
use super::record::{Batch, Files, Outcome, digest_text};
use super::runner::{Job, Progress, jobs};
use super::succession::OTHER_BEHAVIOUR;
use super::table::{State, Table};
use crate::input::digest_of;

/// What has been read back from a folder.
pub(super) struct Recovery<'a> {
    folder: &'a Path,
    manifest: &'a Manifest,
    /// The scenarios, by key.
    places: HashMap<u64, usize>,
    pub table: Table,
    files: Files,
    /// A stored replication with its measures, to hold the model to.
    witness: Option<(Job, Vec<u64>)>,
}

impl<'a> Recovery<'a> {
    fn new(folder: &'a Path, manifest: &'a Manifest, keeps_values: bool) -> Self {
        Self {
            folder,
            manifest,
            places: manifest
                .scenarios
                .iter()
                .map(|it| it.key)
                .zip(0..)
                .collect(),
            table: Table::new(manifest.scenarios.len(), keeps_values),
            files: manifest.model.files.clone(),
            witness: None,
        }
    }

    /// All that any journal holds.
    pub fn everything(folder: &'a Path, manifest: &'a Manifest) -> Result<Self> {
        let mut recovery = Self::new(folder, manifest, true);
        for (shard, path) in journals(folder, manifest)? {
            recovery.read(&path, shard, true)?;
        }
        Ok(recovery)
    }

    /// What need not be run again, and the journal to add to. Failures are given another try.
    pub fn resume(
        folder: &Path,
        plan: &Plan,
        shard: Option<Shard>,
        replay: bool,
    ) -> Result<Progress> {
        let manifest = &plan.manifest;
        let mut recovery = Recovery::new(folder, manifest, shard.is_none());
        let own = journal_path(folder, shard);
        let sound = if own.exists() {
            recovery.read(&own, shard, false)?
        } else {
            0
        };
        if shard.is_none() {
            for (shard, path) in journals(folder, manifest)? {
                if path != own {
                    recovery.read(&path, shard, false)?;
                }
            }
        }
        recovery.verify(plan, replay)?;
        let study = manifest.id.clone();
        Ok(Progress {
            journal: Some(Writer::resume(&own, &Header { study, shard }, sound)?),
            table: recovery.table,
            files: recovery.files,
        })
    }

    /// The shards, if they are each there once and complete.
    pub fn merge(folder: &'a Path, manifest: &'a Manifest) -> Result<Self> {
        let found = journals(folder, manifest)?.into_iter();
        let shards: Vec<_> = found
            .filter_map(|(shard, path)| Some((shard?, path)))
            .collect();
        let count = count_shards(folder, &shards)?;
        let mut recovery = Self::new(folder, manifest, true);
        for (shard, path) in &shards {
            recovery.read(path, Some(*shard), true)?;
        }
        let is_missing =
            |(scenario, row): Job| recovery.table.sheets[scenario].state(row) == State::Missing;
        let lacking = (1..=count).filter_map(|index| {
            let shard = Shard { count, index };
            if shards.binary_search_by_key(&shard, |it| it.0).is_err() {
                return Some(format!("shard {shard} is missing"));
            }
            let left = jobs(manifest, Some(shard))
                .filter(|&job| is_missing(job))
                .count();
            (left > 0).then(|| format!("shard {shard} is missing {left} of its replications"))
        });
        let lacking: Vec<_> = lacking.take(1_000).collect();
        if !lacking.is_empty() {
            let list = lacking.join("\n  ");
            return Err(conflict(format!(
                "cannot merge:\n  {list}\nRun each with --shard."
            )));
        }
        Ok(recovery)
    }

    /// Gives the length of the journal's sound part.
    fn read(&mut self, path: &Path, shard: Option<Shard>, with_failures: bool) -> Result<u64> {
        let Some((header, reader)) = open_journal(path, self.manifest)? else {
            return Ok(0);
        };
        if header.shard != shard {
            return Err(conflict(format!(
                "{} is a copy of another journal",
                path.display()
            )));
        }
        reader.replay(|mut batch| {
            batch.locate(&self.places);
            if let Some(path) = batch.changed_file(&mut self.files) {
                return Err(self.changed(path));
            }
            batch
                .runs
                .retain(|it| with_failures || !matches!(it.outcome, Outcome::Failed(_)));
            self.witness = self.witness.take().or_else(|| first_done(&batch));
            self.table.absorb(&mut batch);
            Ok(())
        })
    }

    /// Checks what the manifest could not: files that are first read late in a study, and with
    /// `replay`, how a replication goes on after the part that is in the fingerprint.
    pub fn verify(&self, plan: &Plan, replay: bool) -> Result<()> {
        for (path, digest) in &self.files {
            let is_same = || digest_of(path.as_ref()).is_ok_and(|it| digest_text(it) == *digest);
            if !self.manifest.model.files.contains_key(path) && !is_same() {
                return Err(self.changed(path));
            }
        }
        if replay && let Some(((scenario, row), _)) = self.witness {
            let mut batch = Batch::default();
            let outcome = plan.replicate(scenario, row + 1);
            batch.add(self.manifest, scenario, row + 1, outcome, &[]);
            if first_done(&batch) != self.witness {
                return Err(other_study(self.folder, OTHER_BEHAVIOUR));
            }
        }
        Ok(())
    }

    fn changed(&self, path: &str) -> super::StudyError {
        other_study(self.folder, &format!("the input file {path} has changed"))
    }
}

fn first_done(batch: &Batch) -> Option<(Job, Vec<u64>)> {
    batch.runs.iter().find_map(|run| match &run.outcome {
        Outcome::Done { values, .. } => {
            let bits = values.iter().map(|it| it.to_bits()).collect();
            Some(((run.scenario, run.replication - 1), bits))
        }
        Outcome::Failed(_) => None,
    })
}

/// How many shards the study was divided into. They are sorted.
fn count_shards(folder: &Path, shards: &[(Shard, PathBuf)]) -> Result<usize> {
    for ((a, first), (b, second)) in shards.iter().zip(shards.iter().skip(1)) {
        let (first, second) = (first.display(), second.display());
        if a == b {
            let message = format!("cannot merge: shard {a} is doubled, in {first} and {second}");
            return Err(conflict(message));
        }
        if a.count != b.count {
            return Err(conflict(format!(
                "cannot merge: replications are doubled, since the study was divided into {} \
                 shards ({first}) and into {} ({second}).\nMove one set out of the folder.",
                a.count, b.count
            )));
        }
    }
    let none = || conflict(format!("{} has no shards to merge", folder.display()));
    shards
        .first()
        .map(|(shard, _)| shard.count)
        .ok_or_else(none)
}
