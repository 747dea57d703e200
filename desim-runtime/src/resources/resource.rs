//! Resources: a number of units that processes request and release.
//!
//! A resource is *plain* as long as it has a fixed capacity and each request is for one of its
//! units. This file and [`preemptive`] have all that a plain one does. The first use of anything
//! more gives it a [`Roster`], and from then on each request is a claim in the [`book`], which
//! [`claims`] moves between waiting and holding as the [`rule`] says.

mod appointments;
mod book;
mod breaks;
mod calendars;
mod capacity;
mod claims;
mod down;
pub(crate) mod eviction;
mod holds;
mod numbers;
pub(crate) mod order;
pub(crate) mod patience;
mod preemptive;
pub(crate) mod request;
mod roster;
mod rule;
mod stakes;
mod statistics;
pub(crate) mod work;

use self::order::Discipline;
use self::roster::Roster;
use self::statistics::Recorder;
use super::line::{Line, Rank};
use crate::kernel::deadlock::{Needs, Stake};
use crate::kernel::env::Env;
use crate::kernel::facility::{Facility, Side};
use crate::kernel::handle::handle;
use crate::kernel::hold::{Hold, Standing};
use crate::kernel::shared::Shared;

/// Units that processes take turns to use: tellers, beds, machines.
///
/// This is a handle, so `vec![Resource::new(env, 1); 3]` is one resource three times. For three,
/// write `(0..3).map(|_| Resource::new(env, 1)).collect()`.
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

#[derive(Clone)]
struct Units {
    discipline: Discipline,
    capacity: usize,
    in_use: usize,
    /// The waiters that its statistics count. With a roster, their order is kept there.
    waiting: Line<Entrant>,
    /// Only of a plain preemptive resource. Its head is the first to be evicted.
    users: Line<Hold>,
    recorder: Recorder,
    /// It is plain and does not preempt. This is the one test on the short path.
    is_simple: bool,
    roster: Option<Box<Roster>>,
}

/// A hold, and when it began to wait.
#[derive(Clone, Copy)]
struct Entrant {
    hold: Hold,
    since: f64,
}

fn line<T>(is_ranked: bool) -> Line<T> {
    if is_ranked {
        Line::ranked()
    } else {
        Line::fifo()
    }
}

impl Resource {
    /// A resource that is granted first come, first served. With a capacity of 0 it is closed.
    #[track_caller]
    pub fn new(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Fifo)
    }

    /// A resource that is granted to the newest waiter: last in, first out.
    #[track_caller]
    pub fn lifo(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Lifo)
    }

    /// A resource that is granted by [priority](request::Request::priority), then by time of
    /// request.
    #[track_caller]
    pub fn priority(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Priority)
    }

    /// As [`priority`](Self::priority), and the head of the line evicts a user that it outranks.
    /// That user is interrupted, with [`Preempted`](crate::Preempted) as the cause, unless its
    /// request is [`resuming`](request::Request::resuming) or
    /// [`restarting`](request::Request::restarting).
    #[track_caller]
    pub fn preemptive(env: &mut Env, capacity: usize) -> Self {
        Self::with(env, capacity, Discipline::Preemptive)
    }

    #[track_caller]
    fn with(env: &mut Env, capacity: usize, discipline: Discipline) -> Self {
        let units = Units {
            discipline,
            capacity,
            in_use: 0,
            waiting: line(discipline.has_priorities()),
            users: line(discipline == Discipline::Preemptive),
            is_simple: discipline != Discipline::Preemptive,
            recorder: Recorder::new(env.now()),
            roster: None,
        };
        let resource = Self(env.measured(units, Some(Units::clone)));
        if discipline == Discipline::Lifo {
            resource.enrol(env);
        }
        resource
    }

    /// Lets at most `limit` requests wait. One more [balks](Hold::has_balked), unless it is
    /// granted at once. Those who are waiting already stay.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_queue_limit(self, env: &mut Env, limit: usize) -> Self {
        self.enrol(env).limit = limit;
        self
    }

    /// How many units it has now, whether or not it is down.
    #[must_use]
    #[track_caller]
    pub fn capacity(self, env: &Env) -> usize {
        env[self.0].capacity
    }

    /// How many units are held or on a break. After a fall, that can be more than the capacity.
    #[must_use]
    #[track_caller]
    pub fn count(self, env: &Env) -> usize {
        env[self.0].in_use
    }

    /// How many requests are waiting, those for several resources included.
    #[must_use]
    #[track_caller]
    pub fn queue_len(self, env: &Env) -> usize {
        env[self.0].queue_len()
    }

    /// The requests that are waiting, in the order of its line. It allocates.
    #[must_use]
    #[track_caller]
    pub fn queue(self, env: &Env) -> Vec<Hold> {
        let units = &env[self.0];
        if let Some(roster) = &units.roster {
            return roster.queue(&env[roster.book], units.discipline);
        }
        let line = &units.waiting;
        line.tickets().into_iter().map(|it| line[it].hold).collect()
    }

    /// The holds that have a unit, oldest request first. It allocates.
    #[must_use]
    #[track_caller]
    pub fn users(self, env: &Env) -> Vec<Hold> {
        let mut users = self.unlisted_users(env);
        if let Some(roster) = &env[self.0].roster {
            let claims = roster.users.iter().map(|&id| &env[roster.book][id]);
            users.extend(claims.filter(|it| !it.is_break).map(|it| it.hold));
            users.sort_unstable_by_key(|hold| hold.serial());
        }
        users
    }
}

impl Units {
    fn queue_len(&self) -> usize {
        (self.roster.as_ref()).map_or(self.waiting.len(), |it| it.queued - it.breaks.waiting)
    }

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

    /// Makes a request for one unit that has nothing but a priority.
    #[inline(always)]
    #[track_caller]
    fn request(
        env: &mut Env,
        me: Shared<Self>,
        priority: f64,
        may_evict: bool,
        scoped: bool,
    ) -> Hold {
        let (hold, now) = (env.open_hold(me, scoped), env.now());
        let units = &mut env[me];
        if !units.is_simple {
            std::hint::cold_path();
            Self::request_with_care(env, me, hold, priority, may_evict);
            return hold;
        }
        let has_room = units.in_use < units.capacity;
        if has_room && units.waiting.is_empty() {
            units.occupy(now);
            units.recorder.queue.serve_at_once();
            env.grant(hold);
            return hold;
        }
        let ticket = units.join(now, hold, priority, may_evict);
        env.set_ticket(hold, ticket);
        if has_room {
            Self::scan_out_of_line(env, me);
        }
        hold
    }

    #[inline(always)]
    fn join(&mut self, now: f64, hold: Hold, priority: f64, may_evict: bool) -> u32 {
        // At equal priority and time, a request that may evict outranks one that may not.
        let rank = Rank(priority, now, f64::from(!may_evict));
        self.note_queue(now);
        self.waiting.join(rank, Entrant { hold, since: now })
    }

    #[inline(never)]
    #[track_caller]
    fn request_with_care(
        env: &mut Env,
        me: Shared<Self>,
        hold: Hold,
        priority: f64,
        may_evict: bool,
    ) {
        let now = env.now();
        let units = &mut env[me];
        if units.roster.is_some() {
            let rank = Rank(priority, now, f64::from(!may_evict));
            return Resource(me).open_claim(env, hold, rank).submit(env);
        }
        let ticket = units.join(now, hold, priority, may_evict);
        env.set_ticket(hold, ticket);
        Self::scan_preemptive(env, me);
    }

    #[inline(never)]
    fn scan_out_of_line(env: &mut Env, me: Shared<Self>) {
        Self::scan(env, me, Side::Puts);
    }
}

impl Facility for Units {
    const NOUN: &'static str = "resource";

    /// A plain resource tries the head only: each unit that is freed has a scan of its own coming.
    #[inline(always)]
    fn scan(env: &mut Env, me: Shared<Self>, _: Side) {
        let now = env.now();
        let units = &mut env[me];
        if !units.is_simple {
            std::hint::cold_path();
            if units.roster.is_some() {
                claims::scan(env, Resource(me));
            } else if !units.waiting.is_empty() {
                Self::scan_preemptive(env, me);
            }
        } else if let Some(head) = units.waiting.head()
            && units.in_use < units.capacity
        {
            let hold = units.admit(now, head);
            env.grant(hold);
        }
    }

    #[inline]
    fn release(env: &mut Env, me: Shared<Self>, ticket: u32, standing: Standing) {
        let now = env.now();
        let units = &mut env[me];
        if !units.is_simple {
            std::hint::cold_path();
            match standing {
                _ if units.roster.is_some() => {
                    return claims::release(env, Resource(me), ticket, standing);
                }
                Standing::Revoked => return env.schedule_scan(me, Side::Puts, None),
                Standing::Granted => _ = units.users.leave(ticket),
                Standing::Waiting => {}
            }
        }
        if standing == Standing::Waiting {
            units.note_queue(now);
            let since = units.waiting.leave(ticket).since;
            units.recorder.queue.abandon(now - since);
        } else {
            units.vacate(now);
            units.recorder.released += 1;
        }
        env.schedule_scan(me, Side::Puts, None);
    }

    fn forfeit(env: &mut Env, me: Shared<Self>, hold: Hold) {
        match hold.claim(env) {
            Some(claim) => claim.forfeit(env),
            None => env[me].recorder.forfeit(hold),
        }
    }

    fn stakes(env: &Env, me: Shared<Self>, hold: Hold, each: &mut dyn FnMut(Stake)) -> Needs {
        stakes::tell(env, Resource(me), hold, each)
    }

    fn reclaim(env: &mut Env, me: Shared<Self>) {
        env.file_away(me);
        if let Some(roster) = env[me].roster.take() {
            roster.silence(env);
        }
    }

    fn counters(&self, show: &mut dyn FnMut(&'static str, f64)) {
        let capacity = self.capacity - self.down_count();
        show("capacity", capacity as f64);
        show("in use", self.in_use as f64);
        show("queue", self.queue_len() as f64);
    }
}
