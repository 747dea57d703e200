//! A fixed batch of bodies, and proof that the tester can fail.

use desim_difftest::batch::{Blame, judge};
use desim_difftest::generate::body;
use desim_difftest::shrink::shrink;
use desim_difftest::toolchain::Toolchain;
use desim_difftest::tree::{Body, Grip, Kind, Node, Side};

#[test]
fn a_fixed_batch_agrees_with_its_twins() {
    let bodies: Vec<_> = (0..100).map(|seed| body(seed, false)).collect();
    let verdicts = judge(&Toolchain::new("batch").unwrap(), &bodies).unwrap();
    assert_eq!(verdicts.len(), bodies.len());
    for (seed, verdict) in verdicts.into_iter().enumerate() {
        match verdict {
            Ok(runs) => assert!(runs > 0),
            Err(fault) => panic!("seed {seed}: {fault}"),
        }
    }
}

/// A body in which the process and the twin have their own first statements.
fn planted(process: &str, plain: &str, rest: &[&str]) -> Body {
    let statement = || Node::new(Kind::Statement, Grip::Loose);
    let function = Node::new(Kind::Fixed, Grip::Loose)
        .either("#[process]\n", "")
        .text("pub fn body(env: &mut Env, world: World) {\n")
        .either("", "start();\n")
        .child(statement().either(process, plain).text("\n"));
    let line = |it: &&str| {
        statement()
            .either(*it, it.replace("yield_", "wait"))
            .text("\n")
    };
    Body {
        function: rest.iter().map(line).fold(function, Node::child).text("}"),
        arguments: String::new(),
        output: "()",
    }
}

#[test]
fn each_planted_fault_is_blamed_on_its_own_body() {
    let pause = "yield_!(timeout(1.0));";
    let (in_order, reversed) = (
        "let a = token(1); let b = token(2);",
        "let b; let a = token(1); b = token(2);",
    );
    let bodies = [
        planted(in_order, in_order, &[pause]),
        planted("let _ = token(1);", "let _kept = token(1);", &[pause]),
        planted(in_order, reversed, &[pause, "drop((a, b));"]),
        planted("missing();", "", &[pause]),
        planted("", "let _: u32 = true;", &[pause]),
        planted("std::process::exit(3);", "", &[]),
        planted("", "", &[pause]),
    ];
    let verdicts = judge(&Toolchain::new("planted").unwrap(), &bodies).unwrap();
    let found: Vec<_> = verdicts
        .iter()
        .map(|it| it.as_ref().err().map(|it| (it.blame, it.summary.as_str())))
        .collect();
    let expected = [
        None,
        Some((Blame::Differs, "on the way to its return")),
        Some((Blame::Differs, "after an interrupt")),
        Some((Blame::Refused, "cannot find function _ in this scope")),
        Some((Blame::Invalid, "mismatched types")),
        Some((Blame::Differs, "it crashes or hangs")),
        None,
    ];
    assert_eq!(found, expected);
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let toolchain = Toolchain::new("shrink").unwrap();
    let rest = ["let a = 1;", "yield_!(timeout(1.0));", "see(a);"];
    let body = planted("see(1);", "see(2);", &rest);
    let mut verdicts = judge(&toolchain, std::slice::from_ref(&body)).unwrap();
    let (small, _) = shrink(&toolchain, body, verdicts.remove(0).unwrap_err()).unwrap();
    assert_eq!(
        small.function.print(Side::Process),
        "#[process]\npub fn body(env: &mut Env, world: World) {\n    see(1);\n}\n"
    );
}
