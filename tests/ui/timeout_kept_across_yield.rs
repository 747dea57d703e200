use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, bell: Event) {
    let deadline = timeout(10.0);
    yield_!(timeout(3.0));
    yield_!(bell | deadline);
}

fn main() {}
