//! Holds, and the scopes of `with_!`.
//!
//! They do not rest on `Drop`, which cannot reach the `Env`. Each process has a ring of them, and
//! the macro ends the newest scoped one on every way out of a block.

mod detours;
pub(super) mod grants;
pub(crate) mod stays;

use std::hint::cold_path;
use std::panic::Location;

use super::env::Env;
use super::error::ErrorKind;
use super::facility::Facility;
use super::handle::{Handle, Key, Stamp};
use super::node::{BARE, Fresh, Node, Phase, Role, flag};
use super::observer::happening::Kind;
use super::process::{ProcessHandle, ProcessId};
use super::schedule::{Entry, Id, NONE};
use super::shared::Shared;
use super::wait::{Armed, Begun, Wait, Waiter};

/// A request for a resource, from when it is made until it is released. Yield it to wait until
/// it is granted.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn patient(env: &mut Env, beds: Resource) {
///     let bed = yield_!(beds.request());
///     yield_!(timeout(48.0));
///     bed.release(env);
/// }
///
/// let mut env = Env::new();
/// let beds = Resource::new(&mut env, 1);
/// env.process(patient(beds));
/// env.process(patient(beds));
/// env.run()?;
/// assert_eq!(env.now(), 96.0);
/// # Ok::<(), SimError>(())
/// ```
#[must_use = "a hold must be released; `with_!` does that for you"]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hold(pub(super) Key);

/// How a hold stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has not been granted.
    Waiting,
    /// It has its unit.
    Granted,
    /// The facility has taken its unit back.
    Revoked,
}

/// What goes back to a facility when a hold ends.
#[derive(Clone, Copy)]
struct Loan {
    facility: Id,
    ticket: u32,
    standing: Standing,
}

/// What `with_!` takes: a request, a visit, or a new handle that is to be reclaimed after the
/// block.
#[diagnostic::on_unimplemented(
    message = "`with_!` cannot hold a `{Self}`",
    label = "expected a request, such as `resource.request()`"
)]
pub trait Scoped {
    /// What the block's variable is bound to.
    type Bound;

    /// Makes the request. It must call [`env.open_hold`](crate::extend::Kernel::open_hold) once,
    /// with `scoped` set.
    #[track_caller]
    fn enter(self, env: &mut Env) -> Self::Bound;
}

#[diagnostic::do_not_recommend]
impl<H: Handle> Scoped for H {
    type Bound = Self;

    #[inline]
    fn enter(self, env: &mut Env) -> Self {
        let id = env.expect_live(self.key());
        env.add_to_ring(Role::Scope, id, flag::SCOPED, self.key().stamp);
        env.disinherit(self.key());
        self
    }
}

impl Env {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn open_hold<F: Facility>(&mut self, facility: Shared<F>, scoped: bool) -> Hold {
        let facility = self.expect_live(facility.key());
        let flags = if scoped { flag::SCOPED } else { 0 };
        let stamp = self.stamps.next();
        let id = self.add_to_ring(Role::Hold, facility, flags, stamp);
        if !scoped {
            // Only such a hold can be forgotten, which is when its line is asked for.
            self.labels.set_site(id, Location::caller());
        }
        if self.is_observed() {
            self.note_hold(Kind::Request, id, Some(Location::caller()));
        }
        Hold(Key { id, stamp })
    }

    #[inline(always)]
    #[track_caller]
    fn add_to_ring(&mut self, role: Role, source: Id, flags: u16, stamp: Stamp) -> Id {
        self.claim(source);
        let process = self.turn.active;
        let ring = match self.nodes.get(process) {
            Some(node) if node.role == Role::Process => node.holds,
            _ => self.raise(ErrorKind::Misuse, "only a process can make a request"),
        };
        let fresh = Fresh {
            role,
            flags,
            stamp,
            owner: process,
            source,
            count: NONE,
        };
        let (id, node) = self.allocate(BARE, fresh);
        if ring == NONE {
            node.start_ring(id);
            self.nodes[process].holds = id;
        } else {
            cold_path();
            let first = &self.nodes[ring];
            if !(first.is_alone_in_ring(ring) && matches!(first.role, Role::Stay | Role::Stays)) {
                self.suspect(process);
            }
            _ = self.nodes.link(ring, id);
        }
        id
    }

    #[inline]
    fn join_ring(&mut self, id: Id, owner: Id) {
        self.nodes[id].owner = owner;
        self.nodes[owner].holds = self.nodes.link(self.nodes[owner].holds, id);
    }

    #[inline]
    pub(crate) fn set_ticket(&mut self, hold: Hold, ticket: u32) {
        self.node_of(hold).count = ticket;
    }

    #[inline]
    pub(crate) fn grant(&mut self, hold: Hold) {
        let node = self.node_of(hold);
        debug_assert_eq!(node.phase, Phase::Pending);
        node.phase = Phase::Triggered;
        self.schedule.push_normal(Entry::of(hold.0.id));
        self.record_grant(hold.0.id);
    }

    /// Processes a grant on the spot, if it is the next entry and nobody else waits for it.
    #[inline(always)]
    fn take_grant_if_next(&mut self, id: Id) -> bool {
        let is_alone = self.nodes[id].waiters == NONE && self.turn.obstacles == 0;
        let is_taken = is_alone && self.schedule.take_if_next(id);
        if is_taken {
            self.nodes[id].phase = Phase::Processed;
        }
        is_taken
    }

    pub(crate) fn revoke(&mut self, hold: Hold) {
        self.node_of(hold).flags |= flag::REVOKED;
        if self.is_observed() {
            self.note_hold(Kind::Evict, hold.0.id, None);
        }
    }

    #[inline]
    fn node_of(&mut self, hold: Hold) -> &mut Node {
        if !self.is_live(hold.0) {
            self.raise(ErrorKind::NotHeld, NOT_HELD);
        }
        &mut self.nodes[hold.0.id]
    }

    /// Ends the innermost `with_!` of the active process.
    #[inline]
    pub(super) fn leave_scope(&mut self) {
        let process = &mut self.nodes[self.turn.active];
        let first = std::mem::replace(&mut process.holds, NONE);
        let node = &self.nodes[first];
        // Usually it is the process's only hold, and has its unit.
        let is_plain = node.is_alone_in_ring(first)
            && (node.role, node.phase, node.flags) == (Role::Hold, Phase::Processed, flag::SCOPED)
            && node.waiters == NONE;
        if is_plain && !self.is_observed() {
            let loan = Loan {
                facility: node.source,
                ticket: node.count,
                standing: Standing::Granted,
            };
            self.nodes.free_bare(first);
            self.give_back(loan);
        } else {
            cold_path();
            self.nodes[self.turn.active].holds = first;
            self.close_innermost_scope();
        }
    }

    #[inline(never)]
    fn close_innermost_scope(&mut self) {
        // The macro pairs each exit with an entry, so the ring has one.
        let mut id = self.nodes.last(self.nodes[self.turn.active].holds);
        while !self.nodes[id].has(flag::SCOPED) {
            id = self.nodes.last(id);
        }
        self.close(id);
    }

    pub(super) fn release_all(&mut self, process: Id) {
        while self.nodes[process].holds != NONE {
            self.close(self.nodes.last(self.nodes[process].holds));
        }
    }

    #[cold]
    pub(super) fn refuse_forgotten_holds(&mut self, process: Id) {
        for id in self.nodes.ring_backwards(self.nodes[process].holds) {
            if matches!(self.nodes[id].role, Role::Stay | Role::Stays) {
                self.unwind(self.forgotten_stay(id));
            }
            if !self.nodes[id].has(flag::REVOKED) {
                let message = format!(
                    "the process ended while it still held {}, which it requested at this line; \
                     release the hold, request it in `with_!`, or pass it on with `hand_to`",
                    self.describe_hold(id)
                );
                let site = self.labels.site(id);
                self.unwind(self.error_at(site, ErrorKind::ForgottenHold, message));
            }
        }
        self.release_all(process);
    }

    #[inline]
    fn close(&mut self, id: Id) {
        self.leave_ring(id);
        let node = &self.nodes[id];
        if node.role == Role::Scope {
            self.end_claim(id);
        } else if node.role != Role::Hold {
            self.close_stays(id);
        } else if node.has(flag::RELEASED) {
            self.nodes.free_bare(id);
        } else {
            let loan = self.call_in(id);
            self.nodes.free_bare(id);
            self.give_back(loan);
        }
    }

    #[inline(never)]
    fn end_claim(&mut self, scope: Id) {
        let Node {
            stamp, source: id, ..
        } = self.nodes[scope];
        self.nodes.free_bare(scope);
        self.unclaim_if_live(Key { id, stamp });
    }

    #[inline]
    fn leave_ring(&mut self, id: Id) {
        let process = std::mem::replace(&mut self.nodes[id].owner, NONE);
        if process != NONE {
            self.nodes[process].holds = self.nodes.unlink(self.nodes[process].holds, id);
        }
    }

    /// Makes sure that a hold wakes nobody, and says what its facility is owed.
    #[inline]
    fn call_in(&mut self, id: Id) -> Loan {
        let node = &self.nodes[id];
        let loan = Loan {
            facility: node.source,
            ticket: node.count,
            standing: self.standing(id),
        };
        if node.phase == Phase::Triggered || node.waiters != NONE {
            self.silence(id);
        }
        if self.is_observed() {
            self.note_parting(id);
        }
        loan
    }

    #[cold]
    fn silence(&mut self, id: Id) {
        let Node {
            phase,
            source,
            stamp,
            ..
        } = self.nodes[id];
        if phase == Phase::Triggered && self.standing(id) == Standing::Granted {
            let (facility, hooks) = self.hooks(source);
            (hooks.forfeit)(self, facility, Hold(Key { id, stamp }));
        }
        self.schedule.cancel(id);
        while self.nodes[id].waiters != NONE {
            self.nodes.dequeue(self.nodes[id].waiters);
        }
    }

    #[inline]
    fn give_back(&mut self, loan: Loan) {
        let (facility, hooks) = self.hooks(loan.facility);
        (hooks.release)(self, facility.id, loan.ticket, loan.standing);
    }

    #[inline]
    fn standing(&self, id: Id) -> Standing {
        match &self.nodes[id] {
            node if node.phase == Phase::Pending => Standing::Waiting,
            node if node.has(flag::REVOKED) => Standing::Revoked,
            _ => Standing::Granted,
        }
    }
}

impl Hold {
    pub(super) fn from_key(key: Key) -> Self {
        Self(key)
    }

    /// What an open hold has, or waits for.
    pub(crate) fn subject(self, env: &Env) -> String {
        env.describe_hold(self.expect_open(env))
    }

    /// It is greater for a later request.
    pub(crate) fn serial(self) -> u64 {
        self.0.serial()
    }

    #[inline]
    #[track_caller]
    fn find(self, env: &Env) -> Option<Id> {
        match env.nodes.get(self.0.id) {
            Some(node) if node.stamp == self.0.stamp => {
                (!node.has(flag::RELEASED)).then_some(self.0.id)
            }
            // This tells a foreign hold from one that has ended.
            _ => env.find(self.0),
        }
    }

    #[inline]
    #[track_caller]
    fn expect_open(self, env: &Env) -> Id {
        match self.find(env) {
            Some(id) => id,
            None => env.raise(ErrorKind::NotHeld, NOT_HELD),
        }
    }

    /// Frees the unit at once, or withdraws the request if it has none. `with_!` does this
    /// itself, unless it has been done inside the block.
    #[inline]
    #[track_caller]
    pub fn release(self, env: &mut Env) {
        match self.find(env) {
            Some(id) if env.nodes[id].has(flag::SCOPED) => {
                let loan = env.call_in(id);
                env.nodes[id].flags |= flag::RELEASED;
                env.give_back(loan);
            }
            Some(id) => env.close(id),
            None => env.reject(ErrorKind::NotHeld, NOT_HELD),
        }
    }

    /// Whether it has yet to be released.
    #[must_use]
    #[track_caller]
    pub fn is_open(self, env: &Env) -> bool {
        self.find(env).is_some()
    }

    /// Whether it has a unit now.
    #[must_use]
    #[track_caller]
    pub fn is_granted(self, env: &Env) -> bool {
        self.find(env)
            .is_some_and(|id| env.standing(id) == Standing::Granted)
    }

    /// Whether it found its line full, and so never joined it.
    #[must_use]
    #[track_caller]
    pub fn has_balked(self, env: &Env) -> bool {
        self.find(env)
            .is_some_and(|id| env.nodes[id].has(flag::FAILED))
    }

    /// The process that must release it, if it is open and has one.
    #[must_use]
    #[track_caller]
    pub fn holder(self, env: &Env) -> Option<ProcessId> {
        env.process_at(env.nodes[self.find(env)?].owner)
    }

    /// Makes another process the holder, so that this one may end without releasing it.
    #[track_caller]
    pub fn hand_to<T>(self, env: &mut Env, process: ProcessHandle<T>) {
        if !process.is_alive(env) {
            return env.reject(
                ErrorKind::Misuse,
                "cannot hand a hold to a process that has ended",
            );
        }
        self.disown(env);
        let (id, process) = (self.0.id, process.key().id);
        env.suspect(process);
        env.join_ring(id, process);
    }

    /// Leaves it with no holder, as when it travels through a store. Any process can then
    /// release it or take it up with [`hand_to`](Self::hand_to).
    #[track_caller]
    pub fn disown(self, env: &mut Env) {
        let id = self.expect_open(env);
        if env.nodes[id].has(flag::SCOPED) {
            let message = "a hold of `with_!` ends with its block, so it cannot be handed on; \
                           request it with `yield_!(resource.request())`";
            env.raise(ErrorKind::Misuse, message);
        }
        env.leave_ring(id);
    }
}

const NOT_HELD: &str = "this hold has been released already, so nothing is held";

#[derive(Clone)]
pub struct AwaitingGrant;

impl Wait for Hold {
    type Armed = AwaitingGrant;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> AwaitingGrant {
        let id = self.expect_open(env);
        env.note_blocking(self);
        env.wait_for(id, waiter);
        AwaitingGrant
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<AwaitingGrant, ()> {
        let id = self.expect_open(env);
        if env.nodes[id].phase == Phase::Pending {
            env.note_blocking(self);
            env.nodes.enqueue(id, waiter.0);
            return Begun::Armed(AwaitingGrant);
        }
        if env.take_grant_if_next(id) {
            return Begun::Over(());
        }
        env.wait_for(id, waiter);
        Begun::Armed(AwaitingGrant)
    }

    #[inline]
    fn win_at_once(&self, env: &mut Env) -> Option<Option<()>> {
        let id = self.0.id;
        let wins = env.schedule.has_only(id) && env.is_live(self.0) && env.take_grant_if_next(id);
        wins.then_some(Some(()))
    }
}

/// Losing a race does not end the hold, which keeps its place in the line.
impl Armed for AwaitingGrant {
    type Output = ();
    type Partial = Option<()>;

    #[inline]
    fn output(self, _: &mut Env, _: Waiter) {}

    #[inline]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        env.is_met(waiter).then_some(())
    }

    #[inline]
    fn withdraw(self, _: &mut Env, _: Waiter) {}

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(env.describe_awaited(waiter).as_deref().unwrap_or("a grant"))
    }
}
