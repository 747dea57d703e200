use desim_runtime::prelude::*;

#[process]
fn customer(env: &mut Env, name: &str, counter: &Resource) {
    yield_!(counter.request());
    println!("{name}");
}

fn main() {
    let mut env = Env::new();
    let counter = Resource::new(&mut env, 1);
    env.process(customer("Ada", &counter));
}
