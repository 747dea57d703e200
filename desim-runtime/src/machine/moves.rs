//! Probes that tell, from types alone, whether a use moves a local.
//!
//! A macro cannot see moves, yet a local that is still there at a yield must be dropped at the end
//! of its scope and no sooner. Each probe answers with a type, [`Stays`] or [`Moves`].

use std::marker::PhantomData;

use super::probe_steps;
use super::slot::Slot;

/// The use copies or borrows.
#[derive(Clone, Copy)]
pub struct Stays;

/// The use moves a part that can be swapped for an empty one.
#[derive(Clone, Copy)]
pub struct Hollows;

#[derive(Clone, Copy)]
pub struct Moves;

pub trait Verdict: Copy {
    const NEW: Self;
    const MOVES: bool = false;
    /// The verdict on a pattern that has a part of this kind, and one that is swapped.
    type BesideHollows: Verdict;
}

impl Verdict for Stays {
    const NEW: Self = Self;
    type BesideHollows = Hollows;
}

impl Verdict for Hollows {
    const NEW: Self = Self;
    type BesideHollows = Self;
}

impl Verdict for Moves {
    const NEW: Self = Self;
    const MOVES: bool = true;
    type BesideHollows = Self;
}

impl Stays {
    #[inline]
    pub fn or_moves<V>(self, other: V) -> V {
        other
    }

    #[inline]
    pub fn opposite(self) -> Moves {
        Moves
    }

    #[inline]
    pub fn stays(self) -> bool {
        true
    }

    #[inline]
    pub fn if_stays(self) {}
}

impl Hollows {
    #[inline]
    pub fn or_moves<V: Verdict>(self, _: V) -> V::BesideHollows {
        Verdict::NEW
    }
}

impl Moves {
    #[inline]
    pub fn or_moves<V>(self, _: V) -> Self {
        self
    }

    #[inline]
    pub fn opposite(self) -> Stays {
        Stays
    }

    #[inline]
    pub fn stays(self) -> bool {
        false
    }

    /// rustc does not borrow-check the code after this call.
    pub fn if_stays(self) -> std::convert::Infallible {
        unreachable!("it has moved")
    }
}

/// Carries a type out of code that never runs: `let t = Type::ANY; if false { t.is(&x) }`.
pub struct Type<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Type<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Type<T> {}

impl<T: ?Sized> Type<T> {
    pub const ANY: Self = Self(PhantomData);

    #[inline]
    pub fn of(_: &T) -> Self {
        Self::ANY
    }

    #[inline]
    pub fn is(self, _: &T) {}

    /// Asks whether reading a place of this type moves it.
    #[inline]
    pub fn read(self) -> IsCopy<T> {
        IsCopy::NEW
    }

    /// Asks whether this is `&mut _`, which is always taken: that loses nothing, and lets an
    /// immutable local be written through.
    #[inline]
    pub fn access(self) -> IsUnique<T> {
        IsUnique::NEW
    }

    /// Asks whether the type itself implements `Drop`, which is answered with `Moves`.
    #[inline]
    pub fn destructor(self) -> HasDrop<T> {
        HasDrop::NEW
    }

    /// Asks whether a `move` closure that names one of its fields takes all of it.
    #[inline]
    pub fn pointer(self) -> IsPointer<T> {
        IsPointer::NEW
    }

    /// Gives a receiver on which to try a method's name.
    pub fn receiver(self) -> CopyReceiver<T> {
        CopyReceiver::NEW
    }

    /// Asks whether a method that returned this type took its receiver by value.
    #[inline]
    pub fn call(self) -> Consumed<T> {
        Consumed::NEW
    }
}

impl<T> Type<T> {
    #[inline]
    pub fn of_slot(_: &Slot<T>) -> Self {
        Self::ANY
    }

    /// The verdict that this is the type of.
    #[inline]
    pub fn answer(self) -> T
    where
        T: Verdict,
    {
        T::NEW
    }

    /// A value, for code that never runs.
    pub fn value(self) -> T {
        unreachable!("a probe was run")
    }
}

/// Declares the answer of one step of a probe.
macro_rules! verdict {
    ([$($generics:tt)*] $step:ty => $verdict:ident) => {
        impl<$($generics)*> $step {
            #[inline]
            pub fn verdict(&self) -> $verdict {
                $verdict
            }
        }
    };
}
pub(super) use verdict;

probe_steps!(IsCopy, IsNotCopy);
verdict!([T: Copy] IsCopy<T> => Stays);
verdict!([T: ?Sized] IsNotCopy<T> => Moves);

probe_steps!(IsPointer, IsNotPointer);
verdict!([T: Pointer] IsPointer<T> => Moves);
verdict!([T: ?Sized] IsNotPointer<T> => Stays);

pub trait Pointer {}

impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for std::sync::Arc<T> {}

probe_steps!(HasDrop, HasNoDrop);
verdict!([T: ?Sized] HasNoDrop<T> => Stays);

#[expect(drop_bounds, reason = "the question is not whether it has drop glue")]
impl<T: Drop> HasDrop<T> {
    #[inline]
    pub fn verdict(&self) -> Moves {
        Moves
    }
}

probe_steps!(IsUnique, IsNotUnique);
verdict!([T: ?Sized] IsUnique<&mut T> => Moves);
verdict!([T: ?Sized] IsNotUnique<T> => Stays);

/// What the macro's blanket method returns. That method takes `self`, so it loses to an inherent
/// method that does too, and beats one that borrows.
pub struct Blanket<Receiver>(pub Receiver);

probe_steps!(Consumed, Borrowed, Inherent);
verdict!([] Consumed<Blanket<Moves>> => Moves);
verdict!([T] Borrowed<Blanket<T>> => Stays);
verdict!([T: ?Sized] Inherent<T> => Moves);

// The blanket method is ambiguous with a trait's by-value method, and cannot infer the arguments
// of a generic one. So a receiver whose answer is known is replaced by that answer. The macro
// calls the method here that is named for the family of the user's method.
probe_steps!(
    CopyReceiver,
    IteratorReceiver,
    StdReceiver,
    UniqueReceiver,
    AnyReceiver
);

macro_rules! stand_in {
    ([$($generics:tt)*] $step:ty => $stand_in:ty: $($family:ident),*) => {
        impl<$($generics)*> $step {
            $(pub fn $family(&self) -> $stand_in {
                Type::ANY.value()
            })*
        }
    };
}

stand_in!([T: Copy] CopyReceiver<T> => Stays: adapter, combinator, iterable, ordered, other);
stand_in!([T: Iterator] IteratorReceiver<T> => Moves: adapter, combinator, ordered);
stand_in!([T] StdReceiver<Option<T>> => Moves: combinator);
stand_in!([T, E] StdReceiver<Result<T, E>> => Moves: combinator);
stand_in!([T: IntoIterator] StdReceiver<T> => Moves: iterable);
stand_in!([T: Ord] StdReceiver<T> => Moves: ordered);
stand_in!([T: ?Sized] UniqueReceiver<&mut T> => Moves: adapter, combinator, iterable, ordered, other);
stand_in!([T] AnyReceiver<T> => T: adapter, combinator, iterable, ordered, other);
