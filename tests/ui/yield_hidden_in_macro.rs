use desim_runtime::prelude::*;

macro_rules! nap {
    () => {
        yield_!(timeout(1.0))
    };
}

#[process]
fn car(env: &mut Env) {
    nap!();
}

fn main() {}
