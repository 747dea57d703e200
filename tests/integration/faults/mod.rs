//! Panics in the model's code, calls that a run cannot allow, and the `Env` that they leave.

mod aftermath;
mod panics;
mod reentry;

use desim_runtime::prelude::*;

/// Does a deed at time 3, and waits on.
#[process]
fn doer(env: &mut Env, deed: fn(&mut Env)) {
    yield_!(timeout(3.0));
    deed(env);
    yield_!(timeout(1.0));
}

/// The text of the line that an error names, which must be in these tests.
#[track_caller]
fn line_of(error: &SimError) -> String {
    let (file, line) = error.location();
    assert!(file.contains("faults"), "{error}");
    let source = std::fs::read_to_string(file).unwrap();
    source.lines().nth(line as usize - 1).unwrap().to_owned()
}

/// A broken model gives its error to every run and fork, and can be read.
#[track_caller]
fn assert_broken(env: &mut Env, error: &SimError) {
    let (now, event) = (env.now(), env.event::<()>());
    env.call_after(0.0, |_| unreachable!("a broken model does not run"));
    // At this pace, a run that slept first would never end.
    let mut pace = RealTime::new(1e9);
    for again in [
        env.run().err(),
        env.step().err(),
        env.run_until(now + 9.0).err(),
        env.run_until(now - 9.0).err(),
        env.run_until(event).err(),
        env.fork().err(),
        env.fork_fresh().err(),
        pace.run(env).err(),
        pace.step(env).err(),
        pace.run_until(env, now + 9.0).err(),
    ] {
        assert_eq!(again.unwrap().to_string(), error.to_string());
    }
    assert_eq!(env.now(), now);
    assert!(env.to_string().starts_with(&format!("time {now}")));
    _ = env.figures();
}
