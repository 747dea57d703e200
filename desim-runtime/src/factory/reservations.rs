//! Ports that are kept for particular jobs.

use super::floor::{Factory, Floor, Machine};
use crate::Env;

impl Machine {
    /// Keeps a port, or the next to come free, for the job of this name, which need not have been
    /// released yet. That lasts until the job moves in here or ends. It does not steer the job
    /// here, as a pin does.
    ///
    /// Says whether the job now has a port: it has not if all are reserved for others. Equipment
    /// with unlimited ports always has one, and keeps no reservations.
    pub fn reserve(self, env: &mut Env, job: &str) -> bool {
        let (ports, reserved_for) = (self.tool(env).ports, &self.get(env).reserved_for);
        if ports == usize::MAX || reserved_for.contains(job) {
            return true;
        }
        let has_room = reserved_for.len() < ports;
        if has_room {
            self.get_mut(env).reserved_for.insert(job.to_owned());
            let reserving = env[self.factory.0].reserving.entry(job.to_owned());
            reserving.or_default().insert(self.index);
            self.attend_soon(env);
        }
        has_room
    }

    /// Frees the port that is reserved for this job, and says whether there was one.
    pub fn cancel_reservation(self, env: &mut Env, job: &str) -> bool {
        let was_reserved = env[self.factory.0].unreserve(self.index, job);
        if was_reserved {
            self.attend_soon(env);
        }
        was_reserved
    }

    pub(super) fn has_unreserved_port(self, env: &Env) -> bool {
        let state = self.get(env);
        state.on_board + state.reserved_for.len() < self.tool(env).ports
    }
}

impl Factory {
    pub(super) fn cancel_reservations(self, env: &mut Env, job: &str) {
        while let Some(&index) = env[self.0].reserving.get(job).and_then(|it| it.first()) {
            self.machine_at(index).cancel_reservation(env, job);
        }
    }
}

impl Floor {
    /// Ends the reservation that the job in this slot has on a machine, if it has one.
    pub(super) fn use_reservation(&mut self, machine: usize, slot: usize) {
        if !self.machines[machine].reserved_for.is_empty() {
            let name = std::mem::take(&mut self.lots[slot].name);
            self.unreserve(machine, &name);
            self.lots[slot].name = name;
        }
    }

    fn unreserve(&mut self, machine: usize, job: &str) -> bool {
        if let Some(machines) = self.reserving.get_mut(job)
            && machines.remove(&machine)
            && machines.is_empty()
        {
            self.reserving.remove(job);
        }
        self.machines[machine].reserved_for.remove(job)
    }
}
