//! What can be asked of a hold on a resource, and changed about it.

use super::book::{ClaimId, Entry, State};
use super::order::{Discipline, Priority};
use super::work::Work;
use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::facility::Side;
use crate::kernel::hold::Hold;

/// The data of one type that requests carry, by claim.
#[derive(Clone)]
struct Luggage<T>(Vec<Option<T>>);

impl<T> Default for Luggage<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl Entry {
    pub(super) fn attach<T: Clone + Send + 'static>(self, env: &mut Env, data: T) {
        let (slots, index) = (&mut env.singleton_mut::<Luggage<T>>().0, self.id.index());
        slots.resize_with(slots.len().max(index + 1), || None);
        slots[index] = Some(data);
        self.get_mut(env).forget = Some(|env, id| {
            env.singleton_mut::<Luggage<T>>().0[id.index()] = None;
        });
    }
}

/// Why a line cannot go by this priority, if it cannot.
pub(super) fn refuse_priority(priority: Priority, discipline: Discipline) -> Option<&'static str> {
    if priority.0.is_nan() || priority.1.is_nan() {
        Some("cannot be requested with a priority of NaN")
    } else if !discipline.has_priorities() {
        Some("would ignore this priority; make it with `Resource::priority`")
    } else {
        None
    }
}

impl Hold {
    /// Its claim, if it is open and has one.
    #[track_caller]
    pub(super) fn claim(self, env: &Env) -> Option<Entry> {
        let (units, ticket) = env.ticket_of::<Units>(self)?;
        ClaimId::of_ticket(ticket).map(|id| Resource(units).entry(env, id))
    }

    /// A wait until `amount` of work has been done on its units. The time for which it has none,
    /// or they are down, does not count.
    ///
    /// Its request must be [`resuming`](super::request::Request::resuming) or
    /// [`restarting`](super::request::Request::restarting). If the wait is interrupted,
    /// [`Interrupt::remaining`](crate::Interrupt::remaining) is the work that was left.
    pub fn work(self, amount: f64) -> Work {
        Work { on: self, amount }
    }

    /// The resource that it has been granted: the one that [`request_any`](crate::request_any)
    /// got, or the first of several. It is `None` while it has none.
    #[must_use]
    #[track_caller]
    pub fn resource(self, env: &Env) -> Option<Resource> {
        match self.claim(env) {
            Some(entry) => entry.get(env).held().next().map(|it| it.resource),
            None if self.is_granted(env) => env.ticket_of(self).map(|it| Resource(it.0)),
            None => None,
        }
    }

    /// The number of its unit of a [`numbered`](Resource::numbered) resource, or the lowest of
    /// several. It is `None` while it has none.
    #[must_use]
    #[track_caller]
    pub fn unit(self, env: &Env, resource: Resource) -> Option<usize> {
        self.units(env, resource).next()
    }

    /// The numbers of all its units of a [`numbered`](Resource::numbered) resource, rising.
    #[track_caller]
    pub fn units(self, env: &Env, resource: Resource) -> impl Iterator<Item = usize> {
        let share = self
            .claim(env)
            .and_then(|it| it.get(env).share_of(resource));
        let indices = (resource.numbers(env)).from(share.and_then(|it| it.first_unit));
        indices.map(|index| index + 1)
    }

    /// What its request was given by [`with_data`](super::request::Request::with_data), if that
    /// was a `T` and the hold is open.
    #[must_use]
    #[track_caller]
    pub fn data<T: 'static>(self, env: &Env) -> Option<&T> {
        let (id, luggage) = (self.claim(env)?.id, env.singleton::<Luggage<T>>()?);
        luggage.0.get(id.index())?.as_ref()
    }

    /// Changes its priority. Among equals it keeps the time of its request. A waiter that is now
    /// able to evict a user does so later in this instant.
    #[track_caller]
    pub fn set_priority(self, env: &mut Env, priority: impl Into<Priority>) {
        let Some((units, ticket)) = env.ticket_of::<Units>(self) else {
            let message = "this hold is not open on a resource, so it has no priority to change";
            return env.reject(ErrorKind::NotHeld, message);
        };
        let (priority, entry) = (priority.into(), self.claim(env));
        let discipline = entry.map_or(env[units].discipline, |it| it.discipline(env));
        if let Some(complaint) = refuse_priority(priority, discipline) {
            let message = format!("{} {complaint}", self.subject(env));
            return env.reject(ErrorKind::BadArgument, message);
        }
        let entry = match entry {
            Some(entry) => entry,
            // It is from when the resource was plain, and nothing goes by its priority.
            None if env[units].roster.is_some() || env.is_revoked(self) => return,
            None if priority.1 == 0.0 => {
                let is_granted = self.is_granted(env);
                env[units].rerank(ticket, is_granted, priority.0);
                if discipline == Discipline::Preemptive {
                    env.schedule_scan(units, Side::Puts, None);
                }
                return;
            }
            None => {
                Resource(units).enrol(env);
                return self.set_priority(env, priority);
            }
        };
        let claim = entry.get_mut(env);
        claim.seniority.priority = priority;
        match claim.state {
            State::Waiting { .. } => {
                entry.leave_line(env);
                entry.join_line(env);
            }
            State::Holding => entry.each_share(env, |env, index, share| {
                if share.ticket.is_some() {
                    entry.leave_users(env, index);
                    entry.join_users(env, index);
                }
            }),
            State::Out => {}
        }
        entry.stir(env);
    }
}
