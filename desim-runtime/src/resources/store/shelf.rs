//! How a store keeps its items.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use crate::kernel::facility::Side;
use crate::resources::exchange::{Goods, Reach, Stock};
use crate::resources::filter::{Filter, SpareFilters};

pub(super) type Compare<T> = fn(&T, &T) -> Ordering;

#[derive(Clone)]
pub struct Shelf<T> {
    capacity: usize,
    /// The most items that count as inside. Any more were given back, and wait for room. It is
    /// above the capacity only after a fall.
    ceiling: usize,
    pub(super) takes_filters: bool,
    items: Items<T>,
    pub(super) spare_filters: SpareFilters<T>,
}

#[derive(Clone)]
enum Items<T> {
    /// The usual case, in which none waits for room.
    Fifo(VecDeque<T>),
    /// The next to leave is at the front.
    Listed { items: VecDeque<T>, is_lifo: bool },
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
            ceiling: usize::MAX,
            takes_filters,
            items: compare.map_or(Items::Fifo(VecDeque::new()), |compare| Items::Sorted {
                heap: BinaryHeap::new(),
                compare,
                arrivals: 0,
            }),
            spare_filters: SpareFilters::new(),
        }
    }

    pub(super) fn lifo() -> Self {
        Self {
            items: Items::Listed {
                items: VecDeque::new(),
                is_lifo: true,
            },
            ..Self::new(None, false)
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn set_capacity(&mut self, capacity: usize) {
        (self.capacity, self.ceiling) = (capacity, capacity.max(self.len()));
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match &self.items {
            Items::Fifo(items) => items.len(),
            _ => self.len_below_ceiling(),
        }
    }

    #[cold]
    fn len_below_ceiling(&self) -> usize {
        self.total().min(self.ceiling)
    }

    fn total(&self) -> usize {
        match &self.items {
            Items::Fifo(items) | Items::Listed { items, .. } => items.len(),
            Items::Sorted { heap, .. } => heap.len(),
        }
    }

    /// In the order in which they would leave, so those that wait for room come last.
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        let (fifo, mut sorted) = match &self.items {
            Items::Fifo(items) | Items::Listed { items, .. } => (Some(items), Vec::new()),
            Items::Sorted { heap, .. } => (None, heap.iter().collect()),
        };
        sorted.sort_unstable();
        let sorted = sorted.into_iter().rev().map(|it| &it.item);
        fifo.into_iter().flatten().chain(sorted)
    }

    /// Takes the first item that `filter` accepts. Kept out of line, so that a plain get is short.
    #[inline(never)]
    fn search(&mut self, filter: Option<&dyn Filter<T>>) -> Option<T> {
        match &mut self.items {
            Items::Fifo(items) | Items::Listed { items, .. } => {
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
            Items::Fifo(items)
            | Items::Listed {
                items,
                is_lifo: false,
            } if !is_ahead => items.push_back(item),
            Items::Fifo(items) | Items::Listed { items, .. } => items.push_front(item),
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

    const IS_BULK: bool = false;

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
            _ => self.insert(item, false),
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
        self.set_capacity(self.capacity);
        self.insert(item, true);
        if let Items::Fifo(items) = &mut self.items
            && items.len() > self.ceiling
        {
            let (items, is_lifo) = (std::mem::take(items), false);
            self.items = Items::Listed { items, is_lifo };
        }
    }

    fn returning(&self) -> usize {
        self.total() - self.len()
    }

    #[inline]
    fn recycle(&mut self, want: Self::Want) {
        if let Some(filter) = want {
            self.spare_filters.recycle(filter);
        }
    }
}
