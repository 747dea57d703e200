use desim_runtime::prelude::*;

#[process]
fn count(env: &mut Env) {
    let mut total = 0;
    let mut add = || total += 1;
    yield_!(timeout(1.0));
    add();
}

fn main() {}
