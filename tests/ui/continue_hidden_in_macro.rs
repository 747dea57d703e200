use desim_runtime::prelude::*;

macro_rules! skip_if {
    ($condition:expr) => {
        if $condition {
            continue;
        }
    };
}

#[process]
fn car(env: &mut Env) {
    for trip in 0..3 {
        skip_if!(trip == 1);
        yield_!(timeout(1.0));
    }
}

fn main() {}
