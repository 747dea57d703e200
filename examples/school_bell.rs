//! Pupils wait for the bell, which rings every 45 minutes.
//!
//! An event happens only once, so the bell puts a new one in the shared slot after each ring.

use desim_runtime::prelude::*;

const LESSON: f64 = 45.0;

#[process]
fn pupil(env: &mut Env, name: &'static str, lesson_end: Shared<Event>) {
    loop {
        yield_!(env[lesson_end]);
        println!("{:>3} {name} cheers", env.now());
    }
}

#[process]
fn bell(env: &mut Env, lesson_end: Shared<Event>) {
    loop {
        yield_!(timeout(LESSON));
        env[lesson_end].succeed(env, ());
        env[lesson_end] = env.event();
        println!("{:>3} the bell rings", env.now());
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let first_end = env.event();
    let lesson_end = env.shared(first_end);
    for name in ["Ada", "Ben", "Cem"] {
        env.process(pupil(name, lesson_end));
    }
    env.process(bell(lesson_end));
    env.run_until(200.0)
}
