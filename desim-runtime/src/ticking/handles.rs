//! What the handles of components, connections, ports and buffers have in common.

use crate::extend::{Facility, Key, Side};
use crate::{Env, ErrorKind, Handle, Shared};

/// A place in one of the network's tables, and the kernel's node that carries its name.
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

/// Implements `Handle` and the usual traits, with no bounds on the parameter. `$shown` is what is
/// hashed and printed, which must be the same in every run of a model.
macro_rules! handle_traits {
    ($name:ident $(<$param:ident>)?, |$this:ident| $shown:expr) => {
        impl$(<$param>)? $crate::Handle for $name$(<$param>)? {
            #[inline]
            fn key(self) -> $crate::extend::Key {
                $crate::Handle::key(self.0)
            }
        }

        impl$(<$param>)? Copy for $name$(<$param>)? {}

        #[allow(clippy::expl_impl_clone_on_copy, reason = "the parameter need not be `Clone`")]
        impl$(<$param>)? Clone for $name$(<$param>)? {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl$(<$param>)? Eq for $name$(<$param>)? {}

        impl$(<$param>)? PartialEq for $name$(<$param>)? {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl$(<$param>)? std::hash::Hash for $name$(<$param>)? {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $this = self;
                $shown.hash(state);
            }
        }

        impl$(<$param>)? std::fmt::Debug for $name$(<$param>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $this = self;
                write!(f, "{}({:?})", stringify!($name), $shown)
            }
        }
    };
}
pub(super) use handle_traits;
