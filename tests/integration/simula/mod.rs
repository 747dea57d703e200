//! Processes in the style of Simula. The traces and figures were observed in JavaSim.

mod forks_and_memory;
mod mixtures;
mod models;
mod placements;
mod refusals;
mod scenarios;
mod shop;
mod waits;

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use crate::journal::Journal;

/// Notes its name whenever it runs.
#[process]
fn extra(env: &mut Env, log: Journal, name: char) {
    loop {
        log.note(env, name);
        yield_!(passivate());
    }
}

/// Passive processes with these names.
fn extras<const N: usize>(env: &mut Env, log: Journal, names: [char; N]) -> [ProcessHandle; N] {
    names.map(|name| env.passive(extra(log, name)))
}

/// Notes its name and what a wait gave, and ends.
#[process]
fn waiter<W>(env: &mut Env, log: Journal, name: char, wait: W)
where
    W: desim_runtime::extend::Wait + Clone + Send + 'static,
    desim_runtime::extend::Output<W>: std::fmt::Debug,
{
    let output = yield_!(wait);
    log.note(env, format!("{name}:{output:?}").replace(' ', ""));
}

#[track_caller]
fn story(env: &mut Env, log: Journal) -> String {
    log.finish(env).join(" ")
}
