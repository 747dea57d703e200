//! Models whose clock is stuck. The default limit is tried in `tests/theory`.

use desim_runtime::prelude::*;

/// Runs a model that is allowed 1,000 steps an instant, and gives its complaint.
#[track_caller]
fn spin(set_up: impl FnOnce(&mut Env)) -> SimError {
    let mut env = Env::new();
    env.limit_steps_per_instant(1_000);
    set_up(&mut env);
    let stepped = {
        let mut fork = env.fork().unwrap();
        std::iter::repeat_with(|| fork.step())
            .find_map(Result::err)
            .unwrap()
    };
    let error = env.run_until(10.0).unwrap_err();
    assert_eq!(
        [error.kind(), stepped.kind()],
        [ErrorKind::Spinning; 2],
        "{error}"
    );
    error
}

#[process]
fn pause(env: &mut Env, delay: f64, times: u32) {
    for _ in 0..times {
        yield_!(timeout(delay));
    }
}

#[test]
fn a_source_whose_gap_is_the_time() {
    const WAIT: u32 = line!() + 4;
    #[process]
    fn source(env: &mut Env) {
        loop {
            yield_!(timeout(env.now()));
            env.process(pause(1.0, 1));
        }
    }
    let error = spin(|env| _ = env.process(source()));
    assert_eq!((error.time(), error.process()), (0.0, Some("source#0")));
    assert_eq!(error.location(), (file!(), WAIT));
    let text = error.to_string();
    assert!(
        text.contains("1000 steps") && text.contains(" and others at"),
        "{text}"
    );
}

#[test]
fn a_loop_on_a_processed_event() {
    const WAIT: u32 = line!() + 4;
    #[process]
    fn listener(env: &mut Env, bell: Timer) {
        loop {
            yield_!(bell);
        }
    }
    let error = spin(|env| {
        let bell = env.timer(3.0);
        env.process(listener(bell));
    });
    assert_eq!((error.time(), error.process()), (3.0, Some("listener#0")));
    assert_eq!(error.location(), (file!(), WAIT));
}

#[test]
fn loops_on_waits_that_need_no_entry() {
    #[process]
    fn grabber(env: &mut Env, desk: Resource) {
        loop {
            with_!(turn = desk.request(), { yield_!(turn) });
        }
    }
    #[process]
    fn juggler(env: &mut Env, hands: Store<u8>) {
        loop {
            yield_!(hands.put(0));
            yield_!(hands.get());
        }
    }
    let error = spin(|env| {
        let desk = Resource::new(env, 1);
        env.process(grabber(desk));
    });
    assert_eq!(error.process(), Some("grabber#0"));
    let error = spin(|env| {
        let hands = Store::new(env);
        env.process(juggler(hands));
    });
    assert_eq!(error.process(), Some("juggler#0"));
}

#[test]
fn two_processes_that_wake_each_other() {
    #[process]
    fn player(env: &mut Env, mine: Shared<Event>, theirs: Shared<Event>) {
        loop {
            yield_!(env[mine]);
            env[mine] = env.event();
            let theirs = env[theirs];
            theirs.succeed(env, ());
        }
    }
    let error = spin(|env| {
        let [serve, other] = [env.event(), env.event()];
        let [a, b] = [env.shared(serve), env.shared(other)];
        env.process(player(a, b)).named(env, "ping");
        env.process(player(b, a)).named(env, "pong");
        env.process(pause(1.0, 5)).named(env, "bystander");
        serve.succeed(env, ());
    });
    let text = error.to_string();
    assert!(
        text.contains("ping") && text.contains("pong") && !text.contains("bystander"),
        "{text}"
    );
    assert_eq!(error.processes().len(), 2);
}

#[test]
fn a_chain_of_successors_or_of_calls() {
    #[process]
    fn heir(env: &mut Env) {
        env.process(heir());
    }
    const CALL: u32 = line!() + 2;
    fn again(env: &mut Env) {
        env.call_after(0.0, again);
    }
    assert!(
        spin(|env| _ = env.process(heir()))
            .to_string()
            .contains("heir#")
    );
    assert!(
        spin(again)
            .to_string()
            .contains(&format!("{}:{CALL}", file!()))
    );
}

#[test]
fn a_loop_of_work_that_takes_no_time() {
    #[process]
    fn idler(env: &mut Env, lathe: Resource) {
        loop {
            yield_!(lathe.request().work(0.0));
        }
    }
    let error = spin(|env| {
        let lathe = Resource::new(env, 1);
        env.process(idler(lathe));
    });
    assert_eq!(error.process(), Some("idler#0"));
    assert!(!error.message().contains("timer"), "{error}");
}

#[test]
fn the_model_still_shows_the_step_that_was_refused() {
    let mut env = Env::new();
    env.limit_steps_per_instant(100);
    // With two of them, each step is an entry.
    for _ in 0..2 {
        env.process(pause(0.0, u32::MAX));
    }
    env.run().unwrap_err();
    let text = env.to_string();
    assert_eq!(text.matches("waits for time 0").count(), 2, "{text}");
}

#[test]
fn a_delay_too_small_to_move_the_clock() {
    let error = spin(|env| _ = env.call_after(5.0, |env| _ = env.process(pause(1e-20, u32::MAX))));
    assert_eq!((error.time(), error.process()), (5.0, Some("pause#0")));
}

#[test]
fn the_limit_is_for_each_instant_and_is_never_early() {
    #[process]
    fn bursts(env: &mut Env, steps: u32) {
        for _ in 0..3 {
            yield_from_!(pause(0.0, steps - 1));
            yield_!(timeout(1.0));
        }
    }
    for limit in [5, 1_000, 100_000] {
        for (steps, passes) in [(limit, true), (limit + 1 + limit / 1_000, false)] {
            let mut env = Env::new();
            env.limit_steps_per_instant(limit.into());
            env.process(bursts(steps));
            assert_eq!(env.run().is_ok(), passes, "{steps} of {limit}");
        }
    }
}
