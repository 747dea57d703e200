use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, name: String) {
    yield_!(timeout(1.0));
    name.shout();
    yield_!(timeout(1.0));
}

#[process]
fn customer(env: &mut Env, counter: Resource) {
    let hold = yield_!(counter.acquire());
    hold.release(env);
}

fn main() {}
