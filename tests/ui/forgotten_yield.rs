use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    loop {
        timeout(5.0);
    }
}

fn main() {}
