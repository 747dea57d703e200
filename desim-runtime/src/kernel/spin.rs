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
use super::schedule::{Entry, NONE};

const DEFAULT_LIMIT: u64 = 100_000_000;

/// The default for steps during which the model grows, which would otherwise run out of memory.
const DEFAULT_GROWING_LIMIT: u64 = 25_000_000;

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
    limit: u64,
    growing_limit: u64,
    instant: f64,
    /// Never more than were really taken in that instant.
    steps: u64,
    growing_steps: u64,
    nodes: usize,
    trace: VecDeque<Step>,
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
        limit: DEFAULT_LIMIT,
        growing_limit: DEFAULT_GROWING_LIMIT,
        instant: f64::NAN,
        steps: 0,
        growing_steps: 0,
        nodes: 0,
        trace: VecDeque::new(),
    };

    /// Ends a batch, and gives the number of steps that are still allowed.
    fn count_batch(&mut self, now: f64, nodes: usize) -> Option<u64> {
        if self.instant == now {
            self.steps += self.batch;
            self.growing_steps += if nodes > self.nodes { self.batch } else { 0 };
        } else {
            (self.instant, self.steps, self.growing_steps) = (now, 1, 0);
            self.trace.clear();
        }
        self.nodes = nodes;
        let left = self.limit.checked_sub(self.steps);
        left.min(self.growing_limit.checked_sub(self.growing_steps))
    }
}

impl Env {
    /// Sets how many steps a model may take while the clock stands still. One more is an
    /// [`ErrorKind::Spinning`], which names the processes that took them.
    ///
    /// A step is an entry of the schedule, or a wait that is met on the spot. The count may lag by
    /// a thousandth of the limit. By default the limit is 100 million, or 25 million while ever
    /// more processes, events or requests are alive.
    pub fn limit_steps_per_instant(&mut self, steps: u64) {
        self.spin = Spin {
            limit: steps,
            growing_limit: u64::MAX,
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
        self.prefetch();
        let left = self.spin.count_batch(self.now(), self.nodes.len());
        let batch = (self.spin.limit / 1_024).clamp(1, BATCH);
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
            let steps = self.spin.steps - 1;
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
