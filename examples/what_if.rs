//! It is noon in a call centre, and the queue has grown all morning. What should be done now?
//!
//! The morning is simulated once. Each possible afternoon is a fork of it with fresh streams, and
//! each decision is tried on a plain fork of that afternoon. So all decisions meet the same calls,
//! and their differences have little noise.

use desim_runtime::prelude::*;
use desim_runtime::stats::{Summary, paired_differences};

const NOON: f64 = 240.0;
const CLOSING: f64 = 480.0;
const AFTERNOONS: usize = 100;

#[derive(Clone, Copy)]
struct Centre {
    agents: Resource,
    /// The share of the callers who are sent to the website.
    diverted: Shared<f64>,
}

#[process]
fn calls(env: &mut Env, centre: Centre) {
    loop {
        yield_!(timeout(env.exp(1.0)));
        let (talk, is_diverted) = (env.exp(4.4), env.chance(env[centre.diverted]));
        if !is_diverted {
            env.process(call(centre.agents, talk));
        }
    }
}

#[process]
fn call(env: &mut Env, agents: Resource, talk: f64) {
    with_!(turn = agents.request(), {
        yield_!(turn);
        yield_!(timeout(talk));
    });
}

type Decision = fn(&mut Env, Centre);

const DECISIONS: [(&str, Decision); 4] = [
    ("carry on", |_, _| {}),
    ("a fifth agent", |env, centre| {
        centre.agents.set_capacity(env, 5);
    }),
    ("three more for an hour", |env, centre| {
        centre.agents.set_capacity(env, 7);
        env.call_after(60.0, move |env| centre.agents.set_capacity(env, 4));
    }),
    ("divert one call in ten", |env, centre| {
        env[centre.diverted] = 0.1;
    }),
];

fn main() -> Result<(), SimError> {
    let mut noon = Env::new().with_seed(1);
    let centre = Centre {
        agents: Resource::new(&mut noon, 4),
        diverted: noon.shared(0.0),
    };
    noon.process(calls(centre));
    noon.run_until(NOON)?;
    noon.reset_statistics();
    println!(
        "At noon {} callers are waiting.",
        centre.agents.queue_len(&noon)
    );

    let mut queues = DECISIONS.map(|_| Vec::new());
    for _ in 0..AFTERNOONS {
        let afternoon = noon.fork_fresh()?;
        for ((_, decide), queues) in DECISIONS.iter().zip(&mut queues) {
            let mut env = afternoon.fork()?;
            decide(&mut env, centre);
            env.run_until(CLOSING)?;
            queues.push(centre.agents.statistics(&env).queue.length.mean());
        }
    }

    println!(
        "{:24}{:>10}{:>10}{:>8}",
        "decision", "mean queue", "change", "± 95%"
    );
    for ((name, _), ours) in DECISIONS.iter().zip(&queues) {
        let mean = ours.iter().flatten().copied().collect::<Summary>().mean();
        let change = paired_differences(queues[0].clone(), ours.clone()).interval(0.95);
        if let (Some(mean), Some(change)) = (mean, change) {
            println!(
                "{name:24}{mean:10.1}{:10.1}{:8.1}",
                change.mean, change.half_width
            );
        }
    }
    Ok(())
}
