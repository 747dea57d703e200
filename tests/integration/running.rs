//! `run`, `run_until`, `step`, `peek`, the start time and `stop`.

use desim_runtime::prelude::*;

use crate::journal::{Journal, answer, sleeper};

#[test]
fn an_empty_model_runs_and_goes_nowhere() {
    let mut env = Env::new();
    env.run().unwrap();
    assert!(!env.step().unwrap());
    assert_eq!((env.now(), env.peek()), (0.0, None));
}

#[test]
fn run_until_stops_before_what_is_due_and_a_later_run_carries_on() {
    let (mut env, log) = Journal::start();
    for (name, delay) in [("a", 1.0), ("b", 5.0), ("c", 5.0)] {
        env.process(sleeper(log, name, delay));
    }
    env.run_until(5.0).unwrap();
    assert_eq!(log.take(&mut env), "a@1");
    assert_eq!((env.now(), env.peek()), (5.0, Some(5.0)));
    env.run_until(5.0).unwrap();
    assert_eq!(log.take(&mut env), "");
    env.process(sleeper(log, "d", 0.0));
    env.run_until(20.0).unwrap();
    assert_eq!(log.take(&mut env), "b@5 c@5 d@5");
    assert_eq!((env.now(), env.peek()), (20.0, None));
}

#[test]
fn run_until_infinity_leaves_the_clock_at_the_last_entry() {
    let mut env = Env::new();
    _ = env.timer(3.0);
    env.run_until(f64::INFINITY).unwrap();
    assert_eq!(env.now(), 3.0);
}

#[test]
fn run_until_a_process_gives_its_result_as_often_as_asked() {
    let (mut env, log) = Journal::start();
    env.process(sleeper(log, "later", 9.0));
    let process = env.process(answer(4.0, 42));
    for _ in 0..2 {
        assert_eq!(env.run_until(process).unwrap(), 42);
        assert_eq!((env.now(), env.peek()), (4.0, Some(9.0)));
    }
}

#[test]
fn run_until_an_event_leaves_its_later_waiters_for_the_next_run() {
    #[process]
    fn waiter(env: &mut Env, log: Journal, timer: Timer) {
        yield_!(timer);
        log.note(env, "waiter");
    }

    let (mut env, log) = Journal::start();
    let timer = env.timer(2.0);
    env.process(waiter(log, timer));
    env.process(sleeper(log, "sleeper", 2.0));
    env.run_until(timer).unwrap();
    assert_eq!((log.take(&mut env), env.now()), (String::new(), 2.0));
    env.run().unwrap();
    assert_eq!(log.take(&mut env), "waiter@2 sleeper@2");
}

#[test]
fn run_until_an_event_that_never_comes_is_an_error_that_can_be_got_over() {
    let mut env = Env::new();
    let event = env.event::<u32>().named(&mut env, "the parcel");
    _ = env.timer(3.0);
    let error = env.run_until(event).unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Unreached, 3.0));
    assert!(error.to_string().contains("the parcel has not happened"));
    event.succeed(&mut env, 1);
    assert_eq!(env.run_until(event).unwrap(), 1);
}

#[test]
fn run_until_an_event_that_fails_gives_the_failure() {
    let mut env = Env::new();
    let event = env.event::<u32>();
    env.call_after(1.0, move |env| event.fail(env, 7_u8));
    let error = env.run_until(event).unwrap_err();
    assert_eq!(error.failure().unwrap().cause(), Some(&7_u8));
}

#[test]
fn peek_tells_the_time_of_the_next_step() {
    let (mut env, log) = Journal::start();
    env.process(sleeper(log, "a", 2.5));
    let mut times = Vec::new();
    while let Some(next) = env.peek() {
        assert!(env.step().unwrap());
        assert_eq!(env.now(), next);
        times.push(next);
    }
    assert_eq!(times, [0.0, 2.5, 2.5]);
}

#[test]
fn the_clock_can_start_at_any_finite_time() {
    for (start, expected) in [(100.0, "b@101 a@103"), (-2.0, "b@-1 a@1")] {
        let (env, log) = Journal::start();
        let mut env = env.starting_at(start);
        env.process(sleeper(log, "a", 3.0));
        env.process(sleeper(log, "b", 1.0));
        env.run().unwrap();
        assert_eq!(log.take(&mut env), expected);
    }
    let error = Env::new().starting_at(f64::NAN).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadTime);
}

#[test]
fn a_process_can_stop_the_run_and_a_later_run_carries_on() {
    #[process]
    fn stopper(env: &mut Env, log: Journal) {
        yield_!(timeout(3.0));
        env.stop();
        log.note(env, "stopping");
        yield_!(timeout(0.0));
        log.note(env, "again");
    }

    let (mut env, log) = Journal::start();
    env.process(stopper(log));
    env.process(sleeper(log, "other", 3.0));
    env.run_until(10.0).unwrap();
    assert!(env.was_stopped());
    assert_eq!((log.take(&mut env), env.now()), ("stopping@3".into(), 3.0));
    env.run_until(10.0).unwrap();
    assert!(!env.was_stopped());
    assert_eq!(log.take(&mut env), "other@3 again@3");
}

#[test]
fn a_model_can_move_to_another_thread_in_the_middle_of_its_run() {
    let (mut env, log) = Journal::start();
    env.process(sleeper(log, "a", 1.0));
    env.process(sleeper(log, "b", 3.0));
    env.run_until(2.0).unwrap();
    let finish = std::thread::spawn(move || {
        env.run().unwrap();
        log.take(&mut env)
    });
    assert_eq!(finish.join().unwrap(), "a@1 b@3");
}

#[test]
fn reaching_an_event_or_a_failure_is_not_a_stop() {
    let mut env = Env::new();
    let process = env.process(answer(1.0, 7));
    env.run_until(process).unwrap();
    assert!(!env.was_stopped());
    env.event::<()>().fail(&mut env, "no");
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Unhandled);
    assert!(!env.was_stopped());
}

#[test]
fn a_handle_that_run_until_refuses_names_the_callers_line_and_does_no_harm() {
    struct Parcel;

    let mut env = Env::new();
    let (foreign, stale) = (Env::new().event::<()>(), env.event::<u8>());
    stale.discard(&mut env);
    let taken = env.event_no_fork();
    taken.succeed(&mut env, Parcel);
    assert!(env.run_until(taken).is_ok());
    let mut pace = RealTime::new(1.0);
    for (error, kind) in [
        (env.run_until(foreign).err(), ErrorKind::ForeignHandle),
        (env.run_until(stale).err(), ErrorKind::StaleHandle),
        (env.run_until(taken).err(), ErrorKind::StaleHandle),
        (
            pace.run_until(&mut env, foreign).err(),
            ErrorKind::ForeignHandle,
        ),
    ] {
        let error = error.unwrap();
        assert_eq!((error.kind(), error.location().0), (kind, file!()));
    }
    env.run().unwrap();
}

#[test]
fn an_error_gives_an_extreme_time_with_an_exponent() {
    for (time, text) in [(1e300, "at time 1e300 "), (2.5e-40, "at time 2.5e-40 ")] {
        let error = Env::new().starting_at(time).run_until(0.0).unwrap_err();
        assert!(error.to_string().starts_with(text), "{error}");
    }
}
