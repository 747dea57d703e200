//! The life of a claim: joining the lines, being granted, being evicted, and ending.
//!
//! Whatever changes a resource's units or the head of one of its lines is followed by a scan of
//! that resource. That is why nobody whom the rule would serve is left waiting.

use super::book::{ClaimId, Entry, Recovery, Share, State};
use super::eviction::Evictor;
use super::order::Discipline;
use super::rule::Choice;
use super::{Entrant, Resource};
use crate::kernel::env::Env;
use crate::kernel::facility::Side;
use crate::kernel::hold::Standing;
use crate::resources::line::Rank;

#[inline(never)]
#[track_caller]
pub(super) fn scan(env: &mut Env, resource: Resource) {
    while let Some(choice) = resource.choose(env) {
        let entry = choice.entry;
        entry.make_room(env, choice);
        entry.leave_queue(env, Some(choice));
        entry.take(env, choice);
        entry.stir_others(env, resource);
    }
}

/// Ends a hold whose first resource is `resource`.
#[inline(never)]
pub(super) fn release(env: &mut Env, resource: Resource, ticket: u32, standing: Standing) {
    env.schedule_scan(resource.0, Side::Puts, None);
    env.note_progress();
    let Some(id) = ClaimId::of_ticket(ticket) else {
        if standing == Standing::Granted {
            resource.alter(env, |units| {
                units.in_use -= 1;
                units.roster_mut().unlisted -= 1;
                units.recorder.released += 1;
            });
        }
        return;
    };
    let entry = resource.entry(env, id);
    entry.drop_job(env);
    match entry.get(env).state {
        State::Waiting { .. } => entry.leave_queue(env, None),
        State::Holding => entry.finish(env),
        State::Out => {}
    }
    entry.stir_others(env, resource);
    if let Some(forget) = entry.get(env).forget {
        forget(env, id);
    }
    for share in 1..entry.get(env).shares.len() {
        env.unpin(entry.resource(env, share));
    }
    env[entry.book].close(id);
}

impl Entry {
    pub(super) fn resource(self, env: &Env, share: usize) -> Resource {
        self.get(env).shares[share].resource
    }

    /// Calls `visit` with the index of each share, and with the share as it then is.
    pub(super) fn each_share(self, env: &mut Env, mut visit: impl FnMut(&mut Env, usize, Share)) {
        for index in 0..self.get(env).shares.len() {
            let share = self.get(env).shares[index];
            visit(env, index, share);
        }
    }

    pub(super) fn stir(self, env: &mut Env) {
        self.each_share(env, |env, _, share| share.resource.stir(env));
    }

    fn stir_others(self, env: &mut Env, scanned: Resource) {
        self.each_share(env, |env, _, share| {
            if share.resource != scanned {
                share.resource.stir(env);
            }
        });
    }

    /// Has a new request join its lines, and be granted or balk if it is to.
    #[track_caller]
    pub(super) fn submit(self, env: &mut Env) {
        self.join_queue(env);
        let is_waiting = |env: &Env| matches!(self.get(env).state, State::Waiting { .. });
        let shares = self.get(env).shares.len();
        // One that needs them all is a candidate of each, so the first can decide.
        for share in 0..if self.get(env).needs_all { 1 } else { shares } {
            if is_waiting(env) {
                scan(env, self.resource(env, share));
            }
        }
        let mut resources = self.get(env).shares.iter().map(|it| it.resource);
        let is_full = |it: &Resource| it.queue_len(env) > it.roster(env).limit;
        if let Some(full) = resources.find(is_full).filter(|_| is_waiting(env)) {
            self.leave_queue(env, None);
            env.turn_away(self.get(env).hold, full.0);
            self.stir(env);
        }
    }

    /// Starts a wait that counts from the claim's `since`.
    pub(super) fn join_queue(self, env: &mut Env) {
        let (now, claim) = (env.now(), self.get(env));
        let (hold, since, needs_all) = (claim.hold, claim.since, claim.needs_all);
        let is_break = claim.is_break;
        self.each_share(env, |env, index, share| {
            env.report_counters(share.resource.0);
            let units = &mut env[share.resource.0];
            units.roster_mut().queued += 1;
            if is_break {
                units.roster_mut().breaks.waiting += 1;
            } else if needs_all || index == 0 {
                // One who waits for any of several counts once, so that their figures add up.
                units.note_queue(now);
                let seat = units.waiting.join(Rank::default(), Entrant { hold, since });
                self.get_mut(env).shares[index].ticket = Some(seat);
            }
        });
        self.join_line(env);
    }

    /// Ends a wait, with a grant or without.
    fn leave_queue(self, env: &mut Env, grant: Option<Choice>) {
        self.leave_line(env);
        let (now, claim) = (env.now(), self.get(env));
        let (hold, wait, is_break) = (claim.hold, now - claim.since, claim.is_break);
        self.each_share(env, |env, index, share| {
            self.get_mut(env).shares[index].ticket = None;
            env.report_counters(share.resource.0);
            let units = &mut env[share.resource.0];
            units.roster_mut().queued -= 1;
            if let Some(seat) = share.ticket {
                units.note_queue(now);
                units.waiting.leave(seat);
            }
            match grant {
                _ if is_break => units.roster_mut().breaks.waiting -= 1,
                Some(choice) if choice.covers(index) => units.recorder.grant(now, hold, wait),
                None if share.ticket.is_some() => units.recorder.queue.abandon(wait),
                _ => {}
            }
        });
        self.get_mut(env).was_served = grant.is_some() && !is_break;
    }

    /// Takes the place that its seniority gives it.
    pub(super) fn join_line(self, env: &mut Env) {
        let group = self.get(env).is_joint().then(|| self.group(env));
        let seniority = self.get(env).seniority;
        let ticket = if let Some(group) = group {
            let group = &mut env[self.book].groups[group];
            (seniority.as_waiter(group.discipline)).join(&mut group.line, self.id)
        } else {
            let resource = self.resource(env, 0);
            let units = &mut env[resource.0];
            (seniority.as_waiter(units.discipline)).join(&mut units.roster_mut().line, self.id)
        };
        self.get_mut(env).state = State::Waiting { group, ticket };
    }

    pub(super) fn leave_line(self, env: &mut Env) {
        let state = std::mem::replace(&mut self.get_mut(env).state, State::Out);
        let State::Waiting { group, ticket } = state else {
            unreachable!("only a waiter is in a line");
        };
        let Some(group) = group else {
            self.resource(env, 0).roster_mut(env).line.leave(ticket);
            return;
        };
        let book = &mut env[self.book];
        book.groups[group].line.leave(ticket);
        if book.groups[group].line.is_empty() {
            book.dissolve(group);
            self.each_share(env, |env, _, share| {
                (share.resource.roster_mut(env).groups).retain(|&it| it != group);
            });
        }
    }

    /// The group of those who want just what it wants, which is founded if there is none.
    fn group(self, env: &mut Env) -> usize {
        env[self.book].take_key(self.id);
        let (book, claim) = (&env[self.book], self.get(env));
        let needs_all = claim.needs_all;
        let lists = claim
            .shares
            .iter()
            .map(|it| &it.resource.roster(env).groups);
        let mut known = lists.min_by_key(|it| it.len()).into_iter().flatten();
        if let Some(&group) = known.find(|&&it| book.has_key(it, needs_all)) {
            return group;
        }
        let discipline = self.discipline(env);
        let group = env[self.book].found(needs_all, discipline);
        self.each_share(env, |env, _, share| {
            share.resource.roster_mut(env).groups.push(group);
        });
        group
    }

    pub(super) fn discipline(self, env: &Env) -> Discipline {
        let shares = self.get(env).shares.iter();
        let disciplines = shares.map(|it| env[it.resource.0].discipline);
        (disciplines.reduce(Discipline::joined)).expect("it has a share")
    }

    pub(super) fn join_users(self, env: &mut Env, share: usize) {
        let claim = self.get(env);
        let order = claim.seniority.as_victim(claim.grant);
        let is_interruptible = claim.recovery == Recovery::Interrupt;
        let roster = self.resource(env, share).roster_mut(env);
        roster.interruptible += usize::from(is_interruptible);
        let ticket = order.join(&mut roster.users, self.id);
        self.get_mut(env).shares[share].ticket = Some(ticket);
    }

    pub(super) fn leave_users(self, env: &mut Env, share: usize) {
        if let Some(ticket) = self.get_mut(env).shares[share].ticket.take() {
            let is_interruptible = self.get(env).recovery == Recovery::Interrupt;
            let roster = self.resource(env, share).roster_mut(env);
            roster.interruptible -= usize::from(is_interruptible);
            roster.users.leave(ticket);
        }
    }

    #[track_caller]
    fn make_room(self, env: &mut Env, choice: Choice) {
        for index in (0..self.get(env).shares.len()).filter(|&it| choice.covers(it)) {
            let Share {
                resource, units, ..
            } = self.get(env).shares[index];
            if resource.shortfall(env, units) > 0 {
                let is_enough = resource.pick_victims(env, self, units);
                debug_assert!(is_enough, "evictions elsewhere only add room");
                resource.evict_victims(env, Evictor::Request(self.get(env).hold), |_| true);
            }
        }
    }

    /// Gives it units, which are there to be given.
    pub(super) fn take(self, env: &mut Env, choice: Choice) {
        let grant = env[self.book].count();
        let claim = self.get_mut(env);
        (claim.state, claim.grant) = (State::Holding, grant);
        let (hold, is_break) = (claim.hold, claim.is_break);
        self.each_share(env, |env, index, share| {
            if choice.covers(index) {
                let first_unit = share.resource.alter(env, |units| {
                    units.in_use += share.units;
                    units.roster_mut().breaks.taken += usize::from(is_break);
                    units.take_numbers(share.units, self.id, is_break)
                });
                self.get_mut(env).shares[index].first_unit = first_unit;
                self.join_users(env, index);
                share.resource.follow_units(env, first_unit);
            }
        });
        env.grant(hold);
        self.attend_to_job(env);
    }

    /// Frees its units, and calls `count` with each resource that they were of, unless it is a
    /// break.
    fn give_back(self, env: &mut Env, count: impl Fn(&mut Env, Resource)) {
        let is_break = self.get(env).is_break;
        self.each_share(env, |env, index, share| {
            if share.ticket.is_some() {
                self.leave_users(env, index);
                self.get_mut(env).shares[index].first_unit = None;
                share.resource.alter(env, |units| {
                    units.in_use -= share.units;
                    units.roster_mut().breaks.taken -= usize::from(is_break);
                    units.return_numbers(share.first_unit);
                });
                share.resource.follow_units(env, share.first_unit);
                if !is_break {
                    count(env, share.resource);
                }
            }
        });
        self.get_mut(env).state = State::Out;
    }

    pub(super) fn finish(self, env: &mut Env) {
        if self.get(env).is_cut_short {
            self.give_back(env, |env, it| env[it.0].recorder.cut_short += 1);
        } else {
            self.give_back(env, |env, it| env[it.0].recorder.released += 1);
        }
    }

    /// Notes that it is ending with a grant that nobody took up.
    pub(super) fn forfeit(self, env: &mut Env) {
        let claim = self.get_mut(env);
        if claim.was_served && claim.state == State::Holding {
            claim.is_cut_short = false;
            let hold = claim.hold;
            self.each_share(env, |env, _, share| {
                if share.ticket.is_some() {
                    env[share.resource.0].recorder.forfeit(hold);
                }
            });
        }
    }

    /// Takes away all its units, for the sake of `resource`.
    #[track_caller]
    pub(super) fn evict(self, env: &mut Env, resource: Resource, by: Evictor) {
        let (hold, comes_back) = (
            self.get(env).hold,
            self.get(env).recovery != Recovery::Interrupt,
        );
        if comes_back {
            env.regress(hold);
        } else {
            resource.expel(env, hold, by);
        }
        self.give_back(env, |env, it| env[it.0].recorder.evicted += 1);
        if comes_back {
            self.attend_to_job(env);
            self.get_mut(env).since = env.now();
            self.join_queue(env);
        }
        self.stir(env);
    }
}

impl Resource {
    /// Evicts the victims that have been left in the book, in order, for as long as `must` says.
    #[track_caller]
    pub(super) fn evict_victims(self, env: &mut Env, by: Evictor, must: impl Fn(&Env) -> bool) {
        let book = self.roster(env).book;
        for index in 0..env[book].victims.len() {
            if must(env) {
                let id = env[book].victims[index].0;
                Entry { book, id }.evict(env, self, by);
            }
        }
    }
}
