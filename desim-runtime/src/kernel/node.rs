//! The arena that holds everything a model makes.
//!
//! One kind of index serves the schedule, the lists of waiters and every handle, so a wake-up
//! costs one lookup. A freed node keeps its box and goes to the free list of its [`Kind`], which
//! is why a run allocates only when the live nodes of some kind reach a new maximum.

mod ring;

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use super::body::Body;
use super::env::Env;
use super::facility::Hooks;
use super::handle::{Key, Stamp};
use super::hold::grants::Grants;
use super::pool::TypeMap;
use super::schedule::{ID_LIMIT, Id, NONE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Free,
    /// A waiter while it is alive, and an event once it has ended.
    Process,
    Callback,
    /// Also a timer.
    Event,
    /// Shared state, or a facility.
    State,
    /// A process's request for, or grant of, a facility.
    Hold,
    /// A claim that ends with a scope of its process.
    Scope,
    /// A visit to a zone.
    Stay,
    /// Has a ring of stays, for a process with several that no `with_!` ends.
    Stays,
    /// Waits on behalf of a condition.
    Arm,
    Any,
    All,
    /// Waits on behalf of `run_until`.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Pending,
    Triggered,
    Processed,
}

pub(super) mod flag {
    /// There is a `Failure` filed under this id.
    pub(in crate::kernel) const FAILED: u16 = 1;
    /// That failure is a returned `Err`, which is also the value.
    pub(in crate::kernel) const RETURNED_ERR: u16 = 1 << 1;
    pub(in crate::kernel) const HANDLED: u16 = 1 << 2;
    pub(in crate::kernel) const DEFUSED: u16 = 1 << 3;
    /// The `Env` itself has a claim.
    pub(in crate::kernel) const KEPT: u16 = 1 << 4;
    /// The value is `()`, so a stale handle can still tell it.
    pub(in crate::kernel) const UNIT: u16 = 1 << 5;
    /// Somebody has been given the value.
    pub(in crate::kernel) const READ: u16 = 1 << 6;
    pub(in crate::kernel) const OWNS_ESTATE: u16 = 1 << 7;
    /// Ends with a `with_!` block.
    pub(in crate::kernel) const SCOPED: u16 = 1 << 8;
    pub(in crate::kernel) const RELEASED: u16 = 1 << 9;
    pub(in crate::kernel) const REVOKED: u16 = 1 << 10;
    /// A condition that is still being given arms.
    pub(in crate::kernel) const BUILDING: u16 = 1 << 11;
    /// An arm whose event failed.
    pub(in crate::kernel) const SPOILT: u16 = 1 << 12;
    /// A process whose handle was thrown away when it was started.
    pub(in crate::kernel) const ANONYMOUS: u16 = 1 << 13;
    /// A handle to it has gone into a collection.
    pub(in crate::kernel) const GATHERED: u16 = 1 << 14;
    /// It is in its period of grace, which has a claim.
    pub(in crate::kernel) const SPARED: u16 = 1 << 15;

    // Those of processes and arms, which share the bits of holds and conditions.

    /// It has no wake-up, and anybody may give it one.
    pub(in crate::kernel) const PASSIVE: u16 = RELEASED;
    /// Its wake-up has been moved or cancelled at some time.
    pub(in crate::kernel) const PLACED: u16 = REVOKED;
    /// Somebody has asked to be woken as soon as it ends.
    pub(in crate::kernel) const WATCHED: u16 = BUILDING;
    pub(in crate::kernel) const TERMINATED: u16 = SCOPED;
}

/// It fills one cache line.
#[repr(align(64))]
pub(super) struct Node {
    /// Matches the handles to this node, if it has any.
    pub(super) stamp: Stamp,
    /// Absent while it runs.
    pub(super) body: Option<Box<dyn Body>>,
    pub(super) role: Role,
    pub(super) phase: Phase,
    pub(super) flags: u16,
    pub(super) kind: KindId,
    /// How many of its kind were made before it, in 48 bits.
    serial: [u8; 6],
    /// A process's estate, a hold's process, an arm's condition, a condition's waiter, or what a
    /// timer is for.
    pub(super) owner: u32,
    /// The event that a waiter is queued on, a hold's facility, or what a scope claims.
    pub(super) source: Id,
    /// Claims on it; a hold's ticket; or the arms that a condition still needs.
    pub(super) count: u32,
    /// The first of the ring of those who wait for it.
    pub(super) waiters: Id,
    /// The first of a process's ring of holds and scopes.
    pub(super) holds: Id,
    /// Its neighbours in one of those rings, or the next free node.
    previous: Id,
    next: Id,
}

const _: () = assert!(size_of::<Node>() == 64 && size_of::<Option<Key>>() == 12);

impl Node {
    #[inline]
    pub(super) fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    fn vacate(&mut self, next_free: Id) {
        debug_assert!(self.role != Role::Free && self.waiters == NONE && self.holds == NONE);
        (self.stamp, self.role, self.next) = (Stamp::NONE, Role::Free, next_free);
    }

    pub(super) fn serial(&self) -> u64 {
        let bytes = self.serial.iter().rev();
        bytes.fold(0, |serial, &byte| serial << 8 | u64::from(byte))
    }

    /// There are fewer stamps than serials.
    #[inline]
    pub(super) fn set_serial(&mut self, serial: u64) {
        self.serial.copy_from_slice(&serial.to_le_bytes()[..6]);
    }

    #[inline]
    pub(super) fn body<B: Any>(&self) -> Option<&B> {
        (self.body.as_deref()? as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(super) fn body_mut<B: Any>(&mut self) -> Option<&mut B> {
        (self.body.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }
}

/// The nodes whose bodies have one type.
#[derive(Clone)]
pub(super) struct Kind {
    /// A process's function, or a noun such as "event".
    pub(super) name: &'static str,
    /// For a process, the first kind of process with this name, which does the counting: a generic
    /// function is several kinds. For anything else it is [`BARE`].
    pub(super) namesake: KindId,
    pub(super) made: u64,
    pub(super) hooks: Option<Hooks>,
    free: Id,
}

impl Kind {
    fn new(name: &'static str, namesake: KindId) -> Self {
        Self {
            name,
            namesake,
            made: 0,
            hooks: None,
            free: NONE,
        }
    }
}

pub(super) type KindId = u16;

/// The kind of the nodes that have no body.
pub(super) const BARE: KindId = 0;

const RECENT_KINDS: usize = 32;

pub(super) struct Nodes {
    arena: Vec<Node>,
    pub(super) grants: Grants,
    pub(super) kinds: Vec<Kind>,
    /// The free list of [`BARE`], which every request and race goes to.
    free_bare: Id,
    kind_of_type: TypeMap<KindId>,
    /// A cache of that map.
    recent_kinds: [(TypeId, KindId); RECENT_KINDS],
}

impl Default for Nodes {
    fn default() -> Self {
        Self {
            arena: Vec::new(),
            grants: Grants::default(),
            kinds: vec![Kind::new("request", BARE)],
            free_bare: NONE,
            kind_of_type: TypeMap::default(),
            recent_kinds: [(TypeId::of::<Self>(), BARE); RECENT_KINDS],
        }
    }
}

impl Index<Id> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.arena[id as usize]
    }
}

impl IndexMut<Id> for Nodes {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.arena[id as usize]
    }
}

impl Nodes {
    #[inline]
    pub(super) fn get(&self, id: Id) -> Option<&Node> {
        self.arena.get(id as usize)
    }

    /// That of its present occupant.
    #[inline]
    pub(super) fn key(&self, id: Id) -> Key {
        let stamp = self[id].stamp;
        Key { id, stamp }
    }

    pub(super) fn len(&self) -> usize {
        self.arena.len()
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.arena.capacity()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..).take(self.arena.len())
    }

    #[inline]
    pub(super) fn kind<Tag: 'static>(&mut self, name: &'static str) -> KindId {
        self.kind_as::<Tag>(name, false)
    }

    #[inline]
    pub(super) fn kind_as<Tag: 'static>(&mut self, name: &'static str, is_process: bool) -> KindId {
        let tag = TypeId::of::<Tag>();
        // The compiler works the hash out, so a hit costs one comparison.
        let hash = self.kind_of_type.hasher().hash_one(tag).to_le_bytes()[0];
        let slot = usize::from(hash) % RECENT_KINDS;
        if self.recent_kinds[slot].0 != tag {
            self.recent_kinds[slot] = (tag, self.look_up_kind(tag, name, is_process));
        }
        self.recent_kinds[slot].1
    }

    #[cold]
    fn look_up_kind(&mut self, tag: TypeId, name: &'static str, is_process: bool) -> KindId {
        *self.kind_of_type.entry(tag).or_insert_with(|| {
            let kind = KindId::try_from(self.kinds.len())
                .expect("a model can have at most 65,535 types of process and state");
            let mut processes = self.kinds.iter().filter(|it| it.namesake != BARE);
            let first = processes
                .find(|it| it.name == name)
                .map_or(kind, |it| it.namesake);
            self.kinds
                .push(Kind::new(name, if is_process { first } else { BARE }));
            kind
        })
    }

    /// Frees a node that is in no ring, and whose own rings are empty.
    #[inline]
    pub(super) fn free(&mut self, id: Id) {
        let node = &mut self.arena[id as usize];
        let list = match node.kind {
            BARE => &mut self.free_bare,
            kind => &mut self.kinds[kind as usize].free,
        };
        node.vacate(std::mem::replace(list, id));
    }

    /// The same, for a node that is known to have no body.
    #[inline]
    pub(super) fn free_bare(&mut self, id: Id) {
        let node = &mut self.arena[id as usize];
        debug_assert!(node.kind == BARE);
        node.vacate(std::mem::replace(&mut self.free_bare, id));
    }

    pub(super) fn without_bodies(&self) -> Self {
        let copy = |node: &Node| Node {
            body: None,
            ..*node
        };
        Self {
            arena: self.arena.iter().map(copy).collect(),
            grants: self.grants.clone(),
            kinds: self.kinds.clone(),
            free_bare: self.free_bare,
            kind_of_type: self.kind_of_type.clone(),
            recent_kinds: self.recent_kinds,
        }
    }
}

/// What a node starts with. The fields are those of [`Node`].
#[derive(Clone, Copy)]
pub(super) struct Fresh {
    pub(super) role: Role,
    pub(super) flags: u16,
    pub(super) stamp: Stamp,
    pub(super) owner: u32,
    pub(super) source: Id,
    pub(super) count: u32,
}

impl Fresh {
    #[inline]
    pub(super) fn new(role: Role) -> Self {
        Self {
            role,
            flags: 0,
            stamp: Stamp::NONE,
            owner: NONE,
            source: NONE,
            count: 0,
        }
    }
}

impl Env {
    /// A pending node, which has a spare body if one of its kind was free.
    #[inline]
    pub(super) fn allocate(&mut self, kind: KindId, fresh: Fresh) -> (Id, &mut Node) {
        let free = match kind {
            BARE => &mut self.nodes.free_bare,
            _ => &mut self.nodes.kinds[kind as usize].free,
        };
        let mut id = *free;
        let node = if (id as usize) < self.nodes.arena.len() {
            let node = &mut self.nodes.arena[id as usize];
            *free = node.next;
            node
        } else {
            id = self.grow(kind);
            &mut self.nodes[id]
        };
        (node.role, node.phase, node.flags) = (fresh.role, Phase::Pending, fresh.flags);
        (node.stamp, node.count) = (fresh.stamp, fresh.count);
        (node.owner, node.source) = (fresh.owner, fresh.source);
        (id, node)
    }

    #[cold]
    fn grow(&mut self, kind: KindId) -> Id {
        let id = u32::try_from(self.nodes.arena.len()).unwrap_or(ID_LIMIT);
        assert!(
            id < ID_LIMIT,
            "a model can have at most {ID_LIMIT} processes, events and waits at one time"
        );
        self.schedule.admit(id);
        self.nodes.arena.push(Node {
            stamp: Stamp::NONE,
            body: None,
            role: Role::Free,
            phase: Phase::Pending,
            flags: 0,
            kind,
            serial: [0; 6],
            owner: NONE,
            source: NONE,
            count: 0,
            waiters: NONE,
            holds: NONE,
            previous: NONE,
            next: NONE,
        });
        id
    }
}
