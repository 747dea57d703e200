//! What the kernel reports about facilities: their holds, and their counters.
//!
//! Counters are read after the entry that may have changed them. So they need no hook at each
//! change, and do not show a request that joins a line and is served in the same breath.

use std::cell::RefCell;

use super::happening::{Happening, Kind, Subject};
use crate::kernel::env::Env;
use crate::kernel::facility::Facility;
use crate::kernel::handle::{Handle, Key, Stamp};
use crate::kernel::hold::Hold;
use crate::kernel::node::{Node, Role};
use crate::kernel::schedule::Id;
use crate::kernel::shared::Shared;
use crate::machine::Site;

#[derive(Default)]
pub(super) struct Counters {
    /// The facilities whose counters are to be read.
    stirred: RefCell<Vec<Id>>,
    /// By id: a facility's stamp, and the values that were last told.
    told: RefCell<Vec<(Stamp, Values)>>,
}

type Values = Vec<(&'static str, f64)>;

impl Counters {
    pub(super) fn stir(&self, facility: Id) {
        let mut stirred = self.stirred.borrow_mut();
        if stirred.last() != Some(&facility) {
            stirred.push(facility);
        }
    }
}

impl Env {
    #[inline]
    pub(crate) fn report_counters<F: Facility>(&self, facility: Shared<F>) {
        if self.is_observed() {
            self.stir(facility.key().id);
        }
    }

    #[cold]
    #[inline(never)]
    fn stir(&self, facility: Id) {
        if !self.observers.is_busy() {
            self.observers.counters.stir(facility);
        }
    }

    /// Has every counter told afresh, for an observer that is new.
    pub(super) fn stir_all(&mut self) {
        self.observers.counters.told.get_mut().clear();
        let ids = (0..).take_while(|&id| self.nodes.get(id).is_some());
        for id in ids.filter(|&id| self.is_facility(id)) {
            self.stir(id);
        }
    }

    fn is_facility(&self, id: Id) -> bool {
        self.nodes.get(id).is_some_and(|node| {
            node.role == Role::State && self.nodes.kinds[node.kind as usize].hooks.is_some()
        })
    }

    pub(super) fn tell_counters(&self) {
        let counters = &self.observers.counters;
        let mut told = counters.told.borrow_mut();
        for id in counters.stirred.borrow_mut().drain(..) {
            if !self.is_facility(id) {
                continue;
            }
            let (key, hooks) = self.hooks(id);
            if told.len() <= id as usize {
                told.resize(id as usize + 1, (Stamp::NONE, Vec::new()));
            }
            let (stamp, values) = &mut told[id as usize];
            if std::mem::replace(stamp, key.stamp) != key.stamp {
                values.clear();
            }
            (hooks.counters)(self, key, &mut |name, value| {
                match values.iter_mut().find(|it| it.0 == name) {
                    Some(last) if last.1.total_cmp(&value).is_eq() => return,
                    Some(last) => last.1 = value,
                    None => values.push((name, value)),
                }
                self.tell_observers(&Happening {
                    subject: Some(Subject::Handle(key)),
                    ..Happening::counter(name, value)
                });
            });
        }
    }

    /// Reports what has happened to an open hold, whose node is `id`.
    #[cold]
    #[inline(never)]
    pub(in crate::kernel) fn note_hold(&self, kind: Kind, id: Id, site: Option<Site>) {
        let Node {
            stamp,
            owner,
            source,
            ..
        } = self.nodes[id];
        let key = Key { id, stamp };
        let hold = Hold::from_key(key);
        let note = |facility, value| {
            self.announce(|| Happening {
                subject: Some(Subject::Handle(facility)),
                id: Some(key.serial()),
                location: site.and_then(super::in_model),
                value,
                ..Happening::new(kind)
                    .process(self.process_at(owner).or(self.active_process()))
                    .item(&hold)
            });
        };
        // A wait is told once. What is held is told for each facility, with its units if several.
        let mut is_told = false;
        if !matches!(kind, Kind::Request | Kind::Withdraw) {
            self.stakes(id, |stake| {
                is_told = true;
                note(
                    stake.facility,
                    (stake.units > 1).then_some(stake.units as f64),
                );
            });
        }
        if !is_told {
            note(self.hooks(source).0, None);
        }
    }
}
