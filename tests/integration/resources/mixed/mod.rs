//! Random models that mix every feature with interrupts and races.

mod audit;
mod model;
mod sidelines;

use std::collections::HashMap;

use desim_runtime::extend::Key;
use desim_runtime::observe::{Happening, Kind, Observer, Subject};
use desim_runtime::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::audit::Audit;
use self::model::{CLOSING, World};

/// Long after closing, by when everybody has run out of patience.
const END: f64 = CLOSING + 100.0;

fn start(seed: u64, actors: usize, closing: f64) -> (Env, Shared<World>) {
    let mut env = Env::new().with_seed(seed);
    let world = World::build(&mut env, actors, closing);
    (env, world)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_is_lost_or_doubled_and_nobody_waits_in_vain(seed: u64, actors in 1..12_usize) {
        let (mut env, world) = start(seed, actors, CLOSING);
        let mut audit = Audit::new(&mut env, world);
        while env[world].actors.iter().any(|it| it.process.is_alive(&env)) {
            let instant = env.peek().filter(|&it| it < END).expect("everybody gives up in time");
            audit.finish_instant(&mut env, instant);
        }
        audit.close(&env);
    }
}

#[test]
fn a_fork_or_a_run_by_steps_has_the_same_outcome() {
    for seed in 0..30 {
        let (mut whole, _) = start(seed, 8, CLOSING);
        whole.run_until(END).unwrap();
        let (mut env, _) = start(seed, 8, CLOSING);
        for step in 0.. {
            if env.peek().is_none_or(|it| it >= END) {
                break;
            }
            env.step().unwrap();
            if step % 37 == 0 {
                env = env.fork().unwrap();
            }
        }
        env.run_until(END).unwrap();
        assert_eq!(env.figures(), whole.figures(), "seed {seed}");
    }
}

/// The units that each hold has of each resource, going by what observers are told.
#[derive(Default)]
struct Loans(HashMap<(Key, Option<u64>), f64>);

impl Observer for Loans {
    fn observe(&mut self, _: &Env, told: &Happening<'_>) -> std::io::Result<()> {
        if let Some(Subject::Handle(resource)) = told.subject {
            let (loan, units) = ((resource, told.id), told.value.unwrap_or(1.0));
            match told.kind {
                Kind::Grant => assert_eq!(self.0.insert(loan, units), None),
                Kind::Release | Kind::Evict => assert_eq!(self.0.remove(&loan), Some(units)),
                _ => {}
            }
        }
        Ok(())
    }
}

#[test]
fn an_observer_hears_of_every_unit_and_changes_nothing() {
    for seed in 0..30 {
        let [(mut alone, _), (mut env, world)] = [0; 2].map(|_| start(seed, 8, CLOSING));
        let loans = env.observe(Loans::default());
        for time in [10.0, 20.0, 30.0, END] {
            env.run_until(time).unwrap();
            for desk in env[world].desks.map(|it| it.resource) {
                let loans = loans.get(&env);
                let units = loans
                    .0
                    .iter()
                    .filter(|it| it.0.0 == desk.key())
                    .map(|it| it.1);
                assert_eq!(units.sum::<f64>(), desk.count(&env) as f64, "seed {seed}");
            }
        }
        alone.run_until(END).unwrap();
        assert_eq!(env.figures(), alone.figures(), "seed {seed}");
    }
}

/// A random line sets a new record now and then, so these warm up for long.
#[test]
fn nothing_is_allocated_in_steady_state() {
    for seed in 0..3 {
        let (mut env, world) = start(seed, 3, f64::INFINITY);
        env.run_until(15_000.0).unwrap();
        let before = env[world].requests;
        let used = allocation_counter::measure(|| env.run_until(16_000.0).unwrap());
        assert!(env[world].requests > before + 200);
        assert_eq!(used.count_total, 0, "seed {seed}");
    }
}
