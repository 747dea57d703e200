//! A wafer fab, as a study of dispatching rules. Try `--help`, or `--sweep load=0.8,1`.
//!
//! ```text
//!          +----------------- once for each layer ------------------+
//!          v                                                        |
//! lots -> clean -> oxidise (batch ovens) -> litho -> etch (breaks) -+-> test
//! ```
//!
//! Times are in hours. Every rule sees the same lots, process times and breakdowns.

use desim_runtime::factory::{Equipment, Job, Plant, Rule, Source, State, Step};
use desim_runtime::prelude::*;

/// A re-entrant line that makes two products, whose lots meet again at every layer.
#[derive(Parameters)]
struct Fab {
    /// Which waiting lot a tool takes next.
    #[param(default = Rule::Fifo)]
    rule: Rule,
    /// A factor on the lot starts, of which there are otherwise 0.35 an hour.
    #[param(default = 1.0, range = 0.01..)]
    load: f64,
    /// Lots in an oven's batch.
    #[param(default = 4, range = 1..)]
    oven_batch: usize,
    /// Hours for which an oven waits to fill.
    #[param(default = 1.0, range = 0.0..)]
    oven_wait: f64,
    /// Mean hours between the breakdowns of a stepper or an etcher.
    #[param(default = 90.0, range = 0.1..)]
    time_to_failure: f64,
    /// Mean hours of a repair.
    #[param(default = 6.0, range = 0.0..)]
    repair: f64,
}

fn route(layers: usize, exposure: f64) -> Result<Vec<Step>, InputError> {
    let layer = [
        Step::new("clean").time(Dist::uniform(0.3..0.5)?),
        Step::new("oxidise").time(4.0),
        Step::new("litho").time(Dist::lognormal(exposure, exposure / 4.0)?),
        Step::new("etch").time(Dist::triangular(0.7, 1.0, 1.6)?),
    ];
    let mut steps: Vec<_> = std::iter::repeat_n(layer, layers).flatten().collect();
    steps.push(Step::new("test").time(Dist::lognormal(1.5, 0.5)?));
    Ok(steps)
}

fn build(env: &mut Env, fab: &Fab) -> Result<(), InputError> {
    let faults = DownTimes::random(Dist::exp(fab.time_to_failure)?, Dist::exp(fab.repair)?);
    let fragile = |name| Equipment::new(name).down(State::UnscheduledDown, faults.clone());
    let oven = |name, service: f64| {
        let weekly = DownTimes::listed([(service, service + 8.0)])?.repeating(168.0)?;
        let oven = Equipment::new(name).batch(fab.oven_batch, fab.oven_wait);
        Ok::<_, InputError>(oven.down(State::ScheduledDown, weekly))
    };
    let logic = Job::new("logic").steps(route(4, 1.8)?).priority(1);
    let memory = Job::new("memory").steps(route(2, 1.0)?).priority(2);
    let plant = Plant::new()
        .equipment(Equipment::new("bench"))
        .equipment(oven("oven_1", 24.0)?)
        .equipment(oven("oven_2", 108.0)?)
        .equipment(fragile("stepper_1"))
        .equipment(fragile("stepper_2"))
        .equipment(fragile("etcher_1"))
        .equipment(fragile("etcher_2"))
        .equipment(Equipment::new("prober"))
        .operation("clean", ["bench"])
        .operation("oxidise", ["oven_1", "oven_2"])
        .operation("litho", ["stepper_1", "stepper_2"])
        .operation("etch", ["etcher_1", "etcher_2"])
        .operation("test", ["prober"])
        .source(Source::new(logic, Dist::exp(1.0 / (0.175 * fab.load))?).due_after(90.0))
        .source(Source::new(memory, Dist::exp(1.0 / (0.175 * fab.load))?).due_after(40.0))
        .move_time(0.1)
        .rule(fab.rule);
    plant.build(env)?;
    Ok(())
}

fn main() {
    Study::new(build)
        .scenario("priority", |fab| fab.rule = Rule::Priority)
        .scenario("shortest_time", |fab| fab.rule = Rule::ShortestTime)
        .scenario("earliest_deadline", |fab| fab.rule = Rule::EarliestDeadline)
        .warm_up(1_000.0)
        .run_length(8_000.0)
        .replications(20)
        .main();
}
