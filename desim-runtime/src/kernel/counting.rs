//! The kernel's side of conditions: counting arms.
//!
//! A condition that is met schedules its own waiter, which is SimPy's one hop.

use super::env::Env;
use super::node::{BARE, Fresh, Phase, Role, flag};
use super::schedule::{Entry, Id};
use super::wait::{Wait, Waiter};

impl Env {
    /// Starts an `Any` or `All` on behalf of `waiter`. It is not triggered before it is closed.
    #[inline]
    pub(super) fn open_condition(&mut self, role: Role, waiter: Waiter) -> Id {
        let fresh = Fresh {
            flags: flag::BUILDING,
            owner: waiter.0,
            count: 1,
            ..Fresh::new(role)
        };
        self.allocate(BARE, fresh).0
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn add_arm<W: Wait>(&mut self, condition: Id, wait: W) -> (W::Armed, Waiter) {
        let node = &mut self.nodes[condition];
        node.count += u32::from(node.role == Role::All);
        let fresh = Fresh {
            owner: condition,
            ..Fresh::new(Role::Arm)
        };
        let arm = Waiter(self.allocate(BARE, fresh).0);
        (wait.arm(self, arm), arm)
    }

    #[inline]
    pub(super) fn close_condition(&mut self, condition: Id, is_empty: bool) {
        let node = &mut self.nodes[condition];
        node.flags &= !flag::BUILDING;
        if node.phase == Phase::Triggered {
            self.trigger_condition(condition);
        } else if node.role == Role::All || is_empty {
            self.count_down(condition);
        }
    }

    #[inline]
    pub(super) fn count_arm(&mut self, arm: Id, failed: Option<Id>) {
        self.nodes[arm].phase = Phase::Processed;
        let condition = self.nodes[arm].owner;
        if let Some(failed) = failed {
            self.count_failed_arm(arm, failed);
        }
        if self.nodes[condition].phase == Phase::Pending {
            self.count_down(condition);
        }
    }

    #[cold]
    fn count_failed_arm(&mut self, arm: Id, failed: Id) {
        let condition = self.nodes[arm].owner;
        let has_value = self.nodes[failed].has(flag::RETURNED_ERR);
        if !has_value {
            self.nodes[arm].flags |= flag::SPOILT;
        }
        if self.nodes[condition].phase != Phase::Pending {
            return;
        }
        self.nodes[failed].flags |= flag::HANDLED;
        // A race can hand on a returned `Err` as that arm's value.
        if !(has_value && self.nodes[condition].role == Role::Any) {
            let failure = self.failure_of(failed);
            self.file_failure(condition, failure);
            self.nodes[condition].flags |= self.nodes[failed].flags & flag::DEFUSED;
            self.nodes[condition].count = 1;
        }
    }

    #[inline]
    fn count_down(&mut self, condition: Id) {
        let node = &mut self.nodes[condition];
        node.count -= 1;
        if node.count == 0 {
            node.phase = Phase::Triggered;
            if !node.has(flag::BUILDING) {
                self.trigger_condition(condition);
            }
        }
    }

    #[inline]
    fn trigger_condition(&mut self, condition: Id) {
        let node = &self.nodes[condition];
        let next = if node.has(flag::FAILED) {
            condition
        } else {
            node.owner
        };
        self.schedule.push_normal(Entry::of(next));
    }

    #[inline(always)]
    pub(super) fn free_arm(&mut self, arm: Waiter) {
        if self.nodes[arm.0].phase == Phase::Processed {
            self.nodes.free_bare(arm.0);
        } else {
            self.free_losing_arm(arm);
        }
    }

    #[inline(never)]
    fn free_losing_arm(&mut self, arm: Waiter) {
        self.detach(arm);
        self.nodes.free_bare(arm.0);
    }

    #[inline(always)]
    pub(super) fn free_condition(&mut self, condition: Id) {
        if self.nodes[condition].has(flag::FAILED) {
            self.forget_failure(condition);
        }
        self.nodes.free_bare(condition);
    }

    #[cold]
    #[inline(never)]
    fn forget_failure(&mut self, condition: Id) {
        self.schedule.cancel(condition);
        self.check_handled(condition);
        self.take_failure(condition);
    }
}
