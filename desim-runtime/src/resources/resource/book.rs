//! The book: every request to a resource that is not plain, from when it is made until it ends.
//!
//! An `Env` has one, since a request can be for several resources. Requests for the same resources
//! and units form a [`Group`] with a line of its own, of which a scan looks only at the head. So a
//! scan costs the same however many wait for a doctor *and* a room while no room is free. Claims
//! and groups are reused with their memory.

use std::ops::{Index, IndexMut};

use super::Resource;
use super::order::{Discipline, Order, Seniority};
use super::work::Job;
use crate::kernel::env::Env;
use crate::kernel::handle::Handle;
use crate::kernel::hold::Hold;
use crate::kernel::shared::Shared;
use crate::resources::line::Line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ClaimId(u32);

/// The top bits of a claim's ticket. A ticket of a plain line has neither, and no ticket has both.
const MARK: u32 = 0b10;

impl ClaimId {
    pub(super) fn of_ticket(ticket: u32) -> Option<Self> {
        (ticket >> 30 == MARK).then_some(Self(ticket ^ MARK << 30))
    }

    pub(super) fn ticket(self) -> u32 {
        self.0 | MARK << 30
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A claim, and the book that it is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) book: Shared<Book>,
    pub(super) id: ClaimId,
}

impl Entry {
    pub(super) fn get(self, env: &Env) -> &Claim {
        &env[self.book][self.id]
    }

    pub(super) fn get_mut(self, env: &mut Env) -> &mut Claim {
        &mut env[self.book][self.id]
    }
}

/// What becomes of a hold that loses its units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Recovery {
    Interrupt,
    Resume,
    Restart,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// In its resource's line, or in its group's.
    Waiting {
        group: Option<usize>,
        ticket: u32,
    },
    Holding,
    /// It has nothing and waits for nothing.
    Out,
}

/// What a claim wants of one resource.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) resource: Resource,
    pub(super) units: usize,
    /// Its ticket among the waiters that the resource's statistics count, or among its users.
    pub(super) ticket: Option<u32>,
    /// The lowest of the numbered units that it has.
    pub(super) first_unit: Option<usize>,
}

#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(super) struct Claim {
    pub(super) hold: Hold,
    /// Never empty. The kernel knows only the first one's resource.
    pub(super) shares: Vec<Share>,
    /// Otherwise it needs any one.
    pub(super) needs_all: bool,
    /// The share that held it up last, and most likely still does.
    pub(super) short_of: usize,
    pub(super) seniority: Seniority,
    pub(super) recovery: Recovery,
    pub(super) state: State,
    /// When its latest wait began.
    pub(super) since: f64,
    /// Greater for a later grant.
    pub(super) grant: u64,
    /// Whether its grant was counted as the end of a wait.
    pub(super) was_served: bool,
    pub(super) job: Option<Job>,
    /// Whether its latest work was given up after its units had come.
    pub(super) is_cut_short: bool,
    /// Whether it is a unit's break, and so no customer.
    pub(super) is_break: bool,
    /// Drops the data that it was given.
    pub(super) forget: Option<fn(&mut Env, ClaimId)>,
}

impl Claim {
    pub(super) fn is_joint(&self) -> bool {
        self.shares.len() > 1
    }

    pub(super) fn order(&self, discipline: Discipline) -> Order {
        self.seniority.as_waiter(discipline)
    }

    /// What it has been granted of one resource.
    pub(super) fn share_of(&self, resource: Resource) -> Option<Share> {
        self.held().find(|it| it.resource == resource).copied()
    }

    /// The shares that it has been granted.
    pub(super) fn held(&self) -> impl Iterator<Item = &Share> {
        let is_holding = self.state == State::Holding;
        (self.shares.iter()).filter(move |it| is_holding && it.ticket.is_some())
    }
}

#[derive(Clone)]
pub(super) struct Group {
    /// Sorted, so that the order in which a request names its resources does not matter.
    key: Vec<(Resource, usize)>,
    needs_all: bool,
    pub(super) discipline: Discipline,
    pub(super) line: Line<ClaimId>,
    /// The last search of the rule that came by.
    pub(super) visit: u64,
}

#[derive(Clone, Default)]
pub(super) struct Book {
    claims: Vec<Claim>,
    free_claims: Vec<ClaimId>,
    pub(super) groups: Vec<Group>,
    free_groups: Vec<usize>,
    counter: u64,
    /// Spare memory for a request's shares, a group's key, and a list of victims.
    pub(super) draft: Vec<Share>,
    key: Vec<(Resource, usize)>,
    pub(super) victims: Vec<(ClaimId, usize)>,
}

/// Rosters and claims keep the book's handle, and so need not search for it.
#[derive(Clone, Default)]
struct TheBook(Option<Shared<Book>>);

impl Book {
    /// The one book of an `Env`.
    pub(super) fn of(env: &mut Env) -> Shared<Self> {
        env.singleton_mut::<TheBook>().0.unwrap_or_else(|| {
            let book = env.permanent(Self::default());
            *env.singleton_mut::<TheBook>().0.insert(book)
        })
    }

    /// A number greater than any that it has given.
    pub(super) fn count(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    /// Enters a claim that is not in any line yet.
    pub(super) fn open(
        &mut self,
        hold: Hold,
        seniority: Seniority,
        shares: impl IntoIterator<Item = Share>,
    ) -> ClaimId {
        let mut claim = Claim {
            hold,
            shares: Vec::new(),
            needs_all: true,
            short_of: 0,
            seniority,
            recovery: Recovery::Interrupt,
            state: State::Out,
            since: seniority.requested,
            grant: 0,
            was_served: false,
            job: None,
            is_cut_short: false,
            is_break: false,
            forget: None,
        };
        let id = if let Some(id) = self.free_claims.pop() {
            std::mem::swap(&mut claim.shares, &mut self[id].shares);
            self[id] = claim;
            id
        } else {
            let index = u32::try_from(self.claims.len()).expect("each claim has a node");
            self.claims.push(claim);
            self.free_claims.reserve(self.claims.len());
            ClaimId(index)
        };
        self[id].shares.extend(shares);
        id
    }

    pub(super) fn close(&mut self, id: ClaimId) {
        self[id].shares.clear();
        self.free_claims.push(id);
    }

    /// Sorts a claim's resources for [`Self::has_key`] and [`Self::found`]. It gives one that is
    /// named twice, if any is.
    pub(super) fn take_key(&mut self, id: ClaimId) -> Option<Resource> {
        let shares = self.claims[id.index()].shares.iter();
        self.key.clear();
        self.key.extend(shares.map(|it| (it.resource, it.units)));
        self.key.sort_unstable_by_key(|it| it.0.key().serial());
        let twice = self.key.windows(2).find(|pair| pair[0].0 == pair[1].0);
        twice.map(|pair| pair[0].0)
    }

    pub(super) fn has_key(&self, group: usize, needs_all: bool) -> bool {
        self.groups[group].needs_all == needs_all && self.groups[group].key == self.key
    }

    /// Starts a group for the key that was taken last.
    pub(super) fn found(&mut self, needs_all: bool, discipline: Discipline) -> usize {
        let index = self.free_groups.pop().unwrap_or_else(|| {
            self.groups.push(Group {
                key: Vec::new(),
                needs_all,
                discipline,
                line: Line::ranked(),
                visit: 0,
            });
            self.free_groups.reserve(self.groups.len());
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.key.clone_from(&self.key);
        (group.needs_all, group.discipline) = (needs_all, discipline);
        index
    }

    pub(super) fn dissolve(&mut self, group: usize) {
        self.free_groups.push(group);
    }
}

impl Index<ClaimId> for Book {
    type Output = Claim;

    fn index(&self, id: ClaimId) -> &Claim {
        &self.claims[id.index()]
    }
}

impl IndexMut<ClaimId> for Book {
    fn index_mut(&mut self, id: ClaimId) -> &mut Claim {
        &mut self.claims[id.index()]
    }
}

impl Share {
    pub(super) fn new(resource: Resource, units: usize) -> Self {
        Self {
            resource,
            units,
            ticket: None,
            first_unit: None,
        }
    }
}
