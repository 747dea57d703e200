//! Capacity that changes: by a call, or by a shift table.
//!
//! A shift starts before all else that is due in its instant, so no work starts on a unit that is
//! leaving. Evictions come after all else, so none hits work that ends in that instant.

use std::cmp::Ordering;

use super::appointments::{self, Appointment};
use super::book::{Claim, Entry, Recovery};
use super::eviction::Evictor;
use super::roster::{cancel_alarm, set_alarm};
use super::{Resource, Units, claims};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::schedule::Class;
use crate::kernel::timer::Timer;
use crate::resources::shifts::{Shifts, TOO_COARSE};

/// How a resource's capacity changes.
#[derive(Clone, Default)]
pub(super) struct Rota {
    shifts: Option<Shifts>,
    next_shift: Option<Appointment>,
    /// The most that its shifts give.
    most: usize,
    /// The most that it had before its latest change.
    peak: usize,
    /// Whether the model sets it, so that no request is known to be too large.
    is_set_freely: bool,
    evicts: bool,
    review: Option<Timer>,
    last_review: Option<f64>,
}

impl Rota {
    /// The least capacity that a shift to come will evict down to.
    pub(super) fn floor(&self, now: f64) -> Option<usize> {
        self.shifts
            .as_ref()
            .filter(|_| self.evicts)?
            .least_after(now)
    }

    /// Whether a fall, past or to come, may yet evict one of those who have `in_use` units.
    pub(super) fn may_evict(&self, now: f64, in_use: usize) -> bool {
        self.review.is_some() || self.floor(now).is_some_and(|it| it < in_use)
    }

    pub(super) fn silence(&self, env: &mut Env) {
        appointments::cancel(env, self.next_shift);
        cancel_alarm(env, self.review);
    }
}

impl Units {
    /// The most units that it has had, or is known to have in the future.
    pub(super) fn peak(&self) -> usize {
        let rota = self.roster.as_ref().map(|it| &it.rota);
        (self.capacity).max(rota.map_or(0, |it| it.peak.max(it.most)))
    }
}

impl Resource {
    /// Changes how many units it has, to zero if need be. After a fall, work that has started is
    /// let finish, unless the resource is [`evicting`](Self::evicting).
    ///
    /// With a shift table, the change lasts until the next shift.
    #[track_caller]
    pub fn set_capacity(self, env: &mut Env, capacity: usize) {
        self.enrol(env).rota.is_set_freely = true;
        self.change_capacity(env, capacity);
    }

    /// Has its capacity follow a table, from now on and in place of any earlier one.
    ///
    /// If the table has begun, make the resource with a capacity of 0. One that the table would
    /// replace before it had counted is an error.
    ///
    /// A table that repeats keeps [`Env::run`] going only while a process waits for a shift.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn with_shifts(self, env: &mut Env, shifts: Shifts) -> Self {
        let (own, given) = (self.capacity(env), shifts.at(env.now()).0);
        let (has_begun, is_new) = (given.is_some(), env[self.0].recorder.made_at == env.now());
        let rota = &self.enrol(env).rota;
        let is_as_made = is_new && rota.shifts.is_none() && !rota.is_set_freely;
        if let Some(given) = given.filter(|&it| is_as_made && own != it && own != 0) {
            let message = format!(
                "{} was made with a capacity of {own}, which would never count, as its shifts give \
                 it {given} from the start; make it with 0, and put every capacity in the table",
                self.name(env)
            );
            env.reject(ErrorKind::BadArgument, message);
        }
        let rota = &mut self.roster_mut(env).rota;
        let (pending, peak) = (rota.next_shift.take(), rota.peak);
        (rota.most, rota.shifts) = (shifts.most(), Some(shifts));
        appointments::cancel(env, pending);
        self.start_shift(env);
        // A capacity that the table replaces on the spot was never there.
        self.roster_mut(env).rota.peak = if has_begun { peak } else { peak.max(own) };
        self
    }

    /// Makes a fall in capacity evict users until the rest fit: the least urgent first, and of
    /// equals the newest. It happens at the end of the instant.
    ///
    /// Call it on a [`priority`](Self::priority) resource before that is in use.
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "returned for chaining")]
    pub fn evicting(self, env: &mut Env) -> Self {
        if self.enrol(env).unlisted > 0 && env[self.0].discipline.has_priorities() {
            let message = format!(
                "{} has not kept the priorities of its present users, so it cannot tell whom to \
                 evict; call `evicting` when it is made",
                self.name(env)
            );
            env.reject(ErrorKind::Misuse, message);
        }
        self.roster_mut(env).rota.evicts = true;
        self.list_users(env);
        self.review_if_over(env);
        self
    }

    /// The most units that it has now, or that its shift table gives if that is not over.
    pub(super) fn most_capacity(self, env: &Env) -> usize {
        let units = &env[self.0];
        let rota = units.roster.as_ref().map(|it| &it.rota);
        let most = rota.filter(|it| it.next_shift.is_some()).map(|it| it.most);
        (units.capacity).max(most.unwrap_or(0))
    }

    /// The most units that a request can ever be granted, if that is known.
    pub(super) fn ceiling(self, env: &Env) -> Option<usize> {
        let units = &env[self.0];
        let is_free = (units.roster.as_ref()).is_some_and(|it| it.rota.is_set_freely);
        (!is_free).then(|| units.peak())
    }

    /// Makes any change to its capacity, its use or its being down, and keeps its clocks.
    pub(super) fn alter<T>(self, env: &mut Env, change: impl FnOnce(&mut Units) -> T) -> T {
        env.report_counters(self.0);
        let now = env.now();
        let units = &mut env[self.0];
        units.account(now);
        let was_busy = units.is_busy();
        let result = change(units);
        if units.is_busy() != was_busy {
            self.follow_busy_time(env, None);
        }
        result
    }

    #[track_caller]
    fn change_capacity(self, env: &mut Env, capacity: usize) {
        self.alter(env, |units| {
            let old = std::mem::replace(&mut units.capacity, capacity);
            let roster = units.roster_mut();
            roster.rota.peak = roster.rota.peak.max(old);
            if let Some(numbers) = &mut roster.numbers {
                numbers.set_capacity(capacity);
            }
        });
        self.equip_new_units(env);
        self.review_if_over(env);
        self.stir(env);
    }

    #[track_caller]
    fn start_shift(self, env: &mut Env) {
        let shifts = self.roster(env).rota.shifts.as_ref();
        let shifts = shifts.expect("it has a table");
        let ((capacity, next), repeats) = (shifts.at(env.now()), shifts.repeats());
        if repeats && next.is_none() {
            env.reject(ErrorKind::BadTime, TOO_COARSE);
        }
        if let Some(capacity) = capacity {
            self.change_capacity(env, capacity);
        }
        let start = move |env: &mut Env| self.start_shift(env);
        let alarm = next.and_then(|time| self.appoint(env, "starts a shift", time, repeats, start));
        self.roster_mut(env).rota.next_shift = alarm;
    }

    fn is_over(self, env: &Env) -> bool {
        self.roster(env).rota.evicts && self.count(env) > self.capacity(env)
    }

    fn review_if_over(self, env: &mut Env) {
        if self.is_over(env) {
            self.review_later(env);
        }
    }

    /// Sees to the evictions that are due once all else in this instant has happened.
    pub(super) fn review_later(self, env: &mut Env) {
        if self.roster(env).rota.review.is_none() {
            let purpose = (self.key(), "evicts whom it must");
            let review = move |env: &mut Env| self.review(env);
            let alarm = set_alarm(env, purpose, env.now(), Class::Late, review);
            self.roster_mut(env).rota.review = alarm;
        }
    }

    /// Whether it has had its review in this instant.
    pub(super) fn is_reviewed(self, env: &Env) -> bool {
        self.roster(env).rota.last_review == Some(env.now())
    }

    fn review(self, env: &mut Env) {
        let now = env.now();
        let rota = &mut self.roster_mut(env).rota;
        (rota.review, rota.last_review) = (None, Some(now));
        self.clear_broken_units(env);
        if env[self.0].is_shut() {
            self.line_up(env, |recovery| recovery == Recovery::Interrupt);
            self.evict_victims(env, Evictor::DownTime, |_| true);
        }
        if self.is_over(env) {
            self.line_up(env, |_| true);
            self.evict_victims(env, Evictor::Capacity, |env| self.is_over(env));
        }
        claims::scan(env, self);
    }

    /// Leaves users in the book as victims, the least urgent and then the newest first.
    fn line_up(self, env: &mut Env, is_liable: impl Fn(Recovery) -> bool) {
        let book = self.roster(env).book;
        let mut victims = std::mem::take(&mut env[book].victims);
        victims.clear();
        let users = self.roster(env).users.iter().map(|&id| Entry { book, id });
        let liable = users.filter(|it| is_liable(it.get(env).recovery));
        victims.extend(liable.map(|it| (it.id, it.share_of(env, self))));
        let claim = |id| Entry { book, id }.get(env);
        victims.sort_unstable_by(|a, b| self.order_of_eviction(env, claim(a.0), claim(b.0)));
        env[book].victims = victims;
    }

    pub(super) fn order_of_eviction(self, env: &Env, one: &Claim, other: &Claim) -> Ordering {
        let has_priorities = env[self.0].discipline.has_priorities();
        let key = |it: &Claim| (has_priorities.then_some(it.seniority.priority), it.grant);
        (key(other).partial_cmp(&key(one))).expect("NaN has been refused")
    }
}
