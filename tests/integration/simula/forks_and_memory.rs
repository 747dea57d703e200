//! A busy model with every wait of this style, which is meddled with at random.

use desim_runtime::DefaultRng;
use desim_runtime::prelude::*;
use desim_runtime::rand::SeedableRng;
use desim_runtime::simula::*;

const CAST: usize = 8;

#[derive(Clone, Copy)]
struct Works {
    cast: Shared<Vec<ProcessHandle>>,
    semaphore: Semaphore,
    queue: TriggerQueue,
    tool: Resource,
    /// Depends on all that has happened, and on its order.
    digest: Shared<(u32, f64)>,
}

impl Works {
    fn anybody(self, env: &mut Env) -> ProcessHandle {
        let index = env.uniform(0..CAST);
        env[self.cast][index]
    }
}

fn delay(env: &mut Env) -> f64 {
    env.uniform(0..3).into()
}

#[process]
fn one_wait(env: &mut Env, works: Works, which: u8) -> bool {
    let other = works.anybody(env);
    match which {
        0 => yield_!(hold(delay(env))),
        1 => yield_!(passivate()),
        2 => return yield_!(timed_wait(delay(env))).is_ok(),
        3 => return yield_!(works.queue.wait()).is_ok(),
        4 => yield_!(works.semaphore.get()),
        5 => with_!(turn = works.tool.request(), {
            yield_!(turn & hold(delay(env)));
        }),
        6 => {
            return yield_!(works.queue.wait() | hold(1.0) | works.semaphore.get())
                .0
                .is_some();
        }
        _ if env.active_process() == Some(other.id()) => yield_!(terminate()),
        7 => return yield_!(wait_for(other) | timeout(delay(env))).0.is_some(),
        _ => return yield_!(wait_for(other)).is_ok(),
    }
    true
}

#[process]
fn hand(env: &mut Env, works: Works) {
    for _ in 0..5 {
        let which = env.uniform(0..9_u8);
        let outcome = try_!({ yield_from_!(one_wait(works, which)) });
        let mark = env.now() + f64::from(which) + outcome.map_or(0.25, f64::from);
        let (count, digest) = &mut env[works.digest];
        (*count, *digest) = (*count + 1, *digest * 0.999 + mark);
    }
}

#[process]
fn meddler(env: &mut Env, works: Works) {
    loop {
        let index = env.uniform(0..CAST);
        let (one, other) = (env[works.cast][index], works.anybody(env));
        let is_movable = !one.is_idle(env);
        match env.uniform(0..10) {
            _ if one.is_terminated(env) => env[works.cast][index] = env.passive(hand(works)),
            0 => one.terminate(env),
            1 if is_movable => one.cancel(env),
            2 if is_movable && one != other && !other.is_idle(env) => {
                one.reactivate(env, Before(other));
            }
            3 if one.is_interruptible(env) => one.interrupt_wait(env),
            4 if !works.queue.is_empty(env) => works.queue.trigger_first(env),
            5 if works.semaphore.available(env) == 0 => works.semaphore.release(env),
            6 => one.interrupt(env),
            7 => one.activate(env, Now),
            _ => one.activate(env, Delay(delay(env))),
        }
        if env.chance(0.5) {
            yield_!(hold(env.choose(&[0.0, 0.0, 1.0])));
        }
    }
}

impl Works {
    fn new(env: &mut Env) -> Self {
        Self {
            cast: env.shared(Vec::new()),
            semaphore: Semaphore::new(env, 0),
            queue: TriggerQueue::new(env),
            tool: Resource::new(env, 1),
            digest: env.shared((0, 0.0)),
        }
    }

    /// Gives the meddler. Every start has the same random numbers.
    fn start(self, env: &mut Env) -> ProcessHandle {
        *env.rng() = DefaultRng::seed_from_u64(1);
        while self.semaphore.try_get(env) {}
        for _ in 0..CAST {
            let hand = env.passive(hand(self));
            env[self.cast].push(hand);
        }
        env.process(meddler(self))
    }
}

#[test]
fn a_fork_of_a_fork_at_every_step_ends_as_the_unforked_model_does() {
    let mut plain = Env::new();
    let works = Works::new(&mut plain);
    works.start(&mut plain);
    let mut forked = plain.fork().unwrap();
    plain.run_until(500.0).unwrap();
    while forked.peek() < Some(500.0) {
        assert!(forked.step().unwrap());
        forked = forked.fork().unwrap();
    }
    assert!(plain[works.digest].0 > 500);
    assert_eq!(forked[works.digest], plain[works.digest]);
}

/// A random model sets a new record now and then, so this one plays the same round again.
#[test]
fn nothing_is_allocated_in_steady_state_and_nothing_is_left_behind() {
    let mut env = Env::new();
    let works = Works::new(&mut env);
    let mut round = || {
        let (meddler, end) = (works.start(&mut env), env.now() + 1000.0);
        env.run_until(end).unwrap();
        meddler.terminate(&mut env);
        while let Some(hand) = env[works.cast].pop() {
            hand.terminate(&mut env);
        }
        env.run().unwrap();
        assert_eq!(env.now(), end);
        assert_eq!(works.tool.count(&env) + works.tool.queue_len(&env), 0);
        assert_eq!(works.queue.len(&env) + works.semaphore.queue_len(&env), 0);
    };
    round();
    assert_eq!(
        allocation_counter::measure(|| (0..3).for_each(|_| round())).count_total,
        0
    );
    assert!(env[works.digest].0 > 4000);
}
