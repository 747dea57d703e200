//! The speed workloads of `docs/performance.md`. `tools/bench/compare.py` runs and checks them.

mod locals;
mod models;
mod schedules;

use std::error::Error;
use std::time::Instant;

use desim_runtime::prelude::*;

use schedules::Delays;

const USAGE: &str = "usage: workloads mm1|mmc|renege|interrupt N, or \
    workloads hold|ties|pareto|spread|far|race|watchdog|mutable|immutable P N";

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().ok_or(USAGE)?;
    let sizes: Result<Vec<u64>, _> = arguments.map(|size| size.parse()).collect();
    let began = Instant::now();
    let mut env = Env::new().with_seed(1);
    let total = env.shared(0.0);
    let n = match (name.as_str(), &sizes.map_err(|_| USAGE)?[..]) {
        ("mm1", &[n]) => {
            models::mm1(&mut env, n, total);
            env.run().map(|()| n)
        }
        ("mmc", &[n]) => {
            models::mmc(&mut env, n, total);
            env.run().map(|()| n)
        }
        ("renege", &[n]) => {
            models::renege(&mut env, n, total);
            env.run().map(|()| n)
        }
        ("interrupt", &[n]) => {
            let breaker = models::interrupt(&mut env, n, total);
            env.run_until(breaker).map(|()| n)
        }
        ("watchdog", &[timers @ 1..=u64::MAX, n]) => {
            let signs = schedules::watchdog(&mut env, timers, n, total);
            env.run_until(signs).map(|()| n)
        }
        (name, &[processes @ 1..=u64::MAX, n]) => {
            match name {
                "hold" => models::hold(&mut env, processes, total),
                "ties" => schedules::renew(&mut env, processes, Delays::Constant, total),
                "pareto" => schedules::renew(&mut env, processes, Delays::Pareto, total),
                "spread" => schedules::renew(&mut env, processes, Delays::Spread, total),
                "far" => {
                    schedules::far_timers(&mut env, total);
                    models::hold(&mut env, processes, total);
                }
                "race" => schedules::race(&mut env, processes, total),
                "mutable" => locals::mutable(&mut env, processes, total),
                "immutable" => locals::immutable(&mut env, processes, total),
                _ => return Err(USAGE.into()),
            }
            env.run_until(n as f64 / processes as f64).map(|()| n)
        }
        _ => return Err(USAGE.into()),
    }? as f64;
    let stat = env[total] / n;
    // The baseline's time includes freeing its memory, so ours does too.
    drop(env);
    let nanoseconds = began.elapsed().as_nanos() as f64;
    println!("ns_per_op={:.2} stat={stat:.5}", nanoseconds / n);
    Ok(())
}
