use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource) {
    with_!(turn = counter.request(), {
        yield_!(turn | timeout(2.0));
        yield_!(timeout(5.0));
    });
}

fn main() {}
