//! What the handles of components, connections, ports and buffers have in common.

use crate::extend::{Facility, Key, Side};
use crate::{Env, ErrorKind, Handle, Shared};

/// A place in one of the network's tables, and the kernel's node that carries its name.
///
/// Handles print the index, since a key's serial depends on how many ticks were booked before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) key: Key,
    pub(super) index: u32,
}

impl Handle for Place {
    #[inline]
    fn key(self) -> Key {
        self.key
    }
}

pub(super) const COMPONENT: usize = 0;
pub(super) const CONNECTION: usize = 1;
pub(super) const PORT: usize = 2;

/// The state of such a node. It is a facility so that messages call it by its own noun.
struct Nameplate<const KIND: usize>;

impl<const KIND: usize> Facility for Nameplate<KIND> {
    const NOUN: &'static str = ["component", "connection", "port"][KIND];

    fn scan(_: &mut Env, _: Shared<Self>, _: Side) {}
}

/// A node that stays for good. Unless `forks`, it is also what makes a fork fail, by name.
#[track_caller]
pub(super) fn nameplate<const KIND: usize>(env: &mut Env, forks: bool) -> Key {
    let clone: fn(&Nameplate<KIND>) -> Nameplate<KIND> = |_| Nameplate;
    let node = env.facility(Nameplate, forks.then_some(clone));
    env.pin(node);
    node.key()
}

#[cold]
#[track_caller]
pub(super) fn refuse_foreign(env: &Env) -> ! {
    let message = "this handle belongs to another `Env`";
    env.raise(ErrorKind::ForeignHandle, message)
}
