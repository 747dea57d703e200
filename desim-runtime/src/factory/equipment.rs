//! Describing a piece of equipment, and the states that its time is kept in.

use std::fmt;
use std::sync::Arc;

use super::floor::{Lot, Machine};
use super::origin::{At, Name, here, name};
use super::policy::{Offer, Policy, Pulling, Rule, Timing};
use super::time::Time;
use crate::{DownTimes, Env};

/// The six states of SEMI E10. Equipment is down in the last four, and where down times overlap,
/// the one that is latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Not down, with at least one job on board, even if that is only waiting.
    Productive,
    /// Not down, and empty.
    Standby,
    /// Taken for trials. This stops production, but counts as up time.
    Engineering,
    /// Down by plan, as for maintenance.
    ScheduledDown,
    /// Broken down.
    UnscheduledDown,
    /// Outside working hours.
    NonScheduled,
}

impl State {
    /// All six, in this order.
    pub const ALL: [Self; 6] = [
        Self::Productive,
        Self::Standby,
        Self::Engineering,
        Self::ScheduledDown,
        Self::UnscheduledDown,
        Self::NonScheduled,
    ];

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Productive => "productive",
            Self::Standby => "standby",
            Self::Engineering => "engineering",
            Self::ScheduledDown => "scheduled_down",
            Self::UnscheduledDown => "unscheduled_down",
            Self::NonScheduled => "non_scheduled",
        }
    }

    pub(super) fn is_down(self) -> bool {
        !matches!(self, Self::Productive | Self::Standby)
    }
}

/// Prints the word that measures and files use, such as `scheduled_down`.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

/// A place on a piece of equipment that processes one portion of one job at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Channel {
    /// The units in a portion, or 0 for the equipment's [batch size](Equipment::batch_size).
    pub batch_size: u32,
    /// Is added to the time of each portion.
    pub extra_time: f64,
}

#[derive(Clone, Debug)]
pub(super) enum Channels {
    Alike(usize),
    Listed(Vec<Channel>),
}

/// A machine, a tool or a station. In a running factory it is a [`Machine`].
///
/// ```
/// use desim_runtime::factory::{Equipment, State};
/// use desim_runtime::prelude::*;
///
/// let tester = Equipment::new("T").ports(2).channels(2).batch_size(5);
/// let faults = DownTimes::random(Dist::exp(900.0)?, Dist::exp(45.0)?);
/// let oven = Equipment::new("O").batch(4, 60.0).down(State::UnscheduledDown, faults);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Equipment {
    pub(super) name: Name,
    pub(super) ports: Option<At<usize>>,
    pub(super) channels: Option<At<Channels>>,
    pub(super) batch_size: u32,
    pub(super) extra_time: At<f64>,
    /// The number of jobs, and the longest wait.
    pub(super) batch: Option<(At<usize>, At<f64>)>,
    pub(super) first_step: Option<At<f64>>,
    pub(super) is_enabled: bool,
    pub(super) timing: Option<Timing>,
    pub(super) pulling: Option<Pulling>,
    pub(super) reserved_for: Vec<Name>,
    pub(super) down_times: Vec<(At<State>, DownTimes)>,
}

impl Equipment {
    /// Standard equipment with one port and one channel, which takes a whole job at a time.
    #[track_caller]
    pub fn new(equipment: impl AsRef<str>) -> Self {
        Self::at(name(equipment))
    }

    pub(super) fn at(name: Name) -> Self {
        Self {
            extra_time: name.origin.of(0.0),
            name,
            ports: None,
            channels: None,
            batch_size: 0,
            batch: None,
            first_step: None,
            is_enabled: true,
            timing: None,
            pulling: None,
            reserved_for: Vec::new(),
            down_times: Vec::new(),
        }
    }

    /// How many jobs may be on board, waiting or in process. 0 is any number.
    #[track_caller]
    pub fn ports(mut self, ports: usize) -> Self {
        self.ports = Some(here(ports));
        self
    }

    /// How many portions it processes at once.
    #[track_caller]
    pub fn channels(mut self, channels: usize) -> Self {
        self.channels = Some(here(Channels::Alike(channels)));
        self
    }

    /// As [`channels`](Self::channels), for channels that differ.
    #[track_caller]
    pub fn channel_list(mut self, channels: impl IntoIterator<Item = Channel>) -> Self {
        self.channels = Some(here(Channels::Listed(channels.into_iter().collect())));
        self
    }

    /// The units in a portion. 0 is the whole job.
    pub fn batch_size(mut self, units: u32) -> Self {
        self.batch_size = units;
        self
    }

    /// Is added to the time of each portion.
    #[track_caller]
    pub fn extra_time(mut self, time: f64) -> Self {
        self.extra_time = here(time);
        self
    }

    /// Collects this many jobs, each with a port and a channel, and starts them together. It
    /// starts with fewer `max_wait` after the first was loaded, or never if that is infinite.
    #[track_caller]
    pub fn batch(mut self, jobs: usize, max_wait: f64) -> Self {
        self.batch = Some((here(jobs), here(max_wait)));
        self
    }

    /// Frees a channel for the next portion after `first_step`, while the last one goes on to its
    /// end. Say with [`ports`](Self::ports) how many jobs may be inside.
    #[track_caller]
    pub fn pipelined(mut self, first_step: f64) -> Self {
        self.first_step = Some(here(first_step));
        self
    }

    /// Takes no jobs until it is [enabled](Machine::set_enabled).
    pub fn disabled(mut self) -> Self {
        self.is_enabled = false;
        self
    }

    /// Starts with a port [reserved](Machine::reserve) for one of the plant's jobs.
    #[track_caller]
    pub fn reserved_for(mut self, job: impl AsRef<str>) -> Self {
        self.reserved_for.push(name(job));
        self
    }

    /// Is in `state` during these times, when it loads nothing and its portions pause. It may have
    /// several such calendars. A random one gets a stream of its own.
    #[track_caller]
    pub fn down(mut self, state: State, times: DownTimes) -> Self {
        self.down_times.push((here(state), times));
        self
    }

    /// The process time of each portion here, whatever the step and the plant say.
    #[track_caller]
    pub fn time(mut self, time: impl Into<Time>) -> Self {
        self.timing = Some(Timing::Drawn(here(time.into())));
        self
    }

    /// As [`Plant::process_time`](super::Plant::process_time), for this equipment alone.
    pub fn process_time(
        mut self,
        policy: impl Fn(&mut Env, Machine, Lot) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.timing = Some(Timing::Policy(Policy(Arc::new(policy))));
        self
    }

    /// As [`Plant::rule`](super::Plant::rule), for this equipment alone.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.pulling = Some(Pulling::Rule(rule));
        self
    }

    /// As [`Plant::job_selector`](super::Plant::job_selector), for this equipment alone.
    pub fn job_selector(
        mut self,
        policy: impl Fn(&mut Env, Machine, &mut Offer<Lot>) -> Option<Lot> + Send + Sync + 'static,
    ) -> Self {
        self.pulling = Some(Pulling::Selector(Policy(Arc::new(policy))));
        self
    }
}
