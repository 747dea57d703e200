use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    let trips = tripz + 1;
    yield_!(timeout(1.0));
    println!("{trips}");
}

fn main() {}
