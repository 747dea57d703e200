//! Queues of passive processes that wait for a trigger.

use std::fmt;

use super::interruptible::{Outcome, outcome};
use super::refusal::OrReject;
use super::register::{Kind, Stay, own_record};
use crate::extend::{Armed, Facility, Line, Rank, Side, Wait, Waiter, output_if_ready};
use crate::observe::Happening;
use crate::{Class, Env, ErrorKind, Handle, Shared, SimError};

/// A first-come queue of passive processes, which others wake one by one or all together.
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::simula::*;
///
/// #[process]
/// fn passenger(env: &mut Env, stop: TriggerQueue) -> Result<f64, Interrupted> {
///     yield_!(stop.wait())?;
///     Ok(env.now())
/// }
///
/// let mut env = Env::new();
/// let stop = TriggerQueue::new(&mut env);
/// let passenger = env.process(passenger(stop));
/// env.call_after(7.0, move |env| stop.trigger_all(env));
/// assert_eq!(env.run_until(passenger)?, Ok(7.0));
/// # Ok::<(), SimError>(())
/// ```
pub struct TriggerQueue(Shared<Members>);

crate::handle!(TriggerQueue, |queue| queue.0.key());

#[derive(Clone)]
struct Members(Line<Member>);

#[derive(Clone, Copy)]
struct Member {
    waiter: Waiter,
    is_triggered: bool,
}

impl Facility for Members {
    const NOUN: &'static str = "trigger queue";

    fn scan(_: &mut Env, _: Shared<Self>, _: Side) {}

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("queue", self.0.len() as f64);
    }
}

impl TriggerQueue {
    /// An empty queue.
    #[track_caller]
    pub fn new(env: &mut Env) -> Self {
        Self(env.facility(Members(Line::fifo()), Some(Members::clone)))
    }

    /// Joins the queue, and is passive. It gives `Ok(())` if it is triggered, and
    /// `Err(Interrupted)` if it is woken in any other way. Either way it has left the queue.
    pub fn wait(self) -> TriggerWait {
        TriggerWait(self)
    }

    /// Triggers the longest waiter, which goes to the back of this instant. An empty queue is an
    /// error.
    #[track_caller]
    pub fn trigger_first(self, env: &mut Env) {
        self.try_trigger_first(env).or_reject(env);
    }

    /// As [`trigger_first`](Self::trigger_first).
    ///
    /// # Errors
    /// If it is empty. The run can go on.
    #[track_caller]
    pub fn try_trigger_first(self, env: &mut Env) -> Result<(), SimError> {
        let Members(line) = &mut env[self.0];
        let Some(ticket) = line.head() else {
            let name = self.name(env);
            let message = format!("{name} has nobody to trigger; ask `is_empty` first");
            return Err(env.error(ErrorKind::Misuse, message));
        };
        line.serve(ticket);
        line[ticket].is_triggered = true;
        let waiter = line[ticket].waiter;
        env.wake_now(waiter, Class::Normal);
        env.report(|| {
            let mut happening = Happening::instant("trigger").about(self);
            (happening.process, happening.by) = (env.process_of(waiter), env.active_process());
            happening
        });
        Ok(())
    }

    /// Triggers every waiter, the longest first. An empty queue is an error.
    #[track_caller]
    pub fn trigger_all(self, env: &mut Env) {
        self.try_trigger_all(env).or_reject(env);
    }

    /// As [`trigger_all`](Self::trigger_all).
    ///
    /// # Errors
    /// If it is empty. The run can go on.
    #[track_caller]
    pub fn try_trigger_all(self, env: &mut Env) -> Result<(), SimError> {
        for _ in 0..self.len(env).max(1) {
            self.try_trigger_first(env)?;
        }
        Ok(())
    }

    /// How many are waiting.
    #[must_use]
    #[track_caller]
    pub fn len(self, env: &Env) -> usize {
        env[self.0].0.len()
    }

    /// Whether nobody is waiting.
    #[must_use]
    #[track_caller]
    pub fn is_empty(self, env: &Env) -> bool {
        self.len(env) == 0
    }
}

/// The wait made by [`TriggerQueue::wait`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct TriggerWait(TriggerQueue);

crate::wait_operators!([] TriggerWait);

/// A member of a queue, which pins it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ticket(Shared<Members>, u32);

impl Ticket {
    pub(super) fn is_triggered(self, env: &Env) -> bool {
        env[self.0].0[self.1].is_triggered
    }

    /// Lets triggers pass it by.
    pub(super) fn step_out(self, env: &mut Env) {
        env[self.0].0.serve(self.1);
        env.report_counters(self.0);
    }

    fn hand_in(self, env: &mut Env) -> bool {
        let member = env[self.0].0.leave(self.1);
        env.report_counters(self.0);
        env.unpin(self.0);
        member.is_triggered
    }
}

#[derive(Clone)]
pub struct Queuing(Ticket, Stay);

impl Wait for TriggerWait {
    type Armed = Queuing;

    fn arm(self, env: &mut Env, waiter: Waiter) -> Queuing {
        let TriggerQueue(members) = self.0;
        env.pin(members);
        let member = Member {
            waiter,
            is_triggered: false,
        };
        let ticket = Ticket(members, env[members].0.join(Rank::default(), member));
        env.report_counters(members);
        env.make_passive(waiter);
        Queuing(ticket, Stay::enter(env, waiter, Kind::Trigger(ticket)))
    }
}

impl Armed for Queuing {
    type Output = Outcome;
    type Partial = Option<Outcome>;

    fn output(self, env: &mut Env, waiter: Waiter) -> Outcome {
        self.1.end(env, waiter);
        let is_marked = own_record(env).is_some_and(|it| std::mem::take(&mut it.is_marked));
        outcome(self.0.hand_in(env) || is_marked)
    }

    fn partial(self, env: &mut Env, waiter: Waiter) -> Self::Partial {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        self.0.hand_in(env);
        self.1.withdraw(env, waiter);
    }

    // A trigger goes to one waiter only, which must not miss it.
    fn has_moved(&self, env: &Env) -> bool {
        self.0.is_triggered(env)
    }

    fn is_ready(&self, env: &Env, waiter: Waiter) -> bool {
        self.has_moved(env) || env.is_met(waiter)
    }

    fn describe(&self, env: &Env, _: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a trigger from {}", self.0.0.name(env))
    }
}
