//! Exact steady-state values, from the formulas in Gross and Harris's *Fundamentals of Queueing
//! Theory* and Kleinrock's *Queueing Systems*. The mean service time is 1 unless it is given.

use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;

use crate::models::{after_warm_up, arrivals, job, queue, within};

/// Requires each measure's mean over 100 runs to be within four standard errors of its exact
/// value, and that error to be under 2% of the value.
#[track_caller]
fn check(exact: &[(&str, f64)], build: impl Fn(&mut Env)) {
    let run = |replication| {
        let mut env = Env::new().with_replication(replication);
        build(&mut env);
        after_warm_up(&mut env, 500.0, 10_000.0)
    };
    let runs: Vec<_> = (0..100).map(run).collect();
    for &(name, value) in exact {
        let all: Summary = runs.iter().map(|run| run[name].unwrap()).collect();
        let (mean, error) = (all.mean().unwrap(), all.standard_error().unwrap());
        let report = format!("{name} is {mean:.5} with an error of {error:.5}, against {value}");
        println!("{report}");
        assert!((mean - value).abs() <= 4.0 * error, "{report}");
        assert!(error < 0.02 * value, "{report}");
    }
}

/// Adds the measures `delayed` and `late`: the shares who wait at all, and longer than `limit`.
fn measure_shares(env: &mut Env, server: Resource, limit: f64) {
    server.with_histogram(env, 0.0..limit, 1);
    env.measure("late", move |env| {
        let wait = server.statistics(env).queue.wait;
        Some(wait.histogram()?.above as f64 / wait.count() as f64)
    });
    env.measure("delayed", move |env| {
        let queue = server.statistics(env).queue;
        1.0 - queue.at_once as f64 / queue.requests() as f64
    });
}

#[test]
fn one_server() {
    let exact = [
        ("system_time", 5.0),
        ("server_wait", 4.0),
        ("system_population", 4.0),
        ("server_queue_length", 3.2),
        ("server_utilisation", 0.8),
        ("late", 0.294_304),
        // Where 0.8·exp(−t/5) is a half.
        ("server_wait_p50", 5.0 * 1.6_f64.ln()),
    ];
    check(&exact, |env| {
        let server = queue(env, 0.8, 1, |env| env.exp(1.0)).with_quantiles(env, &[0.5]);
        measure_shares(env, server, 5.0);
    });
}

/// The items are the queue. The server is idle for a fifth of the time, and waits after a fifth
/// of the jobs, for one gap between arrivals.
#[test]
fn one_server_that_works_through_a_store() {
    #[process]
    fn deliver(env: &mut Env, line: Store<()>) {
        yield_!(line.put(()));
    }

    #[process]
    fn server(env: &mut Env, line: Store<()>) {
        loop {
            yield_!(line.get());
            yield_!(timeout(env.exp(1.0)));
        }
    }

    let exact = [
        ("line_level", 3.2),
        ("line_get_queue_length", 0.2),
        ("line_get_wait", 0.25),
    ];
    check(&exact, |env| {
        let line = Store::new(env).named(env, "line");
        env.process(arrivals(0.8, move |_: &mut Env| deliver(line)));
        env.process(server(line));
    });
}

#[test]
fn erlang_c() {
    let exact = [
        ("delayed", 0.647_191),
        ("server_wait", 1.078_652),
        ("server_queue_length", 2.588_764),
        ("server_utilisation", 0.8),
        ("late", 0.355_186),
    ];
    check(&exact, |env| {
        let server = queue(env, 2.4, 3, |env| env.exp(1.0));
        measure_shares(env, server, 1.0);
    });
}

#[test]
fn limited_room() {
    #[process]
    fn customer(env: &mut Env, server: Resource, system: Zone) {
        if server.count(env) + server.queue_len(env) == 6 {
            return server.balk(env);
        }
        yield_from_!(within(system, job(server, env.exp(1.0))));
    }

    let exact = [
        ("lost", 0.169_811),
        ("system_population", 3.509_434),
        ("server_queue_length", 1.018_868),
        ("server_wait", 0.409_091),
        ("server_utilisation", 0.830_189),
    ];
    check(&exact, |env| {
        let server = Resource::new(env, 3).named(env, "server");
        let system = env.zone("system");
        env.process(arrivals(3.0, move |_: &mut Env| customer(server, system)));
        env.measure("lost", move |env| {
            let queue = server.statistics(env).queue;
            queue.balked as f64 / queue.requests() as f64
        });
    });
}

#[test]
fn erlang_a() {
    #[process]
    fn caller(env: &mut Env, server: Resource) {
        with_!(turn = server.request(), {
            if yield_!(turn | timeout(env.exp(2.0))).0.is_some() {
                yield_!(timeout(env.exp(1.0)));
            }
        });
    }

    let exact = [
        ("delayed", 0.646_272),
        ("abandoning", 0.187_268),
        ("server_queue_length", 1.123_606),
        ("wait_of_all", 0.374_535),
        ("server_utilisation", 0.812_732),
    ];
    check(&exact, |env| {
        let server = Resource::new(env, 3).named(env, "server");
        env.process(arrivals(3.0, move |_: &mut Env| caller(server)));
        measure_shares(env, server, 1.0);
        env.measure("abandoning", move |env| {
            let queue = server.statistics(env).queue;
            queue.abandoned.count() as f64 / queue.requests() as f64
        });
        env.measure("wait_of_all", move |env| {
            let mut queue = server.statistics(env).queue;
            queue.abandoned.merge(&queue.wait);
            queue.abandoned.mean()
        });
    });
}

#[test]
fn constant_and_uniform_service() {
    check(&[("server_wait", 2.0)], |env| {
        queue(env, 0.8, 1, |_| 1.0);
    });
    check(&[("server_wait", 2.666_667)], |env| {
        queue(env, 0.8, 1, |env| env.uniform(0.0..2.0));
    });
}

/// Two classes, within the zones `first` and `second`.
fn two_classes(env: &mut Env, make: fn(&mut Env, usize) -> Resource) {
    #[process]
    fn resuming(env: &mut Env, server: Resource, class: f64, mut work: f64) {
        // Ranking by arrival within a class puts a displaced job at its head.
        let priority = class * 1e6 + env.now();
        while work > 0.0 {
            with_!(turn = server.request().priority(priority), {
                yield_!(turn);
                work = match yield_!(timeout(work).interruptible()) {
                    Ok(()) => 0.0,
                    Err(eviction) => eviction.remaining(),
                };
            });
        }
    }

    let server = make(env, 1);
    for (name, class, rate, mean) in [("first", 1.0, 0.4, 0.5), ("second", 2.0, 0.3, 2.0)] {
        let zone = env.zone(name);
        env.process(arrivals(rate, move |env: &mut Env| {
            within(zone, resuming(server, class, env.exp(mean)))
        }));
    }
}

#[test]
fn priorities() {
    let exact = [("first_time", 2.125), ("second_time", 10.125)];
    check(&exact, |env| two_classes(env, Resource::priority));
}

#[test]
fn priorities_that_preempt() {
    let exact = [("first_time", 0.625), ("second_time", 10.625)];
    check(&exact, |env| two_classes(env, Resource::preemptive));
}

#[test]
fn machine_repair() {
    #[process]
    fn machine(env: &mut Env, crew: Resource, down: Zone) {
        loop {
            yield_!(timeout(env.exp(10.0)));
            yield_from_!(within(down, job(crew, env.exp(2.0))));
        }
    }

    let exact = [
        ("down_population", 2.403_722),
        ("crew_finished", 0.759_628 * 10_000.0),
        ("down_time", 3.164_341),
        ("crew_utilisation", 0.759_628),
    ];
    check(&exact, |env| {
        let (crew, down) = (Resource::new(env, 2).named(env, "crew"), env.zone("down"));
        for _ in 0..10 {
            env.process(machine(crew, down));
        }
    });
}

#[test]
fn jackson_network() {
    #[process]
    fn tour(env: &mut Env, nodes: [(Zone, Resource, f64); 3]) {
        let mut at = 0;
        loop {
            let (zone, server, rate) = nodes[at];
            yield_from_!(within(zone, job(server, env.exp(1.0 / rate))));
            at = match (at, env.uniform(0.0..1.0)) {
                (0, ..0.6) | (2, ..0.5) => 1,
                (0, _) => 2,
                (1, ..0.25) => 0,
                _ => return,
            };
        }
    }

    let exact = [
        ("a_population", 1.666_667),
        ("b_population", 4.0),
        ("c_population", 1.0),
        ("network_time", 6.666_667),
    ];
    check(&exact, |env| {
        let rates = [("a", 2.0), ("b", 1.25), ("c", 1.0)];
        let nodes = rates.map(|(name, rate)| (env.zone(name), Resource::new(env, 1), rate));
        let network = env.zone("network");
        env.process(arrivals(1.0, move |_: &mut Env| {
            within(network, tour(nodes))
        }));
    });
}
