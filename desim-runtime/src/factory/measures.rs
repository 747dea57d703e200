//! The monitors through which a factory appears in the figures.

use std::collections::HashSet;

use super::equipment::State;
use super::layout::Layout;
use super::origin::{Quoted, require};
use super::plant::Plant;
use crate::{Counter, Env, Handle, InputError, Level, Shared, States, Tally, Zone};

pub(super) struct Measures {
    pub(super) flow_time: Tally,
    pub(super) wip: Level,
    pub(super) released: Counter,
    pub(super) done: Counter,
    pub(super) held: Counter,
    pub(super) forced_on: Counter,
    pub(super) tardiness: Tally,
    pub(super) overrun: Tally,
    /// The time from the start to the latest job that was done.
    pub(super) makespan: Shared<Option<f64>>,
    /// By operation.
    pub(super) queues: Vec<Zone>,
    /// By equipment: its state, and whether it is processing.
    pub(super) machines: Vec<(States, Level)>,
}

const OF_PLANT: [&str; 10] = [
    "throughput",
    "flow_time",
    "wip",
    "jobs_done",
    "jobs_held",
    "jobs_released",
    "jobs_forced_on",
    "tardiness",
    "overrun",
    "makespan",
];

const OF_EQUIPMENT: [&str; 5] = [
    "",
    "_processing",
    "_utilisation",
    "_availability",
    "_efficiency",
];

const OF_OPERATION: &str = "_queue";

/// Refuses a part whose monitor would have the name of another.
pub(super) fn check_names(plant: &Plant) -> Result<(), InputError> {
    let mut taken: HashSet<_> = OF_PLANT.map(str::to_owned).into();
    let operations = plant.operations.iter().map(|it| (&it.0, OF_OPERATION));
    let equipment =
        (plant.equipment.iter()).flat_map(|it| OF_EQUIPMENT.map(|ending| (&it.name, ending)));
    for (name, ending) in operations.chain(equipment) {
        let monitor = [&name.value, ending].concat();
        require!(
            name,
            taken.insert(monitor.clone()),
            "{name} needs another name, since the plant has a measure {} already",
            Quoted(&monitor)
        );
    }
    Ok(())
}

impl Measures {
    #[track_caller]
    pub(super) fn new(env: &mut Env, layout: &Layout) -> Self {
        let names = OF_PLANT.map(|it| [&layout.prefix, it].concat());
        let [throughput, flow_time, wip, done, held, minor @ ..] = &names;
        let [released, forced_on, tardiness, overrun, makespan] = minor;
        let (flow_time, wip, done) = (env.tally(flow_time), env.level(wip), env.counter(done));
        env.measure(throughput, move |env| {
            done.get(env) as f64 / wip.statistics(env).duration()
        });
        let latest = env.shared(None).keep(env);
        env.measure(makespan, move |env| env[latest]);
        let mut measures = Self {
            flow_time,
            wip,
            done,
            held: env.counter(held),
            released: env.counter(released),
            forced_on: env.counter(forced_on),
            tardiness: env.tally(tardiness),
            overrun: env.tally(overrun),
            makespan: latest,
            queues: Vec::new(),
            machines: Vec::new(),
        };
        for name in minor {
            env.exclude_from_headlines(name);
        }
        for operation in &layout.operations {
            let name = [&layout.prefix, &*operation.name, OF_OPERATION].concat();
            measures.queues.push(env.zone(&name));
            env.exclude_from_headlines(&name);
        }
        for tool in &layout.tools {
            measures
                .machines
                .push(of_equipment(env, &[&layout.prefix, &*tool.name].concat()));
        }
        measures
    }
}

#[track_caller]
fn of_equipment(env: &mut Env, name: &str) -> (States, Level) {
    let [own, processing, utilisation, availability, efficiency] =
        OF_EQUIPMENT.map(|it| [name, it].concat());
    let states = env.states(&own, &State::ALL.map(State::word));
    states.set(env, State::Standby.word());
    // The first state is the productive one, and the first three are up time.
    let time = move |env: &Env, first: usize| -> f64 {
        State::ALL[..first]
            .iter()
            .map(|it| states.time_in(env, it.word()))
            .sum()
    };
    env.measure(&utilisation, move |env| time(env, 1) / time(env, 6));
    env.measure(&availability, move |env| time(env, 3) / time(env, 6));
    env.measure(&efficiency, move |env| time(env, 1) / time(env, 3));
    let level = env.level(&processing);
    for name in [own, processing, availability, efficiency] {
        env.exclude_from_headlines(&name);
    }
    (states, level)
}
