use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) -> u32 {
    yield_!(timeout(5));
    let trips: u32 = "none";
    yield_!(timeout(1.0));
    println!("{trips}");
    env.now()
}

fn main() {}
