//! The waiting line behind every resource, store and container.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut};

use crate::heap::{Heap, HeapKey};

const NONE: u32 = u32::MAX;

/// Where a waiter stands in a ranked line. The lowest goes first, field by field, and equal ranks
/// go in order of arrival. No field may be NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Rank(pub f64, pub f64, pub f64);

#[derive(Clone, Copy, PartialEq)]
struct Place {
    rank: Rank,
    arrival: u64,
    ticket: u32,
}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.rank, self.arrival).partial_cmp(&(other.rank, other.arrival))
    }
}

impl HeapKey for Place {
    const LAST: Self = Self {
        rank: Rank(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        arrival: u64::MAX,
        ticket: NONE,
    };

    fn id(self) -> usize {
        self.ticket as usize
    }
}

/// The order of a ranked line. Its methods stay out of line, so that a plain line's are short.
#[derive(Clone, Default)]
struct Ranks {
    heap: Heap<Place>,
    arrivals: u64,
}

impl Ranks {
    #[inline(never)]
    fn add(&mut self, first: f64, second: f64, third: f64, ticket: u32) {
        let rank = Rank(first, second, third);
        // It would be neither before nor after the others, and might never be served.
        assert!(
            !(first.is_nan() | second.is_nan() | third.is_nan()),
            "a waiter's rank cannot have NaN in it"
        );
        self.arrivals += 1;
        let arrival = self.arrivals;
        self.heap.push(Place {
            rank,
            arrival,
            ticket,
        });
    }

    #[inline(never)]
    fn remove(&mut self, ticket: u32) {
        self.heap.remove(ticket as usize);
    }
}

#[derive(Clone)]
struct Stub<T> {
    /// `None` while the ticket is free.
    data: Option<T>,
    is_waiting: bool,
    /// Neighbours in order of arrival. `next` also links the free tickets.
    previous: u32,
    next: u32,
}

/// Waiters, each with a ticket and some data.
///
/// A waiter that is [served](Self::serve) is out of the line but keeps its ticket and data until
/// it [leaves](Self::leave), so what it was granted has somewhere to stay. Each operation is O(1),
/// or O(log n) in a ranked line, and memory is reused.
#[derive(Clone)]
pub struct Line<T> {
    stubs: Vec<Stub<T>>,
    oldest: u32,
    newest: u32,
    free: u32,
    waiting: usize,
    ranks: Option<Box<Ranks>>,
}

impl<T> Line<T> {
    /// A line in which the first to come is the first served.
    #[must_use]
    pub fn fifo() -> Self {
        Self {
            stubs: Vec::new(),
            oldest: NONE,
            newest: NONE,
            free: NONE,
            waiting: 0,
            ranks: None,
        }
    }

    /// A line that is served by [`Rank`].
    #[must_use]
    pub fn ranked() -> Self {
        Self {
            ranks: Some(Box::default()),
            ..Self::fifo()
        }
    }

    /// How many are waiting.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.waiting
    }

    /// Whether nobody is waiting.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.waiting == 0
    }

    /// Adds a waiter and returns its ticket. Only a ranked line looks at `rank`.
    ///
    /// # Panics
    /// If the line is ranked and the rank has NaN in it.
    #[inline(always)]
    pub fn join(&mut self, rank: Rank, data: T) -> u32 {
        if self.free == NONE {
            self.grow();
        }
        let ticket = self.free;
        let stub = &mut self.stubs[ticket as usize];
        self.free = std::mem::replace(&mut stub.next, NONE);
        (stub.data, stub.is_waiting, stub.previous) = (Some(data), true, self.newest);
        match self.stubs.get_mut(self.newest as usize) {
            Some(newest) => newest.next = ticket,
            None => self.oldest = ticket,
        }
        self.newest = ticket;
        self.waiting += 1;
        if let Some(ranks) = &mut self.ranks {
            ranks.add(rank.0, rank.1, rank.2, ticket);
        }
        ticket
    }

    /// As [`join`](Self::join), for a ranked line that is joined in no other way. Of equal ranks,
    /// the lowest `serial` goes first.
    pub(crate) fn join_as(&mut self, rank: Rank, serial: u64, data: T) -> u32 {
        if let Some(ranks) = &mut self.ranks {
            ranks.arrivals = serial;
        }
        self.join(rank, data)
    }

    /// Makes a first-come line a ranked one, in which its waiters have these ranks.
    pub(crate) fn start_ranking(&mut self, rank_of: impl Fn(&T) -> Rank) {
        let mut ranks = Box::<Ranks>::default();
        ranks.heap.admit(self.stubs.len());
        for ticket in self.by_arrival() {
            let Rank(first, second, third) = rank_of(&self[ticket]);
            ranks.add(first, second, third, ticket);
        }
        self.ranks = Some(ranks);
    }

    /// Gives a waiter in a ranked line another rank. Among equals it keeps its place.
    pub(crate) fn rerank(&mut self, ticket: u32, rank: Rank) {
        if let Some(Ranks { heap, .. }) = self.ranks.as_deref_mut()
            && let Some(place) = heap.remove(ticket as usize)
        {
            heap.push(Place { rank, ..place });
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.free = u32::try_from(self.stubs.len()).expect("there are fewer waiters than nodes");
        if let Some(ranks) = &mut self.ranks {
            ranks.heap.admit(self.stubs.len());
        }
        self.stubs.push(Stub {
            data: None,
            is_waiting: false,
            previous: NONE,
            next: NONE,
        });
    }

    /// The ticket of the waiter whose turn is next.
    #[inline]
    #[must_use]
    pub fn head(&self) -> Option<u32> {
        let head = self
            .ranks
            .as_ref()
            .map_or(self.oldest, |it| it.heap.least().ticket);
        (head != NONE).then_some(head)
    }

    /// The ticket of the waiter who came next after this one.
    #[inline]
    #[must_use]
    pub fn behind(&self, ticket: u32) -> Option<u32> {
        Some(self.stubs[ticket as usize].next).filter(|&next| next != NONE)
    }

    /// The rank that a waiting ticket joined with. In a first-come line it is the default.
    #[must_use]
    pub fn rank(&self, ticket: u32) -> Rank {
        self.place(ticket).map(|it| it.rank).unwrap_or_default()
    }

    /// Of a waiter in a ranked line.
    fn place(&self, ticket: u32) -> Option<Place> {
        self.ranks.as_ref()?.heap.get(ticket as usize)
    }

    /// The ticket of the waiter who came first.
    pub(crate) fn oldest(&self) -> Option<u32> {
        Some(self.oldest).filter(|&ticket| ticket != NONE)
    }

    fn by_arrival(&self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.oldest(), |&it| self.behind(it))
    }

    /// The serial and the ticket of each waiter in a ranked line. A later one has a greater serial.
    pub(crate) fn newest_first(&self) -> impl Iterator<Item = (u64, u32)> {
        let before = |&it: &u32| Some(self.stubs.get(it as usize)?.previous);
        let tickets = std::iter::successors(Some(self.newest), before).take_while(|&it| it != NONE);
        tickets.map_while(|it| Some((self.place(it)?.arrival, it)))
    }

    /// A ticket's data, unless it has been handed in.
    pub(crate) fn get(&self, ticket: u32) -> Option<&T> {
        self.stubs[ticket as usize].data.as_ref()
    }

    /// The data of those who are waiting, in order of arrival.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.by_arrival().map(|ticket| &self[ticket])
    }

    /// The waiting tickets, in the order in which they would be served.
    #[must_use]
    pub fn tickets(&self) -> Vec<u32> {
        let mut tickets: Vec<_> = self.by_arrival().collect();
        tickets.sort_by(|&a, &b| {
            let order = self.place(a).partial_cmp(&self.place(b));
            order.unwrap_or(Ordering::Equal)
        });
        tickets
    }

    /// Whether this ticket has not been served.
    #[inline]
    #[must_use]
    pub fn is_waiting(&self, ticket: u32) -> bool {
        self.stubs[ticket as usize].is_waiting
    }

    /// Takes a waiter out of the line, if it is still in it. It keeps its ticket.
    #[inline]
    pub fn serve(&mut self, ticket: u32) {
        let stub = &mut self.stubs[ticket as usize];
        if !std::mem::take(&mut stub.is_waiting) {
            return;
        }
        let (previous, next) = (stub.previous, stub.next);
        match self.stubs.get_mut(previous as usize) {
            Some(stub) => stub.next = next,
            None => self.oldest = next,
        }
        match self.stubs.get_mut(next as usize) {
            Some(stub) => stub.previous = previous,
            None => self.newest = previous,
        }
        self.waiting -= 1;
        if let Some(ranks) = &mut self.ranks {
            ranks.remove(ticket);
        }
    }

    /// Hands in a ticket, served or not, and returns its data.
    ///
    /// # Panics
    /// If the ticket has been handed in already.
    #[inline(always)]
    pub fn leave(&mut self, ticket: u32) -> T {
        let data = self.stubs[ticket as usize].data.take().expect(RETURNED);
        self.serve(ticket);
        self.stubs[ticket as usize].next = std::mem::replace(&mut self.free, ticket);
        data
    }
}

const RETURNED: &str = "this ticket has been handed in";

impl<T> Index<u32> for Line<T> {
    type Output = T;

    #[inline]
    fn index(&self, ticket: u32) -> &T {
        self.stubs[ticket as usize].data.as_ref().expect(RETURNED)
    }
}

impl<T> IndexMut<u32> for Line<T> {
    #[inline]
    fn index_mut(&mut self, ticket: u32) -> &mut T {
        self.stubs[ticket as usize].data.as_mut().expect(RETURNED)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::{Line, Rank};

    /// A waiter's data is the step at which it came.
    type Waiting = (Rank, u32, u32);

    /// `model` has each waiter's rank, data and ticket, in order of arrival.
    fn assert_agrees(line: &Line<u32>, model: &[Waiting]) {
        assert_eq!(
            (line.len(), line.is_empty()),
            (model.len(), model.is_empty())
        );
        assert!(line.iter().eq(model.iter().map(|it| &it.1)));
        for &(rank, data, ticket) in model {
            assert!(line.is_waiting(ticket) && line.rank(ticket) == rank);
            assert_eq!(line.get(ticket), Some(&data));
        }
        if line.ranks.is_some() {
            let newest_first: Vec<_> = line.newest_first().collect();
            assert!(newest_first.is_sorted_by(|a, b| a.0 > b.0));
            assert!((newest_first.iter().rev().map(|it| it.1)).eq(model.iter().map(|it| it.2)));
        }
        let mut in_turn = model.to_vec();
        in_turn.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(line.head(), in_turn.first().map(|it| it.2));
        assert!(line.tickets().into_iter().eq(in_turn.iter().map(|it| it.2)));
    }

    #[test]
    fn agrees_with_a_list_before_and_after_it_starts_ranking() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let rank_of = |data: &u32| Rank(0.0, (data % 3).into(), 0.0);
        let (mut line, mut model, mut served) = (Line::fifo(), Vec::<Waiting>::new(), Vec::new());
        let mut most = 0;
        for step in 0..2_000 {
            if step == 800 {
                line.start_ranking(rank_of);
                for (rank, data, _) in &mut model {
                    *rank = rank_of(data);
                }
            }
            let mut field = || [-1.0, 0.0, f64::INFINITY][rng.random_range(0..3)];
            let rank = Rank(field(), field(), field());
            let kept = if step < 800 { Rank::default() } else { rank };
            // It fills and drains by turns.
            let index = rng.random_range(0..model.len().max(1));
            if model.is_empty() || rng.random_bool(if step % 200 < 100 { 0.2 } else { 0.5 }) {
                model.push((kept, step, line.join(rank, step)));
            } else if step % 3 == 0 {
                line.rerank(model[index].2, rank);
                model[index].0 = kept;
            } else {
                let (_, data, ticket) = model.remove(index);
                if step % 3 == 1 {
                    line.serve(ticket);
                    line[ticket] += 1;
                    assert!(!line.is_waiting(ticket));
                    served.push((ticket, data + 1));
                } else {
                    assert_eq!((line.leave(ticket), line.get(ticket)), (data, None));
                }
            }
            most = most.max(model.len() + served.len());
            assert_eq!(line.stubs.len(), most, "tickets must be reused");
            if let Some((ticket, data)) = served.pop_if(|_| step % 4 == 0) {
                assert_eq!(line.leave(ticket), data);
            }
            assert_agrees(&line, &model);
        }
    }

    #[test]
    fn of_equal_ranks_the_lowest_serial_is_served_and_listed_first() {
        let mut line = Line::ranked();
        let [a, b, c] = [5, 9, 2].map(|serial| line.join_as(Rank::default(), serial, ()));
        assert_eq!((line.head(), line.tickets()), (Some(c), vec![c, a, b]));
    }

    #[test]
    fn a_rank_with_nan_is_refused() {
        let nan = f64::NAN;
        for rank in [
            Rank(nan, 0.0, 0.0),
            Rank(0.0, nan, nan),
            Rank(0.0, 0.0, nan),
            Rank(nan, nan, 0.0),
        ] {
            assert!(std::panic::catch_unwind(|| Line::ranked().join(rank, ())).is_err());
        }
    }
}
