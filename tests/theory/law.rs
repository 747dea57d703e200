//! The queue and the inventory of A. M. Law's *Simulation Modeling and Analysis*, sections 1.4
//! and 1.5, give the book's figures when they are fed its random numbers.

#[path = "../../examples/inventory/model.rs"]
mod inventory;
#[path = "../../examples/inventory/lcg.rs"]
mod lcg;

use desim_runtime::prelude::*;
use lcg::Lcg;

#[track_caller]
fn assert_within(tolerance: f64, found: &[f64], expected: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance + 1e-9;
    assert!(found.iter().zip(expected).all(is_close), "{found:?}");
}

#[test]
fn the_generator() {
    let mut random = Lcg::START;
    let first = [
        0.400_527_894_496_917_7,
        0.613_585_412_502_288_8,
        0.433_597_028_255_462_65,
    ];
    assert_eq!(first.map(|_| random.uniform()), first);
}

/// The mean delay, the number in the queue, the utilisation and the time at which the thousandth
/// service starts; and the number of draws.
fn queue(mean_gap: f64) -> ([f64; 4], u32) {
    #[process]
    fn source(env: &mut Env, server: Resource, random: Shared<Lcg>, mean_gap: f64) {
        for number in 1..u32::MAX {
            yield_!(timeout(env[random].exp(mean_gap)));
            env.process(customer(number, server, random));
        }
    }

    #[process]
    fn customer(env: &mut Env, number: u32, server: Resource, random: Shared<Lcg>) {
        with_!(turn = server.request(), {
            yield_!(turn);
            if number == 1_000 {
                env.stop();
            }
            yield_!(timeout(env[random].exp(0.5)));
        });
    }

    let mut env = Env::new();
    let (server, random) = (Resource::new(&mut env, 1), env.shared(Lcg::START));
    env.process(source(server, random, mean_gap));
    env.run().unwrap();
    let read = server.statistics(&env);
    assert_eq!(read.queue.wait.count(), 1_000);
    let (delay, length) = (read.queue.wait.mean(), read.queue.length.mean());
    let figures = [delay, length, read.utilisation, Some(env.now())];
    (figures.map(Option::unwrap), env[random].draws)
}

#[test]
fn the_queue() {
    let (found, draws) = queue(1.0);
    assert_within(0.0005, &found, &[0.430, 0.418, 0.460, 1027.915]);
    assert_within(
        1e-6,
        &found,
        &[0.429_991, 0.418_313, 0.460_046, 1_027.915_049],
    );
    assert_eq!(draws, 2001);
}

#[test]
fn the_queue_under_heavy_load() {
    let (found, draws) = queue(0.505);
    assert_within(0.0005, &found, &[17.404, 34.831, 0.997]);
    assert_within(
        1e-6,
        &found,
        &[17.403_673, 34.831_091, 0.996_984, 504.064_839],
    );
    assert_eq!(draws, 2027);
}

#[test]
fn the_inventory() {
    let table = [
        ([126.61, 99.26, 9.25, 18.10], 2507),
        ([122.74, 90.52, 17.39, 14.83], 4977),
        ([123.86, 87.36, 26.24, 10.26], 7487),
        ([125.32, 81.37, 36.00, 7.95], 9897),
        ([126.37, 98.43, 25.99, 1.95], 12388),
        ([125.46, 88.40, 35.92, 1.14], 14843),
        ([132.34, 84.62, 46.42, 1.30], 17271),
        ([150.02, 105.69, 44.02, 0.31], 19887),
        ([143.20, 89.05, 53.91, 0.24], 22298),
    ];
    let mut random = Lcg::START;
    for (policy, (costs, draws)) in inventory::POLICIES.into_iter().zip(table) {
        assert_within(
            0.005,
            &inventory::costs(policy, &mut random).unwrap(),
            &costs,
        );
        assert_eq!(random.draws, draws);
    }
}
