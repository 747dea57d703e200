//! Checks that need types, which the macro cannot see. Each fails with a message that says what to
//! write instead.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::mem::needs_drop;
use std::sync::{Arc, Mutex};

use super::moves::{Moves, Stays, Type, Verdict, verdict};
use super::probe_steps;

impl<T> Type<T> {
    /// A move here would leave something of this type behind, to be dropped early.
    #[inline]
    pub fn left_behind_by<V: Verdict>(self, _: V) {
        const {
            assert!(
                !(V::MOVES && needs_drop::<T>()),
                "part of a value is moved out, and the rest cannot be kept across a yield; give \
                 every part a name (`let Job {{ name, log }} = job;`, with `_rest` in place of `_` \
                 or `..`), or clone the part"
            );
        }
    }
}

impl<T: ?Sized> Type<T> {
    /// Asks whether this is a reference, through which a borrow may outlive the local.
    #[inline]
    pub fn reference(self) -> IsReference<T> {
        IsReference::NEW
    }

    /// Asks whether a field of this type certainly has something to drop, and no empty value.
    #[inline]
    pub fn owner(self) -> IsOwner<T> {
        IsOwner::NEW
    }

    /// Asks whether a method such as `iter` or `get` may give anything but a borrow of this.
    #[inline]
    pub fn lender(self) -> IsLender<T> {
        IsLender::NEW
    }
}

probe_steps!(IsReference, IsNotReference);
verdict!([T: ?Sized] IsReference<&T> => Moves);
verdict!([T: ?Sized] IsReference<&mut T> => Moves);
verdict!([T: ?Sized] IsNotReference<T> => Stays);

probe_steps!(IsOwner, MayBeInert);
verdict!([T] IsOwner<Box<T>> => Moves);
verdict!([T: ?Sized] IsOwner<Arc<T>> => Moves);
verdict!([T: ?Sized] MayBeInert<T> => Stays);

#[diagnostic::on_unimplemented(
    message = "part of this value is moved out, and the rest cannot be kept across a yield",
    label = "a field of this moves, and a yield follows in its scope",
    note = "take it apart first and give every part a name (`let Job {{ name, size }} = job;`), or \
            `.clone()` the field"
)]
pub trait LeavesItWhole {}

#[diagnostic::do_not_recommend]
impl LeavesItWhole for Stays {}

pub fn moved_out(_: impl LeavesItWhole) {}

probe_steps!(IsLender, IsNotLender);
verdict!([] IsLender<String> => Stays);
verdict!([T] IsLender<Vec<T>> => Stays);
verdict!([T, const N: usize] IsLender<[T; N]> => Stays);
verdict!([T] IsLender<Box<[T]>> => Stays);
verdict!([T] IsLender<Option<T>> => Stays);
verdict!([T] IsLender<VecDeque<T>> => Stays);
verdict!([T] IsLender<BinaryHeap<T>> => Stays);
verdict!([T] IsLender<BTreeSet<T>> => Stays);
verdict!([T, S] IsLender<HashSet<T, S>> => Stays);
verdict!([K, V] IsLender<BTreeMap<K, V>> => Stays);
verdict!([K, V, S] IsLender<HashMap<K, V, S>> => Stays);
verdict!([T] IsLender<RefCell<T>> => Stays);
verdict!([T] IsLender<Mutex<T>> => Stays);
verdict!([T] IsLender<Arc<Mutex<T>>> => Stays);
verdict!([T] IsLender<Arc<Vec<T>>> => Stays);
verdict!([T] IsLender<Arc<[T]>> => Stays);
verdict!([T: ?Sized] IsNotLender<T> => Moves);

#[diagnostic::on_unimplemented(
    message = "this borrow is used after a yield, and a process cannot keep a borrow that long",
    label = "borrowed here",
    note = "keep a value instead: copy or `.clone()` what you need, loop over the items themselves \
            (`for x in v` or `for x in v.clone()`), keep an index (`for i in 0..v.len()`), or \
            write `env[..]` again after the yield"
)]
pub trait OutlivesYield {}

#[diagnostic::do_not_recommend]
impl OutlivesYield for Moves {}

#[inline]
pub fn lent_by(_: impl OutlivesYield) {}

#[diagnostic::on_unimplemented(
    message = "this would be borrowed while the process waits, and may change meanwhile",
    label = "borrowed here, before the yield that follows",
    note = "wait first, in a statement of its own: `let value = yield_!(..);`"
)]
pub trait ReadBeforeYield: Sized {
    fn read(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> ReadBeforeYield for T {
    #[inline]
    fn read(&self) -> T {
        *self
    }
}

#[inline]
pub fn copied<T: ReadBeforeYield>(place: &T) -> T {
    place.read()
}

/// Rust evaluates the right side of `+=` first only for these.
#[diagnostic::on_unimplemented(
    message = "the left side would be borrowed while the process waits",
    note = "wait first, in a statement of its own: `let value = yield_!(..);`"
)]
pub trait Primitive {}

macro_rules! primitives {
    ($($name:ty),*) => {
        $(#[diagnostic::do_not_recommend]
        impl Primitive for $name {})*
    };
}

primitives!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool
);

#[inline]
pub fn primitive<T: Primitive>(place: &mut T) -> &mut T {
    place
}

/// Something that has passed a check.
pub struct Proven<T>(pub(crate) T);

impl<T> Proven<T> {
    #[inline]
    pub fn confirm(self) -> T {
        self.0
    }
}

/// Stands for a proof that nothing can give.
pub enum NoProof {}
