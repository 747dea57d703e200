use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) -> u32 {
    yield_!(timeout(1.0));
}

fn main() {}
