use desim_runtime::prelude::*;

struct Light {
    passed: u32,
}

#[process]
fn car(env: &mut Env, light: Shared<Light>, waits: Shared<Vec<f64>>) {
    yield_!(light.wait_until(|it| it.passed > 0));
    light.passed += 1;
    waits.push(env.now());
}

fn main() {}
