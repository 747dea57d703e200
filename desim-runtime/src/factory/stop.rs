//! The rules that end a run.

use super::floor::Factory;
use super::limits::Pace;
use super::log::{Action, Log};
use super::plant::Drain;
use crate::{Class, Env, process, yield_};

impl Factory {
    /// Whether no job is in progress, in transit or otherwise, and the plant has none to release.
    fn is_empty(self, env: &Env) -> bool {
        let floor = &env[self.0];
        floor.lots_by_name.is_empty() && floor.feeders == 0
    }

    /// Only a check that could find the plant empty is scheduled, so that a plant whose jobs are
    /// stuck does not keep the clock running.
    pub(super) fn check_if_empty(self, env: &mut Env) {
        if let Some(period) = env[self.0].layout.stop_when_empty
            && self.is_empty(env)
            && !std::mem::replace(&mut env[self.0].is_checking_empty, true)
        {
            env.process(stop_if_empty(self, period));
        }
        self.watch_if_still(env);
    }

    /// Has each job that has queued for longer than `limit` skip its step.
    fn force_on(self, env: &mut Env, limit: f64) {
        let (now, count) = (env.now(), env[self.0].measures.forced_on);
        for index in 0..env[self.0].queues.len() {
            while let line = &env[self.0].queues[index].arrivals
                && let Some(lot) = line.head().map(|ticket| self.lot_at(env, line[ticket]))
                && lot
                    .get(env)
                    .progress
                    .queued_at
                    .is_some_and(|since| now - since > limit)
            {
                lot.dequeue(env);
                lot.log(env, Log::Job, Action::ForcedOn, None);
                count.increment(env);
                lot.finish_step(env);
            }
        }
    }
}

#[process]
pub(super) fn stop_at(env: &mut Env, time: f64) {
    yield_!(env.timer_at(time, Class::Urgent));
    env.stop();
}

#[process]
fn stop_if_empty(env: &mut Env, factory: Factory, period: f64) {
    let (start, now) = (env[factory.0].start, env.now());
    let check = start + ((now - start) / period).ceil().max(1.0) * period;
    let check = if check.is_finite() {
        check.max(now)
    } else {
        now
    };
    yield_!(env.timer_at(check, Class::Late));
    env[factory.0].is_checking_empty = false;
    if factory.is_empty(env) {
        env.stop();
    }
}

#[process]
pub(super) fn drain(env: &mut Env, factory: Factory, rule: Drain) {
    // Of the checks before the factory was built, only the last is made up for.
    let late = (env.now() - rule.from).max(0.0);
    let first = rule.from.max(env.now() - late % rule.every);
    let (mut checks, mut pace) = (
        0.0,
        Pace::new(env.now().max(first), env[factory.0].layout.end),
    );
    loop {
        let time = (first + checks * rule.every).min(rule.deadline);
        yield_!(env.timer_at(time.max(env.now()), Class::Late));
        if time < rule.deadline {
            factory.force_on(env, rule.max_queue_time);
            // Those that had no other step are done by then.
            yield_!(env.timer_at(env.now(), Class::Late));
        }
        if time == rule.deadline || factory.is_empty(env) {
            return env.stop();
        }
        checks += 1.0;
        pace.count(env, || "the drain's check");
    }
}
