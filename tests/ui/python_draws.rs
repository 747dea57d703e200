use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env) {
    yield_!(timeout(env.expovariate(0.2)));
    yield_!(timeout(env.lognormvariate(0.0, 1.0)));
    yield_!(timeout(env.uniform(3.0, 7.0)));
}

fn main() {}
