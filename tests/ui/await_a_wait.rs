use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    loop {
        timeout(1.0).await;
    }
}

fn main() {}
