use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, name: String) {
    for _ in 0..2 {
        yield_!(timeout(1.0));
        drop(name);
    }
}

fn main() {}
