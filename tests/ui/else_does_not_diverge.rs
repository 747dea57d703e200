use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, fuel: Option<f64>) {
    let Some(fuel) = fuel else {
        yield_!(timeout(1.0));
    };
    yield_!(timeout(fuel));
}

fn main() {}
