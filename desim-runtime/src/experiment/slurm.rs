//! The scripts that run a study on Slurm: an array of shards, and a merge that waits for them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, absolute};

use askama::Template;

use super::error::{Result, bad_input, cannot_read, cannot_write, conflict};
use super::folder::{Folder, Role, journals};
use super::manifest::Manifest;
use super::options::{Options, Shard, shell_command};
use super::session::Session;

/// One less than Slurm's default `MaxArraySize`.
const USUAL_LAST_INDEX: usize = 1_000;
const SHARDS: &str = "slurm/shards.sbatch";
const MERGE: &str = "slurm/merge.sbatch";
const SUBMIT: &str = "slurm/submit.sh";

/// In both templates, a text is either quoted for the shell or has only safe characters.
#[derive(Template)]
#[template(path = "slurm/submit.sh", escape = "none")]
struct Submit {
    here: String,
    logs: String,
    shards: usize,
}

#[derive(Template)]
#[template(path = "slurm/job.sbatch", escape = "none")]
struct Job<'a> {
    name: &'a str,
    threads: Option<usize>,
    start: &'a str,
    command: &'a str,
    /// The merge has none.
    shards: Option<usize>,
}

/// Writes the scripts into the study's folder, and gives the command that submits them.
pub(super) fn write(session: &Session, options: &Options, shards: usize) -> Result<String> {
    let (path, manifest) = (session.divisible()?, &session.plan.manifest);
    check_count(shards, options.max_array_index.unwrap_or(USUAL_LAST_INDEX))?;
    let (out, start) = (whole_path(path)?, whole_path(Path::new("."))?);
    let logs = shell_command([&pattern(&format!("{out}/slurm/logs"))?]);
    let original = std::env::current_exe().map_err(cannot_read(Path::new("this program")))?;
    let program = format!(
        "slurm/bin/{}",
        text(original.file_name().unwrap_or_default().as_ref())?
    );
    let mut words = vec![format!("{out}/{program}")];
    words.extend(options.arguments());
    words.extend(["--out".to_owned(), out.clone()]);

    check_earlier_scripts(path)?;
    let folder = Folder::claim(path, manifest, Role::Whole)?;
    check_earlier_shards(path, manifest, shards)?;
    for inner in ["slurm/bin", "slurm/logs"] {
        fs::create_dir_all(path.join(inner)).map_err(cannot_write(path))?;
    }
    // Shards refuse another build, and the next `cargo build` may come while they are queued.
    folder.write(&program, |copy| {
        let mut file = File::open(&original)?;
        io::copy(&mut file, copy)?;
        copy.get_ref()
            .set_permissions(file.metadata()?.permissions())
    })?;
    let (name, start, command) = (
        job_name(manifest),
        shell_command([&start]),
        shell_command(&words),
    );
    for (file, shards) in [(SHARDS, Some(shards)), (MERGE, None)] {
        let job = Job {
            name: &name,
            threads: options.threads,
            start: &start,
            command: &command,
            shards,
        };
        folder.write(file, |out| writeln!(out, "{job}"))?;
    }
    let here = shell_command([&format!("{out}/slurm")]);
    let submit = Submit { here, logs, shards };
    folder.write(SUBMIT, |out| writeln!(out, "{submit}"))?;
    Ok(format!("sh {}/submit.sh", submit.here))
}

fn check_count(shards: usize, last_index: usize) -> Result<()> {
    match shards {
        0 => Err(bad_input("--slurm needs at least 1 shard")),
        _ if shards > last_index => Err(bad_input(format!(
            "--slurm cannot be {shards}, since job arrays stop at index {last_index}. Take fewer \
             shards, or give --max-array-index if the cluster's MaxArraySize allows more"
        ))),
        _ => Shard::new(1, shards).map(drop).map_err(bad_input),
    }
}

/// A folder of the user's may well have scripts of these names.
fn check_earlier_scripts(path: &Path) -> Result<()> {
    let scripts = [SHARDS, MERGE, SUBMIT].map(|it| path.join(it));
    match scripts.iter().find(|it| it.exists()) {
        Some(own) if !path.join("slurm/bin").exists() => Err(conflict(format!(
            "{} is not from an earlier --slurm, and would be overwritten. Give another --out.",
            own.display()
        ))),
        _ => Ok(()),
    }
}

/// The merge would refuse two divisions of a study, but only after all of the work.
fn check_earlier_shards(path: &Path, manifest: &Manifest, shards: usize) -> Result<()> {
    let found = journals(path, manifest)?;
    let mut counts = found.iter().filter_map(|it| Some(it.0?.count));
    counts.find(|&it| it != shards).map_or(Ok(()), |count| {
        Err(conflict(format!(
            "{} is already divided into {count} shards. Give --slurm {count}, or another --out.",
            path.display()
        )))
    })
}

/// The digest keeps one study's merge from waiting for another's jobs.
fn job_name(manifest: &Manifest) -> String {
    let is_safe = |it: &char| it.is_ascii_alphanumeric() || "_-".contains(*it);
    let program: String = manifest.program.chars().filter(is_safe).take(40).collect();
    format!("{program}.{:.8}", manifest.id)
}

/// A path as `sbatch --output` takes it. A job whose log cannot be opened fails without a word.
fn pattern(path: &str) -> Result<String> {
    if path.contains('\\') {
        return Err(bad_input(format!(
            "Slurm cannot keep logs in {path}, since it drops backslashes. Give another --out."
        )));
    }
    Ok(path.replace('%', "%%"))
}

fn whole_path(path: &Path) -> Result<String> {
    let whole = absolute(path).map_err(cannot_read(path))?;
    text(whole.components().as_path()).map(str::to_owned)
}

fn text(path: &Path) -> Result<&str> {
    let refusal = || {
        bad_input(format!(
            "a job script cannot name {}: it is not UTF-8",
            path.display()
        ))
    };
    path.to_str().ok_or_else(refusal)
}
