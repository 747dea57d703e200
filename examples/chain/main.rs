//! Times 100,000 messages through a chain of 64 components, as `tools/bench/chain.py` reports.
//!
//! It prints the time of a hop, which is one tick of a component and one of a connection, and the
//! last cycle. `chain 1000` puts a thousand sleeping components beside the chain.

mod model;

use std::error::Error;
use std::time::Instant;

use desim_runtime::prelude::*;
use model::{CLOCK, CONNECTIONS, chain};

const MESSAGES: u64 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let sleepers = std::env::args().nth(1).map_or(Ok(0), |it| it.parse());
    let sleepers: u64 = sleepers.map_err(|_| "usage: chain [SLEEPERS]")?;
    let began = Instant::now();
    let mut env = Env::new();
    if sleepers > 0 {
        // Its components are the source, which has nothing to send, and one for each connection.
        chain(&mut env, sleepers - 1, 0);
    }
    let sink = chain(&mut env, CONNECTIONS, MESSAGES);
    env.run()?;
    let (hops, last_cycle) = (env[sink].taken * CONNECTIONS, CLOCK.cycle_now(&env));
    drop(env);
    let per_hop = began.elapsed().as_nanos() as f64 / hops as f64;
    println!("ns_per_op={per_hop:.2} stat={last_cycle}");
    Ok(())
}
