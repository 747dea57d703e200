//! Files that are broken or huge, and studies that meet in one folder.

use std::fs::{self, File};
use std::sync::Barrier;

use desim_runtime::experiment::Results;
use desim_runtime::experiment::StudyErrorKind::{BadInput, Conflict, Io};
use desim_runtime::prelude::*;
use tempfile::tempdir;

use super::{assert_refused, noise};

#[test]
fn a_scenario_file_that_is_huge_nested_or_no_file_is_refused_in_few_words() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("s.toml");
    let study = Study::new(noise).scenario_file(&path);
    let many = |text: &str| text.repeat(20_000);
    for text in [
        format!("shift = {}", many("[")),
        format!("shift = {}", many("{a=")),
        format!("[{}a]", many("a.")),
        format!("{} = 1", many("a")),
        format!("shift = '{}'", many("é")),
    ] {
        fs::write(&path, text).unwrap();
        let error = study.run().unwrap_err();
        assert!(error.kind() == BadInput && error.to_string().len() < 600);
    }
    File::create(&path).unwrap().set_len(20_000_001).unwrap();
    assert_refused(study.run(), BadInput, "the limit is 20 MB");
    let study = study.scenario_file(folder.path());
    assert_refused(study.run(), BadInput, "cannot read the scenarios");
}

#[test]
fn a_long_value_in_many_scenarios_is_refused() {
    #[derive(Default, Parameters)]
    struct Wordy {
        number: u32,
        text: String,
    }
    let study = Study::new(|_, _: &Wordy| ()).set("text", "a".repeat(10_000_000));
    assert_refused(study.sweep("number", 0..1_000).run(), BadInput, "100 MB");
}

#[test]
fn a_broken_manifest_is_refused() {
    let folder = tempdir().unwrap();
    let study = Study::new(noise).sweep("shift", [0, 1]).out(folder.path());
    study.run().unwrap();
    let path = folder.path().join("manifest.json");
    let whole = fs::read_to_string(&path).unwrap();
    let refuses = |words| {
        assert_refused(study.run(), Conflict, words);
        assert_refused(Results::open(folder.path()), Conflict, words);
    };
    for text in ["", &whole[..whole.len() / 2], &"[".repeat(100_000)] {
        fs::write(&path, text).unwrap();
        refuses("is not a study's manifest");
    }
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    refuses("it is not a file");
}

#[test]
fn a_file_in_the_place_of_the_folder_is_left_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "mine").unwrap();
    assert_refused(Study::new(noise).out(&path).run(), Io, "cannot write");
    assert_eq!(fs::read(path).unwrap(), b"mine");
}

#[test]
fn of_two_studies_that_start_together_in_one_folder_one_has_it() {
    for _ in 0..10 {
        let (folder, start) = (tempdir().unwrap(), Barrier::new(2));
        let run = |seed| {
            start.wait();
            Study::new(noise)
                .seed(seed)
                .threads(1)
                .out(folder.path())
                .run()
        };
        let outcomes = std::thread::scope(|scope| {
            let other = scope.spawn(|| run(1));
            (run(2), other.join().unwrap())
        });
        let ((Ok(winner), Err(refusal)) | (Err(refusal), Ok(winner))) = outcomes else {
            panic!("{outcomes:?}");
        };
        assert_eq!(refusal.kind(), Conflict, "{refusal}");
        assert_eq!(Results::open(folder.path()).unwrap(), winner);
    }
}
