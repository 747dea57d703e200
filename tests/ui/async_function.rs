use desim_runtime::prelude::*;

#[process]
async fn car(env: &mut Env) {
    yield_!(timeout(1.0));
}

fn main() {
    Env::new().process(car());
}
