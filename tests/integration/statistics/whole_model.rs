//! What holds of all statistics at once, in a model that has every kind and many ties.

use desim_runtime::prelude::*;
use desim_runtime::stats::{Kind, Summary};

/// What the customers themselves saw at the desk.
#[derive(Clone, Default)]
struct Seen {
    served: Summary,
    abandoned: Summary,
    balked: u64,
}

#[derive(Clone, Copy)]
struct Shop {
    desk: Resource,
    shelf: Store<u8>,
    tank: Container,
    inside: Zone,
    prices: Tally,
    cash: Level,
    sales: Counter,
    seen: Shared<Seen>,
}

fn whole_time(env: &mut Env, most: u8) -> f64 {
    f64::from(env.uniform(0..=most))
}

#[process]
fn customer(env: &mut Env, shop: Shop) {
    let (arrived, visit) = (env.now(), shop.inside.enter(env));
    with_!(turn = shop.desk.request().priority(env.uniform(0..3_u8)), {
        let (served, _) = yield_!(turn | timeout(whole_time(env, 4)));
        let waited = env.now() - arrived;
        match served {
            Some(()) => env[shop.seen].served.record(waited),
            None if waited > 0.0 => env[shop.seen].abandoned.record(waited),
            None => env[shop.seen].balked += 1,
        }
        if served.is_some() {
            yield_!(timeout(whole_time(env, 5)));
        }
    });
    if env.chance(0.5) {
        yield_!(shop.shelf.put(1) | shop.tank.get(0.7) | timeout(2.0));
    } else {
        yield_!(shop.shelf.get() & shop.tank.put(0.3) | timeout(3.0));
    }
    let price = env.normal(1.0, 2.0);
    shop.prices.record(env, price);
    shop.cash.add(env, price);
    shop.sales.increment(env);
    visit.leave(env);
}

#[process]
fn door(env: &mut Env, shop: Shop) {
    loop {
        env.process(customer(shop));
        yield_!(timeout(env.choose(&[0.0, 1.0, 1.0, 1.0, 1.0, 2.0])));
    }
}

fn with_all<T: Observed + Charted>(env: &mut Env, monitor: T) -> T {
    monitor.with_histogram(env, 0.0..5.0, 10);
    monitor.with_quantiles(env, &[0.5, 0.9]);
    monitor.with_series(env, 1.0)
}

fn open() -> (Env, Shop) {
    let mut model = Env::new();
    let env = &mut model;
    let shop = Shop {
        desk: Resource::priority(env, 2),
        shelf: Store::new(env).with_capacity(env, 2),
        tank: Container::new(env, 2.0, 1.0),
        inside: env.zone("inside"),
        prices: env.tally("price"),
        cash: env.level("cash").with_series(env, 1.0),
        sales: env.counter("sales").with_series(env, 1.0),
        seen: env.shared(Seen::default()),
    };
    with_all(env, shop.desk);
    with_all(env, shop.shelf);
    with_all(env, shop.tank);
    with_all(env, shop.inside);
    with_all(env, shop.prices);
    env.process(door(shop));
    (model, shop)
}

fn figures_at(env: &mut Env, time: f64) -> Figures {
    env.run_until(time).unwrap();
    env.figures()
}

#[track_caller]
fn assert_close(a: f64, b: f64) {
    assert!(a > 0.0 && (a - b).abs() < 1e-9 * a, "{a} is not {b}");
}

#[test]
fn they_agree_with_what_the_customers_saw() {
    let (mut env, shop) = open();
    env.run_until(3_000.5).unwrap();
    let (queue, seen) = (shop.desk.statistics(&env).queue, &env[shop.seen]);
    for (ours, theirs) in [
        (*queue.wait, seen.served),
        (queue.abandoned, seen.abandoned),
    ] {
        assert_eq!((ours.count(), ours.max()), (theirs.count(), theirs.max()));
        assert_close(ours.mean().unwrap(), theirs.mean().unwrap());
        assert_close(ours.sd().unwrap(), theirs.sd().unwrap());
    }
    assert_close(queue.balked as f64, seen.balked as f64);
}

#[test]
fn the_area_under_each_line_is_the_sum_of_its_waits() {
    let (mut env, shop) = open();
    env.run_until(3_000.5).unwrap();
    let desk = shop.desk.statistics(&env);
    assert_eq!(desk.queue.wait.count(), desk.finished + desk.in_service);
    let (shelf, tank) = (shop.shelf.statistics(&env), shop.tank.statistics(&env));
    for line in [desk.queue, shelf.gets, shelf.puts, tank.gets, tank.puts] {
        let waits = line.wait.sum() + line.abandoned.sum() + line.waiting.sum();
        assert_close(line.length.area(), waits);
    }
}

#[test]
fn reading_stepping_and_forking_change_nothing() {
    let undisturbed = figures_at(&mut open().0, 1_200.0);
    let (mut env, shop) = open();
    for third in 1..150 {
        figures_at(&mut env, f64::from(third) / 3.0);
        let _ = (shop.desk.statistics(&env), shop.cash.statistics(&env));
    }
    while env.now() < 80.0 {
        env.step().unwrap();
        let _ = env.figures();
        env = env.fork().unwrap();
    }
    let mut fork = env.fork().unwrap();
    assert_eq!(figures_at(&mut fork, 1_200.0), undisturbed);
    fork.reset_statistics();
    assert_eq!(figures_at(&mut env, 1_200.0), undisturbed);
}

#[test]
fn a_warm_up_resets_everything_and_leaves_the_model_alone() {
    let (mut env, _) = open();
    let before = figures_at(&mut env, 2_500.0);
    env.reset_statistics();
    let after = env.figures();
    assert_eq!(after.measures.len(), before.measures.len());
    for measure in &after.measures {
        let expected = match measure.kind {
            Kind::Count => Some(0.0),
            Kind::Present | Kind::SoFar => before[&measure.name],
            _ => None,
        };
        assert_eq!(measure.value, expected, "{}", measure.name);
    }
    assert_eq!((after.histograms.len(), after.series.len()), (5, 12));
    assert!(after.histograms.iter().all(|it| it.1.count() == 0));
    for (_, series) in figures_at(&mut env, 2_510.0).series {
        assert_eq!(
            (series.start, series.step, series.bins.len()),
            (2_500.0, 1.0, 10)
        );
    }
}

#[test]
fn recording_and_resetting_allocate_nothing() {
    let (mut env, shop) = open();
    env.run_until(30_000.0).unwrap();
    let used = allocation_counter::measure(|| {
        env.reset_statistics();
        env.run_until(35_000.0).unwrap();
    });
    assert!(shop.sales.get(&env) > 4_000);
    assert_eq!(used.count_total, 0);
}

#[test]
fn a_monitor_allocates_nothing_from_its_first_value_even_in_a_fork() {
    let mut env = Env::new();
    let tally = env.tally("size");
    with_all(&mut env, tally);
    let mut fork = env.fork().unwrap();
    fork.run_until(1e6).unwrap();
    let used = allocation_counter::measure(|| {
        for power in -200..200 {
            fork.tally("size").record(&mut fork, (-3.0_f64).powi(power));
        }
    });
    assert_eq!(
        (used.count_total, tally.statistics(&fork).count()),
        (0, 400)
    );
}
