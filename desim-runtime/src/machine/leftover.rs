//! Locals that are in scope at a yield but never used after one. Only their drop is still to come,
//! so their types decide whether they are saved.

use std::cell::{Ref, RefMut};
use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::MutexGuard;

use super::copy::TryCopy;
use super::moves::{Hollows, Moves, Stays, verdict};
use super::probe_steps;
use super::slot::Slot;

/// `Plan` is left to inference until the end of the body, when the local's type is complete.
pub struct Leftover<T, Plan>(PhantomData<fn(&T, Plan)>);

impl<T, Plan> Clone for Leftover<T, Plan> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, Plan> Copy for Leftover<T, Plan> {}

impl<T, Plan> Leftover<T, Plan> {
    pub const NEW: Self = Self(PhantomData);

    #[inline]
    pub fn is_kept(self) -> bool
    where
        Plan: Save<T>,
    {
        const {
            assert!(
                !(Plan::SKIPS && std::mem::needs_drop::<T>()),
                "a value that borrows would be dropped after a yield, and a process cannot keep a \
                 borrow that long; bind what you need with a `let`, in a block that ends before \
                 the yield"
            );
        }
        Plan::KEEPS
    }

    /// Unless the local is kept, this has a type with no values. rustc then does not borrow-check
    /// the code that follows, so saving a borrow does not make it last longer.
    #[inline]
    pub fn proof(self) -> Plan::Proof
    where
        Plan: Save<T>,
    {
        Plan::proof()
    }

    #[inline]
    pub fn save(self, local: Slot<T>) -> Slot<Plan::Saved>
    where
        Plan: Save<T>,
    {
        Plan::save(local)
    }

    pub fn probe(self) -> CopyLeftover<T> {
        CopyLeftover::NEW
    }

    /// For a local that seems to have been made by borrowing.
    pub fn probe_lent(self) -> MachineLeftover<T> {
        MachineLeftover::NEW
    }

    pub fn settle(self, _: Plan)
    where
        Plan: Possible,
    {
    }
}

/// It is saved.
pub struct Keep;

/// It has nothing to drop, or is a borrow and could not be saved.
pub struct Skip;

/// It is a guard, which can be neither saved nor dropped early.
pub struct Refuse;

#[diagnostic::on_unimplemented(
    message = "this guard is still held at a yield, and a process cannot keep a borrow that long",
    label = "it is dropped only at the end of its block",
    note = "`drop` it before the yield, or bind it in a block that ends there"
)]
pub trait Possible {}

#[diagnostic::do_not_recommend]
impl Possible for Keep {}

#[diagnostic::do_not_recommend]
impl Possible for Skip {}

#[diagnostic::do_not_recommend]
impl Possible for Gone {}

/// It has been moved, or its drop only frees memory.
pub struct Gone;

impl Stays {
    pub fn gone_or<Plan>(self, plan: Plan) -> Plan {
        plan
    }
}

impl Hollows {
    pub fn gone_or<Plan>(self, plan: Plan) -> Plan {
        plan
    }
}

impl Moves {
    pub fn gone_or<Plan>(self, _: Plan) -> Gone {
        Gone
    }
}

pub trait Save<T> {
    const KEEPS: bool = false;
    const SKIPS: bool = false;
    type Saved;
    type Proof;

    fn proof() -> Self::Proof {
        unreachable!("only a local that is kept is saved")
    }

    #[inline]
    fn save(_: Slot<T>) -> Slot<Self::Saved> {
        Slot::empty()
    }
}

impl<T> Save<T> for Keep {
    const KEEPS: bool = true;
    type Saved = T;
    type Proof = ();

    #[inline]
    fn proof() {}

    #[inline]
    fn save(local: Slot<T>) -> Slot<T> {
        local
    }
}

impl<T> Save<T> for Skip {
    const SKIPS: bool = true;
    type Saved = ();
    type Proof = Infallible;
}

impl<T> Save<T> for Refuse {
    type Saved = ();
    type Proof = Infallible;
}

impl<T> Save<T> for Gone {
    type Saved = ();
    type Proof = Infallible;
}

probe_steps!(
    MachineLeftover,
    IteratorLeftover,
    CopyLeftover,
    BorrowLeftover,
    AnyLeftover
);
verdict!([T: TryCopy] MachineLeftover<T> => Keep);
verdict!([T] MachineLeftover<std::vec::IntoIter<T>> => Keep);
verdict!([T: Iterator] IteratorLeftover<T> => Skip);
verdict!([T: Copy] CopyLeftover<T> => Skip);
verdict!([T: ?Sized] BorrowLeftover<&mut T> => Skip);
verdict!([T: ?Sized] BorrowLeftover<Option<&mut T>> => Skip);
verdict!([T] BorrowLeftover<std::slice::Iter<'_, T>> => Skip);
verdict!([T] BorrowLeftover<std::slice::IterMut<'_, T>> => Skip);
verdict!([T: ?Sized] BorrowLeftover<Ref<'_, T>> => Refuse);
verdict!([T: ?Sized] BorrowLeftover<RefMut<'_, T>> => Refuse);
verdict!([T: ?Sized] BorrowLeftover<MutexGuard<'_, T>> => Refuse);
verdict!([T: Copy] BorrowLeftover<Vec<T>> => Gone);
verdict!([] BorrowLeftover<std::borrow::Cow<'_, str>> => Gone);
verdict!([T] AnyLeftover<T> => Keep);
