#![deny(unused_must_use)]

use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource, shelf: Store<u32>) {
    counter.request();
    shelf.get();
    yield_!(timeout(1.0));
}

fn main() {}
