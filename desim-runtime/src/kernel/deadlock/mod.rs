//! Finding processes that wait for each other for ever.
//!
//! A deadlock needs a cycle, in which each process is blocked on the next or on something that the
//! next holds. A new cycle has a new link, so a process is noted as a *suspect* wherever it may get
//! one: with a second hold, a join or an eviction, or when it waits for a hold while others can
//! wait for it. When a run ends, only the suspects and those whom they wait for are looked at.

mod dormant;
mod explain;
mod search;

use self::search::Search;
use super::env::Env;
use super::error::SimError;
use super::handle::{Handle, Key};
use super::hold::Hold;
use super::inspect::parts::Part;
use super::node::{Phase, Role};
use super::schedule::{Id, NONE};
use super::wait::{Armed, Waiter};

/// What a hold has of one facility, or wants of it. See
/// [`Facility::stakes`](super::facility::Facility::stakes).
#[derive(Clone, Copy, Debug)]
pub struct Stake {
    /// The facility's key.
    pub facility: Key,
    /// How many units.
    pub units: usize,
    /// The most units that the facility is going to have. It is `usize::MAX` for a hold that can
    /// be no part of a deadlock: one that will have room made for it by an eviction, or that will
    /// give its units back without its process.
    pub capacity: usize,
    /// The head of its line, if that is another hold and this one cannot overtake it.
    pub behind: Option<Hold>,
}

/// How many of its parts something must get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// Every one.
    All,
    /// One is enough.
    Any,
}

/// Whether a wait can still end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    Open,
    /// It never ends by itself, and depends on nobody: an infinite timeout.
    Never,
    /// It depends on this node, which is stuck.
    Stuck(Id),
}

/// Gives the outlook of a wait for a pending hold or a live process.
pub type Judge<'a> = &'a mut dyn FnMut(Id) -> Outlook;

impl Needs {
    pub(super) fn join(self, left: Outlook, right: Outlook) -> Outlook {
        use Outlook::{Never, Open, Stuck};
        match (self, left, right) {
            (Self::Any, Open, _) | (Self::Any, _, Open) | (_, Open, Open) => Open,
            (_, Stuck(id), _) | (_, _, Stuck(id)) => Stuck(id),
            _ => Never,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Deadlocks {
    are_allowed: bool,
    search: Search,
}

impl Env {
    /// Says whether a run may end in a deadlock, which is otherwise an [`ErrorKind::Deadlock`].
    /// Allow it for a model that breaks its deadlocks by interrupt or by raising a capacity.
    ///
    /// [`ErrorKind::Deadlock`]: crate::ErrorKind::Deadlock
    pub fn allow_deadlocks(&mut self, are_allowed: bool) {
        self.deadlocks.are_allowed = are_allowed;
    }

    /// Notes a process that may come to be in a deadlock.
    #[inline]
    pub(super) fn suspect(&mut self, process: Id) {
        self.deadlocks.search.add(process, self.nodes.capacity());
    }

    /// Comes when the active process starts to wait for a hold that may be pending.
    #[inline]
    pub(super) fn note_blocking(&mut self, hold: Hold) {
        if self.deadlocks.search.has_had_suspects() {
            self.suspect_if_awaitable(hold.0.id);
        }
    }

    /// The same for any wait that has just been armed. For most types it compiles to nothing.
    #[inline(always)]
    pub(super) fn note_armed(&mut self, armed: &impl Armed) {
        if let Some(hold) = armed.awaited_hold(self) {
            self.note_blocking(hold);
        }
    }

    #[cold]
    #[inline(never)]
    fn suspect_if_awaitable(&mut self, hold: Id) {
        let process = &self.nodes[self.turn.active];
        let has_no_other = process.holds == hold && self.nodes[hold].is_alone_in_ring(hold);
        if !has_no_other || process.waiters != NONE {
            self.suspect(self.turn.active);
        }
    }

    /// Notes the process of a waiter or a hold whose outlook has changed while it waits.
    #[inline]
    pub(super) fn suspect_owner(&mut self, id: Id) {
        if self.deadlocks.search.has_had_suspects()
            && let Some(owner) = self.process_at(self.owner_of(id))
        {
            self.suspect(owner.key().id);
        }
    }

    pub(super) fn find_deadlock(&mut self) -> Option<SimError> {
        if self.deadlocks.are_allowed || self.deadlocks.search.is_empty() {
            return None;
        }
        let mut search = std::mem::take(&mut self.deadlocks.search);
        let look = self.observers.look();
        search.run(self);
        let error = explain::explain(self, &search);
        search.reset(self);
        drop(look);
        self.deadlocks.search = search;
        error
    }

    /// The outlook of a wait for `awaited`, which may be any node or none.
    pub(super) fn outlook_for(&self, awaited: Id, judge: Judge<'_>) -> Outlook {
        match self.nodes.get(awaited).map(|it| (it.role, it.phase)) {
            Some((Role::Hold | Role::Process, Phase::Pending)) => judge(awaited),
            _ => Outlook::Open,
        }
    }

    fn outlook_of(&self, process: Id, judge: Judge<'_>) -> Outlook {
        let mut outlook = Outlook::Open;
        if self.is_live_process(process) && self.schedule.time_of(process).is_none() {
            self.view(process).visit_innermost(|part| {
                if let Part::Wait(wait) = part {
                    outlook = wait.outlook(self, Waiter(process), judge);
                }
            });
        }
        outlook
    }

    pub(super) fn stakes(&self, hold: Id, mut each: impl FnMut(Stake)) -> Needs {
        let (facility, hooks) = self.hooks(self.nodes[hold].source);
        (hooks.stakes)(self, facility, Hold(self.nodes.key(hold)), &mut each)
    }

    /// What a process has been granted.
    fn holdings(&self, process: Id, mut each: impl FnMut(Stake)) {
        let ring = self.nodes.ring_backwards(self.nodes[process].holds);
        for hold in ring.filter(|&id| self.is_granted_hold(id)) {
            self.stakes(hold, &mut each);
        }
    }

    /// The part of that which it keeps until it goes on.
    fn possessions(&self, process: Id, mut each: impl FnMut(Stake)) {
        self.holdings(process, |stake| {
            if stake.capacity < usize::MAX {
                each(stake);
            }
        });
    }
}
