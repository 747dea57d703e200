//! The calls that `#[process]` emits where a handle goes into a collection.
//!
//! Each type here falls back, through `Deref`, to doing nothing for a value of another kind.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::ops::Deref;

use crate::kernel::env::Env;
use crate::kernel::handle::{Handle, Key};

/// Says that `handle` is joining `size` others in a collection.
#[inline]
pub fn gathered<H: Handle>(handle: H, size: usize, env: &mut Env) -> H {
    all_gathered([Some(handle.key())], size, env);
    handle
}

/// As [`gathered`], for each value that has turned out to be a handle.
#[inline]
pub fn all_gathered<const N: usize>(keys: [Option<Key>; N], size: usize, env: &mut Env) {
    for key in keys.into_iter().flatten() {
        if env.is_live(key) {
            env.note_gathered(key.id, size);
        }
    }
}

/// One of std's collections.
pub trait Collection {
    /// How many values it has.
    fn size(&self) -> usize;
}

macro_rules! collections {
    ($($name:ident<$($parameter:ident),*>),*) => {
        $(impl<$($parameter),*> Collection for $name<$($parameter),*> {
            #[inline]
            fn size(&self) -> usize {
                self.len()
            }
        })*
    };
}

collections!(Vec<T>, VecDeque<T>, BinaryHeap<T>, BTreeSet<T>, BTreeMap<K, V>, HashSet<T, S>, HashMap<K, V, S>);

impl<C: Collection> Collection for &mut C {
    #[inline]
    fn size(&self) -> usize {
        C::size(self)
    }
}

/// What is being added to, which may be a collection.
pub struct Measure<'a, C: ?Sized>(pub &'a C);

impl<C: Collection> Measure<'_, C> {
    /// How many values it has.
    #[inline]
    #[must_use]
    pub fn size(&self) -> usize {
        self.0.size()
    }
}

/// What is being added, which may be a handle.
pub struct Added<'a, H>(pub &'a H);

impl<H: Handle> Added<'_, H> {
    /// The handle's key.
    #[inline]
    #[must_use]
    pub fn key(&self) -> Option<Key> {
        Some(self.0.key())
    }
}

/// Neither a collection nor a handle.
pub struct Other;

#[expect(clippy::unused_self, reason = "these stand in for methods")]
impl Other {
    /// Nothing is known.
    #[inline]
    #[must_use]
    pub fn size(&self) -> usize {
        0
    }

    /// It has none.
    #[inline]
    #[must_use]
    pub fn key(&self) -> Option<Key> {
        None
    }
}

impl<C: ?Sized> Deref for Measure<'_, C> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}

impl<H> Deref for Added<'_, H> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}
