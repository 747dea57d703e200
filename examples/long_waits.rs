//! What the waits of `docs/waits.md` cost when many are waiting. It compares 10,000 waiters with
//! 100,000, or the two numbers that it is given. `long_lines` does the same for resources.
//!
//! A renege is an interrupt of a random waiter. A grant is the mean cost of serving them all. The
//! figures include starting or resuming the process.

use std::error::Error;
use std::time::Instant;

use desim_runtime::extend::{Output, Wait};
use desim_runtime::prelude::*;

/// The line grows and shrinks by this many in each round.
const STEP: usize = 1_000;
const ROUNDS: usize = 10;

/// The nanoseconds of a request, a renege, a change of priority and a grant.
type Costs = Result<[f64; 4], SimError>;

type Rerank<'a> = &'a dyn Fn(&mut Env, ProcessId, f64) -> bool;

#[process]
fn waiter<W>(env: &mut Env, wait: W)
where
    W: Wait + Clone + Send + 'static,
    Output<W>: Clone,
{
    _ = yield_!(wait.interruptible());
}

/// The mean cost of an operation, and of all that it sets off in its instant.
fn time(env: &mut Env, count: usize, mut operation: impl FnMut(&mut Env)) -> Result<f64, SimError> {
    let began = Instant::now();
    for _ in 0..count {
        operation(env);
        while env.peek() == Some(env.now()) {
            env.step()?;
        }
    }
    Ok(began.elapsed().as_nanos() as f64 / count as f64)
}

/// `wait` is given a random number, and `serve` must end at least one wait.
fn measure<W>(
    env: &mut Env,
    length: usize,
    wait: impl Fn(f64) -> W,
    rerank: Option<Rerank<'_>>,
    serve: impl Fn(&mut Env),
) -> Costs
where
    W: Wait + Clone + Send + 'static,
    Output<W>: Clone,
{
    let request = |env: &mut Env| {
        let wait = wait(env.uniform(1.0..2.0));
        env.process(waiter(wait)).id()
    };
    let (mut crowd, mut best) = (Vec::new(), [f64::NAN; 4]);
    time(env, length, |env| crowd.push(request(env)))?;
    for _ in 0..ROUNDS {
        best[0] = best[0].min(time(env, STEP, |env| crowd.push(request(env)))?);
        best[1] = best[1].min(time(env, STEP, |env| {
            let leaver = crowd.swap_remove(env.uniform(0..crowd.len()));
            leaver.interrupt(env);
        })?);
        if let Some(rerank) = rerank {
            best[2] = best[2].min(time(env, STEP, |env| {
                let (process, priority) = (env.choose(&crowd), env.uniform(1.0..2.0));
                assert!(rerank(env, process, priority));
            })?);
        }
    }
    best[3] = time(env, length, serve)?;
    assert!(crowd.iter().all(|it| !it.is_alive(env)));
    Ok(best)
}

fn gets(env: &mut Env, length: usize, make: fn(&mut Env) -> Store<u32>) -> Costs {
    let store = make(env);
    let rerank: Rerank<'_> = &|env, process, to| store.set_priority(env, process, to);
    let wait = |key| store.get().priority(key);
    measure(env, length, wait, Some(rerank), |env| store.put_now(env, 0))
}

fn puts(env: &mut Env, length: usize) -> Costs {
    let tank = Container::new(env, 1, 1);
    let rerank: Rerank<'_> = &|env, process, to| tank.set_priority(env, process, to);
    let serve = |env: &mut Env| _ = env.process(waiter(tank.get(1)));
    measure(
        env,
        length,
        |key| tank.put(1).priority(key),
        Some(rerank),
        serve,
    )
}

fn batcher(env: &mut Env, length: usize) -> Costs {
    let dock = Batcher::new(env, 1, 5.0);
    let serve = |env: &mut Env| _ = env.process(waiter(dock.get()));
    measure(env, length, |item| dock.join(item), None, serve)
}

fn processor(env: &mut Env, length: usize) -> Costs {
    let cpu = Processor::new(env, 1.0);
    let serve = |env: &mut Env| _ = env.step().expect("no job fails");
    measure(env, length, |amount| cpu.work(amount), None, serve)
}

fn gate(env: &mut Env, length: usize) -> Costs {
    let gate = Gate::closed(env);
    measure(env, length, |_| gate.pass(), None, |env| gate.open(env))
}

fn condition(env: &mut Env, length: usize) -> Costs {
    let tide = Watched::new(env, 0.0);
    let wait = |draught| tide.wait_until(move |&depth| depth > draught);
    measure(env, length, wait, None, |env| env[tide] = 2.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    type Bench = fn(&mut Env, usize) -> Costs;

    let given: Vec<_> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let (short, long) = match given[..] {
        [] => (10_000, 100_000),
        [Ok(short @ 1..), Ok(long @ 1..)] => (short, long),
        _ => return Err("usage: long_waits [SHORT LONG]".into()),
    };
    let benches: [(&str, Bench); 7] = [
        ("store", |env, length| gets(env, length, Store::new)),
        ("filter store", |env, length| {
            gets(env, length, Store::filter)
        }),
        ("container", puts),
        ("batcher", batcher),
        ("processor", processor),
        ("gate", gate),
        ("condition", condition),
    ];
    println!("nanoseconds with {short} waiters, and the ratio of those with {long}");
    let headings = ["request", "renege", "priority", "grant"].map(|it| format!("{it:>14}"));
    println!("{:12}{}", "", headings.concat());
    for (name, bench) in benches {
        let (few, many) = (
            bench(&mut Env::new(), short)?,
            bench(&mut Env::new(), long)?,
        );
        let cells = few.iter().zip(many).map(|(few, many)| match many / few {
            ratio if ratio.is_nan() => format!("{:>14}", "-"),
            ratio => format!("{few:8.0}{ratio:6.2}"),
        });
        println!("{name:12}{}", cells.collect::<String>());
    }
    Ok(())
}
