//! A source takes the time for the gap between arrivals, so the clock never leaves 0.

use desim_runtime::prelude::*;

#[process]
fn source(env: &mut Env) {
    loop {
        yield_!(timeout(env.now()));
        env.process(customer());
    }
}

#[process]
fn customer(env: &mut Env) {
    yield_!(timeout(1.0));
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    env.limit_steps_per_instant(1_000);
    env.process(source());
    env.run_until(10.0)
}
