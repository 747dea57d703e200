use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env, text: String) {
    let delay: f64 = text.parse()?;
    yield_!(timeout(delay));
}

fn main() {}
