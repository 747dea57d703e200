//! A panic in each kind of code that the runtime calls names the time, the culprit and the line.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use desim_runtime::factory::{Equipment, Job, Plant, Step};
use desim_runtime::prelude::*;
use desim_runtime::rand::Rng;
use desim_runtime::rand_distr::Distribution;
use desim_runtime::ticking::{Component, Frequency, Tick};

use super::{assert_broken, doer, line_of};

/// Panics in the trait that it names. Its `Arc` counts those that have not been dropped.
struct Bomb(&'static str, Arc<()>);

fn bomb(fuse: &'static str) -> Bomb {
    Bomb(fuse, Arc::default())
}

impl Clone for Bomb {
    fn clone(&self) -> Self {
        assert!(self.0 != "clone", "bang in clone");
        Self(self.0, self.1.clone())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(self.0 != "drop", "bang in drop");
    }
}

impl fmt::Debug for Bomb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        assert!(self.0 != "print", "bang in print");
        f.write_str("bomb")
    }
}

impl Distribution<f64> for Bomb {
    fn sample<R: Rng + ?Sized>(&self, _: &mut R) -> f64 {
        panic!("bang in sample")
    }
}

impl Tick for Bomb {
    fn tick(&mut self, _: &mut Env, _: Component<Self>) -> bool {
        panic!("bang in tick")
    }
}

/// Keeps a bomb while a deed is done inside a `try_!`, a `with_!` and a `yield_from_!`.
#[process]
fn carrier(env: &mut Env, bomb: Bomb, deed: fn(&mut Env)) -> Result<(), Bomb> {
    let desk = Resource::new(env, 1);
    _ = try_!({
        with_!(turn = desk.request(), {
            yield_!(turn);
            yield_from_!(doer(deed).boxed(env));
        });
    });
    Err(bomb)
}

#[process]
fn waiter<W: Yield + Send + 'static>(env: &mut Env, wait: W) {
    yield_!(wait);
}

#[track_caller]
fn assert_names(error: &SimError, time: f64, culprit: &str, words: &str) {
    assert_eq!(error.time(), time, "{error}");
    assert!(error.process().unwrap().starts_with(culprit), "{error}");
    assert!(error.message().contains(words), "{error}");
    assert!(line_of(error).contains(words), "{error}");
}

#[track_caller]
fn check(culprit: &str, time: f64, words: &str, set_up: impl FnOnce(&mut Env)) -> SimError {
    let mut env = Env::new();
    set_up(&mut env);
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Panic, "{error}");
    assert_names(&error, time, culprit, words);
    assert_broken(&mut env, &error);
    error
}

#[track_caller]
fn panic_of(work: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    let text = payload.downcast_ref::<&str>().map(ToString::to_string);
    text.unwrap_or_else(|| *payload.downcast().unwrap())
}

#[test]
fn in_a_process_a_sampler_a_callback_or_a_tick() {
    check("carrier#0", 3.0, "deep", |env| {
        env.process(carrier(bomb(""), |_| panic!("deep")));
    });
    check("doer#0", 3.0, "in sample", |env| {
        env.process(doer(|env| _ = env.sample(bomb(""))));
    });
    check("the callback made at tests", 2.0, "called", |env| {
        env.call_after(2.0, |_| panic!("called"));
    });
    check("core", 1000.0, "in tick", |env| {
        let core = Component::new(env, Frequency::ghz(1), bomb(""));
        core.named(env, "core").tick_later(env);
    });
}

#[test]
fn in_a_filter_a_comparison_or_a_predicate() {
    check("bin", 2.0, "picky", |env| {
        let bin = Store::<u8>::filter(env).named(env, "bin");
        env.process(waiter(bin.get_if(|_| panic!("picky"))));
        env.call_after(2.0, move |env| bin.put_now(env, 1));
    });
    check("waiter#1", 0.0, "unsorted", |env| {
        let bin = Store::priority_by(env, |_, _| panic!("unsorted"));
        env.process(waiter(bin.put(1_u8)));
        env.process(waiter(bin.put(2_u8)));
    });
    check("tide", 2.0, "divide", |env| {
        let tide = Watched::new(env, 1).named(env, "tide");
        env.process(waiter(tide.wait_until(|it| 1 / it == 2))); // divide
        env.call_after(2.0, move |env| env[tide] = 0);
    });
}

#[test]
fn in_a_factory_policy() {
    check("", 0.0, "no policy", |env| {
        let plant = Plant::new().equipment(Equipment::new("M"));
        let plant = plant.operation("work", ["M"]);
        let plant = plant.job(Job::new("a").steps([Step::new("work").time(1.0)]));
        let plant = plant.equipment_selector(|_, _, _| panic!("no policy"));
        plant.build(env).unwrap();
    });
}

#[test]
fn in_a_value_that_is_withdrawn_reclaimed_copied_or_described() {
    check("waiter#1", 3.0, "in drop", |env| {
        let bin = Store::new(env).with_capacity(env, 1);
        bin.put_now(env, bomb(""));
        env.process(waiter(bin.put(bomb("drop")) | timeout(2.0)));
        // What was withdrawn is kept for `take_back` until the next put.
        env.call_after(3.0, move |env| _ = env.process(waiter(bin.put(bomb("")))));
    });
    check("parcel", 0.0, "in drop", |env| {
        let parcel = env.event().named(env, "parcel");
        parcel.succeed(env, bomb("drop"));
        parcel.discard(env);
    });
    check("waiter#0", 0.0, "in clone", |env| {
        let parcel = env.event();
        env.process(waiter(parcel));
        parcel.succeed(env, bomb("clone"));
    });
    check("carrier#0", 4.0, "in print", |env| {
        env.process(carrier(bomb("print"), |_| {}));
    });
}

#[test]
fn in_the_value_that_run_until_gives() {
    let mut env = Env::new();
    let carrier = env.process(carrier(bomb("clone"), |_| {}));
    let error = env.run_until(carrier).unwrap_err();
    assert_names(&error, 4.0, "carrier#0", "in clone");
    assert_broken(&mut env, &error);
}

#[test]
fn in_a_library_the_error_says_how_far_the_process_had_got() {
    let mut env = Env::new();
    env.process(doer(|env| _ = env.now().clamp(env.now(), 0.0)));
    let error = env.run().unwrap_err();
    assert!(error.message().contains("it had passed tests"), "{error}");
}

#[test]
fn a_panic_from_elsewhere_is_not_given_the_line_of_an_earlier_one() {
    let mut env = Env::new();
    env.process(doer(|_| {
        _ = catch_unwind(|| panic!("earlier"));
        resume_unwind(Box::new("from another thread"));
    }));
    let error = env.run().unwrap_err();
    assert_eq!(error.message(), "panicked: from another thread");
    assert!(line_of(&error).contains("timeout(3.0)"), "{error}");
}

#[test]
fn a_local_that_panics_as_its_failed_process_is_dropped_adds_to_the_error() {
    let deeds: [fn(&mut Env); 2] = [|_| panic!("first"), |env| _ = env.timer(-1.0)];
    for (deed, kind) in deeds
        .into_iter()
        .zip([ErrorKind::Panic, ErrorKind::BadTime])
    {
        let mut env = Env::new();
        env.process(carrier(bomb("drop"), deed));
        let error = env.run().unwrap_err();
        assert_eq!((error.kind(), error.process()), (kind, Some("carrier#0")));
        assert!(error.message().ends_with("bang in drop"), "{error}");
    }
}

#[test]
fn a_clone_that_panics_fails_only_the_fork() {
    let mut env = Env::new();
    let state = env.shared(bomb("drop"));
    let carrier = env.process(carrier(bomb("clone"), |_| {})).defuse(&mut env);
    env.run_until(1.0).unwrap();
    let error = env.fork().unwrap_err();
    assert_eq!((error.kind(), error.time()), (ErrorKind::Unforkable, 1.0));
    assert!(error.message().starts_with("cannot fork carrier#0"));
    assert!(line_of(&error).contains("in clone"), "{error}");
    env[state].0 = "";
    env.run().unwrap();
    assert_eq!((env.now(), carrier.is_alive(&env)), (4.0, false));
}

#[test]
fn between_runs_a_call_with_no_result_panics_with_the_error_and_reading_does_no_harm() {
    let mut env = Env::new();
    env.measure("yield", |_| -> f64 { panic!("no formula") });
    env.process(carrier(bomb("print"), |_| {}));
    env.run_until(1.0).unwrap();
    let text = panic_of(|| _ = env.figures());
    assert!(text.starts_with("at time 1, in the measure `yield` (tests"));
    let text = panic_of(|| _ = env.to_string());
    assert!(text.starts_with("at time 1, in carrier#0 (tests"), "{text}");
    env.run_until(3.5).unwrap();
}

#[test]
fn a_termination_between_runs_that_panics_breaks_the_model() {
    let mut env = Env::new();
    let carrier = env.process(carrier(bomb("drop"), |_| {}));
    env.run_until(1.0).unwrap();
    assert_eq!(panic_of(|| carrier.terminate(&mut env)), "bang in drop");
    let error = env.run().unwrap_err();
    assert_names(&error, 1.0, "carrier#0", "in drop");
}

#[test]
fn dropping_an_env_drops_everything_and_then_raises_the_first_panic() {
    for is_unwinding in [false, true] {
        let (mut env, count) = (Env::new(), Arc::new(()));
        for _ in 0..2 {
            let live = || Bomb("drop", count.clone());
            env.process(carrier(live(), |_| {}));
            _ = env.shared(live());
            Component::new(&mut env, Frequency::ghz(1), live());
        }
        env.run_until(1.0).unwrap();
        let text = panic_of(move || {
            let _env = env;
            assert!(!is_unwinding, "earlier");
        });
        let expected = ["at time 1, in carrier#0 (tests", "earlier"][usize::from(is_unwinding)];
        assert!(text.starts_with(expected), "{text}");
        assert_eq!(Arc::strong_count(&count), 1);
    }
}
