//! The model of the example `javasim_shop`, with lists of times and with generators.

#[path = "../../../examples/javasim_shop/generator.rs"]
mod generator;
#[path = "../../../examples/javasim_shop/model.rs"]
mod model;
#[path = "../../../examples/javasim_shop/settings.rs"]
mod settings;

use std::collections::VecDeque;
use std::process::Command;

use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;

use self::generator::JavaSimRng;
use self::model::{FIGURES, Plan, Setting, Time, shop};
use self::settings::Streams;
use crate::journal::Journal;

#[derive(Clone, Copy)]
struct Script(Shared<[VecDeque<u32>; 4]>, Journal);

impl Setting for Script {
    fn draw(self, env: &mut Env, time: Time) -> f64 {
        env[self.0][time as usize]
            .pop_front()
            .map_or(1e6, f64::from)
    }

    fn note(self, env: &mut Env, what: &str, job: Option<u32>) {
        let job = job.map(|it| it.to_string()).unwrap_or_default();
        self.1.note(env, format!("{what}{job}"));
    }
}

fn scripted(times: [&[u32]; 4]) -> (String, [f64; 8]) {
    let (mut env, log) = Journal::start();
    let plan = Plan {
        has_breaks: !times[2].is_empty(),
        jobs: 5,
        time_between_looks: 10.0,
    };
    let script = Script(env.shared(times.map(|it| it.to_vec().into())), log);
    let shop = env.process(shop(plan, script));
    let figures = env.run_until(shop).unwrap();
    env.run().unwrap();
    assert_eq!(
        env.now(),
        figures[0],
        "a terminated process was left on the schedule"
    );
    (log.take(&mut env), figures)
}

#[test]
fn listed_times_without_breaks() {
    let (trace, figures) = scripted([&[2, 2, 0, 8, 3], &[4, 3, 1, 2, 3, 4], &[], &[]]);
    let expected = "a1@0 s1@0 a2@2 d1@4 s2@4 a3@4 a4@4 d2@7 s3@7 d3@8 s4@8 d4@10 a5@12 s5@12 \
                    a6@15 d5@15 s6@15 d6@19";
    assert_eq!(trace, expected);
    assert_eq!(figures, [20.0, 6.0, 6.0, 26.0, 26.0 / 6.0, 0.85, 0.0, 1.0]);
}

#[test]
fn breaks_with_a_queue_with_none_and_while_idle() {
    let (trace, figures) = scripted([&[1, 11, 14, 7], &[5, 2, 4, 9, 3, 1], &[3, 9, 6], &[4, 3, 5]]);
    let expected = "a1@0 s1@0 a2@1 down@3 up@7 d1@9 s2@9 a3@12 d2@13 s3@13 down@16 up@19 d3@19 \
                    down@25 a4@26 up@30 s4@30 a5@33 d4@33 s5@33 d5@34";
    assert_eq!(trace, expected);
    assert_eq!(
        figures,
        [40.0, 5.0, 5.0, 36.0, 7.2, 0.275, 12.0 / 23.0, 1.0]
    );
}

fn usual(has_breaks: bool) -> Plan {
    Plan {
        has_breaks,
        jobs: 1000,
        time_between_looks: 1000.0,
    }
}

#[test]
fn the_generator_starts_as_javasims_does() {
    let mut env = Env::new();
    let stream = env.stream_from(JavaSimRng::default());
    let first = [
        0.820_651_933_550_834_7,
        0.430_924_996_733_665_47,
        0.330_850_407_481_193_54,
    ];
    assert_eq!(first.map(|_| stream.uniform(&mut env, 0.0..1.0)), first);
}

/// What JavaSim prints, without breaks and with them.
const OBSERVED: [&str; 2] = [
    "9000 1060 1050 150427.60927045534 143.26438978138603 0.9411246157933003 0 16",
    "10000 1160 1066 521709.33337912714 489.40838028060705 0.8590215010769175 0.13500404770265154 56",
];

#[track_caller]
fn assert_observed(figures: &[f64], has_breaks: bool) {
    assert_eq!(figures.len(), FIGURES.len());
    let observed = OBSERVED[usize::from(has_breaks)].split(' ');
    for (figure, observed) in figures.iter().zip(observed) {
        let observed: f64 = observed.parse().unwrap();
        assert!(
            (figure - observed).abs() <= observed * 1e-9,
            "{figure} is not {observed}"
        );
    }
}

#[test]
fn javasims_generator_gives_javasims_figures_in_a_fork_too() {
    for has_breaks in [false, true] {
        let mut env = Env::new();
        let stream = env.stream_from(JavaSimRng::default());
        let shop = env.process(shop(usual(has_breaks), stream));
        env.run_until(4321.0).unwrap();
        for mut env in [env.fork().unwrap(), env] {
            assert_observed(&env.run_until(shop).unwrap(), has_breaks);
        }
    }
}

/// The means and deviations are those of 1,000 runs of an independent model.
#[test]
fn other_streams_give_the_same_means() {
    let plain = [
        (0, 8898.0, 309.0),
        (4, 200.0, 118.0),
        (5, 0.968, 0.024),
        (7, 24.5, 15.3),
    ];
    let broken = [
        (0, 9841.0, 405.0),
        (4, 715.0, 216.0),
        (5, 0.857, 0.014),
        (6, 0.135, 0.013),
    ];
    for (has_breaks, expected) in [(false, plain), (true, broken)] {
        let run = |seed| {
            let mut env = Env::new().with_seed(seed);
            let streams = Streams::new(&mut env);
            let shop = env.process(shop(usual(has_breaks), streams));
            env.run_until(shop).unwrap()
        };
        let runs: Vec<_> = (0..60).map(run).collect();
        for (figure, mean, sd) in expected {
            let ours = runs
                .iter()
                .map(|it| it[figure])
                .collect::<Summary>()
                .mean()
                .unwrap();
            let error = sd * (1.0 / 60.0 + 1.0 / 1000.0_f64).sqrt();
            assert!(
                (ours - mean).abs() < 4.0 * error,
                "{}: {ours}",
                FIGURES[figure]
            );
        }
    }
}

/// The example's exit code, and what it prints on either stream.
fn example(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "--example", "javasim_shop", "--"]);
    let output = command.args(arguments).output().unwrap();
    let text = if output.status.success() {
        output.stdout
    } else {
        output.stderr
    };
    (output.status.code(), String::from_utf8(text).unwrap())
}

#[test]
fn the_example_takes_javasims_options_and_prints_its_figures() {
    let figures = |arguments: &[&str]| {
        let last = |line: &str| line.rsplit(' ').next().unwrap().parse().unwrap();
        example(arguments).1.lines().map(last).collect::<Vec<f64>>()
    };
    assert_observed(&figures(&[]), false);
    assert_observed(&figures(&["-BrEaKs"]), true);
    assert_ne!(figures(&["--seed", "1"])[3], figures(&["--seed", "2"])[3]);
    let (code, text) = example(&["-HELP"]);
    assert!(code == Some(0) && text.starts_with("Usage"));
    let (code, text) = example(&["--seed", "-breaks"]);
    assert!(code == Some(2) && text.contains("whole number"));
}
