//! What a layer needs to run many small jobs from one entry, as though each had its own.

use std::any::Any;

use super::body::Cell;
use super::env::Env;
use super::handle::Handle;
use super::node::{Phase, Role};
use super::schedule::Class;

impl Env {
    /// Calls `callback` at `time`, in the given place among the entries of that instant. Unlike
    /// [`call_after`](Self::call_after) it cannot be cancelled or moved, and so costs less.
    #[track_caller]
    pub fn call_at<F>(&mut self, time: f64, class: Class, callback: F)
    where
        F: FnOnce(&mut Self) + Clone + Send + 'static,
    {
        let time = self.checked_time(time);
        if time < f64::INFINITY {
            let kind = self.nodes.kind::<(Class, F)>("timer");
            let id = self.make(kind, Role::Event, Cell::<()>::EMPTY).id;
            self.nodes[id].phase = Phase::Triggered;
            self.claim(id);
            self.add_callback(id, callback);
            self.schedule.insert(id, time, class);
        }
    }

    /// A number that changes whenever something is scheduled for a later time. While it stays the
    /// same, more work can be added to the latest entry of such a time without jumping the queue.
    #[inline]
    #[must_use]
    pub fn schedule_mark(&self) -> u64 {
        self.schedule.sequence().into()
    }

    /// Whether a callback that has more work should leave it to a [`Class::Front`] entry, because
    /// a process start or an interrupt is due, or the run is to stop.
    #[inline]
    #[must_use]
    pub fn must_give_way(&self) -> bool {
        self.schedule.has_urgent() || self.is_halted()
    }

    /// Carries on an unwinding that a callback has caught, as the run's error. That names
    /// `culprit` where it would name a process.
    #[cold]
    #[track_caller]
    pub fn blame(&self, culprit: impl Handle, payload: &(dyn Any + Send)) -> ! {
        let mut error = self.explain_unwind(payload);
        error.0.process = Some(culprit.name(self));
        self.unwind(error)
    }
}
