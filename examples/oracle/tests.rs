//! Replays scenarios whose traces were recorded from SimPy by `tools/oracle/record.py`.

use super::{Scenario, finish, start, trace};

pub fn recorded() -> Vec<(Scenario, String)> {
    let text = include_str!("../../tools/oracle/recorded.txt").replace('\r', "");
    let cases = text.split_terminator("\n.\n").map(|case| {
        let (scenario, trace) = case.split_once('\n').unwrap();
        (
            serde_json::from_str(scenario).unwrap(),
            format!("{trace}\n"),
        )
    });
    let cases: Vec<_> = cases.collect();
    assert!(cases.len() > 50);
    cases
}

#[test]
fn traces_are_simpys() {
    for (scenario, expected) in recorded() {
        assert_eq!(trace(&scenario, false).unwrap(), expected);
    }
}

#[test]
fn stepping_through_a_chain_of_forks_changes_no_trace() {
    for (scenario, expected) in recorded() {
        assert_eq!(trace(&scenario, true).unwrap(), expected);
    }
}

#[test]
fn a_model_and_its_forks_all_finish_with_the_same_trace() {
    for (scenario, expected) in recorded() {
        let (env, world) = start(&scenario);
        let original = finish(env, world, scenario.until, |env, stop| {
            let until = Some(stop).filter(|stop| stop.is_finite());
            while env.peek().is_some_and(|next| next < stop) {
                assert_eq!(finish(env.fork()?, world, until, |_, _| Ok(()))?, expected);
                env.step()?;
            }
            Ok(())
        });
        assert_eq!(original.unwrap(), expected);
    }
}
