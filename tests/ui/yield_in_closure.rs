use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    (0..3).for_each(|_| yield_!(timeout(1.0)));
}

fn main() {
    Env::new().process(car());
}
