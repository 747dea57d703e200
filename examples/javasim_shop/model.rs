//! The shop as JavaSim has it, oddities included.

use std::collections::VecDeque;

use desim_runtime::prelude::*;
use desim_runtime::simula::{Delay, Now, Scheduling, hold, passivate};

/// The times that the shop draws.
#[derive(Clone, Copy)]
pub enum Time {
    Gap,
    Service,
    Up,
    Repair,
}

/// Where the shop gets its times, and who hears what it does.
pub trait Setting: Copy + Send + 'static {
    fn draw(self, env: &mut Env, time: Time) -> f64;

    fn note(self, _env: &mut Env, _what: &str, _job: Option<u32>) {}
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub has_breaks: bool,
    /// The run ends at the first look that finds this many jobs processed.
    pub jobs: u32,
    pub time_between_looks: f64,
}

#[derive(Clone, Default)]
struct Shop {
    /// Each job's number and time of arrival.
    queue: VecDeque<(u32, f64)>,
    is_broken: bool,
    is_working: bool,
    arrived: u32,
    processed: u32,
    response_time: f64,
    active_time: f64,
    failed_time: f64,
    /// The sum of the queue's lengths at the starts of service, and their number.
    queued: usize,
    samples: usize,
}

fn new_job(env: &mut Env, shop: Shared<Shop>, machine: ProcessHandle, setting: impl Setting) {
    let now = env.now();
    let state = &mut env[shop];
    let must_start = state.queue.is_empty() && !state.is_broken && !state.is_working;
    state.arrived += 1;
    let job = state.arrived;
    state.queue.push_back((job, now));
    setting.note(env, "a", Some(job));
    if must_start {
        machine.activate(env, Now);
    }
}

#[process]
fn arrivals<S: Setting>(env: &mut Env, shop: Shared<Shop>, machine: ProcessHandle, setting: S) {
    loop {
        yield_!(hold(setting.draw(env, Time::Gap)));
        new_job(env, shop, machine, setting);
    }
}

#[process]
fn machine<S: Setting>(env: &mut Env, shop: Shared<Shop>, setting: S) {
    loop {
        env[shop].is_working = true;
        while let Some((job, arrival)) = env[shop].queue.pop_front() {
            env[shop].samples += 1;
            env[shop].queued += env[shop].queue.len() + 1;
            setting.note(env, "s", Some(job));
            let start = env.now();
            yield_!(hold(setting.draw(env, Time::Service)));
            env[shop].active_time += env.now() - start;
            env[shop].processed += 1;
            env[shop].response_time += env.now() - arrival;
            setting.note(env, "d", Some(job));
        }
        env[shop].is_working = false;
        yield_!(passivate());
    }
}

#[process]
fn breaks<S: Setting>(env: &mut Env, shop: Shared<Shop>, machine: ProcessHandle, setting: S) {
    loop {
        let repair = setting.draw(env, Time::Repair);
        yield_!(hold(setting.draw(env, Time::Up)));
        env[shop].is_broken = true;
        machine.cancel(env);
        setting.note(env, "down", None);
        let had_queue = !env[shop].queue.is_empty();
        yield_!(hold(repair));
        env[shop].failed_time += repair;
        env[shop].is_broken = false;
        setting.note(env, "up", None);
        // The job in hand has lost its remaining time. It gets a new one, or none at all.
        if had_queue {
            machine.activate(env, Delay(setting.draw(env, Time::Service)));
        } else {
            machine.activate(env, Now);
        }
    }
}

/// What JavaSim prints, in its order.
pub const FIGURES: [&str; 8] = [
    "Current time",
    "Total number of jobs present",
    "Total number of jobs processed",
    "Total response time",
    "Average response time",
    "Probability that the machine is working",
    "Probability that the machine has failed",
    "Average number of jobs present",
];

/// Runs the shop, and gives the [`FIGURES`].
#[process]
pub fn shop<S: Setting>(env: &mut Env, plan: Plan, setting: S) -> [f64; 8] {
    let shop = env.shared(Shop::default());
    let machine = env.passive(machine(shop, setting));
    let arrivals = env.passive(arrivals(shop, machine, setting));
    let breaks = env.passive(breaks(shop, machine, setting));
    new_job(env, shop, machine, setting);
    arrivals.activate(env, Now);
    if plan.has_breaks {
        breaks.activate(env, Now);
    }
    while env[shop].processed < plan.jobs {
        yield_!(hold(plan.time_between_looks));
    }
    for process in [machine, arrivals, breaks] {
        process.terminate(env);
    }
    let shop = &env[shop];
    [
        env.now(),
        shop.arrived.into(),
        shop.processed.into(),
        shop.response_time,
        shop.response_time / f64::from(shop.processed),
        (shop.active_time - shop.failed_time) / env.now(),
        shop.failed_time / shop.active_time,
        (shop.queued / shop.samples) as f64,
    ]
}
