//! What a resource keeps once it is no longer plain, and how it gets there in mid-run.

use std::collections::VecDeque;

use super::book::{Book, ClaimId, Entry, Share, State};
use super::breaks::Breaks;
use super::calendars::Calendars;
use super::capacity::Rota;
use super::numbers::Numbers;
use super::order::{Discipline, Seniority};
use super::preemptive::reversed;
use super::statistics::Clocks;
use super::{Entrant, Resource, Units, line};
use crate::kernel::env::Env;
use crate::kernel::facility::Side;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::hold::Hold;
use crate::kernel::schedule::Class;
use crate::kernel::shared::Shared;
use crate::kernel::timer::Timer;
use crate::resources::line::{Line, Rank};

#[derive(Clone)]
pub(super) struct Roster {
    pub(super) book: Shared<Book>,
    /// Those who wait for this resource alone.
    pub(super) line: Line<ClaimId>,
    /// The groups that wait for it among others.
    pub(super) groups: Vec<usize>,
    /// How many wait in all those lines.
    pub(super) queued: usize,
    pub(super) limit: usize,
    pub(super) breaks: Breaks,
    /// On a preemptive resource, its head is the first to be evicted.
    pub(super) users: Line<ClaimId>,
    /// How many of those an eviction would interrupt.
    pub(super) interruptible: usize,
    /// The users from when it was plain, which have no claim.
    pub(super) unlisted: usize,
    pub(super) rota: Rota,
    /// How many down times of the whole are under way.
    pub(super) downs: usize,
    pub(super) calendars: Calendars,
    /// The units that have broken under a plain user in this instant.
    pub(super) struck: VecDeque<usize>,
    pub(super) numbers: Option<Numbers>,
    pub(super) clocks: Clocks,
}

const NO_ROSTER: &str = "a resource is enrolled before it is used in this way";

impl Units {
    pub(super) fn roster(&self) -> &Roster {
        self.roster.as_ref().expect(NO_ROSTER)
    }

    pub(super) fn roster_mut(&mut self) -> &mut Roster {
        self.roster.as_mut().expect(NO_ROSTER)
    }
}

impl Roster {
    pub(super) fn queue(&self, book: &Book, discipline: Discipline) -> Vec<Hold> {
        let joint = (self.groups.iter()).flat_map(|&it| book.groups[it].line.iter());
        let mut claims: Vec<_> = self.line.iter().chain(joint).map(|&id| &book[id]).collect();
        claims.retain(|it| !it.is_break);
        claims.sort_unstable_by(|a, b| {
            let order = a.order(discipline).partial_cmp(&b.order(discipline));
            order.expect("NaN has been refused")
        });
        claims.into_iter().map(|it| it.hold).collect()
    }

    /// Takes a reclaimed resource's shifts and down times off the schedule.
    pub(super) fn silence(&self, env: &mut Env) {
        self.rota.silence(env);
        self.calendars.silence(env);
    }
}

impl Resource {
    pub(super) fn roster(self, env: &Env) -> &Roster {
        env[self.0].roster()
    }

    pub(super) fn roster_mut(self, env: &mut Env) -> &mut Roster {
        env[self.0].roster_mut()
    }

    pub(super) fn entry(self, env: &Env, id: ClaimId) -> Entry {
        let book = self.roster(env).book;
        Entry { book, id }
    }

    /// Gives it a roster if it has none, and each waiter a claim.
    #[track_caller]
    pub(super) fn enrol(self, env: &mut Env) -> &mut Roster {
        if env[self.0].roster.is_none() {
            let (book, now) = (Book::of(env), env.now());
            let units = &mut env[self.0];
            units.roster = Some(Box::new(Roster {
                book,
                line: Line::ranked(),
                groups: Vec::new(),
                queued: units.waiting.len(),
                limit: usize::MAX,
                breaks: Breaks::default(),
                users: line(units.discipline == Discipline::Preemptive),
                interruptible: 0,
                unlisted: units.in_use,
                rota: Rota::default(),
                downs: 0,
                calendars: Calendars::default(),
                struck: VecDeque::new(),
                numbers: None,
                clocks: Clocks::new(now),
            }));
            units.is_simple = false;
            let users = std::mem::replace(&mut units.users, Line::fifo());
            for seat in units.waiting.tickets() {
                self.enrol_waiter(env, seat);
            }
            for ticket in std::iter::successors(users.oldest(), |&it| users.behind(it)) {
                self.list_user(env, users[ticket], reversed(users.rank(ticket)));
            }
        }
        self.roster_mut(env)
    }

    fn enrol_waiter(self, env: &mut Env, seat: u32) {
        let line = &env[self.0].waiting;
        let (Entrant { hold, since }, Rank(priority, _, manners)) = (line[seat], line.rank(seat));
        let entry = self.open_claim(env, hold, Rank(priority, since, manners));
        entry.get_mut(env).shares[0].ticket = Some(seat);
        entry.join_line(env);
    }

    /// Makes a hold a claim for one unit, from its rank in a plain line.
    pub(super) fn open_claim(self, env: &mut Env, hold: Hold, rank: Rank) -> Entry {
        let seniority = Seniority::of(rank, hold.serial());
        let book = self.roster(env).book;
        let id = env[book].open(hold, seniority, [Share::new(self, 1)]);
        env.set_ticket(hold, id.ticket());
        Entry { book, id }
    }

    /// The users that have no claim, oldest first.
    pub(super) fn unlisted_users(self, env: &Env) -> Vec<Hold> {
        let units = &env[self.0];
        if units.roster.as_ref().map_or(units.in_use, |it| it.unlisted) == 0 {
            return Vec::new();
        }
        let mut holds = env.granted_holds(self.0);
        holds.retain(|hold| hold.claim(env).is_none());
        holds
    }

    /// Gives each user a claim, so that it can be evicted or numbered.
    pub(super) fn list_users(self, env: &mut Env) {
        for hold in self.unlisted_users(env) {
            // Of its users, a plain resource that does not preempt keeps no priority.
            self.list_user(env, hold, Rank(0.0, hold.granted_at(env), 0.0));
        }
    }

    fn list_user(self, env: &mut Env, hold: Hold, rank: Rank) {
        let entry = self.open_claim(env, hold, rank);
        self.roster_mut(env).unlisted -= 1;
        let grant = env[entry.book].count();
        let claim = entry.get_mut(env);
        (claim.state, claim.grant, claim.was_served) = (State::Holding, grant, true);
        entry.join_users(env, 0);
    }

    /// Schedules a scan, if anybody waits.
    pub(super) fn stir(self, env: &mut Env) {
        if self.roster(env).queued > 0 {
            env.schedule_scan(self.0, Side::Puts, None);
        }
    }
}

/// Calls `callback` at `time`, or now if that has passed. Nothing is left of it afterwards.
/// The `purpose` is who will do what, for a listing of the schedule.
pub(super) fn set_alarm(
    env: &mut Env,
    purpose: (Key, &'static str),
    time: f64,
    class: Class,
    callback: impl FnOnce(&mut Env) + Clone + Send + 'static,
) -> Option<Timer> {
    time.is_finite().then(|| {
        let timer = env.call_for(purpose, time.max(env.now()), class, callback);
        timer.discard(env);
        timer
    })
}

pub(super) fn cancel_alarm(env: &mut Env, alarm: Option<Timer>) {
    if let Some(timer) = alarm {
        timer.cancel(env);
    }
}
