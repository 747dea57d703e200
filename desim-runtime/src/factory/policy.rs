//! The built-in dispatching rules, and the forms of the policies that a model can bring.

use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::floor::{Lot, Machine};
use super::origin::At;
use super::time::{Move, Time};
use crate::Env;

/// Which of the waiting jobs a piece of equipment pulls. Ties go to the job that queued first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The job that queued first.
    #[default]
    Fifo,
    /// The job with the lowest priority number.
    Priority,
    /// The job with the least work on this equipment: the time of its first portion, times its
    /// number of portions.
    ShortestTime,
    /// The job with the earliest [deadline](Lot::deadline).
    EarliestDeadline,
}

/// What a selector chooses from. It is a slice that can be sorted, and from which items can be
/// refused.
#[derive(Clone, Debug)]
pub struct Offer<T> {
    pub(super) items: Vec<T>,
    pub(super) refused: Vec<(T, String)>,
    /// Whether anybody reads the reasons.
    pub(super) is_logged: bool,
}

impl<T: Copy> Offer<T> {
    /// Takes out the items that pass the test. Each is logged as `DENIED`, with the reason.
    pub fn refuse_if(&mut self, reason: impl Display, mut test: impl FnMut(T) -> bool) {
        self.items.retain(|&item| {
            let is_refused = test(item);
            if is_refused && self.is_logged {
                self.refused.push((item, reason.to_string()));
            }
            !is_refused
        });
    }

    pub(super) fn reset(&mut self, is_logged: bool) {
        self.items.clear();
        self.refused.clear();
        self.is_logged = is_logged;
    }
}

impl<T> Default for Offer<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            refused: Vec::new(),
            is_logged: false,
        }
    }
}

impl<T> Deref for Offer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Offer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

/// A model's own function, which forks share.
pub(super) struct Policy<F: ?Sized>(pub(super) Arc<F>);

impl<F: ?Sized> Clone for Policy<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F: ?Sized> fmt::Debug for Policy<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

pub(super) type ProcessTime = dyn Fn(&mut Env, Machine, Lot) -> f64 + Send + Sync;
pub(super) type MoveTime = dyn Fn(&mut Env, &str, &str) -> f64 + Send + Sync;
pub(super) type EquipmentSelector = dyn Fn(&mut Env, Lot, &mut Offer<Machine>) + Send + Sync;
pub(super) type JobSelector =
    dyn Fn(&mut Env, Machine, &mut Offer<Lot>) -> Option<Lot> + Send + Sync;
pub(super) type ChannelSelector =
    dyn Fn(&mut Env, Machine, Lot, &[usize]) -> Option<usize> + Send + Sync;
pub(super) type WindowUpdate = dyn Fn(&mut Env, Lot, Move) + Send + Sync;
pub(super) type Rerouting = dyn Fn(&mut Env, Lot) + Send + Sync;

/// Where a process time comes from, if not from the step.
#[derive(Clone, Debug)]
pub(super) enum Timing {
    Drawn(At<Time>),
    Policy(Policy<ProcessTime>),
}

#[derive(Clone, Debug)]
pub(super) enum Pulling {
    Rule(Rule),
    Selector(Policy<JobSelector>),
}

/// The policies that equipment cannot override.
#[derive(Clone, Debug, Default)]
pub(super) struct Policies {
    pub(super) move_time: Option<Policy<MoveTime>>,
    pub(super) equipment_selector: Option<Policy<EquipmentSelector>>,
    pub(super) channel_selector: Option<Policy<ChannelSelector>>,
    pub(super) window_update: Option<Policy<WindowUpdate>>,
    pub(super) rerouting: Option<Policy<Rerouting>>,
}
