//! Forks random scenarios at random steps. No SimPy is needed, since an unforked run is the
//! reference, so the scenarios are made here, within the limits that the oracle's README gives.

use desim_runtime::DefaultRng;
use desim_runtime::prelude::*;
use desim_runtime::rand::seq::IndexedRandom;
use desim_runtime::rand::{RngExt, SeedableRng};
use proptest::prelude::{ProptestConfig, any, prop, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use crate::scenario::{Arm, Kind, Object, Op, Scenario, Script};
use crate::{finish, start, trace};

const SCRIPTS: [&str; 5] = ["a", "b", "c", "d", "e"];
const SLOTS: [&str; 7] = ["event", "timer", "a", "b", "c", "d", "e"];
const VERBS: &str = "timeout timeout timer succeed fail renew wait spawn interrupt interrupt any \
                     all hold hold hold put put get get add take repeat log";

struct Dice(DefaultRng);

impl Dice {
    fn up_to(&mut self, most: u32) -> u32 {
        self.0.random_range(0..=most)
    }

    fn pick(&mut self, names: &[&str]) -> String {
        (*names.choose(&mut self.0).unwrap()).to_owned()
    }

    fn leaf(&mut self, slots: &mut Vec<&str>) -> Arm {
        if slots.is_empty() || self.0.random() {
            return Arm::Delay(self.up_to(3).into());
        }
        Arm::Slot(
            slots
                .swap_remove(self.0.random_range(0..slots.len()))
                .into(),
        )
    }

    fn arms(&mut self, slots: &mut Vec<&str>, depth: u32) -> Vec<Arm> {
        let count = self.up_to(3);
        let arm = |_| match self.up_to(3) {
            0 if depth > 0 => Arm::Condition(Op {
                verb: self.pick(&["any", "all"]),
                arms: self.arms(slots, depth - 1),
                ..Op::default()
            }),
            _ => self.leaf(slots),
        };
        (0..count).map(arm).collect()
    }

    /// `free` has the resources that are not held here already.
    fn op(&mut self, free: &[&str], depth: u32) -> Op {
        let mut verb = self.pick(&VERBS.split_whitespace().collect::<Vec<_>>());
        if depth == 0 && ["hold", "repeat"].contains(&&*verb) {
            verb = "timeout".into();
        }
        let on = self.pick(match &*verb {
            "timer" => &["timer"],
            "succeed" | "fail" | "renew" => &["event"],
            "spawn" | "interrupt" => &SCRIPTS,
            "hold" => free,
            "put" | "get" => &["store", "sorted", "filter"],
            "add" | "take" => &["tank"],
            _ => &SLOTS,
        });
        let mut op = Op {
            delay: self.up_to(3).into(),
            value: self.up_to(9),
            cause: self.up_to(9),
            priority: self.0.random_range(-1..=1),
            preempt: on != "preemptive" || self.up_to(3) > 0,
            catch: self.0.random(),
            key: (verb == "put" || on == "filter").then(|| self.up_to(1)),
            amount: 1 + self.up_to(3),
            times: self.up_to(3),
            ..Op::default()
        };
        if ["any", "all"].contains(&&*verb) {
            op.arms = self.arms(&mut SLOTS.to_vec(), 2);
        }
        if ["hold", "put", "get", "add", "take"].contains(&&*verb) && self.up_to(2) > 0 {
            op.versus = Some(Box::new(self.leaf(&mut SLOTS.to_vec())));
        }
        if ["hold", "repeat"].contains(&&*verb) {
            let free: Vec<_> = free.iter().copied().filter(|it| *it != on).collect();
            op.body = (0..self.up_to(3))
                .map(|_| self.op(&free, depth - 1))
                .collect();
        }
        Op { verb, on, ..op }
    }
}

fn scenario(seed: u64) -> Scenario {
    let mut dice = Dice(DefaultRng::seed_from_u64(seed));
    let (delay, level) = (dice.up_to(5).into(), dice.up_to(4));
    let capacity = 1 + dice.up_to(1) as usize;
    let (room, volume) = (Some(capacity), Some(4));
    let objects = [
        ("event", Kind::Event),
        ("timer", Kind::Timer { delay }),
        ("plain", Kind::Resource { capacity }),
        ("ranked", Kind::PriorityResource { capacity }),
        ("preemptive", Kind::PreemptiveResource { capacity }),
        ("store", Kind::Store { capacity: room }),
        ("sorted", Kind::PriorityStore { capacity: None }),
        ("filter", Kind::FilterStore { capacity: room }),
        (
            "tank",
            Kind::Container {
                capacity: volume,
                level,
            },
        ),
    ];
    let object = |(name, kind): (&str, _)| Object {
        name: name.into(),
        kind,
    };
    let script = |name: &str| Script {
        name: name.into(),
        start: name != "e",
        ops: (0..8)
            .map(|_| dice.op(&["plain", "ranked", "preemptive"], 2))
            .collect(),
    };
    Scenario {
        objects: objects.map(object).into(),
        scripts: SCRIPTS.map(script).into(),
        until: None,
    }
}

/// The trace, and the statistics as they then stand.
fn outcome(mut env: Env, world: Shared<crate::World>) -> (String, String) {
    env.run().unwrap();
    let figures = format!("{:#}", env.figures());
    (finish(env, world, None, |_, _| Ok(())).unwrap(), figures)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    /// Each fork is made from the one before, after so many more steps.
    #[test]
    fn the_original_its_forks_and_an_unforked_run_give_the_same_trace(
        seed in any::<u64>(),
        gaps in prop::collection::vec(0..40, 1..4),
    ) {
        let scenario = scenario(seed);
        let (unforked, world) = start(&scenario);
        let expected = outcome(unforked, world);
        let (mut env, world) = start(&scenario);
        for gap in gaps {
            for _ in 0..gap {
                env.step().unwrap();
            }
            let fork = env.fork().unwrap();
            prop_assert_eq!(&outcome(std::mem::replace(&mut env, fork), world), &expected);
        }
        prop_assert_eq!(outcome(env, world), expected);
    }
}

#[test]
fn the_scenarios_reach_every_kind_of_outcome() {
    let traces: String = (0..100)
        .map(|it| trace(&scenario(it), false).unwrap())
        .collect();
    assert!(traces.lines().count() > 100 * 40);
    for words in [
        "hold granted",
        "hold lost",
        "get ok",
        "get lost",
        "put lost",
        "take ok",
        "any ok",
        "all ok",
        "all failed",
        "interrupted by=",
        "get interrupted",
        "spawn ok",
        "end ok",
    ] {
        assert!(traces.contains(words), "{words}");
    }
}
