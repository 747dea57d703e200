//! What the kernel reports about processes. Each hook is called only if the model is observed.

use super::happening::{Happening, Kind};
use super::in_model;
use crate::kernel::env::Env;
use crate::kernel::failure::Thrown;
use crate::kernel::handle::Handle;
use crate::kernel::node::flag;
use crate::kernel::process::ProcessId;
use crate::kernel::schedule::Id;

impl Env {
    /// The name of the function that a process runs, whatever the model has named it.
    #[cfg(feature = "logs")]
    pub(crate) fn function_of(&self, process: ProcessId) -> &'static str {
        self.kind_name(process.key().id)
    }

    /// Whether something has yet to be reclaimed.
    #[cfg(feature = "logs")]
    pub(crate) fn still_has(&self, key: crate::kernel::handle::Key) -> bool {
        self.is_live(key)
    }

    /// Tells the observers what has been put off.
    pub(in crate::kernel) fn catch_up(&self) {
        self.aside(|| {
            self.tell_spawns();
            self.tell_counters();
        });
    }

    #[cold]
    #[inline(never)]
    pub(in crate::kernel) fn note_spawn(&mut self, id: Id) {
        let spawn = self.process_at(id).map(|it| (it, self.active_process()));
        self.observers.spawned.get_mut().extend(spawn);
    }

    pub(super) fn tell_spawns(&self) {
        for (process, by) in self.observers.spawned.borrow_mut().drain(..) {
            self.tell_observers(&Happening {
                by,
                location: in_model(self.labels.site(process.key().id)),
                ..Happening::new(Kind::Spawn).process(process)
            });
        }
    }

    pub(in crate::kernel) fn note_resume(&self, id: Id) {
        let Some(process) = self.process_at(id) else {
            return;
        };
        let resume = Happening::new(Kind::Resume).process(process);
        self.announce(|| match &self.turn.thrown {
            Some(Thrown::Interrupt(it) | Thrown::Passing(it, _)) => {
                resume.text(it.to_string()).item(it)
            }
            Some(Thrown::Failure(it)) => resume.text(it.to_string()).item(it),
            Some(Thrown::Termination(_)) => resume.text("terminated"),
            None => resume,
        });
    }

    pub(in crate::kernel) fn note_wait(&self, id: Id) {
        let view = self.view(id);
        self.announce(|| Happening {
            location: view.location(),
            ..Happening::new(Kind::Wait)
                .process(view.id())
                .text(view.waits_for().to_string())
        });
    }

    #[cold]
    #[inline(never)]
    pub(in crate::kernel) fn note_end(&self, id: Id) {
        self.announce(|| {
            let end = Happening::new(Kind::End).process(self.process_at(id));
            let node = &self.nodes[id];
            if node.has(flag::TERMINATED) {
                return end.text("terminated");
            }
            let failure = self.failures.get(id as usize).and_then(Option::as_ref);
            let Some(failure) = failure.filter(|_| node.has(flag::FAILED)) else {
                return end;
            };
            let text = match node.body.as_ref().and_then(|it| it.describe_error()) {
                Some(error) => format!("{failure}: {error}"),
                None => failure.to_string(),
            };
            end.text(text).item(failure)
        });
    }

    /// Reports the interrupt that has just been sent.
    #[cold]
    #[inline(never)]
    pub(in crate::kernel) fn note_interrupt(&self) {
        let Some((target, interrupt)) = self.interrupts.back() else {
            return;
        };
        self.announce(|| {
            let cause = interrupt.any_cause().to_string();
            Happening {
                by: self.active_process(),
                location: in_model(interrupt.sent_at),
                ..Happening::new(Kind::Interrupt)
                    .process(ProcessId::from_key(*target))
                    .text(cause.strip_prefix(": ").unwrap_or_default().to_owned())
                    .item(interrupt)
            }
        });
    }
}
