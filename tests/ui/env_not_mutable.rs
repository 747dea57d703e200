use desim_runtime::prelude::*;

#[process]
fn car(env: &Env) {
    yield_!(timeout(1.0));
}

#[process]
fn bus(env: Env) {
    yield_!(timeout(1.0));
}

fn main() {}
