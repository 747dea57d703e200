//! Two pumps draw on one tank. An attendant sends for a tanker when it runs low.
//!
//! It shows a container beside a resource. Times are in seconds, and amounts in litres.

use desim_runtime::prelude::*;

const PUMPS: usize = 2;
const TANK_SIZE: f64 = 200.0;
const REORDER_LEVEL: f64 = 0.25 * TANK_SIZE;
const CAR_TANK_SIZE: u32 = 50;
const LITRES_A_SECOND: f64 = 2.0;
const TANKER_DELAY: f64 = 300.0;
const CLOSING_TIME: f64 = 1800.0;

#[process]
fn car(env: &mut Env, id: u32, pumps: Resource, tank: Container) {
    let litres = f64::from(CAR_TANK_SIZE - env.uniform(5..=25));
    println!("{:5.1} car {id} arrives", env.now());
    with_!(pump = pumps.request(), {
        yield_!(pump);
        yield_!(tank.get(litres));
        yield_!(timeout(litres / LITRES_A_SECOND));
        println!("{:5.1} car {id} leaves with {litres} litres", env.now());
    });
}

#[process]
fn attendant(env: &mut Env, tank: Container) {
    loop {
        if tank.level(env) < REORDER_LEVEL {
            println!("{:5.1} the tanker is sent for", env.now());
            yield_!(env.process(tanker(tank)));
        }
        yield_!(timeout(10.0));
    }
}

#[process]
fn tanker(env: &mut Env, tank: Container) {
    yield_!(timeout(TANKER_DELAY));
    let litres = tank.capacity(env) - tank.level(env);
    tank.put_now(env, litres);
    println!("{:5.1} the tanker delivers {litres} litres", env.now());
}

#[process]
fn road(env: &mut Env, pumps: Resource, tank: Container) {
    for id in 0.. {
        yield_!(timeout(env.uniform(30..=300).into()));
        env.process(car(id, pumps, tank));
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let pumps = Resource::new(&mut env, PUMPS);
    let tank = Container::new(&mut env, TANK_SIZE, TANK_SIZE);
    env.process(attendant(tank));
    env.process(road(pumps, tank));
    env.run_until(CLOSING_TIME)
}
