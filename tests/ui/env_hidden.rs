use desim_runtime::prelude::*;

#[process]
fn outer(env: &mut Env) {
    let mut inner = Env::new();
    let env = &mut inner;
    yield_!(timeout(1.0));
}

fn main() {}
