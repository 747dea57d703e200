use desim_runtime::prelude::*;

#[generator]
fn count() {
    yield_!(1);
}

fn main() {}
