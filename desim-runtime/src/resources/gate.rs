//! Gates: everybody passes while one is open, and waits while it is closed.

use std::fmt;

use super::line::{Line, Rank};
use super::queue::{Queue, Queued, Service};
use crate::kernel::env::Env;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::observer::happening::Happening;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Begun, Wait, Waiter};
use crate::monitors::census::Measured;
use crate::monitors::layouts::{self, GateStatistics, Layout};
use crate::monitors::options::{Charted, Observed};
use crate::monitors::usage::{Load, Usage};
use crate::stats::{Meter, Observations};

/// A gate that opens and closes, such as a traffic light or a shop's door.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn car(env: &mut Env, light: Gate) -> f64 {
///     yield_!(light.pass());
///     env.now()
/// }
///
/// let mut env = Env::new();
/// let light = Gate::closed(&mut env);
/// let car = env.process(car(light));
/// env.call_after(30.0, move |env| light.open(env));
/// assert_eq!(env.run_until(car)?, 30.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Gate(Shared<Barrier>);

handle!(Gate, |gate| gate.0.key());

#[derive(Clone)]
pub struct Barrier {
    is_open: bool,
    queue: Queue<Waiter>,
    openness: Meter,
    place: usize,
}

impl Gate {
    /// A gate that is closed at first.
    #[track_caller]
    pub fn closed(env: &mut Env) -> Self {
        let barrier = Barrier {
            is_open: false,
            queue: Queue::new(env.now(), Line::fifo()),
            openness: Meter::new(env.now()),
            place: 0,
        };
        Self(env.measured(barrier, Some(Barrier::clone)))
    }

    /// A gate that is open at first.
    #[track_caller]
    pub fn opened(env: &mut Env) -> Self {
        let gate = Self::closed(env);
        gate.open(env);
        gate
    }

    /// Opens it. All who are waiting pass, in the order they came, even if it closes at once.
    #[track_caller]
    pub fn open(self, env: &mut Env) {
        self.set(env, true);
        Barrier::scan(env, self.0, Side::Puts);
    }

    /// Closes it.
    #[track_caller]
    pub fn close(self, env: &mut Env) {
        self.set(env, false);
    }

    #[track_caller]
    fn set(self, env: &mut Env, is_open: bool) {
        let (now, barrier) = (env.now(), &mut env[self.0]);
        barrier.openness.advance(now, barrier.is_open.into());
        if std::mem::replace(&mut barrier.is_open, is_open) != is_open {
            let name = if is_open { "open" } else { "close" };
            env.report(|| Happening::instant(name).about(self));
        }
    }

    /// A wait that ends when it is open.
    pub fn pass(self) -> Pass {
        Pass(self)
    }

    /// Whether it is open.
    #[must_use]
    #[track_caller]
    pub fn is_open(self, env: &Env) -> bool {
        env[self.0].is_open
    }

    /// How many are waiting.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env) -> usize {
        env[self.0].queue.line.len()
    }

    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> GateStatistics {
        GateStatistics::of(env[self.0].read(env.now()))
    }
}

impl Facility for Barrier {
    const NOUN: &'static str = "gate";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let now = env.now();
        while let barrier = &mut env[me]
            && barrier.is_open
            && let Some(ticket) = barrier.queue.line.head()
        {
            barrier.queue.serve(now, ticket);
            let waiter = barrier.queue[ticket];
            env.wake(waiter);
        }
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("open", self.is_open.into());
        show("queue", self.queue.line.len() as f64);
    }
}

impl Measured for Barrier {
    const LAYOUT: Layout = layouts::gate;

    fn read(&self, now: f64) -> Usage {
        let level = self.is_open.into();
        let load = Load::new(self.openness.read(now, level), level, 1.0);
        let mut usage = Usage::of_queue(now, self.queue.read(now), self.queue.series(now), load);
        usage.charts.level = self.openness.series(now, level);
        usage
    }

    fn restart(&mut self, now: f64) {
        self.queue.recorder.restart(now);
        self.openness.restart(now);
    }

    fn place(&mut self) -> &mut usize {
        &mut self.place
    }
}

impl Observed for Gate {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].queue.recorder.waits()
    }
}

impl Charted for Gate {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        let barrier = &mut env[self.0];
        barrier.queue.recorder.length.keep_series(now, step);
        barrier.openness.keep_series(now, step);
    }
}

/// The wait made by [`Gate::pass`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct Pass(Gate);

crate::wait_operators!([] Pass);

impl Wait for Pass {
    type Armed = Queued<Self>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let (now, me) = (env.now(), self.0.0);
        let ticket = env[me].queue.join(now, Rank::default(), waiter);
        Barrier::scan(env, me, Side::Puts);
        Queued::new(env, me, ticket)
    }

    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Self::Armed, ()> {
        if !(self.0.is_open(env) && env.may_skip_hop()) {
            return Begun::Armed(self.arm(env, waiter));
        }
        env[self.0.0].queue.recorder.serve_at_once();
        Begun::Over(())
    }
}

impl Service for Pass {
    type State = Barrier;
    type Output = ();

    fn is_served(barrier: &Barrier, ticket: u32) -> bool {
        !barrier.queue.line.is_waiting(ticket)
    }

    fn finish(env: &mut Env, me: Shared<Barrier>, ticket: u32) {
        let now = env.now();
        env[me].queue.leave(now, ticket);
    }

    fn describe(env: &Env, me: Shared<Barrier>, _: u32, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} to open", me.name(env))
    }
}
