//! A study's folder: whose it is, who may write to it, and how files appear in it whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::error::{Result, StudyError, cannot_read, cannot_write, conflict};
use super::journal::{Header, Reader, open_or_create};
use super::manifest::Manifest;
use super::options::Shard;

pub(super) const MANIFEST: &str = "manifest.json";
const JOURNALS: &str = "journal";
/// The manifest of the last finished study whose count was then raised.
const FINISHED: &str = "journal/finished.json";
/// All that is drawn from the journals once a study is complete.
const OUTPUTS: [&str; 5] = [
    "runs.csv",
    "summary.csv",
    "differences.csv",
    "failures.csv",
    "report.html",
];

pub(super) type Sink = BufWriter<File>;

/// What a program does in a folder. Shards can work side by side, and the others need it alone.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Whole,
    Shard(Shard),
    Merge,
}

/// A folder that is known to belong to this study, and is locked against rivals.
pub(super) struct Folder {
    pub path: PathBuf,
    _locks: Vec<Lock>,
}

impl Folder {
    /// Refuses a folder that holds anything of another study, and leaves it as it was.
    pub fn claim(path: &Path, manifest: &Manifest, role: Role) -> Result<Self> {
        stored_manifest(path, manifest, role)?;
        let inner = path.join(JOURNALS);
        fs::create_dir_all(&inner).map_err(cannot_write(path))?;
        let in_use = || conflict(format!("another program is at work in {}", path.display()));
        let mut locks = Vec::new();
        if let Role::Shard(shard) = role {
            let own = journal_path(path, Some(shard)).with_extension("lock");
            let running = || conflict(format!("share {shard} is already being run"));
            locks.push(Lock::take(
                &inner.join("folder.lock"),
                File::try_lock_shared,
                in_use,
            )?);
            locks.push(Lock::take(&own, File::try_lock, running)?);
        } else {
            locks.push(Lock::take(
                &inner.join("folder.lock"),
                File::try_lock,
                in_use,
            )?);
        }
        let folder = Self {
            path: path.to_owned(),
            _locks: locks,
        };
        let _turn = folder.turn_at_manifest()?;
        if stored_manifest(path, manifest, role)?.is_none() {
            journals(path, manifest)?;
            folder.write_manifest(MANIFEST, manifest)?;
        }
        Ok(folder)
    }

    /// Records a raised count, or other wording of the same study.
    pub fn update(&self, manifest: &Manifest, role: Role) -> Result<()> {
        let _turn = self.turn_at_manifest()?;
        let old = stored_manifest(&self.path, manifest, role)?;
        if let Some(old) = old.as_ref().filter(|old| old.runs != manifest.runs) {
            if first_output(&self.path).is_some() {
                self.write_manifest(FINISHED, old)?;
            }
            // The journals still hold all of it, and no file is left to pass for the larger study.
            for path in OUTPUTS.map(|name| self.path.join(name)) {
                if path.exists() {
                    fs::remove_file(&path).map_err(cannot_write(&path))?;
                }
            }
        }
        if old.as_ref() != Some(manifest) {
            self.write_manifest(MANIFEST, manifest)?;
        }
        Ok(())
    }

    /// Shards that start together take turns, and the first one's manifest binds the rest.
    fn turn_at_manifest(&self) -> Result<Lock> {
        let wait = |file: &File| file.lock().map_err(TryLockError::Error);
        let path = self.path.join(JOURNALS).join("manifest.lock");
        Lock::take(&path, wait, || conflict("the manifest is in use"))
    }

    fn write_manifest(&self, name: &str, manifest: &Manifest) -> Result<()> {
        self.write(name, |out| {
            serde_json::to_writer_pretty(&mut *out, manifest)?;
            writeln!(out)
        })
    }

    /// Makes or replaces a file, so that it is never seen in part.
    pub fn write(&self, name: &str, fill: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
        let path = self.path.join(name);
        let draft = format!("{}.draft", name.replace('/', "-"));
        let draft = self.path.join(JOURNALS).join(draft);
        let attempt = || {
            let mut out = BufWriter::new(File::create(&draft)?);
            fill(&mut out)?;
            out.into_inner()?.sync_all()?;
            fs::rename(&draft, &path)
        };
        attempt().map_err(cannot_write(&path)).inspect_err(|_| {
            // It gives a full disk its room back. If it stays, the next attempt replaces it.
            let _ = fs::remove_file(&draft);
        })
    }
}

pub(super) fn journal_path(folder: &Path, shard: Option<Shard>) -> PathBuf {
    folder.join(JOURNALS).join(match shard {
        Some(Shard { index, count }) => format!("share-{index}-of-{count}.bin"),
        None => "whole.bin".to_owned(),
    })
}

/// Every journal in the folder, whatever its name, with the share that its header names.
pub(super) fn journals(
    folder: &Path,
    manifest: &Manifest,
) -> Result<Vec<(Option<Shard>, PathBuf)>> {
    let inner = folder.join(JOURNALS);
    let mut found = Vec::new();
    for entry in fs::read_dir(&inner).map_err(cannot_read(&inner))? {
        let path = entry.map_err(cannot_read(&inner))?.path();
        if path.is_file()
            && path
                .extension()
                .is_none_or(|it| it != "lock" && it != "draft")
            && let Some((header, _)) = open_journal(&path, manifest)?
        {
            found.push((header.shard, path));
        }
    }
    found.sort();
    Ok(found)
}

pub(super) fn open_journal(path: &Path, manifest: &Manifest) -> Result<Option<(Header, Reader)>> {
    let opened = Reader::open(path)?;
    if opened
        .as_ref()
        .is_some_and(|(header, _)| header.study != manifest.id)
    {
        let path = path.display();
        return Err(conflict(format!(
            "{path} is foreign: it belongs to another study"
        )));
    }
    Ok(opened)
}

pub(super) fn other_study(folder: &Path, why: &str) -> StudyError {
    conflict(format!(
        "{} holds another study: {why}.\nNothing in it was changed. Give another --out, or move it away.",
        folder.display()
    ))
}

fn first_output(folder: &Path) -> Option<&'static str> {
    OUTPUTS.into_iter().find(|name| folder.join(name).exists())
}

/// The folder's manifest, if it has one, once it is known that `new` may take its place.
fn stored_manifest(folder: &Path, new: &Manifest, role: Role) -> Result<Option<Manifest>> {
    let (path, shown) = (folder.join(MANIFEST), folder.display());
    if !path.exists() {
        return match first_output(folder) {
            Some(name) => Err(other_study(
                folder,
                &format!("it has {name} and no {MANIFEST}"),
            )),
            None if role == Role::Merge => Err(conflict(format!("{shown} has no shares to merge"))),
            None => Ok(None),
        };
    }
    let old = Manifest::read(&path)?;
    // A count that was raised too far must not put the finished results out of reach.
    let goes_back = || {
        !matches!(role, Role::Shard(_))
            && first_output(folder).is_none()
            && Manifest::read(&folder.join(FINISHED)).is_ok_and(|it| it.runs == new.runs)
    };
    let extends = role != Role::Merge && new.runs.extends(&old.runs);
    let fits = new.runs == old.runs || extends || goes_back();
    let misfit = || (!fits).then(|| format!("it has {}, not {}", old.runs, new.runs));
    match new.difference_from(&old).or_else(misfit) {
        Some(why) => Err(other_study(folder, &why)),
        None => Ok(Some(old)),
    }
}

/// The system frees it however the program ends, so none is ever stale.
struct Lock(File);

impl Lock {
    fn take(
        path: &Path,
        lock: impl Fn(&File) -> Result<(), TryLockError>,
        refusal: impl Fn() -> StudyError,
    ) -> Result<Self> {
        let file = open_or_create(path).map_err(cannot_write(path))?;
        match lock(&file) {
            Err(TryLockError::WouldBlock) => Err(refusal()),
            // Some cluster file systems have no locks. The journals' headers and checksums
            // still keep wrong results out.
            Err(TryLockError::Error(why)) if why.kind() != io::ErrorKind::Unsupported => {
                Err(cannot_write(path)(why))
            }
            _ => Ok(Self(file)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread has just forked shares the file.
        let _ = self.0.unlock();
    }
}
