//! Runs the random scenarios of `tools/oracle` on desim, so that their traces can be compared
//! with SimPy's. The protocol is in `tools/oracle/README.md`.
//!
//! It uses the public API only, and leaves the order of events wholly to the library.

mod actor;
mod arms;
#[cfg(test)]
mod observed;
#[cfg(test)]
mod random;
mod scenario;
#[cfg(test)]
mod tests;
mod world;

use std::error::Error;
use std::io::{Write, stdin, stdout};

use desim_runtime::prelude::*;

use scenario::Scenario;
use world::World;

/// Sets a scenario up. Nothing has run yet.
fn start(scenario: &Scenario) -> (Env, Shared<World>) {
    let mut env = Env::new();
    // SimPy leaves processes that wait for each other as they are.
    env.allow_deadlocks(true);
    let world = World::build(&mut env, scenario);
    for script in scenario.scripts.iter().filter(|script| script.start) {
        actor::spawn(&mut env, world, &script.name);
    }
    (env, world)
}

/// Runs to the end and returns the trace. `approach` may go part of the way to each stop first.
fn finish(
    mut env: Env,
    world: Shared<World>,
    until: Option<f64>,
    mut approach: impl FnMut(&mut Env, f64) -> Result<(), SimError>,
) -> Result<String, SimError> {
    for stop in until.into_iter().chain([f64::INFINITY]) {
        approach(&mut env, stop)?;
        env.run_until(stop)?;
        World::report(&mut env, world);
    }
    Ok(std::mem::take(&mut env[world].trace))
}

fn fork_at_every_step(env: &mut Env, stop: f64) -> Result<(), SimError> {
    while env.peek().is_some_and(|next| next < stop) {
        *env = env.fork()?;
        env.step()?;
    }
    Ok(())
}

fn trace(scenario: &Scenario, forking: bool) -> Result<String, SimError> {
    let (env, world) = start(scenario);
    if forking {
        finish(env, world, scenario.until, fork_at_every_step)
    } else {
        finish(env, world, scenario.until, |_, _| Ok(()))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let forking = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--fork") => true,
        Some(_) => return Err("usage: oracle [--fork] < scenarios".into()),
    };
    for line in stdin().lines() {
        let trace = trace(&serde_json::from_str(&line?)?, forking)?;
        writeln!(stdout(), "{trace}.")?;
        stdout().flush()?;
    }
    Ok(())
}
