use desim_runtime::prelude::*;

fn car(env: &mut Env) {
    yield_!(timeout(5.0));
    println!("{}", env.now());
}

fn main() {}
