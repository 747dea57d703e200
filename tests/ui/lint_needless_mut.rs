#![deny(unused_mut)]

use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, mut speed: f64) {
    let mut stops = vec![1.0];
    let mut trips = 0;
    yield_!(timeout(speed));
    trips += 1;
    yield_!(timeout(stops[0]));
    println!("{trips}");
}

fn main() {}
