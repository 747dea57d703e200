use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    yield_from_!(timeout(5.0));
}

fn main() {}
