//! What a modeller is told about a mistake. After a change to a message, review the output of
//! `TRYBUILD=overwrite cargo test --test integration compile_errors`.

use desim_difftest::toolchain::Toolchain;

#[test]
fn each_mistake_is_explained() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/corrected/*.rs");
    cases.compile_fail("tests/ui/*.rs");
}

/// rustc quotes std here only if its source is installed, so a snapshot would not be portable.
#[test]
fn a_partial_move_is_refused_when_the_model_is_built() {
    let source = include_str!("../ui/built/partial_move.rs");
    let toolchain = Toolchain::new("partial-move").unwrap();
    let complaints = toolchain.compile(source, &[]).unwrap().unwrap_err();
    let [complaint] = &complaints[..] else {
        panic!("there are {} errors", complaints.len());
    };
    assert!(complaint.message.contains("give every part a name"));
    let line = source.lines().nth(complaint.lines[0] - 1).unwrap();
    assert_eq!(line.trim(), "drop(job.part);");
}
