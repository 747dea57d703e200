use desim_runtime::prelude::*;

#[process]
fn charge(env: &mut Env, delay: f64) {
    yield_!(timeout(delay));
}

#[process]
fn car(env: &mut Env) {
    yield_from_!(charge(env, 5.0));
}

fn main() {}
