use desim_runtime::prelude::*;

#[process]
fn greet(env: &mut Env, names: Vec<String>) {
    let first = &names[0];
    yield_!(timeout(1.0));
    println!("{first}");
}

fn main() {}
