//! How a store keeps its items, and the filters of those who wait for one.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use crate::kernel::facility::Side;
use crate::resources::exchange::{Goods, Reach, Stock};

pub(super) type Compare<T> = fn(&T, &T) -> Ordering;

#[derive(Clone)]
pub struct Shelf<T> {
    pub(super) capacity: usize,
    pub(super) takes_filters: bool,
    items: Items<T>,
    spare_filters: SpareFilters<T>,
}

#[derive(Clone)]
enum Items<T> {
    Fifo(VecDeque<T>),
    Sorted {
        heap: BinaryHeap<Sorted<T>>,
        compare: Compare<T>,
        arrivals: i64,
    },
}

/// The greatest is the least item, and among equals the oldest.
#[derive(Clone)]
struct Sorted<T> {
    item: T,
    arrival: i64,
    compare: Compare<T>,
}

impl<T> Ord for Sorted<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.compare)(&other.item, &self.item).then(other.arrival.cmp(&self.arrival))
    }
}

impl<T> PartialOrd for Sorted<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Sorted<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Sorted<T> {}

impl<T: 'static> Shelf<T> {
    pub(super) fn new(compare: Option<Compare<T>>, takes_filters: bool) -> Self {
        Self {
            capacity: usize::MAX,
            takes_filters,
            items: compare.map_or(Items::Fifo(VecDeque::new()), |compare| Items::Sorted {
                heap: BinaryHeap::new(),
                compare,
                arrivals: 0,
            }),
            spare_filters: SpareFilters(HashMap::new()),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match &self.items {
            Items::Fifo(items) => items.len(),
            Items::Sorted { heap, .. } => heap.len(),
        }
    }

    /// In the order in which they would leave.
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        let (fifo, mut sorted) = match &self.items {
            Items::Fifo(items) => (Some(items), Vec::new()),
            Items::Sorted { heap, .. } => (None, heap.iter().collect()),
        };
        sorted.sort_unstable();
        let sorted = sorted.into_iter().rev().map(|it| &it.item);
        fifo.into_iter().flatten().chain(sorted)
    }

    /// Puts a closure in a box that an earlier one of its type has left, if there is one.
    pub(super) fn box_filter<F>(&mut self, accepts: F) -> Box<dyn Filter<T>>
    where
        F: Fn(&T) -> bool + Clone + Send + 'static,
    {
        let spares = self.spare_filters.0.get_mut(&TypeId::of::<F>());
        let Some(mut spare) = spares.and_then(Vec::pop) else {
            return Box::new(accepts);
        };
        let old = (&mut *spare as &mut dyn Any).downcast_mut();
        *old.expect("spares are filed under their own type") = accepts;
        spare
    }

    /// Takes the first item that `filter` accepts. Kept out of line, so that a plain get is short.
    #[inline(never)]
    fn search(&mut self, filter: Option<&dyn Filter<T>>) -> Option<T> {
        match &mut self.items {
            Items::Fifo(items) => {
                let accepts = |item| filter.is_none_or(|filter| filter.accepts(item));
                items.remove(items.iter().position(accepts)?)
            }
            Items::Sorted { heap, .. } => heap.pop().map(|it| it.item),
        }
    }

    /// Adds an item behind its equals, or ahead of them.
    #[inline(never)]
    fn insert(&mut self, item: T, is_ahead: bool) {
        match &mut self.items {
            Items::Fifo(items) if is_ahead => items.push_front(item),
            Items::Fifo(items) => items.push_back(item),
            Items::Sorted {
                heap,
                compare,
                arrivals,
            } => {
                *arrivals += 1;
                heap.push(Sorted {
                    item,
                    arrival: if is_ahead { -*arrivals } else { *arrivals },
                    compare: *compare,
                });
            }
        }
    }
}

impl<T> Goods for Shelf<T> {
    type Item = T;
    type Want = Option<Box<dyn Filter<T>>>;
    type Got = T;
}

impl<T: Send + 'static> Stock for Shelf<T> {
    const NOUN: &'static str = "store";

    #[inline]
    fn reach(&self, side: Side) -> Reach {
        if self.takes_filters && side == Side::Gets {
            Reach::Everyone
        } else {
            Reach::Head
        }
    }

    #[inline]
    fn level(&self) -> f64 {
        self.len().cast_signed() as f64
    }

    fn limit(&self) -> f64 {
        match self.capacity {
            usize::MAX => f64::INFINITY,
            capacity => capacity as f64,
        }
    }

    #[inline]
    fn has_room_for(&self, _: &T) -> bool {
        self.len() < self.capacity
    }

    #[inline]
    fn add(&mut self, item: T) {
        match &mut self.items {
            Items::Fifo(items) => items.push_back(item),
            Items::Sorted { .. } => self.insert(item, false),
        }
    }

    #[inline]
    fn take(&mut self, want: &Self::Want) -> Option<T> {
        match (&mut self.items, want) {
            (Items::Fifo(items), None) => items.pop_front(),
            _ => self.search(want.as_deref()),
        }
    }

    fn restore(&mut self, _: &Self::Want, item: T) {
        self.insert(item, true);
    }

    #[inline]
    fn recycle(&mut self, want: Self::Want) {
        if let Some(filter) = want {
            let kind = (&*filter as &dyn Any).type_id();
            self.spare_filters.0.entry(kind).or_default().push(filter);
        }
    }
}

pub trait Filter<T>: Any + Send {
    fn accepts(&self, item: &T) -> bool;

    fn duplicate(&self) -> Box<dyn Filter<T>>;
}

impl<T, F: Fn(&T) -> bool + Clone + Send + 'static> Filter<T> for F {
    fn accepts(&self, item: &T) -> bool {
        self(item)
    }

    fn duplicate(&self) -> Box<dyn Filter<T>> {
        Box::new(self.clone())
    }
}

impl<T: 'static> Clone for Box<dyn Filter<T>> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

struct SpareFilters<T>(HashMap<TypeId, Vec<Box<dyn Filter<T>>>>);

/// A fork starts with no spares.
impl<T> Clone for SpareFilters<T> {
    fn clone(&self) -> Self {
        Self(HashMap::new())
    }
}
