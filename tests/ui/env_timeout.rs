use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    yield_!(env.timeout(5.0));
}

fn main() {}
