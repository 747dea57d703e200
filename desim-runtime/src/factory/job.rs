//! Describing the work: steps, jobs and sources of jobs.

use std::any::Any;
use std::ops::RangeBounds;
use std::sync::Arc;

use super::origin::{At, Name, here, name};
use super::time::{Law, Move, Time, Window};

/// One visit to an operation.
///
/// ```
/// use desim_runtime::factory::Step;
///
/// // Etched on E2 by time 500, and at the oven within 30 of that.
/// let etch = Step::new("etch").time(12.0).pinned_to("E2").move_out(..=500.0);
/// let route = [etch.queue_limit("bake", 30.0), Step::new("bake").time(200.0)];
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Step {
    pub(super) operation: Name,
    pub(super) name: Option<Name>,
    pub(super) time: Option<At<Time>>,
    pub(super) pin: Option<Name>,
    /// By [`Move`].
    pub(super) windows: [At<Window>; 2],
    /// What a run has made of them, only while the step is being re-routed. They may be empty.
    pub(super) narrowed: Option<[Window; 2]>,
    /// Move-in windows of later steps, counted from this one's move-out.
    pub(super) gaps: Vec<(Name, Window)>,
}

impl Step {
    /// A visit to this operation, on any of its equipment and at any time.
    #[track_caller]
    pub fn new(operation: impl AsRef<str>) -> Self {
        Self::at(name(operation))
    }

    pub(super) fn at(operation: Name) -> Self {
        let open = operation.origin.of(Window::OPEN);
        Self {
            operation,
            name: None,
            time: None,
            pin: None,
            windows: [open.clone(), open],
            narrowed: None,
            gaps: Vec::new(),
        }
    }

    /// The process time of each portion. It is needed unless the plant or the equipment gives one.
    #[track_caller]
    pub fn time(mut self, time: impl Into<Time>) -> Self {
        self.time = Some(here(time.into()));
        self
    }

    /// Tells it from other visits to its operation, by whose name it otherwise goes.
    #[track_caller]
    pub fn named(mut self, step: impl AsRef<str>) -> Self {
        self.name = Some(name(step));
        self
    }

    /// Lets only this equipment do it.
    #[track_caller]
    pub fn pinned_to(mut self, equipment: impl AsRef<str>) -> Self {
        self.pin = Some(name(equipment));
        self
    }

    /// When the job may arrive, as in `40.0..=100.0`. An early one waits, and a late one is held.
    #[track_caller]
    pub fn move_in(self, window: impl RangeBounds<f64>) -> Self {
        self.within(Move::In, here(Window::of(&window)))
    }

    /// When the job may leave. An early one keeps its port until then, and a late one is held.
    #[track_caller]
    pub fn move_out(self, window: impl RangeBounds<f64>) -> Self {
        self.within(Move::Out, here(Window::of(&window)))
    }

    pub(super) fn given_windows(&self) -> [Window; 2] {
        self.windows.each_ref().map(|it| it.value)
    }

    pub(super) fn within(mut self, side: Move, window: At<Window>) -> Self {
        if let Some(narrowed) = &mut self.narrowed {
            narrowed[side as usize] = window.value;
        }
        self.windows[side as usize] = window;
        self
    }

    /// The job must arrive at the next step of that name within `limit` of moving out of this one.
    #[track_caller]
    pub fn queue_limit(mut self, later_step: impl AsRef<str>, limit: f64) -> Self {
        self.gaps.push((
            name(later_step),
            Window {
                from: 0.0,
                to: limit,
            },
        ));
        self
    }

    /// The job may not arrive at the next step of that name until `wait` after moving out of this
    /// one.
    #[track_caller]
    pub fn min_wait(mut self, later_step: impl AsRef<str>, wait: f64) -> Self {
        self.gaps.push((name(later_step), Window::of(&(wait..))));
        self
    }

    /// Its own name, or else its operation's.
    #[must_use]
    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.operation)
    }

    /// The name of its operation.
    #[must_use]
    pub fn operation(&self) -> &str {
        &self.operation
    }
}

#[derive(Clone, Debug)]
pub(super) enum Routing {
    Named(Name),
    Own(Vec<Step>),
}

/// A lot of one or more units, and its route. Once it has been released, it is a
/// [`Lot`](super::Lot).
///
/// ```
/// use desim_runtime::factory::Job;
///
/// let rush = Job::new("J7").route("bracket").quantity(25).priority(-1).release_at(480.0);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Job {
    pub(super) name: Name,
    pub(super) routing: Routing,
    pub(super) entry: Option<Name>,
    pub(super) quantity: At<u32>,
    pub(super) priority: i32,
    pub(super) release: Option<At<f64>>,
    pub(super) due: Option<At<f64>>,
    pub(super) data: Option<Arc<dyn Any + Send + Sync>>,
}

impl Job {
    /// One unit with priority 0. It needs a [`route`](Self::route) or [`steps`](Self::steps).
    #[track_caller]
    pub fn new(job: impl AsRef<str>) -> Self {
        Self::at(name(job))
    }

    pub(super) fn at(name: Name) -> Self {
        Self {
            quantity: name.origin.of(1),
            name,
            routing: Routing::Own(Vec::new()),
            entry: None,
            priority: 0,
            release: None,
            due: None,
            data: None,
        }
    }

    /// Follows one of the plant's routes.
    #[track_caller]
    pub fn route(mut self, route: impl AsRef<str>) -> Self {
        self.routing = Routing::Named(name(route));
        self
    }

    /// Follows a route of its own.
    pub fn steps(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.routing = Routing::Own(steps.into_iter().collect());
        self
    }

    /// Starts at the step of this name, and not at the first.
    #[track_caller]
    pub fn enter_at(mut self, step: impl AsRef<str>) -> Self {
        self.entry = Some(name(step));
        self
    }

    /// How many units it has.
    #[track_caller]
    pub fn quantity(mut self, units: u32) -> Self {
        self.quantity = here(units);
        self
    }

    /// Under [`Rule::Priority`](super::Rule::Priority), the lowest number goes first.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Enters the plant at this time, and not at once.
    #[track_caller]
    pub fn release_at(mut self, time: f64) -> Self {
        self.release = Some(here(time));
        self
    }

    /// When it should be done. A late job is not held, but counts as tardy.
    #[track_caller]
    pub fn due(mut self, time: f64) -> Self {
        self.due = Some(here(time));
        self
    }

    /// Anything that the model's policies need, which they read with
    /// [`Lot::data`](super::Lot::data). For data that changes, give a [`Shared`](crate::Shared).
    pub fn data(mut self, data: impl Any + Send + Sync) -> Self {
        self.data = Some(Arc::new(data));
        self
    }
}

/// A stream of like jobs. Those of the job `part` are called `part#1`, `part#2` and so on.
///
/// ```
/// use desim_runtime::factory::{Job, Source};
/// use desim_runtime::prelude::*;
///
/// let orders = Source::new(Job::new("part").route("bracket"), Dist::exp(10.0)?).limit(500);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(super) job: Job,
    pub(super) every: At<Time>,
    pub(super) limit: Option<u64>,
    pub(super) until: Option<At<f64>>,
    pub(super) due_after: Option<At<f64>>,
}

impl Source {
    /// Releases the first at the job's release time, and then one after each gap, for ever.
    #[track_caller]
    pub fn new(job: Job, every: impl Into<Time>) -> Self {
        Self {
            job,
            every: here(every.into()),
            limit: None,
            until: None,
            due_after: None,
        }
    }

    /// Ends after this many jobs.
    pub fn limit(mut self, jobs: u64) -> Self {
        self.limit = Some(jobs);
        self
    }

    /// Releases none at this time or later.
    #[track_caller]
    pub fn until(mut self, time: f64) -> Self {
        self.until = Some(here(time));
        self
    }

    /// Makes each job due this long after its release.
    #[track_caller]
    pub fn due_after(mut self, time: f64) -> Self {
        self.due_after = Some(here(time));
        self
    }

    pub(super) fn end(&self) -> f64 {
        self.until.as_ref().map_or(f64::INFINITY, |it| it.value)
    }

    /// Its end, or a time between its last job and the next. Ten gaps of 0.1 add up to a little
    /// less than 1, and must not give an eleventh job before it.
    pub(super) fn end_from(&self, first: f64) -> f64 {
        match self.every.0 {
            Law::Fixed(gap) if gap > 0.0 => {
                let jobs = ((self.end() - first) / gap * (1.0 - 1e-12)).ceil();
                self.end().min(first + (jobs - 0.5) * gap)
            }
            _ => self.end(),
        }
    }
}
