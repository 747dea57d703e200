//! A bank with one counter, whose customers leave if they have to wait too long.
//!
//! It shows a resource, and a race between a request and a timeout. Times are in minutes.

use desim_runtime::prelude::*;

const CUSTOMERS: u32 = 6;
const MEAN_GAP: f64 = 10.0;
const MEAN_SERVICE: f64 = 12.0;
const PATIENCE: std::ops::Range<f64> = 1.0..3.0;

#[process]
fn door(env: &mut Env, counter: Resource) {
    for id in 1..=CUSTOMERS {
        env.process(customer(id, counter));
        yield_!(timeout(env.exp(MEAN_GAP)));
    }
}

#[process]
fn customer(env: &mut Env, id: u32, counter: Resource) {
    let arrived = env.now();
    println!("{arrived:5.1}  customer {id} arrives");
    with_!(turn = counter.request(), {
        let (served, _) = yield_!(turn | timeout(env.uniform(PATIENCE)));
        let (now, waited) = (env.now(), env.now() - arrived);
        if served.is_some() {
            println!("{now:5.1}  customer {id} is served after {waited:.1} min");
            yield_!(timeout(env.exp(MEAN_SERVICE)));
            println!("{:5.1}  customer {id} is done", env.now());
        } else {
            println!("{now:5.1}  customer {id} gives up after {waited:.1} min");
        }
    });
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new().with_seed(10);
    let counter = Resource::new(&mut env, 1);
    env.process(door(counter));
    env.run()
}
