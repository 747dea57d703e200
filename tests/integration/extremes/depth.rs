//! Long chains of joins, conditions, callbacks and calls.

use std::sync::{Arc, Mutex};

use desim_runtime::prelude::*;

use super::{on_a_small_stack, wait};

const DEEP: u32 = 100_000;

#[process]
fn descend(env: &mut Env, depth: u32, bottom: Event) -> u32 {
    if depth == 0 {
        yield_!(bottom);
        return 0;
    }
    yield_!(env.process(descend(depth - 1, bottom))) + 1
}

#[test]
fn a_result_a_failure_or_an_interrupt_runs_up_a_chain_of_joins() {
    on_a_small_stack(|| {
        let mut env = Env::new();
        let bottom = env.event();
        let top = env.process(descend(DEEP, bottom));
        env.run().unwrap();
        let innermost = env.processes().pop().unwrap().id();
        drop(env.fork().unwrap());

        let mut fork = env.fork().unwrap();
        innermost.interrupt(&mut fork);
        let error = fork.run().unwrap_err();
        assert!(error.failure().unwrap().is_interrupt());
        assert!(fork.processes().is_empty());

        let mut fork = env.fork().unwrap();
        innermost.terminate(&mut fork);
        assert_eq!(fork.run().unwrap_err().kind(), ErrorKind::Unhandled);
        assert!(fork.processes().is_empty());

        bottom.succeed(&mut env, ());
        assert_eq!(env.run_until(top).unwrap(), DEEP);
    });
}

#[test]
fn a_chain_of_conditions_ends_from_the_inside_out() {
    on_a_small_stack(|| {
        let mut env = Env::new();
        let mut last = env.process(wait(timeout(2.0)));
        for _ in 0..DEEP / 2 {
            last = env.process(wait(all_of([last]) | timeout(f64::INFINITY)));
        }
        env.run_until(1.0).unwrap();
        drop(env.fork().unwrap());
        env.run_until(last).unwrap();
        assert_eq!(env.now(), 2.0);
    });
}

#[test]
fn a_value_passes_down_a_chain_of_callbacks() {
    on_a_small_stack(|| {
        let mut env = Env::new();
        let first = env.event::<u32>();
        let last = (0..DEEP).fold(first, |event, _| {
            let next = env.event();
            event.on_processed(&mut env, move |env, it| next.succeed(env, it.unwrap() + 1));
            next
        });
        drop(env.fork().unwrap());
        first.succeed(&mut env, 0);
        assert_eq!(env.run_until(last).unwrap(), DEEP);
    });
}

/// Writes its depth down when it is dropped.
#[derive(Clone)]
struct Level(u32, Arc<Mutex<Vec<u32>>>);

impl Drop for Level {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0);
    }
}

/// Waits once at each level on the way in, and gives the number of levels inside it.
#[process]
fn recurse(env: &mut Env, level: Level, victim: Option<ProcessId>) -> u32 {
    yield_!(timeout(1.0));
    if level.0 == 0 {
        if let Some(victim) = victim {
            victim.terminate(env);
        }
        yield_!(timeout(1.0));
        return 0;
    }
    yield_from_!(recurse(Level(level.0 - 1, level.1.clone()), victim)) + 1
}

#[test]
fn a_deep_recursion_resumes_forks_prints_and_unwinds() {
    on_a_small_stack(|| {
        let (mut env, dropped) = (Env::new(), Arc::<Mutex<Vec<u32>>>::default());
        let innermost_went_first = || dropped.lock().unwrap().drain(..).eq(0..=DEEP);
        let top = env.process(recurse(Level(DEEP, dropped.clone()), None));
        // Each step resumes it from the top.
        while env.now() <= f64::from(DEEP) {
            env.step().unwrap();
        }
        let printed = env.to_string();
        assert_eq!(printed.matches("in recurse").count(), DEEP as usize + 1);

        drop(env.fork().unwrap());
        assert!(innermost_went_first());

        let mut fork = env.fork().unwrap();
        top.interrupt(&mut fork);
        assert!(fork.run().unwrap_err().failure().unwrap().is_interrupt());
        assert!(innermost_went_first());

        assert_eq!(env.run_until(top).unwrap(), DEEP);
        assert!(innermost_went_first());
    });
}

#[test]
fn one_recursion_can_terminate_another() {
    let (mut env, dropped) = (Env::new(), Arc::<Mutex<Vec<u32>>>::default());
    let victim = env.process(recurse(Level(14, dropped.clone()), None));
    let top = env.process(recurse(Level(3, dropped.clone()), Some(victim.id())));
    assert_eq!(env.run_until(top).unwrap(), 3);
    assert_eq!(*dropped.lock().unwrap(), [10, 11, 12, 13, 14, 0, 1, 2, 3]);
}

#[test]
fn a_recursion_with_no_end_is_refused() {
    #[process]
    fn again(env: &mut Env) {
        yield_from_!(again());
    }
    on_a_small_stack(|| {
        let mut env = Env::new();
        env.process(again());
        let error = env.run().unwrap_err();
        assert_eq!(error.location().0, file!());
        assert!(error.message().contains("`again` is inside 1000000 others"));
    });
}
