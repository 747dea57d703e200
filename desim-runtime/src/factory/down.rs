//! Down times, and the state that they leave equipment in.

use super::equipment::State;
use super::floor::{Batch, Machine};
use super::limits::Pace;
use super::log::Action;
use super::standstill::Watch;
use crate::{Class, DownTimes, Env, ErrorKind, process, yield_, yield_from_};

impl Machine {
    /// Takes it down until [`bring_up`](Self::bring_up) is called with the same state. It loads
    /// nothing meanwhile, and its portions pause. Such calls nest.
    #[track_caller]
    pub fn take_down(self, env: &mut Env, state: State) {
        if !state.is_down() {
            let message = format!("`{}` cannot be down in the state `{state}`", self.name(env));
            return env.reject(ErrorKind::BadArgument, message);
        }
        self.get_mut(env).downs[state as usize] += 1;
        self.note_state(env);
    }

    /// Ends one down time in this state. If that was the last, work resumes and it pulls.
    #[track_caller]
    pub fn bring_up(self, env: &mut Env, state: State) {
        let Some(left) = self.get(env).downs[state as usize].checked_sub(1) else {
            let message = format!(
                "`{}` was not taken down in the state `{state}`",
                self.name(env)
            );
            return env.reject(ErrorKind::Misuse, message);
        };
        self.get_mut(env).downs[state as usize] = left;
        self.note_state(env);
    }

    /// Follows a change of its down times or of the jobs on board.
    pub(super) fn note_state(self, env: &mut Env) {
        let machine = self.get_mut(env);
        let usual = if machine.on_board > 0 {
            State::Productive
        } else {
            State::Standby
        };
        let down = State::ALL
            .into_iter()
            .rfind(|&it| machine.downs[it as usize] > 0);
        let (old, new) = (machine.state, down.unwrap_or(usual));
        if old == new {
            return;
        }
        machine.state = new;
        let states = env[self.factory.0].measures.machines[self.index].0;
        states.set(env, new.word());
        self.log_state(env, old, new);
        if old.is_down() == new.is_down() {
            return;
        }
        self.note_processing(env);
        let mut next = self.get(env).portions.head();
        while let Some(ticket) = next {
            let portions = &self.get(env).portions;
            next = portions.behind(ticket);
            // One whose policy has done this reads the state before it next waits.
            if let Some((_, process)) =
                portions[ticket].filter(|it| Some(it.1.id()) != env.active_process())
            {
                process.interrupt(env);
            }
        }
        if !new.is_down() {
            self.log(env, Action::Up);
            // Or the first job that it pulls would start the batch without the others.
            if self.get(env).batch == Batch::Due {
                self.collect_for(env, 0.0);
            }
            self.attend_soon(env);
        }
    }

    /// Follows a change of its state or of its portions.
    pub(super) fn note_processing(self, env: &mut Env) {
        let (now, busy_time) = (env.now(), self.busy_time(env));
        let machine = self.get_mut(env);
        let is_processing = !machine.portions.is_empty() && !machine.state.is_down();
        if is_processing == machine.processing_since.is_some() {
            return;
        }
        (machine.busy_time, machine.processing_since) = (busy_time, is_processing.then_some(now));
        let floor = &mut env[self.factory.0];
        if is_processing {
            floor.processing += 1;
        } else {
            floor.processing -= 1;
        }
        let level = floor.measures.machines[self.index].1;
        level.set(env, f64::from(is_processing));
        self.set_wear_timers(env);
        self.factory.watch_if_still(env);
    }

    /// They run only while it is processing.
    fn set_wear_timers(self, env: &mut Env) {
        for index in 0..self.get(env).wear.len() {
            let machine = self.get(env);
            let (timer, busy_time) = machine.wear[index];
            let left = (busy_time - self.busy_time(env)).max(0.0);
            if machine.processing_since.is_some() || left == 0.0 {
                timer.move_to(env, env.now() + left, Class::Urgent);
            } else {
                timer.cancel(env);
            }
        }
    }

    fn busy_time(self, env: &Env) -> f64 {
        let machine = self.get(env);
        machine.busy_time
            + machine
                .processing_since
                .map_or(0.0, |since| env.now() - since)
    }
}

/// Its changes are urgent, so that a window includes its start and not its end.
#[process]
pub(super) fn down_times(env: &mut Env, machine: Machine, state: State, mut times: DownTimes) {
    let is_by_busy_time = times.is_by_busy_time();
    let mut clock = if is_by_busy_time { 0.0 } else { env.now() };
    let mut pace = Pace::new(env.now(), env[machine.factory.0].layout.end);
    while let Some((from, to)) = times.next_window(env, clock) {
        let mut end = to;
        clock = to;
        if is_by_busy_time {
            yield_from_!(wear(machine, from));
            (end, clock) = (env.now() + (to - from), from);
        } else if from > env.now() {
            yield_from_!(await_change(from));
        }
        machine.take_down(env, state);
        if end == f64::INFINITY {
            return;
        }
        machine.get_mut(env).passing_downs += 1;
        yield_from_!(await_change(end));
        machine.get_mut(env).passing_downs -= 1;
        machine.bring_up(env, state);
        // A list has an end of its own.
        if times.is_endless() {
            pace.count(env, || format!("a down time of `{}`", machine.name(env)));
        }
    }
}

/// Waits for the start or the end of a down time.
#[process]
fn await_change(env: &mut Env, time: f64) {
    Watch::of(env).changes_due += 1;
    yield_!(env.timer_at(time, Class::Urgent));
    Watch::of(env).changes_due -= 1;
}

/// Waits until the machine has processed for this long in all.
#[process]
fn wear(env: &mut Env, machine: Machine, busy_time: f64) {
    if machine.busy_time(env) < busy_time {
        let timer = env.timer_at(f64::INFINITY, Class::Urgent);
        machine.get_mut(env).wear.push((timer, busy_time));
        machine.set_wear_timers(env);
        yield_!(timer);
        machine.get_mut(env).wear.retain(|it| it.0 != timer);
    }
}
