//! A call that is refused says why, and changes nothing.

use desim_runtime::prelude::*;
use desim_runtime::simula::*;

use super::{extras, story, waiter};
use crate::journal::Journal;

#[derive(Clone, Copy)]
struct Stage {
    log: Journal,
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
            log,
            holding: env.process(waiter(log, 'h', hold(5.0))),
            passive,
            ended,
            blocked: env.process(waiter(log, 'b', store.get())),
            at_semaphore: env.process(waiter(log, 's', semaphore.get())),
            queue: TriggerQueue::new(&mut env),
        };
        // This one shows whether the first has lost its place among equal times.
        env.process(waiter(log, 'i', hold(5.0)));
        env.call_after(6.0, move |env| store.put_now(env, 7));
        env.call_after(7.0, move |env| semaphore.release(env));
        ended.terminate(&mut env);
        env.run_until(1.0).unwrap();
        (env, stage)
    }

    #[track_caller]
    fn assert_ends_the_run(self, env: &mut Env, kind: ErrorKind, words: &str) {
        assert_says(&env.run().unwrap_err(), kind, words);
        assert_eq!(self.holding.evtime(env), Some(5.0));
    }

    #[track_caller]
    fn assert_goes_on(self, env: &mut Env) {
        assert_eq!(story(env, self.log), "h:()@5 i:()@5 b:7@6 s:()@7");
    }
}

#[track_caller]
fn assert_says(error: &SimError, kind: ErrorKind, words: &str) {
    assert!(error.message().contains(words), "{error}");
    assert_eq!((error.kind(), error.location().0), (kind, file!()));
}

/// One call in its two forms.
#[derive(Clone, Copy)]
struct Call {
    plain: fn(&mut Env, Stage),
    tried: fn(&mut Env, Stage) -> Option<SimError>,
}

macro_rules! call {
    (|$env:ident, $it:tt| $on:expr => $plain:ident | $tried:ident($($argument:expr)?)) => {
        Call {
            plain: |$env, $it| _ = $on.$plain($env, $($argument)?),
            tried: |$env, $it| $on.$tried($env, $($argument)?).err(),
        }
    };
}

#[process]
fn caller<F: Fn(&mut Env) + Send + 'static>(env: &mut Env, call: F) {
    call(env);
}

/// `make` has the call made by a process, or by `main`.
#[track_caller]
fn refused_by(make: fn(&mut Env, Act), kind: ErrorKind, words: &'static str, call: Call) {
    let (mut env, stage) = Stage::new();
    make(&mut env, Box::new(move |env| (call.plain)(env, stage)));
    stage.assert_ends_the_run(&mut env, kind, words);

    let (mut env, stage) = Stage::new();
    let attempt = move |env: &mut Env| {
        let before = env.to_string();
        assert_says(&(call.tried)(env, stage).unwrap(), kind, words);
        assert_eq!(env.to_string(), before);
    };
    make(&mut env, Box::new(attempt));
    stage.assert_goes_on(&mut env);
}

type Act = Box<dyn Fn(&mut Env) + Send>;

fn a_process(env: &mut Env, act: Act) {
    env.process(caller(act));
}

#[track_caller]
fn refused(kind: ErrorKind, words: &'static str, call: Call) {
    refused_by(a_process, kind, words, call);
    refused_by(|env, act| act(env), kind, words, call);
}

fn misuse(words: &'static str, call: Call) {
    refused(ErrorKind::Misuse, words, call);
}

macro_rules! moving {
    (|$it:ident| $who:ident, $placement:expr) => {
        call!(|env, $it| $it.$who => reactivate | try_reactivate($placement))
    };
}

#[test]
fn bad_times() {
    let bad = |words, call| refused(ErrorKind::BadTime, words, call);
    bad("in the past", moving!(|it| holding, At(0.5)));
    bad("negative", moving!(|it| holding, Delay(-1.0).prior()));
    bad("NaN", moving!(|it| holding, At(f64::NAN)));
    let call = call!(|env, it| it.passive => activate | try_activate(Delay(f64::NAN)));
    bad("NaN", call);
}

#[test]
fn neighbours_that_are_not_scheduled() {
    misuse("is passive", moving!(|it| holding, Before(it.passive)));
    misuse("has ended", moving!(|it| holding, After(it.ended)));
    misuse("next to itself", moving!(|it| holding, After(it.holding)));
    let call = call!(|env, it| it.passive => activate | try_activate(After(it.blocked)));
    misuse("waits for", call);
}

#[test]
fn waits_that_cannot_be_moved_or_cut_short() {
    let call = call!(|env, it| it.blocked => cancel | try_cancel());
    misuse("cannot cancel", call);
    misuse("cannot reactivate", moving!(|it| blocked, Now));
    misuse("semaphore", moving!(|it| at_semaphore, Now));
    let call = call!(|env, it| it.holding => interrupt_wait | try_interrupt_wait());
    misuse("only `timed_wait`", call);
    let call = call!(|env, it| it.at_semaphore => interrupt_wait | try_interrupt_wait());
    misuse("semaphore", call);
    let call = call!(|env, it| it.ended => interrupt_wait | try_interrupt_wait());
    misuse("has ended", call);
}

#[test]
fn triggering_an_empty_queue() {
    let call = call!(|env, it| it.queue => trigger_first | try_trigger_first());
    misuse("nobody to trigger", call);
    let call = call!(|env, it| it.queue => trigger_all | try_trigger_all());
    misuse("the trigger queue made at", call);
}

fn me(env: &Env) -> ProcessId {
    env.active_process().unwrap()
}

#[test]
fn calls_that_would_have_to_suspend_the_caller_say_what_to_yield() {
    let misuse = |words, call| refused_by(a_process, ErrorKind::Misuse, words, call);
    let call = call!(|env, _| me(env) => cancel | try_cancel());
    misuse("yield_!(passivate())", call);
    let call = call!(|env, _| me(env) => reactivate | try_reactivate(Now));
    misuse("yield_!(reactivate(", call);
    let call = call!(|env, it| it.passive => activate | try_activate(Before(me(env))));
    misuse("is running", call);

    let (mut env, stage) = Stage::new();
    env.process(caller(|env| me(env).terminate(env)));
    stage.assert_ends_the_run(&mut env, ErrorKind::Misuse, "yield_!(terminate())");
}

#[test]
fn nothing_is_next_after_an_idle_process() {
    let call = call!(|env, it| it.passive => next_ev | try_next_ev());
    refused_by(
        a_process,
        ErrorKind::Misuse,
        "is passive; ask `is_idle`",
        call,
    );
}

#[test]
fn bad_waits() {
    #[process]
    fn mistaken(env: &mut Env, which: usize) {
        let me = me(env);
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
        stage.assert_ends_the_run(&mut env, kind, words);
    }
}
