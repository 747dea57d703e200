//! Processor sharing.
//!
//! All jobs advance at one speed, so one number, the *progress*, says how much work each has been
//! given. A job ends when the progress reaches the mark that was set when it came. The line is
//! ranked by those marks, and only its head has an alarm, so an arrival, a departure and a renege
//! each cost O(log n). Keeping each job's remaining work would cost O(n).

use std::fmt;

use super::line::{Line, Rank};
use super::queue::{Queue, Queued, Service};
use super::unsent::Unsent;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Wait, Waiter};
use crate::monitors::census::Measured;
use crate::monitors::layouts::{self, Layout, ProcessorStatistics};
use crate::monitors::options::{Charted, Observed};
use crate::monitors::usage::{Load, Usage};
use crate::stats::{Meter, Observations};

/// A server that works on all its jobs at once and splits its rate equally among them, such as a
/// computer or a network link.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn download(env: &mut Env, link: Processor, megabytes: f64) -> f64 {
///     yield_!(link.work(megabytes));
///     env.now()
/// }
///
/// let mut env = Env::new();
/// let link = Processor::new(&mut env, 10.0);
/// let small = env.process(download(link, 20.0));
/// let large = env.process(download(link, 50.0));
/// assert_eq!(env.run_until(small)?, 4.0);
/// assert_eq!(env.run_until(large)?, 7.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Processor(Shared<Sharing>);

handle!(Processor, |processor| processor.0.key());

#[derive(Clone)]
pub struct Sharing {
    /// Of each core.
    rate: f64,
    cores: usize,
    /// Each is ranked by its mark.
    jobs: Queue<Waiter>,
    /// As it stood at `updated`. It starts afresh in each busy period, to stay precise.
    progress: f64,
    updated: f64,
    /// When the head will end, if nothing changes.
    due: f64,
    unfinished: Unsent<f64>,
    /// The work that is done, and that could be done, in a unit of time.
    used: Meter,
    offered: Meter,
    place: usize,
}

impl Processor {
    /// A processor that does `rate` units of work in a unit of time.
    #[track_caller]
    pub fn new(env: &mut Env, rate: f64) -> Self {
        let now = env.now();
        let sharing = Sharing {
            rate: 0.0,
            cores: 1,
            jobs: Queue::new(now, Line::ranked()),
            progress: 0.0,
            updated: now,
            due: f64::INFINITY,
            unfinished: Unsent::new(),
            used: Meter::new(now),
            offered: Meter::new(now),
            place: 0,
        };
        let processor = Self(env.measured(sharing, Some(Sharing::clone)));
        processor.set_rate(env, rate);
        processor
    }

    /// Gives it this many cores, each with the whole rate. A job uses at most one, so jobs slow
    /// each other only when they outnumber the cores.
    #[must_use]
    #[track_caller]
    pub fn with_cores(self, env: &mut Env, cores: usize) -> Self {
        if cores == 0 {
            let message = format!("{} cannot have 0 cores; set its rate to 0", self.name(env));
            env.reject(ErrorKind::BadArgument, message);
        } else {
            Sharing::change(env, self.0, |it, _| it.cores = cores);
        }
        self
    }

    /// Changes its rate from now on. At 0 its jobs pause, and keep what has been done.
    #[track_caller]
    pub fn set_rate(self, env: &mut Env, rate: f64) {
        if !(0.0..f64::INFINITY).contains(&rate) {
            let name = self.name(env);
            let message =
                format!("{name} cannot have the rate {rate}: it must be finite and not negative");
            return env.reject(ErrorKind::BadArgument, message);
        }
        // Adding zero turns -0 into 0, by which a time is divided.
        Sharing::change(env, self.0, |it, _| it.rate = rate + 0.0);
    }

    /// A wait that ends when this amount of work has been done. An infinite one never ends.
    ///
    /// If it loses a race or is interrupted, it leaves, and [`take_back`](Self::take_back) gives
    /// the work that is left. So does [`Interrupt::remaining`](crate::Interrupt::remaining).
    pub fn work(self, amount: f64) -> SharedWork {
        SharedWork(self, amount)
    }

    /// The work that this process's job has left, just after that job has lost a race or been
    /// interrupted.
    #[track_caller]
    pub fn take_back(self, env: &mut Env) -> Option<f64> {
        let process = env.active_process();
        env[self.0].unfinished.take(process)
    }

    /// The rate of each core.
    #[must_use]
    #[track_caller]
    pub fn rate(self, env: &Env) -> f64 {
        env[self.0].rate
    }

    /// How many jobs it has.
    #[must_use]
    #[track_caller]
    pub fn count(self, env: &Env) -> usize {
        env[self.0].jobs.line.len()
    }

    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> ProcessorStatistics {
        ProcessorStatistics::of(env[self.0].read(env.now()))
    }
}

impl Sharing {
    fn in_use(&self) -> f64 {
        self.rate * self.jobs.line.len().min(self.cores) as f64
    }

    fn capacity(&self) -> f64 {
        self.rate * self.cores as f64
    }

    fn mark(&self, ticket: u32) -> f64 {
        self.jobs.line.rank(ticket).0
    }

    /// Rounding neither carries it past the head's mark, nor leaves it short when that is due.
    fn progress_at(&self, now: f64) -> f64 {
        match self.jobs.line.head() {
            None => 0.0,
            Some(head) if now >= self.due => self.mark(head),
            Some(head) => {
                let each = (now - self.updated) * self.in_use() / self.jobs.line.len() as f64;
                (self.progress + each).min(self.mark(head))
            }
        }
    }

    /// Brings the jobs up to date, makes a change, and sets the alarm for the next to end.
    #[track_caller]
    fn change<R>(env: &mut Env, me: Shared<Self>, change: impl FnOnce(&mut Self, f64) -> R) -> R {
        let (now, it) = (env.now(), &mut env[me]);
        (it.progress, it.updated) = (it.progress_at(now), now);
        it.used.advance(now, it.in_use());
        it.offered.advance(now, it.capacity());
        let result = change(it, now);
        let left = it.jobs.line.head().map(|head| it.mark(head) - it.progress);
        it.due = match left {
            None => f64::INFINITY,
            Some(0.0) => now,
            Some(left) => now + left * it.jobs.line.len() as f64 / it.in_use(),
        };
        let due = it.due;
        env.set_alarm(me, due, Class::Front);
        env.report_counters(me);
        result
    }
}

impl Facility for Sharing {
    const NOUN: &'static str = "processor";

    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        while env[me].due <= env.now() {
            let waiter = Self::change(env, me, |it, now| {
                let head = it.jobs.line.head().expect("only a job can be due");
                it.jobs.serve(now, head);
                it.jobs[head]
            });
            env.wake(waiter);
        }
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("jobs", self.jobs.line.len() as f64);
        show("rate", self.rate);
    }
}

impl Measured for Sharing {
    const LAYOUT: Layout = layouts::processor;

    fn read(&self, now: f64) -> Usage {
        let (used, capacity) = (self.in_use(), self.capacity());
        let offered = self.offered.read(now, capacity).area();
        let load = Load::new(self.used.read(now, used), used, capacity).offering(offered);
        Usage::of_queue(now, self.jobs.read(now), self.jobs.series(now), load)
    }

    fn restart(&mut self, now: f64) {
        self.jobs.recorder.restart(now);
        self.used.restart(now);
        self.offered.restart(now);
    }

    fn place(&mut self) -> &mut usize {
        &mut self.place
    }
}

impl Observed for Processor {
    fn observations(self, env: &mut Env) -> &mut Observations {
        env[self.0].jobs.recorder.waits()
    }
}

impl Charted for Processor {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].jobs.recorder.length.keep_series(now, step);
    }
}

/// The wait made by [`Processor::work`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone)]
pub struct SharedWork(Processor, f64);

crate::wait_operators!([] SharedWork);

impl Wait for SharedWork {
    type Armed = Queued<Self>;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Self::Armed {
        let Self(Processor(me), amount) = self;
        if amount.is_nan() || amount < 0.0 {
            let name = me.name(env);
            let message = format!("{name} cannot do {amount} of work: it must be 0 or more");
            env.raise(ErrorKind::BadArgument, message);
        }
        env.mind_rounding(amount / env[me].rate);
        let ticket = Sharing::change(env, me, |it, now| {
            it.unfinished.clear();
            let mark = Rank(it.progress + amount, 0.0, 0.0);
            it.jobs.join(now, mark, waiter)
        });
        Queued::new(env, me, ticket)
    }
}

impl Service for SharedWork {
    type State = Sharing;
    type Output = ();

    fn is_served(sharing: &Sharing, ticket: u32) -> bool {
        !sharing.jobs.line.is_waiting(ticket)
    }

    fn finish(env: &mut Env, me: Shared<Sharing>, ticket: u32) {
        let now = env.now();
        env[me].jobs.leave(now, ticket);
    }

    fn give_up(env: &mut Env, me: Shared<Sharing>, ticket: u32) {
        let process = env.active_process();
        let left = Sharing::change(env, me, |it, now| {
            let is_done = Self::is_served(it, ticket);
            let left = if is_done {
                0.0
            } else {
                it.mark(ticket) - it.progress
            };
            it.jobs.leave(now, ticket);
            it.unfinished.keep(process, Some(left));
            left
        });
        env.set_remaining(left);
    }

    fn describe(
        env: &Env,
        me: Shared<Sharing>,
        ticket: u32,
        f: &mut fmt::Formatter,
    ) -> fmt::Result {
        let left = env[me].mark(ticket) - env[me].progress_at(env.now());
        write!(f, "{} of work on {}", left.max(0.0), me.name(env))
    }
}
