use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    let speed;
    if env.now() > 1.0 {
        speed = 2.0;
    }
    yield_!(timeout(1.0));
    println!("{speed}");
}

fn main() {}
