use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, fuel: Option<f64>) {
    match fuel {
        Some(fuel) => yield_!(timeout(fuel)),
    }
}

fn main() {}
