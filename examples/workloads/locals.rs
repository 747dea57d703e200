//! `hold` with 1 KiB of locals in each process. A wake-up counts only if they are intact.

use desim_runtime::prelude::*;

const WORDS: usize = 128;

/// Processes that change an array at each wake-up.
pub fn mutable(env: &mut Env, processes: u64, total: Shared<f64>) {
    for _ in 0..processes {
        env.process(writer(total));
    }
}

#[process]
fn writer(env: &mut Env, wakes: Shared<f64>) {
    let mut laps = [0; WORDS];
    let mut turn = 0;
    loop {
        yield_!(timeout(env.exp(1.0)));
        if laps[turn % WORDS] == turn / WORDS {
            env[wakes] += 1.0;
        }
        laps[turn % WORDS] += 1;
        turn += 1;
    }
}

/// Processes that call methods of an array that is not `mut`.
pub fn immutable(env: &mut Env, processes: u64, total: Shared<f64>) {
    for _ in 0..processes {
        env.process(reader(total));
    }
}

#[process]
fn reader(env: &mut Env, wakes: Shared<f64>) {
    let table: [usize; WORDS] = std::array::from_fn(|place| place);
    let mut turn = 0;
    loop {
        yield_!(timeout(env.exp(1.0)));
        if table.get(turn) == Some(&turn) {
            env[wakes] += 1.0;
        }
        turn = (turn + 1) % table.len();
    }
}
