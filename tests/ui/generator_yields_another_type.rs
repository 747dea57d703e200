use desim_runtime::prelude::*;

#[generator(yield = u32)]
fn count() {
    yield_!("one");
}

fn main() {}
