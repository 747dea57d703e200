//! Who ticks when.
//!
//! A kernel entry for each tick would cost more than most ticks do. So ticks that are booked for
//! one time share a *batch*, which has one entry. A batch of components takes no more once
//! anything else has been scheduled, so its ticks keep their first-come order with processes.

use std::collections::VecDeque;
use std::hint::cold_path;

use super::frequency::Frequency;

/// Stands for no index.
pub(super) const NONE: u32 = u32::MAX;

/// Comes before every edge.
pub(super) const NEVER: f64 = -1.0;

/// How many times can have a batch that is still being filled. A clash only costs an entry.
const OPEN_BATCHES: usize = 32;

/// An alarm is not noted if more must move up for it, which would be quadratic. Asking for it again
/// then books it twice, and that is harmless.
const MOST_SHIFTED: usize = 256;

/// Components tick among the normal entries of an instant, and connections after them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Primary,
    Secondary,
}

/// The timing of a component or a connection.
#[derive(Clone)]
struct Ticker {
    period: f64,
    /// The latest edge that was booked, other than by an alarm. It is never past the next one.
    booked: f64,
    ticked: f64,
    details: Box<Details>,
}

/// What a ticker that stays awake never needs.
#[derive(Clone)]
struct Details {
    clock: Frequency,
    phase: Phase,
    /// The times that `tick_at` has booked, in order, so that asking again takes no memory.
    alarms: VecDeque<f64>,
}

#[derive(Clone)]
pub(super) struct Batch {
    pub(super) time: f64,
    pub(super) phase: Phase,
    pub(super) tickers: Vec<u32>,
    /// How many of them have had their turn.
    pub(super) done: usize,
    /// Alarms have batches of their own. There may be thousands, which must not each come to have
    /// room for every component.
    is_for_alarms: bool,
}

#[derive(Clone, Copy)]
struct Open {
    time: f64,
    batch: u32,
    epoch: u64,
}

const CLOSED: Open = Open {
    time: NEVER,
    batch: NONE,
    epoch: 0,
};

#[derive(Clone)]
pub(super) struct Agenda {
    pub(super) now: f64,
    /// The latest time at which connections have begun to tick.
    pub(super) secondaries_began: f64,
    /// Until this time nobody sleeps.
    pub(super) awake_until: f64,
    /// The kernel's mark when it was last seen, and how often others have changed it.
    pub(super) mark: u64,
    epoch: u64,
    tickers: Vec<Ticker>,
    pub(super) batches: Vec<Batch>,
    /// Those for ordinary bookings, and those for alarms.
    spare: [Vec<u32>; 2],
    /// The batches that have no kernel entry yet.
    pub(super) unscheduled: VecDeque<u32>,
    open: [[Open; OPEN_BATCHES]; 2],
    /// For each phase, the open batch that was last used. Most ticks book their next there.
    latest: [Open; 2],
}

impl Default for Agenda {
    fn default() -> Self {
        Self {
            now: 0.0,
            secondaries_began: NEVER,
            awake_until: NEVER,
            mark: 0,
            epoch: 0,
            tickers: Vec::new(),
            batches: Vec::new(),
            spare: Default::default(),
            unscheduled: VecDeque::new(),
            open: [[CLOSED; OPEN_BATCHES]; 2],
            latest: [CLOSED; 2],
        }
    }
}

/// As `==` for times, which are never NaN, in fewer instructions.
#[inline(always)]
fn is_same(one: f64, other: f64) -> bool {
    one.to_bits() == other.to_bits()
}

#[inline]
fn slot_of(time: f64) -> usize {
    (time.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize % OPEN_BATCHES
}

impl Agenda {
    /// Catches up with the kernel. It comes before any booking.
    #[inline]
    pub(super) fn synchronise(&mut self, now: f64, mark: u64) {
        self.now = now;
        self.compare_mark(mark);
    }

    /// The same, within an instant.
    #[inline(always)]
    pub(super) fn compare_mark(&mut self, mark: u64) {
        if self.mark != mark {
            cold_path();
            (self.mark, self.epoch) = (mark, self.epoch + 1);
            self.latest[Phase::Primary as usize] = CLOSED;
        }
    }

    pub(super) fn add(&mut self, clock: Frequency, phase: Phase) -> u32 {
        let ticker = u32::try_from(self.tickers.len()).expect("each has a node of the kernel");
        self.tickers.push(Ticker {
            period: clock.period() as f64,
            booked: NEVER,
            ticked: NEVER,
            details: Box::new(Details {
                clock,
                phase,
                alarms: VecDeque::new(),
            }),
        });
        self.keep_awake(ticker);
        ticker
    }

    pub(super) fn clock(&self, ticker: u32) -> Frequency {
        self.tickers[ticker as usize].details.clock
    }

    /// Whether it is too late in this instant for a connection to see a change.
    #[inline]
    pub(super) fn is_late(&self) -> bool {
        self.secondaries_began >= self.now
    }

    /// Starts the ticks on every edge. An ordinary booking would swallow a `tick_now`.
    pub(super) fn keep_awake(&mut self, ticker: u32) {
        let next = self.clock(ticker).edge_after(self.now);
        if next <= self.awake_until {
            self.tick_at(ticker, next);
        }
    }

    /// It does nothing for [`NONE`].
    #[inline(always)]
    pub(super) fn tick_later(&mut self, ticker: u32) {
        let found = self.tickers.get(ticker as usize);
        if found.is_some_and(|it| it.booked <= self.now) {
            self.book_next(ticker);
        }
    }

    /// Whether a tick is booked for now or later.
    #[inline(always)]
    pub(super) fn is_booked(&self, ticker: u32) -> bool {
        self.tickers[ticker as usize].booked >= self.now
    }

    #[cold]
    #[inline(never)]
    fn book_next(&mut self, ticker: u32) {
        let it = &self.tickers[ticker as usize];
        // Being on an edge saves the division.
        let next = if it.booked == self.now {
            self.now + it.period
        } else {
            it.details.clock.edge_after(self.now)
        };
        self.book(ticker, next);
    }

    /// Books the first edge from now on that the ticker has not missed.
    pub(super) fn tick_now(&mut self, ticker: u32) {
        let it = &self.tickers[ticker as usize];
        if it.ticked >= self.now {
            self.tick_later(ticker);
        } else if it.booked < self.now {
            self.book_this(ticker);
        }
    }

    /// As `tick_now` for a connection, which has missed this edge once any has begun to tick.
    #[inline(always)]
    pub(super) fn wake_connection(&mut self, ticker: u32) {
        if self.is_late() {
            self.tick_later(ticker);
        } else if !self.is_booked(ticker) {
            self.book_this(ticker);
        }
    }

    #[inline(never)]
    fn book_this(&mut self, ticker: u32) {
        self.book(ticker, self.clock(ticker).edge_from(self.now, 0));
    }

    /// Books the first edge at or after `time`, which is not in the past.
    pub(super) fn tick_at(&mut self, ticker: u32, time: f64) {
        let it = &mut self.tickers[ticker as usize];
        let edge = it.details.clock.edge_from(time, 0);
        if edge == self.now && it.ticked == self.now {
            return self.tick_later(ticker);
        }
        let it = &mut it.details;
        while it.alarms.front().is_some_and(|&alarm| alarm < self.now) {
            it.alarms.pop_front();
        }
        if let Err(place) = it.alarms.binary_search_by(|alarm| alarm.total_cmp(&edge)) {
            if place.min(it.alarms.len() - place) <= MOST_SHIFTED {
                it.alarms.insert(place, edge);
            }
            let phase = it.phase;
            self.enlist(ticker, phase, edge, true);
        }
    }

    #[inline]
    fn book(&mut self, ticker: u32, time: f64) {
        let it = &mut self.tickers[ticker as usize];
        it.booked = time;
        let phase = it.details.phase;
        self.enlist(ticker, phase, time, false);
    }

    #[inline(never)]
    fn enlist(&mut self, ticker: u32, phase: Phase, time: f64, is_alarm: bool) {
        let open = self.open[phase as usize][slot_of(time)];
        // The mark does not tell of entries for the present instant.
        let is_last = || open.epoch == self.epoch && time > self.now;
        let may_join = open.time == time
            && (phase == Phase::Secondary || is_last())
            && (is_alarm || !self.batches[open.batch as usize].is_for_alarms);
        let batch = if may_join {
            open.batch
        } else {
            self.open_batch(phase, time, is_alarm)
        };
        let it = &mut self.batches[batch as usize];
        it.tickers.push(ticker);
        self.latest[phase as usize] = if it.is_for_alarms {
            CLOSED
        } else {
            Open {
                time,
                batch,
                ..open
            }
        };
    }

    #[inline(never)]
    fn open_batch(&mut self, phase: Phase, time: f64, is_for_alarms: bool) -> u32 {
        let spare = &mut self.spare[usize::from(is_for_alarms)];
        let batch = spare.pop().unwrap_or_else(|| {
            let batch = u32::try_from(self.batches.len()).expect("each has a kernel entry");
            self.batches.push(Batch {
                time,
                phase,
                tickers: Vec::new(),
                done: 0,
                is_for_alarms,
            });
            spare.reserve(self.batches.len());
            batch
        });
        let it = &mut self.batches[batch as usize];
        (it.time, it.phase) = (time, phase);
        self.unscheduled.push_back(batch);
        let epoch = self.epoch;
        self.open[phase as usize][slot_of(time)] = Open { time, batch, epoch };
        batch
    }

    /// Lends out a batch that is due, to which nothing more can be added.
    pub(super) fn lend(&mut self, batch: u32) -> Batch {
        let it = &mut self.batches[batch as usize];
        let tickers = std::mem::take(&mut it.tickers);
        Batch { tickers, ..*it }
    }

    /// Takes a batch back, and says whether any of it is left. If not, it is gone.
    pub(super) fn take_back(&mut self, batch: u32, lent: Batch) -> bool {
        let is_left = lent.done < lent.tickers.len();
        self.batches[batch as usize] = lent;
        if !is_left {
            self.recycle(batch);
        }
        is_left
    }

    /// The next of a batch to tick, who then counts as having ticked.
    #[inline(always)]
    pub(super) fn begin_tick(&mut self, due: &mut Batch) -> Option<u32> {
        loop {
            let ticker = *due.tickers.get(due.done)?;
            due.done += 1;
            // An alarm may have booked the same edge as something else.
            let last = &mut self.tickers[ticker as usize].ticked;
            if std::mem::replace(last, self.now) < self.now {
                return Some(ticker);
            }
        }
    }

    /// As `begin_tick` for a whole batch of connections, which is left with those who are to tick.
    pub(super) fn begin_all(&mut self, due: &mut Batch) {
        // Only an alarm books an edge twice, and a connection has one only when it is kept awake.
        if self.awake_until > NEVER {
            let (tickers, now) = (&mut self.tickers[..], self.now);
            let begin = |&it: &u32| std::mem::replace(&mut tickers[it as usize].ticked, now) < now;
            due.tickers.retain(begin);
        }
        due.done = due.tickers.len();
    }

    #[inline(always)]
    pub(super) fn end_tick(&mut self, ticker: u32, phase: Phase, has_progressed: bool) {
        let it = &mut self.tickers[ticker as usize];
        let next = self.now + it.period;
        if !has_progressed {
            cold_path();
            if next > self.awake_until {
                return;
            }
        }
        if it.booked < next {
            it.booked = next;
            let latest = &self.latest[phase as usize];
            if is_same(latest.time, next) {
                self.batches[latest.batch as usize].tickers.push(ticker);
            } else {
                cold_path();
                self.enlist(ticker, phase, next, false);
            }
        }
    }

    /// Moves the tickers of one batch to the end of another of the same time.
    pub(super) fn merge(&mut self, batch: u32, into: u32) {
        let both = self
            .batches
            .get_disjoint_mut([batch as usize, into as usize]);
        let [from, into] = both.expect("they are two batches");
        into.tickers.append(&mut from.tickers);
        self.recycle(batch);
    }

    #[inline(never)]
    fn recycle(&mut self, batch: u32) {
        let it = &mut self.batches[batch as usize];
        it.tickers.clear();
        it.done = 0;
        let open = &mut self.open[it.phase as usize][slot_of(it.time)];
        if open.batch == batch {
            *open = CLOSED;
        }
        self.spare[usize::from(it.is_for_alarms)].push(batch);
    }
}
