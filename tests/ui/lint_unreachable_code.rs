#![deny(unreachable_code)]

use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    loop {
        yield_!(timeout(1.0));
    }
    println!("parked");
}

fn main() {}
