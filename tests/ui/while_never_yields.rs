use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, is_green: Shared<bool>, mut laps: u32) {
    while !env[is_green] {}
    while env.now() < 10.0 {
        laps += 1;
    }
}

fn main() {}
