//! The place where a local waits while its function is suspended.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::moves::{Hollows, Moves, Stays, Verdict};
use super::probe_steps;

/// A local and its drop flag.
///
/// Indexing by [`Stays`] or [`Moves`] gives types whose methods have the same names but borrow or
/// take the value, so one piece of generated code serves whichever a probe finds.
pub struct Slot<T>(Taker<T>);

pub struct Taker<T>(Option<Held<T>>);

/// A field is reached in the same way through `Held<T>` and `&Held<T>`, but moves only from the
/// first.
pub struct Held<T> {
    pub value: T,
}

#[cold]
fn vacant() -> ! {
    unreachable!("a saved local was used after it had moved, which is a fault in desim's macro")
}

impl<T> Slot<T> {
    #[inline]
    pub fn empty() -> Self {
        Self(Taker(None))
    }

    #[inline]
    pub fn new(value: T) -> Self {
        Self(Taker(Some(Held { value })))
    }

    /// The slot is vacant, or holds a stale value that is `Copy`.
    #[inline]
    pub fn put(&mut self, value: T) {
        self.fill(Self::new(value));
    }

    /// As [`put`](Self::put), with a value that may be missing.
    #[inline]
    pub fn fill(&mut self, other: Self) {
        debug_assert!(self.0.0.is_none() || !std::mem::needs_drop::<T>());
        // There is nothing to drop, which the compiler cannot know.
        std::mem::forget(std::mem::replace(self, other));
    }

    #[inline]
    pub fn clear(&mut self) {
        *self = Self::empty();
    }

    #[inline]
    pub fn take(&mut self) -> T {
        self.0.open().value
    }

    /// Moves the value, if any, to a slot of its own.
    #[inline]
    pub fn lift(&mut self) -> Self {
        Self(Taker(self.0.0.take()))
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.view()
    }

    /// Takes the value if a method is going to.
    #[inline]
    pub fn lift_if<V: Verdict>(&mut self, _: V) -> Option<T> {
        V::MOVES.then(|| self.take())
    }

    /// Gives back what [`lift_if`](Self::lift_if) has taken.
    #[inline]
    pub fn refill(&mut self, lifted: impl Lifted<T>) {
        if let Some(value) = lifted.into_value() {
            self.put(value);
        }
    }

    /// Stands in for a local that stays in the frame, to drop it in its turn.
    #[inline]
    pub fn guard(&mut self) -> Guard<'_, T> {
        Guard(self)
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.0.0.as_ref().map(Held::view)
    }

    pub(crate) fn try_map<E>(&self, copy: impl FnOnce(&T) -> Result<T, E>) -> Result<Self, E> {
        match &self.0.0 {
            Some(held) => copy(&held.value).map(Self::new),
            None => Ok(Self::empty()),
        }
    }
}

pub trait Lifted<T> {
    fn into_value(self) -> Option<T>;
}

impl<T> Lifted<T> for Option<T> {
    #[inline]
    fn into_value(self) -> Self {
        self
    }
}

/// The macro could see for itself that nothing would move.
impl<T> Lifted<T> for () {
    #[inline]
    fn into_value(self) -> Option<T> {
        None
    }
}

pub struct Guard<'a, T>(&'a mut Slot<T>);

impl<T> Guard<'_, T> {
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    #[inline]
    pub fn view(&mut self) -> View<'_, T> {
        View(self.0.get_mut())
    }

    #[inline]
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.clear();
    }
}

/// Unlike a reference, it can be written through only if its own binding is `mut`. So a change to a
/// local that is not draws rustc's usual error.
pub struct View<'a, T>(&'a mut T);

impl<T> DerefMut for View<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T> Deref for View<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> Held<T> {
    #[inline]
    pub fn view(&self) -> &T {
        &self.value
    }

    #[inline]
    pub fn open(&self) -> &Self {
        self
    }

    #[inline]
    pub fn open_mut(&mut self) -> &mut Self {
        self
    }
}

impl<T> Taker<T> {
    #[inline]
    pub fn view(&mut self) -> &mut T {
        &mut self.0.as_mut().unwrap_or_else(|| vacant()).value
    }

    #[inline]
    pub fn open(&mut self) -> Held<T> {
        self.0.take().unwrap_or_else(|| vacant())
    }

    #[inline]
    pub fn open_mut(&mut self) -> Held<T> {
        self.open()
    }
}

impl<T> Index<Stays> for Slot<T> {
    type Output = Held<T>;

    #[inline]
    fn index(&self, _: Stays) -> &Held<T> {
        self.0.0.as_ref().unwrap_or_else(|| vacant())
    }
}

impl<T> IndexMut<Stays> for Slot<T> {
    #[inline]
    fn index_mut(&mut self, _: Stays) -> &mut Held<T> {
        self.0.0.as_mut().unwrap_or_else(|| vacant())
    }
}

macro_rules! index_to_take {
    ($($verdict:ident),*) => {$(
        impl<T> Index<$verdict> for Slot<T> {
            type Output = Taker<T>;

            #[inline]
            fn index(&self, _: $verdict) -> &Taker<T> {
                &self.0
            }
        }

        impl<T> IndexMut<$verdict> for Slot<T> {
            #[inline]
            fn index_mut(&mut self, _: $verdict) -> &mut Taker<T> {
                &mut self.0
            }
        }
    )*};
}

// With `Hollows`, the code has to have the types of a move, but never runs.
index_to_take!(Moves, Hollows);

probe_steps!(Copies, Lends);

impl<T> Slot<T> {
    /// For a parameter that never changes. If it is `Copy`, it need not leave its slot.
    #[inline]
    pub fn lender(&self) -> Copies<T> {
        Copies::NEW
    }
}

impl<T: Copy> Copies<T> {
    #[inline]
    pub fn take(&self, slot: &mut Slot<T>) -> T {
        *slot.get_mut()
    }

    #[inline]
    pub fn fill(&self, _: &mut Slot<T>, _: Slot<T>) {}
}

impl<T> Lends<T> {
    #[inline]
    pub fn take(&self, slot: &mut Slot<T>) -> T {
        slot.take()
    }

    #[inline]
    pub fn fill(&self, slot: &mut Slot<T>, other: Slot<T>) {
        slot.fill(other);
    }
}
