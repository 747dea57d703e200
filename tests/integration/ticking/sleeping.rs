//! Sleeping, forking and observing change no result, and a warm model allocates nothing.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::networks::{Plan, Trace, build, plans};
use super::*;

fn check<S: Strategy>(cases: u32, inputs: &S, test: impl Fn(S::Value)) {
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(inputs, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap();
}

fn start(plan: &Plan) -> (Env, Vec<Shared<Trace>>) {
    let mut env = Env::new();
    let traces = build(&mut env, plan, 6);
    (env, traces)
}

/// What each node has done by the end, and how many messages are left in each port.
fn finish(env: &mut Env, traces: &[Shared<Trace>]) -> (Vec<(usize, u64)>, Vec<Stranded>) {
    env.run().unwrap();
    let digests = traces.iter().map(|&trace| env[trace].digest());
    (digests.collect(), stranded(env))
}

#[test]
fn ticking_on_every_edge_changes_no_trace() {
    let moves = Cell::new(0);
    check(1000, &plans(), |plan| {
        let (mut env, traces) = start(&plan);
        let asleep = finish(&mut env, &traces);
        moves.set(moves.get() + asleep.0.iter().map(|it| it.0).sum::<usize>());
        let horizon = picoseconds(&env) + 10_000;
        let (mut env, traces) = start(&plan);
        tick_every_cycle_until(&mut env, horizon);
        assert_eq!(finish(&mut env, &traces), asleep);
        assert!(picoseconds(&env) > horizon - 2500);
    });
    assert!(moves.get() > 50_000, "only {moves:?} messages moved");
}

#[test]
fn forking_at_any_step_and_observing_change_no_trace() {
    check(200, &(plans(), 0..150), |(plan, steps)| {
        let (mut env, traces) = start(&plan);
        let undisturbed = finish(&mut env, &traces);
        let (mut env, traces) = start(&plan);
        for _ in 0..steps {
            env.step().unwrap();
        }
        let mut fork = env.fork().unwrap();
        fork.observe(Tracer::new(|_| true));
        assert_eq!(finish(&mut fork, &traces), undisturbed);
        assert_eq!(finish(&mut env, &traces), undisturbed);
    });
}

/// Keeps a component, an alarm, a buffer, a pipeline and a task in use.
#[derive(Clone)]
struct Server {
    port: Port<u32>,
    pipeline: Pipeline<MessageId>,
    done: Buffer<MessageId>,
}

impl Tick for Server {
    fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
        let later = picoseconds(env).next_multiple_of(20_000) + 20_000;
        me.tick_at(env, later);
        if self.port.can_send(env)
            && let Some(request) = self.done.pop(env)
        {
            self.port.try_reply(env, request, 0).unwrap();
            Task::req_in(request).end(env);
        }
        self.pipeline.tick(env);
        if self.pipeline.can_accept(env)
            && let Some(request) = self.port.retrieve(env)
        {
            Task::req_in(request.id).start(env, request.body);
            self.pipeline.accept(env, request.id);
        }
        !self.pipeline.is_empty() || !self.done.is_empty(env)
    }
}

#[process]
fn client(env: &mut Env, port: Port<u32>, server: Port<u32>, answers: Shared<u32>) {
    loop {
        yield_!(port.send(server, 1) | CLOCK.next_edge());
        if let (Some(_), _) = yield_!(port.receive() | CLOCK.cycles(2)) {
            env[answers] += 1;
        }
    }
}

#[test]
fn a_warm_model_allocates_nothing() {
    let mut env = Env::new();
    let [near, port] = wire(&mut env, ["near", "far"], 1);
    let (answers, done) = (env.shared(0), Buffer::new(&mut env, 1));
    let pipeline = Pipeline::new(&mut env, 1, 3, done);
    let server = Server {
        port,
        pipeline,
        done,
    };
    Component::new(&mut env, Frequency::mhz(400), server).with_port(&mut env, port);
    for _ in 0..3 {
        env.process(client(near, port, answers));
    }
    let sink = chain::chain(&mut env, 8, u64::MAX);

    env.run_until(1e6).unwrap();
    let before = env[answers];
    let used = allocation_counter::measure(|| env.run_until(4e6).unwrap());
    assert!(env[answers] > before + 500 && env[sink].taken > 3000);
    assert_eq!(used.count_total, 0);
}

#[test]
fn a_pending_alarm_takes_no_more_memory_in_a_large_model() {
    #[derive(Clone)]
    struct Planner;

    impl Tick for Planner {
        fn tick(&mut self, env: &mut Env, me: Component<Self>) -> bool {
            me.tick_at(env, picoseconds(env) + 1_000_000);
            true
        }
    }

    let growth = |awake| {
        let mut env = Env::new();
        Component::new(&mut env, CLOCK, Planner).tick_later(&mut env);
        for _ in 0..awake {
            script(&mut env, "busy", &[], |_, _| true).tick_later(&mut env);
        }
        env.run_until(5000.0).unwrap();
        allocation_counter::measure(|| env.run_until(200_000.0).unwrap()).bytes_current
    };
    let (small, large) = (growth(1), growth(500));
    assert!(large < 2 * small, "{large} bytes against {small}");
}
