use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource) {
    yield_!(counter);
}

fn main() {}
