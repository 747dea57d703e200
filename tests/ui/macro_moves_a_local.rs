use desim_runtime::prelude::*;

macro_rules! discard {
    ($value:expr) => {
        drop($value)
    };
}

#[process]
fn work(env: &mut Env, job: String) {
    discard!(job);
    yield_!(timeout(1.0));
}

fn main() {}
