//! The chance that an M/M/1 queue at load 0.5, starting with one customer, reaches 30 before it
//! empties. It is 1 / (2^30 - 1), so plain simulation would need 10^11 runs to come within 10%.
//!
//! Splitting climbs there in stages. Each stage makes many forks, with fresh streams, of the runs
//! that reached the last level, and counts those that reach the next. The product of those shares
//! is an unbiased estimate, and independent climbs give an interval.
//!
//! Usage: `rare_event [SEED [CLIMBS]]`

use std::error::Error;
use std::thread;

use desim_runtime::prelude::*;
use desim_runtime::stats::Summary;

const TOP: u32 = 30;
/// Levels two apart are reached by a quarter of the forks, which is close to the cheapest.
const STAGE: usize = 2;
const FORKS: usize = 2_000;
const CLIMBS: u64 = 30;

#[derive(Clone)]
struct Queue {
    length: u32,
    goal: u32,
}

#[process]
fn arrivals(env: &mut Env, queue: Shared<Queue>, server: ProcessHandle<()>) {
    loop {
        yield_!(timeout(env.exp(2.0)));
        env[queue].length += 1;
        if env[queue].length == env[queue].goal {
            env.stop();
            // Each fork draws its own next gap, and its own rest of the service, which an
            // exponential allows. Times that forks had in common would add noise.
            server.interrupt(env);
            yield_!(timeout(0.0));
        }
    }
}

#[process]
fn server(env: &mut Env, queue: Shared<Queue>) {
    while env[queue].length > 0 {
        if yield_!(timeout(env.exp(1.0)).interruptible()).is_ok() {
            env[queue].length -= 1;
        }
    }
    env.stop();
}

/// One estimate of the chance.
fn climb(mut env: Env) -> Result<f64, SimError> {
    let queue = env.shared(Queue { length: 1, goal: 1 });
    let server = env.process(server(queue));
    env.process(arrivals(queue, server));

    let (mut starts, mut chance) = (vec![env], 1.0);
    for goal in (2..=TOP).step_by(STAGE) {
        let (mut reached, each) = (Vec::new(), FORKS.div_ceil(starts.len().max(1)));
        for start in &mut starts {
            start[queue].goal = goal;
            for _ in 0..each {
                let mut fork = start.fork_fresh()?;
                fork.run()?;
                if fork[queue].length == goal {
                    reached.push(fork);
                }
            }
        }
        chance *= reached.len() as f64 / (each * starts.len().max(1)) as f64;
        starts = reached;
    }
    Ok(chance)
}

/// Shares the climbs among the cores. Each has its own streams, so their number changes nothing.
fn estimates(seed: u64, climbs: u64) -> Result<Summary, SimError> {
    let cores = thread::available_parallelism().map_or(1, usize::from) as u64;
    let start = |number| Env::new().with_seed(seed).with_replication(number);
    let share = |core| climbs * core / cores..climbs * (core + 1) / cores;
    thread::scope(|scope| {
        let run = |core| scope.spawn(move || share(core).map(start).map(climb).collect::<Vec<_>>());
        let threads: Vec<_> = (0..cores).map(run).collect();
        let shares = threads.into_iter().map(|it| it.join().expect("no panic"));
        shares.flatten().collect()
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let (seed, climbs) = match numbers.as_deref() {
        Ok([]) => (0, CLIMBS),
        Ok(&[seed]) => (seed, CLIMBS),
        Ok(&[seed, climbs]) if climbs >= 2 => (seed, climbs),
        _ => return Err("usage: rare_event [SEED [CLIMBS]], with at least 2 climbs".into()),
    };
    let interval = estimates(seed, climbs)?
        .interval(0.95)
        .ok_or("too few climbs")?;
    println!("{climbs} climbs, with about {FORKS} forks at each stage");
    println!(
        "95% interval {:.3e} to {:.3e}",
        interval.low(),
        interval.high()
    );
    println!("exact {:.3e}", 1.0 / (f64::from(TOP).exp2() - 1.0));
    println!("estimate={:.3e}", interval.mean);
    Ok(())
}
