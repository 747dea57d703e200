//! All that changes in a running factory, and the three handles to it.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::equipment::State;
use super::layout::{Layout, Tool};
use super::measures::Measures;
use super::outcome::{Fate, Outcome, StepOutcome};
use super::policy::Offer;
use super::route::{Route, Stage};
use super::standstill::Standstill;
use super::time::{Move, Window};
use super::work::Portion;
use crate::extend::{Line, Waiter};
use crate::{Env, ErrorKind, ProcessHandle, ProcessId, Shared, Stream, Timer, Visit};

/// A [`Plant`](super::Plant) that has been built in an `Env`.
///
/// ```
/// # use desim_runtime::factory::{Plant, Job};
/// # use desim_runtime::prelude::*;
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     route = [{ name = "plank", steps = [{ operation = "cut", time = 5 }] }]
/// #     job = [{ name = "J1", route = "plank" }]"#)?;
/// # let mut env = Env::new();
/// let factory = plant.build(&mut env)?; // J1 takes the saw for 5
/// env.run_until(2.0)?;
/// factory.release(&mut env, &Job::new("J2").route("plank"))?;
/// env.run_until(3.0)?;
/// assert_eq!(factory.queue_len(&env, "cut"), 1);
/// env.run()?;
/// assert_eq!((env.now(), factory.counts(&env).done), (10.0, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Factory(pub(super) Shared<Floor>);

crate::handle!(Factory, |factory| factory.0.key());

/// A piece of [`Equipment`](super::Equipment) in a [`Factory`].
///
/// ```
/// # use desim_runtime::factory::{Plant, State};
/// # use desim_runtime::prelude::*;
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     route = [{ name = "plank", steps = [{ operation = "cut", time = 5 }] }]
/// #     job = [{ name = "J1", route = "plank" }]"#)?;
/// # let mut env = Env::new();
/// let saw = plant.build(&mut env)?.machine(&env, "saw"); // J1 takes it for 5
/// env.call_after(2.0, move |env| saw.take_down(env, State::UnscheduledDown));
/// env.call_after(6.0, move |env| saw.bring_up(env, State::UnscheduledDown));
/// env.run()?;
/// assert_eq!((env.now(), saw.time_in(&env, State::Productive)), (9.0, 5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Machine {
    pub(super) factory: Factory,
    pub(super) index: usize,
}

/// A [`Job`](super::Job) that has been released. Once it is done or held, only
/// [`status`](Self::status) may be asked of it.
///
/// ```
/// # use desim_runtime::factory::{Plant, Job, Status};
/// # use desim_runtime::prelude::*;
/// # let plant = Plant::from_toml(r#"
/// #     equipment = [{ name = "saw" }]
/// #     operation = [{ name = "cut", equipment = ["saw"] }]
/// #     route = [{ name = "plank", steps = [{ operation = "cut", time = 5 }] }]
/// #     job = [{ name = "J1", route = "plank" }]"#)?;
/// # let mut env = Env::new();
/// let factory = plant.build(&mut env)?; // J1 takes the saw for 5
/// let lot = factory.release(&mut env, &Job::new("J2").route("plank"))?;
/// env.run_until(1.0)?;
/// assert_eq!((lot.status(&env), lot.operation(&env)), (Some(Status::Queued), "cut"));
/// env.run()?;
/// assert_eq!(lot.status(&env), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lot {
    pub(super) factory: Factory,
    pub(super) slot: usize,
    /// Counts the releases, from 1.
    pub(super) serial: u64,
}

/// Where a job in progress is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    /// On its way to its step.
    #[default]
    Travelling,
    /// Waiting for its move-in window to open.
    Pending,
    /// In its operation's queue.
    Queued,
    /// On a port of this equipment.
    OnBoard(Machine),
}

#[derive(Clone)]
pub(super) struct Floor {
    pub(super) layout: Arc<Layout>,
    pub(super) measures: Arc<Measures>,
    /// Is never advanced. Each draw for a job is derived from it.
    pub(super) work: Stream,
    pub(super) machines: Vec<MachineState>,
    pub(super) queues: Vec<Queue>,
    pub(super) lots: Vec<LotState>,
    pub(super) free_slots: Vec<usize>,
    pub(super) lots_by_name: HashMap<String, Lot>,
    /// Former keys of `lots_by_name`, for their memory.
    pub(super) spare_names: Vec<String>,
    /// The jobs that wait for the factory to open, until it has.
    pub(super) placed: Option<Vec<Lot>>,
    pub(super) start: f64,
    pub(super) released: u64,
    pub(super) done: u64,
    pub(super) held: u64,
    /// How many jobs the model has released itself.
    pub(super) unplanned: u64,
    /// How many processes have jobs still to release.
    pub(super) feeders: usize,
    /// Counts the joinings of any queue, so that several queues have one order.
    pub(super) joinings: u64,
    pub(super) portions: u64,
    /// By job, the machines that keep a port for it.
    pub(super) reserving: HashMap<String, BTreeSet<usize>>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) is_in_policy: bool,
    pub(super) is_checking_empty: bool,
    /// How many jobs wait for their steps to be over.
    pub(super) lots_waiting: usize,
    /// How many machines are up and have a portion.
    pub(super) processing: usize,
    pub(super) standstill: Standstill,
    pub(super) machine_offer: Offer<Machine>,
    pub(super) lot_offer: Offer<Lot>,
    pub(super) channel_offer: Vec<usize>,
}

/// Its lines hold the jobs' slots, since a long queue is as slow as it is large.
#[derive(Clone)]
pub(super) struct Queue {
    pub(super) arrivals: Line<u32>,
    pub(super) lanes: Vec<Line<u32>>,
    pub(super) units: u64,
}

#[derive(Clone)]
pub(super) struct MachineState {
    pub(super) is_enabled: bool,
    pub(super) on_board: usize,
    pub(super) reserved_for: BTreeSet<String>,
    /// The jobs on board that need a channel.
    pub(super) waiting: Line<Lot>,
    pub(super) free_channels: BinaryHeap<Reverse<usize>>,
    pub(super) portions: Line<Option<(Portion, ProcessHandle)>>,
    pub(super) batch: Batch,
    /// How many batches it has started.
    pub(super) batches: u64,
    /// How many down times are under way, by [`State`].
    pub(super) downs: [u32; 6],
    /// How many of those a calendar will end.
    pub(super) passing_downs: u32,
    pub(super) state: State,
    pub(super) empty_since: f64,
    /// The time spent processing before `processing_since`.
    pub(super) busy_time: f64,
    pub(super) processing_since: Option<f64>,
    /// The timers of the calendars that count busy time, and the busy time at which each is due.
    pub(super) wear: Vec<(Timer, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Batch {
    Empty,
    Collecting(ProcessHandle),
    /// Its maximum wait is over, but jobs may yet arrive in this instant.
    Closing,
    /// Its maximum wait ended while the machine was down.
    Due,
    Running,
}

/// A slot, whose buffers serve one job after another.
#[derive(Clone, Default)]
pub(super) struct LotState {
    /// 0 while the slot is free.
    pub(super) serial: u64,
    pub(super) name: String,
    /// What its random times are derived from.
    pub(super) key: u64,
    pub(super) quantity: u32,
    pub(super) priority: i32,
    pub(super) released: f64,
    pub(super) due: f64,
    pub(super) data: Option<Arc<dyn Any + Send + Sync>>,
    /// Shared with like jobs, unless it has been re-routed.
    pub(super) route: Route,
    /// The windows that are no longer the route's, in order of step.
    pub(super) changed_windows: Vec<(usize, [Window; 2])>,
    pub(super) step: usize,
    pub(super) status: Status,
    /// Is set in the instant in which it ends.
    pub(super) fate: Option<Fate>,
    pub(super) progress: Progress,
    pub(super) place: Option<Place>,
    /// Its lanes, its ticket in each, and what ranks it there. Most jobs have one.
    pub(super) tickets: SmallVec<[(usize, u32, f64); 1]>,
    /// Its process, while that waits for the step to be over.
    pub(super) waiter: Option<Waiter>,
    /// Its process, while that waits for a window to open.
    pub(super) sleeper: Option<ProcessId>,
    pub(super) history: Vec<StepOutcome>,
}

/// How far a job has come in its present step.
#[derive(Clone, Default)]
pub(super) struct Progress {
    pub(super) travelled: f64,
    pub(super) arrived: Option<f64>,
    pub(super) queued_at: Option<f64>,
    pub(super) moved_in: Option<f64>,
    pub(super) started: Option<f64>,
    pub(super) ended: Option<f64>,
    pub(super) moved_out: Option<f64>,
    pub(super) machine: Option<usize>,
    pub(super) overrun: f64,
    pub(super) units_left: u32,
    pub(super) portions_started: u32,
    pub(super) portions_running: u32,
    /// It has been processed, or forced on.
    pub(super) is_over: bool,
}

/// A job's place in a queue.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) ticket: u32,
    pub(super) joining: u64,
    pub(super) visit: Visit,
}

impl Factory {
    /// A copy of the pointer, which leaves `env` free to change.
    pub(super) fn layout(self, env: &Env) -> Arc<Layout> {
        env[self.0].layout.clone()
    }

    pub(super) fn machine_at(self, index: usize) -> Machine {
        Machine {
            factory: self,
            index,
        }
    }

    /// The job in a slot that is in use.
    pub(super) fn lot_at(self, env: &Env, slot: u32) -> Lot {
        let slot = slot as usize;
        Lot {
            factory: self,
            slot,
            serial: env[self.0].lots[slot].serial,
        }
    }

    /// Calls one of the model's policies.
    pub(super) fn consult<T>(self, env: &mut Env, policy: impl FnOnce(&mut Env) -> T) -> T {
        let was_in_policy = std::mem::replace(&mut env[self.0].is_in_policy, true);
        let answer = policy(env);
        env[self.0].is_in_policy = was_in_policy;
        answer
    }
}

impl Machine {
    pub(super) fn tool(self, env: &Env) -> &Tool {
        &env[self.factory.0].layout.tools[self.index]
    }

    pub(super) fn get(self, env: &Env) -> &MachineState {
        &env[self.factory.0].machines[self.index]
    }

    pub(super) fn get_mut(self, env: &mut Env) -> &mut MachineState {
        &mut env[self.factory.0].machines[self.index]
    }
}

impl Lot {
    pub(super) fn find(self, env: &Env) -> Option<&LotState> {
        let state = env[self.factory.0].lots.get(self.slot);
        state.filter(|it| it.serial == self.serial)
    }

    #[track_caller]
    pub(super) fn get(self, env: &Env) -> &LotState {
        let Some(state) = self.find(env) else {
            let message = "this lot is done or held, and has been forgotten; ask for its `status` first, or have the plant `keep_outcomes`";
            env.raise(ErrorKind::StaleHandle, message);
        };
        state
    }

    /// For a lot that is known to be in progress.
    pub(super) fn get_mut(self, env: &mut Env) -> &mut LotState {
        let state = &mut env[self.factory.0].lots[self.slot];
        debug_assert_eq!(state.serial, self.serial);
        state
    }
}

impl LotState {
    pub(super) fn stage(&self) -> &Stage {
        &self.route[self.step]
    }

    /// A window of its present step.
    pub(super) fn window(&self, side: Move) -> Window {
        self.windows(self.step)[side as usize]
    }

    pub(super) fn windows(&self, step: usize) -> [Window; 2] {
        if let Ok(place) = self.changed_windows.binary_search_by_key(&step, |it| it.0) {
            return self.changed_windows[place].1;
        }
        self.route[step].step.given_windows()
    }

    pub(super) fn window_mut(&mut self, step: usize, side: Move) -> &mut Window {
        let found = self.changed_windows.binary_search_by_key(&step, |it| it.0);
        let place = found.unwrap_or_else(|place| {
            self.changed_windows
                .insert(place, (step, self.windows(step)));
            place
        });
        &mut self.changed_windows[place].1[side as usize]
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine({})", self.index)
    }
}

impl fmt::Debug for Lot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Lot({})", self.serial)
    }
}
