//! Messages, and where they are kept on their way.

use std::any::Any;
use std::fmt;

use super::agenda::NONE;
use super::port::Port;

const PORT_BITS: u32 = 24;

/// How many ports an id can tell apart.
pub(super) const PORT_LIMIT: usize = 1 << PORT_BITS;

/// Names a message: its source, and how many that had sent before. So it does not depend on who
/// else sends in the same cycle, or in what order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(pub(super) u64);

impl MessageId {
    #[inline]
    pub(super) fn new(source: u32, serial: u64) -> Self {
        Self(serial << PORT_BITS | u64::from(source))
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "it has 24 bits")]
    pub(super) fn source(self) -> u32 {
        (self.0 % PORT_LIMIT as u64) as u32
    }
}

/// `2.7` is the eighth message from the third port that was made.
impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.source(), self.0 >> PORT_BITS)
    }
}

impl fmt::Debug for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MessageId({self})")
    }
}

/// What a [`Port`] receives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message<T> {
    /// What the sender was given for it, and what a reply takes.
    pub id: MessageId,
    /// The port that sent it.
    pub source: Port<T>,
    /// The port that it was sent to.
    pub destination: Port<T>,
    /// The request that it replies to.
    pub answers: Option<MessageId>,
    /// What was sent.
    pub body: T,
}

/// What stands for a message in a port's buffers, so that a connection need not know its type.
#[derive(Clone, Copy, Default)]
pub(super) struct Envelope {
    pub(super) slot: u32,
    pub(super) destination: u32,
}

enum Slot<T> {
    Full(Message<T>),
    /// It names the next free slot.
    Free(u32),
}

pub(super) type Cloner<T> = Option<fn(&Message<T>) -> Message<T>>;

/// All the messages of one type. A message stays in its slot from `send` to `retrieve`.
pub(super) struct Mailbag<T> {
    slots: Vec<Slot<T>>,
    free: u32,
    clone: Cloner<T>,
}

const EMPTY: &str = "an envelope names a full slot";

impl<T> Mailbag<T> {
    pub(super) fn new(clone: Cloner<T>) -> Self {
        Self {
            slots: Vec::new(),
            free: NONE,
            clone,
        }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, message: Message<T>) -> u32 {
        let slot = self.free;
        let Some(&Slot::Free(next)) = self.slots.get(slot as usize) else {
            return self.append(message);
        };
        self.slots[slot as usize] = Slot::Full(message);
        self.free = next;
        slot
    }

    #[inline(always)]
    fn append(&mut self, message: Message<T>) -> u32 {
        std::hint::cold_path();
        let slot = u32::try_from(self.slots.len())
            .ok()
            .filter(|&it| it != NONE);
        self.slots.push(Slot::Full(message));
        slot.expect("fewer than 2^32 messages can be on their way")
    }

    #[inline]
    pub(super) fn get(&self, slot: u32) -> &Message<T> {
        match &self.slots[slot as usize] {
            Slot::Full(message) => message,
            Slot::Free(_) => unreachable!("{EMPTY}"),
        }
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, slot: u32) -> Message<T> {
        let freed = Slot::Free(std::mem::replace(&mut self.free, slot));
        match std::mem::replace(&mut self.slots[slot as usize], freed) {
            Slot::Full(message) => message,
            Slot::Free(_) => unreachable!("{EMPTY}"),
        }
    }
}

/// A [`Mailbag`] with its type hidden.
pub(super) trait AnyMailbag: Any + Send {
    /// A message's id, the id that it answers, and the message itself.
    fn look(&self, slot: u32) -> (MessageId, Option<MessageId>, &dyn Any);

    fn copy(&self) -> Box<dyn AnyMailbag>;
}

impl<T: Send + 'static> AnyMailbag for Mailbag<T> {
    fn look(&self, slot: u32) -> (MessageId, Option<MessageId>, &dyn Any) {
        let message = self.get(slot);
        (message.id, message.answers, message)
    }

    fn copy(&self) -> Box<dyn AnyMailbag> {
        // With no way to copy a message, the port's nameplate makes the fork fail.
        let Some(clone) = self.clone else {
            return Box::new(Self::new(None));
        };
        let copy = |slot: &Slot<T>| match slot {
            Slot::Full(message) => Slot::Full(clone(message)),
            Slot::Free(next) => Slot::Free(*next),
        };
        let slots = self.slots.iter().map(copy).collect();
        Box::new(Self { slots, ..*self })
    }
}

const UNTYPED: &str = "a port's mailbag has the port's type";

impl dyn AnyMailbag {
    #[inline(always)]
    pub(super) fn typed<T: 'static>(&self) -> &Mailbag<T> {
        (self as &dyn Any).downcast_ref().expect(UNTYPED)
    }

    #[inline(always)]
    pub(super) fn typed_mut<T: 'static>(&mut self) -> &mut Mailbag<T> {
        (self as &mut dyn Any).downcast_mut().expect(UNTYPED)
    }
}

impl Clone for Box<dyn AnyMailbag> {
    fn clone(&self) -> Self {
        self.copy()
    }
}
