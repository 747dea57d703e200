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

// The first step of a probe has one impl. A type that is in error would match each of several, and
// draw a second error.
probe_steps!(IsReference, IsNotReference);
verdict!([T: Reference + ?Sized] IsReference<T> => Moves);
verdict!([T: ?Sized] IsNotReference<T> => Stays);

pub trait Reference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

probe_steps!(IsOwner, MayBeInert);
verdict!([T: Owner + ?Sized] IsOwner<T> => Moves);
verdict!([T: ?Sized] MayBeInert<T> => Stays);

pub trait Owner {}

impl<T> Owner for Box<T> {}
impl<T: ?Sized> Owner for Arc<T> {}

#[diagnostic::on_unimplemented(
    message = "part of this value is moved out, and the rest cannot be kept across a yield",
    label = "a field of this moves, and a yield follows in its scope",
    note = "take it apart first and give every part a name (`let Job {{ name, size }} = job;`), or \
            `.clone()` the field"
)]
pub trait LeavesItWhole<V> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> LeavesItWhole<Stays> for T {}

/// The bound is on the place, so that rustc keeps quiet if there is an error in that already.
pub fn moved_out<V, T: LeavesItWhole<V> + ?Sized>(_: V, _place: &T) {}

probe_steps!(IsLender, IsNotLender);
verdict!([T: Lender + ?Sized] IsLender<T> => Stays);
verdict!([T: ?Sized] IsNotLender<T> => Moves);

pub trait Lender {}

impl Lender for String {}
impl<T> Lender for Vec<T> {}
impl<T, const N: usize> Lender for [T; N] {}
impl<T> Lender for Box<[T]> {}
impl<T> Lender for Option<T> {}
impl<T> Lender for VecDeque<T> {}
impl<T> Lender for BinaryHeap<T> {}
impl<T> Lender for BTreeSet<T> {}
impl<T, S> Lender for HashSet<T, S> {}
impl<K, V> Lender for BTreeMap<K, V> {}
impl<K, V, S> Lender for HashMap<K, V, S> {}
impl<T> Lender for RefCell<T> {}
impl<T> Lender for Mutex<T> {}
impl<T> Lender for Arc<Mutex<T>> {}
impl<T> Lender for Arc<Vec<T>> {}
impl<T> Lender for Arc<[T]> {}

#[diagnostic::on_unimplemented(
    message = "this borrow is used after a yield, and a process cannot keep a borrow that long",
    label = "borrowed here",
    note = "keep a value instead: copy or clone what you need (`*x`, `v.iter().copied()`, \
            `x.clone()`), loop over the items themselves (`for x in v` or `for x in v.clone()`), keep \
            an index (`for i in 0..v.len()`), or write `env[..]` again after the yield"
)]
pub trait OutlivesYield<V> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> OutlivesYield<Moves> for T {}

#[inline]
pub fn lent_by<V, T: OutlivesYield<V> + ?Sized>(_: V, _place: &T) {}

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

#[diagnostic::on_unimplemented(
    message = "a closure cannot take this `{Self}` ahead of a yield in the same call",
    label = "the closure takes this",
    note = "wait first, in a statement of its own: `let value = yield_!(..);`"
)]
pub trait TakenLate {}

#[diagnostic::do_not_recommend]
impl<T: Copy> TakenLate for T {}

#[inline]
pub fn taken_late<T: TakenLate>(_place: &T) {}

#[diagnostic::on_unimplemented(
    message = "a method of shared state cannot take `&mut Env`, since the state is inside the `Env`",
    label = "this is borrowed already, for the method's `self`",
    note = "write `fn finish(env: &mut Env, me: Shared<Self>)`, which uses `env[me]` in place of \
            `self`, and call it as `Model::finish(env, me)`"
)]
pub trait BesideState<V> {}

#[diagnostic::do_not_recommend]
impl<T> BesideState<Stays> for Type<T> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> BesideState<Moves> for Type<&T> {}

// With only the impl above, rustc would infer the parameter's type from it.
#[diagnostic::do_not_recommend]
impl BesideState<Moves> for Type<NoProof> {}

/// Stands for a parameter of type `T`. The verdict says whether the receiver can be copied out.
/// With the bound on `T` itself, rustc would advise one more `&`.
pub fn beside_state<V, T>(_: V) -> T
where
    Type<T>: BesideState<V>,
{
    unreachable!("the checks are never run")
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
