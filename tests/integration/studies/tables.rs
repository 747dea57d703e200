//! The model's own tables, in a study's folder.

use std::fs;
use std::path::Path;

use desim_runtime::experiment::Precision;
use desim_runtime::experiment::StudyErrorKind::BadInput;
use desim_runtime::prelude::*;
use tempfile::tempdir;

use super::{Noise, assert_refused, noise};

#[derive(Clone, Row)]
struct Tick {
    time: f64,
    replication: u64,
    note: &'static str,
}

/// Records a row at times 1, 2 and 3. With a shift, replication 2 then fails.
fn ticks(env: &mut Env, parameters: &Noise) {
    noise(env, parameters);
    let (replication, note) = (env.replication(), "=a,\nb");
    for time in [1.0, 2.0, 3.0] {
        let row = Tick {
            time,
            replication,
            note,
        };
        env.call_after(time, move |env| env.table("ticks").record(env, row));
    }
    if parameters.shift > 0.0 && replication == 2 {
        env.call_after(3.25, |env| env.tally("bad").record(env, f64::NAN));
    }
}

fn study(folder: &Path) -> Study<'static, Noise> {
    let study = Study::new(ticks).warm_up(1.5).run_length(2.0);
    study.out(folder).sweep("shift", [0, 1])
}

const HEADINGS: &str = "scenario,replication,time,ticks replication,note\n";

fn line(scenario: &str, number: usize, time: usize, replication: usize) -> String {
    format!("{scenario},{number},{time},{replication},\"'=a,\nb\"\n")
}

fn expected(replications: usize) -> String {
    let runs = ["shift=0", "shift=1"].map(|name| (1..=replications).map(move |it| (name, it)));
    let runs = runs
        .into_iter()
        .flatten()
        .filter(|&it| it != ("shift=1", 2));
    let lines = runs.flat_map(|(name, it)| [2, 3].map(|time| line(name, it, time, it)));
    HEADINGS.to_owned() + &lines.collect::<String>()
}

fn written(folder: &Path) -> String {
    fs::read_to_string(folder.join("tables/ticks.csv")).unwrap()
}

#[test]
fn a_table_has_every_run_in_order_however_the_study_was_run() {
    let [whole, divided] = [(); 2].map(|()| tempdir().unwrap());
    let (whole, divided) = (whole.path(), divided.path());
    study(whole).replications(4).threads(1).run().unwrap();
    assert_eq!(written(whole), expected(4));

    let journal = whole.join("journal/whole.bin");
    let bytes = fs::read(&journal).unwrap();
    fs::write(journal, &bytes[..bytes.len() - 10]).unwrap();
    study(whole).replications(30).threads(3).run().unwrap();
    assert_eq!(written(whole), expected(30));
    fs::remove_dir_all(whole.join("tables")).unwrap();
    study(whole).replications(30).run().unwrap();
    assert_eq!(written(whole), expected(30));

    // The whole run leaves the shards some runs that they do again.
    study(divided).replications(3).run().unwrap();
    for shard in [3, 1, 2] {
        study(divided).replications(7).run_shard(shard, 3).unwrap();
    }
    study(divided).replications(7).merge().unwrap();
    assert_eq!(written(divided), expected(7));
}

#[test]
fn a_table_has_only_the_runs_that_count() {
    let folder = tempdir().unwrap();
    let path = folder.path();
    study(path).replications(9).run_shard(1, 2).unwrap();
    study(path).replications(3).run().unwrap();
    assert_eq!(written(path), expected(3));

    let folder = tempdir().unwrap();
    let precise = Study::new(ticks).precision(Precision::absolute("x", 0.5));
    let results = precise.out(folder.path()).threads(3).run().unwrap();
    let rows = written(folder.path()).matches("=a").count();
    assert_eq!(rows, 3 * results.base().runs);
}

#[test]
fn each_batch_has_its_own_rows() {
    let folder = tempdir().unwrap();
    let study = Study::new(ticks).warm_up(1.5).run_length(2.0).batches(2);
    study.out(folder.path()).run().unwrap();
    let lines = [HEADINGS, &line("base", 1, 2, 1), &line("base", 2, 3, 1)];
    assert_eq!(written(folder.path()), lines.concat());
}

#[test]
fn a_table_has_the_same_columns_in_every_run() {
    #[derive(Clone, Row)]
    struct Other {
        size: u8,
    }

    let folder = tempdir().unwrap();
    let model = |env: &mut Env, _: &Noise| match env.replication() {
        1 => _ = env.table::<Tick>("ticks"),
        _ => _ = env.table::<Other>("ticks"),
    };
    let outcome = Study::new(model).out(folder.path()).run();
    assert_refused(outcome, BadInput, "a table of its own");
}
