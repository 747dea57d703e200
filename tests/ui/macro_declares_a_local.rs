use desim_runtime::prelude::*;

macro_rules! trace {
    ($name:expr) => {
        let _span = String::from($name);
    };
}

#[process]
fn work(env: &mut Env) {
    trace!("work");
    yield_!(timeout(1.0));
}

fn main() {}
