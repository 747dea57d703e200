//! The model's own tallies, levels, counters, zones and computed measures.

use desim_runtime::prelude::*;
use desim_runtime::stats::Series;

use super::{assert_figures, series};

#[test]
fn a_level_weighs_each_value_by_how_long_it_lasted() {
    let mut env = Env::new();
    let stock = env.level("stock").with_series(&mut env, 4.0);
    for (time, value) in [(0.0, 6.0), (1.0, 99.0), (1.0, -2.0), (6.0, 4.0)] {
        env.run_until(time).unwrap();
        stock.set(&mut env, value);
    }
    env.run_until(10.0).unwrap();
    assert_figures(
        &env,
        &[("stock", 1.2), ("stock_min", -2.0), ("stock_max", 6.0)],
    );
    assert_eq!(series(&env, "stock"), [Some(0.0), Some(1.0), Some(4.0)]);

    let mut both = stock.statistics(&env);
    env.reset_statistics();
    env.run_until(14.0).unwrap();
    assert_figures(&env, &[("stock", 4.0), ("stock_min", 4.0)]);
    both.merge(&stock.statistics(&env));
    assert_eq!((both.mean(), both.min()), (Some(2.0), Some(-2.0)));
}

#[test]
fn the_series_of_a_tally_has_gaps_and_that_of_a_counter_is_a_rate() {
    let mut env = Env::new();
    let sizes = env.tally("size").with_series(&mut env, 2.0);
    let orders = env.counter("orders").with_series(&mut env, 2.0);
    for (time, size) in [(0.0, 1.0), (1.0, 4.0), (4.0, 7.0)] {
        env.run_until(time).unwrap();
        sizes.record(&mut env, size);
        orders.increment(&mut env);
    }
    env.run_until(8.0).unwrap();
    assert_figures(&env, &[("size", 4.0), ("size_count", 3.0), ("orders", 3.0)]);
    assert_eq!(series(&env, "size"), [Some(2.5), None, Some(7.0), None]);
    assert_eq!(series(&env, "orders"), [1.0, 0.0, 0.5, 0.0].map(Some));
}

#[test]
fn a_series_stays_bounded_and_covers_the_whole_run() {
    let mut env = Env::new();
    let clock = env.level("clock").with_series(&mut env, 1.0);
    let mut charts = Vec::new();
    for time in 1..=8_000 {
        env.run_until(f64::from(time)).unwrap();
        clock.add(&mut env, 1.0);
        if [1_000, 1_001, 8_000].contains(&time) {
            charts.push(env.figures().series.remove(0).1);
        }
    }
    let shapes: Vec<_> = charts.iter().map(|it| (it.step, it.bins.len())).collect();
    assert_eq!(
        shapes,
        [(1.0, Series::MAX_POINTS), (2.0, 501), (8.0, 1_000)]
    );
    assert!(
        charts[2]
            .points()
            .all(|(time, mean)| mean == Some(time + 3.5))
    );

    let mut merged = charts[0].clone();
    merged.merge(&charts[2]).unwrap();
    assert!(merged.points().eq(charts[2].points()));
    assert_eq!((merged.bins[0].1, merged.bins[999].1), (16.0, 8.0));
    charts[1].step = 3.0;
    assert!(merged.merge(&charts[1]).is_err());
}

#[test]
fn a_zone_shows_who_is_still_inside() {
    #[process]
    fn guest(env: &mut Env, inn: Zone, arrival: f64, stay: f64) {
        yield_!(until(arrival));
        let visit = inn.enter(env);
        yield_!(timeout(stay));
        visit.leave(env);
    }

    let mut env = Env::new();
    let inn = env.zone("inn");
    for (arrival, stay) in [(0.0, 1.0), (1.0, 5.0), (2.0, 50.0), (8.0, 50.0)] {
        env.process(guest(inn, arrival, stay));
    }
    env.run_until(5.0).unwrap();
    env.reset_statistics();
    env.run_until(10.0).unwrap();
    let expected = [
        ("inn_time", 5.0),
        ("inn_finished", 1.0),
        ("inn_unfinished_now", 2.0),
        ("inn_time_so_far", 5.0),
        ("inn_population", 1.6),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn a_zone_tells_short_stays_on_a_late_clock() {
    let mut env = Env::new().starting_at(1e15);
    let inn = env.zone("inn");
    let mut visits = std::collections::VecDeque::new();
    for tick in 1..=3_000 {
        env.run_until(1e15 + f64::from(tick) / 8.0).unwrap();
        visits.push_back(inn.enter(&mut env));
        if visits.len() > 1_001 {
            visits.pop_front().unwrap().leave(&mut env);
        }
    }
    assert_figures(&env, &[("inn_time", 125.125), ("inn_time_so_far", 62.5)]);
}

#[test]
fn a_level_averages_huge_tiny_and_close_values() {
    for (low, high) in [(-1e308, 1.5e308), (1e-320, 3e-320), (1e15, 1e15 + 0.25)] {
        let mut env = Env::new();
        let level = env.level("level");
        for time in 1..=2_048 {
            level.set(&mut env, if time % 2 == 0 { low } else { high });
            env.run_until(f64::from(time) / 64.0).unwrap();
        }
        let error = env.figures()["level"].unwrap() - f64::midpoint(low, high);
        assert!(error.abs() <= 1e-12 * (high / 2.0 - low / 2.0), "{error:e}");
    }
}

#[test]
fn a_computed_measure_can_read_the_others_and_may_be_undefined() {
    let mut env = Env::new();
    let (good, all) = (env.counter("good"), env.counter("all"));
    env.measure("yield", |env| {
        let figures = env.figures();
        Some(figures["good"]? / figures["all"]?)
    });
    assert_eq!(env.figures()["yield"], None);
    good.add(&mut env, 3);
    all.add(&mut env, 4);
    assert_eq!(env.figures()["yield"], Some(0.75));
}

#[test]
fn figures_print_as_a_table() {
    let mut env = Env::new();
    env.tally("size");
    env.counter("orders").add(&mut env, 12);
    env.measure("third", |_| 1.0 / 3.0);
    let rows = [
        "size       undefined",
        "orders            12",
        "third         0.3333",
    ];
    assert!(env.figures().to_string().lines().eq(rows));
    assert!(format!("{:#}", env.figures()).contains("size_count"));
}

#[test]
fn a_mistake_is_refused_at_the_models_line() {
    #[process]
    fn mistake(env: &mut Env, make: fn(&mut Env)) {
        yield_!(timeout(1.0));
        make(env);
    }

    #[track_caller]
    fn check(words: &str, make: fn(&mut Env)) {
        let mut env = Env::new();
        env.tally("used").record(&mut env, 1.0);
        env.level("stock");
        env.zone("inn");
        env.counter("orders").add(&mut env, u64::MAX);
        env.process(mistake(make));
        let error = env.run().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(error.location().0, file!(), "{error}");
    }

    check("cannot record NaN in `new`", |env| {
        env.tally("new").record(env, f64::NAN);
    });
    check("cannot record inf in `stock`", |env| {
        env.level("stock").add(env, f64::INFINITY);
    });
    check("in `orders`: a count has 64 bits", |env| {
        env.counter("orders").increment(env);
    });
    check("needs a name", |env| _ = env.tally(" "));
    check("a tally has that name", |env| env.measure("used", |_| 1.0));
    check("ask for it during set-up", |env| _ = env.level("debt"));
    check("rising range", |env| {
        env.tally("new").with_histogram(env, 1.0..1.0, 5);
    });
    check("from 1 to 100000 bins", |env| {
        env.tally("new").with_histogram(env, 0.0..1.0, usize::MAX);
    });
    check("would be missing", |env| {
        env.tally("used").with_histogram(env, 0.0..1.0, 5);
    });
    check("would be missing", |env| {
        env.tally("used").with_quantiles(env, &[0.5]);
    });
    check("such as 0.95", |env| {
        env.tally("new").with_quantiles(env, &[95.0]);
    });
    check("step above 0, not 0", |env| {
        env.tally("new").with_series(env, 0.0);
    });
    check("has left already", |env| {
        let visit = env.zone("inn").enter(env);
        visit.leave(env);
        visit.leave(env);
    });
}

#[test]
fn states_share_out_the_time_since_a_reset_and_can_be_minor() {
    let mut env = Env::new();
    let pump = env.states("pump", &["idle", "running"]);
    env.exclude_from_headlines("pump");
    assert_eq!(env.figures()["pump_idle"], None);
    env.call_after(3.0, move |env| pump.set(env, "running"));
    env.run_until(2.0).unwrap();
    env.reset_statistics();
    env.run_until(6.0).unwrap();
    let figures = env.figures();
    assert_eq!(
        [figures["pump_idle"], figures["pump_running"]],
        [Some(0.25), Some(0.75)]
    );
    assert_eq!(figures.to_string(), "");
    env.call_after(1.0, move |env| pump.set(env, "off"));
    assert!(
        env.run()
            .unwrap_err()
            .to_string()
            .contains("`pump` has no state `off`")
    );
}

#[test]
fn a_counter_can_come_late_and_every_record_prints() {
    let (mut env, server) = super::one_server(3.0, &[0.0, 1.0]);
    let pump = env.states("pump", &["idle", "on"]);
    env.call_after(3.0, |env| env.counter("faults").add(env, 2));
    env.run_until(2.0).unwrap();
    env.reset_statistics();
    env.run_until(10.0).unwrap();
    let faults = env.counter("faults").statistics(&env);
    assert_eq!(faults.to_string(), "count: 2\nrate: 0.25\n");
    assert_eq!(pump.statistics(&env).to_string(), "idle: 8\non: 0\n");
    let printed = format!("{:.1}", server.statistics(&env));
    for line in [
        "queue.wait: count 1, sum 2.0, mean 2.0",
        "\nutilisation: 0.5\n",
    ] {
        assert!(printed.contains(line), "{printed}");
    }
}
