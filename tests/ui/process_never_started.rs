#![deny(unused_must_use)]

use desim_runtime::prelude::*;

#[process]
fn charge(env: &mut Env) {
    yield_!(timeout(5.0));
}

#[process]
fn car(env: &mut Env) {
    charge();
    yield_!(timeout(1.0));
}

fn main() {
    car();
}
