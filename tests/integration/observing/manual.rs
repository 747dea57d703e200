//! The manual shows the example as it is, and what it really writes.

use std::fs;
use std::process::Command;

#[test]
fn the_listing_and_the_logs_in_the_manual_are_the_examples() {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--example", "observing"])
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success());
    let read = |path: &std::path::Path| fs::read_to_string(path).unwrap().replace('\r', "");
    let manual = read("docs/observing.md".as_ref());
    let block = |start: &str| {
        let (_, rest) = manual.split_once(start).unwrap();
        rest.split_once("```").unwrap().0
    };
    assert!(read("examples/observing.rs".as_ref()).ends_with(block("```rust,no_run\n")));
    assert_eq!(
        block("```text\n"),
        String::from_utf8(output.stdout).unwrap()
    );
    let csv = read(&folder.path().join("events.csv")).replace('\\', "/");
    assert!(
        block("```csv\n")
            .lines()
            .all(|row| csv.lines().any(|it| it == row))
    );
}
