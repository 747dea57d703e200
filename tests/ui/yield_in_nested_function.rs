use desim_runtime::prelude::*;

#[process]
fn car(env: &mut Env) {
    fn park() {
        yield_!(timeout(5.0));
    }
    park();
}

fn main() {}
