//! Ending a process from outside, and hearing of an end at once.

use std::panic::Location;

use super::body::Progress;
use super::cause::AnyCause;
use super::env::{Env, Turn};
use super::error::ErrorKind;
use super::failure::{Reason, Thrown};
use super::handle::Handle;
use super::node::{BARE, Fresh, Role, flag};
use super::process::{ProcessHandle, ProcessId};
use super::schedule::{Class, Id, NONE};
use super::timeout::Sleeping;
use super::wait::{Wait, Waiter};

impl<T> ProcessHandle<T> {
    /// Ends it on the spot, unless it has ended. The caller goes on.
    ///
    /// None of its code runs, and it cannot catch this. Its wait is withdrawn, its locals are
    /// dropped and its holds are released. An item that it was granted and has not seen goes back.
    /// If its result is `()`, it counts as having returned. Otherwise whoever asks for the result
    /// gets a [`Failure`](crate::Failure).
    ///
    /// A process ends itself with `return` or [`terminate()`], and not with this.
    ///
    /// ```
    /// use desim_runtime::prelude::*;
    ///
    /// #[process]
    /// fn squatter(env: &mut Env, room: Resource) {
    ///     with_!(turn = room.request(), {
    ///         yield_!(turn);
    ///         yield_!(timeout(1000.0));
    ///     });
    /// }
    ///
    /// let mut env = Env::new();
    /// let room = Resource::new(&mut env, 1);
    /// let squatter = env.process(squatter(room));
    /// env.run_until(1.0)?;
    /// squatter.terminate(&mut env);
    /// assert!(!squatter.is_alive(&env) && room.count(&env) == 0);
    /// # Ok::<(), SimError>(())
    /// ```
    #[track_caller]
    pub fn terminate(self, env: &mut Env) {
        if !self.is_alive(env) {
            return;
        }
        let id = self.key().id;
        if env.nodes[id].body.is_none() {
            let message = "a call cannot end the process that is running; write `return` or \
                           `yield_!(terminate())`";
            return env.reject(ErrorKind::Misuse, message);
        }
        // The caller's turn is put aside, for that of the process that unwinds.
        let turn = &mut env.turn;
        let (active, obstacles, carried) = (turn.active, turn.obstacles, turn.carried.take());
        let thrown = turn.thrown.replace(Thrown::Termination(Location::caller()));
        turn.obstacles &= !(Turn::CARRYING | Turn::MET);
        env.unwind_process(id);
        let turn = &mut env.turn;
        (turn.active, turn.thrown, turn.carried) = (active, thrown, carried);
        turn.obstacles |= obstacles;
    }
}

/// Ends the process that yields it, as [`ProcessHandle::terminate`] ends another. Unlike `return`,
/// it ends the whole process from inside `yield_from_!`.
pub fn terminate() -> Termination {
    Termination(())
}

/// The wait made by [`terminate`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Termination(());

impl Wait for Termination {
    type Armed = Sleeping;

    fn arm(self, env: &mut Env, _: Waiter) -> Sleeping {
        env.turn.thrown = Some(Thrown::Termination(Location::caller()));
        env.turn.obstacles |= Turn::MET;
        Sleeping
    }
}

/// What [`env.watch_end`](crate::extend::Kernel::watch_end) gives, and
/// [`env.unwatch_end`](crate::extend::Kernel::unwatch_end) takes back.
#[derive(Clone, Copy, Debug)]
pub struct EndWatch(Id);

impl Env {
    #[track_caller]
    pub(crate) fn watch_end(&mut self, process: ProcessId, waiter: Waiter) -> EndWatch {
        let fresh = Fresh {
            owner: waiter.0,
            ..Fresh::new(Role::Stop)
        };
        let watch = self.allocate(BARE, fresh).0;
        if process.is_alive(self) {
            self.nodes[process.key().id].flags |= flag::WATCHED;
            self.nodes.enqueue(process.key().id, watch);
        } else {
            self.wake_now(waiter, Class::Front);
        }
        EndWatch(watch)
    }

    pub(crate) fn unwatch_end(&mut self, watch: EndWatch) {
        self.nodes.dequeue(watch.0);
        self.nodes.free(watch.0);
    }

    /// Newest first, since the last to go to the front is the first to leave.
    #[cold]
    pub(super) fn wake_watchers(&mut self, process: Id) {
        let first = self.nodes[process].waiters;
        let mut next = (first != NONE).then(|| self.nodes.last(first));
        while let Some(id) = next {
            next = (id != first).then(|| self.nodes.last(id));
            let node = &self.nodes[id];
            if node.role == Role::Stop && node.owner != NONE {
                self.wake_now(Waiter(node.owner), Class::Front);
                self.nodes.dequeue(id);
            }
        }
    }

    /// Whether the active process is being terminated.
    #[inline]
    pub(super) fn is_terminating(&self) -> bool {
        matches!(self.turn.thrown, Some(Thrown::Termination(_)))
    }

    fn unwind_process(&mut self, id: Id) {
        self.nodes[id].flags &= !flag::PASSIVE;
        if self.has_started(id) {
            return self.resume_with_care(id);
        }
        self.schedule.cancel(id);
        if let Some(body) = &mut self.nodes[id].body {
            body.abandon();
        }
        self.turn.active = id;
        self.end_in_full(id, &Progress::Aborted);
    }

    #[cold]
    pub(super) fn end_by_termination(&mut self, id: Id) {
        self.nodes[id].flags |= flag::TERMINATED;
        if let Some(Thrown::Termination(site)) = self.turn.thrown.take()
            && !self.nodes[id].has(flag::UNIT)
        {
            let failure = self.new_failure(Reason::Terminated, AnyCause::default(), site);
            self.file_failure(id, failure);
            self.nodes[id].flags |= flag::DEFUSED;
        }
        self.release_all(id);
    }
}
