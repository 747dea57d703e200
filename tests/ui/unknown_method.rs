use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, name: String) {
    yield_!(timeout(1.0));
    name.shout();
    yield_!(timeout(1.0));
}

fn main() {}
