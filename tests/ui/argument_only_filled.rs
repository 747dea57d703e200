use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, mut waits: Vec<f64>) {
    yield_!(timeout(1.0));
    waits.push(env.now());
}

#[process]
fn other(env: &mut Env, waits: &mut Vec<f64>) {
    waits.push(env.now());
}

fn main() {}
