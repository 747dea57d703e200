use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    yield_!(5.0);
}

fn main() {}
