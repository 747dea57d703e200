//! What a resource records about itself.

use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::hold::Hold;
use crate::monitors::census::Measured;
use crate::monitors::options::{Charted, Observed};
use crate::monitors::queue::{QueueRecorder, QueueStatistics};
use crate::monitors::usage::{Charts, Load, ResourceStatistics, Usage};
use crate::stats::{Meter, Observations};

#[derive(Clone)]
pub(super) struct Recorder {
    pub(super) queue: QueueRecorder,
    pub(super) in_use: Meter,
    /// The latest grant from the line and its wait, which is not in `queue` yet: a customer whose
    /// patience ends in the instant of its grant may still leave without it.
    latest: Option<(Hold, f64)>,
    /// The other grants of that instant.
    tied: Vec<(Hold, f64)>,
    granted_at: f64,
    pub(super) released: u64,
    /// How many of those had never taken up their unit.
    forfeited: u64,
    pub(super) evicted: u64,
    place: usize,
}

impl Recorder {
    pub(super) fn new(now: f64) -> Self {
        Self {
            queue: QueueRecorder::new(now),
            in_use: Meter::new(now),
            latest: None,
            tied: Vec::new(),
            granted_at: now,
            released: 0,
            forfeited: 0,
            evicted: 0,
            place: 0,
        }
    }

    #[inline]
    pub(super) fn grant(&mut self, now: f64, hold: Hold, wait: f64) {
        if wait > 0.0 {
            let previous = self.latest.replace((hold, wait));
            let is_new_instant = std::mem::replace(&mut self.granted_at, now) < now;
            match previous {
                Some((_, wait)) if is_new_instant && self.tied.is_empty() => self.queue.serve(wait),
                _ => self.put_aside(previous, is_new_instant),
            }
        } else {
            self.queue.serve_at_once();
        }
    }

    #[cold]
    fn put_aside(&mut self, grant: Option<(Hold, f64)>, is_final: bool) {
        self.tied.extend(grant);
        if is_final {
            for (_, wait) in self.tied.drain(..) {
                self.queue.serve(wait);
            }
        }
    }

    pub(super) fn forfeit(&mut self, hold: Hold) {
        self.forfeited += 1;
        let grant = self.latest.take_if(|it| it.0 == hold).or_else(|| {
            let position = self.tied.iter().rposition(|it| it.0 == hold)?;
            Some(self.tied.swap_remove(position))
        });
        match grant {
            Some((_, wait)) => self.queue.abandon(wait),
            None => self.queue.balk_after_all(),
        }
    }
}

impl Units {
    fn read_queue(&self, now: f64) -> QueueStatistics {
        let arrivals = self.waiting.iter().map(|it| it.since);
        let mut queue = self.recorder.queue.read(now, arrivals);
        for &(_, wait) in self.recorder.tied.iter().chain(&self.recorder.latest) {
            queue.wait.record(wait);
        }
        queue
    }
}

impl Measured for Units {
    fn read(&self, now: f64) -> Usage {
        let (recorder, in_use) = (&self.recorder, self.in_use as f64);
        let average = recorder.in_use.read(now, in_use);
        Usage {
            time: now,
            queue: self.read_queue(now),
            puts: None,
            load: Load::new(average, in_use, self.capacity as f64),
            finished: recorder.released - recorder.forfeited,
            evicted: recorder.evicted,
            charts: Charts {
                queue: recorder.queue.length.series(now, self.waiting.len() as f64),
                puts: None,
                level: recorder.in_use.series(now, in_use),
            },
        }
    }

    fn restart(&mut self, now: f64) {
        let recorder = &mut self.recorder;
        recorder.queue.restart(now);
        recorder.in_use.restart(now);
        recorder.latest = None;
        recorder.tied.clear();
        (recorder.released, recorder.forfeited, recorder.evicted) = (0, 0, 0);
    }

    fn place(&mut self) -> &mut usize {
        &mut self.recorder.place
    }
}

impl Resource {
    /// What it has recorded until now. Reading it changes nothing.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> ResourceStatistics {
        let units = &env[self.0];
        let usage = units.read(env.now());
        ResourceStatistics {
            queue: usage.queue,
            finished: usage.finished,
            evicted: usage.evicted,
            in_service: units.in_use as u64,
            in_use: usage.load.average,
            utilisation: usage.load.utilisation(),
        }
    }

    /// Counts a customer who has looked at the line and goes away without a request. A request
    /// that is withdrawn in the instant it was made counts as a balk by itself.
    #[track_caller]
    pub fn balk(self, env: &mut Env) {
        env[self.0].recorder.queue.balk();
    }
}

impl Observed for Resource {
    fn observations(self, env: &mut Env) -> &mut Observations {
        let recorder = &mut env[self.0].recorder;
        // A histogram can be added only while this is empty, so it must miss no earlier wait.
        if recorder.queue.waits().count() == 0 {
            let latest = recorder.latest.take();
            recorder.put_aside(latest, true);
        }
        recorder.queue.waits()
    }
}

impl Charted for Resource {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        let recorder = &mut env[self.0].recorder;
        recorder.queue.length.keep_series(now, step);
        recorder.in_use.keep_series(now, step);
    }
}
