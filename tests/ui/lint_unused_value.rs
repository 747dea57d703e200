#![deny(unused_must_use)]

use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource) {
    yield_!(counter.request());
    yield_!(timeout(1.0).interruptible());
    try_!({
        yield_!(timeout(1.0));
    });
}

fn main() {}
