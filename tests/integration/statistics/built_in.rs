//! What resources, stores and containers record about themselves.

use desim_runtime::prelude::*;

use super::{assert_figures, job, one_server, series};
use crate::journal::interrupt_after;

#[test]
fn the_unfinished_are_shown_beside_the_finished() {
    let (mut env, _) = one_server(4.0, &[0.0, 1.0, 2.0]);
    env.run_until(6.0).unwrap();
    let expected = [
        ("server_finished", 1.0),
        ("server_in_service_now", 1.0),
        ("server_waiting_now", 1.0),
        ("server_wait_so_far", 4.0),
        ("server_wait", 1.5),
        ("server_queue_length", 7.0 / 6.0),
    ];
    assert_figures(&env, &expected);
    let figures = env.figures();
    for (name, _) in expected {
        let is_headline = figures.find(name).unwrap().is_headline;
        assert_eq!(is_headline, name != "server_in_service_now", "{name}");
    }
    assert_figures(
        &env,
        &[("server_wait_max", 3.0), ("server_queue_length_max", 2.0)],
    );
}

#[test]
fn nothing_that_is_due_at_the_end_is_counted() {
    let (mut env, server) = one_server(2.0, &[2.0, 4.0, 6.0, 8.0, 10.0, 12.0]);
    env.run_until(10.0).unwrap();
    let read = server.statistics(&env);
    assert_eq!((env.now(), read.utilisation), (10.0, Some(0.8)));
    assert_eq!(
        (read.queue.requests(), read.finished, read.in_service),
        (4, 3, 1)
    );
    // Each came in the instant that the one before it left, and so was in the line for no time.
    assert_eq!(
        (read.queue.at_once, read.queue.length.max()),
        (4, Some(0.0))
    );
}

#[test]
fn a_wait_that_spans_the_warm_up_counts_in_full() {
    let (mut env, _) = one_server(6.0, &[0.0, 2.0, 13.0]);
    env.run_until(5.0).unwrap();
    env.reset_statistics();
    env.run_until(20.0).unwrap();
    let expected = [
        ("server_utilisation", 13.0 / 15.0),
        ("server_queue_length", 1.0 / 15.0),
        ("server_wait", 2.0),
        ("server_served", 2.0),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn a_figure_with_no_data_is_undefined() {
    let (mut env, _) = one_server(1.0, &[]);
    for name in [
        "server_utilisation",
        "server_queue_length",
        "server_queue_length_max",
    ] {
        assert_eq!(env.figures()[name], None);
    }
    env.run_until(5.0).unwrap();
    for name in [
        "server_wait",
        "server_wait_max",
        "server_abandoned_wait",
        "server_wait_so_far",
    ] {
        assert_eq!(env.figures()[name], None);
    }
    assert_figures(&env, &[("server_utilisation", 0.0), ("server_served", 0.0)]);
}

#[test]
fn time_counts_from_the_start_time() {
    let mut env = Env::new().starting_at(-8.0);
    let server = Resource::new(&mut env, 2);
    env.process(job(server, -6.0, 4.0));
    env.run_until(0.0).unwrap();
    assert_eq!(server.statistics(&env).utilisation, Some(0.25));
    assert_eq!(
        env.starting_at(1.0).run().unwrap_err().kind(),
        ErrorKind::BadTime
    );
}

#[test]
fn a_server_that_is_never_idle_is_not_used_more_than_fully() {
    let (mut env, server) = one_server(0.1, &[0.0; 1_000]);
    for tenth in 1..900 {
        env.run_until(f64::from(tenth) * 0.107).unwrap();
        assert_eq!(server.statistics(&env).utilisation, Some(1.0));
    }
}

#[process]
fn impatient(env: &mut Env, server: Resource, arrival: f64, patience: f64) -> bool {
    yield_!(until(arrival));
    with_!(turn = server.request(), {
        yield_!(turn | timeout(patience)).0.is_some()
    })
}

#[test]
fn served_abandoned_and_balked_are_kept_apart() {
    let (mut env, server) = one_server(10.0, &[0.0]);
    env.process(impatient(server, 1.0, 3.0));
    env.process(impatient(server, 2.0, 0.0));
    env.process(impatient(server, 2.0, 9.0));
    let called_away = env.process(job(server, 3.0, 1.0)).defuse(&mut env);
    interrupt_after(&mut env, 8.0, called_away);
    env.call_after(9.0, move |env| server.balk(env));
    env.run_until(10.5).unwrap();
    let expected = [
        ("server_served", 2.0),
        ("server_wait", 4.0),
        ("server_abandoned", 2.0),
        ("server_abandoned_wait", 4.0),
        ("server_balked", 2.0),
        ("server_queue_length", 16.0 / 10.5),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn one_who_gives_up_in_the_instant_of_its_grant_was_not_served() {
    let (mut env, server) = one_server(5.0, &[0.0]);
    server.with_histogram(&mut env, 0.0..10.0, 2);
    let late = env.process(impatient(server, 1.0, 4.0));
    assert!(!env.run_until(late).unwrap());
    let read = server.statistics(&env);
    assert_eq!((read.queue.wait.max(), read.finished), (Some(0.0), 1));
    assert_eq!(read.queue.wait.histogram().unwrap().count(), 1);
    assert_eq!(read.queue.abandoned.mean(), Some(4.0));
}

#[test]
fn an_eviction_is_no_finish() {
    #[process]
    fn urgent(env: &mut Env, server: Resource) {
        yield_!(timeout(4.0));
        with_!(turn = server.request().priority(-1), {
            yield_!(turn);
            yield_!(timeout(3.0));
        });
    }

    let mut env = Env::new();
    let server = Resource::preemptive(&mut env, 1);
    env.process(job(server, 0.0, 10.0)).defuse(&mut env);
    env.process(urgent(server));
    env.run_until(10.0).unwrap();
    let read = server.statistics(&env);
    assert_eq!((read.evicted, read.finished, read.queue.at_once), (1, 1, 2));
    assert_eq!(
        (read.utilisation, read.queue.abandoned.count()),
        (Some(0.7), 0)
    );
}

#[process]
fn attempt<W: Yield + Clone + Send + 'static>(env: &mut Env, time: f64, wait: W) {
    yield_!(until(time));
    let _ = yield_!(wait);
}

#[test]
fn a_store_records_both_lines_and_its_level() {
    let mut env = Env::new();
    let shelf = Store::new(&mut env)
        .with_capacity(&mut env, 2)
        .named(&mut env, "shelf");
    shelf.put_now(&mut env, ());
    env.process(attempt(1.0, shelf.put(())));
    env.process(attempt(2.0, shelf.put(())));
    env.process(attempt(2.0, shelf.put(()) | timeout(1.0)));
    env.call_after(3.5, move |env| assert!(shelf.try_put(env, ()).is_err()));
    for time in [4.0, 5.0, 6.0, 7.0] {
        env.process(attempt(time, shelf.get()));
    }
    env.run_until(10.0).unwrap();
    let expected = [
        ("shelf_level", 1.0),
        ("shelf_level_max", 2.0),
        ("shelf_level_now", 0.0),
        ("shelf_utilisation", 0.5),
        ("shelf_put_served", 2.0),
        ("shelf_put_wait", 1.0),
        ("shelf_put_abandoned_wait", 1.0),
        ("shelf_put_balked", 1.0),
        ("shelf_put_queue_length", 0.3),
        ("shelf_get_served", 3.0),
        ("shelf_get_wait", 0.0),
        ("shelf_get_waiting_now", 1.0),
        ("shelf_get_wait_so_far", 3.0),
    ];
    assert_figures(&env, &expected);
}

#[test]
fn a_container_records_its_level_and_what_goes_back() {
    let mut env = Env::new();
    let tank = Container::new(&mut env, 100, 50).with_series(&mut env, 5.0);
    let called_away = env
        .process(attempt(2.0, tank.get(30) & timeout(9.0)))
        .defuse(&mut env);
    interrupt_after(&mut env, 4.0, called_away);
    env.process(attempt(5.0, tank.get(80)));
    env.process(attempt(8.0, tank.put(40)));
    env.run_until(10.0).unwrap();
    let read = tank.statistics(&env);
    assert_eq!(
        (read.level.mean(), read.utilisation),
        (Some(36.0), Some(0.36))
    );
    // The 90 was there for no time.
    assert_eq!(
        (read.level.min(), read.level.max()),
        (Some(10.0), Some(50.0))
    );
    assert_eq!((read.gets.wait.max(), read.puts.at_once), (Some(3.0), 1));
    assert_eq!(series(&env, "container_1_level"), [Some(38.0), Some(34.0)]);
}

#[test]
fn with_no_limit_there_is_no_utilisation() {
    let mut env = Env::new();
    let (heap, pile) = (
        Container::unbounded(&mut env, 5_u8),
        Store::<u8>::new(&mut env),
    );
    env.run_until(1.0).unwrap();
    assert_eq!(heap.statistics(&env).utilisation, None);
    assert_eq!(pile.statistics(&env).utilisation, None);
}

#[test]
fn a_resource_keeps_a_histogram_quantiles_and_series_on_request() {
    let (mut env, server) = one_server(4.0, &[0.0, 1.0, 2.0]);
    let plain = env.figures();
    assert!(plain.series.is_empty() && plain.histograms.is_empty());
    server.with_histogram(&mut env, 0.0..6.0, 2);
    server.with_quantiles(&mut env, &[0.5]);
    server.with_series(&mut env, 8.0);
    env.run_until(16.0).unwrap();
    let (name, histogram) = &env.figures().histograms[0];
    assert_eq!(
        (&**name, &*histogram.counts, histogram.above),
        ("server_wait", &[1, 1][..], 1)
    );
    assert_figures(&env, &[("server_wait_p50", 3.0)]);
    assert_eq!(series(&env, "server_utilisation"), [Some(1.0), Some(0.5)]);
    assert_eq!(
        series(&env, "server_queue_length"),
        [Some(1.125), Some(0.0)]
    );
}

#[test]
fn those_who_wait_now_are_no_headline_if_they_hardly_matter() {
    // In each pair, the second waits for 1.
    let arrivals: Vec<_> = (0..30).flat_map(|it| [f64::from(it) * 3.0; 2]).collect();
    let (mut env, _) = one_server(1.0, &arrivals);
    for (time, is_headline) in [(27.5, true), (33.5, false)] {
        env.run_until(time).unwrap();
        for name in ["server_waiting_now", "server_wait_so_far"] {
            assert_eq!(env.figures().find(name).unwrap().is_headline, is_headline);
        }
    }
}
