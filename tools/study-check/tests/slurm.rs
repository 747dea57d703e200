//! The job scripts, run by a plain shell. `.ci/slurm` runs them on a real cluster.

#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::tempdir;

const AWKWARD: &str = "it's $(touch made) `touch made`\n\"%j\"";

fn study(home: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_study-check"));
    command.current_dir(home).args(arguments).output().unwrap()
}

#[test]
fn the_jobs_give_the_bytes_of_one_run() {
    let home = tempdir().unwrap();
    let (home, label) = (home.path(), format!("label={AWKWARD}"));
    fs::write(home.join("more.toml"), "[two]\nservers = 2\n").unwrap();
    let design = ["--scenarios", "more.toml", "--set", &label, "--out"];
    for rest in [&["whole"][..], &[AWKWARD, "--slurm", "3"]] {
        assert!(study(home, &[&design, rest].concat()).status.success());
    }
    let out = home.join(AWKWARD);
    assert!(!out.join("runs.csv").exists());
    for (script, index) in [
        ("shards", "3"),
        ("shards", "1"),
        ("shards", "2"),
        ("merge", ""),
    ] {
        let mut job = Command::new("sh");
        job.arg(format!("slurm/{script}.sbatch")).current_dir(&out);
        // As Slurm sets them for an index that is resubmitted alone.
        job.env("SLURM_ARRAY_TASK_ID", index)
            .env("SLURM_ARRAY_TASK_MAX", index);
        let done = job.env("SLURM_ARRAY_TASK_COUNT", "1").output().unwrap();
        assert!(done.status.success(), "{done:?}");
    }
    for name in ["runs.csv", "summary.csv", "manifest.json", "report.html"] {
        let read = |folder: &Path| fs::read(folder.join(name)).unwrap();
        assert!(read(&out) == read(&home.join("whole")), "{name} differs");
    }
    assert!(!home.join("made").exists() && !out.join("made").exists());
}

#[test]
fn what_slurm_could_not_run_is_refused_before_anything_is_written() {
    let home = tempdir().unwrap();
    for (arguments, cause) in [
        ("--slurm 4", "give --out DIR"),
        ("--slurm 0 --out a", "at least 1"),
        ("--slurm 1001 --out a", "stop at index 1000"),
        (
            "--slurm 51 --max-array-index 50 --out a",
            "stop at index 50",
        ),
        ("--slurm 4 --precision wait=5% --out a", "cannot be divided"),
        ("--slurm 4 --set server=2 --out a", "`servers`"),
        (r"--slurm 4 --out a\b", "backslashes"),
    ] {
        let done = study(home.path(), &arguments.split(' ').collect::<Vec<_>>());
        let said = String::from_utf8(done.stderr).unwrap();
        assert!(
            done.status.code() == Some(2) && said.contains(cause),
            "{said}"
        );
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    }
}

#[test]
fn the_array_and_its_threads_are_as_asked() {
    let home = tempdir().unwrap();
    let arguments = [
        "--slurm=5000",
        "--max-array-index=9999",
        "--threads=3",
        "--out=a",
    ];
    assert!(study(home.path(), &arguments).status.success());
    let script = fs::read_to_string(home.path().join("a/slurm/shards.sbatch")).unwrap();
    assert!(script.contains("\n#SBATCH --cpus-per-task=3\n#SBATCH --array=1-5000\n"));
}

#[test]
fn a_folder_keeps_its_study_and_its_division() {
    let home = tempdir().unwrap();
    let run = |option, seed| study(home.path(), &[option, seed, "--out=a"]);
    assert!(run("--shard=1/3", "--seed=0").status.success());
    for (done, cause) in [
        (run("--slurm=4", "--seed=0"), "already divided into 3"),
        (run("--slurm=3", "--seed=1"), "another study"),
    ] {
        assert!(String::from_utf8(done.stderr).unwrap().contains(cause));
    }
    assert!(!home.path().join("a/slurm").exists());
    assert!(run("--slurm=3", "--seed=0").status.success());
}

#[test]
fn scripts_and_logs_of_the_users_own_are_not_overwritten() {
    for (own, arguments) in [
        ("slurm/submit.sh", ["--slurm=2", "--out=."]),
        ("slurm/events.csv", ["--observe", "slurm"]),
    ] {
        let home = tempdir().unwrap();
        fs::create_dir(home.path().join("slurm")).unwrap();
        fs::write(home.path().join(own), "mine").unwrap();
        assert_eq!(study(home.path(), &arguments).status.code(), Some(2));
        assert_eq!(fs::read(home.path().join(own)).unwrap(), b"mine");
    }
}
