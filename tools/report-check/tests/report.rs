//! The report as text. `.ci/report` looks at it in a browser.

use std::process::Command;

fn report(arguments: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_report-check"));
    program.args(arguments.split(' ')).arg("--out");
    program.arg(folder.path()).output().unwrap();
    std::fs::read_to_string(folder.path().join("report.html")).unwrap()
}

#[test]
fn threads_change_no_byte() {
    let study = "--sweep fails_every=0,3 --sweep climb=0,20 --suggest-warm-up";
    assert!(report(&format!("{study} --threads=1")) == report(&format!("{study} --threads=5")));
}

#[test]
fn a_name_adds_no_markup() {
    let markup = |label| {
        let page = report(&format!(
            "--set=label={label} --sweep=fails_every=0,3 --suggest-warm-up \
             --precision={label}=1e-9 --max-replications=5"
        ));
        ['<', '>', '"'].map(|it| page.matches(it).count())
    };
    assert_eq!(markup("\"><script>alert(1)</script>"), markup("plain"));
}

#[test]
fn the_figures_are_those_of_the_runs() {
    // The replications' numbers, 1 to 10, have a deviation of 3.028, and t is 2.262.
    let page = report("--replications=10");
    let row = page.split("<bdi>replication</bdi>").nth(1).unwrap();
    let row = row.split("</tr>").next().unwrap();
    for part in [
        ">5.5<",
        ">± 2.2<",
        r#"x1="25.9%" x2="74.1%""#,
        r#"cx="50.0%""#,
    ] {
        assert!(row.contains(part), "{part} is not in {row}");
    }
}

#[test]
fn failures_and_a_missed_precision_are_named() {
    let page = report("--set=fails_every=4 --precision=gauge=1e-9 --max-replications=9");
    for part in [
        "2 of 9 replications failed",
        "--rerun=base:8",
        "Precision missed",
    ] {
        assert!(page.contains(part), "{part} is missing");
    }
}

#[test]
fn more_scenarios_soon_add_nothing() {
    let size = |count: usize| {
        let values: Vec<_> = (1..=count).map(|it| it.to_string()).collect();
        let sweep = values.join(",");
        report(&format!(
            "--sweep=plateau={sweep} --replications=2 --run-length=2"
        ))
        .len()
    };
    assert!(size(2_400) < size(800) * 11 / 10);
}
