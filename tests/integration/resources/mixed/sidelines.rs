//! What an actor may wait for while it holds its units: a batch, a processor, a gate or a token.

use desim_runtime::prelude::*;

use super::model::ticks;

const BATCH: usize = 3;
const LIMIT: f64 = 4.0;
const TOKENS: u32 = 2;

#[derive(Clone, Copy)]
pub struct Sidelines {
    /// Each item is the time when it came.
    rack: Batcher<f64>,
    processor: Processor,
    gate: Gate,
    tokens: Watched<u32>,
    items_in: usize,
    items_out: usize,
    tokens_out: u32,
    /// The work of the processor's present jobs when they came, and what former ones got done.
    work_under_way: f64,
    work_done: f64,
    /// What it has done by the audit's count, and its rate since the last instant.
    work_seen: f64,
    pace: f64,
}

impl Sidelines {
    pub fn build(env: &mut Env) -> Shared<Self> {
        let sidelines = Self {
            rack: Batcher::new(env, BATCH, LIMIT),
            processor: Processor::new(env, 1.0),
            gate: Gate::closed(env),
            tokens: Watched::new(env, TOKENS),
            items_in: 0,
            items_out: 0,
            tokens_out: 0,
            work_under_way: 0.0,
            work_done: 0.0,
            work_seen: 0.0,
            pace: 0.0,
        };
        env.shared(sidelines)
    }

    pub fn meddle(env: &mut Env, me: Shared<Self>) {
        let (it, rate) = (env[me], ticks(env, 2));
        it.processor.set_rate(env, rate);
        if it.gate.is_open(env) {
            it.gate.close(env);
        } else {
            it.gate.open(env);
        }
    }

    #[process]
    pub fn visit(env: &mut Env, me: Shared<Self>) {
        let (it, patience) = (env[me], timeout(ticks(env, 5)));
        match env.uniform(0..6) {
            0 => {
                env[me].items_in += 1;
                it.rack.put_now(env, env.now());
            }
            1 => {
                env[me].items_in += 1;
                let outcome = yield_!((it.rack.join(env.now()) | patience).interruptible());
                if !matches!(outcome, Ok((Some(()), _))) {
                    it.rack.take_back(env).expect("it did not leave");
                    env[me].items_out += 1;
                }
            }
            2 => {
                if let (Some(batch), _) = yield_!(it.rack.get() | patience) {
                    let is_full = batch.len() == BATCH;
                    assert!(is_full || batch.len() < BATCH && env.now() >= batch[0] + LIMIT);
                    env[me].items_out += batch.len();
                }
            }
            3 => {
                let work = ticks(env, 3);
                env[me].work_under_way += work;
                let outcome = yield_!((it.processor.work(work) | patience).interruptible());
                let left = match outcome {
                    Ok((Some(()), _)) => 0.0,
                    _ => it.processor.take_back(env).expect("it did not finish"),
                };
                env[me].work_under_way -= work;
                env[me].work_done += work - left;
            }
            4 => _ = yield_!(it.gate.pass() | patience),
            _ => {
                if yield_!(it.tokens.wait_until(|&left| left > 0) | patience)
                    .0
                    .is_some()
                {
                    env[it.tokens] -= 1;
                    env[me].tokens_out += 1;
                    _ = yield_!(timeout(3.0).interruptible());
                    env[me].tokens_out -= 1;
                    env[it.tokens] += 1;
                }
            }
        }
    }

    /// For the end of an instant, which came `span` after the last.
    pub fn check(env: &mut Env, me: Shared<Self>, span: f64) {
        env[me].work_seen += env[me].pace * span;
        let it = env[me];
        let is_working = it.processor.count(env) > 0;
        env[me].pace = if is_working {
            it.processor.rate(env)
        } else {
            0.0
        };
        let unfinished = it.work_seen - it.work_done;
        assert!(
            (-1e-9..it.work_under_way + 1e-9).contains(&unfinished),
            "{unfinished}"
        );

        assert_eq!(it.items_in, it.items_out + it.rack.len(env));
        let is_overdue = it.rack.items(env).any(|&came| came + LIMIT < env.now());
        assert!(it.rack.get_queue_len(env) == 0 || it.rack.len(env) < BATCH && !is_overdue);

        assert_eq!(env[it.tokens] + it.tokens_out, TOKENS);
        assert!(env[it.tokens] == 0 || it.tokens.queue_len(env) == 0);
        assert!(!it.gate.is_open(env) || it.gate.queue_len(env) == 0);
    }
}
