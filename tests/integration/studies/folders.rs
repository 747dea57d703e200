//! A study's folder: resuming, refusing, sharing and reading it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use desim_runtime::experiment::StudyErrorKind::{BadInput, Conflict};
use desim_runtime::experiment::{Precision, Results};
use desim_runtime::prelude::*;
use desim_runtime::read_file;
use tempfile::tempdir;

use super::{Noise, assert_refused, noise, values};

fn study(folder: &Path) -> Study<'static, Noise> {
    Study::new(noise).sweep("shift", [0, 1]).out(folder)
}

/// The files at the top of a folder.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let read = |it: fs::DirEntry| {
        Some((
            it.file_name().into_string().ok()?,
            fs::read(it.path()).ok()?,
        ))
    };
    entries.filter_map(read).collect()
}

fn journal(folder: &Path, name: &str) -> PathBuf {
    folder.join("journal").join(name).with_extension("bin")
}

#[test]
fn a_journal_that_is_cut_or_damaged_anywhere_resumes_to_the_same_results() {
    let folder = tempdir().unwrap();
    let study = study(folder.path()).replications(3).threads(1);
    let (expected, path) = (study.run().unwrap(), journal(folder.path(), "whole"));
    let whole = fs::read(&path).unwrap();
    for place in (0..whole.len()).step_by(7) {
        let mut flipped = whole.clone();
        flipped[place] ^= 0x40;
        let zeroed = [&whole[..place], &[0; 64]].concat();
        for damaged in [&whole[..place], &flipped, &zeroed] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(study.run().unwrap(), expected);
            assert_eq!(Results::open(folder.path()).unwrap(), expected);
        }
    }
}

#[test]
fn a_raised_count_runs_only_what_is_new() {
    let (grown, fresh, built) = (tempdir().unwrap(), tempdir().unwrap(), AtomicUsize::new(0));
    let counting = |folder: &Path| {
        let model = |env: &mut Env, parameters: &Noise| {
            built.fetch_add(1, Ordering::Relaxed);
            noise(env, parameters);
        };
        Study::new(model).out(folder)
    };
    counting(grown.path()).replications(20).run().unwrap();
    built.store(0, Ordering::Relaxed);
    counting(grown.path()).replications(25).run().unwrap();
    assert_eq!(
        built.load(Ordering::Relaxed),
        5 + 1,
        "five runs and the trial"
    );
    counting(fresh.path()).replications(25).run().unwrap();
    assert_eq!(files(grown.path()), files(fresh.path()));
}

#[test]
fn a_finished_study_keeps_its_files_until_a_larger_one_has_its_own() {
    let folder = tempdir().unwrap();
    let (path, of) = (folder.path(), |count| {
        study(folder.path()).replications(count)
    });
    let results = of(10).run().unwrap();
    let finished = files(path);
    of(30).run_shard(1, 3).unwrap();
    of(40).run_shard(2, 3).unwrap();
    assert_eq!(files(path), finished);
    assert_eq!(Results::open(path).unwrap(), results);
    assert_refused(of(10).run_shard(3, 3), Conflict, "it has 40 replications");
    of(10).run().unwrap();
    assert_eq!(files(path), finished);

    of(40).run().unwrap();
    assert_refused(of(10).run(), Conflict, "it has 40 replications");
}

#[test]
fn added_scenarios_are_all_that_is_run() {
    let (grown, fresh, built) = (tempdir().unwrap(), tempdir().unwrap(), AtomicUsize::new(0));
    let counting = |folder: &Path, shifts: &[u8]| {
        let model = |env: &mut Env, parameters: &Noise| {
            built.fetch_add(1, Ordering::Relaxed);
            noise(env, parameters);
        };
        Study::new(model)
            .sweep("shift", shifts)
            .independent()
            .out(folder)
    };
    let (path, all) = (grown.path(), [3, 2, 0, 1]);
    let first = counting(path, &[1, 2]).run().unwrap();
    counting(path, &all).run_shard(1, 20).unwrap();
    assert_eq!(Results::open(path).unwrap(), first);

    built.store(0, Ordering::Relaxed);
    counting(path, &all).run().unwrap();
    assert_eq!(
        built.load(Ordering::Relaxed),
        10 + 4,
        "ten runs and the trials"
    );
    counting(fresh.path(), &all).run().unwrap();
    assert_eq!(files(path), files(fresh.path()));
}

#[test]
fn a_scenario_keeps_its_parameters_and_its_behaviour() {
    let folder = tempdir().unwrap();
    let study = |shift, factor: f64| {
        let study =
            Study::new(move |env, it: &Noise| env.tally("x").record(env, it.shift * factor));
        study
            .scenario("other", move |it| it.shift = shift)
            .out(folder.path())
    };
    study(1.0, 1.0).run().unwrap();
    assert_refused(study(2.0, 1.0).run(), Conflict, "the scenario `other` was");
    assert_refused(study(1.0, 2.0).run(), Conflict, "gives other results");
}

#[test]
fn an_unfinished_study_may_lower_its_count() {
    let (lowered, fresh) = (tempdir().unwrap(), tempdir().unwrap());
    study(lowered.path())
        .replications(50)
        .run_shard(1, 3)
        .unwrap();
    for folder in [&lowered, &fresh] {
        study(folder.path()).replications(7).run().unwrap();
    }
    assert_eq!(files(lowered.path()), files(fresh.path()));
}

#[test]
fn another_study_is_refused_and_changes_nothing() {
    let folder = tempdir().unwrap();
    let path = folder.path();
    study(path).run().unwrap();
    let before = (files(path), files(&path.join("journal")));
    let shifted = Study::new(|env, it: &Noise| {
        env.chance(0.5);
        noise(env, it);
    });
    for (other, words) in [
        (study(path).seed(1), "the seed was 0 and is now 1"),
        (study(path).set("spread", 2), "spread was 1 and is now 2"),
        (
            study(path).sweep("shift", [0, 2]),
            "`shift=1`, which this one lacks",
        ),
        (study(path).independent(), "--independent was false"),
        (study(path).warm_up(1.0), "the warm-up"),
        (study(path).run_length(1.0), "the run length"),
        (study(path).replications(9), "it has 10 replications, not 9"),
        (
            study(path).precision(Precision::absolute("x", 1.0)),
            "it has 10 replications",
        ),
        (
            shifted.sweep("shift", [0, 1]).out(path),
            "gives other results",
        ),
    ] {
        assert_refused(other.run(), Conflict, words);
    }
    assert_eq!((files(path), files(&path.join("journal"))), before);
}

#[test]
fn files_that_no_study_wrote_are_not_overwritten() {
    for name in [
        "runs.csv",
        "scenarios.csv",
        "manifest.json",
        "journal/whole.bin",
    ] {
        let folder = tempdir().unwrap();
        let own = folder.path().join(name);
        fs::create_dir_all(own.parent().unwrap()).unwrap();
        fs::write(&own, "{}").unwrap();
        assert_refused(study(folder.path()).run(), Conflict, name);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(fs::read(own).unwrap(), b"{}");
    }
}

#[test]
fn a_repeat_has_the_manifests_measures_unless_others_follow() {
    let [plain, chosen, same, other] = [(); 4].map(|()| tempdir().unwrap());
    study(plain.path()).run().unwrap();
    study(chosen.path()).measures(&["x"]).run().unwrap();
    let manifest = plain.path().join("manifest.json");
    let preset = study(same.path()).measures(&["x"]);
    preset.repeat(&manifest).run().unwrap();
    assert!(files(same.path()) == files(plain.path()));
    let repeat = study(other.path()).repeat(&manifest);
    repeat.measures(&["x"]).run().unwrap();
    assert!(files(other.path()) == files(chosen.path()));
}

#[test]
fn a_design_that_is_kept_in_the_folder_is_not_overwritten() {
    let folder = tempdir().unwrap();
    let study = || Study::new(noise).out(folder.path());
    study().run().unwrap();
    let (own, design) = (folder.path().join("scenarios.csv"), "shift\n1\n");
    fs::write(&own, design).unwrap();
    assert_refused(study().scenario_file(&own).run(), Conflict, "overwrite");
    assert_eq!(fs::read_to_string(own).unwrap(), design);
}

#[process]
fn tick(env: &mut Env) {
    loop {
        yield_!(timeout(1.0));
    }
}

#[test]
fn a_change_that_shows_only_late_in_a_run_is_refused() {
    let folder = tempdir().unwrap();
    let study = |amount: u64| {
        let study = Study::new(move |env, ()| {
            let count = env.counter("count");
            env.process(tick());
            env.call_after(150_000.0, move |env| count.add(env, amount));
        });
        study
            .run_length(150_001.0)
            .replications(1)
            .out(folder.path())
    };
    study(1).run().unwrap();
    assert_refused(study(2).run(), Conflict, "gives other results");
    study(1).run().unwrap();
}

#[test]
fn a_changed_input_file_is_refused_however_the_model_reads_it() {
    #[derive(Default, Parameters)]
    struct Input {
        file: PathBuf,
    }
    let folder = tempdir().unwrap();
    let file = folder.path().join("input.txt");
    let in_replication = |number| {
        let file = file.clone();
        Study::new(move |env, _: &Input| {
            if env.replication() == number {
                read_file(&file).unwrap();
            }
        })
    };
    let as_parameter = in_replication(0).set("file", file.display());
    let studies = [
        as_parameter,
        in_replication(1),
        in_replication(4),
        in_replication(0),
    ];
    for (index, study) in studies.into_iter().enumerate() {
        let study = study.out(folder.path().join(index.to_string()));
        let run_with = |text| {
            fs::write(&file, text).unwrap();
            if index == 3 {
                read_file(&file).unwrap();
            }
            study.run()
        };
        run_with("old").unwrap();
        assert_refused(run_with("new"), Conflict, "input.txt has changed");
        run_with("old").unwrap();
    }
}

#[test]
fn a_changed_trace_or_rate_table_is_refused_by_a_resume_and_a_merge() {
    #[derive(Row)]
    struct Period {
        rate: f64,
    }
    let readers: [fn(&Path) -> f64; 2] = [
        |file| read_csv::<Period>(file).unwrap()[0].rate,
        |file| RateTable::read(file).unwrap().rate_at(0.0),
    ];
    for read in readers {
        let folder = tempdir().unwrap();
        let (file, out) = (folder.path().join("rates.csv"), folder.path().join("out"));
        // Only the file's digest can tell, since the model does not use the row that changes.
        let write = |late| fs::write(&file, format!("start,rate\n0,1\n9,{late}\n")).unwrap();
        let study = Study::new(|env, ()| env.tally("rate").record(env, read(&file))).out(&out);
        write(2);
        study.run_shard(1, 2).unwrap();
        study.run_shard(2, 2).unwrap();
        write(3);
        assert_refused(study.run(), Conflict, "rates.csv has changed");
        assert_refused(study.run_shard(2, 2), Conflict, "rates.csv has changed");
        assert_refused(study.merge(), Conflict, "rates.csv has changed");
        write(2);
        assert_eq!(
            values(&study.merge().unwrap(), "base", "rate"),
            [Some(1.0); 10]
        );
    }
}

#[test]
fn an_input_file_that_changes_during_a_study_stops_it() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("input.txt");
    let study = Study::new(|env, ()| {
        fs::write(&file, if env.replication() < 5 { "old" } else { "new" }).unwrap();
        read_file(&file).map(drop)
    });
    assert_refused(study.threads(1).run(), Conflict, "changed during the study");
}

#[test]
fn a_failed_replication_is_tried_again() {
    let (folder, tries) = (tempdir().unwrap(), AtomicUsize::new(0));
    let study = Study::new(|env, ()| {
        let fails = env.replication() == 3 && tries.fetch_add(1, Ordering::Relaxed) == 0;
        if fails {
            Err("the network was down")
        } else {
            Ok(())
        }
    });
    let study = study.out(folder.path());
    assert_eq!(study.run().unwrap().failures().count(), 1);
    assert_eq!(Results::open(folder.path()).unwrap().failures().count(), 1);
    assert_eq!(study.run().unwrap().failures().count(), 0);
    assert_eq!(Results::open(folder.path()).unwrap().failures().count(), 0);
}

#[test]
fn shards_merge_to_the_same_files_however_many_there_are() {
    let whole = tempdir().unwrap();
    study(whole.path()).run().unwrap();
    for count in [1, 3, 23] {
        let folder = tempdir().unwrap();
        for index in (1..=count).rev() {
            assert_eq!(study(folder.path()).run_shard(index, count).unwrap(), []);
        }
        study(folder.path()).merge().unwrap();
        assert_eq!(files(folder.path()), files(whole.path()));
    }
}

#[test]
fn a_merge_refuses_missing_doubled_and_foreign_shards() {
    let (folder, other) = (tempdir().unwrap(), tempdir().unwrap());
    let (path, study) = (folder.path(), study(folder.path()));
    let (first, second) = (journal(path, "shard-1-of-2"), journal(path, "shard-2-of-2"));
    assert_refused(study.merge(), Conflict, "no shards");
    study.run_shard(1, 2).unwrap();
    assert_refused(study.merge(), Conflict, "shard 2/2 is missing");

    fs::copy(&first, &second).unwrap();
    assert_refused(study.merge(), Conflict, "shard 1/2 is doubled");
    assert_refused(study.run_shard(2, 2), Conflict, "a copy of another journal");

    self::study(other.path()).seed(1).run_shard(2, 2).unwrap();
    fs::copy(journal(other.path(), "shard-2-of-2"), &second).unwrap();
    assert_refused(study.merge(), Conflict, "shard-2-of-2.bin is foreign");
    assert_refused(study.run_shard(2, 2), Conflict, "foreign");

    fs::remove_file(&second).unwrap();
    study.run_shard(2, 2).unwrap();
    let bytes = fs::read(&second).unwrap();
    fs::write(&second, &bytes[..bytes.len() - 1]).unwrap();
    assert_refused(study.merge(), Conflict, "of its replications");
    assert_refused(Results::open(path), Conflict, "not finished");

    study.run_shard(2, 2).unwrap();
    study.run_shard(1, 3).unwrap();
    assert_refused(study.merge(), Conflict, "divided into 2 shards");
    assert!(!path.join("runs.csv").exists());

    fs::remove_file(journal(path, "shard-1-of-3")).unwrap();
    study.merge().unwrap();
    assert_refused(study.replications(11).merge(), Conflict, "missing 1 of its");
}

#[test]
fn shards_refuse_a_precision() {
    let folder = tempdir().unwrap();
    let study = study(folder.path()).precision(Precision::absolute("x", 1.0));
    assert_refused(study.run_shard(1, 2), BadInput, "cannot be divided");
    assert_refused(study.merge(), BadInput, "cannot be divided");
    assert_refused(Study::new(noise).run_shard(1, 2), BadInput, "--out");
}

#[test]
fn a_manifest_is_enough_to_repeat_a_study() {
    let (first, second) = (tempdir().unwrap(), tempdir().unwrap());
    let original = study(first.path())
        .seed(u64::MAX)
        .warm_up(0.1 + 0.2)
        .replications(4);
    original
        .set("spread", 1.0 / 3.0)
        .scenario("wide", |it| it.spread = 5.0)
        .run()
        .unwrap();
    let again = Study::new(noise).repeat(first.path().join("manifest.json"));
    again.out(second.path()).run().unwrap();
    assert_eq!(files(first.path()), files(second.path()));
}

#[test]
fn a_setting_replaces_an_earlier_one_in_the_saved_arguments() {
    let study = Study::new(noise)
        .set("shift", 1)
        .set("spread", 2)
        .set("shift", -3);
    let folder = tempdir().unwrap();
    study.out(folder.path()).run().unwrap();
    let manifest: serde_json::Value =
        serde_json::from_slice(&files(folder.path())["manifest.json"]).unwrap();
    let expected = serde_json::json!(["--set", "spread=2", "--set", "shift=-3"]);
    assert_eq!(manifest["arguments"], expected);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    for (name, cell) in [
        ("plain é 2", "plain é 2"),
        ("2 nurses", "2 nurses"),
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-x", "'-x"),
        ("+x", "'+x"),
        ("\tx", "\"'\tx\""),
        ("'=1+1", "''=1+1"),
        ("007", "'007"),
        ("1/2", "'1/2"),
        ("1e3", "'1e3"),
        ("True", "'True"),
        ("a,\"b\"\nc", "\"a,\"\"b\"\"\nc\""),
        ("a;=b", "\"a;=b\""),
    ] {
        let folder = tempdir().unwrap();
        let study = Study::new(|env, ()| env.measure(name, |_| -1.5)).scenario(name, |()| ());
        study.replications(1).out(folder.path()).run().unwrap();
        let read = |file| fs::read_to_string(folder.path().join(file)).unwrap();
        let runs = format!(
            "scenario,replication,measure,value\nbase,1,{cell},-1.5\n{cell},1,{cell},-1.5\n"
        );
        assert_eq!(read("runs.csv"), runs);
        assert!(read("summary.csv").ends_with(&format!("\n{cell},{cell},1,-1.5,,,\n")));
        assert!(read("scenarios.csv").ends_with(&format!("\n{cell},1,0\n")));
        assert!(read("differences.csv").ends_with(&format!("\n{cell},{cell},1,0,,,\n")));
    }
}

/// The folder was written by the first release. It must never be regenerated.
#[test]
fn a_folder_of_format_1_opens() {
    let results = Results::open("tests/data/study-format-1").unwrap();
    let rows = fs::read_to_string("tests/data/study-format-1/runs.csv").unwrap();
    for row in rows.lines().skip(1) {
        let cells: Vec<_> = row.split(',').collect();
        let stored = values(&results, cells[0], cells[2])[cells[1].parse::<usize>().unwrap() - 1];
        assert_eq!(stored, cells[3].parse().ok());
    }
    let base = results.base();
    assert_eq!((base.runs, base.failures[0].replication), (3, 2));
    assert_eq!(
        (base.histograms[0].data.counts.len(), base.series[0].runs),
        (10, 2)
    );
}

#[test]
fn a_later_format_is_refused() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("manifest.json"), r#"{"format": 2}"#).unwrap();
    assert_refused(Results::open(folder.path()), Conflict, "has format 2");
    assert_refused(study(folder.path()).run(), Conflict, "has format 2");
}
