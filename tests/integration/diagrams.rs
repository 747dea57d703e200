//! State diagrams. `.ci/diagrams` has Graphviz draw them as well.

use std::collections::{BTreeSet, HashMap};

use desim_runtime::Diagram;
use desim_runtime::prelude::*;

/// Each edge, between what its ends show of their yields.
fn edges(diagram: Diagram) -> BTreeSet<String> {
    let text = diagram.graphviz();
    let labels = text.lines().filter_map(|line| {
        let (node, rest) = line.trim().split_once(" [label=\"")?;
        let label = rest.split('"').next()?.rsplit("\\n").next()?;
        Some((node, label.split(' ').next()?))
    });
    let labels: HashMap<_, _> = labels.collect();
    let arrows = text.lines().filter_map(|it| it.trim().split_once(" -> "));
    let arrows: Vec<_> = arrows.collect();
    let mermaid = diagram.mermaid();
    let same = mermaid
        .lines()
        .filter_map(|it| it.trim().split_once(" --> "));
    assert_eq!(arrows, same.collect::<Vec<_>>());
    let named = arrows
        .iter()
        .map(|(from, to)| format!("{} > {}", labels[from], labels[to]));
    named.map(|it| it.replace("yield_!", "")).collect()
}

fn set<const N: usize>(edges: [&str; N]) -> BTreeSet<String> {
    edges.map(String::from).into()
}

#[process]
fn rest(env: &mut Env) {
    loop {
        yield_!(timeout(1.0));
    }
}

const WORKER: u32 = line!() + 2;
#[process]
fn worker(env: &mut Env, a: Event<bool>, b: Event) {
    while yield_!(a) {
        if env.now() > 5.0 {
            return;
        }
        yield_!(b);
    }
    yield_from_!(rest());
}

#[test]
fn a_diagram_has_the_ways_between_the_yields_and_no_others() {
    let mut env = Env::new();
    let diagram = worker(env.event(), env.event()).diagram();
    let expected = [
        "worker > (a)",
        "(a) > (b)",
        "(a) > end",
        "(a) > yield_from_!(rest())",
        "(b) > (a)",
        "yield_from_!(rest()) > end",
    ];
    assert_eq!(edges(diagram), set(expected));
    for text in [diagram.graphviz(), diagram.mermaid()] {
        for line in [WORKER + 1, WORKER + 5, WORKER + 7] {
            assert!(text.contains(&format!("line {line}")), "{text}");
        }
    }
}

#[test]
fn an_endless_process_has_no_end() {
    let expected = ["rest > (timeout(1.0))", "(timeout(1.0)) > (timeout(1.0))"];
    assert_eq!(edges(rest().diagram()), set(expected));
}

#[test]
fn optional_yields_in_a_row_take_edges_in_proportion() {
    macro_rules! row {
        ($($n:literal)*) => {
            #[process]
            fn row(env: &mut Env, steps: u32) {
                $(if steps & 1 << $n != 0 { yield_!(timeout(1.0)); })*
            }
        };
    }
    row!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let text = row(0).diagram().graphviz();
    assert_eq!(text.matches("yield_!").count(), 20);
    assert!(text.matches(" -> ").count() <= 4 * 20, "{text}");
}

#[test]
fn a_running_process_has_its_state_marked() {
    let mut env = Env::new();
    let (a, b) = (env.event(), env.event());
    let worker = env.process(worker(a, b));
    a.succeed(&mut env, true);
    env.run().unwrap();
    let text = worker.inspect(&env).unwrap().diagram().unwrap().graphviz();
    let marked: Vec<_> = text.lines().filter(|it| it.contains("filled")).collect();
    assert!(
        matches!(marked[..], [only] if only.contains("yield_!(b)")),
        "{text}"
    );
}

#[test]
fn source_text_stays_text() {
    #[process]
    fn awkward(env: &mut Env, words: Store<&'static str>) {
        yield_!(words.put("\"] <b>&lt;`$$\\N"));
    }
    let mut env = Env::new();
    let diagram = awkward(Store::new(&mut env)).diagram();
    let (graphviz, mermaid) = (diagram.graphviz(), diagram.mermaid());
    assert!(
        graphviz.contains(r#"put(\"\\\"] <b>&amp;lt;`$$\\\\N\")"#),
        "{graphviz}"
    );
    let label = mermaid
        .split_once("<br>")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap();
    let label = label.strip_suffix("\"]").unwrap();
    assert!(!label.contains(['"', '<', '&', '`', '$', '\\']), "{label}");
}

#[test]
fn underscores_do_not_become_emphasis_in_mermaid() {
    #[process]
    fn picky(env: &mut Env, top_shelf: Store<u8>) {
        _ = yield_!(top_shelf.get_if(|_| true) | top_shelf.get_if(|_| false));
    }
    let text = picky(Store::new(&mut Env::new())).diagram().mermaid();
    assert!(
        text.contains("yield_!(top_shelf.get_if(|#95;| true)"),
        "{text}"
    );
}
