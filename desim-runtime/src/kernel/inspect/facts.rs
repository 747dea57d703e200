//! What a node is, and whose.

use super::parts::Part;
use crate::kernel::env::Env;
use crate::kernel::node::{Phase, Role, flag};
use crate::kernel::process::ProcessId;
use crate::kernel::schedule::{Id, NONE};
use crate::kernel::wait::Waiter;

impl Env {
    pub(crate) fn process_of(&self, waiter: Waiter) -> Option<ProcessId> {
        self.process_at(self.owner_of(waiter.0))
    }

    /// The process that an arm, a condition or a hold belongs to, if any, or what a timer was set
    /// [for](Self::call_for). Any other node stands for itself.
    pub(in crate::kernel) fn owner_of(&self, mut id: Id) -> Id {
        while let Some(node) = self.nodes.get(id)
            && (matches!(node.role, Role::Arm | Role::Any | Role::All | Role::Hold)
                || node.role == Role::Event && node.owner != NONE)
        {
            id = node.owner;
        }
        id
    }

    /// The handle of a node that is a process, live or not.
    #[inline]
    pub(in crate::kernel) fn process_at(&self, id: Id) -> Option<ProcessId> {
        let is_process = self.nodes.get(id)?.role == Role::Process;
        is_process.then(|| ProcessId::from_key(self.nodes.key(id)))
    }

    pub(in crate::kernel) fn is_live_process(&self, id: Id) -> bool {
        (self.nodes[id].role, self.nodes[id].phase) == (Role::Process, Phase::Pending)
    }

    pub(in crate::kernel) fn is_granted_hold(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        node.role == Role::Hold
            && node.phase != Phase::Pending
            && !node.has(flag::RELEASED | flag::REVOKED)
    }

    pub(in crate::kernel) fn has_started(&self, id: Id) -> bool {
        let view = self.view(id);
        let mut has_started = view.is_running();
        view.visit_innermost(|part| has_started |= matches!(part, Part::Function(_, 1..)));
        has_started
    }
}
