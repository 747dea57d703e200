use desim_runtime::prelude::*;

#[process]
fn greet(env: &mut Env, names: Vec<String>) {
    if let Some(first) = names.first() {
        yield_!(timeout(1.0));
        println!("{first}");
    }
}

fn main() {}
