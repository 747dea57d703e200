//! Ticking components, ports and connections.

#[path = "../../../examples/chain/model.rs"]
mod chain;
#[path = "../../../examples/ping/model.rs"]
mod ping;

mod clocks;
mod mistakes;
mod networks;
mod observing;
mod order;
mod pipelines;
mod processes;
mod scenarios;
mod sleeping;
mod two_clocks;

use std::io;

use desim_runtime::observe::{Happening, Kind, Observer};
use desim_runtime::prelude::*;
use desim_runtime::ticking::*;

const CLOCK: Frequency = Frequency::ghz(1);

/// A component whose tick is a closure.
#[derive(Clone)]
struct Script<F>(F);

impl<F: FnMut(&mut Env, u64) -> bool + Send + 'static> Tick for Script<F> {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        let cycle = me.cycle(env);
        self.0(env, cycle)
    }
}

/// A sleeping component at 1 GHz that owns `ports`. `tick` is given the cycle.
fn script<F>(env: &mut Env, name: &str, ports: &[Port<u32>], tick: F) -> Component<Script<F>>
where
    F: FnMut(&mut Env, u64) -> bool + Clone + Send + 'static,
{
    let component = Component::new(env, CLOCK, Script(tick)).named(env, name);
    for &port in ports {
        component.with_port(env, port);
    }
    component
}

/// Ports of these names, on one connection at 1 GHz that is named for them all.
fn wire<const N: usize>(env: &mut Env, names: [&str; N], capacity: usize) -> [Port<u32>; N] {
    let connection = Connection::new(env, CLOCK).named(env, &names.join("-"));
    names.map(|name| {
        let port = Port::new(env, capacity).named(env, name);
        connection.plug(env, port);
        port
    })
}

type Log = Shared<Vec<String>>;

/// Notes `what@cycle`.
fn note(env: &mut Env, log: Log, what: impl std::fmt::Display) {
    let line = format!("{what}@{}", CLOCK.cycle_now(env));
    env[log].push(line);
}

/// The name, subject and cycle of every instant that is reported.
#[derive(Default)]
struct Instants(Vec<(&'static str, String, u64)>);

impl Observer for Instants {
    fn observe(&mut self, env: &Env, happening: &Happening) -> io::Result<()> {
        if let (Kind::Instant(name), Some(subject)) = (happening.kind, &happening.subject) {
            (self.0).push((name, subject.name(env).into(), CLOCK.cycle_now(env)));
        }
        Ok(())
    }
}

impl Instants {
    fn cycles(&self, name: &str, subject: &str) -> Vec<u64> {
        let found = self.0.iter().filter(|it| it.0 == name && it.1 == subject);
        found.map(|it| it.2).collect()
    }
}

/// Runs a test on a model that sleeps, and on one that ticks in each of its first 50 cycles.
fn in_both_modes(test: impl Fn(&mut Env, Log)) {
    for is_sleepless in [false, true] {
        let mut env = Env::new();
        if is_sleepless {
            tick_every_cycle_until(&mut env, 50_000);
        }
        let log = env.shared(Vec::new());
        test(&mut env, log);
    }
}
