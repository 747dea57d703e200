//! Two processes take the same two resources in opposite orders. The run ends with an explanation.

use desim_runtime::prelude::*;

#[process]
fn worker(env: &mut Env, first: Resource, pause: f64, second: Resource) {
    with_!(turn = first.request(), {
        yield_!(turn);
        yield_!(timeout(pause));
        with_!(turn = second.request(), {
            yield_!(turn);
        });
    });
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let x = Resource::new(&mut env, 1).named(&mut env, "X");
    let y = Resource::new(&mut env, 1).named(&mut env, "Y");
    env.process(worker(x, 1.0, y)).named(&mut env, "P");
    env.process(worker(y, 2.0, x)).named(&mut env, "Q");
    env.run()
}
