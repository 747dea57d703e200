use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, name: String) {
    drop(name);
    yield_!(timeout(1.0));
    println!("{name}");
}

fn main() {}
