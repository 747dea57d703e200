//! Running, forking and replacing an `Env` from inside a run.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use desim_runtime::observe::{Observer, ObserverHandle};
use desim_runtime::prelude::*;
use desim_runtime::ticking::{Component, Frequency, Tick};

use super::{assert_broken, doer, line_of};

type Deed = fn(&mut Env);

#[derive(Clone)]
struct Ticker(Deed);

impl Tick for Ticker {
    fn tick(&mut self, env: &mut Env, _: Component<Self>) -> bool {
        self.0(env);
        false
    }
}

/// Models that do the deed in a process, a callback and a tick, and then go on until 2,000.
fn models(deed: Deed) -> [Env; 3] {
    let mut models = [(); 3].map(|()| Env::new());
    let [process, callback, tick] = &mut models;
    process.process(doer(deed));
    callback.call_after(3.0, deed);
    Component::new(tick, Frequency::ghz(1), Ticker(deed)).tick_later(tick);
    for env in &mut models {
        _ = env.timer(2000.0);
    }
    models
}

#[test]
fn a_run_inside_its_own_run_is_refused_at_its_line() {
    let deeds: [Deed; 6] = [
        |env| _ = env.run(),
        |env| _ = env.run_until(1e4),
        |env| _ = env.run_until(0.0),
        |env| _ = env.step(),
        |env| _ = RealTime::new(1e9).run(env),
        |env| _ = RealTime::new(1e9).step(env),
    ];
    for mut env in deeds.into_iter().flat_map(models) {
        let error = env.run().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Misuse, "{error}");
        assert!(error.message().contains("inside its own run"), "{error}");
        assert!(line_of(&error).contains("|env| _ ="), "{error}");
        assert_broken(&mut env, &error);
    }
}

struct Silent;

impl Observer for Silent {
    fn observe(&mut self, env: &Env, _: &Happening) -> std::io::Result<()> {
        assert_eq!(env.fork().unwrap_err().kind(), ErrorKind::Unforkable);
        Ok(())
    }
}

#[test]
fn other_models_and_observers_can_come_and_go_inside_a_run() {
    let deed: Deed = |env| {
        let observer = env.observe(Silent);
        env.process(doer(|_| {}));
        assert_eq!(env.fork().unwrap_err().kind(), ErrorKind::Unforkable);
        observer.detach(env).unwrap();

        let mut inner = Env::new();
        inner.process(doer(|_| {}));
        inner.run().unwrap();
        inner.process(doer(|_| panic!("inner")));
        let error = inner.run().unwrap_err();
        assert_eq!((error.time(), error.process()), (7.0, Some("doer#1")));

        // It is back before anything else needs it.
        let mut borrowed = mem::take(env);
        _ = borrowed.timer(5000.0 - borrowed.now());
        *env = borrowed;
    };
    for mut env in models(deed) {
        env.run().unwrap();
        assert_eq!(env.now(), 5000.0);
    }
}

#[test]
fn replacing_the_env_is_an_error() {
    let deeds: [Deed; 3] = [
        |env| *env = Env::new(),
        |env| drop(mem::take(env)),
        |env| {
            fn for_ever(env: &mut Env) {
                env.call_after(1.0, for_ever);
            }
            let [mut twin, ..] = models(|_| {});
            for_ever(&mut twin);
            mem::swap(env, &mut twin);
        },
    ];
    for mut env in deeds.into_iter().flat_map(models) {
        let never = env.event::<()>();
        let error = env.run_until(never).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Misuse, "{error}");
        assert!(error.message().contains("was replaced"), "{error}");
        assert!(error.location().0.contains("faults"), "{error}");
        assert_eq!(env.run().unwrap_err().to_string(), error.to_string());
    }
    let [mut env, ..] = models(deeds[0]);
    let error = env.run().unwrap_err();
    assert_eq!((error.time(), error.process()), (3.0, Some("doer#0")));
}

#[test]
fn an_env_that_was_taken_out_of_its_run_does_not_run_again() {
    static TAKEN: Mutex<Option<Env>> = Mutex::new(None);
    for mut env in models(|env| *TAKEN.lock().unwrap() = Some(mem::take(env))) {
        env.run().unwrap_err();
        let error = TAKEN.lock().unwrap().take().unwrap().run().unwrap_err();
        assert!(error.message().contains("was replaced"), "{error}");
    }
}

#[test]
fn a_mistake_that_the_model_catches_still_breaks_it() {
    for mut env in models(|env| _ = catch_unwind(AssertUnwindSafe(|| env.timer(-1.0)))) {
        assert_eq!(env.run().unwrap_err().kind(), ErrorKind::BadTime);
    }
}

#[test]
fn an_observer_that_reads_itself_is_told_so() {
    struct Vain(Shared<Option<ObserverHandle<Self>>>);

    impl Observer for Vain {
        fn observe(&mut self, env: &Env, _: &Happening) -> std::io::Result<()> {
            _ = env[self.0].unwrap().get(env);
            Ok(())
        }
    }

    let [mut env, ..] = models(|_| {});
    let mirror = env.shared(None);
    env[mirror] = Some(env.observe(Vain(mirror)));
    let error = env.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Observer);
    assert!(line_of(&error).contains(".get(env)"), "{error}");
    env.run().unwrap();
}

#[test]
fn a_study_can_run_inside_a_process() {
    #[derive(Parameters)]
    struct Plain {}

    let [mut env, ..] = models(|_| {
        let build = |env: &mut Env, _: &Plain| {
            env.measure("end", Env::now);
            env.process(doer(|_| {}));
        };
        let results = Study::new(build).replications(2).run().unwrap();
        let end = results.scenario("base").unwrap().measure("end").unwrap();
        assert_eq!(end.summary.mean, Some(4.0));
    });
    env.run().unwrap();
    assert_eq!(env.now(), 2000.0);
}
