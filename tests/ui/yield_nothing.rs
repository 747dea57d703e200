use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    yield_!();
}

fn main() {}
