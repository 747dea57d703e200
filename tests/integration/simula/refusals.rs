//! A call that is refused says why, and changes nothing.

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::{extras, waiter};
use crate::journal::Journal;

#[derive(Clone, Copy)]
struct Stage {
    holding: ProcessHandle,
    passive: ProcessHandle,
    ended: ProcessHandle,
    blocked: ProcessHandle,
    at_semaphore: ProcessHandle,
    queue: TriggerQueue,
}

impl Stage {
    fn new() -> (Env, Self) {
        let (mut env, log) = Journal::start();
        let [passive, ended] = extras(&mut env, log, ['P', 'E']);
        let (store, semaphore) = (Store::<u8>::new(&mut env), Semaphore::new(&mut env, 0));
        let stage = Self {
            holding: env.process(waiter(log, 'h', hold(5.0))),
            passive,
            ended,
            blocked: env.process(waiter(log, 'b', store.get())),
            at_semaphore: env.process(waiter(log, 's', semaphore.get())),
            queue: TriggerQueue::new(&mut env),
        };
        ended.terminate(&mut env);
        env.run_until(1.0).unwrap();
        (env, stage)
    }

    #[track_caller]
    fn assert_refused(self, env: &mut Env, kind: ErrorKind, words: &str) {
        let error = env.run().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!((error.kind(), error.location().0), (kind, file!()));
        assert_eq!(self.holding.evtime(env), Some(5.0));
        assert!(self.passive.is_passivated(env) && self.at_semaphore.is_idle(env));
        assert!(self.blocked.is_idle(env) && !self.blocked.is_passivated(env));
    }
}

#[process]
fn caller(env: &mut Env, stage: Stage, call: fn(&mut Env, Stage)) {
    call(env, stage);
}

#[track_caller]
fn refused_in_a_process(kind: ErrorKind, words: &str, call: fn(&mut Env, Stage)) {
    let (mut env, stage) = Stage::new();
    env.process(caller(stage, call));
    stage.assert_refused(&mut env, kind, words);
}

#[track_caller]
fn refused(kind: ErrorKind, words: &str, call: fn(&mut Env, Stage)) {
    refused_in_a_process(kind, words, call);
    let (mut env, stage) = Stage::new();
    call(&mut env, stage);
    stage.assert_refused(&mut env, kind, words);
}

#[test]
fn bad_times() {
    let bad = |words, call| refused(ErrorKind::BadTime, words, call);
    bad("in the past", |env, it| it.holding.reactivate(env, At(0.5)));
    bad("negative", |env, it| {
        it.holding.reactivate(env, Delay(-1.0).prior());
    });
    bad("NaN", |env, it| it.holding.reactivate(env, At(f64::NAN)));
    bad("NaN", |env, it| it.passive.activate(env, Delay(f64::NAN)));
}

fn misuse(words: &str, call: fn(&mut Env, Stage)) {
    refused(ErrorKind::Misuse, words, call);
}

#[test]
fn neighbours_that_are_not_scheduled() {
    misuse("is passive", |env, it| {
        it.holding.reactivate(env, Before(it.passive));
    });
    misuse("has ended", |env, it| {
        it.holding.reactivate(env, After(it.ended));
    });
    misuse("next to itself", |env, it| {
        it.holding.reactivate(env, After(it.holding));
    });
    misuse("waits for", |env, it| {
        it.passive.activate(env, After(it.blocked));
    });
}

#[test]
fn waits_that_cannot_be_moved_or_cut_short() {
    misuse("cannot cancel", |env, it| it.blocked.cancel(env));
    misuse("cannot reactivate", |env, it| {
        it.blocked.reactivate(env, Now);
    });
    misuse("semaphore", |env, it| it.at_semaphore.reactivate(env, Now));
    misuse("only `timed_wait`", |env, it| {
        it.holding.interrupt_wait(env);
    });
    misuse("semaphore", |env, it| it.at_semaphore.interrupt_wait(env));
    misuse("has ended", |env, it| it.ended.interrupt_wait(env));
}

#[test]
fn triggering_an_empty_queue() {
    misuse("nobody to trigger", |env, it| it.queue.trigger_first(env));
    misuse("the trigger queue made at", |env, it| {
        it.queue.trigger_all(env);
    });
}

#[test]
fn calls_that_would_have_to_suspend_the_caller_say_what_to_yield() {
    fn me(env: &Env) -> ProcessId {
        env.active_process().unwrap()
    }

    let misuse = |words, call| refused_in_a_process(ErrorKind::Misuse, words, call);
    misuse("yield_!(passivate())", |env, _| me(env).cancel(env));
    misuse("yield_!(reactivate(", |env, _| me(env).reactivate(env, Now));
    misuse("yield_!(terminate())", |env, _| me(env).terminate(env));
    misuse("is running", |env, it| {
        it.passive.activate(env, Before(me(env)));
    });
    misuse("nothing is next", |env, it| _ = it.passive.next_ev(env));
}

#[test]
fn bad_waits() {
    #[process]
    fn mistaken(env: &mut Env, which: usize) {
        let me = env.active_process().unwrap();
        match which {
            0 => yield_!(hold(-1.0)),
            1 => yield_!(timed_wait(f64::NAN)).unwrap(),
            2 => yield_!(wait_for(me)).unwrap(),
            _ => yield_!(reactivate(After(me))),
        }
    }

    for (which, words) in ["negative", "NaN", "its own end", "next to itself"]
        .iter()
        .enumerate()
    {
        let (mut env, stage) = Stage::new();
        env.process(mistaken(which));
        let kind = [ErrorKind::BadTime, ErrorKind::Misuse][which / 2];
        stage.assert_refused(&mut env, kind, words);
    }
}
