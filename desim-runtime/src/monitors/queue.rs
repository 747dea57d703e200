//! What a waiting line records about itself.

use super::sheet::Sheet;
use crate::stats::{Kind, Meter, Observations, Series, Summary, TimeAverage};

/// What has become of the requests to one waiting line. Each is in exactly one of `wait`,
/// `abandoned`, `balked` and `waiting`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueueStatistics {
    /// The waits of those who were served, zeros included. A wait counts when it ends.
    pub wait: Observations,
    /// How many of those were served without waiting.
    pub at_once: u64,
    /// The waits of those who gave up or were interrupted.
    pub abandoned: Summary,
    /// How many left unserved in the instant they came.
    pub balked: u64,
    /// The waits so far of those who are still in the line.
    pub waiting: Summary,
    /// How many were in the line, over time.
    pub length: TimeAverage,
}

impl QueueStatistics {
    /// How many requests there have been, counting those that a warm-up left in the line.
    #[must_use]
    pub fn requests(&self) -> u64 {
        self.wait.count() + self.abandoned.count() + self.balked + self.waiting.count()
    }

    pub(super) fn pool(&mut self, other: &Self) {
        self.wait.pool(&other.wait);
        self.at_once += other.at_once;
        self.abandoned.merge(&other.abandoned);
        self.balked += other.balked;
        self.waiting.merge(&other.waiting);
        self.length.pool(&other.length);
    }

    /// Starts afresh, for a line that stays empty.
    pub(super) fn clear(&mut self) {
        self.wait.clear();
        (self.at_once, self.balked, self.abandoned) = (0, 0, Summary::default());
        self.length = TimeAverage::instant(0.0);
    }

    /// Writes measures whose names have `side` in them.
    pub(super) fn write(&self, side: &str, series: Option<Series>, sheet: &mut Sheet) {
        let name = |suffix| [side, suffix].concat();
        let (left, waiting) = (&self.abandoned, &self.waiting);
        let some_left = left.count() > 0;
        sheet.observations(&name("_wait"), &self.wait, true);
        sheet.count(&name("_served"), self.wait.count(), false);
        sheet.count(&name("_abandoned"), left.count(), some_left);
        sheet.put(&name("_abandoned_wait"), Kind::Mean, left.mean(), some_left);
        sheet.count(&name("_balked"), self.balked, self.balked > 0);
        let suffixes = [&*name("_waiting_now"), &*name("_wait_so_far")];
        sheet.under_way(suffixes, (waiting.count(), waiting.mean()), &self.wait);
        sheet.average(&name("_queue_length"), &self.length, series);
    }
}

/// Keeps a line's statistics. Its owner tells it of each change beforehand.
#[derive(Clone)]
pub(crate) struct QueueRecorder {
    waits: Observations,
    /// Waits of no length that are not in `waits` yet. Counting them is cheaper.
    zeros: u64,
    /// Those that are.
    recorded_zeros: u64,
    abandoned: Summary,
    balked: u64,
    pub(crate) length: Meter,
}

impl QueueRecorder {
    pub(crate) fn new(now: f64) -> Self {
        Self {
            waits: Observations::default(),
            zeros: 0,
            recorded_zeros: 0,
            abandoned: Summary::default(),
            balked: 0,
            length: Meter::new(now),
        }
    }

    #[inline]
    pub(crate) fn serve_at_once(&mut self) {
        self.zeros += 1;
    }

    #[inline]
    pub(crate) fn serve(&mut self, wait: f64) {
        if wait > 0.0 {
            self.waits.record(wait);
        } else {
            self.serve_at_once();
        }
    }

    #[inline]
    pub(crate) fn abandon(&mut self, wait: f64) {
        if wait > 0.0 {
            self.abandoned.record(wait);
        } else {
            self.balk();
        }
    }

    pub(crate) fn balk(&mut self) {
        self.balked += 1;
    }

    /// One who was counted as served at once has left without its turn.
    pub(crate) fn balk_after_all(&mut self) {
        self.zeros = self.zeros.saturating_sub(1);
        self.balk();
    }

    /// The served waits, with none left out.
    pub(crate) fn waits(&mut self) -> &mut Observations {
        self.waits.record_many(0.0, self.zeros);
        self.recorded_zeros += std::mem::take(&mut self.zeros);
        &mut self.waits
    }

    /// The statistics until now, given when those who are in the line came.
    pub(crate) fn read(&self, now: f64, arrivals: impl Iterator<Item = f64>) -> QueueStatistics {
        let waiting: Summary = arrivals.map(|since| now - since).collect();
        let mut wait = self.waits.clone();
        wait.record_many(0.0, self.zeros);
        QueueStatistics {
            wait,
            at_once: self.zeros + self.recorded_zeros,
            abandoned: self.abandoned,
            balked: self.balked,
            waiting,
            length: self.length.read(now, waiting.count() as f64),
        }
    }

    pub(crate) fn restart(&mut self, now: f64) {
        self.waits.clear();
        (self.zeros, self.recorded_zeros, self.balked) = (0, 0, 0);
        self.abandoned = Summary::default();
        self.length.restart(now);
    }
}
