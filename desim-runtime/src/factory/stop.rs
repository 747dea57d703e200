//! The rules that end a run.

use super::floor::{Batch, Factory, Machine};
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
    }

    /// Down times keep the clock running for ever, even if the plant will never be empty. It will
    /// not if nothing else is scheduled, and none of them keeps a job waiting.
    pub(super) fn stop_if_stuck(self, env: &mut Env) {
        let floor = &env[self.0];
        if floor.layout.stop_when_empty.is_none()
            || floor.feeders > 0
            || floor.lots_by_name.is_empty()
            || env.now() < floor.lively_until
            || self.machines(env).any(|it| it.has_work_ahead(env))
        {
            return;
        }
        // Listing the schedule is slow, so its answer is kept for as long as it holds.
        let schedule = env.scheduled();
        match schedule.iter().nth_back(floor.changes_due) {
            Some(entry) => env[self.0].lively_until = entry.time,
            None => env.stop(),
        }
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

impl Machine {
    /// Whether it is processing, or will go on with a job when its calendars bring it up.
    fn has_work_ahead(self, env: &Env) -> bool {
        let (tool, state) = (self.tool(env), self.get(env));
        if !state.state.is_down() {
            return !state.portions.is_empty();
        }
        let may_start = match state.batch {
            Batch::Collecting(_) => state.waiting.len() == tool.channels.len(),
            _ => !state.waiting.is_empty() || !state.portions.is_empty(),
        };
        let may_load = state.is_enabled && state.on_board < tool.ports;
        state.passing_downs == state.downs.iter().sum::<u32>()
            && (may_start || may_load && self.first_in_line(env).is_some())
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
    let mut checks = 0.0;
    loop {
        let time = (rule.from + checks * rule.every).min(rule.deadline);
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
    }
}
