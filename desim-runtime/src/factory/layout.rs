//! A plant that has been checked, with numbers in place of its names. It never changes, so forks
//! share it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use chrono::NaiveDateTime;

use super::equipment::Channel;
use super::job::Source;
use super::policy::{Policies, Pulling, Rule, Timing};
use super::route::{Route, Stage};
use super::time::Time;

pub(super) type Numbers = HashMap<Arc<str>, usize>;

#[derive(Default)]
pub(super) struct Layout {
    /// What the names of its measures and streams start with.
    pub(super) prefix: String,
    /// Keeps the numbers of its spans apart from those of a plant of another name.
    pub(super) first_span: u64,
    pub(super) tools: Vec<Tool>,
    pub(super) tool_numbers: Numbers,
    pub(super) operations: Vec<Operation>,
    pub(super) operation_numbers: Numbers,
    pub(super) routes: HashMap<Arc<str>, Route>,
    /// In order of release, and then of the description.
    pub(super) jobs: Vec<Order>,
    pub(super) sources: Vec<(Order, Source)>,
    pub(super) move_time: Option<Time>,
    pub(super) moves: HashMap<(usize, usize), Time>,
    pub(super) policies: Policies,
    pub(super) keeps_outcomes: bool,
    pub(super) dates: Option<(NaiveDateTime, f64)>,
    pub(super) stop_when_empty: Option<f64>,
    /// The time by which a rule stops the run, which is infinite if none must.
    pub(super) end: f64,
}

/// A piece of equipment.
pub(super) struct Tool {
    pub(super) name: Arc<str>,
    pub(super) ports: usize,
    /// Each with the equipment's extra time added, and with no batch size of 0.
    pub(super) channels: Vec<Channel>,
    pub(super) kind: Kind,
    pub(super) timing: Option<Timing>,
    pub(super) pulling: Pulling,
    /// In order of operation.
    pub(super) links: Vec<Link>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Standard,
    Batch { max_wait: f64 },
    Pipelined { first_step: f64 },
}

/// The two lanes of an operation's queue that a tool pulls from.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) operation: usize,
    pub(super) shared: usize,
    pub(super) pinned: usize,
}

pub(super) struct Operation {
    pub(super) name: Arc<str>,
    pub(super) tools: Vec<usize>,
    /// For each lane, a tool whose order it keeps. The first are for the jobs that are pinned to
    /// each of `tools`. The rest are for all other jobs: one for each order that a tool wants.
    pub(super) lanes: Vec<usize>,
    /// Whether all its tools have times of their own.
    pub(super) is_timed: bool,
}

/// A job.
#[derive(Clone)]
pub(super) struct Order {
    pub(super) name: Arc<str>,
    pub(super) route: Route,
    pub(super) entry: usize,
    pub(super) quantity: u32,
    pub(super) priority: i32,
    pub(super) release: f64,
    pub(super) due: f64,
    pub(super) data: Option<Arc<dyn Any + Send + Sync>>,
}

impl Tool {
    /// A selector is offered jobs in the order in which they queued.
    pub(super) fn rule(&self) -> Rule {
        match self.pulling {
            Pulling::Rule(rule) => rule,
            Pulling::Selector(_) => Rule::Fifo,
        }
    }

    pub(super) fn link_to(&self, operation: usize) -> Option<Link> {
        let place = (self.links).binary_search_by_key(&operation, |it| it.operation);
        place.ok().map(|it| self.links[it])
    }

    pub(super) fn is_batch(&self) -> bool {
        matches!(self.kind, Kind::Batch { .. })
    }
}

impl Layout {
    /// The link by which a tool may take a job at this stage, if it may.
    pub(super) fn link(&self, tool: usize, stage: &Stage) -> Option<Link> {
        let link = self.tools[tool].link_to(stage.operation)?;
        stage.pin.is_none_or(|it| it == link.pinned).then_some(link)
    }
}
