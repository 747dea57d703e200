mod buckets;
mod built_in;
mod monitors;
mod naming;
mod tables;
mod visits;
mod whole_model;

use desim_runtime::prelude::*;

/// Requires each measure to have its value, but for rounding.
#[track_caller]
fn assert_figures(env: &Env, expected: &[(&str, f64)]) {
    let figures = env.figures();
    for &(name, value) in expected {
        let is_close = figures[name].is_some_and(|it| (it - value).abs() < 1e-12);
        assert!(is_close, "{name} is not {value} in\n{figures:#}");
    }
}

/// The means of the series of this name.
#[track_caller]
fn series(env: &Env, name: &str) -> Vec<Option<f64>> {
    let found = env.figures().series.into_iter().find(|it| it.0 == name);
    found.unwrap().1.points().map(|it| it.1).collect()
}

#[process]
fn job(env: &mut Env, server: Resource, arrival: f64, service: f64) {
    yield_!(until(arrival));
    with_!(turn = server.request(), {
        yield_!(turn);
        yield_!(timeout(service));
    });
}

/// A resource named `server`, and jobs of one length that reach it at these times.
fn one_server(service: f64, arrivals: &[f64]) -> (Env, Resource) {
    let mut env = Env::new();
    let server = Resource::new(&mut env, 1).named(&mut env, "server");
    for &arrival in arrivals {
        env.process(job(server, arrival, service));
    }
    (env, server)
}
