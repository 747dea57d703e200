//! Stays: what a process must end as it must a hold, though it holds nothing. A zone's visits are
//! these.
//!
//! A stay of `with_!` is in its process's ring. So is one other, at the head. Any more hang from a
//! bundle there, so that a source with many of them does not slow the search for deadlocks.

use std::panic::Location;

use super::Hold;
use crate::kernel::env::Env;
use crate::kernel::error::{ErrorKind, SimError};
use crate::kernel::handle::{Handle, Key};
use crate::kernel::node::{BARE, Fresh, Role, flag};
use crate::kernel::process::ProcessId;
use crate::kernel::schedule::{Id, NONE};

/// A stay, from when it begins until it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stay(Key);

/// Hears where a stay was, and when it began.
type Ending = fn(&mut Env, Key, f64);

#[derive(Clone, Default)]
pub(in crate::kernel) struct Stays {
    /// By id.
    began: Vec<f64>,
    ending: Option<Ending>,
}

impl Env {
    /// Begins a stay in `place`, which is never reclaimed. It is the active process's, if there is
    /// one. All stays have the same `ending`, which is called however they end.
    #[inline]
    #[track_caller]
    pub(crate) fn begin_stay(&mut self, place: impl Handle, began: f64, ending: Ending) -> Stay {
        let source = self.expect_live(place.key());
        let key = self.add_bare(Role::Stay, NONE, source);
        self.labels.set_site(key.id, Location::caller());
        let stays = &mut self.stays;
        if stays.began.len() <= key.id as usize {
            stays.began.resize(self.nodes.capacity(), 0.0);
        }
        (stays.began[key.id as usize], stays.ending) = (began, Some(ending));
        if self.active_process().is_some() {
            self.attach_stay(key.id, self.turn.active);
        }
        Stay(key)
    }

    #[inline]
    #[track_caller]
    fn add_bare(&mut self, role: Role, owner: Id, source: Id) -> Key {
        let stamp = self.stamps.next();
        let fresh = Fresh {
            stamp,
            owner,
            source,
            ..Fresh::new(role)
        };
        let id = self.allocate(BARE, fresh).0;
        Key { id, stamp }
    }

    #[inline]
    #[track_caller]
    fn attach_stay(&mut self, id: Id, process: Id) {
        let head = self.nodes[process].holds;
        let first = match self
            .nodes
            .get(head)
            .map(|it| (it.role, it.has(flag::SCOPED)))
        {
            Some((Role::Stays, _)) => return self.join_ring(id, head),
            Some((Role::Stay, false)) => {
                let bundle = self.add_bare(Role::Stays, process, NONE).id;
                self.join_ring(id, bundle);
                bundle
            }
            _ => id,
        };
        self.join_ring(first, process);
        self.nodes[process].holds = first;
    }

    #[inline]
    fn detach_stay(&mut self, id: Id) {
        let owner = self.nodes[id].owner;
        self.leave_ring(id);
        if (self.nodes.get(owner)).is_some_and(|it| it.role == Role::Stays && it.holds == NONE) {
            self.leave_ring(owner);
            self.nodes.free_bare(owner);
        }
    }

    /// Ends a stay, or all those of a bundle. It is in no ring any more.
    #[inline(never)]
    pub(super) fn close_stays(&mut self, id: Id) {
        while self.nodes[id].holds != NONE {
            self.close(self.nodes[id].holds);
        }
        if self.nodes[id].role == Role::Stay && !self.nodes[id].has(flag::RELEASED) {
            self.tell_of_ending(id);
        }
        self.nodes.free_bare(id);
    }

    #[inline]
    fn tell_of_ending(&mut self, id: Id) {
        let (began, ending) = (self.stays.began[id as usize], self.stays.ending);
        let place = self.nodes.key(self.nodes[id].source);
        ending.expect("a stay has begun")(self, place, began);
    }

    /// The error for a stay, or for the first of a bundle.
    pub(super) fn forgotten_stay(&self, mut id: Id) -> SimError {
        if self.nodes[id].role == Role::Stays {
            id = self.nodes[id].holds;
        }
        let message = format!(
            "the process ended without leaving {}, which it entered at this line; enter it in \
             `with_!`, which leaves on every way out, or `disown` a visit that travels on",
            self.describe(self.nodes[id].source)
        );
        self.error_at(self.labels.site(id), ErrorKind::ForgottenHold, message)
    }
}

impl Stay {
    #[track_caller]
    fn expect_open(self, env: &Env) -> Id {
        let Some(id) = Hold(self.0).find(env) else {
            let message = "this visit is over: it has left already, or its process has failed or \
                           been terminated; `disown` a visit that is to outlast its process";
            env.raise(ErrorKind::NotHeld, message);
        };
        id
    }

    #[track_caller]
    pub(crate) fn end(self, env: &mut Env) {
        let id = self.expect_open(env);
        if env.nodes[id].has(flag::SCOPED) {
            env.nodes[id].flags |= flag::RELEASED;
            env.tell_of_ending(id);
        } else {
            env.detach_stay(id);
            env.close_stays(id);
        }
    }

    #[track_caller]
    pub(crate) fn disown(self, env: &mut Env) {
        let id = self.expect_open(env);
        if env.nodes[id].has(flag::SCOPED) {
            let message = "a visit of `with_!` ends with its block, so it cannot be handed on; \
                           enter with `let visit = zone.enter(env)`";
            env.raise(ErrorKind::Misuse, message);
        }
        env.detach_stay(id);
    }

    #[track_caller]
    pub(crate) fn hand_to(self, env: &mut Env, process: ProcessId) {
        if !process.is_alive(env) {
            let message = "cannot hand a visit to a process that has ended";
            return env.reject(ErrorKind::Misuse, message);
        }
        self.disown(env);
        env.attach_stay(self.0.id, process.key().id);
    }

    /// Makes it end with the innermost `with_!` of the active process.
    #[track_caller]
    pub(crate) fn scope(self, env: &mut Env) {
        self.disown(env);
        env.nodes[self.0.id].flags |= flag::SCOPED;
        env.join_ring(self.0.id, env.turn.active);
    }
}
