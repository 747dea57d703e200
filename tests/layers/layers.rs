//! Imports point only down the layers, and so do calls to the methods that layers give `Env`.

mod source;

use std::collections::{BTreeMap, BTreeSet};

use source::{Path, Source};

/// Lowest first. The modules of one layer do not know each other.
type Layers = &'static [&'static [&'static str]];

const RUNTIME: Layers = &[
    &[
        "heap",
        "machine",
        "macros",
        "random",
        "spreadsheet",
        "stats",
    ],
    &["input"],
    &["kernel"],
    &["monitors", "observe", "real_time"],
    &["resources"],
    STYLES,
    &["experiment"],
];

/// These use nothing that a user's crate could not.
const STYLES: &[&str] = &["factory", "simula", "ticking"];

const MACROS: Layers = &[
    &["syntax"],
    &["parameters", "parse", "row"],
    &["check"],
    &["prepare"],
    &["desugar"],
    &["resolve"],
    &["graph"],
    &["liveness"],
    &["plan"],
    &["emit"],
    &["expand"],
];

fn read(package: &str) -> Vec<Source> {
    let root = format!("../../{package}/src");
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.filter(|it| it.file_type().is_file() && it.file_name() != "tests.rs");
    let parse = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        Source::parse(name, &std::fs::read_to_string(file.path()).unwrap())
    };
    files.map(parse).collect()
}

/// The top module that defines what a path names, seen through every `pub use`.
fn home<'a>(path: &'a [String], exports: &'a BTreeMap<Path, Path>) -> Option<&'a str> {
    match (1..=path.len().min(2)).find_map(|length| exports.get(&path[..length])) {
        Some(target) if target[0] != path[0] => home(target, exports),
        _ => path.first().map(String::as_str),
    }
}

fn violations(sources: &[Source], layers: Layers) -> BTreeSet<String> {
    let level = |module: &str| layers.iter().position(|it| it.contains(&module));
    let root = sources.iter().find(|it| it.module.is_empty()).unwrap();
    let exports: BTreeMap<_, _> = root.exports.iter().cloned().collect();
    let offered = sources
        .iter()
        .filter(|it| it.module == ["kernel", "extension"]);
    let offered: Vec<_> = offered.flat_map(|it| &it.listed).collect();
    let mut methods = BTreeMap::new();
    for source in sources {
        for (name, is_public) in &source.methods {
            let is_public = *is_public || offered.contains(&name);
            methods.insert(name, (source.module[0].as_str(), is_public));
        }
    }

    let mut found = BTreeSet::new();
    for source in sources.iter().filter(|it| !it.module.is_empty()) {
        let (user, file) = (source.module[0].as_str(), source.module.join("/"));
        let Some(height) = level(user) else {
            found.insert(format!("{user} is in no layer"));
            continue;
        };
        let paths = source.paths.iter().filter_map(|path| {
            let is_public = !root.private_modules.contains(path.first()?);
            Some((path.join("::"), home(path, &exports)?, is_public))
        });
        let calls = source.calls.iter().filter_map(|name| {
            let (home, is_public) = *methods.get(name)?;
            Some((format!("env.{name}"), home, is_public))
        });
        for (name, home, is_public) in paths.chain(calls).filter(|it| it.1 != user) {
            if level(home).is_some_and(|it| it >= height) {
                found.insert(format!("{file} reaches up to {name}"));
            } else if STYLES.contains(&user) && !is_public {
                found.insert(format!("{file} uses the private {name}"));
            }
        }
    }
    found
}

#[test]
fn the_runtime_keeps_to_its_layers() {
    assert_eq!(violations(&read("desim-runtime"), RUNTIME), [].into());
}

#[test]
fn each_stage_of_the_macro_knows_only_earlier_ones() {
    assert_eq!(violations(&read("desim-macros"), MACROS), [].into());
}

#[test]
fn each_kind_of_violation_is_found() {
    let mut sources = read("desim-runtime");
    let planted = [
        (
            "kernel/a.rs",
            "use crate::{heap::Heap, resources::line::Line};",
        ),
        ("kernel/b.rs", "use super::super::simula::*;"),
        ("kernel/c.rs", "fn f(_: crate::prelude::Resource) {}"),
        (
            "kernel/d.rs",
            "fn f() { assert!(crate::extend::Line::fifo().is_empty()) }",
        ),
        (
            "kernel/e.rs",
            "impl Env { fn f(&self) { self.figures(); } }",
        ),
        ("simula/f.rs", "use crate::ticking::Port;"),
        ("simula/g.rs", "use crate::kernel::env::Env;"),
        (
            "simula/h.rs",
            "fn f(env: &Env) { env.is_halted(); env.may_skip_hop(); }",
        ),
        ("stray.rs", ""),
    ];
    sources.extend(planted.map(|(file, text)| Source::parse(file, text)));
    let expected = [
        "kernel/a reaches up to resources::line::Line",
        "kernel/b reaches up to simula",
        "kernel/c reaches up to prelude::Resource",
        "kernel/d reaches up to extend::Line::fifo",
        "kernel/e reaches up to env.figures",
        "simula/f reaches up to ticking::Port",
        "simula/g uses the private kernel::env::Env",
        "simula/h uses the private env.is_halted",
        "stray is in no layer",
    ];
    assert_eq!(
        violations(&sources, RUNTIME),
        expected.map(String::from).into()
    );
}
