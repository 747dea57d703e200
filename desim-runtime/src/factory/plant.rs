//! Describing a whole plant.

use std::sync::Arc;

use super::equipment::Equipment;
use super::floor::{Lot, Machine};
use super::job::{Job, Source, Step};
use super::origin::{At, Name, Origin, here, name};
use super::policy::{Offer, Policies, Policy, Pulling, Rule, Timing};
use super::time::{Move, Time};
use crate::Env;

/// Empties a plant by force: see [`Plant::drain`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drain {
    /// The time of the first check.
    pub from: f64,
    /// The time between checks.
    pub every: f64,
    /// A job that has been in a queue for longer than this skips that step.
    pub max_queue_time: f64,
    /// When the run stops, even if jobs are left.
    pub deadline: f64,
}

/// The description of a factory. [`build`](Self::build) checks it, and starts it in an `Env`.
///
/// Parts refer to each other by name, and may be given in any order. A policy is a closure that
/// forks share, so whatever it changes belongs in the `Env`.
///
/// ```
/// use desim_runtime::factory::{Equipment, Job, Plant, Step};
/// use desim_runtime::prelude::*;
///
/// let plant = Plant::new()
///     .equipment(Equipment::new("saw"))
///     .operation("cut", ["saw"])
///     .job(Job::new("J1").steps([Step::new("cut").time(5.0)]));
/// let mut env = Env::new();
/// plant.build(&mut env)?;
/// env.run()?;
/// assert_eq!(env.figures()["makespan"], Some(5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a plant does nothing until it is built"]
pub struct Plant {
    pub(super) origin: Origin,
    pub(super) name: Option<Name>,
    pub(super) equipment: Vec<Equipment>,
    pub(super) operations: Vec<(Name, Vec<Name>)>,
    pub(super) routes: Vec<(Name, Vec<Step>)>,
    pub(super) jobs: Vec<Job>,
    pub(super) sources: Vec<Source>,
    pub(super) move_time: At<Time>,
    pub(super) moves: Vec<(Name, Name, At<Time>)>,
    pub(super) timing: Option<Timing>,
    pub(super) pulling: Pulling,
    pub(super) policies: Policies,
    pub(super) keeps_outcomes: bool,
    /// The date at time 0, and the seconds in a unit of time.
    pub(super) dates: Option<(Name, At<f64>)>,
    pub(super) stop_at: Option<At<f64>>,
    pub(super) stop_when_empty: Option<At<f64>>,
    pub(super) drain: Option<At<Drain>>,
}

impl Default for Plant {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl Plant {
    /// A plant with nothing in it.
    #[track_caller]
    pub fn new() -> Self {
        Self::at(Origin::caller())
    }

    pub(super) fn at(origin: Origin) -> Self {
        Self {
            move_time: origin.of(0.0.into()),
            origin,
            name: None,
            equipment: Vec::new(),
            operations: Vec::new(),
            routes: Vec::new(),
            jobs: Vec::new(),
            sources: Vec::new(),
            moves: Vec::new(),
            timing: None,
            pulling: Pulling::Rule(Rule::Fifo),
            policies: Policies::default(),
            keeps_outcomes: false,
            dates: None,
            stop_at: None,
            stop_when_empty: None,
            drain: None,
        }
    }

    /// Starts the names of its measures and streams with this, so that an `Env` can hold several.
    #[track_caller]
    pub fn named(mut self, plant: impl AsRef<str>) -> Self {
        self.name = Some(name(plant));
        self
    }

    /// Adds a piece of equipment.
    pub fn equipment(mut self, equipment: Equipment) -> Self {
        self.equipment.push(equipment);
        self
    }

    /// Adds a kind of work, with the equipment that serves it in the order in which a push tries
    /// it.
    #[track_caller]
    pub fn operation(
        mut self,
        operation: impl AsRef<str>,
        equipment: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let origin = Origin::caller();
        let equipment = equipment
            .into_iter()
            .map(|it| origin.of(it.as_ref().into()));
        self.operations.push((name(operation), equipment.collect()));
        self
    }

    /// Adds a route for jobs to share.
    #[track_caller]
    pub fn route(mut self, route: impl AsRef<str>, steps: impl IntoIterator<Item = Step>) -> Self {
        self.routes.push((name(route), steps.into_iter().collect()));
        self
    }

    /// Adds a job. Unless it has a later release time, it is there at the start.
    pub fn job(mut self, job: Job) -> Self {
        self.jobs.push(job);
        self
    }

    /// Adds a stream of jobs.
    pub fn source(mut self, source: Source) -> Self {
        self.sources.push(source);
        self
    }

    /// The time from one step to the next, which is otherwise 0. Transport is unlimited.
    #[track_caller]
    pub fn move_time(mut self, time: impl Into<Time>) -> Self {
        self.move_time = here(time.into());
        self
    }

    /// The move time from one operation to another, in that direction only.
    #[track_caller]
    pub fn move_time_between(
        mut self,
        from: impl AsRef<str>,
        to: impl AsRef<str>,
        time: impl Into<Time>,
    ) -> Self {
        self.moves.push((name(from), name(to), here(time.into())));
        self
    }

    /// Computes every move time, from the names of the previous operation and the next.
    pub fn move_time_with(
        mut self,
        policy: impl Fn(&mut Env, &str, &str) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.policies.move_time = Some(Policy(Arc::new(policy)));
        self
    }

    /// Computes the time of each portion as it starts, in place of the step's. Under
    /// [`Rule::ShortestTime`] it is also asked when a job joins a queue.
    pub fn process_time(
        mut self,
        policy: impl Fn(&mut Env, Machine, Lot) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.timing = Some(Timing::Policy(Policy(Arc::new(policy))));
        self
    }

    /// Which waiting job equipment pulls. This replaces a job selector.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.pulling = Pulling::Rule(rule);
        self
    }

    /// Chooses the job to pull, in place of a rule. It is offered all that the equipment could
    /// load, in the order in which they queued, so a pull costs as much as the queue is long.
    pub fn job_selector(
        mut self,
        policy: impl Fn(&mut Env, Machine, &mut Offer<Lot>) -> Option<Lot> + Send + Sync + 'static,
    ) -> Self {
        self.pulling = Pulling::Selector(Policy(Arc::new(policy)));
        self
    }

    /// Sorts and refuses the enabled equipment for a job that arrives. The job is pushed on to the
    /// first that can load it, or else queues. If all are refused, it is held.
    pub fn equipment_selector(
        mut self,
        policy: impl Fn(&mut Env, Lot, &mut Offer<Machine>) + Send + Sync + 'static,
    ) -> Self {
        self.policies.equipment_selector = Some(Policy(Arc::new(policy)));
        self
    }

    /// Chooses one of the free channels, which are numbered from 0, for a job's next portion. With
    /// `None`, the job is asked about again when a job loads or a channel comes free.
    pub fn channel_selector(
        mut self,
        policy: impl Fn(&mut Env, Machine, Lot, &[usize]) -> Option<usize> + Send + Sync + 'static,
    ) -> Self {
        self.policies.channel_selector = Some(Policy(Arc::new(policy)));
        self
    }

    /// Is called at each move-in and move-out, and may [narrow](Lot::narrow_window) the job's windows.
    pub fn window_update(
        mut self,
        policy: impl Fn(&mut Env, Lot, Move) + Send + Sync + 'static,
    ) -> Self {
        self.policies.window_update = Some(Policy(Arc::new(policy)));
        self
    }

    /// Is called when a step is over, and may [rewrite](Lot::reroute) the rest of the route.
    pub fn rerouting(mut self, policy: impl Fn(&mut Env, Lot) + Send + Sync + 'static) -> Self {
        self.policies.rerouting = Some(Policy(Arc::new(policy)));
        self
    }

    /// Keeps an [`Outcome`](super::Outcome) for each job that ends. Memory then grows with them.
    pub fn keep_outcomes(mut self) -> Self {
        self.keeps_outcomes = true;
        self
    }

    /// Lets times be told as [dates](super::Factory::date): time 0 is `start`, such as
    /// `"2025-03-01T06:00:00"`, and a unit of time lasts this many seconds.
    #[track_caller]
    pub fn dates(mut self, start: &str, seconds_per_unit: f64) -> Self {
        self.dates = Some((name(start), here(seconds_per_unit)));
        self
    }

    /// Stops the run at this time, before anything that is due then.
    #[track_caller]
    pub fn stop_at(mut self, time: f64) -> Self {
        self.stop_at = Some(here(time));
        self
    }

    /// Checks this often whether any job is in progress or still to come from the plant's own jobs
    /// and sources, and stops the run if none is. With 0, it stops the moment that is so.
    ///
    /// If jobs are stuck and only down times are left to happen, it stops then. If other processes
    /// go on for ever, or down times leave no time for the work, the run ends with an error.
    #[track_caller]
    pub fn stop_when_empty(mut self, check_every: f64) -> Self {
        self.stop_when_empty = Some(here(check_every));
        self
    }

    /// Checks periodically for jobs that have queued too long, and forces them on to their next
    /// steps. It stops the run at the first check that finds the plant empty, or at the deadline.
    #[track_caller]
    pub fn drain(mut self, drain: Drain) -> Self {
        self.drain = Some(here(drain));
        self
    }

    /// Whether `env.run()` would never return, since a source or a calendar of down times goes on
    /// for ever and no stopping rule ends it.
    #[must_use]
    pub fn is_endless(&self) -> bool {
        let is_fed =
            (self.sources.iter()).any(|it| it.limit.is_none() && it.end() == f64::INFINITY);
        let mut down_times = self.equipment.iter().flat_map(|it| &it.down_times);
        let is_ticking = down_times.any(|it| it.1.is_endless() && !it.1.is_by_busy_time());
        self.end() == f64::INFINITY && (is_fed || is_ticking && self.stop_when_empty.is_none())
    }

    /// The time by which a rule stops the run, which is infinite if none must.
    pub(super) fn end(&self) -> f64 {
        let deadline = self.drain.as_ref().map_or(f64::INFINITY, |it| it.deadline);
        (self.stop_at.as_ref()).map_or(deadline, |it| it.min(deadline))
    }
}
