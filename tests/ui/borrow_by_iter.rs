use desim_runtime::prelude::*;

#[process]
fn tour(env: &mut Env, legs: Vec<f64>) {
    for (number, leg) in legs.iter().enumerate() {
        yield_!(timeout(*leg));
        println!("leg {number} is done");
    }
}

fn main() {}
