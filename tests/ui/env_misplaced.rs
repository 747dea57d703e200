use desim_runtime::prelude::*;

#[process]
fn car(delay: f64, env: &mut Env) {
    yield_!(timeout(delay));
}

fn main() {
    Env::new().process(car(1.0));
}
