//! A log that lives in the `Env`, so that it forks with the model.

use std::fmt::Display;

use desim_runtime::prelude::*;

#[derive(Clone, Copy)]
pub struct Journal(Shared<Vec<String>>);

impl Journal {
    /// A new `Env` with an empty journal.
    pub fn start() -> (Env, Self) {
        let mut env = Env::new();
        let journal = Self(env.shared(Vec::new()));
        (env, journal)
    }

    /// Writes `what@time`.
    pub fn note(self, env: &mut Env, what: impl Display) {
        let line = format!("{what}@{}", env.now());
        env[self.0].push(line);
    }

    /// What has been written since the last call, joined by spaces.
    pub fn take(self, env: &mut Env) -> String {
        std::mem::take(&mut env[self.0]).join(" ")
    }

    /// Runs the model to its end, and gives the notes.
    #[track_caller]
    pub fn finish(self, env: &mut Env) -> Vec<String> {
        env.run().unwrap();
        env[self.0].clone()
    }
}

pub fn interrupt_after<T: 'static>(env: &mut Env, delay: f64, target: ProcessHandle<T>) {
    env.call_after(delay, move |env| target.interrupt(env));
}

/// Notes `name` after `delay`.
#[process]
pub fn sleeper(env: &mut Env, log: Journal, name: &'static str, delay: f64) {
    yield_!(timeout(delay));
    log.note(env, name);
}

/// Returns `value` after `delay`.
#[process]
pub fn answer(env: &mut Env, delay: f64, value: u32) -> u32 {
    yield_!(timeout(delay));
    value
}
