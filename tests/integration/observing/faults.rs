//! What becomes of the model when an observer fails, and of the logs when the model does.

use std::fs;
use std::io::{self, BufWriter};

use desim_runtime::observe::{Kind, Observer};
use desim_runtime::prelude::*;
use tempfile::tempdir;

use super::{Notes, Page, queue};

/// Goes wrong at the first release, which is told from inside the process.
struct Brittle(fn() -> io::Result<()>);

impl Observer for Brittle {
    fn observe(&mut self, _: &Env, happening: &Happening) -> io::Result<()> {
        match happening.kind {
            Kind::Release => self.0(),
            _ => Ok(()),
        }
    }
}

#[test]
fn an_error_or_a_panic_ends_the_run_and_a_later_one_carries_on_unharmed() {
    let mut env = Env::new();
    let expected = env.observe(Notes::default());
    queue(&mut env);
    env.run().unwrap();
    let expected = expected.detach(&mut env).unwrap().0;
    for brittle in [
        Brittle(|| Err(io::Error::other("snapped"))),
        Brittle(|| panic!("snapped")),
    ] {
        let mut env = Env::new();
        env.observe(brittle);
        let notes = env.observe(Notes::default());
        queue(&mut env);
        let error = env.run().unwrap_err();
        assert_eq!((error.kind(), error.time()), (ErrorKind::Observer, 2.0));
        let text = error.to_string();
        assert!(
            text.contains("`Brittle`") && text.contains("snapped") && text.contains("faults.rs")
        );
        env.run().unwrap();
        assert_eq!(notes.get(&env).0, expected);
    }
}

#[test]
fn a_panic_in_a_report_does_not_reach_its_process() {
    #[process]
    fn careless(env: &mut Env) -> u32 {
        env.report(|| panic!("slipped"));
        yield_!(timeout(1.0));
        7
    }
    let mut env = Env::new();
    env.observe(Notes::default());
    let careless = env.process(careless());
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Observer);
    assert_eq!(env.run_until(careless).unwrap(), 7);
}

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn a_log_that_cannot_be_written_is_an_error_of_the_run_even_behind_a_buffer() {
    let folder = tempdir().unwrap();
    let nowhere = folder.path().join("missing/log");
    let attach: [&dyn Fn(&mut Env); 6] = [
        &|env| _ = env.observe(EventLog::to_file(&nowhere)),
        &|env| _ = env.observe(CsvLog::to_file(&nowhere)),
        &|env| _ = env.observe(Timeline::to_file(&nowhere)),
        &|env| _ = env.observe(EventLog::to(BufWriter::new(closed_pipe()))),
        &|env| _ = env.observe(CsvLog::to(BufWriter::new(closed_pipe()))),
        &|env| _ = env.observe(Timeline::to(BufWriter::new(closed_pipe()))),
    ];
    for (index, attach) in attach.iter().enumerate() {
        let mut env = Env::new();
        attach(&mut env);
        queue(&mut env);
        let error = env.run().unwrap_err();
        let cause = if index < 3 { "missing" } else { "pipe" };
        assert_eq!(error.kind(), ErrorKind::Observer);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn detaching_gives_an_error_that_no_run_has_given() {
    let mut env = Env::new();
    let timeline = env.observe(Timeline::to(closed_pipe()));
    let error = timeline.detach(&mut env).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Observer);
}

#[test]
fn one_observers_fault_does_not_cost_another_that_is_detached() {
    let mut env = Env::new();
    env.observe(EventLog::to(closed_pipe()));
    let notes = env.observe(Notes::default());
    env.report(|| Happening::instant("early"));
    assert_eq!(notes.detach(&mut env).unwrap().0.len(), 1);
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Observer);
}

#[process]
fn clumsy(env: &mut Env, panics: bool) {
    yield_!(timeout(3.0));
    assert!(!panics, "dropped it");
    yield_!(timeout(-1.0));
}

#[test]
fn the_models_error_comes_first_and_a_logs_is_added_to_it() {
    let mut env = Env::new();
    env.observe(EventLog::to(BufWriter::new(closed_pipe())));
    env.process(clumsy(false));
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadTime);
    assert!(error.to_string().contains("`EventLog` has stopped"));
}

#[test]
fn the_logs_of_a_run_that_fails_end_with_its_error_whatever_the_filter() {
    for (panics, words) in [(false, "is negative"), (true, "dropped it")] {
        let pages = [(); 3].map(|()| Page::default());
        let [log, csv, timeline] = pages.clone().map(BufWriter::new);
        let (mut env, filter) = (Env::new(), Filter::new().during(9.0..).kind("put"));
        env.observe(EventLog::to(log).filter(filter.clone()));
        env.observe(CsvLog::to(csv).filter(filter.clone()));
        env.observe(Timeline::to(timeline).filter(filter));
        queue(&mut env);
        env.process(clumsy(panics));
        env.run().unwrap_err();
        for page in pages {
            assert!(page.text().lines().last().unwrap().contains(words));
        }
    }
}

#[test]
fn a_deadlock_is_the_last_record() {
    #[process]
    fn greedy(env: &mut Env, fork: Resource) {
        with_!(first = fork.request(), {
            yield_!(first);
            with_!(second = fork.request(), { yield_!(second) });
        });
    }
    let mut env = Env::new();
    let notes = env.observe(Notes::default());
    let fork = Resource::new(&mut env, 1);
    env.process(greedy(fork));
    let error = env.run().unwrap_err();
    assert_eq!(notes.get(&env).0.last(), Some(&format!("0 error {error}")));
}

#[test]
fn the_files_catch_up_while_a_process_hangs_so_a_kill_loses_nothing() {
    #[process]
    fn hang(env: &mut Env, paths: [std::path::PathBuf; 3]) -> Option<[String; 3]> {
        yield_!(timeout(3.0));
        env.report(|| Happening::instant("last words"));
        (0..3_000).find_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            let texts = paths.each_ref().map(|it| fs::read_to_string(it).unwrap());
            let is_whole = |it: &String| it.contains("last words") && it.ends_with('\n');
            texts.iter().all(is_whole).then_some(texts)
        })
    }
    let folder = tempdir().unwrap();
    let paths = ["log", "csv", "json"].map(|it| folder.path().join(it));
    let mut env = Env::new();
    env.observe(EventLog::to_file(&paths[0]));
    env.observe(CsvLog::to_file(&paths[1]));
    env.observe(Timeline::to_file(&paths[2]));
    queue(&mut env);
    let hang = env.process(hang(paths));
    let texts = env.run_until(hang).unwrap().unwrap();
    serde_json::from_str::<serde_json::Value>(&texts[2]).unwrap();
}

#[test]
fn a_file_of_many_blocks_has_all_that_a_writer_has_when_a_run_panics() {
    let folder = tempdir().unwrap();
    let paths = ["log", "csv", "json"].map(|it| folder.path().join(it));
    let (mut env, pages) = (Env::new(), [(); 3].map(|()| Page::default()));
    env.observe(EventLog::to_file(&paths[0]));
    env.observe(CsvLog::to_file(&paths[1]));
    env.observe(Timeline::to_file(&paths[2]));
    env.observe(EventLog::to(pages[0].clone()));
    env.observe(CsvLog::to(pages[1].clone()));
    env.observe(Timeline::to(pages[2].clone()));
    for _ in 0..200 {
        queue(&mut env);
    }
    env.process(clumsy(true));
    env.run().unwrap_err();
    let files = || paths.each_ref().map(|it| fs::read_to_string(it).unwrap());
    let [log, csv, timeline] = pages.each_ref().map(Page::text);
    assert!(log.len() > 200_000);
    assert!(files() == [log, csv, timeline + "\n]\n"]);
    drop(env);
    assert!(files() == pages.each_ref().map(Page::text));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_of_the_run() {
    let mut env = Env::new();
    env.observe(CsvLog::to_file("/dev/full"));
    queue(&mut env);
    let error = env.run().unwrap_err();
    assert!(
        error.message().contains("cannot write /dev/full"),
        "{error}"
    );
}
