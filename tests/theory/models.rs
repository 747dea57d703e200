//! The parts that the queueing models share.

use desim_runtime::prelude::*;

/// Starts customers at a Poisson rate.
#[process]
pub fn arrivals<P, F>(env: &mut Env, rate: f64, customer: F)
where
    P: Process,
    F: Fn(&mut Env) -> P + Clone + Send + 'static,
{
    loop {
        yield_!(timeout(env.exp(1.0 / rate)));
        let next = customer(env);
        env.process(next);
    }
}

#[process]
pub fn job(env: &mut Env, server: Resource, service: f64) {
    with_!(turn = server.request(), {
        yield_!(turn);
        yield_!(timeout(service));
    });
}

#[process]
pub fn within<P: Process>(env: &mut Env, zone: Zone, process: P) {
    let visit = zone.enter(env);
    yield_from_!(process);
    visit.leave(env);
}

/// Poisson arrivals at a resource named `server`, within a zone named `system`.
pub fn queue<S>(env: &mut Env, rate: f64, servers: usize, service: S) -> Resource
where
    S: Fn(&mut Env) -> f64 + Clone + Send + 'static,
{
    let server = Resource::new(env, servers).named(env, "server");
    let system = env.zone("system");
    env.process(arrivals(rate, move |env: &mut Env| {
        within(system, job(server, service(env)))
    }));
    server
}

/// The figures of the `length` that follows a warm-up.
pub fn after_warm_up(env: &mut Env, warm_up: f64, length: f64) -> Figures {
    env.run_until(warm_up).unwrap();
    env.reset_statistics();
    env.run_until(warm_up + length).unwrap();
    env.figures()
}
