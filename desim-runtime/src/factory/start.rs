//! Building a factory, opening it, and feeding it with the jobs of its description.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::down::down_times;
use super::equipment::{Equipment, State};
use super::floor::{Batch, Factory, Floor, MachineState, Queue};
use super::layout::{Layout, Tool};
use super::life::Release;
use super::limits::{MOST_AT_ONCE, Pace};
use super::measures::Measures;
use super::plant::Plant;
use super::policy::Offer;
use super::standstill::{Standstill, Watch};
use super::stop::{drain, stop_at};
use crate::extend::Line;
use crate::{Env, Handle, InputError, Stream, process, until, yield_};

impl Plant {
    /// Checks the description, and starts a factory in `env`. It can be built any number of times.
    ///
    /// # Errors
    /// Names the first part that cannot work, and the line of the model or the file that gave it.
    /// `env` is then unchanged.
    #[track_caller]
    pub fn build(&self, env: &mut Env) -> Result<Factory, InputError> {
        let layout = Arc::new(Layout::of(self, env.now())?);
        let (prefix, now) = (&layout.prefix, env.now());
        let floor = Floor::new(env, self, layout.clone());
        let factory = Factory(env.shared(floor).keep(env));
        Watch::of(env).factories.push(factory);
        if let Some(time) = &self.stop_at {
            env.process(stop_at(time.value));
        }
        for (index, equipment) in self.equipment.iter().enumerate() {
            for job in &equipment.reserved_for {
                factory.machine_at(index).reserve(env, job);
            }
            let mut counts = [0; 6];
            for (state, times) in &equipment.down_times {
                let (name, count) = (&equipment.name.value, &mut counts[state.value as usize]);
                *count += 1;
                let stream = env.stream(&format!("{prefix}down/{name}/{}/{count}", state.value));
                env.process(down_times(
                    factory.machine_at(index),
                    state.value,
                    times.clone().stream(stream),
                ));
            }
        }
        let placed = layout.jobs.partition_point(|it| it.release <= now);
        for order in &layout.jobs[..placed] {
            factory.admit(env, order, Release::Listed).start(env);
        }
        env.process(open(factory));
        env.process(release_listed(factory, placed));
        for (index, (order, _)) in layout.sources.iter().enumerate() {
            let gaps = env.stream(&format!("{prefix}source/{}", order.name));
            env.process(source(factory, index, gaps));
        }
        if let Some(rule) = &self.drain {
            env.process(drain(factory, rule.value));
        }
        Ok(factory)
    }
}

impl Floor {
    #[track_caller]
    fn new(env: &mut Env, plant: &Plant, layout: Arc<Layout>) -> Self {
        let start = env.now();
        let equipment = plant.equipment.iter().zip(&layout.tools);
        Self {
            measures: Arc::new(Measures::new(env, &layout)),
            work: env.stream(&format!("{}work", layout.prefix)),
            machines: equipment
                .map(|(given, tool)| MachineState::new(given, tool, start))
                .collect(),
            queues: layout
                .operations
                .iter()
                .map(|it| Queue::new(it, &layout))
                .collect(),
            lots: Vec::new(),
            free_slots: Vec::new(),
            lots_by_name: HashMap::new(),
            spare_names: Vec::new(),
            placed: Some(Vec::new()),
            start,
            released: 0,
            done: 0,
            held: 0,
            unplanned: 0,
            feeders: layout.sources.len() + 1,
            joinings: 0,
            portions: 0,
            reserving: HashMap::new(),
            outcomes: Vec::new(),
            is_in_policy: false,
            is_checking_empty: false,
            lots_waiting: 0,
            processing: 0,
            standstill: Standstill::default(),
            machine_offer: Offer::default(),
            lot_offer: Offer::default(),
            channel_offer: Vec::new(),
            layout,
        }
    }
}

impl MachineState {
    fn new(equipment: &Equipment, tool: &Tool, now: f64) -> Self {
        Self {
            is_enabled: equipment.is_enabled,
            on_board: 0,
            reserved_for: BTreeSet::new(),
            waiting: Line::fifo(),
            free_channels: (0..tool.channels.len()).map(Reverse).collect(),
            portions: Line::fifo(),
            batch: Batch::Empty,
            batches: 0,
            downs: [0; 6],
            passing_downs: 0,
            state: State::Standby,
            empty_since: now,
            busy_time: 0.0,
            processing_since: None,
            wear: Vec::new(),
        }
    }
}

/// The jobs that were placed all queue. Then they are pushed, and only then does anything pull.
#[process]
fn open(env: &mut Env, factory: Factory) {
    let placed = env[factory.0].placed.take().unwrap_or_default();
    let mut queued = Vec::new();
    for &lot in &placed {
        // One that was loaded directly has arrived already.
        if lot.get(env).progress.arrived.is_none() && lot.arrive(env) {
            lot.enqueue(env);
            queued.push(lot);
        }
    }
    queued.sort_by(|a, b| a.operation(env).cmp(b.operation(env)));
    for lot in queued {
        lot.push(env);
    }
    for index in 0..env[factory.0].machines.len() {
        let machine = factory.machine_at(index);
        machine.assign_channels(env);
        machine.fill(env);
    }
    for lot in placed {
        lot.start(env);
    }
}

#[process]
fn release_listed(env: &mut Env, factory: Factory, first: usize) {
    let layout = factory.layout(env);
    for index in first..layout.jobs.len() {
        if layout.jobs[index].release > env.now() {
            yield_!(until(layout.jobs[index].release));
        }
        factory
            .admit(env, &layout.jobs[index], Release::Listed)
            .start(env);
    }
    env[factory.0].feeders -= 1;
    factory.check_if_empty(env);
}

#[process]
fn source(env: &mut Env, factory: Factory, index: usize, gaps: Stream) {
    let layout = factory.layout(env);
    let (order, given) = &layout.sources[index];
    let (mut next, mut number) = (order.release.max(env.now()), 0);
    let (limit, end) = (given.limit.unwrap_or(u64::MAX), given.end_from(next));
    let mut pace = Pace::new(next, end.min(layout.end));
    while number < limit && next < end {
        yield_!(until(next));
        number += 1;
        let (order, given) = &layout.sources[index];
        let lot = factory.admit(env, order, Release::FromSource(number));
        if let Some(time) = &given.due_after {
            lot.get_mut(env).due = next + time.value;
        }
        lot.start(env);
        // Fewer may even come in one instant.
        if limit > MOST_AT_ONCE as u64 {
            pace.count(env, || format!("the source `{}`", order.name));
        }
        next += given.every.draw(|| gaps.rng(env));
    }
    env[factory.0].feeders -= 1;
    factory.check_if_empty(env);
}
