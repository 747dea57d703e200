//! A car wash with two bays, which opens to a queue of four cars.
//!
//! It shows a resource, a process that is a method, and waiting for a process. Times are in
//! minutes.

use desim_runtime::prelude::*;

const BAYS: usize = 2;
const WASH_TIME: f64 = 5.0;
const FIRST_CARS: u32 = 4;
const CLOSING_TIME: f64 = 20.0;

#[derive(Clone, Copy)]
struct CarWash {
    bays: Resource,
    wash_time: f64,
}

impl CarWash {
    #[process]
    fn wash(self, env: &mut Env, id: u32) {
        yield_!(timeout(self.wash_time));
        let removed = env.uniform(50..=99);
        println!("   car {id} loses {removed}% of its dirt");
    }
}

#[process]
fn car(env: &mut Env, id: u32, car_wash: CarWash) {
    println!("{:>2} car {id} arrives", env.now());
    with_!(bay = car_wash.bays.request(), {
        yield_!(bay);
        println!("{:>2} car {id} drives in", env.now());
        yield_!(env.process(car_wash.wash(id)));
        println!("{:>2} car {id} drives off", env.now());
    });
}

#[process]
fn street(env: &mut Env, car_wash: CarWash) {
    for id in 0..FIRST_CARS {
        env.process(car(id, car_wash));
    }
    for id in FIRST_CARS.. {
        yield_!(timeout(env.uniform(5..=9).into()));
        env.process(car(id, car_wash));
    }
}

fn main() -> Result<(), SimError> {
    let mut env = Env::new();
    let car_wash = CarWash {
        bays: Resource::new(&mut env, BAYS),
        wash_time: WASH_TIME,
    };
    env.process(street(car_wash));
    env.run_until(CLOSING_TIME)
}
