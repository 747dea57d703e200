//! A short queue as a study program, with parameters that make it go wrong.

use desim_runtime::prelude::*;

#[derive(Clone, Copy, Choice)]
enum Mishap {
    NegativeDelay,
    PanicInRun,
    PanicInBuild,
    ErrorInBuild,
}

/// A queue for testing studies.
#[derive(Parameters)]
struct Queue {
    /// Servers at the desk.
    #[param(default = 1, range = 1..)]
    servers: usize,
    /// The mean time of a service.
    #[param(default = 0.8, range = 0.0..)]
    service_mean: f64,
    /// The name of the wait's measure.
    #[param(default = "wait")]
    label: String,
    /// The replications that go wrong.
    #[param(default = Vec::new())]
    unlucky: Vec<u64>,
    /// How they do.
    #[param(default = Mishap::NegativeDelay)]
    mishap: Mishap,
}

#[process]
fn job(env: &mut Env, desk: Resource, waits: Tally, service: f64) {
    let arrived = env.now();
    with_!(turn = desk.request(), {
        yield_!(turn);
        waits.record(env, env.now() - arrived);
        yield_!(timeout(service));
    });
}

#[process]
fn source(env: &mut Env, desk: Resource, waits: Tally, service_mean: f64) {
    loop {
        yield_!(timeout(env.exp(1.0)));
        env.process(job(desk, waits, env.exp(service_mean)));
    }
}

#[process]
fn gremlin(env: &mut Env, panics: bool) {
    yield_!(timeout(1.0));
    assert!(!panics, "a gremlin");
    yield_!(timeout(-1.0));
}

fn build(env: &mut Env, queue: &Queue) -> Result<(), &'static str> {
    let desk = Resource::new(env, queue.servers).named(env, "desk");
    let waits = env.tally(&queue.label).with_histogram(env, 0.0..10.0, 10);
    waits.with_series(env, 5.0);
    env.process(source(desk, waits, queue.service_mean));
    if queue.unlucky.contains(&env.replication()) {
        match queue.mishap {
            Mishap::NegativeDelay => env.process(gremlin(false)),
            Mishap::PanicInRun => env.process(gremlin(true)),
            Mishap::PanicInBuild => panic!("a gremlin"),
            Mishap::ErrorInBuild => return Err("a gremlin"),
        };
    }
    Ok(())
}

fn main() {
    Study::new(build).run_length(20.0).main();
}
