//! `--observe`, which writes the logs of one replication.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

/// The exit status, standard output and standard error.
fn study(arguments: &str, logs: Option<&Path>) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_study-check"));
    command.args(arguments.split_whitespace());
    if let Some(folder) = logs {
        command.arg("--observe").arg(folder);
    }
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn files(folder: &Path) -> [String; 3] {
    ["events.log", "events.csv", "timeline.json"]
        .map(|name| fs::read_to_string(folder.join(name)).unwrap())
}

#[test]
fn an_observed_replication_gives_the_same_rows_and_its_logs_agree_with_them() {
    let folder = tempdir().unwrap();
    let logs = folder.path().join("new/logs");
    let arguments = "--sweep servers=1,2 --rerun servers=2:3";
    let (status, rows, said) = study(arguments, Some(&logs));
    assert_eq!((status, &rows), (0, &study(arguments, None).1));
    assert!(said.contains("replication 3 of \"servers=2\""), "{said}");
    let finished = rows.lines().find(|it| it.contains(",desk_finished,"));
    let finished = finished.unwrap().rsplit(',').next().unwrap();
    let [log, csv, timeline] = files(&logs);
    assert_eq!(log.matches(" release ").count().to_string(), finished);
    assert_eq!(csv.matches(",release,").count().to_string(), finished);
    assert!(log.contains("capacity = 2 at desk") && timeline.ends_with("}\n]\n"));
}

#[test]
fn the_flag_alone_takes_the_first_replication_of_the_first_scenario() {
    let folder = tempdir().unwrap();
    let (status, rows, _) = study("--sweep servers=1,2", Some(folder.path()));
    assert_eq!(
        (status, rows),
        (0, study("--sweep servers=1,2 --rerun servers=1:1", None).1)
    );
}

#[test]
fn a_replication_that_fails_leaves_whole_logs_that_end_with_the_error() {
    for (mishap, words) in [
        ("negative_delay", "negative"),
        ("panic_in_run", "a gremlin"),
    ] {
        let folder = tempdir().unwrap();
        let arguments = format!("--set unlucky=[2] --set mishap={mishap} --rerun=base:2");
        assert_eq!(study(&arguments, Some(folder.path())).0, 1);
        let [log, csv, timeline] = files(folder.path());
        assert!(
            [log, csv]
                .iter()
                .all(|it| it.lines().last().unwrap().contains(words))
        );
        assert!(timeline.contains(words) && timeline.ends_with("}\n]\n"));
    }
}

#[test]
fn conditions_narrow_the_logs_and_the_unit_scales_the_timeline() {
    let folder = tempdir().unwrap();
    let only = "--only time=5..15 --only process=job --only subject=desk --only kind=grant";
    let arguments = format!("{only} --time-unit 60");
    assert_eq!(study(&arguments, Some(folder.path())).0, 0);
    let [log, _, timeline] = files(folder.path());
    assert!(log.lines().count() > 2);
    for line in log.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        assert!((5.0..=15.0).contains(&words[0].parse::<f64>().unwrap()));
        assert_eq!(words[2..], ["grant", "desk"]);
    }
    assert!(timeline.contains(r#""ts":900000000.000"#), "{timeline}");
}

#[test]
fn bad_options_are_refused_before_anything_is_written() {
    let folder = tempdir().unwrap();
    let logs = folder.path().join("logs");
    for (arguments, words) in [
        ("--only proces=job", "did you mean `process`?"),
        ("--only time=9..3", "a start and an end"),
        ("--time-unit 0", "number of seconds"),
        ("--rerun nowhere:1", "no scenario `nowhere`"),
        ("--shard 1/2", "cannot be used with"),
    ] {
        let (status, _, said) = study(arguments, Some(&logs));
        assert!(status == 2 && said.contains(words), "{said}");
        assert!(!logs.exists());
    }
    assert!(study("--only kind=grant", None).2.contains("--observe"));
}

#[test]
fn only_the_logs_of_an_earlier_run_are_replaced() {
    for name in ["events.log", "events.csv", "timeline.json"] {
        let folder = tempdir().unwrap();
        let own = folder.path().join(name);
        fs::write(&own, "mine").unwrap();
        let (status, _, said) = study("", Some(folder.path()));
        assert!(status == 2 && said.contains(name), "{said}");
        assert_eq!(fs::read_to_string(own).unwrap(), "mine");
    }
    let folder = tempdir().unwrap();
    assert_eq!([0, 1].map(|_| study("", Some(folder.path())).0), [0, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_names_the_file() {
    let folder = tempdir().unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path().join("events.csv")).unwrap();
    let (status, _, said) = study("", Some(folder.path()));
    assert!(
        status == 1 && said.contains("events.csv: No space left") && !said.contains("The logs"),
        "{said}"
    );
}
