//! Going down and coming up, as a whole or unit by unit.
//!
//! A resource that is down as a whole is *shut*. A `unit` of `None` stands for the whole.

use std::ops::{Add, Sub};

use super::book::{Entry, Recovery, Share};
use super::eviction::Evictor;
use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::observer::happening::Happening;

impl Units {
    pub(super) fn is_shut(&self) -> bool {
        self.roster.as_ref().is_some_and(|it| it.downs > 0)
    }

    /// How many of the units that are there are down.
    pub(super) fn down_count(&self) -> usize {
        if self.is_shut() {
            self.capacity
        } else {
            self.broken().there
        }
    }

    /// Whether any of a user's units is down.
    pub(super) fn halts(&self, share: Share) -> bool {
        self.is_shut() || self.broken_of(share).next().is_some()
    }
}

impl Resource {
    /// Takes all its units out of use until the matching [`bring_up`](Self::bring_up).
    ///
    /// Nothing is granted meanwhile. A hold that is [`resuming`](super::request::Request::resuming)
    /// or `restarting` keeps its units, and its work is paused. Any other is evicted at the end of
    /// the instant.
    #[track_caller]
    pub fn take_down(self, env: &mut Env) {
        self.enrol(env);
        self.list_users(env);
        self.go_down(env, None);
    }

    /// Undoes one [`take_down`](Self::take_down). It is up when none is left, and none of its down
    /// times is under way.
    #[track_caller]
    pub fn bring_up(self, env: &mut Env) {
        let roster = self.enrol(env);
        if roster.downs == roster.calendars.under_way() {
            let message = format!("cannot bring up {}: nobody took it down", self.name(env));
            return env.reject(ErrorKind::Misuse, message);
        }
        self.come_up(env, None);
    }

    /// Whether all its units are down now.
    #[must_use]
    #[track_caller]
    pub fn is_down(self, env: &Env) -> bool {
        let (units, broken) = (&env[self.0], env[self.0].broken());
        let are_all_broken = (broken.there, broken.held) == (units.capacity, units.in_use);
        units.is_shut() || are_all_broken && broken.there + broken.held > 0
    }

    /// The numbers of the units that are down now, from 1 and rising.
    #[track_caller]
    pub fn units_down(self, env: &Env) -> impl Iterator<Item = usize> {
        env[self.0].down().map(|index| index + 1)
    }

    pub(super) fn go_down(self, env: &mut Env, unit: Option<usize>) {
        if self.alter(env, |units| units.count_down(unit, Add::add)) == 1 {
            if let Some(index) = unit {
                let book = self.roster(env).book;
                let span = env[book].count();
                self.roster_mut(env).calendars.of_units[index].span = span;
                let happening = || Happening::begin("unit down", span).about(self);
                env.report(|| happening().field("unit", index + 1));
            } else {
                env.report(|| Happening::begin("down", self.key().serial()).about(self));
            }
        }
        self.attend_to_users(env, unit);
    }

    pub(super) fn come_up(self, env: &mut Env, unit: Option<usize>) {
        if self.alter(env, |units| units.count_down(unit, Sub::sub)) == 0 {
            let (name, span) = match unit {
                Some(index) => ("unit down", self.roster(env).calendars.of_units[index].span),
                None => ("down", self.key().serial()),
            };
            env.report(|| Happening::end(name, span).about(self));
        }
        self.attend_to_users(env, unit);
        self.stir(env);
    }

    fn attend_to_users(self, env: &mut Env, unit: Option<usize>) {
        if let Some(index) = unit {
            self.follow_busy_time(env, unit);
            if let Some(entry) = self.user_of(env, index)
                && self.attend_to_user(env, entry)
            {
                self.roster_mut(env).struck.push_back(index);
            }
            return;
        }
        let mut next = self.roster(env).users.oldest();
        while let Some(ticket) = next {
            let users = &self.roster(env).users;
            let entry = self.entry(env, users[ticket]);
            next = users.behind(ticket);
            self.follow_units(env, self.share_in(env, entry).first_unit);
            self.attend_to_user(env, entry);
        }
    }

    /// Says whether it is to be evicted.
    fn attend_to_user(self, env: &mut Env, entry: Entry) -> bool {
        entry.attend_to_job(env);
        let must_go = self.must_evict(env, entry);
        if must_go {
            self.review_later(env);
        }
        must_go
    }

    fn must_evict(self, env: &Env, entry: Entry) -> bool {
        entry.get(env).recovery == Recovery::Interrupt
            && env[self.0].halts(self.share_in(env, entry))
    }

    /// Evicts the plain users of the units that have broken in this instant.
    pub(super) fn clear_broken_units(self, env: &mut Env) {
        while let Some(index) = self.roster_mut(env).struck.pop_front() {
            if let Some(entry) = self.user_of(env, index)
                && self.must_evict(env, entry)
            {
                entry.evict(env, self, Evictor::DownTime);
            }
        }
    }

    fn user_of(self, env: &Env, index: usize) -> Option<Entry> {
        Some(self.entry(env, env[self.0].numbers()?.holder(index)?))
    }

    pub(super) fn share_in(self, env: &Env, user: Entry) -> Share {
        user.get(env).shares[user.share_of(env, self)]
    }
}
