//! Calls that use `env` twice. Each must do what it does with the inner call in a `let`.

use desim_runtime::prelude::*;

#[derive(Clone, Default)]
struct Machine {
    log: Vec<f64>,
}

impl Machine {
    fn age(&self, env: &Env) -> f64 {
        env.now() - self.log[0]
    }
}

#[derive(Clone, Copy)]
struct Tally(Shared<Machine>);

impl Tally {
    fn record(self, env: &mut Env, value: f64) {
        env[self.0].log.push(value);
    }
}

#[process]
fn child(env: &mut Env, waits: Tally, delay: f64) {
    yield_!(timeout(delay));
    waits.record(env, env.now());
}

fn log_of<P: Process>(model: fn(Shared<Machine>) -> P) -> Vec<f64> {
    let mut env = Env::new();
    let me = env.shared(Machine::default());
    env.process(model(me));
    env.run().unwrap();
    env[me].log.clone()
}

#[test]
fn the_three_first_day_calls_work() {
    #[process]
    fn nested(env: &mut Env, me: Shared<Machine>) {
        let waits = Tally(me);
        yield_!(timeout(env.exp(1.0)));
        env[me].log.push(env.now());
        env.process(child(waits, env.exp(3.0)));
        waits.record(env, env.exp(1.0));
    }
    #[process]
    fn spelt_out(env: &mut Env, me: Shared<Machine>) {
        let (waits, delay) = (Tally(me), env.exp(1.0));
        yield_!(timeout(delay));
        let now = env.now();
        env[me].log.push(now);
        let delay = env.exp(3.0);
        env.process(child(waits, delay));
        let sample = env.exp(1.0);
        waits.record(env, sample);
    }
    assert_eq!(log_of(nested).len(), 3);
    assert_eq!(log_of(nested), log_of(spelt_out));
}

#[test]
fn hoisted_arguments_keep_their_order() {
    fn record_both(env: &mut Env, me: Shared<Machine>, first: f64, second: f64) {
        env[me].log.extend([first, second]);
    }
    #[process]
    fn nested(env: &mut Env, me: Shared<Machine>) {
        record_both(env, me, env.exp(1.0), env.exp(100.0));
    }
    let mut env = Env::new();
    assert_eq!(log_of(nested), [env.exp(1.0), env.exp(100.0)]);
}

#[test]
fn a_yield_may_be_an_argument_beside_env() {
    #[process]
    fn finish_time(env: &mut Env) -> f64 {
        yield_!(timeout(2.0));
        env.now()
    }
    #[process]
    fn model(env: &mut Env, me: Shared<Machine>) {
        Tally(me).record(env, yield_from_!(finish_time()));
        env[me].log.push(yield_!(env.process(finish_time())));
    }
    assert_eq!(log_of(model), [2.0, 4.0]);
}

#[test]
fn a_closure_captures_before_a_later_argument_changes_the_local() {
    fn record(env: &mut Env, me: Shared<Machine>, first: impl Fn() -> f64, second: f64) {
        env[me].log.extend([first(), second]);
    }
    fn bump(count: &mut f64, env: &Env) -> f64 {
        *count += 1.0;
        env.now() + *count
    }
    #[process]
    fn model(env: &mut Env, me: Shared<Machine>) {
        let mut count = 1.0;
        record(env, me, move || count, bump(&mut count, env));
    }
    assert_eq!(log_of(model), [1.0, 2.0]);
}

#[test]
#[expect(clippy::needless_borrow, reason = "beginners write it")]
fn a_method_of_shared_state_may_read_env_and_env_may_be_mut() {
    #[process]
    fn model(mut env: &mut Env, me: Shared<Machine>) {
        let waits = env.shared(Tally(me));
        env[waits].record(env, 1.0);
        yield_!(timeout(3.0));
        let age = env[me].age(env);
        Tally(me).record(&mut env, age);
    }
    assert_eq!(log_of(model), [1.0, 2.0]);
}
