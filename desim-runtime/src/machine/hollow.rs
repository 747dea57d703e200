//! Moving a field out of a saved local, by swapping it for an empty value.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::convert::Infallible;

use super::moves::{Hollows, Moves, Stays, Type, verdict};
use super::probe_steps;

impl<T: ?Sized> Type<T> {
    /// Asks how a field of this type is read.
    #[inline]
    pub fn part(self) -> CopyPart<T> {
        CopyPart::NEW
    }
}

// Only types whose default runs none of the model's code, when it is made or when it is dropped.
probe_steps!(CopyPart, HollowPart, AnyPart);
verdict!([T: Copy] CopyPart<T> => Stays);
verdict!([] HollowPart<String> => Hollows);
verdict!([] HollowPart<Box<str>> => Hollows);
verdict!([T] HollowPart<Box<[T]>> => Hollows);
verdict!([T] HollowPart<Option<T>> => Hollows);
verdict!([T] HollowPart<Vec<T>> => Hollows);
verdict!([T] HollowPart<VecDeque<T>> => Hollows);
verdict!([T: Ord] HollowPart<BinaryHeap<T>> => Hollows);
verdict!([T] HollowPart<BTreeSet<T>> => Hollows);
verdict!([T] HollowPart<HashSet<T>> => Hollows);
verdict!([K, V] HollowPart<BTreeMap<K, V>> => Hollows);
verdict!([K, V] HollowPart<HashMap<K, V>> => Hollows);
verdict!([T: ?Sized] AnyPart<T> => Moves);

fn other_way() -> ! {
    unreachable!("the verdict has chosen the other way")
}

// A method that returns `Infallible` ends the code that rustc borrow-checks.
impl Hollows {
    #[inline]
    pub fn hollows(self) -> bool {
        true
    }

    #[inline]
    pub fn if_hollow(self) {}

    pub fn unless_hollow(self) -> Infallible {
        other_way()
    }

    #[inline]
    pub fn access<T>(self, part: &mut T) -> &mut T {
        part
    }

    #[inline]
    pub fn extract<T: Default>(self, part: &mut T) -> T {
        std::mem::take(part)
    }
}

macro_rules! never_hollows {
    ($($verdict:ident),*) => {$(
        impl $verdict {
            #[inline]
            pub fn hollows(self) -> bool {
                false
            }

            pub fn if_hollow(self) -> Infallible {
                other_way()
            }

            #[inline]
            pub fn unless_hollow(self) {}

            pub fn access<'a, T>(self, _: impl Sized) -> &'a mut T {
                other_way()
            }
        }
    )*};
}

never_hollows!(Stays, Moves);

impl Stays {
    #[inline]
    pub fn extract<T: Copy>(self, part: &mut T) -> T {
        *part
    }
}

impl Moves {
    pub fn extract<T>(self, _: &mut T) -> T {
        other_way()
    }
}
