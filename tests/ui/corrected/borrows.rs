//! What the messages about borrows and moves advise does compile.
#![deny(warnings)]

use desim_runtime::prelude::*;

struct Part;

struct Job {
    part: Part,
    notes: Vec<String>,
}

#[process]
fn tour(env: &mut Env, legs: Vec<f64>, made: Shared<u32>, job: Job) {
    for leg in legs.clone() {
        yield_!(timeout(leg));
    }
    for number in 0..legs.len() {
        yield_!(timeout(legs[number]));
    }
    for leg in legs {
        yield_!(timeout(leg));
        env[made] += 1;
    }
    let Job { part, notes: _rest } = job;
    drop(part);
    yield_!(timeout(1.0));
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let (made, part, notes) = (env.shared(0), Part, Vec::new());
    env.process(tour(vec![1.0, 2.0], made, Job { part, notes }));
    env.run()?;
    assert_eq!((env.now(), env[made]), (10.0, 2));
    Ok(())
}
