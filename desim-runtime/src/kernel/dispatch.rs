//! What happens when an entry comes off the schedule.

use std::hint::cold_path;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::body::Progress;
use super::cause::AnyCause;
use super::env::{Env, Turn};
use super::failure::{Reason, Thrown};
use super::interrupt::DELIVER;
use super::node::{Phase, Role, flag};
use super::schedule::{Entry, Id, NONE};

impl Env {
    /// The copy for an observed model is apart, so that the other has no hooks to pass.
    #[inline(always)]
    pub(super) fn dispatch<const OBSERVED: bool>(&mut self, entry: Entry) {
        let (id, errand) = (entry.id(), entry.errand());
        if errand != NONE {
            self.run_errand(errand);
            if id == NONE {
                return;
            }
        }
        let node = &self.nodes[id];
        let process = if (node.role, node.phase) == (Role::Process, Phase::Pending) {
            id
        } else if node.role == Role::Hold && self.nodes.has_one_waiter(id) {
            // As `process_event`, with none of what only events and crowds need.
            let waiter = self.nodes.process_for_one(id);
            if self.nodes[waiter].role == Role::Arm {
                return self.count_arm(waiter, None);
            }
            waiter
        } else {
            cold_path();
            return self.fire(id);
        };
        self.resume::<OBSERVED>(process);
    }

    #[inline(always)]
    fn run_errand(&mut self, errand: u32) {
        if errand == DELIVER {
            cold_path();
            self.deliver_interrupt();
        } else {
            self.run_scan(errand);
        }
    }

    #[inline(never)]
    fn fire(&mut self, id: Id) {
        let node = &self.nodes[id];
        match node.role {
            Role::Arm => self.count_arm(id, None),
            // A condition has an entry of its own only when it has failed.
            Role::Any | Role::All => self.tell(node.owner, Some(id)),
            // A facility has an entry of its own only when its alarm is set.
            Role::State => self.run_scan(id << 1),
            _ => self.on_behalf_of(id, |env| env.process_event(id)),
        }
    }

    /// Marks an event, an ended process or a granted hold as processed, and tells its waiters.
    pub(super) fn process_event(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        node.phase = Phase::Processed;
        let (stamp, role) = (node.stamp, node.role);
        let failed = node.has(flag::FAILED).then_some(id);
        // A waiter may release a hold, and so free it.
        while self.nodes[id].waiters != NONE && self.nodes[id].stamp == stamp {
            let waiter = self.nodes[id].waiters;
            self.nodes.dequeue(waiter);
            let has_more = self.nodes[id].waiters != NONE;
            if self.nodes[waiter].role == Role::Stop {
                self.nodes[waiter].phase = Phase::Processed;
                self.nodes[id].flags |= flag::HANDLED;
                self.turn.obstacles |= Turn::STOPPING;
                if has_more {
                    self.unfinished = Some(id);
                    self.nodes[id].phase = Phase::Triggered;
                    return;
                }
            } else if has_more {
                self.turn.obstacles |= Turn::WAITERS_LEFT;
                self.tell(waiter, failed);
                self.turn.obstacles &= !Turn::WAITERS_LEFT;
            } else {
                self.tell(waiter, failed);
            }
        }
        if role != Role::Hold {
            self.check_handled(id);
            self.retire(id);
        }
    }

    /// Tells a waiter that its wait is over. `failed` is the node that it waited for, if that did.
    #[inline]
    fn tell(&mut self, waiter: Id, failed: Option<Id>) {
        if self.nodes[waiter].role == Role::Arm {
            return self.count_arm(waiter, failed);
        }
        if let Some(failed) = failed {
            self.throw_failure(waiter, failed);
        }
        self.resume_with_care(waiter);
    }

    #[cold]
    pub(super) fn throw_failure(&mut self, waiter: Id, failed: Id) {
        self.nodes[failed].flags |= flag::HANDLED;
        // A callback looks for itself, and a returned `Err` arrives as the value.
        if self.nodes[waiter].role == Role::Process && !self.nodes[failed].has(flag::RETURNED_ERR) {
            self.turn.thrown = Some(Thrown::Failure(self.failure_of(failed)));
        }
    }

    /// Resumes a process from code that both copies of `dispatch` share.
    #[inline(always)]
    pub(super) fn resume_with_care(&mut self, id: Id) {
        if self.is_observed() {
            self.resume_observed(id);
        } else {
            self.resume::<false>(id);
        }
    }

    #[cold]
    #[inline(never)]
    fn resume_observed(&mut self, id: Id) {
        self.resume::<true>(id);
    }

    #[inline(always)]
    fn resume<const OBSERVED: bool>(&mut self, id: Id) {
        if OBSERVED {
            self.note_resume(id);
        }
        // Taking the body out is what lets it borrow the whole `Env`.
        let mut body = self.nodes[id].body.take().expect("it is not running");
        self.turn.active = id;
        let progress = match catch_unwind(AssertUnwindSafe(|| body.resume(self))) {
            Ok(progress) => progress,
            Err(payload) => self.wreck(body, payload),
        };
        // There is nothing to drop, which the compiler cannot know.
        std::mem::forget(self.nodes[id].body.replace(body));
        if !matches!(progress, Progress::Waiting) {
            self.end(id, &progress);
        }
        self.turn.active = NONE;
        if OBSERVED && matches!(progress, Progress::Waiting) {
            self.note_wait(id);
        }
    }

    #[inline(always)]
    fn end(&mut self, id: Id, progress: &Progress) {
        let node = &mut self.nodes[id];
        // Nobody can come to wait for a process that has no handle, so its end needs no entry.
        let leaves_no_trace = node.flags & !flag::UNIT == flag::ANONYMOUS
            && node.count == 1
            && node.waiters & node.holds == NONE
            && self.turn.obstacles == 0
            && matches!(progress, Progress::Returned);
        if !leaves_no_trace {
            cold_path();
            return self.end_in_full(id, progress);
        }
        let estate = node.owner;
        if !node.has(flag::UNIT)
            && let Some(body) = &mut node.body
        {
            body.clear();
        }
        self.nodes.free(id);
        if estate != NONE {
            self.leave_estate(estate);
        }
    }

    #[inline(never)]
    pub(super) fn end_in_full(&mut self, id: Id, progress: &Progress) {
        if self.nodes[id].role == Role::Callback {
            return self.free_callback(id);
        }
        if self.turn.obstacles & Turn::CARRYING != 0 {
            self.take_carried();
        }
        if let Progress::Returned = progress {
            if self.nodes[id].holds != NONE {
                self.refuse_forgotten_holds(id);
            }
        } else if self.is_terminating() {
            self.end_by_termination(id);
        } else {
            self.end_in_failure(id, progress);
        }
        if self.nodes[id].has(flag::WATCHED) {
            self.wake_watchers(id);
        }
        if self.is_observed() {
            self.note_end(id);
        }
        let node = &mut self.nodes[id];
        node.phase = Phase::Triggered;
        let is_unobserved = node.waiters == NONE && !node.has(flag::FAILED);
        let estate = std::mem::replace(&mut node.owner, NONE);
        if estate != NONE {
            self.leave_estate(estate);
        }
        if is_unobserved && self.may_skip_hop() {
            self.nodes[id].phase = Phase::Processed;
            self.retire(id);
        } else {
            self.schedule.push_normal(Entry::of(id));
        }
    }

    #[cold]
    fn end_in_failure(&mut self, id: Id, progress: &Progress) {
        let failure = if let Progress::ReturnedErr(site) = progress {
            self.nodes[id].flags |= flag::RETURNED_ERR;
            self.new_failure(Reason::ReturnedErr, AnyCause::default(), site)
        } else {
            let thrown = self.turn.thrown.take().expect("something went uncaught");
            self.failure_from(thrown)
        };
        self.file_failure(id, failure);
        self.release_all(id);
    }
}
