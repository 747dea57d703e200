//! Forking processes, shared state, events, timers, callbacks and streams.

use desim_runtime::prelude::*;

use crate::journal::{Journal, answer, sleeper};

/// Is not `Clone`.
struct Unique(u32);

#[test]
fn a_fork_has_its_own_locals_and_shared_state() {
    #[process]
    fn adder(env: &mut Env, step: Shared<u32>) -> Vec<u32> {
        let mut seen = Vec::new();
        for _ in 0..4 {
            yield_!(timeout(1.0));
            seen.push(env[step]);
        }
        seen
    }

    let mut env = Env::new();
    let step = env.shared(1);
    let adder = env.process(adder(step));
    env.run_until(2.5).unwrap();
    let mut copy = env.fork().unwrap();
    copy[step] = 10;
    assert_eq!(copy.run_until(adder).unwrap(), [1, 1, 10, 10]);
    assert_eq!(env.now(), 2.5);
    assert_eq!(env.run_until(adder).unwrap(), [1, 1, 1, 1]);
}

#[test]
fn a_fork_has_its_own_events_timers_and_callbacks() {
    let (mut env, log) = Journal::start();
    let event = env.event::<u32>().named(&mut env, "news");
    event.on_processed(&mut env, move |env, it| log.note(env, format!("{it:?}")));
    let timer = env.call_after(5.0, move |env| log.note(env, "call"));
    let result = env.process(answer(1.0, 8));
    env.run_until(2.0).unwrap();
    let mut copy = env.fork().unwrap();

    event.succeed(&mut env, 1);
    timer.cancel(&mut env);
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "Ok(1)@2");

    event.fail(&mut copy, "lost");
    copy.run().unwrap();
    assert_eq!(log.take(&mut copy), "Err(an event failed: lost)@2 call@5");
    assert_eq!(copy.run_until(result).unwrap(), 8);
    assert_eq!(event.name(&copy), "news");
}

#[test]
fn a_fork_after_any_step_ends_as_the_original_does() {
    #[process]
    fn noisy(env: &mut Env, log: Journal, gaps: Stream) {
        for _ in 0..5 {
            let done = env.event();
            env.call_after(env.exp(1.0), move |env| done.succeed(env, 3));
            let child = env.process(answer(gaps.exp(env, 1.0), 4));
            let sum = yield_!(done) + yield_!(child);
            log.note(env, sum);
        }
    }

    let (mut env, log) = Journal::start();
    let gaps = env.stream("gaps");
    env.process(noisy(log, gaps));
    env.process(noisy(log, gaps));
    let mut forks = Vec::new();
    while env.step().unwrap() {
        forks.push(env.fork().unwrap());
    }
    let expected = log.take(&mut env);
    assert_eq!(expected.matches("7@").count(), 10);
    for mut fork in forks {
        fork.run().unwrap();
        assert_eq!(log.take(&mut fork), expected);
    }
}

#[test]
fn a_handle_made_after_a_fork_is_foreign_to_the_other_side() {
    #[process]
    fn reader(env: &mut Env, state: Shared<u32>) -> u32 {
        env[state]
    }

    let mut env = Env::new();
    let old = env.shared(1);
    let mut copy = env.fork().unwrap();
    let (ours, theirs) = (env.shared(2), copy.shared(3));
    let grandchild = copy.fork().unwrap();
    assert_eq!((grandchild[old], grandchild[theirs]), (1, 3));
    for (mut env, state) in [(env, theirs), (copy, ours), (grandchild, ours)] {
        env.process(reader(state));
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::ForeignHandle);
    }
}

#[test]
fn a_local_that_is_not_clone_is_named_and_blocks_only_while_it_lives() {
    #[process]
    fn keeper(env: &mut Env) -> u32 {
        let token = Unique(4);
        yield_!(timeout(2.0));
        token.0
    }

    let mut env = Env::new();
    let keeper = env.process(keeper());
    env.run_until(1.0).unwrap();
    let error = env.fork().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unforkable);
    let text = error.to_string();
    assert!(
        text.contains("keeper#0") && text.contains("token"),
        "{text}"
    );
    env.run().unwrap();
    assert_eq!(env.fork().unwrap().run_until(keeper).unwrap(), 4);
}

#[test]
fn state_or_a_value_that_is_not_clone_is_named() {
    let mut env = Env::new();
    let state = env.shared_no_fork(Unique(1)).named(&mut env, "the file");
    assert!(env.fork().unwrap_err().to_string().contains("the file"));
    state.discard(&mut env);

    let event = env.event_no_fork().named(&mut env, "the reply");
    env.fork().unwrap();
    event.succeed(&mut env, Unique(2));
    assert!(env.fork().unwrap_err().to_string().contains("the reply"));
    assert_eq!(env.run_until(event).unwrap().0, 2);
    env.fork().unwrap();
}

#[test]
fn a_model_cannot_fork_inside_its_run_or_after_a_mistake() {
    #[process]
    fn forker(env: &mut Env) -> Option<ErrorKind> {
        env.fork().err().map(|error| error.kind())
    }

    let (mut env, log) = Journal::start();
    let forker = env.process(forker());
    assert_eq!(env.run_until(forker).unwrap(), Some(ErrorKind::Unforkable));
    env.process(sleeper(log, "never", -1.0));
    env.run().unwrap_err();
    assert_eq!(env.fork().unwrap_err().kind(), ErrorKind::BadTime);
}
