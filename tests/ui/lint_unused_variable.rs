#![deny(unused_variables)]

use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, colour: String) {
    let name = String::new();
    for trip in 0..3 {
        let outcome = yield_!(timeout(1.0).interruptible());
    }
}

fn main() {}
