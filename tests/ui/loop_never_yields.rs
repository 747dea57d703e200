use desim_runtime::prelude::*;

#[process]
fn clock(env: &mut Env) {
    loop {
        println!("{}", env.now());
    }
}

fn main() {}
