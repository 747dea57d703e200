//! Pacing by the wall clock. Only lower bounds are asserted, which hold on a busy host too.

use std::time::{Duration, Instant};

use desim_runtime::prelude::*;

use crate::journal::{Journal, answer, sleeper};

fn lenient(factor: f64) -> RealTime {
    RealTime::new(factor).strict(false)
}

#[test]
fn nothing_happens_before_its_wall_clock_time() {
    #[process]
    fn ticker(env: &mut Env, start: Instant) {
        for tick in 1..=4 {
            yield_!(timeout(2.0));
            assert!(start.elapsed() >= Duration::from_millis(10 * tick));
        }
    }

    let (mut env, start) = (Env::new().starting_at(1e6), Instant::now());
    env.process(ticker(start));
    lenient(0.005).run_until(&mut env, 1e6 + 12.0).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(60));
    assert_eq!(env.now(), 1e6 + 12.0);
}

#[test]
fn runs_end_where_they_would_at_full_speed() {
    let (mut env, log) = Journal::start();
    let mut pace = lenient(1e-4);
    for (name, delay) in [("a", 1.0), ("b", 2.0), ("c", 2.0), ("d", 9.0)] {
        env.process(sleeper(log, name, delay));
    }
    let result = env.process(answer(3.0, 6));
    env.call_after(5.0, Env::stop);
    pace.run_until(&mut env, 2.0).unwrap();
    assert_eq!(log.take(&mut env), "a@1");
    assert_eq!(pace.run_until(&mut env, result).unwrap(), 6);
    assert_eq!((log.take(&mut env), env.now()), ("b@2 c@2".into(), 3.0));
    pace.run_until(&mut env, 20.0).unwrap();
    assert_eq!(env.now(), 5.0);
    pace.run(&mut env).unwrap();
    assert_eq!((log.take(&mut env), env.now()), ("d@9".into(), 9.0));
}

#[test]
fn an_awaited_process_gives_its_error_as_a_value() {
    #[process]
    fn refuser(env: &mut Env) -> Result<(), u8> {
        yield_!(timeout(1.0));
        Err(3)
    }

    let mut env = Env::new();
    let (refuser, never) = (env.process(refuser()), env.event::<()>());
    let result = lenient(1e-4).run_until(&mut env, refuser);
    assert_eq!(result.unwrap(), Err(3));
    let error = lenient(1e-4).run_until(&mut env, never).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreached);
}

#[test]
fn a_strict_run_that_falls_behind_is_an_error_and_can_go_on_leniently() {
    let (mut env, log) = Journal::start();
    env.call_after(0.0, |_| std::thread::sleep(Duration::from_millis(20)));
    env.call_after(1.0, move |env| log.note(env, "next"));
    let mut pace = RealTime::new(0.001);
    assert_eq!((pace.factor(), pace.is_strict()), (0.001, true));
    assert_eq!(pace.run(&mut env).unwrap_err().kind(), ErrorKind::TooSlow);
    assert_eq!(log.take(&mut env), "");
    pace.strict(false).run(&mut env).unwrap();
    assert_eq!(log.take(&mut env), "next@1");
}

#[test]
fn sync_forgets_a_pause() {
    let (mut env, mut pace) = (Env::new(), lenient(0.01));
    pace.run_until(&mut env, 1.0).unwrap();
    std::thread::sleep(Duration::from_millis(30));
    pace.sync();
    let start = Instant::now();
    pace.run_until(&mut env, 3.0).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(20));
}

#[test]
fn a_factor_must_be_positive_and_finite() {
    for factor in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let error = RealTime::new(factor).run_until(&mut Env::new(), 1.0);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::BadArgument);
    }
}

#[test]
fn an_event_that_was_not_reached_can_still_fail_unhandled() {
    let mut env = Env::new();
    let event = env.event::<()>();
    let error = lenient(0.001).run_until(&mut env, event).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreached);
    event.fail(&mut env, "late");
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Unhandled);
}
