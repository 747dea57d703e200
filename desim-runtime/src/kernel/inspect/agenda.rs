//! The schedule, in words.

use std::fmt;

use crate::kernel::env::Env;
use crate::kernel::interrupt::DELIVER;
use crate::kernel::node::Role;
use crate::kernel::process::ProcessId;
use crate::kernel::schedule::{Id, NONE};
use crate::kernel::wait::Waiter;

/// Something that is due, from [`Env::scheduled`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scheduled {
    /// When it is due.
    pub time: f64,
    /// What will happen, in words.
    pub what: String,
    /// The process that it is for, if it is for one in particular.
    pub process: Option<ProcessId>,
}

impl fmt::Display for Scheduled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {}: {}", self.time, self.what)
    }
}

impl Env {
    /// Everything that is scheduled, in the order in which it is due to happen.
    #[must_use]
    pub fn scheduled(&self) -> Vec<Scheduled> {
        let (mut listing, _look) = (Vec::new(), self.observers.look());
        let mut add = |time, what, id| {
            let process = self.process_of(Waiter(id));
            listing.push(Scheduled {
                time,
                what,
                process,
            });
        };
        if let Some(id) = self.unfinished {
            add(self.now(), self.foretell(id), id);
        }
        let mut entries: Vec<_> = self.schedule.entries().collect();
        entries.sort_unstable_by_key(|it| it.0);
        let mut interrupts = self.interrupts.iter();
        for (position, entry) in entries {
            let time = position.time();
            match entry.errand() {
                NONE => {}
                DELIVER => {
                    if let Some((target, interrupt)) = interrupts.next()
                        && self.is_live(*target)
                        && self.is_live_process(target.id)
                    {
                        let name = self.identity(target.id);
                        add(time, format!("{name} is {interrupt}"), target.id);
                    }
                }
                errand => add(time, self.foretell(errand >> 1), NONE),
            }
            if entry.id() != NONE {
                add(time, self.foretell(entry.id()), entry.id());
            }
        }
        listing
    }

    fn foretell(&self, id: Id) -> String {
        let (node, subject) = (&self.nodes[id], self.owner_of(id));
        let name = match subject {
            NONE => "a hold with no holder".to_owned(),
            _ => self.describe(subject),
        };
        match node.role {
            Role::Process if self.is_live_process(id) && !self.has_started(id) => {
                format!("{name} starts")
            }
            Role::Process if self.is_live_process(id) => format!("{name} goes on"),
            Role::Process => format!("the end of {name} is announced"),
            Role::Hold => format!("{name} gets {}", self.describe_hold(id)),
            Role::Arm => format!("{name} has one of its waits met"),
            Role::Any | Role::All => format!("{name} has its condition fail"),
            Role::State => format!("{name} serves whom it can"),
            Role::Event if subject != id => format!("{name} {}", self.kind_name(id)),
            _ => format!("{name} fires"),
        }
    }
}
