#![deny(unused_assignments)]

use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    let mut speed = 1.0;
    yield_!(timeout(1.0));
    speed = 2.0;
    yield_!(timeout(speed));
    speed = 3.0;
}

fn main() {}
