//! Resources: a number of units that processes request and release.

mod statistics;

use self::statistics::Recorder;
use super::line::{Line, Rank};
use crate::kernel::deadlock::{Needs, Stake};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::{Handle, handle};
use crate::kernel::hold::{Hold, Scoped, Standing};
use crate::kernel::process::ProcessId;
use crate::kernel::shared::Shared;
use crate::kernel::wait::{Armed, Wait, Waiter, output_if_ready};

/// Units that processes take turns to use: tellers, beds, machines.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn car(env: &mut Env, pump: Resource) {
///     with_!(turn = pump.request(), {
///         yield_!(turn);
///         yield_!(timeout(4.0));
///     });
/// }
///
/// let mut env = Env::new();
/// let pump = Resource::new(&mut env, 2);
/// for _ in 0..3 {
///     env.process(car(pump));
/// }
/// env.run()?;
/// assert_eq!(env.now(), 8.0);
/// # Ok::<(), SimError>(())
/// ```
pub struct Resource(Shared<Units>);

handle!(Resource, |resource| resource.0.key());

/// The cause of the interrupt that a process gets when it is evicted from a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preempted {
    /// Whose request evicted it.
    pub by: Option<ProcessId>,
    /// When it had been granted the unit.
    pub since: f64,
    /// What it was evicted from.
    pub resource: Resource,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Discipline {
    Fifo,
    Priority,
    Preemptive,
}

#[derive(Clone)]
struct Units {
    discipline: Discipline,
    capacity: usize,
    in_use: usize,
    waiting: Line<Entrant>,
    /// Only of a preemptive resource. Its head is the first to be evicted.
    users: Line<Entrant>,
    recorder: Recorder,
}

/// A hold, and when it began to wait or to use its unit.
#[derive(Clone, Copy)]
struct Entrant {
    hold: Hold,
    since: f64,
}

/// The last field of the rank of a request that may evict, which so outranks one that may not.
const MAY_EVICT: f64 = 0.0;
const MAY_NOT_EVICT: f64 = 1.0;

fn reversed(rank: Rank) -> Rank {
    Rank(-rank.0, -rank.1, -rank.2)
}

impl Resource {
    /// A resource that is granted first come, first served.
    #[track_caller]
    pub fn new(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Fifo)
    }

    /// A resource that is granted by [priority](Request::priority), then by time of request.
    #[track_caller]
    pub fn priority(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Priority)
    }

    /// As [`priority`](Self::priority), and the head of the line evicts a user that it outranks.
    /// That user is interrupted, with [`Preempted`] as the cause.
    #[track_caller]
    pub fn preemptive(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Preemptive)
    }

    #[track_caller]
    fn with(env: &mut Env, capacity: usize, discipline: Discipline) -> Self {
        if capacity == 0 {
            env.reject(
                ErrorKind::BadArgument,
                "a resource needs a capacity of at least 1",
            );
        }
        let units = Units {
            discipline,
            capacity,
            in_use: 0,
            waiting: match discipline {
                Discipline::Fifo => Line::fifo(),
                _ => Line::ranked(),
            },
            users: match discipline {
                Discipline::Preemptive => Line::ranked(),
                _ => Line::fifo(),
            },
            recorder: Recorder::new(env.now()),
        };
        Self(env.measured(units, Some(Units::clone)))
    }

    /// A request for one unit.
    ///
    /// In `with_!` it is made at once, and released on every way out of the block. Yielded by
    /// itself it gives a [`Hold`], which must be released or handed on before the process ends.
    #[inline]
    pub fn request(self) -> Request {
        Request {
            resource: self,
            priority: None,
            may_evict: true,
        }
    }

    /// How many units it has.
    #[must_use]
    #[track_caller]
    pub fn capacity(self, env: &Env) -> usize {
        env[self.0].capacity
    }

    /// How many units are in use.
    #[must_use]
    #[track_caller]
    pub fn count(self, env: &Env) -> usize {
        env[self.0].in_use
    }

    /// How many requests are waiting.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env) -> usize {
        env[self.0].waiting.len()
    }

    /// The requests that are waiting, in the order in which they would be granted. It allocates.
    #[must_use]
    #[track_caller]
    pub fn queue(self, env: &Env) -> Vec<Hold> {
        let line = &env[self.0].waiting;
        line.tickets().into_iter().map(|it| line[it].hold).collect()
    }

    /// The holds that have a unit, oldest request first. It allocates, and searches the whole
    /// model.
    #[must_use]
    #[track_caller]
    pub fn users(self, env: &Env) -> Vec<Hold> {
        env.granted_holds(self.0)
    }
}

impl Units {
    #[inline]
    fn occupy(&mut self, now: f64) {
        self.recorder.in_use.advance_count(now, self.in_use);
        self.in_use += 1;
    }

    #[inline]
    fn vacate(&mut self, now: f64) {
        self.recorder.in_use.advance_count(now, self.in_use);
        self.in_use -= 1;
    }

    /// Comes before each change to the waiting line.
    #[inline]
    fn note_queue(&mut self, now: f64) {
        (self.recorder.queue.length).advance_count(now, self.waiting.len());
    }

    /// Moves a waiter from the line to a free unit.
    #[inline(always)]
    fn admit(&mut self, now: f64, ticket: u32) -> Hold {
        self.occupy(now);
        self.note_queue(now);
        let Entrant { hold, since } = self.waiting.leave(ticket);
        self.recorder.grant(now, hold, now - since);
        hold
    }

    /// The ticket of the user that the head of the line can evict from a full resource.
    fn victim(&self) -> Option<u32> {
        let (head, user) = (self.waiting.rank(self.waiting.head()?), self.users.head()?);
        let evicts = self.in_use >= self.capacity && head.2 == MAY_EVICT;
        (evicts && reversed(self.users.rank(user)) > head).then_some(user)
    }

    #[inline(never)]
    #[track_caller]
    fn scan_preemptive(env: &mut Env, me: Shared<Self>, head: u32) {
        if let Some(victim) = env[me].victim() {
            Self::evict(env, me, victim, head);
        }
        let now = env.now();
        let units = &mut env[me];
        if units.in_use < units.capacity {
            let (rank, hold) = (units.waiting.rank(head), units.admit(now, head));
            let ticket = units
                .users
                .join(reversed(rank), Entrant { hold, since: now });
            env.set_ticket(hold, ticket);
            env.grant(hold);
            // No release is coming to look at a new head that can evict.
            if env[me].victim().is_some() {
                env.schedule_scan(me, Side::Puts, None);
            }
        }
    }

    /// The scan of a new request, whose line an eviction names.
    #[inline(never)]
    #[track_caller]
    fn scan_out_of_line(env: &mut Env, me: Shared<Self>) {
        let units = &env[me];
        match (units.discipline, units.waiting.head()) {
            (Discipline::Preemptive, Some(head)) => Self::scan_preemptive(env, me, head),
            _ => Self::scan(env, me, Side::Puts),
        }
    }

    #[track_caller]
    fn evict(env: &mut Env, me: Shared<Self>, victim: u32, head: u32) {
        let now = env.now();
        let units = &mut env[me];
        units.vacate(now);
        units.recorder.evicted += 1;
        let (Entrant { hold, since }, winner) = (units.users.leave(victim), units.waiting[head]);
        let (by, resource) = (winner.hold.holder(env), Resource(me));
        env.revoke(hold);
        if let Some(process) = hold.holder(env) {
            if Some(process) == env.active_process() {
                let message = format!("a process cannot evict itself from {}", me.name(env));
                env.raise(ErrorKind::Misuse, message);
            }
            process.interrupt_with(
                env,
                Preempted {
                    by,
                    since,
                    resource,
                },
            );
        }
    }
}

impl Facility for Units {
    const NOUN: &'static str = "resource";

    /// Tries the head only: each unit that is freed has a scan of its own coming.
    #[inline(always)]
    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let now = env.now();
        let units = &mut env[me];
        let Some(head) = units.waiting.head() else {
            return;
        };
        if units.discipline == Discipline::Preemptive {
            Self::scan_preemptive(env, me, head);
        } else if units.in_use < units.capacity {
            let hold = units.admit(now, head);
            env.grant(hold);
        }
    }

    #[inline]
    fn release(env: &mut Env, me: Shared<Self>, ticket: u32, standing: Standing) {
        let now = env.now();
        let units = &mut env[me];
        match standing {
            Standing::Waiting => {
                units.note_queue(now);
                let since = units.waiting.leave(ticket).since;
                units.recorder.queue.abandon(now - since);
            }
            Standing::Granted => {
                units.vacate(now);
                units.recorder.released += 1;
                if units.discipline == Discipline::Preemptive {
                    units.users.leave(ticket);
                }
            }
            Standing::Revoked => {}
        }
        env.schedule_scan(me, Side::Puts, None);
    }

    fn forfeit(env: &mut Env, me: Shared<Self>, hold: Hold) {
        env[me].recorder.forfeit(hold);
    }

    fn stakes(env: &Env, me: Shared<Self>, hold: Hold, each: &mut dyn FnMut(Stake)) -> Needs {
        let units = env.inspect::<Self>(me.key());
        let is_about_to_evict = units.victim().and(units.waiting.head());
        if is_about_to_evict.is_none_or(|head| units.waiting[head].hold != hold) {
            each(Stake {
                facility: me.key(),
                units: 1,
                capacity: units.capacity,
                behind: None,
            });
        }
        Needs::All
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        show("capacity", self.capacity as f64);
        show("in use", self.in_use as f64);
        show("queue", self.waiting.len() as f64);
    }
}

/// The wait made by [`Resource::request`].
#[must_use = "a request does nothing until it is given to `with_!` or `yield_!`"]
#[derive(Clone, Debug)]
pub struct Request {
    resource: Resource,
    priority: Option<f64>,
    may_evict: bool,
}

crate::wait_operators!([] Request);

impl Request {
    /// Lower goes first, and the default is 0. It is an error on a first-come resource.
    #[inline]
    pub fn priority(mut self, priority: impl Into<f64>) -> Self {
        self.priority = Some(priority.into());
        self
    }

    /// Whether it may evict a user of a preemptive resource, as it may by default. At equal
    /// priority and time, one that may outranks one that may not.
    #[inline]
    pub fn preempt(mut self, may_evict: bool) -> Self {
        self.may_evict = may_evict;
        self
    }

    #[inline(always)]
    #[track_caller]
    fn make(self, env: &mut Env, scoped: bool) -> Hold {
        let Self {
            resource: Resource(me),
            may_evict,
            ..
        } = self;
        if let Some(priority) = self.priority {
            self.clone().check(env, priority);
        }
        let (hold, now) = (env.open_hold(me, scoped), env.now());
        let units = &mut env[me];
        let has_room = units.in_use < units.capacity;
        let is_preemptive = units.discipline == Discipline::Preemptive;
        if has_room && units.waiting.is_empty() && !is_preemptive {
            units.occupy(now);
            units.recorder.queue.serve_at_once();
            env.grant(hold);
            return hold;
        }
        let manners = if may_evict { MAY_EVICT } else { MAY_NOT_EVICT };
        let rank = Rank(self.priority.unwrap_or(0.0), now, manners);
        units.note_queue(now);
        let ticket = units.waiting.join(rank, Entrant { hold, since: now });
        env.set_ticket(hold, ticket);
        if has_room || is_preemptive {
            Units::scan_out_of_line(env, me);
        }
        hold
    }

    #[inline(never)]
    #[track_caller]
    fn check(self, env: &Env, priority: f64) {
        let complaint = if priority.is_nan() {
            "cannot be requested with a priority of NaN"
        } else if env[self.resource.0].discipline == Discipline::Fifo {
            "would ignore this priority; make it with `Resource::priority`"
        } else {
            return;
        };
        let name = self.resource.name(env);
        env.raise(ErrorKind::BadArgument, format_args!("{name} {complaint}"));
    }
}

impl Scoped for Request {
    type Bound = Hold;

    #[inline]
    fn enter(self, env: &mut Env) -> Hold {
        self.make(env, true)
    }
}

/// An explicit request, which is released unless the process is given it.
#[derive(Clone)]
pub struct Requesting(Hold);

impl Wait for Request {
    type Armed = Requesting;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Requesting {
        let hold = self.make(env, false);
        hold.arm(env, waiter);
        Requesting(hold)
    }
}

impl Armed for Requesting {
    type Output = Hold;
    type Partial = Option<Hold>;

    #[inline]
    fn output(self, _: &mut Env, _: Waiter) -> Hold {
        self.0
    }

    #[inline]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<Hold> {
        output_if_ready(self, env, waiter)
    }

    fn withdraw(self, env: &mut Env, _: Waiter) {
        // Somebody else may have cleared the line.
        if self.0.is_open(env) {
            self.0.release(env);
        }
    }
}
