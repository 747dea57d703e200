use desim_runtime::prelude::*;

macro_rules! twice {
    ($value:expr) => {
        ($value, $value)
    };
}

#[process]
fn car(env: &mut Env) {
    twice!(yield_!(timeout(5.0)));
}

fn main() {}
