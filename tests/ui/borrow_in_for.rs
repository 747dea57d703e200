use desim_runtime::prelude::*;

#[process]
fn tour(env: &mut Env, legs: Vec<f64>) {
    for leg in &legs {
        yield_!(timeout(*leg));
    }
}

fn main() {}
