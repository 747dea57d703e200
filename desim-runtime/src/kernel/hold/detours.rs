//! What befalls a hold besides its grant and its release, and how it is described.

use std::marker::PhantomData;
use std::panic::Location;

use super::{Hold, Standing};
use crate::kernel::body::Cell;
use crate::kernel::cause::AnyCause;
use crate::kernel::deadlock::Needs;
use crate::kernel::env::Env;
use crate::kernel::facility::Facility;
use crate::kernel::failure::Reason;
use crate::kernel::handle::Handle;
use crate::kernel::node::{Phase, flag};
use crate::kernel::observer::happening::Kind;
use crate::kernel::schedule::Id;
use crate::kernel::shared::Shared;

impl Env {
    /// Makes a granted hold wait again, until it is granted anew.
    pub(crate) fn regress(&mut self, hold: Hold) {
        self.node_of(hold).phase = Phase::Pending;
        self.schedule.cancel(hold.0.id);
        self.suspect_owner(hold.0.id);
        if self.is_observed() {
            self.note_hold(Kind::Evict, hold.0.id, None);
            self.note_hold(Kind::Request, hold.0.id, None);
        }
    }

    /// Marks a hold as having given up its unit or its place of its own accord. Its process still
    /// releases it, and it is then [`Standing::Revoked`].
    pub(crate) fn surrender(&mut self, hold: Hold) {
        if self.is_observed() {
            self.note_parting(hold.0.id);
        }
        self.node_of(hold).flags |= flag::REVOKED;
    }

    #[cold]
    pub(super) fn note_parting(&self, id: Id) {
        match self.standing(id) {
            Standing::Waiting => self.note_hold(Kind::Withdraw, id, None),
            Standing::Granted => self.note_hold(Kind::Release, id, None),
            Standing::Revoked => {}
        }
    }

    /// Turns a new hold away from the full line of `facility`. It counts as revoked, and a wait for
    /// it fails.
    #[track_caller]
    pub(crate) fn turn_away<F: Facility>(&mut self, hold: Hold, facility: Shared<F>) {
        self.surrender(hold);
        self.nodes[hold.0.id].phase = Phase::Processed;
        let reason = Reason::Balked(self.identity(facility.key().id));
        let failure = self.new_failure(reason, AnyCause::default(), Location::caller());
        self.file_failure(hold.0.id, failure);
        // It does no harm if an interrupt ends that wait first.
        self.nodes[hold.0.id].flags |= flag::DEFUSED;
    }

    /// The facility and the ticket of a hold that is open, if that facility is an `F`.
    #[must_use]
    #[track_caller]
    pub(crate) fn ticket_of<F: Facility>(&self, hold: Hold) -> Option<(Shared<F>, u32)> {
        let node = &self.nodes[hold.find(self)?];
        self.nodes[node.source].body::<Cell<F>>()?;
        Some((Shared(self.hooks(node.source).0, PhantomData), node.count))
    }

    /// Whether an open hold has lost its unit.
    pub(crate) fn is_revoked(&self, hold: Hold) -> bool {
        self.standing(hold.0.id) == Standing::Revoked
    }

    /// What a hold has or waits for, such as "room and 2 units of nurses".
    pub(in crate::kernel) fn describe_hold(&self, id: Id) -> String {
        let mut parts = Vec::new();
        let needs = self.stakes(id, |stake| {
            let name = self.describe(stake.facility.id);
            parts.push(match stake.units {
                1 => name,
                units => format!("{units} units of {name}"),
            });
        });
        match needs {
            _ if parts.is_empty() => self.describe(self.nodes[id].source),
            Needs::All => parts.join(" and "),
            Needs::Any => parts.join(" or "),
        }
    }
}
