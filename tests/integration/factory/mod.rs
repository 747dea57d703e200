//! Factories. Expected times are worked out from the rules in `docs/factory.md`.

mod down_times;
mod equipment;
mod files;
mod limits;
mod policies;
mod random_plants;
mod reference;
mod refusals;
mod reports;
mod running;

use desim_runtime::factory::{Equipment, Factory, Fate, Job, Outcome, Plant, State, Step};
use desim_runtime::prelude::*;

const SMALL_FACTORY: &str = "examples/data/small_factory.toml";

/// One operation, `work`, on this equipment, which is called `M`.
fn station(equipment: impl FnOnce(Equipment) -> Equipment) -> Plant {
    Plant::new()
        .equipment(equipment(Equipment::new("M")))
        .operation("work", ["M"])
}

fn work(time: f64) -> Step {
    Step::new("work").time(time)
}

fn job(name: &str, time: f64) -> Job {
    Job::new(name).steps([work(time)])
}

struct Run {
    env: Env,
    factory: Factory,
}

#[track_caller]
fn build(plant: Plant) -> Run {
    let mut env = Env::new();
    let factory = plant.keep_outcomes().build(&mut env).unwrap();
    Run { env, factory }
}

#[track_caller]
fn run(plant: Plant) -> Run {
    let mut run = build(plant);
    run.env.run().unwrap();
    run
}

impl Run {
    #[track_caller]
    fn outcome(&self, job: &str) -> &Outcome {
        self.factory
            .outcomes(&self.env)
            .iter()
            .find(|it| it.job == job)
            .unwrap()
    }

    #[track_caller]
    fn end(&self, job: &str) -> (Fate, f64) {
        (self.outcome(job).fate, self.outcome(job).ended)
    }

    /// The equipment of each step that had any, with the arrival, move-in, start, end and move-out.
    #[track_caller]
    fn steps(&self, job: &str) -> Vec<(&str, [f64; 5])> {
        let steps = self.outcome(job).steps.iter().filter_map(|it| {
            let times = [
                it.arrived,
                it.moved_in?,
                it.started?,
                it.ended?,
                it.moved_out?,
            ];
            Some((it.equipment.as_deref()?, times))
        });
        steps.collect()
    }

    /// Each job and when it ended, in that order.
    fn endings(&self) -> Vec<(&str, f64)> {
        self.factory
            .outcomes(&self.env)
            .iter()
            .map(|it| (&*it.job, it.ended))
            .collect()
    }

    fn order(&self) -> String {
        self.endings().iter().map(|it| it.0).collect()
    }

    fn states(&self, equipment: &str) -> [f64; 6] {
        let machine = self.factory.machine(&self.env, equipment);
        State::ALL.map(|it| machine.time_in(&self.env, it))
    }
}
