//! The schedule, in words.

use std::fmt;

use crate::kernel::env::Env;
use crate::kernel::interrupt::DELIVER;
use crate::kernel::node::Role;
use crate::kernel::process::ProcessId;
use crate::kernel::schedule::{Id, NONE};

/// Something that is due, from [`Env::schedule`].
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
    pub fn schedule(&self) -> Vec<Scheduled> {
        let mut listing = Vec::new();
        let mut add = |time, what, process: Id| {
            let is_process = self
                .nodes
                .get(process)
                .is_some_and(|it| it.role == Role::Process);
            let process = is_process.then(|| self.view(process).id());
            listing.push(Scheduled {
                time,
                what,
                process,
            });
        };
        if let Some(id) = self.unfinished {
            add(self.now(), self.foretell(id), self.process_behind(id));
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
                errand => {
                    let facility = self.identity(errand >> 1);
                    add(time, format!("{facility} serves whom it can"), NONE);
                }
            }
            if entry.id() != NONE {
                add(
                    time,
                    self.foretell(entry.id()),
                    self.process_behind(entry.id()),
                );
            }
        }
        listing
    }

    /// The process that an arm, a condition or a hold belongs to, if any. Any other node stands
    /// for itself.
    pub(in crate::kernel) fn process_behind(&self, mut id: Id) -> Id {
        while let Some(node) = self.nodes.get(id)
            && matches!(node.role, Role::Arm | Role::Any | Role::All | Role::Hold)
        {
            id = node.owner;
        }
        id
    }

    fn foretell(&self, id: Id) -> String {
        let (node, subject) = (&self.nodes[id], self.process_behind(id));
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
            _ => format!("{name} fires"),
        }
    }
}
