//! What a store or a container records about itself.

use super::{Exchange, Stock};
use crate::monitors::census::Measured;
use crate::monitors::queue::{QueueRecorder, QueueStatistics};
use crate::monitors::usage::{Charts, Load, StockStatistics, Usage};
use crate::stats::{Meter, Observations};

#[derive(Clone)]
pub(super) struct Recorder {
    pub(super) puts: QueueRecorder,
    pub(super) gets: QueueRecorder,
    pub(super) level: Meter,
    /// The integral of the capacity, up to the time beside it.
    offered: (f64, f64),
    place: usize,
}

impl Recorder {
    pub(super) fn new(now: f64) -> Self {
        Self {
            puts: QueueRecorder::new(now),
            gets: QueueRecorder::new(now),
            level: Meter::new(now),
            offered: (0.0, now),
            place: 0,
        }
    }
}

impl<S: Stock> Exchange<S> {
    fn read_all(&self, now: f64) -> (QueueStatistics, QueueStatistics, Load) {
        let (recorder, level) = (&self.recorder, self.stock.level());
        let average = recorder.level.read(now, level);
        // What stays after a fall counts as capacity, as a resource's overtime does.
        let offered = self.offered(now) + recorder.level.excess(now, level);
        let capacity = self.stock.limit().max(level);
        (
            recorder.gets.read(now, self.gets.iter().map(|it| it.since)),
            recorder.puts.read(now, self.puts.iter().map(|it| it.since)),
            // Rounding must not make one that was always full more than fully used.
            Load::new(average, level, capacity).offering(offered.max(average.area())),
        )
    }

    fn offered(&self, now: f64) -> f64 {
        let (before, since) = self.recorder.offered;
        // An infinite capacity that lasted no time offered nothing.
        if now > since {
            before + self.stock.limit() * (now - since)
        } else {
            before
        }
    }

    /// Makes a change to the capacity, which may let in what was given back.
    pub(super) fn change_capacity(&mut self, now: f64, change: impl FnOnce(&mut S)) {
        self.recorder.offered = (self.offered(now), now);
        self.recorder.level.advance(now, self.stock.level());
        change(&mut self.stock);
        self.recorder.level.set_brim(self.stock.limit());
    }

    pub(in crate::resources) fn statistics(&self, now: f64) -> StockStatistics {
        let (gets, puts, load) = self.read_all(now);
        StockStatistics {
            gets,
            puts,
            level: load.average,
            utilisation: load.utilisation(),
        }
    }

    pub(in crate::resources) fn get_waits(&mut self) -> &mut Observations {
        self.recorder.gets.waits()
    }

    pub(in crate::resources) fn keep_series(&mut self, now: f64, step: f64) {
        let Recorder {
            puts, gets, level, ..
        } = &mut self.recorder;
        for meter in [&mut puts.length, &mut gets.length, level] {
            meter.keep_series(now, step);
        }
    }
}

impl<S: Stock> Measured for Exchange<S> {
    fn read(&self, now: f64) -> Usage {
        let ((gets, puts, load), recorder) = (self.read_all(now), &self.recorder);
        Usage {
            time: now,
            queue: gets,
            puts: Some(puts),
            load,
            finished: 0,
            cut_short: 0,
            evicted: 0,
            charts: Charts {
                queue: recorder.gets.length.series(now, self.gets.len() as f64),
                puts: recorder.puts.length.series(now, self.puts.len() as f64),
                level: recorder.level.series(now, self.stock.level()),
            },
        }
    }

    fn restart(&mut self, now: f64) {
        self.recorder.puts.restart(now);
        self.recorder.gets.restart(now);
        self.recorder.level.restart(now);
        self.recorder.offered = (0.0, now);
    }

    fn place(&mut self) -> &mut usize {
        &mut self.recorder.place
    }
}
