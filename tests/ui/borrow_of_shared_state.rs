use desim_runtime::prelude::*;

#[process]
fn machine(env: &mut Env, made: Shared<u32>) {
    let count = &mut env[made];
    yield_!(timeout(1.0));
    *count += 1;
}

fn main() {}
