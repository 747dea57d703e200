//! Jobs that note what happens to them.

use desim_runtime::prelude::*;
use desim_runtime::waits::{Request, Wanted};

use crate::journal::Journal;

pub struct Scene {
    pub env: Env,
    pub log: Journal,
}

/// Notes `+name` when it starts and `-name` when it ends, or `!name` if it is interrupted.
#[process]
fn visit<W, D>(env: &mut Env, log: Journal, name: char, at: f64, request: Request<W, D>, time: f64)
where
    W: Wanted + Clone + Send + 'static,
    D: Clone + Send + 'static,
{
    if at > env.now() {
        yield_!(until(at));
    }
    with_!(turn = request, {
        if turn.has_balked(env) {
            return log.note(env, format!("x{name}"));
        }
        if yield_!(turn.interruptible()).is_err() {
            return log.note(env, format!("!{name}"));
        }
        log.note(env, format!("+{name}"));
        let is_done = yield_!(timeout(time).interruptible()).is_ok();
        log.note(env, format!("{}{name}", if is_done { '-' } else { '!' }));
    });
}

/// Notes `name` when its work is done.
#[process]
fn job<W, D>(env: &mut Env, log: Journal, name: char, at: f64, request: Request<W, D>, work: f64)
where
    W: Wanted + Clone + Send + 'static,
    D: Clone + Send + 'static,
{
    if at > env.now() {
        yield_!(until(at));
    }
    yield_!(request.work(work));
    log.note(env, name);
}

impl Scene {
    /// Makes a scene, and whatever `set_up` makes in it.
    pub fn with<T>(set_up: impl FnOnce(&mut Env) -> T) -> (Self, T) {
        let (mut env, log) = Journal::start();
        let made = set_up(&mut env);
        (Self { env, log }, made)
    }

    pub fn visit<W, D>(&mut self, name: char, at: f64, request: Request<W, D>, time: f64)
    where
        W: Wanted + Clone + Send + 'static,
        D: Clone + Send + 'static,
    {
        self.env.process(visit(self.log, name, at, request, time));
    }

    pub fn job<W, D>(&mut self, name: char, at: f64, request: Request<W, D>, work: f64)
    where
        W: Wanted + Clone + Send + 'static,
        D: Clone + Send + 'static,
    {
        self.env.process(job(self.log, name, at, request, work));
    }

    pub fn at(&mut self, time: f64, action: impl FnOnce(&mut Env) + Clone + Send + 'static) {
        self.env.call_after(time - self.env.now(), action);
    }

    /// Runs to the end, and gives the notes.
    #[track_caller]
    pub fn play(&mut self) -> String {
        self.env.run().unwrap();
        self.log.take(&mut self.env)
    }

    #[track_caller]
    pub fn play_until(&mut self, time: f64) -> String {
        self.env.run_until(time).unwrap();
        self.log.take(&mut self.env)
    }

    /// Runs to the end, and gives only the starts.
    #[track_caller]
    pub fn starts(&mut self) -> String {
        let notes = self.play();
        let starts: Vec<_> = notes
            .split(' ')
            .filter_map(|it| it.strip_prefix('+'))
            .collect();
        starts.join(" ")
    }
}
