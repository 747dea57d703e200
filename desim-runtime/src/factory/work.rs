//! Work on board: channels, portions and batches.

use std::cmp::Reverse;
use std::mem::take;

use super::draw::Purpose;
use super::floor::{Batch, Lot, Machine};
use super::layout::Kind;
use super::limits::MOST_AT_ONCE;
use super::log::{Action, Log};
use super::policy::Timing;
use crate::extend::Rank;
use crate::{Class, Env, ErrorKind, Yield, process, timeout, yield_, yield_from_};

/// Some of a job's units, on a channel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portion {
    pub(super) lot: Lot,
    pub(super) machine: Machine,
    pub(super) channel: usize,
    pub(super) units: u32,
    pub(super) serial: u64,
    /// Its place among the machine's portions.
    ticket: u32,
}

impl Machine {
    /// Starts on a job that has just moved in, or has it wait.
    pub(super) fn take_up(self, env: &mut Env, lot: Lot) {
        self.get_mut(env).waiting.join(Rank::default(), lot);
        if self.tool(env).is_batch() {
            self.start_batch_if_ready(env);
        } else {
            self.assign_channels(env);
            if lot.get(env).progress.started.is_none() {
                lot.log(env, Log::Equipment, Action::WaitingForChannel, Some(self));
            }
        }
    }

    /// Also starts the wait of a batch that has its first job.
    pub(super) fn start_batch_if_ready(self, env: &mut Env) {
        let (tool, state) = (self.tool(env), self.get(env));
        let Kind::Batch { max_wait } = tool.kind else {
            return;
        };
        let (batch, number) = (state.batch, state.batches);
        let is_ready = batch == Batch::Due || state.waiting.len() == tool.channels.len();
        if batch == Batch::Running || state.waiting.is_empty() {
            return;
        }
        if is_ready && !state.state.is_down() {
            if let Batch::Collecting(timer) = batch {
                timer.interrupt(env);
            }
            let state = self.get_mut(env);
            (state.batch, state.batches) = (Batch::Running, number + 1);
            self.assign_channels(env);
        } else if batch == Batch::Empty {
            self.collect_for(env, max_wait);
        }
    }

    /// Lets its batch fill for this long, and to the end of that instant.
    pub(super) fn collect_for(self, env: &mut Env, wait: f64) {
        let timer = env.process(batch_wait(self, self.get(env).batches, wait));
        self.get_mut(env).batch = Batch::Collecting(timer);
    }

    /// Gives the free channels to the jobs on board, in the order in which they were loaded.
    pub(super) fn assign_channels(self, env: &mut Env) {
        let (is_batch, state) = (self.tool(env).is_batch(), self.get(env));
        if state.state.is_down() || is_batch && state.batch != Batch::Running {
            return;
        }
        let mut next = state.waiting.head();
        while let Some(ticket) = next
            && !self.get(env).free_channels.is_empty()
        {
            let lot = self.get(env).waiting[ticket];
            let Some(channel) = self.take_channel(env, lot) else {
                next = self.get(env).waiting.behind(ticket);
                continue;
            };
            self.start_portion(env, lot, channel);
            // A job in a batch keeps its one channel for all its portions.
            if is_batch || lot.get(env).progress.units_left == 0 {
                let waiting = &mut self.get_mut(env).waiting;
                next = waiting.behind(ticket);
                waiting.leave(ticket);
            }
        }
    }

    fn take_channel(self, env: &mut Env, lot: Lot) -> Option<usize> {
        let floor = self.factory.0;
        let Some(selector) = env[floor].layout.policies.channel_selector.clone() else {
            return self.get_mut(env).free_channels.pop().map(|it| it.0);
        };
        let mut free = take(&mut env[floor].channel_offer);
        free.clear();
        free.extend(self.get(env).free_channels.iter().map(|it| it.0));
        free.sort_unstable();
        let chosen = self
            .factory
            .consult(env, |env| selector.0(env, self, lot, &free));
        let is_free = chosen.is_some_and(|it| free.contains(&it));
        env[floor].channel_offer = free;
        let channel = chosen?;
        if !is_free {
            let name = self.name(env);
            let message = format!(
                "the channel selector chose channel {channel} of `{name}`, which is not free"
            );
            env.raise(ErrorKind::Misuse, message);
        }
        (self.get_mut(env).free_channels).retain(|it| it.0 != channel);
        chosen
    }

    fn free_channel(self, env: &mut Env, channel: usize) {
        self.get_mut(env).free_channels.push(Reverse(channel));
    }

    /// The time of a job's next portion, with no extras.
    fn process_time(self, env: &mut Env, lot: Lot) -> f64 {
        let time = match &self.tool(env).timing {
            None => return lot.step_time(env).expect("a step with no time was refused"),
            Some(Timing::Drawn(time)) => return lot.draw(env, time, Purpose::Portion),
            Some(Timing::Policy(policy)) => {
                let policy = policy.clone();
                self.factory.consult(env, |env| policy.0(env, self, lot))
            }
        };
        if !(time >= 0.0 && time.is_finite()) {
            let (job, name) = (lot.name(env), self.name(env));
            env.raise(
                ErrorKind::BadTime,
                format!("the process time of `{job}` on `{name}` is {time}"),
            );
        }
        time
    }

    /// What [`Rule::ShortestTime`](super::Rule::ShortestTime) ranks a job by.
    pub(super) fn work_for(self, env: &mut Env, lot: Lot) -> f64 {
        let channel = self.tool(env).channels[0];
        let portions = lot.quantity(env).div_ceil(channel.batch_size);
        (self.process_time(env, lot) + channel.extra_time) * f64::from(portions)
    }

    fn start_portion(self, env: &mut Env, lot: Lot, channel: usize) {
        if self.get(env).portions.len() == MOST_AT_ONCE {
            let name = self.name(env);
            let message = format!(
                "more than {MOST_AT_ONCE} portions are inside `{name}`; give it a longer first step \
                 or a larger batch size"
            );
            env.raise(ErrorKind::BadArgument, message);
        }
        let own = self.tool(env).channels[channel];
        let (time, now) = (self.process_time(env, lot) + own.extra_time, env.now());
        let floor = &mut env[self.factory.0];
        let progress = &mut floor.lots[lot.slot].progress;
        let units = progress.units_left.min(own.batch_size);
        progress.units_left -= units;
        progress.portions_started += 1;
        progress.portions_running += 1;
        progress.started.get_or_insert(now);
        floor.portions += 1;
        let ticket = floor.machines[self.index]
            .portions
            .join(Rank::default(), None);
        let started = Portion {
            lot,
            machine: self,
            channel,
            units,
            serial: floor.portions,
            ticket,
        };
        let process = env.process(portion(started, time));
        self.get_mut(env).portions[ticket] = Some((started, process));
        self.note_processing(env);
        started.log(env, Action::ProcessStart);
    }
}

impl Portion {
    fn end(self, env: &mut Env, has_channel: bool) {
        let Self {
            lot,
            machine,
            channel,
            ..
        } = self;
        machine.get_mut(env).portions.leave(self.ticket);
        self.log(env, Action::ProcessEnd);
        let now = env.now();
        let progress = &mut lot.get_mut(env).progress;
        progress.portions_running -= 1;
        let has_units_left = progress.units_left > 0;
        if !has_units_left && progress.portions_running == 0 {
            progress.ended = Some(now);
            lot.finish_step(env);
        }
        if has_units_left && machine.tool(env).is_batch() {
            machine.start_portion(env, lot, channel);
        } else if has_channel {
            machine.free_channel(env, channel);
        }
        machine.assign_channels(env);
        let state = machine.get_mut(env);
        if state.portions.is_empty() && state.waiting.is_empty() {
            state.batch = Batch::Empty;
        }
        machine.note_processing(env);
    }
}

#[process]
fn portion(env: &mut Env, portion: Portion, time: f64) {
    let machine = portion.machine;
    if let Kind::Pipelined { first_step } = machine.tool(env).kind
        && first_step < time
    {
        yield_from_!(work(machine, first_step));
        machine.free_channel(env, portion.channel);
        machine.assign_channels(env);
        yield_from_!(work(machine, time - first_step));
        portion.end(env, false);
    } else {
        yield_from_!(work(machine, time));
        portion.end(env, true);
    }
}

/// Lets this much up time pass. It is interrupted whenever the machine goes down or comes up.
#[process]
fn work(env: &mut Env, machine: Machine, time: f64) {
    let mut left = time;
    while left > 0.0 {
        if machine.state(env).is_down() {
            let _ = yield_!(timeout(f64::INFINITY).interruptible());
        } else {
            left =
                yield_!(timeout(left).interruptible()).map_or_else(|it| it.remaining(), |()| 0.0);
        }
    }
}

/// Starts a batch that has not filled. It is interrupted if the batch starts without it.
#[process]
fn batch_wait(env: &mut Env, machine: Machine, number: u64, max_wait: f64) {
    if yield_!(timeout(max_wait).interruptible()).is_err() {
        return;
    }
    machine.get_mut(env).batch = Batch::Closing;
    // Arrivals are late entries. The second hop follows those of this instant's departures too.
    yield_!(env.timer_at(env.now(), Class::Late));
    yield_!(env.timer_at(env.now(), Class::Late));
    if machine.get(env).batches == number {
        machine.get_mut(env).batch = Batch::Due;
        machine.start_batch_if_ready(env);
    }
}
