//! What a modeller is told about a mistake. After a change to a message, review the output of
//! `TRYBUILD=overwrite cargo test compile_errors`.

#[test]
fn each_mistake_is_explained() {
    let cases = trybuild::TestCases::new();
    // With a passing case, trybuild builds rather than checks, which some refusals need.
    cases.pass("tests/ui/corrected/*.rs");
    cases.compile_fail("tests/ui/*.rs");
}
