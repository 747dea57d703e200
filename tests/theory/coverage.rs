//! A 95% interval has the truth in it about 95% of the time.

use desim_runtime::prelude::*;
use desim_runtime::stats::{Summary, batch_means, mser5, paired_differences};

use crate::models::{after_warm_up, job, queue};

/// Requires the share of `trials` that cover `truth` to be within three standard errors of 95%.
#[track_caller]
fn assert_covers(truth: f64, trials: u64, mut experiment: impl FnMut(u64) -> Summary) {
    let covers = |&trial: &u64| experiment(trial).interval(0.95).unwrap().contains(truth);
    let share = (0..trials).filter(covers).count() as f64 / trials as f64;
    println!("{share} of {trials} intervals cover {truth}");
    let error = (0.95 * 0.05 / trials as f64).sqrt();
    assert!((share - 0.95).abs() < 3.0 * error, "{share}");
}

/// One server, whose mean service time is 1.
fn model(seed: u64, replication: u64, load: f64) -> Env {
    let mut env = Env::new().with_seed(seed).with_replication(replication);
    queue(&mut env, load, 1, |env| env.exp(1.0));
    env
}

/// With the normal's 1.96 in place of Student's value, three values would cover only 81%.
#[test]
fn of_a_few_normal_values() {
    let mut env = Env::new();
    for count in [2, 3, 10] {
        assert_covers(7.0, 20_000, |_| {
            (0..count).map(|_| env.normal(7.0, 3.0)).collect()
        });
    }
}

#[test]
fn of_replications_of_a_queue() {
    assert_covers(1.0, 1_000, |seed| {
        let run = |replication| after_warm_up(&mut model(seed, replication, 0.5), 50.0, 2_000.0);
        (0..5).map(|it| run(it)["server_wait"].unwrap()).collect()
    });
}

#[test]
fn of_paired_differences() {
    assert_covers(0.1, 1_000, |seed| {
        let runs = |load| {
            (0..5).map(move |replication| {
                let mut env = model(seed, replication, load);
                after_warm_up(&mut env, 50.0, 200.0)["server_utilisation"]
            })
        };
        paired_differences(runs(0.4), runs(0.5))
    });
}

#[test]
fn of_the_batches_of_one_long_run() {
    assert_covers(0.5, 1_000, |seed| {
        let mut env = model(seed, 0, 0.5);
        let slice = |it| after_warm_up(&mut env, 50.0 + 40.0 * f64::from(it), 40.0);
        let slices = (0..100).map(slice);
        let values: Vec<_> = slices.map(|it| it["server_utilisation"].unwrap()).collect();
        batch_means(&values, 10).unwrap().means
    });
}

/// A backlog of 500 jobs of 1 drains at a net rate of a half, and so in about 1,000.
#[test]
fn a_suggested_warm_up_ends_where_a_backlog_does() {
    let suggestion = |seed| {
        let mut env = Env::new().with_seed(seed);
        let server = queue(&mut env, 0.5, 1, |_| 1.0).with_series(&mut env, 10.0);
        for _ in 0..500 {
            env.process(job(server, 1.0));
        }
        let mut suggest = |end| {
            env.run_until(end).unwrap();
            let series = env.figures().series;
            let (_, queue) = series.iter().find(|it| it.0.ends_with("length")).unwrap();
            mser5(&queue.points().map(|it| it.1.unwrap()).collect::<Vec<_>>()).unwrap()
        };
        assert!(!suggest(1_000.0).is_settled);
        let long = suggest(8_000.0);
        assert!(long.is_settled);
        long.discard * 10
    };
    let mut times: Vec<_> = (0..11).map(suggestion).collect();
    times.sort_unstable();
    // Once the backlog is gone the score is nearly flat, so chance can put a suggestion later.
    assert!(times[0] >= 800 && times[5] <= 1_250, "{times:?}");
}
