//! The environment, which owns all of a model's state.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt;
use std::hint::cold_path;
use std::panic::Location;

use super::body::Body;
use super::boxed::Recursion;
use super::deadlock::Deadlocks;
use super::error::{ErrorKind, SimError};
use super::failure::{Failure, Thrown};
use super::handle::{Key, Stamps};
use super::hold::stays::Stays;
use super::interrupt::Interrupt;
use super::label::Labels;
use super::lifetime::Estates;
use super::node::{Fresh, KindId, Nodes, Role};
use super::observer::Observers;
use super::pool::Pools;
use super::rounding::Losses;
use super::routines::Routines;
use super::sampling::Streams;
use super::schedule::{Id, NONE, Schedule};
use super::singleton::Singletons;
use super::spin::Spin;

/// A simulation: its clock, its schedule, and everything that the model has made.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn clock(env: &mut Env, tick: f64) {
///     loop {
///         println!("{}", env.now());
///         yield_!(timeout(tick));
///     }
/// }
///
/// let mut env = Env::new();
/// env.process(clock(0.5));
/// env.run_until(2.0)?;
/// assert_eq!(env.now(), 2.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Env {
    pub(super) schedule: Schedule,
    pub(super) nodes: Nodes,
    pub(super) turn: Turn,
    pub(super) stamps: Stamps,
    pub(super) labels: Labels,
    pub(super) estates: Estates,
    pub(super) streams: Streams,
    pub(super) pools: Pools,
    pub(super) singletons: Singletons,
    /// What the clock read at first.
    pub(super) start: f64,
    /// By id, for the nodes that are flagged as failed.
    pub(super) failures: Vec<Option<Failure>>,
    /// Sent and not yet delivered, in the order of their entries.
    pub(super) interrupts: VecDeque<(Key, Interrupt)>,
    /// An event whose later waiters `run_until` has left for the next run.
    pub(super) unfinished: Option<Id>,
    /// The mistake after which no run can be trusted.
    pub(super) broken: Option<SimError>,
    pub(super) observers: Observers,
    pub(super) deadlocks: Deadlocks,
    pub(super) spin: Spin,
    pub(super) losses: Losses,
    pub(super) routines: Routines,
    pub(super) stays: Stays,
}

/// What holds only during a run.
pub(super) struct Turn {
    pub(super) running: bool,
    /// The address of the `Env`, which tells whether the model has moved it out of its run.
    pub(super) home: usize,
    /// The mistake that is ending the run, in case the model catches the unwinding.
    pub(super) raised: Cell<Option<SimError>>,
    /// The model has called `stop`.
    pub(super) stopped: bool,
    /// The process or callback that is running.
    pub(super) active: Id,
    /// Reasons why a wait that is met at once must still go through the schedule.
    pub(super) obstacles: u8,
    /// On its way to the active process, in place of its wait's outcome.
    pub(super) thrown: Option<Thrown>,
    /// Came after a transfer was granted, so it hits the next wait instead.
    pub(super) carried: Option<Interrupt>,
    /// A failure that nobody handled, which ends this run.
    pub(super) unhandled: Option<SimError>,
    pub(super) recursion: Recursion,
}

impl Turn {
    pub(super) const STEPPING: u8 = 1;
    pub(super) const STOPPING: u8 = 1 << 1;
    pub(super) const WAITERS_LEFT: u8 = 1 << 2;
    pub(super) const CARRYING: u8 = 1 << 3;
    /// The wait that is being armed is for something that has happened already.
    pub(super) const MET: u8 = 1 << 4;
    /// An observer is attached. Unlike the rest, this outlasts a run.
    pub(super) const OBSERVED: u8 = 1 << 5;
    /// The model has its first routine, so the run must choose its loop again.
    pub(super) const FIRST_ROUTINE: u8 = 1 << 6;

    #[expect(
        clippy::declare_interior_mutable_const,
        reason = "each use is a new one"
    )]
    pub(super) const IDLE: Self = Self {
        running: false,
        home: 0,
        raised: Cell::new(None),
        stopped: false,
        active: NONE,
        obstacles: 0,
        thrown: None,
        carried: None,
        unhandled: None,
        recursion: Recursion::NONE,
    };
}

impl Default for Env {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Env")
            .field("now", &self.now())
            .field("next", &self.peek())
            .finish_non_exhaustive()
    }
}

impl Env {
    /// An empty simulation at time 0, with seed 0.
    #[must_use]
    pub fn new() -> Self {
        Self {
            schedule: Schedule::new(0.0),
            nodes: Nodes::default(),
            turn: Turn::IDLE,
            stamps: Stamps::new(),
            labels: Labels::default(),
            estates: Estates::default(),
            streams: Streams::new(0),
            pools: Pools::default(),
            singletons: Singletons::default(),
            start: 0.0,
            failures: Vec::new(),
            interrupts: VecDeque::new(),
            unfinished: None,
            broken: None,
            deadlocks: Deadlocks::default(),
            spin: Spin::DEFAULT,
            losses: Losses::default(),
            routines: Routines::default(),
            stays: Stays::default(),
            observers: Observers::default(),
        }
    }

    /// Sets the clock, before anything is scheduled or measured. The time may be negative.
    #[must_use]
    #[track_caller]
    pub fn starting_at(mut self, time: f64) -> Self {
        if !time.is_finite() {
            self.reject(ErrorKind::BadTime, format_args!("cannot start at {time}"));
        } else if self.peek().is_some() || !self.singletons.is_empty() {
            let message = "the start time must be set before anything is scheduled or measured";
            self.reject(ErrorKind::BadTime, message);
        } else {
            // Adding zero turns -0 into 0.
            self.start = time + 0.0;
            self.schedule.advance_to(self.start);
        }
        self
    }

    /// The simulated time.
    #[inline]
    #[must_use]
    pub fn now(&self) -> f64 {
        self.schedule.now()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.turn.running
    }

    /// What the clock read at first.
    pub(crate) fn start(&self) -> f64 {
        self.start
    }

    /// Whether the model is still being set up: it is between runs, or its clock has not moved.
    pub(crate) fn is_setting_up(&self) -> bool {
        !self.turn.running || self.now() == self.start
    }

    /// Makes a node that handles can name, with no claim on it yet.
    #[inline]
    #[track_caller]
    pub(super) fn make<B: Body>(&mut self, kind: KindId, role: Role, body: B) -> Key {
        self.make_from(kind, Fresh::new(role), body)
    }

    #[inline]
    #[track_caller]
    pub(super) fn make_from<B: Body>(&mut self, kind: KindId, fresh: Fresh, body: B) -> Key {
        let stamp = self.stamps.next();
        let counter = match fresh.role {
            Role::Process => self.nodes.kinds[kind as usize].namesake,
            _ => kind,
        };
        let made = &mut self.nodes.kinds[counter as usize].made;
        let serial = std::mem::replace(made, *made + 1);
        let (id, node) = self.allocate(kind, Fresh { stamp, ..fresh });
        node.set_serial(serial);
        if let Some(spare) = node.body_mut() {
            *spare = body;
        } else {
            cold_path();
            node.body = Some(Box::new(body));
        }
        self.labels.set_site(id, Location::caller());
        Key { id, stamp }
    }
}
