//! When each hold was granted, and which holds each facility has granted.
//!
//! Listing a facility's holds as they come and go would slow every request. So there is no register
//! until the model or the search for deadlocks needs one. Only then do grants take a longer way.

use std::cell::{RefCell, RefMut};

use super::Hold;
use crate::kernel::env::Env;
use crate::kernel::facility::Facility;
use crate::kernel::handle::Handle;
use crate::kernel::observer::happening::Kind;
use crate::kernel::schedule::Id;
use crate::kernel::shared::Shared;

/// The first question comes with a shared borrow of the `Env`.
#[derive(Clone, Default)]
pub(in crate::kernel) struct Grants(RefCell<Tables>);

#[derive(Clone, Default)]
struct Tables {
    /// By a hold's id, when it was last granted. It is empty once there is a register, which sends
    /// every grant the longer way at no cost to the short one.
    times: Vec<f64>,
    register: Option<Register>,
}

#[derive(Clone)]
pub(in crate::kernel) struct Register {
    times: Vec<f64>,
    /// By a facility's id. Those that have ended stay until the list is full or is read.
    holds: Vec<Vec<Hold>>,
}

impl Register {
    fn holds_on(&mut self, facility: Id) -> &mut Vec<Hold> {
        let index = facility as usize;
        self.holds
            .resize_with(self.holds.len().max(index + 1), Vec::new);
        &mut self.holds[index]
    }
}

impl Env {
    #[inline]
    pub(super) fn record_grant(&mut self, id: Id) {
        let (now, is_observed) = (self.now(), self.is_observed());
        match self.nodes.grants.0.get_mut().times.get_mut(id as usize) {
            Some(time) if !is_observed => *time = now,
            _ => self.record_grant_with_care(id),
        }
    }

    #[cold]
    #[inline(never)]
    fn record_grant_with_care(&mut self, id: Id) {
        if self.registers_grants() {
            self.suspect_owner(id);
        }
        let mut tables = self.nodes.grants.0.borrow_mut();
        let times = match &mut tables.register {
            Some(register) => {
                let holds = register.holds_on(self.nodes[id].source);
                if holds.len() == holds.capacity() {
                    self.tidy(holds);
                    holds.reserve(holds.len());
                }
                holds.push(Hold(self.nodes.key(id)));
                &mut register.times
            }
            None => &mut tables.times,
        };
        times.resize(self.nodes.capacity().max(times.len()), 0.0);
        times[id as usize] = self.now();
        drop(tables);
        if self.is_observed() {
            self.note_hold(Kind::Grant, id, None);
        }
    }

    /// Leaves those that have a unit, once each and oldest first.
    fn tidy(&self, holds: &mut Vec<Hold>) {
        holds.retain(|hold| self.is_live(hold.0) && self.is_granted_hold(hold.0.id));
        holds.sort_unstable_by_key(|hold| hold.0.stamp);
        holds.dedup();
    }

    #[track_caller]
    pub(crate) fn granted_holds<F: Facility>(&self, facility: Shared<F>) -> Vec<Hold> {
        let facility = self.expect_live(facility.key());
        let mut register = self.register_grants();
        let holds = register.holds_on(facility);
        self.tidy(holds);
        holds.clone()
    }

    pub(in crate::kernel) fn registers_grants(&self) -> bool {
        self.nodes.grants.0.borrow().register.is_some()
    }

    /// The register, which is started if there is none. From then on a grant makes a suspect.
    pub(in crate::kernel) fn register_grants(&self) -> RefMut<'_, Register> {
        RefMut::map(
            self.nodes.grants.0.borrow_mut(),
            |Tables { times, register }| {
                register.get_or_insert_with(|| {
                    let (times, holds) = (std::mem::take(times), Vec::new());
                    let mut register = Register { times, holds };
                    for id in self.nodes.ids().filter(|&id| self.is_granted_hold(id)) {
                        let holds = register.holds_on(self.nodes[id].source);
                        holds.push(Hold(self.nodes.key(id)));
                    }
                    register
                })
            },
        )
    }
}

impl Hold {
    /// When a hold that is granted got its units.
    pub(crate) fn granted_at(self, env: &Env) -> f64 {
        let Tables { times, register } = &*env.nodes.grants.0.borrow();
        register.as_ref().map_or(times, |it| &it.times)[self.0.id as usize]
    }
}
