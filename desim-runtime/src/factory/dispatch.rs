//! Push and pull: which job goes on to which equipment, and when.
//!
//! Equipment pulls the moment it can load, so a job that is pushed never overtakes one that a
//! built-in rule could have pulled.

use std::mem::take;

use super::floor::{Batch, Lot, Machine, Status};
use super::log::{Action, Log};
use super::outcome::Fate;
use super::policy::{JobSelector, Pulling};
use super::time::Move;
use crate::{Env, ErrorKind, process};

impl Lot {
    /// Puts it on the first equipment that can load it. Otherwise it queues, or is held.
    pub(super) fn push(self, env: &mut Env) {
        self.log(env, Log::Job, Action::Dispatched, None);
        match self.select_equipment(env) {
            Ok(Some(machine)) => machine.move_in(env, self, Action::Pushed),
            Ok(None) if self.get(env).place.is_some() => {}
            Ok(None) => self.enqueue(env),
            Err(fate) => {
                if self.get(env).place.is_some() {
                    self.dequeue(env);
                }
                self.log(env, Log::Operation, Action::Denied, None);
                self.log(env, Log::Job, Action::Denied, None);
                self.hold(env, fate);
            }
        }
    }

    fn select_equipment(self, env: &mut Env) -> Result<Option<Machine>, Fate> {
        let (factory, layout) = (self.factory, self.factory.layout(env));
        let stage = self.get(env).stage();
        let tools = &layout.operations[stage.operation].tools;
        let pin = stage.pin.map(|place| tools[place]);
        let fits = |env: &Env, it: Machine| {
            pin.is_none_or(|pin| pin == it.index) && it.can_load(env, self.name(env))
        };
        let mut machines = tools.iter().map(|&it| factory.machine_at(it));
        let Some(selector) = &layout.policies.equipment_selector else {
            return Ok(match pin {
                Some(pin) => Some(factory.machine_at(pin)).filter(|&it| fits(env, it)),
                None => machines.find(|&it| fits(env, it)),
            });
        };
        let mut offer = take(&mut env[factory.0].machine_offer);
        offer.reset(env.is_observed());
        offer.items.extend(machines.filter(|it| it.is_enabled(env)));
        let had_choice = !offer.is_empty();
        if had_choice {
            factory.consult(env, |env| selector.0(env, self, &mut offer));
        }
        for (machine, reason) in &offer.refused {
            self.log_refusal(env, *machine, reason);
        }
        let serves = |it: &Machine| it.factory == factory && tools.contains(&it.index);
        let chosen = offer.iter().copied().find(|&it| fits(env, it));
        if chosen.is_some_and(|it| !serves(&it)) {
            let message = "the equipment selector put in equipment that was not on offer";
            env.raise(ErrorKind::Misuse, message);
        }
        let is_denied = had_choice && offer.is_empty();
        env[factory.0].machine_offer = offer;
        if is_denied {
            Err(Fate::Denied)
        } else {
            Ok(chosen)
        }
    }

    fn update_windows(self, env: &mut Env, side: Move) {
        if let Some(update) = env[self.factory.0].layout.policies.window_update.clone() {
            self.factory.consult(env, |env| update.0(env, self, side));
        }
    }
}

impl Machine {
    /// Whether it could load a job for which a port is reserved.
    fn is_open(self, env: &Env) -> bool {
        let state = self.get(env);
        state.is_enabled
            && state.on_board < self.tool(env).ports
            && !state.state.is_down()
            && state.batch != Batch::Running
    }

    pub(super) fn can_load(self, env: &Env, job: &str) -> bool {
        self.is_open(env)
            && (self.has_unreserved_port(env) || self.get(env).reserved_for.contains(job))
    }

    /// Loads jobs until it is full or gets none.
    pub(super) fn fill(self, env: &mut Env) {
        while self.is_open(env) {
            let chosen = match self.tool(env).pulling.clone() {
                Pulling::Rule(_) => self.first_in_line(env),
                Pulling::Selector(selector) => self.select_job(env, &*selector.0),
            };
            match chosen {
                // The selector may have disabled it, or reserved its port.
                Some(lot) if self.can_load(env, lot.name(env)) => {
                    self.move_in(env, lot, Action::Pulled);
                }
                _ => return self.log(env, Action::NothingToPull),
            }
        }
    }

    fn select_job(self, env: &mut Env, selector: &JobSelector) -> Option<Lot> {
        let mut offer = take(&mut env[self.factory.0].lot_offer);
        offer.reset(env.is_observed());
        self.visit_loadable(env, false, |lot, _| offer.items.push(lot));
        offer.sort_unstable_by_key(|it| it.joining(env));
        let mut chosen = None;
        if !offer.is_empty() {
            chosen = self
                .factory
                .consult(env, |env| selector(env, self, &mut offer));
        }
        for (lot, reason) in &offer.refused {
            lot.log_refusal(env, self, reason);
        }
        if chosen.is_some_and(|it| !offer.contains(&it)) {
            let name = self.name(env);
            let message = format!("the job selector of `{name}` chose a job that was not on offer");
            env.raise(ErrorKind::Misuse, message);
        }
        env[self.factory.0].lot_offer = offer;
        chosen
    }

    /// Has it look for work later in this instant, ahead of every arrival and departure. Unlike
    /// the work itself, this is safe in the middle of a policy.
    pub(super) fn attend_soon(self, env: &mut Env) {
        if env[self.factory.0].placed.is_none() {
            env.process(attend(self));
        }
    }

    pub(super) fn move_in(self, env: &mut Env, lot: Lot, how: Action) {
        lot.dequeue(env);
        let (now, floor) = (env.now(), &mut env[self.factory.0]);
        floor.use_reservation(self.index, lot.slot);
        let (machine, state) = (&mut floor.machines[self.index], &mut floor.lots[lot.slot]);
        machine.on_board += 1;
        let on_board = machine.on_board;
        let overrun = (now - state.window(Move::In).to).max(0.0);
        state.status = Status::OnBoard(self);
        let progress = &mut state.progress;
        (progress.moved_in, progress.machine) = (Some(now), Some(self.index));
        (progress.units_left, progress.overrun) = (state.quantity, overrun);
        let overruns = floor.measures.overrun;
        lot.log(env, Log::Operation, how, Some(self));
        if on_board == 1 {
            self.log(env, Action::IdleEnd);
        }
        lot.log_move(env, self, Move::In);
        if overrun > 0.0 {
            overruns.record(env, overrun);
            lot.log(env, Log::Job, Action::Overrun, Some(self));
        }
        if on_board == self.tool(env).ports {
            self.log(env, Action::Full);
        }
        self.note_state(env);
        lot.update_windows(env, Move::In);
        self.take_up(env, lot);
    }

    pub(super) fn move_out(self, env: &mut Env, lot: Lot) {
        let now = env.now();
        let machine = self.get_mut(env);
        machine.on_board -= 1;
        let is_empty = machine.on_board == 0;
        lot.get_mut(env).progress.moved_out = Some(now);
        lot.log_move(env, self, Move::Out);
        if is_empty {
            self.get_mut(env).empty_since = now;
            self.log(env, Action::IdleStart);
        }
        self.note_state(env);
        lot.open_gaps(env);
        lot.update_windows(env, Move::Out);
        let state = lot.get_mut(env);
        state.status = Status::Travelling;
        if now > state.window(Move::Out).to {
            lot.hold(env, Fate::LateOut);
        }
        self.fill(env);
    }
}

#[process]
fn attend(env: &mut Env, machine: Machine) {
    machine.assign_channels(env);
    machine.fill(env);
    machine.start_batch_if_ready(env);
}
