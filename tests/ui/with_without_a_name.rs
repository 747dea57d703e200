use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource) {
    with_!(counter.request(), {
        yield_!(timeout(1.0));
    });
}

fn main() {}
