//! Each mistake ends the run with an error that names the time, the process and the model's line.

use desim_runtime::prelude::*;

use crate::journal::{Journal, answer, sleeper};

/// Runs `mistake`, which must go wrong at time 3, at the line that contains `code`.
#[track_caller]
fn check(mut env: Env, mistake: impl Process, kind: ErrorKind, code: &str) -> String {
    env.process(mistake);
    let error = env.run().unwrap_err();
    assert_eq!((error.kind(), error.time()), (kind, 3.0), "{error}");
    assert_eq!(error.process(), Some("mistake#0"), "{error}");
    let (file, line) = error.location();
    assert_eq!(file, file!(), "{error}");
    let source = include_str!("mistakes.rs").lines().nth(line as usize - 1);
    assert!(source.unwrap().contains(code), "{error}");
    // `main` prints an error with `{:?}`.
    let text = format!("{error:?}");
    let message = text.strip_prefix(&format!("at time 3, in mistake#0 ({file}:{line}): "));
    message.expect(&text).to_owned()
}

#[test]
fn a_negative_or_nan_delay() {
    #[process]
    fn mistake(env: &mut Env, delay: f64) {
        yield_!(timeout(3.0));
        yield_!(timeout(delay));
    }

    let run = |delay| check(Env::new(), mistake(delay), ErrorKind::BadTime, "(delay)");
    assert_eq!(run(-1.5), "the delay -1.5 is negative");
    assert_eq!(run(f64::NEG_INFINITY), "the delay -inf is negative");
    assert_eq!(run(f64::NAN), "the delay is NaN");
    assert!(run(-2.0 / 3.0).contains("a random draw, write `.max(0.0)`"));
}

#[test]
fn a_negative_delay_in_a_race_or_for_a_timer() {
    #[process]
    fn mistake(env: &mut Env, in_race: bool) {
        yield_!(timeout(3.0));
        if in_race {
            yield_!(timeout(1.0) | timeout(-2.0));
        }
        env.call_after(-4.0, |_| {});
    }

    check(Env::new(), mistake(true), ErrorKind::BadTime, "-2.0");
    check(Env::new(), mistake(false), ErrorKind::BadTime, "-4.0");
}

#[test]
fn a_delay_that_is_negative_by_rounding_says_how_to_avoid_it() {
    #[process]
    fn rounding(env: &mut Env) {
        yield_!(timeout(0.1));
        yield_!(timeout(0.2));
        yield_!(timeout(0.3 - env.now()));
    }

    let mut env = Env::new();
    env.process(rounding());
    let text = env.run().unwrap_err().to_string();
    assert_eq!(env.now(), 0.1 + 0.2);
    assert!(text.starts_with("at time 0.30000000000000004, in rounding#0"));
    assert!(text.contains("-5.55") && text.contains("e-17"), "{text}");
    assert!(text.contains("delay.max(0.0)"), "{text}");
}

#[test]
fn a_time_in_the_past() {
    #[process]
    fn mistake(env: &mut Env) {
        yield_!(timeout(3.0));
        yield_!(until(2.0));
    }

    let message = check(Env::new(), mistake(), ErrorKind::BadTime, "until(2.0)");
    assert_eq!(message, "the time 2.0 is in the past");
}

#[test]
fn running_until_the_past_is_refused_and_harms_nothing() {
    let mut env = Env::new();
    env.run_until(5.0).unwrap();
    for time in [4.0, f64::NAN] {
        let (error, line) = (env.run_until(time).unwrap_err(), line!());
        assert_eq!(error.kind(), ErrorKind::BadTime);
        assert_eq!(error.location(), (file!(), line));
    }
    env.run_until(6.0).unwrap();
}

#[test]
fn a_stale_handle() {
    #[process]
    fn mistake(env: &mut Env) {
        let old = env.shared(1);
        old.discard(env);
        let new = env.shared(2);
        yield_!(timeout(3.0));
        env[new] += env[old];
    }

    let message = check(Env::new(), mistake(), ErrorKind::StaleHandle, "env[old]");
    assert!(message.contains(".keep(env)"), "{message}");
}

#[test]
fn a_handle_from_another_env() {
    #[process]
    fn mistake(env: &mut Env, event: Event) {
        yield_!(timeout(3.0));
        yield_!(event);
    }

    let (mut env, mut other) = (Env::new(), Env::new());
    let (_twin, event) = (env.event::<()>(), other.event());
    let message = check(env, mistake(event), ErrorKind::ForeignHandle, "(event)");
    assert_eq!(message, "this handle belongs to another `Env`");
}

#[test]
#[should_panic(expected = "this handle belongs to another `Env`")]
fn outside_a_run_a_foreign_handle_panics() {
    let (mut env, mut other) = (Env::new(), Env::new());
    let (_twin, state) = (env.shared(1), other.shared(2));
    env[state] += 1;
}

#[test]
fn triggering_twice() {
    #[process]
    fn mistake(env: &mut Env, gap: f64) {
        let door = env.event().named(env, "the door");
        yield_!(timeout(3.0 - gap));
        door.succeed(env, ());
        if gap > 0.0 {
            yield_!(timeout(gap));
        }
        door.fail(env, "again");
    }

    let run = |gap| {
        check(
            Env::new(),
            mistake(gap),
            ErrorKind::AlreadyTriggered,
            "fail",
        )
    };
    assert!(run(0.0).starts_with("the door has been triggered already"));
    assert!(run(1.0).contains("has been triggered already"));
}

#[test]
fn moving_a_timer_that_has_gone_off() {
    #[process]
    fn mistake(env: &mut Env) {
        let timer = env.timer(3.0);
        yield_!(timer);
        timer.move_to(env, 9.0, Class::Normal);
    }

    check(
        Env::new(),
        mistake(),
        ErrorKind::AlreadyTriggered,
        "move_to",
    );
}

#[test]
fn releasing_what_is_not_held() {
    #[process]
    fn mistake(env: &mut Env, desk: Resource) {
        let hold = yield_!(desk.request());
        hold.release(env);
        yield_!(timeout(3.0));
        hold.release(env); // again
    }

    let mut env = Env::new();
    let desk = Resource::new(&mut env, 1);
    check(env, mistake(desk), ErrorKind::NotHeld, "again");
}

#[test]
fn ending_with_a_forgotten_hold() {
    #[process]
    fn mistake(env: &mut Env, desk: Resource) {
        let _hold = yield_!(desk.request());
        yield_!(timeout(3.0));
    }

    let mut env = Env::new();
    let desk = Resource::new(&mut env, 1).named(&mut env, "the desk");
    let message = check(env, mistake(desk), ErrorKind::ForgottenHold, "request()");
    assert!(message.contains("still held the desk"), "{message}");
}

#[test]
fn a_failed_event_that_nobody_waits_for() {
    #[process]
    fn mistake(env: &mut Env) {
        yield_!(timeout(3.0));
        let pump = env.event::<()>().named(env, "the pump");
        pump.fail(env, "dry");
    }

    let message = check(Env::new(), mistake(), ErrorKind::Unhandled, "pump.fail");
    assert_eq!(message, "the pump failed, and nobody handled it: dry");
}

#[test]
fn a_returned_error_that_nobody_joins() {
    #[process]
    fn mistake(env: &mut Env, text: &'static str) -> Result<(), String> {
        yield_!(timeout(3.0));
        if text.is_empty() {
            return Err("no text".to_owned());
        }
        text.parse::<u32>().map_err(|_| "no number")?;
        Ok(())
    }

    let message = check(Env::new(), mistake(""), ErrorKind::Unhandled, "return Err");
    assert_eq!(message, "it returned an error that nobody handled: no text");
    let message = check(Env::new(), mistake("x"), ErrorKind::Unhandled, "parse");
    assert!(message.ends_with("no number"), "{message}");
}

#[test]
fn an_interrupt_that_is_not_caught() {
    #[process]
    fn mistake(env: &mut Env) {
        let me = env.active_process().unwrap();
        env.call_after(3.0, move |env| me.interrupt_with(env, "fire drill"));
        yield_!(timeout(10.0));
    }

    let message = check(Env::new(), mistake(), ErrorKind::Unhandled, "timeout(10.0)");
    assert!(message.contains(".interruptible()"), "{message}");
    assert!(message.ends_with(": fire drill"), "{message}");
}

#[test]
fn calls_that_cannot_be_made_from_inside() {
    #[process]
    fn mistake(env: &mut Env, which: u32) {
        let child = env.process(answer(1.0, 0));
        yield_!(timeout(3.0));
        match which {
            0 => child.interrupt(env),
            1 => env.active_process().unwrap().interrupt(env),
            _ => env.run().unwrap(),
        }
    }

    let run = |which, code| check(Env::new(), mistake(which), ErrorKind::Misuse, code);
    assert!(run(0, "0 =>").contains("answer#0, which has ended"));
    assert_eq!(run(1, "1 =>"), "a process cannot interrupt itself");
    assert!(run(2, "_ =>").contains("inside its own run"));
}

#[test]
fn a_draw_with_impossible_parameters() {
    use desim_runtime::rand_distr::Gamma;

    #[process]
    fn mistake(env: &mut Env, which: u32, low: f64) -> f64 {
        yield_!(timeout(3.0));
        match which {
            0 => env.exp(-1.0),
            1 => env.normal(1.0, f64::NAN),
            2 => env.uniform(low..1.0),
            3 => f64::from(env.chance(1.5)),
            4 => env.choose(&[]),
            _ => env.sample(Gamma::new(-1.0, 1.0)),
        }
    }

    for (which, code) in (0..).zip(["exp", "normal", "uniform", "chance", "choose", "Gamma"]) {
        check(
            Env::new(),
            mistake(which, 2.0),
            ErrorKind::BadArgument,
            code,
        );
    }
}

#[test]
fn a_panic() {
    #[process]
    fn mistake(env: &mut Env, index: usize) -> u32 {
        let beds = Vec::from([1, 2]);
        yield_!(timeout(3.0));
        assert!(index < 9, "bed {index} is in another ward");
        beds[index]
    }

    let message = check(Env::new(), mistake(9), ErrorKind::Panic, "assert!");
    assert_eq!(message, "panicked: bed 9 is in another ward");
    let message = check(Env::new(), mistake(2), ErrorKind::Panic, "beds[index]");
    assert!(message.contains("index out of bounds"), "{message}");
}

#[test]
fn a_mistake_in_a_helper_or_an_inline_process_names_its_line_and_the_outer_process() {
    #[process]
    fn inner(env: &mut Env) {
        yield_!(timeout(3.0));
        yield_!(timeout(-7.0));
    }

    #[process]
    fn mistake(env: &mut Env) {
        yield_from_!(inner());
    }

    check(Env::new(), mistake(), ErrorKind::BadTime, "-7.0");
}

#[test]
fn a_mistake_in_a_callback_names_the_line_that_made_it() {
    let mut env = Env::new();
    let (_, line) = (env.call_after(2.0, |env| _ = env.timer(-1.0)), line!());
    let error = env.run().unwrap_err();
    let name = format!("the callback made at {}:{line}", file!());
    assert_eq!((error.process(), error.time()), (Some(&*name), 2.0));
}

#[test]
fn a_mistake_during_set_up_is_the_error_of_the_run() {
    let (mut env, log) = Journal::start();
    env.process(sleeper(log, "never", 0.0));
    let (_, line) = (env.timer(-1.0), line!());
    let error = env.run().unwrap_err();
    assert_eq!((error.location(), error.process()), ((file!(), line), None));
    assert_eq!(log.take(&mut env), "");
}

#[test]
fn a_mistake_stops_the_model_for_good_and_an_unhandled_failure_does_not() {
    let (mut env, log) = Journal::start();
    env.event::<()>().fail(&mut env, "ignored");
    env.process(sleeper(log, "after the failure", 1.0));
    assert_eq!(env.run().unwrap_err().kind(), ErrorKind::Unhandled);
    env.run().unwrap();

    env.process(sleeper(log, "never", -1.0));
    env.process(sleeper(log, "after the mistake", 0.0));
    let first = env.run().unwrap_err().to_string();
    assert_eq!(env.step().unwrap_err().to_string(), first);
    assert_eq!(log.take(&mut env), "after the failure@1");
}

#[test]
fn evicting_oneself_names_the_request() {
    #[process]
    fn mistake(env: &mut Env, crane: Resource) {
        let first = yield_!(crane.request().priority(5));
        yield_!(timeout(3.0));
        let second = yield_!(crane.request().priority(1));
        first.release(env);
        second.release(env);
    }

    let mut env = Env::new();
    let crane = Resource::preemptive(&mut env, 1);
    check(env, mistake(crane), ErrorKind::Misuse, "priority(1)");
}

#[test]
fn giving_back_more_than_a_containers_type_can_count() {
    #[process]
    fn mistake(env: &mut Env, tank: Container<u8>) {
        let me = env.active_process().unwrap();
        env.call_after(3.0, move |env| {
            tank.put_now(env, 100);
            me.interrupt(env);
        });
        let _ = yield_!((tank.get(100) & timeout(9.0)).interruptible());
    }

    let mut env = Env::new();
    let tank = Container::new(&mut env, 200, 200);
    check(env, mistake(tank), ErrorKind::BadArgument, "get(100)");
}
