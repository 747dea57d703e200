//! The default limit on steps in one instant.

use desim_runtime::prelude::*;

#[process]
fn visitor(env: &mut Env, gate: Resource, count: Shared<u32>) {
    with_!(turn = gate.request(), { yield_!(turn) });
    env[count] += 1;
}

#[test]
fn ten_million_processes_start_together() {
    const CROWD: u32 = 10_000_000;
    let mut env = Env::new();
    let (gate, count) = (Resource::new(&mut env, 1), env.shared(0));
    for _ in 0..CROWD {
        env.process(visitor(gate, count));
    }
    env.run().unwrap();
    assert_eq!((env[count], env.now()), (CROWD, 0.0));
}

#[test]
fn a_thousand_that_wake_together_each_start_thousands() {
    #[process]
    fn town(env: &mut Env, gate: Resource, count: Shared<u32>, pause: f64) {
        yield_!(timeout(pause));
        for _ in 0..2_000 {
            env.process(visitor(gate, count));
        }
    }
    // They wake from the calendar, and from the lane of the present instant.
    for pause in [1.0, 0.0] {
        let mut env = Env::new();
        let (gate, count) = (Resource::new(&mut env, 1), env.shared(0));
        for _ in 0..1_000 {
            env.process(town(gate, count, pause));
        }
        env.run().unwrap();
        assert_eq!((env[count], env.now()), (2_000_000, pause));
    }
}

#[test]
fn a_source_may_start_a_million_in_turn_and_is_stopped_soon_after() {
    #[process]
    fn source(env: &mut Env, gate: Resource, count: Shared<u32>, started: Shared<u32>) {
        loop {
            env[started] += 1;
            env.process(visitor(gate, count));
            yield_!(timeout(0.0));
        }
    }
    let mut env = Env::new();
    let (gate, count, started) = (Resource::new(&mut env, 1), env.shared(0), env.shared(0));
    gate.take_down(&mut env);
    env.process(source(gate, count, started));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.process()),
        (ErrorKind::Spinning, Some("source#0"))
    );
    assert!((1_000_000..2_000_000).contains(&env[started]), "{error}");
}

#[test]
fn so_is_a_source_that_starts_its_successor() {
    fn start(env: &mut Env, gate: Resource, count: Shared<u32>, started: Shared<u32>) {
        env[started] += 1;
        assert!(env[started] < 2_000_000);
        env.process(source(gate, count, started));
    }
    #[process]
    fn source(env: &mut Env, gate: Resource, count: Shared<u32>, started: Shared<u32>) {
        env.process(visitor(gate, count));
        start(env, gate, count, started);
    }
    let mut env = Env::new();
    let (gate, count, started) = (Resource::new(&mut env, 1), env.shared(0), env.shared(0));
    start(&mut env, gate, count, started);
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Spinning);
}

#[test]
fn an_endless_loop_is_stopped() {
    #[process]
    fn listener(env: &mut Env, bell: Timer) {
        loop {
            yield_!(bell);
        }
    }
    let mut env = Env::new();
    let bell = env.timer(1.0);
    env.process(listener(bell));
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.process()),
        (ErrorKind::Spinning, Some("listener#0"))
    );
}

#[test]
fn a_million_wait_for_one_event() {
    #[process]
    fn listener(env: &mut Env, news: Event<u32>, total: Shared<u32>) {
        env[total] += yield_!(news);
    }
    let mut env = Env::new();
    let (news, total) = (env.event(), env.shared(0));
    for _ in 0..1_000_000 {
        env.process(listener(news, total));
    }
    env.run_until(1.0).unwrap();
    drop(env.fork().unwrap());
    news.succeed(&mut env, 2);
    env.run().unwrap();
    assert_eq!(env[total], 2_000_000);
}
