//! Parameters, and the ways to vary them.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use desim_runtime::experiment::StudyErrorKind::BadInput;
use desim_runtime::experiment::{Precision, Results, StudyError, Value};
use desim_runtime::prelude::*;

use super::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, Choice)]
enum Order {
    FirstIn,
    LastIn,
}

/// A shop,
/// with a second line.
///
/// And more.
#[derive(Debug, PartialEq, Parameters)]
struct Shop {
    /// Open tills.
    #[param(default = 1, range = 1..=9)]
    tills: u8,
    #[param(default = 2, range = 0.0..)]
    mean: f64,
    #[param(default = f64::INFINITY)]
    patience: f64,
    #[param(default = None, range = 0.0..=f64::INFINITY)]
    limit: Option<f64>,
    #[param(default = [1, 2.0], range = 0.0..)]
    rates: [f64; 2],
    #[param(default = Order::FirstIn)]
    order: Order,
    #[param(default = false)]
    r#loop: bool,
    #[param(default = "none.csv")]
    file: PathBuf,
}

fn shop() -> Study<'static, Shop> {
    Study::new(|_, _| ()).replications(1)
}

/// Each scenario's name, and how it differs from the base.
fn listing(results: &Results) -> Vec<String> {
    let base = results.parameters(results.base());
    let line = |it| {
        let mut changes = results.parameters(it);
        changes.retain(|name, value| base[name] != *value);
        format!("{}: {changes:?}", it.name).replace('"', "")
    };
    results.scenarios.iter().map(line).collect()
}

fn with_file(study: Study<Shop>, bytes: impl AsRef<[u8]>) -> Result<Results, StudyError> {
    with_named_file(study, "what-if.toml", bytes.as_ref())
}

fn with_design(text: &str) -> Result<Results, StudyError> {
    with_named_file(shop(), "design.CSV", text.as_bytes())
}

fn with_named_file(study: Study<Shop>, name: &str, bytes: &[u8]) -> Result<Results, StudyError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    study.scenario_file(path).run()
}

#[test]
fn every_type_is_set_from_text_and_shown_as_text_that_sets_it() {
    let mut shop = Shop::default();
    let settings = [
        ("tills", " 3"),
        ("mean", "1e-1"),
        ("patience", "inf"),
        ("limit", "inf"),
        ("rates", "[0, 4.5]"),
        ("order", "last-in"),
        ("loop", "TRUE"),
        ("file", "a b.csv"),
    ];
    for (name, text) in settings {
        shop.set(name, text).unwrap();
    }
    let expected = Shop {
        tills: 3,
        mean: 0.1,
        patience: f64::INFINITY,
        limit: Some(f64::INFINITY),
        rates: [0.0, 4.5],
        order: Order::LastIn,
        r#loop: true,
        file: "a b.csv".into(),
    };
    assert_eq!(shop, expected);
    let mut copy = Shop::default();
    for field in shop.fields() {
        copy.set(field.name, &field.value).unwrap();
    }
    assert_eq!(copy, expected);
    assert_eq!(
        (Shop::ABOUT, shop.fields()[0].about),
        ("A shop, with a second line.", "Open tills.")
    );
}

#[test]
fn a_struct_may_have_its_own_default() {
    #[derive(Default, Parameters)]
    struct Plain {
        count: u32,
    }
    assert_eq!(Plain::default().fields()[0].value, "0");
}

#[test]
fn a_bad_name_or_value_is_refused_before_anything_is_built() {
    let built = AtomicUsize::new(0);
    let study = || Study::new(|_, _: &Shop| _ = built.fetch_add(1, Ordering::Relaxed));
    for (name, text, words) in [
        ("till", "2", "did you mean `tills`"),
        ("zebra", "2", "there are: tills, mean"),
        ("tills", "0", "from 1 to 9"),
        ("tills", "-1", "must not be negative"),
        ("tills", "300", "at most 255"),
        ("tills", "1.5", "whole number"),
        ("mean", "-1", "at least 0"),
        ("mean", "NaN", "must be a number"),
        ("mean", "inf", "must be finite"),
        ("limit", "never", "or `none`"),
        ("rates", "[1]", "2 items, not 1"),
        ("rates", "[1,-1]", "at least 0"),
        ("order", "random", "one of FirstIn, LastIn"),
    ] {
        assert_refused(study().set(name, text).run(), BadInput, words);
        assert_refused(study().sweep(name, [text]).run(), BadInput, words);
    }
    assert_refused(
        study().scenario("shut", |it| it.tills = 0).run(),
        BadInput,
        "scenario `shut`",
    );
    assert_eq!(built.into_inner(), 0);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let huge = shop().sweep("mean", 0..1_000).sweep("patience", 0..1_000);
    for (study, words) in [
        (shop().replications(0), "at least 1"),
        (shop().replications(usize::MAX), "at most 100000000"),
        (shop().threads(0), "--threads"),
        (shop().warm_up(-1.0), "--warm-up"),
        (shop().run_length(f64::NAN), "--run-length"),
        (shop().batches(10), "needs a --run-length"),
        (shop().suggest_warm_up(&[]), "needs a --run-length"),
        (shop().max_replications(10), "needs a --precision"),
        (shop().precision(Precision::percent("x", 0.0)), "above 0"),
        (shop().sweep("mean", ["1", "1.0"]), "twice"),
        (shop().scenario("base", |_| ()), "two scenarios"),
        (
            shop().scenario("a".repeat(4_001), |_| ()),
            "over 4000 bytes",
        ),
        (huge, "the limit is 100000"),
        (shop().sweep("mean", 0_u64..), "the limit is 100000"),
        (shop().sweep("mean", ["0..1e18"]), "the limit is 100000"),
        (shop().sweep("mean", ["1:10"]), "write a range as 1..10"),
        (shop().sweep("mean", ["1..inf"]), "write a range"),
        (shop().sweep("mean", ["3..1"]), "must rise"),
        (shop().sweep("mean", ["1..3:0"]), "steps above 0"),
        (shop().sweep("mean", ["0.1..0.9"]), "give one"),
        (shop().sweep("mean", ["1e-300..1"]), "too many digits"),
        (shop().sweep("tills", ["1..2:0.5"]), "cannot be `1.5`"),
        (shop().warm_up(1e308).run_length(1e308), "finite time"),
        (shop().warm_up(1e17).run_length(1.0), "too short"),
    ] {
        assert_refused(study.run(), BadInput, words);
    }
}

#[test]
fn a_scenario_that_cannot_be_built_is_refused() {
    let study = Study::new(|env, shop: &Shop| {
        env.tally("wait")
            .with_histogram(env, 0.0..1.0, usize::from(shop.tills) - 1);
    });
    assert_refused(
        study.sweep("tills", [2, 1]).run(),
        BadInput,
        "cannot build scenario \"tills=1\"",
    );
}

#[test]
fn set_changes_the_base_which_runs_alone() {
    let results = shop().set("tills", 2).run().unwrap();
    assert_eq!(listing(&results), ["base: {}"]);
    assert_eq!(results.parameters(results.base())["tills"], "2");
}

#[test]
fn sweeps_make_a_grid_that_has_the_base_once() {
    let grid = shop().sweep("tills", [2, 1]).sweep("mean", ["2.0", "3"]);
    let expected = [
        "tills=1 mean=2: {}",
        "tills=2 mean=2: {tills: 2}",
        "tills=2 mean=3: {mean: 3, tills: 2}",
        "tills=1 mean=3: {mean: 3}",
    ];
    assert_eq!(listing(&grid.run().unwrap()), expected);
    let apart = shop().sweep("tills", [2]).run().unwrap();
    assert_eq!(listing(&apart), ["base: {}", "tills=2: {tills: 2}"]);
}

#[test]
fn a_file_gives_scenarios_in_its_order_however_it_was_saved() {
    let text = "mean = 5\n[zulu]\ntills = 0x2\nrates = [3, 1_000]\n['a b']\norder = 'LastIn'\n[base]\nloop = true\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let capital = text.replace("[base]", "[Base]");
    for bytes in [
        text.as_bytes(),
        windows.as_bytes(),
        &wide,
        capital.as_bytes(),
    ] {
        let results = with_file(shop(), bytes).unwrap();
        let expected = [
            "base: {}",
            "zulu: {rates: [3,1000], tills: 2}",
            "a b: {order: LastIn}",
        ];
        assert_eq!(listing(&results), expected);
        let base = results.parameters(results.base());
        assert_eq!((base["mean"], base["loop"]), ("5", "true"));
    }
}

#[test]
fn a_sweep_is_crossed_with_the_other_scenarios() {
    let results = with_file(shop().sweep("tills", [1, 2]), "[slow]\nmean = 9").unwrap();
    assert_eq!(
        listing(&results)[2..],
        [
            "slow tills=1: {mean: 9}",
            "slow tills=2: {mean: 9, tills: 2}"
        ]
    );
    let clash = with_file(shop().sweep("mean", [1]), "[slow]\nmean = 9");
    assert_refused(clash, BadInput, "`mean` is swept, and also set by");
}

#[test]
fn a_mistake_in_a_file_is_given_with_its_line() {
    for (bytes, words) in [
        (
            &b"[a]\n\ntils = 2"[..],
            "line 3: there is no parameter `tils`",
        ),
        (b"[a]\ntills = 'two'", "line 2: `tills` cannot be `two`"),
        (b"[a]\nmean = 1,5", "line 2"),
        (b"[a]\n[a]", "line 2"),
        (b"[a]\n[caf\xe9]", "line 2: this is not UTF-8"),
        (
            b"[[scenario]]\nname = 'a'",
            "a scenario is a line `[its_name]`",
        ),
        (
            b"[scenarios.a]\ntills = 2",
            "a scenario is a line `[its_name]`",
        ),
        (b"[two tills]", "around a name with spaces"),
        (b"# nothing", "has no scenarios"),
    ] {
        assert_refused(with_file(shop(), bytes), BadInput, words);
    }
}

#[test]
fn a_huge_or_tiny_value_makes_a_short_name() {
    let study = shop().sweep("patience", ["inf", "1e300", "2.5e-300", "1e3"]);
    let scenarios = study.run().unwrap().scenarios;
    let names: Vec<_> = scenarios
        .iter()
        .map(|it| &it.name["patience=".len()..])
        .collect();
    assert_eq!(names, ["inf", "1e300", "2.5e-300", "1000"]);
}

#[test]
fn a_whole_number_may_be_written_as_numpy_and_rust_write_it() {
    for text in [
        "100000",
        "100_000",
        "1e5",
        "100000.0",
        "1.000000000000000000e+05",
    ] {
        assert_eq!(u32::parse(text), Ok(100_000));
    }
    assert_eq!(u64::parse("18446744073709551615.0"), Ok(u64::MAX));
    assert_eq!(i8::parse("-12.80e1"), Ok(-128));
    for text in [
        "1e-1",
        "1.00000000000000000001",
        "1e99999999999",
        "1e",
        "--1",
        "1,5",
    ] {
        assert!(u64::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_range_has_both_ends_and_no_error_of_rounding() {
    let swept = |name: &str, text: &str| {
        let results = shop().sweep(name, text.split(',')).run().unwrap();
        let scenarios = results.scenarios.iter().filter(|it| it.name != "base");
        let values: Vec<_> = scenarios.map(|it| results.parameters(it)[name]).collect();
        values.join(" ")
    };
    assert_eq!(swept("tills", "1..3,5..=9:2"), "1 2 3 5 7 9");
    assert_eq!(
        swept("mean", "0..0.35:0.1,1e2..2e2:1e2"),
        "0 0.1 0.2 0.3 100 200"
    );
    assert_eq!(swept("patience", "-0.05..0.05:.05"), "-0.05 0 0.05");
    assert_eq!(swept("file", "../a,1..3"), "../a 1..3");
}

#[test]
fn a_list_may_have_an_array_as_its_default() {
    #[derive(Parameters)]
    struct Lists {
        #[param(default = [-1, 2.5])]
        times: Vec<f32>,
        #[param(default = [0; 2])]
        counts: Vec<u8>,
    }
    let Lists { times, counts } = Lists::default();
    assert_eq!((times, counts), (vec![-1.0, 2.5], vec![0, 0]));
}

#[test]
fn a_filter_leaves_scenarios_out() {
    let grid = shop().sweep("tills", 1..=2).sweep("mean", [1, 2]);
    let results = grid.filter(|it| it.mean < f64::from(it.tills)).run();
    let expected = ["tills=1 mean=2: {}", "tills=2 mean=1: {mean: 1, tills: 2}"];
    assert_eq!(listing(&results.unwrap()), expected);
}

#[test]
fn a_design_table_gives_a_scenario_for_each_row_however_it_was_saved() {
    for text in [
        "tills,mean,loop,limit\n2,1250.5,true,none\n3,,false,inf\n",
        "# tills,mean,loop,limit\n2.000e+00,1.2505e+03,1.000e+00,none\n3.000e+00,,0.0,inf\n",
        ",tills,mean,loop,limit,Notes\n0,2.0,1250.5,True,None,a\n1,3.0,,False,inf,\n",
        "\u{feff}Design\r\n\r\nTills;Mean;Loop;Limit\r\n2;1.250,5;TRUE;none\r\n3;;FALSE;inf\r\n",
    ] {
        let expected = [
            "base: {}",
            "row1: {loop: true, mean: 1250.5, tills: 2}",
            "row2: {limit: inf, tills: 3}",
        ];
        assert_eq!(listing(&with_design(text).unwrap()), expected, "{text}");
    }
    let named = with_design("scenario,rates\nBase,\"[5,5]\"\nquiet,\"[0,1]\"\n").unwrap();
    assert_eq!(listing(&named), ["base: {}", "quiet: {rates: [0,1]}"]);
    assert_eq!(named.parameters(named.base())["rates"], "[5,5]");
}

#[test]
fn a_design_tables_mistakes_are_given_with_their_lines() {
    for (text, words) in [
        ("tils,mean\n1,2\n", "line 1: there is no parameter `tils`"),
        ("tills\n0\n1\n1.5\n", "line 2: `tills` cannot be `0`"),
        ("tills\n0\n1\n1.5\n", "line 4: `tills` cannot be `1.5`"),
        (
            "tills;mean\n1;1.250\n",
            "line 2: `mean` is \"1.250\", which may be",
        ),
        ("name,tills\na,1\na,2\n", "two scenarios are named `a`"),
        ("name,tills\nbase,1\nBase,2\n", "line 3: two scenarios"),
        ("Scenario,\ntills,mean\n2,3\n", "gives no parameter a value"),
        ("tills\n", "no rows"),
        ("", "empty"),
    ] {
        assert_refused(with_design(text), BadInput, words);
    }
}
