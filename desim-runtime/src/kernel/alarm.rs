//! What a facility needs to act on its own: a place on the schedule, and a way to hand over at once.

use super::env::Env;
use super::facility::Facility;
use super::node::Role;
use super::schedule::{Class, Entry};
use super::shared::Shared;
use super::wait::Waiter;

impl Env {
    /// Has [`Facility::scan`] called at `time`, with [`Side::Puts`](super::facility::Side::Puts).
    ///
    /// A facility has one alarm, so this replaces any earlier one. An infinite time turns it off.
    #[track_caller]
    pub fn set_alarm<F: Facility>(&mut self, me: Shared<F>, time: f64, class: Class) {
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
}
