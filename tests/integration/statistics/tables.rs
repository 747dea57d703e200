//! Tables of the model's own rows.

use desim_runtime::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, FromCell, ToCell)]
enum Outcome {
    Admitted,
    #[row(name = "went home")]
    Discharged,
}

#[derive(Clone, Debug, PartialEq, Row)]
struct Stay {
    id: u64,
    #[row(name = "wait, in minutes")]
    wait: Option<f64>,
    is_urgent: bool,
    outcome: Outcome,
}

/// It cannot be read, which does not keep it from being written.
#[derive(Clone, Row)]
struct Note {
    text: &'static str,
}

fn stay(id: u64, wait: Option<f64>, outcome: Outcome) -> Stay {
    Stay {
        id,
        wait,
        is_urgent: id == 1,
        outcome,
    }
}

#[test]
fn rows_are_cleared_by_a_reset_and_copied_by_a_fork() {
    let mut env = Env::new();
    let stays = env.table("stays");
    env.counter("stays");
    for id in 1..=3 {
        let row = stay(id, None, Outcome::Admitted);
        env.call_after(id as f64, move |env| env.table("stays").record(env, row));
    }
    env.run_until(1.5).unwrap();
    env.reset_statistics();
    env.run_until(2.5).unwrap();
    let mut fork = env.fork().unwrap();
    fork.run().unwrap();
    let ids = |env| -> Vec<_> { stays.rows(env).iter().map(|it: &Stay| it.id).collect() };
    assert_eq!((ids(&env), ids(&fork)), (vec![2], vec![2, 3]));
}

#[test]
fn what_is_written_reads_back_the_same() {
    let (mut env, folder) = (Env::new(), tempfile::tempdir().unwrap());
    let (stays, path) = (env.table("stays"), folder.path().join("stays.csv"));
    stays.record(&mut env, stay(1, Some(0.1 + 0.2), Outcome::Admitted));
    stays.record(&mut env, stay(u64::MAX, None, Outcome::Discharged));
    stays.write_csv(&env, &path).unwrap();
    let lines = [
        "id,\"wait, in minutes\",is_urgent,outcome",
        "1,0.30000000000000004,true,Admitted",
        "18446744073709551615,,false,went home",
    ];
    assert!(std::fs::read_to_string(&path).unwrap().lines().eq(lines));
    assert_eq!(read_csv::<Stay>(&path).unwrap(), stays.rows(&env));

    stays.record(&mut env, stay(2, Some(f64::INFINITY), Outcome::Admitted));
    stays.write_csv(&env, &path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains("\n2,inf,"));
    let error = stays.write_csv(&env, path.join("within")).unwrap_err();
    assert!(error.to_string().contains("within"), "{error}");
}

#[test]
fn text_stays_text_and_no_row_is_blank() {
    let (mut env, file) = (Env::new(), tempfile::NamedTempFile::new().unwrap());
    let notes = env.table("notes");
    for text in ["=1+1", "007", "", "a \"b\""] {
        notes.record(&mut env, Note { text });
    }
    notes.write_csv(&env, &file).unwrap();
    let written = std::fs::read_to_string(file).unwrap();
    assert_eq!(written, "text\n'=1+1\n'007\n\"\"\n\"a \"\"b\"\"\"\n");
}

#[test]
fn a_name_must_suit_a_file_and_have_one_type() {
    for (name, words) in [
        ("../notes", "only letters"),
        ("", "only letters"),
        ("stays", "another type"),
        ("Stays", "only in letter case"),
    ] {
        let mut env = Env::new();
        env.table::<Stay>("stays");
        env.table::<Note>(name);
        let error = env.run().unwrap_err();
        assert!(error.message().contains(words), "{error}");
        assert_eq!(error.location().0, file!());
    }
}
