use desim_runtime::prelude::*;

enum Tank {
    Empty,
    Holds(f64),
}

#[process]
fn car(env: &mut Env, tank: Tank) {
    match tank {
        Tank::Holds(fuel) => yield_!(timeout(fuel)),
    }
}

fn main() {}
