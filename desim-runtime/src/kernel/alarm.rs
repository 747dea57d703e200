//! What a facility needs to act on its own: a place on the schedule, and other ways to end a wait.

use std::panic::Location;

use super::cause::AnyCause;
use super::env::Env;
use super::facility::Facility;
use super::failure::Reason;
use super::node::{BARE, Fresh, Role, flag};
use super::schedule::{Class, Entry};
use super::shared::Shared;
use super::wait::Waiter;

impl Env {
    #[track_caller]
    pub(crate) fn set_alarm<F: Facility>(&mut self, me: Shared<F>, time: f64, class: Class) {
        let (time, id) = (self.checked_time(time), self.expect_live(me.0));
        let was_set = self.schedule.cancel(id).is_some();
        if time < f64::INFINITY {
            self.claim(id);
            self.schedule.insert(id, time, class);
        }
        if was_set {
            self.unclaim(id);
        }
    }

    /// As [`wake`](Self::wake), from a scan, with no hop. If that ends the process's whole wait,
    /// it is the next to run, and so finds the model as it is now.
    pub(crate) fn wake_next(&mut self, waiter: Waiter) {
        let mut id = waiter.0;
        while self.nodes[id].role == Role::Arm {
            self.count_arm(id, None);
            // A condition that is met has scheduled its own waiter.
            id = self.nodes[self.nodes[id].owner].owner;
            if self.schedule.cancel(id).is_none() {
                return;
            }
        }
        self.schedule.push_urgent(Entry::of(id));
    }

    /// Fails a wait that is being armed, since it has found the line of `me` full.
    #[track_caller]
    pub(crate) fn fail_as_balked<F: Facility>(&mut self, me: Shared<F>, waiter: Waiter) {
        let reason = Reason::Balked(self.identity(me.0.id));
        let failure = self.new_failure(reason, AnyCause::default(), Location::caller());
        let failed = self.allocate(BARE, Fresh::new(Role::Event)).0;
        self.file_failure(failed, failure);
        // A race that is interrupted before it hears of this has nothing left to handle.
        self.nodes[failed].flags |= flag::DEFUSED;
        self.meet_at_once(waiter, Some(failed));
        self.take_failure(failed);
        self.nodes.free(failed);
    }
}
