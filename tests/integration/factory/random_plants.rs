//! What must hold in any plant.

use std::collections::HashMap;

use desim_runtime::factory::{
    Action, Drain, Entry, Equipment, Job, Log, Logbook, Lot, Plant, Rule, Source, State, Status,
    Step,
};
use desim_runtime::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Run, build};

const END: f64 = 120.0;
const RULES: [Rule; 4] = [
    Rule::Fifo,
    Rule::Priority,
    Rule::ShortestTime,
    Rule::EarliestDeadline,
];

struct Spec {
    name: String,
    ports: usize,
    channels: usize,
    batch_size: u32,
    first_step: Option<f64>,
    is_batch: bool,
    rule: Rule,
    serves: Vec<String>,
}

/// Whole numbers, so that ties are common.
fn time(dice: &mut Env, most: u32) -> f64 {
    dice.uniform(0..=most).into()
}

fn equipment(dice: &mut Env, name: String, scans: bool) -> (Equipment, Spec) {
    let (kind, ports) = (dice.uniform(0..4), dice.uniform(0..=3));
    let (channels, batch_size, rule) = (
        dice.uniform(1..=3),
        dice.uniform(0..=2),
        dice.choose(&RULES),
    );
    let (is_batch, first_step) = (kind == 0, (kind == 1).then(|| time(dice, 3)));
    let ports = if is_batch { channels } else { ports };
    let mut equipment = Equipment::new(&name)
        .ports(ports)
        .channels(channels)
        .batch_size(batch_size)
        .rule(rule);
    if is_batch {
        equipment = equipment.batch(channels, time(dice, 6));
    } else if let Some(time) = first_step {
        equipment = equipment.pipelined(time);
    }
    for _ in 0..dice.uniform(0..3) {
        let from = time(dice, 15);
        let listed = DownTimes::listed([(from, from + 1.0 + time(dice, 8))])
            .unwrap()
            .repeating(30.0)
            .unwrap();
        let random = DownTimes::random(Dist::exp(20.0), Dist::exp(3.0));
        let mut times = dice.choose(&[listed, random]);
        if dice.chance(0.35) {
            times = times.by_busy_time();
        }
        equipment = equipment.down(dice.choose(&State::ALL[2..]), times);
    }
    if scans {
        equipment = equipment.job_selector(move |env, _, offer| {
            let key = |lot: &Lot| match rule {
                Rule::Fifo => 0.0,
                Rule::Priority => lot.priority(env).into(),
                Rule::EarliestDeadline => lot.deadline(env),
                Rule::ShortestTime if batch_size == 0 => lot.step_time(env).unwrap(),
                Rule::ShortestTime => {
                    lot.step_time(env).unwrap() * f64::from(lot.quantity(env).div_ceil(batch_size))
                }
            };
            offer
                .iter()
                .copied()
                .min_by(|a, b| key(a).total_cmp(&key(b)))
        });
    }
    (
        equipment,
        Spec {
            name,
            ports,
            channels,
            batch_size,
            first_step,
            is_batch,
            rule,
            serves: Vec::new(),
        },
    )
}

fn job(dice: &mut Env, name: String, operations: &[Vec<String>]) -> Job {
    let mut steps = Vec::new();
    for _ in 0..dice.uniform(1..=4) {
        let operation = dice.uniform(0..operations.len());
        let mut step = Step::new(format!("o{operation}")).time(time(dice, 6));
        let from = time(dice, 30);
        step = match dice.uniform(0..8) {
            // A pinned step is named for its equipment, so that the checks can tell.
            0 | 1 => {
                let pin = dice.choose(&operations[operation]);
                step.pinned_to(&pin).named(pin)
            }
            2 => step.move_in(from..=from + time(dice, 40)),
            3 => step.move_out(from..=from + time(dice, 40)),
            4 => step.time(Dist::exp(3.0).unwrap()),
            _ => step,
        };
        steps.push(step);
    }
    let job = Job::new(name)
        .steps(steps)
        .quantity(dice.uniform(1..=4))
        .priority(dice.uniform(0..3));
    job.release_at((time(dice, 30) - 10.0).max(0.0))
        .due(time(dice, 60))
}

/// With `scans`, each rule is replaced by a selector that reads the whole queue.
fn plant(seed: u64, scans: bool) -> (Plant, Vec<Spec>) {
    let dice = &mut Env::new().with_seed(seed);
    let (mut plant, mut specs) = (Plant::new().move_time(time(dice, 2)), Vec::new());
    for index in 0..dice.uniform(1..=4) {
        let (equipment, spec) = equipment(dice, format!("m{index}"), scans);
        plant = plant.equipment(equipment);
        specs.push(spec);
    }
    let mut operations = Vec::new();
    for index in 0..dice.uniform(1..=3) {
        let (name, sure) = (format!("o{index}"), dice.uniform(0..specs.len()));
        let mut members = Vec::new();
        for (_, spec) in specs
            .iter_mut()
            .enumerate()
            .filter(|it| it.0 == sure || dice.chance(0.4))
        {
            spec.serves.push(name.clone());
            members.push(spec.name.clone());
        }
        plant = plant.operation(name, &members);
        operations.push(members);
    }
    for index in 0..dice.uniform(1..=12) {
        plant = plant.job(job(dice, format!("j{index}"), &operations));
    }
    plant =
        plant.source(Source::new(job(dice, "s".into(), &operations), 1.0 + time(dice, 9)).limit(8));
    if dice.chance(0.2) {
        plant = plant.drain(Drain {
            from: 20.0,
            every: 7.0,
            max_queue_time: 9.0,
            deadline: 1e3,
        });
    }
    (plant, specs)
}

/// Disables equipment, reserves ports and changes priorities, each for a while.
fn meddle(run: &mut Run, seed: u64) {
    let dice = &mut Env::new().with_seed(seed).with_replication(1);
    let (factory, machines) = (
        run.factory,
        run.factory.machines(&run.env).collect::<Vec<_>>(),
    );
    for _ in 0..4 {
        let (machine, kind, from) = (dice.choose(&machines), dice.uniform(0..3), time(dice, 30));
        for (time, is_on) in [(from, true), (from + time(dice, 9), false)] {
            let job = format!("j{}", (seed + from.to_bits() % 7) % 5);
            run.env
                .call_after(time, move |env| match (kind, factory.lot(env, &job)) {
                    (0, _) => machine.set_enabled(env, !is_on),
                    (1, _) if is_on => drop(machine.reserve(env, &job)),
                    (1, _) => drop(machine.cancel_reservation(env, &job)),
                    (_, lot) => lot
                        .into_iter()
                        .for_each(|it| it.set_priority(env, -i32::from(is_on))),
                });
        }
    }
}

fn start(seed: u64, scans: bool) -> (Run, Vec<Spec>) {
    let (plant, specs) = plant(seed, scans);
    let mut run = build(plant);
    meddle(&mut run, seed);
    (run, specs)
}

fn check_conservation(run: &Run, entries: &[Entry]) {
    let (env, counts) = (&run.env, run.factory.counts(&run.env));
    assert_eq!(
        counts.released,
        counts.done + counts.held + counts.in_progress
    );
    let logged = |actions: &[Action]| {
        entries
            .iter()
            .filter(|it| actions.contains(&it.action))
            .count() as u64
    };
    assert_eq!(
        (
            logged(&[Action::Done]),
            logged(&[Action::Hold, Action::QtHold])
        ),
        (counts.done, counts.held)
    );
    let lots = run.factory.lots(env);
    for machine in run.factory.machines(env) {
        let on_board = lots
            .iter()
            .filter(|it| it.status(env) == Some(Status::OnBoard(machine)));
        assert_eq!(on_board.count(), machine.on_board(env));
        let total: f64 = run.states(machine.name(env)).iter().sum();
        assert!((total - env.now()).abs() < 1e-9, "{total} of {}", env.now());
    }
}

/// Once the meddling is over, no equipment has room while a job waits for it.
fn check_none_is_idle(run: &Run, specs: &[Spec]) {
    let env = &run.env;
    for spec in specs.iter().filter(|it| !it.is_batch && env.now() > 40.0) {
        let machine = run.factory.machine(env, &spec.name);
        let is_up = matches!(machine.state(env), State::Productive | State::Standby);
        let has_room = is_up && (spec.ports == 0 || machine.on_board(env) < spec.ports);
        for lot in spec.serves.iter().flat_map(|it| run.factory.queue(env, it)) {
            let step = lot.route(env).nth(lot.step(env)).unwrap().name();
            assert!(
                !has_room || step.starts_with('m') && step != spec.name,
                "{} under {:?}",
                spec.name,
                spec.rule
            );
        }
    }
}

/// Replays one machine's log.
fn check_limits<'a>(spec: &Spec, entries: impl Iterator<Item = &'a Entry>) {
    let (mut units_left, mut is_down) = (HashMap::new(), false);
    let mut channels = vec![(0, f64::NEG_INFINITY); spec.channels];
    for entry in entries {
        let (job, units) = (entry.job.as_deref(), entry.quantity.unwrap_or(0));
        match entry.action {
            Action::Down | Action::Up => is_down = entry.action == Action::Down,
            Action::MoveIn => {
                assert!(!is_down && units_left.insert(job, units).is_none());
                assert!(spec.ports == 0 || units_left.len() <= spec.ports);
                assert!(!spec.is_batch || channels.iter().all(|it| it.0 == 0));
            }
            Action::ProcessStart => {
                let (running, free_at) = &mut channels[entry.channel.unwrap()];
                assert!(
                    *running == 0 || spec.first_step.is_some() && entry.time >= *free_at - 1e-9,
                    "{entry}"
                );
                assert!(units > 0 && (spec.batch_size == 0 || units <= spec.batch_size));
                (*running, *free_at) = (*running + 1, entry.time + spec.first_step.unwrap_or(0.0));
            }
            Action::ProcessEnd => {
                // A portion that is shorter than the first step frees its channel early.
                let channel = &mut channels[entry.channel.unwrap()];
                *channel = (channel.0 - 1, entry.time);
                *units_left.get_mut(&job).unwrap() -= units;
            }
            Action::MoveOut => assert_eq!(units_left.remove(&job), Some(0)),
            _ => {}
        }
    }
}

fn result(mut run: Run) -> impl PartialEq + std::fmt::Debug {
    // A drain may stop the run on the way.
    while run.env.now() < END {
        run.env.run_until(END).unwrap();
    }
    (run.factory.outcomes(&run.env).to_vec(), run.env.figures())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(10), cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn jobs_are_conserved_limits_are_kept_and_states_add_up(seed in 0..u64::MAX / 2) {
        let (mut run, specs) = start(seed, false);
        let logbook = run.env.observe(Logbook::default());
        while run.env.now() < END {
            run.env.run_until(run.env.now().floor() + 3.5).unwrap();
            check_conservation(&run, logbook.get(&run.env).entries());
            check_none_is_idle(&run, &specs);
        }
        for spec in &specs {
            check_limits(spec, logbook.get(&run.env).about(Log::Equipment, &spec.name));
        }
        for _ in 0..200 {
            if run.factory.counts(&run.env).in_progress > 0 {
                run.env.run_until(run.env.now() + 50.0).unwrap();
            }
        }
        prop_assert_eq!(run.factory.counts(&run.env).in_progress, 0);
    }

    #[test]
    fn stopping_when_empty_cuts_no_job_short(seed in 0..u64::MAX / 2) {
        let mut run = build(plant(seed, false).0.stop_when_empty(0.0));
        meddle(&mut run, seed);
        run.env.run().unwrap();
        prop_assert_eq!(run.factory.counts(&run.env).in_progress, 0);
    }

    #[test]
    fn a_rule_a_scan_of_the_queue_a_fork_and_an_observed_run_agree(seed in 0..u64::MAX / 2, steps in 0..200) {
        let mut original = start(seed, false).0;
        original.env.observe(Logbook::default());
        for _ in 0..steps {
            if original.env.peek().is_some_and(|it| it < END) {
                original.env.step().unwrap();
            }
        }
        let fork = Run { env: original.env.fork().unwrap(), factory: original.factory };
        let expected = result(start(seed, true).0);
        prop_assert_eq!(&result(original), &expected);
        prop_assert_eq!(&result(fork), &expected);
    }
}
