//! A study's folder: whose it is, who may write to it, and how files appear in it whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::error::{Result, StudyError, cannot_read, cannot_write, conflict};
use super::journal::{Header, Reader, open_or_create};
use super::manifest::Manifest;
use super::options::Shard;
use super::succession::difference;

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const TABLES: &str = "tables";
const JOURNALS: &str = "journal";
/// The manifest of a larger study that is under way, while a finished one's files stay in place.
const RAISED: &str = "journal/raised.json";
/// All that is drawn from the journals once a study is complete.
const OUTPUTS: [&str; 7] = [
    "runs.csv",
    "summary.csv",
    "differences.csv",
    "scenarios.csv",
    "failures.csv",
    "report.html",
    TABLES,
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
        check(path, manifest, role)?;
        let inner = path.join(JOURNALS);
        fs::create_dir_all(&inner).map_err(cannot_write(path))?;
        let in_use = || conflict(format!("another program is at work in {}", path.display()));
        let is_shared = matches!(role, Role::Shard(_));
        let lock = if is_shared {
            File::try_lock_shared
        } else {
            File::try_lock
        };
        let mut locks = vec![Lock::take(&inner.join("folder.lock"), lock, in_use)?];
        if let Role::Shard(shard) = role {
            let own = journal_path(path, Some(shard)).with_extension("lock");
            let running = || conflict(format!("shard {shard} is already being run"));
            locks.push(Lock::take(&own, File::try_lock, running)?);
        }
        let folder = Self {
            path: path.to_owned(),
            _locks: locks,
        };
        let _turn = folder.turn_at_manifest()?;
        if check(path, manifest, role)?.is_none() {
            journals(path, manifest)?;
            folder.write_manifest(MANIFEST, manifest)?;
        }
        Ok(folder)
    }

    /// Records another count, more scenarios, or other wording of the same study.
    pub fn update(&self, manifest: &Manifest, role: Role) -> Result<()> {
        let _turn = self.turn_at_manifest()?;
        let old = check(&self.path, manifest, role)?;
        let is_other =
            |it: Manifest| it.runs != manifest.runs || it.scenarios != manifest.scenarios;
        if is_finished(&self.path) && old.is_some_and(is_other) {
            return self.write_manifest(RAISED, manifest);
        }
        self.settle(manifest)
    }

    /// Makes this the manifest that the files at the top belong to.
    pub fn settle(&self, manifest: &Manifest) -> Result<()> {
        self.write_manifest(MANIFEST, manifest)?;
        let raised = self.path.join(RAISED);
        if raised.exists() {
            fs::remove_file(&raised).map_err(cannot_write(&raised))?;
        }
        Ok(())
    }

    /// Shards that start together take turns, and the first one's manifest binds the rest.
    fn turn_at_manifest(&self) -> Result<Lock> {
        let wait = |file: &File| file.lock().map_err(TryLockError::Error);
        let path = self.path.join(JOURNALS).join("manifest.lock");
        Lock::take(&path, wait, || conflict("the manifest is in use"))
    }

    /// A thousand shards do not write the same file a thousand times.
    fn write_manifest(&self, name: &str, manifest: &Manifest) -> Result<()> {
        let text = serde_json::to_string_pretty(manifest).expect("plain data encodes") + "\n";
        if fs::read(self.path.join(name)).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        self.write(name, |out| out.write_all(text.as_bytes()))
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
        Some(Shard { index, count }) => format!("shard-{index}-of-{count}.bin"),
        None => "whole.bin".to_owned(),
    })
}

/// Every journal in the folder, whatever its name, with the shard that its header names.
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
        "{} holds another study: {why}.\nNothing in it was changed. For a new study, give another \
         --out. To carry on with that one, give only --out and --resume, with the same build and \
         input files.",
        folder.display()
    ))
}

/// Refuses a file of scenarios that the study's own files would replace.
pub(super) fn check_outside(folder: &Path, input: &Path) -> Result<()> {
    let Ok(whole) = input.canonicalize() else {
        return Ok(());
    };
    let is_input = |name: &&str| folder.join(name).canonicalize().is_ok_and(|it| it == whole);
    match OUTPUTS.into_iter().find(is_input) {
        Some(name) => Err(conflict(format!(
            "the study's own {name} would overwrite {}. Give that file another name.",
            input.display()
        ))),
        None => Ok(()),
    }
}

fn is_finished(folder: &Path) -> bool {
    OUTPUTS.iter().any(|name| folder.join(name).exists())
}

/// Where the manifest is of the study that was last asked for.
pub(super) fn latest_manifest(folder: &Path) -> PathBuf {
    let raised = Some(folder.join(RAISED)).filter(|it| it.exists());
    raised.unwrap_or_else(|| folder.join(MANIFEST))
}

/// Gives the folder's manifest, if it has one, once it is known that `new` may take its place.
fn check(folder: &Path, new: &Manifest, role: Role) -> Result<Option<Manifest>> {
    let (path, shown) = (folder.join(MANIFEST), folder.display());
    // A rival writes its manifest before these, so they are looked for first.
    let mut names = OUTPUTS.into_iter().chain(["journal/whole.bin", RAISED]);
    let taken = names.find(|name| folder.join(name).symlink_metadata().is_ok());
    if !path.exists() {
        return match taken {
            Some(name) => Err(conflict(format!(
                "{shown} has no {MANIFEST}, so its {name} may be your own, and a study would \
                 overwrite it. Give another --out."
            ))),
            None if role == Role::Merge => Err(conflict(format!("{shown} has no shards to merge"))),
            None => Ok(None),
        };
    }
    let old = Manifest::read(&path)?;
    // A whole run may give up what was too much, but never what has been finished.
    let is_bound = role != Role::Whole && folder.join(RAISED).exists();
    let raised = is_bound
        .then(|| Manifest::read(&folder.join(RAISED)))
        .transpose()?;
    let least = raised.as_ref().unwrap_or(&old);
    let may_fall = role == Role::Whole && !is_finished(folder);
    let fits = new.runs.extends(&least.runs) || may_fall && least.runs.extends(&new.runs);
    let misfit = || (!fits).then(|| format!("it has {}, not {}", least.runs, new.runs));
    match difference(least, new).or_else(misfit) {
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
