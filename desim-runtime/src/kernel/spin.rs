//! Stopping a model whose clock is stuck.
//!
//! A step only counts a number down. The clock is looked at once in a batch of them, and only the
//! last steps before the limit are traced.

use std::collections::VecDeque;
use std::fmt;
use std::panic::Location;

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::handle::Key;
use super::interrupt::DELIVER;
use super::label::Identity;
use super::node::{KindId, Role};
use super::prefetch::BATCH;
use super::schedule::{Entry, Moment, NONE, Round, Schedule};
use crate::heap::HeapKey;

const DEFAULT_LIMIT: u64 = 100_000_000;

/// The default for steps during which the model grows, which would otherwise run out of memory.
const GROWING_LIMIT: u64 = 25_000_000;

/// By default a model may gain this many nodes by a trickle, and [`TRICKLE_PER_NODE`] for each of
/// its others. A crowd that starts or wakes together is no trickle, so a source that spins is
/// found long before a crowd would be.
const TRICKLE_LIMIT: usize = 3_000_000;
const TRICKLE_PER_NODE: usize = 4;

/// This many entries that are due, or nodes that one batch makes, are a crowd.
const CROWD: usize = 1 << 16;

/// A loop needs a new turn for each lap. So nothing is a trickle until all that was due has had its
/// turn so many times, however much each makes in its turn.
const FREE_ROUNDS: u32 = 32;

/// How many steps are traced.
const TRACED: u16 = 240;

/// The message has at most this many lines, with this many names in each.
const SHOWN: usize = 10;
const NAMED: usize = 3;

#[derive(Clone)]
pub(super) struct Spin {
    /// Steps left in this batch.
    fuel: u64,
    batch: u64,
    /// The model's own, which takes the place of all the defaults.
    limit: Option<u64>,
    nodes: usize,
    instant: Instant,
    trace: VecDeque<Step>,
}

/// What has been counted since the clock last moved.
#[derive(Clone)]
struct Instant {
    time: f64,
    /// Never more than were really taken.
    steps: u64,
    growing_steps: u64,
    trickle: usize,
    rounds: Rounds,
    /// Those of the urgent lane since the rest was at `front`, as a chain of starts holds that up.
    urgent_rounds: Rounds,
    front: (Moment, u32),
    /// The last step that is allowed, once the model has grown too much.
    last_step: u64,
}

impl Instant {
    const fn at(time: f64) -> Self {
        Self {
            time,
            steps: 1,
            growing_steps: 0,
            trickle: 0,
            rounds: Rounds::NONE,
            urgent_rounds: Rounds::NONE,
            front: (Moment::LAST, 0),
            last_step: u64::MAX,
        }
    }
}

#[derive(Clone)]
struct Rounds {
    latest: Option<Round>,
    count: u32,
}

impl Rounds {
    const NONE: Self = Self {
        latest: None,
        count: 0,
    };

    /// Begins another if the latest is over, and gives their number.
    fn update(&mut self, schedule: &Schedule, is_over: fn(&Schedule, Round) -> bool) -> u32 {
        if self.latest.is_none_or(|it| is_over(schedule, it)) {
            (self.latest, self.count) = (Some(schedule.round()), self.count + 1);
        }
        self.count
    }
}

#[derive(Clone)]
struct Step {
    /// A process if it can be told, and else a timer or the like.
    key: Key,
    identity: Identity,
    kind: KindId,
    location: Option<(&'static str, u32)>,
}

impl Spin {
    pub(super) const DEFAULT: Self = Self {
        fuel: 1,
        batch: 1,
        limit: None,
        nodes: 0,
        instant: Instant::at(f64::NAN),
        trace: VecDeque::new(),
    };

    /// Ends a batch, and gives the number of steps that are still allowed.
    #[inline(always)]
    fn count_batch(&mut self, schedule: &Schedule, nodes: usize) -> Option<u64> {
        let gained = nodes - std::mem::replace(&mut self.nodes, nodes);
        if self.instant.time == schedule.now() {
            self.instant.steps += self.batch;
            if gained > 0 && self.limit.is_none() {
                self.count_growth(gained, schedule);
            }
        } else {
            self.instant = Instant::at(schedule.now());
            self.trace.clear();
        }
        let last_step = self.limit().min(self.instant.last_step);
        last_step.checked_sub(self.instant.steps)
    }

    #[inline(never)]
    fn count_growth(&mut self, gained: usize, schedule: &Schedule) {
        let it = &mut self.instant;
        if std::mem::replace(&mut it.front, schedule.front()) != it.front {
            it.urgent_rounds = Rounds::NONE;
        }
        let rounds = it.rounds.update(schedule, Schedule::has_finished);
        let urgent = (it.urgent_rounds).update(schedule, Schedule::has_finished_urgent);
        let is_trickle = urgent > FREE_ROUNDS || rounds > FREE_ROUNDS && schedule.due_now() < CROWD;
        it.growing_steps += self.batch;
        it.trickle += if is_trickle { gained.min(CROWD) } else { 0 };
        let allowed = TRICKLE_LIMIT + (self.nodes - it.trickle).saturating_mul(TRICKLE_PER_NODE);
        if it.growing_steps > GROWING_LIMIT || it.trickle > allowed {
            it.last_step = it.last_step.min(it.steps + u64::from(TRACED));
        }
    }

    fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }
}

impl Env {
    /// Sets how many steps a model may take while the clock stands still. One more is an
    /// [`ErrorKind::Spinning`], which names the processes that took them.
    ///
    /// A step is an entry of the schedule, or a wait that is met on the spot. The count may lag by
    /// a thousandth of the limit. By default the limit is 100 million, and lower while ever more
    /// processes, events or requests are alive.
    pub fn limit_steps_per_instant(&mut self, steps: u64) {
        self.spin = Spin {
            limit: Some(steps),
            ..Spin::DEFAULT
        };
    }

    /// Counts an entry that has just left the schedule.
    #[inline(always)]
    pub(super) fn count_entry(&mut self, entry: Entry) {
        self.spin.fuel -= 1;
        if self.spin.fuel == 0 {
            self.end_batch(entry);
        }
    }

    /// Counts a wait of the active process that has been met on the spot.
    #[inline(always)]
    #[track_caller]
    pub(super) fn count_wait(&mut self) {
        self.spin.fuel -= 1;
        if self.spin.fuel == 0 {
            self.end_batch(Entry::of(self.turn.active));
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn end_batch(&mut self, entry: Entry) {
        self.check_run_is_sound();
        self.prefetch();
        let left = self.spin.count_batch(&self.schedule, self.nodes.len());
        let batch = (self.spin.limit() / 1_024).clamp(1, BATCH);
        let is_traced = left.is_none_or(|left| left < u64::from(TRACED) + batch);
        self.spin.batch = if is_traced { 1 } else { batch };
        self.spin.fuel = self.spin.batch;
        if is_traced {
            self.trace_step(entry);
        }
        if left.is_none() {
            if self.turn.active == NONE {
                // The model may yet be printed, and would lack this entry.
                self.schedule.push_urgent(entry);
            }
            self.unwind(self.explain_spin());
        }
    }

    #[inline(never)]
    #[track_caller]
    fn trace_step(&mut self, entry: Entry) {
        let mut id = match (entry.id(), entry.errand()) {
            (NONE, DELIVER) => self.interrupts[0].0.id,
            (id, _) => self.owner_of(id),
        };
        let Some(node) = self.nodes.get(id).filter(|it| it.role != Role::Free) else {
            return;
        };
        let waiter = self.owner_of(node.waiters);
        if !self.is_live_process(id) && waiter != NONE && self.is_live_process(waiter) {
            id = waiter;
        }
        let caller = Location::caller();
        let step = Step {
            key: self.nodes.key(id),
            identity: self.identity(id),
            kind: self.nodes[id].kind,
            location: if id == self.turn.active {
                Some((caller.file(), caller.line()))
            } else {
                self.view(id).location()
            },
        };
        let trace = &mut self.spin.trace;
        trace.truncate(usize::from(TRACED) - 1);
        trace.push_front(step);
    }

    #[track_caller]
    fn explain_spin(&self) -> SimError {
        // The steps at one line of one function, and the different takers among them.
        let mut groups = Vec::<(usize, Vec<&Step>)>::new();
        for step in &self.spin.trace {
            let is_alike = |it: &Step| (it.kind, it.location) == (step.kind, step.location);
            let Some((steps, takers)) = groups.iter_mut().find(|it| is_alike(it.1[0])) else {
                groups.push((1, vec![step]));
                continue;
            };
            *steps += 1;
            takers.extend(takers.iter().all(|it| it.key != step.key).then_some(step));
        }
        // A facility only serves those who spin.
        groups.sort_by_key(|(steps, takers)| {
            let is_facility = self.nodes[takers[0].key.id].role == Role::State;
            (is_facility, std::cmp::Reverse(steps / takers.len()))
        });
        let message = fmt::from_fn(|f| {
            let steps = self.spin.instant.steps - 1;
            write!(
                f,
                "the clock is stuck: it has not moved in {steps} steps, the last of them by"
            )?;
            for (_, takers) in groups.iter().take(SHOWN) {
                let names: Vec<_> = takers
                    .iter()
                    .take(NAMED)
                    .map(|it| it.identity.to_string())
                    .collect();
                write!(f, "\n    {}", names.join(", "))?;
                if takers.len() > NAMED {
                    f.write_str(" and others")?;
                }
                if let Some((file, line)) = takers[0].location {
                    write!(f, " at {file}:{line}")?;
                }
            }
            if self.has_lost_a_delay() {
                f.write_str("\na delay was too small to move the clock, and was lost in rounding")?;
            }
            f.write_str("\nif that is intended, allow more with `env.limit_steps_per_instant(..)`")
        });
        let mut processes = Vec::new();
        for step in groups.iter().flat_map(|it| &it.1) {
            let id = step.key.id;
            if self.is_live(step.key) && self.is_live_process(id) && !processes.contains(&id) {
                processes.push(id);
            }
        }
        self.error_among(&processes, ErrorKind::Spinning, message)
    }
}
