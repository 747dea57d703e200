use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, counter: Resource) {
    let request = counter.request();
    yield_!(request);
    counter.release(request);
    request.release(env);
}

fn main() {}
