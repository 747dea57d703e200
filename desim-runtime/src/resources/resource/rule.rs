//! Whom a resource serves next.
//!
//! The candidates are the head of its own line, and the head of each group that stands ahead of
//! that. The first of them, in the resource's order, that can have what it wants is served.

use super::Resource;
use super::book::{Claim, ClaimId, Entry, Share, State};
use super::order::Discipline;
use crate::kernel::env::Env;
use crate::kernel::hold::Hold;

/// A claim that can be granted.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) entry: Entry,
    /// The share that it gets, or `None` for all of them.
    pub(super) share: Option<usize>,
}

impl Choice {
    pub(super) fn covers(self, share: usize) -> bool {
        self.share.is_none_or(|it| it == share)
    }

    /// Somebody whom one of the chosen resources would serve first.
    fn rival(self, env: &mut Env) -> Option<Entry> {
        let shares = self.entry.get(env).shares.len();
        (0..shares).filter(|&it| self.covers(it)).find_map(|it| {
            let first = self
                .entry
                .resource(env, it)
                .first_servable(env, Some(self.entry));
            first.filter(|&first| first != self.entry)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    Free,
    ByEviction,
    None,
}

impl Resource {
    /// The claim to grant next. It is for another resource if that must serve somebody first.
    pub(super) fn choose(self, env: &mut Env) -> Option<Choice> {
        let mut choice = self.first_servable(env, None)?.choice(env);
        let book = choice.entry.book;
        let search = env[book].count();
        // Several resources can be freed at once, and which scans first must not decide who wins.
        // Where their orders disagree, the search comes back to a group and ends there.
        while let State::Waiting {
            group: Some(group), ..
        } = choice.entry.get(env).state
            && std::mem::replace(&mut env[book].groups[group].visit, search) != search
            && let Some(rival) = choice.rival(env)
        {
            choice = rival.choice(env);
        }
        Some(choice)
    }

    /// `known` can be served, which a long list would be slow to show for each of its resources.
    fn first_servable(self, env: &mut Env, known: Option<Entry>) -> Option<Entry> {
        let (discipline, roster) = (env[self.0].discipline, self.roster(env));
        if discipline != Discipline::Preemptive && self.shortfall(env, 1) > 0 {
            return None;
        }
        let (book, groups) = (roster.book, roster.groups.len());
        let own = roster.line.head().map(|it| roster.line[it]);
        let mut first: Option<ClaimId> = None;
        for index in 0..groups {
            let line = &env[book].groups[self.roster(env).groups[index]].line;
            let id = line[line.head().expect("an empty group is dissolved")];
            let order = |id| env[book][id].order(discipline);
            if first.or(own).is_none_or(|it| order(id) < order(it))
                && (known == Some(Entry { book, id }) || self.can_serve(env, Entry { book, id }))
            {
                first = Some(id);
            }
        }
        let id = first.or_else(|| own.filter(|&id| self.can_serve(env, Entry { book, id })))?;
        Some(Entry { book, id })
    }

    fn can_serve(self, env: &mut Env, entry: Entry) -> bool {
        let claim = entry.get(env);
        if !claim.needs_all {
            return entry.room(env, entry.share_of(env, self)) != Room::None;
        }
        let mut shares = (claim.short_of..claim.shares.len()).chain(0..claim.short_of);
        let short_of = shares.find(|&it| entry.room(env, it) == Room::None);
        entry.get_mut(env).short_of = short_of.unwrap_or(0);
        short_of.is_none()
    }

    /// The first request for this resource alone, if that stands ahead of `claim`.
    pub(super) fn blocker(self, env: &Env, claim: &Claim) -> Option<Hold> {
        let (discipline, roster) = (env[self.0].discipline, self.roster(env));
        let head = &env[roster.book][roster.line[roster.line.head()?]];
        (head.order(discipline) < claim.order(discipline)).then_some(head.hold)
    }

    /// How many units must be freed before it has room for `units` more.
    pub(super) fn shortfall(self, env: &Env, units: usize) -> usize {
        let state = &env[self.0];
        let taken = state.in_use + state.broken().there_and_free;
        (taken.saturating_add(units)).saturating_sub(state.capacity)
    }

    /// Leaves in the book the fewest of the worst users whose eviction makes room for `units` of
    /// `entry`, and says whether there are enough.
    pub(super) fn pick_victims(self, env: &mut Env, entry: Entry, units: usize) -> bool {
        let (needed, evictor) = (self.shortfall(env, units), entry.get(env).seniority);
        let mut victims = std::mem::take(&mut env[entry.book].victims);
        victims.clear();
        let (mut freed, mut lifted) = (0, 0);
        while freed < needed
            && let users = &self.roster(env).users
            && let Some(victim) = users.head().map(|it| self.entry(env, users[it]))
            && evictor.evicts(victim.get(env).seniority)
        {
            // Work that ends in this instant is let finish, and its hold is looked at afterwards.
            if victim.is_finishing(env, self) {
                self.review_later(env);
                break;
            }
            let share = victim.share_of(env, self);
            freed += env[self.0].room_of(victim.get(env).shares[share]);
            victims.push((victim.id, share));
            // A heap shows its next user only when the first has been lifted off it.
            if freed < needed {
                victim.leave_users(env, share);
                lifted += 1;
            }
        }
        for &(id, share) in &victims[..lifted] {
            Entry { id, ..entry }.join_users(env, share);
        }
        let is_enough = freed >= needed;
        // A later victim with many units can make an earlier one needless.
        victims.reverse();
        victims.retain(|&(id, share)| {
            let units = env[self.0].room_of(env[entry.book][id].shares[share]);
            let is_spared = freed - units >= needed;
            freed -= if is_spared { units } else { 0 };
            !is_spared
        });
        victims.reverse();
        env[entry.book].victims = victims;
        is_enough
    }
}

impl Entry {
    fn room(self, env: &mut Env, share: usize) -> Room {
        let Share {
            resource, units, ..
        } = self.get(env).shares[share];
        let state = &env[resource.0];
        let is_shut = state.is_shut() || units > state.capacity;
        let claim = self.get(env);
        if is_shut || claim.is_joint() && resource.blocker(env, claim).is_some() {
            Room::None
        } else if resource.shortfall(env, units) == 0 {
            Room::Free
        } else if state.discipline == Discipline::Preemptive
            && resource.pick_victims(env, self, units)
        {
            Room::ByEviction
        } else {
            Room::None
        }
    }

    /// Of several that would do, it takes the first that is free, and evicts only if none is.
    fn choice(self, env: &mut Env) -> Choice {
        let claim = self.get(env);
        let (needs_all, shares) = (claim.needs_all, claim.shares.len());
        let mut first = |room| (0..shares).find(|&it| self.room(env, it) == room);
        let share = if needs_all {
            None
        } else {
            first(Room::Free).or_else(|| first(Room::ByEviction))
        };
        Choice { entry: self, share }
    }

    pub(super) fn share_of(self, env: &Env, resource: Resource) -> usize {
        let mut shares = self.get(env).shares.iter();
        (shares.position(|it| it.resource == resource)).expect("it has a share in it")
    }
}
