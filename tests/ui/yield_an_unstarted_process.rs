use desim_runtime::prelude::*;

#[process]
fn charge(env: &mut Env) {
    yield_!(timeout(5.0));
}

#[process]
fn car(env: &mut Env) {
    yield_!(charge());
}

fn main() {}
