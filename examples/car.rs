//! An electric car charges and drives in turn, and its driver cuts the first charge short.
//!
//! It shows waiting for another process, and interrupts.

use desim_runtime::prelude::*;

#[process]
fn charge(env: &mut Env, hours: f64) {
    yield_!(timeout(hours));
}

#[process]
fn car(env: &mut Env) {
    loop {
        println!("{:>2} plugged in", env.now());
        if yield_!(env.process(charge(5.0)).interruptible()).is_err() {
            println!("{:>2} unplugged early", env.now());
        }
        println!("{:>2} on the road", env.now());
        yield_!(timeout(2.0));
    }
}

#[process]
fn driver(env: &mut Env, car: ProcessHandle) {
    yield_!(timeout(3.0));
    car.interrupt(env);
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let car = env.process(car());
    env.process(driver(car));
    env.run_until(15.0)
}
