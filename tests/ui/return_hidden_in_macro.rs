use desim_runtime::prelude::*;

macro_rules! give_up_if {
    ($condition:expr) => {
        if $condition {
            return 0;
        }
    };
}

#[process]
fn car(env: &mut Env) -> u32 {
    yield_!(timeout(1.0));
    give_up_if!(env.now() > 5.0);
    1
}

fn main() {}
