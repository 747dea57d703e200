use desim_runtime::prelude::*;

#[process]
fn service(env: &mut Env) {
    env.timer(5.0);
}

fn main() {}
