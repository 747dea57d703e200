//! Interrupts at awkward moments.

use desim_runtime::prelude::*;

use crate::journal::{Journal, interrupt_after};

#[process]
fn sleeper(env: &mut Env, log: Journal, naps: u32) {
    for _ in 0..naps {
        match yield_!(timeout(10.0).interruptible()) {
            Ok(()) => log.note(env, "rested"),
            Err(it) => log.note(env, format!("{it}, {} left", it.remaining())),
        }
    }
}

#[test]
fn an_interrupted_timeout_says_what_was_left_and_leaves_the_schedule() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(sleeper(log, 1));
    interrupt_after(&mut env, 4.0, sleeper);
    assert_eq!(log.finish(&mut env), ["interrupted, 6 left@4"]);
    assert_eq!(env.now(), 4.0);
}

#[test]
fn interrupts_before_the_start_hit_successive_waits_and_the_rest_are_dropped() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(sleeper(log, 2));
    for cause in ["one", "two", "three"] {
        sleeper.interrupt_with(&mut env, cause);
    }
    assert_eq!(
        log.finish(&mut env),
        ["interrupted: one, 10 left@0", "interrupted: two, 10 left@0"]
    );
}

#[test]
fn an_interrupt_goes_ahead_of_a_timeout_that_is_due() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(sleeper(log, 2));
    interrupt_after(&mut env, 10.0, sleeper);
    assert_eq!(
        log.finish(&mut env),
        ["interrupted, 0 left@10", "rested@20"]
    );
}

#[test]
fn a_cause_comes_back_only_as_its_own_type() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Fault(u8);

    #[process]
    fn machine(env: &mut Env) -> (Option<Fault>, Option<u8>) {
        let interrupt = yield_!(timeout(f64::INFINITY).interruptible()).unwrap_err();
        (interrupt.cause().copied(), interrupt.cause().copied())
    }

    let mut env = Env::new();
    let machine = env.process(machine());
    machine.interrupt_with(&mut env, Fault(3));
    assert_eq!(env.run_until(machine).unwrap(), (Some(Fault(3)), None));
}

#[process]
fn work_at(env: &mut Env, desk: Resource) {
    with_!(turn = desk.request(), {
        yield_!(turn);
        yield_!(timeout(10.0));
    });
}

#[test]
fn catching_around_several_steps_releases_only_the_holds_inside() {
    #[process]
    fn clerk(env: &mut Env, desks: Resource) -> (f64, usize) {
        with_!(outer = desks.request(), {
            yield_!(outer);
            let caught = try_!({
                yield_!(timeout(1.0));
                yield_from_!(work_at(desks));
            });
            (caught.unwrap_err().remaining(), desks.count(env))
        })
    }

    let mut env = Env::new();
    let desks = Resource::new(&mut env, 2);
    let clerk = env.process(clerk(desks));
    interrupt_after(&mut env, 4.0, clerk);
    assert_eq!(env.run_until(clerk).unwrap(), (7.0, 1));
}

#[test]
fn an_uncaught_interrupt_fails_the_process_and_frees_its_units() {
    let mut env = Env::new();
    let desk = Resource::new(&mut env, 1);
    let worker = env.process(work_at(desk));
    interrupt_after(&mut env, 4.0, worker);
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Unhandled, 4.0));
    assert!(error.failure().unwrap().is_interrupt());
    assert_eq!((worker.is_alive(&env), desk.count(&env)), (false, 0));
}

#[test]
fn an_interrupted_join_leaves_the_child_running() {
    #[process]
    fn parent(env: &mut Env, log: Journal) {
        let child = env.process(sleeper(log, 1));
        while yield_!(child.interruptible()).is_err() {
            log.note(env, "disturbed");
        }
        log.note(env, "joined");
    }

    let (mut env, log) = Journal::start();
    let parent = env.process(parent(log));
    interrupt_after(&mut env, 4.0, parent);
    assert_eq!(
        log.finish(&mut env),
        ["disturbed@4", "rested@10", "joined@10"]
    );
}

#[test]
fn interrupting_a_process_that_has_ended_is_an_error() {
    let (mut env, log) = Journal::start();
    let sleeper = env.process(sleeper(log, 1));
    interrupt_after(&mut env, 11.0, sleeper);
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Misuse, 11.0));
}

#[test]
fn interrupting_oneself_is_an_error() {
    #[process]
    fn fidget(env: &mut Env) {
        let me = env.active_process().unwrap();
        me.interrupt(env);
    }

    let mut env = Env::new();
    env.process(fidget());
    let error = env.run().unwrap_err();
    assert_eq!(
        (error.kind(), error.process()),
        (ErrorKind::Misuse, Some("fidget#0"))
    );
}
