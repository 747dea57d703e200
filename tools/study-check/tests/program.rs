//! A study as a process: its options, its exit status, kills, full disks and rivals.

#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::{TempDir, tempdir};

const PROGRAM: &str = env!("CARGO_BIN_EXE_study-check");
const LONG: &str = "--replications 1500 --sweep servers=1,2 --set unlucky=[7]";
const OUTPUTS: [&str; 7] = [
    "scenarios.csv",
    "runs.csv",
    "summary.csv",
    "differences.csv",
    "failures.csv",
    "manifest.json",
    "report.html",
];

fn command(arguments: &str, folder: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments.split_whitespace())
        .arg("--out")
        .arg(folder);
    command
}

/// The exit status, standard output and standard error.
fn finish(command: &mut Command) -> (Option<i32>, String, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (status.code(), text(stdout), text(stderr))
}

fn start(arguments: &str, folder: &Path) -> Child {
    let mut command = command(arguments, folder);
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn done(arguments: &str) -> TempDir {
    let folder = tempdir().unwrap();
    finish(&mut command(arguments, folder.path()));
    folder
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[track_caller]
fn assert_same(folder: &Path, reference: &TempDir) {
    for name in OUTPUTS {
        assert!(
            read(folder, name) == read(reference.path(), name),
            "{name} differs"
        );
    }
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |it| it.len())
}

/// Waits until the condition holds, and says whether the program is still running.
fn reaches(child: &mut Child, condition: impl Fn() -> bool) -> bool {
    while !condition() {
        if child.try_wait().unwrap().is_some() {
            return false;
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    true
}

#[test]
fn help_lists_the_parameters_and_the_defaults() {
    let (status, help, _) = finish(Command::new(PROGRAM).arg("--help"));
    let has = |a, b| {
        help.lines()
            .any(|line| line.contains(a) && line.contains(b))
    };
    assert_eq!(status, Some(0));
    assert!(help.starts_with("A queue for testing studies."));
    assert!(has("service_mean=0.8", "The mean time of a service."));
    assert!(has("mishap=", "PanicInRun") && has("--run-length", "[default: 20]"));
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    for (arguments, words) in [
        ("--set server=2", "did you mean `servers`"),
        ("--set servers", "no `=`"),
        ("--sweep servers=1,,2", "no value"),
        ("--sweep servers=", "no values"),
        ("--sweep servers=1 --sweep servers=2", "is swept twice"),
        ("--resume", "that holds a study"),
        ("--replications 1e18", "at most 100000000"),
        ("--threads 1000000000000000000", "from 1 to 4096"),
        ("--sweep service_mean=1,NaN", "must be a number"),
        ("--scenarios nowhere.toml", "nowhere.toml"),
        ("--replications -1", "--replications"),
        ("--warm-up -1", "not negative"),
        ("--precision wait", "wait=5%"),
        (
            "--precision wait=5% --replications 9",
            "cannot be used with",
        ),
        ("--precision wait=5% --shard 1/2", "cannot be divided"),
        ("--shard 1/1000001", "at most 1000000 shards"),
        ("--shard 0/2", "count from 1"),
        ("--shard 3/2", "no shard 3 of 2"),
        ("--shard 1/2 --merge", "cannot be used with"),
        ("--rerun other:1", "no scenario `other`"),
    ] {
        let folder = tempdir().unwrap();
        let (status, _, error) = finish(&mut command(arguments, &folder.path().join("out")));
        assert!(
            status == Some(2) && error.contains(words),
            "{arguments}: {error}"
        );
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn the_files_are_the_same_for_any_number_of_threads() {
    let counted = "--replications 300 --sweep servers=1,2,3";
    for study in [
        counted,
        "--precision wait=20% --sweep servers=1,2",
        "--batches 5",
    ] {
        let reference = done(&format!("{study} --threads 1"));
        for threads in [2, 9] {
            assert_same(
                done(&format!("{study} --threads {threads}")).path(),
                &reference,
            );
        }
    }
}

#[test]
fn a_rerun_prints_its_rows_of_the_study() {
    let study = "--seed 5 --warm-up 3 --sweep servers=1,2";
    let folder = done(study);
    let (status, rows, _) = finish(command(study, folder.path()).args(["--rerun", "4"]));
    let all = read(folder.path(), "runs.csv");
    let expected = all
        .lines()
        .filter(|it| matches!(it.split(',').nth(1), Some("4" | "replication")));
    assert_eq!(
        (status, rows.lines().collect::<Vec<_>>()),
        (Some(0), expected.collect())
    );
}

#[test]
fn a_rerun_says_if_it_is_not_of_the_stored_study() {
    let folder = done("--seed 5");
    let warning = |arguments| finish(&mut command(arguments, folder.path())).2;
    assert_eq!(warning("--seed 5 --rerun 4"), "");
    assert!(warning("--seed 6 --rerun 4").contains("the seed was 5 and is now 6"));

    // This model reads no file, so its manifest is given one.
    let manifest = read(folder.path(), "manifest.json");
    let manifest = manifest.replace(r#""files": {}"#, r#""files": {"Cargo.toml": "0"}"#);
    fs::write(folder.path().join("manifest.json"), manifest).unwrap();
    for arguments in ["--rerun 4", "--seed 5 --rerun 4"] {
        assert!(warning(arguments).contains("the input file Cargo.toml has changed"));
    }
}

#[test]
fn the_folder_is_enough_to_resume_raise_merge_and_rerun() {
    let study = "--seed 5 --sweep servers=1..2 --independent --measures wait --suggest-warm-up";
    let folder = done(&format!("{study} --shard 1/2"));
    let run = |arguments: &str| finish(&mut command(arguments, folder.path()));
    let (status, _, refusal) = run("");
    assert!(
        status == Some(2) && refusal.contains("--resume"),
        "{refusal}"
    );
    assert_eq!(run("--rerun 3"), run(&format!("{study} --rerun 3")));
    assert_eq!(run("--resume").0, Some(0));
    assert_same(folder.path(), &done(study));
    for rest in [
        "--resume --replications 1_2 --shard 1/2",
        "--resume --shard 2/2",
        "--merge",
    ] {
        assert_eq!(run(rest).0, Some(0), "{rest}");
    }
    assert_same(folder.path(), &done(&format!("{study} --replications 12")));
}

#[test]
fn like_failures_are_told_once_with_a_short_command() {
    let means: Vec<_> = (100..200).map(|it| format!("0.{it}")).collect();
    let study = format!(
        "--set unlucky=[1] --replications 1 --run-length 2 --sweep service_mean={} \
         --sweep mishap=negative_delay,panic_in_run",
        means.join(",")
    );
    let folder = tempdir().unwrap();
    let (_, _, errors) = finish(&mut command(&study, folder.path()));
    let extent = "100 replications failed in this way, in 100 scenarios.";
    assert!(errors.contains(extent) && errors.len() < 4_000, "{errors}");
    let repeat = errors
        .rsplit_once("To repeat it: ")
        .unwrap()
        .1
        .lines()
        .next();
    let (status, _, again) = finish(Command::new("sh").args(["-c", repeat.unwrap()]));
    assert!(
        status == Some(1) && again.contains("panicked at"),
        "{again}"
    );
}

#[test]
fn closed_pipes_cost_no_file_and_change_no_status() {
    for (study, expected) in [
        ("", 0),
        ("--set unlucky=[2] --set mishap=panic_in_build", 1),
    ] {
        let (folder, (reader, writer)) = (tempdir().unwrap(), std::io::pipe().unwrap());
        drop(reader);
        let mut program = command(study, folder.path());
        program.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(program.status().unwrap().code(), Some(expected));
        assert_same(folder.path(), &done(study));
    }
}

#[test]
fn a_failure_is_named_with_a_command_that_repeats_it() {
    for (mishap, words) in [
        ("NegativeDelay", "the delay -1.0 is negative"),
        ("PanicInRun", "panicked: a gremlin"),
        ("PanicInBuild", "panicked: a gremlin"),
        ("ErrorInBuild", "failed: a gremlin"),
    ] {
        let folder = tempdir().unwrap();
        let file = folder.path().join("it's a file.toml");
        fs::write(&file, "[\"-it's: $HOME\"]\nunlucky = [1, 4]").unwrap();
        let mut study = command(&format!("--set mishap={mishap}"), folder.path());
        let (status, table, errors) = finish(study.arg("--scenarios").arg(file));
        assert_eq!(status, Some(1));
        assert!(table.contains("FAILED: 2 of 10"), "{table}");
        let summary = read(folder.path(), "summary.csv");
        assert!(summary.contains("base,wait,10,") && summary.contains("HOME,wait,8,"));
        assert!(summary.ends_with(",2\n"));
        assert_eq!(read(folder.path(), "failures.csv").lines().count(), 3);

        let (_, repeat) = errors.rsplit_once("To repeat it: ").unwrap();
        let (status, _, again) = finish(Command::new("sh").args(["-c", repeat]));
        assert!(status == Some(1) && again.contains("replication 4 of") && again.contains(words));
    }
}

#[test]
fn a_study_that_is_killed_again_and_again_ends_in_the_same_bytes() {
    for study in [LONG, "--precision wait=3% --max-replications 3000"] {
        let (reference, folder) = (done(study), tempdir().unwrap());
        let (path, journal) = (folder.path(), folder.path().join("journal/whole.bin"));
        let whole = size(&reference.path().join("journal/whole.bin"));
        let exists = |name: &'static str| -> Box<dyn Fn() -> bool> {
            Box::new(move || path.join(name).exists())
        };
        let mut moments = vec![exists("."), exists("journal"), exists("manifest.json")];
        for step in 0..12 {
            let journal = &journal;
            moments.push(Box::new(move || size(journal) > whole * step / 12));
        }
        moments.extend(["journal/runs.csv.draft", "runs.csv", "failures.csv"].map(exists));
        let mut kills = 0;
        for moment in moments {
            let mut child = start(study, path);
            reaches(&mut child, moment);
            child.kill().unwrap();
            kills += usize::from(child.wait().unwrap().code().is_none());
            for name in OUTPUTS.into_iter().filter(|it| path.join(it).exists()) {
                assert!(
                    read(path, name) == read(reference.path(), name),
                    "{name} is torn"
                );
            }
        }
        finish(&mut command(study, path));
        assert_same(path, &reference);
        assert!(kills > 0);
    }
}

#[test]
fn a_study_that_runs_out_of_room_resumes() {
    let study = "--replications 200";
    let reference = done(study);
    let blocks = |name| size(&reference.path().join(name)) / 512;
    let (journal, runs) = (blocks("journal/whole.bin"), blocks("runs.csv"));
    // With the signal ignored, a write fails part of the way, as on a full disk.
    for trap in ["trap '' XFSZ;", ""] {
        let folder = tempdir().unwrap();
        for limit in [0, 1, journal / 3, journal * 2 / 3, runs - 1] {
            let script =
                format!("{trap} ulimit -c 0; ulimit -f {limit}; exec \"$0\" {study} --out \"$1\"");
            let mut shell = Command::new("sh");
            let (status, _, error) =
                finish(shell.args(["-c", &script, PROGRAM]).arg(folder.path()));
            assert_eq!(status, (!trap.is_empty()).then_some(1), "{limit}: {error}");
            assert!(trap.is_empty() || error.contains("the same command resumes"));
            assert!(!folder.path().join("runs.csv").exists());
        }
        assert_eq!(finish(&mut command(study, folder.path())).0, Some(0));
        assert_same(folder.path(), &reference);
    }
}

#[test]
fn a_second_program_is_kept_out_of_a_folder() {
    let endless = "--run-length 1e15 --threads 1";
    for (first, log, rivals) in [
        ("", "whole", ["", "--shard 1/2", "--merge"]),
        (
            "--shard 1/2",
            "shard-1-of-2",
            ["", "--shard 1/2", "--merge"],
        ),
    ] {
        let folder = tempdir().unwrap();
        let mut child = start(&format!("{endless} {first}"), folder.path());
        let journal = folder.path().join(format!("journal/{log}.bin"));
        assert!(reaches(&mut child, || journal.exists()));
        let statuses = rivals.map(|rival| {
            let mut rival = start(&format!("{endless} {rival}"), folder.path());
            // A rival that was let in would run for ever.
            let began = Instant::now();
            reaches(&mut rival, || began.elapsed() > Duration::from_mins(2));
            rival.kill().unwrap();
            rival.wait().unwrap().code()
        });
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(statuses, [Some(2); 3]);
    }
}

#[test]
fn shards_that_start_together_merge_to_the_same_bytes() {
    let (reference, folder) = (done(LONG), tempdir().unwrap());
    let shard = |index| start(&format!("{LONG} --shard {index}/5"), folder.path());
    let statuses = [1, 2, 3, 4, 5]
        .map(shard)
        .map(|mut it| it.wait().unwrap().code().unwrap());
    // The two scenarios' seventh replications are jobs 13 and 14.
    assert_eq!(statuses, [0, 0, 1, 1, 0]);
    let (status, table, _) = finish(command(LONG, folder.path()).arg("--merge"));
    assert!(status == Some(1) && table.contains("FAILED: 1 of 1500"));
    assert_same(folder.path(), &reference);
}

#[test]
fn another_build_of_the_model_is_refused() {
    let (folder, reference) = (done(""), done(""));
    let rebuilt = folder.path().join("study-check");
    // A child process copies it, or another test's fork could hold it open for writing.
    let script = "cp \"$0\" \"$1\" && echo >> \"$1\" && \"$1\" --out \"$2\"";
    let mut shell = Command::new("sh");
    let (status, _, error) = finish(
        shell
            .args(["-c", script, PROGRAM])
            .args([&rebuilt, folder.path()]),
    );
    assert!(
        status == Some(2) && error.contains("the model has changed"),
        "{error}"
    );
    assert_same(folder.path(), &reference);
}
