//! What a layer needs to run many small jobs from one entry, as though each had its own.

use std::any::Any;

use super::body::Cell;
use super::env::Env;
use super::handle::Handle;
use super::node::{Phase, Role};
use super::schedule::Class;

impl Env {
    #[track_caller]
    pub(crate) fn schedule_call<F>(&mut self, time: f64, class: Class, callback: F)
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

    #[inline]
    pub(crate) fn schedule_mark(&self) -> u64 {
        self.schedule.mark()
    }

    #[inline]
    pub(crate) fn must_give_way(&self) -> bool {
        self.schedule.has_urgent() || self.is_halted()
    }

    #[cold]
    #[track_caller]
    pub(crate) fn blame(&self, culprit: impl Handle, payload: &(dyn Any + Send)) -> ! {
        self.unwind(self.explain_unwind(payload).blaming(culprit.name(self)))
    }
}
