use desim_runtime::prelude::*;

#[process]
fn car(delay: f64) {
    yield_!(timeout(delay));
    println!("{}", env.now());
}

fn main() {
    Env::new().process(car(1.0));
}
