use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    let trips = 0;
    let stops = Vec::new();
    yield_!(timeout(1.0));
    trips += 1;
    stops.push(trips);
}

fn main() {}
