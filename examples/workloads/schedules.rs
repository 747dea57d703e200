//! Models that load the schedule in other ways than `hold` does. Each adds up in `total`.

use std::f64::consts::LN_10;

use desim_runtime::prelude::*;

/// A law of delays with mean 1.
#[derive(Clone, Copy)]
pub enum Delays {
    /// Always 1, so that all processes wake at the same instants.
    Constant,
    /// Pareto with shape 1.5, which has no variance.
    Pareto,
    /// Spread evenly over nine orders of magnitude.
    Spread,
}

/// The logarithm of the longest spread delay over the shortest. It is also the longest.
const SPREAD: f64 = 9.0 * LN_10;

impl Delays {
    fn next(self, env: &mut Env) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Pareto => (env.exp(1.0) / 1.5).exp() / 3.0,
            Self::Spread => SPREAD * (-env.uniform(0.0..SPREAD)).exp(),
        }
    }

    /// What is left of a delay at a random moment. With this start, a process wakes once in a
    /// unit of time on average however short the run.
    fn first(self, env: &mut Env) -> f64 {
        match self {
            Self::Constant => 0.5,
            Self::Pareto => env.uniform(0.0..1.0) * (env.exp(1.0) / 0.5).exp() / 3.0,
            Self::Spread => env.uniform(0.0..1.0) * env.uniform(0.0..SPREAD),
        }
    }
}

/// Processes that do nothing but sleep, for delays of the given law.
pub fn renew(env: &mut Env, processes: u64, delays: Delays, total: Shared<f64>) {
    for _ in 0..processes {
        env.process(renewer(delays, total));
    }
}

#[process]
fn renewer(env: &mut Env, delays: Delays, wakes: Shared<f64>) {
    let mut delay = delays.first(env);
    loop {
        yield_!(timeout(delay));
        env[wakes] += 1.0;
        delay = delays.next(env);
    }
}

/// Eight timers, from 10⁸ to 10¹⁵. They spoil the total if they go off.
pub fn far_timers(env: &mut Env, total: Shared<f64>) {
    for power in 8..16 {
        env.call_after(10_f64.powi(power), move |env| env[total] = f64::NAN);
    }
}

/// Processes that race a reply against a time limit again and again; the loser is cancelled.
pub fn race(env: &mut Env, processes: u64, total: Shared<f64>) {
    for _ in 0..processes {
        env.process(caller(total));
    }
}

#[process]
fn caller(env: &mut Env, timed_out: Shared<f64>) {
    loop {
        if let (None, _) = yield_!(timeout(env.exp(1.25)) | timeout(env.exp(5.0))) {
            env[timed_out] += 1.0;
        }
    }
}

/// How long a watchdog waits for a sign of life.
const PATIENCE: f64 = 2.0;

/// Timers that are each put back at rate 1, `n` times in all.
pub fn watchdog(env: &mut Env, timers: u64, n: u64, total: Shared<f64>) -> ProcessHandle {
    let timers = (0..timers).map(|_| env.timer(PATIENCE)).collect();
    env.process(signs_of_life(n, timers, total))
}

#[process]
fn signs_of_life(env: &mut Env, n: u64, mut timers: Vec<Timer>, too_late: Shared<f64>) {
    let mean_gap = 1.0 / timers.len() as f64;
    for _ in 0..n {
        yield_!(timeout(env.exp(mean_gap)));
        let chosen = env.uniform(0..timers.len());
        if timers[chosen].due(env).is_some() {
            timers[chosen].move_to(env, env.now() + PATIENCE, Class::Normal);
        } else {
            env[too_late] += 1.0;
            timers[chosen] = env.timer(PATIENCE);
        }
    }
}
