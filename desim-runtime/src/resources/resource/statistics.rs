//! What a resource records about itself.

use super::{Resource, Units};
use crate::kernel::env::Env;
use crate::kernel::hold::Hold;
use crate::monitors::census::Measured;
use crate::monitors::options::{Charted, Observed};
use crate::monitors::queue::{QueueRecorder, QueueStatistics};
use crate::monitors::usage::{Charts, Duty, Load, ResourceStatistics, Usage};
use crate::stats::{Meter, Observations, TimeAverage};

#[derive(Clone)]
pub(super) struct Recorder {
    pub(super) queue: QueueRecorder,
    pub(super) in_use: Meter,
    /// The capacity that was there. Only a resource with a roster has to advance it.
    offered: Meter,
    /// The latest grant from the line and its wait, which is not in `queue` yet: a customer whose
    /// patience ends in the instant of its grant may still leave without it.
    latest: Option<(Hold, f64)>,
    /// The other grants of that instant.
    tied: Vec<(Hold, f64)>,
    granted_at: f64,
    pub(super) made_at: f64,
    pub(super) released: u64,
    /// How many of those had never taken up their unit.
    forfeited: u64,
    pub(super) cut_short: u64,
    pub(super) evicted: u64,
    place: usize,
}

impl Recorder {
    pub(super) fn new(now: f64) -> Self {
        Self {
            queue: QueueRecorder::new(now),
            in_use: Meter::new(now),
            offered: Meter::new(now),
            latest: None,
            tied: Vec::new(),
            granted_at: now,
            made_at: now,
            released: 0,
            forfeited: 0,
            cut_short: 0,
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

/// The times that only a resource with a roster has, each added up until `since`.
#[derive(Clone, Copy, Default)]
pub(super) struct Clocks {
    since: f64,
    /// How long any unit has been in use, which a warm-up does not reset.
    pub(super) busy: f64,
    /// How long it has not been shut, likewise.
    pub(super) up: f64,
    overtime: f64,
    down_time: f64,
}

impl Clocks {
    pub(super) fn new(now: f64) -> Self {
        Self {
            since: now,
            ..Self::default()
        }
    }
}

impl Units {
    /// The units that are in use, and those that are there.
    fn levels(&self) -> (usize, usize) {
        if self.is_shut() {
            return (0, 0);
        }
        let (broken, on_break) = (self.broken(), self.on_break());
        let busy = self.in_use - broken.held - on_break;
        let there = (self.capacity - broken.there).saturating_sub(on_break);
        (busy, busy.max(there))
    }

    pub(super) fn is_busy(&self) -> bool {
        self.levels().0 > 0
    }

    pub(super) fn clocks(&self, now: f64) -> Clocks {
        let mut clocks = self
            .roster
            .as_ref()
            .map_or(Clocks::new(now), |it| it.clocks);
        let span = now - std::mem::replace(&mut clocks.since, now);
        let ((busy, offered), down) = (self.levels(), self.down_count());
        // What the breaks take from the capacity, which is less than their number after a fall.
        let on_break = self.capacity.saturating_sub(down + offered);
        clocks.down_time += (down + on_break) as f64 * span;
        clocks.up += if self.is_shut() { 0.0 } else { span };
        clocks.busy += if busy > 0 { span } else { 0.0 };
        clocks.overtime += busy.saturating_sub(self.capacity) as f64 * span;
        clocks
    }

    /// With a roster, this comes before each change to the capacity, its use, or being down.
    pub(super) fn account(&mut self, now: f64) {
        let (in_use, offered) = self.levels();
        self.recorder.in_use.advance(now, in_use as f64);
        self.recorder.offered.advance(now, offered as f64);
        self.roster_mut().clocks = self.clocks(now);
    }

    /// How many holds have units.
    fn in_service(&self) -> usize {
        (self.roster.as_ref()).map_or(self.in_use, |it| {
            it.unlisted + it.users.len() - it.breaks.taken
        })
    }

    fn read_capacity(&self, now: f64) -> TimeAverage {
        self.recorder.offered.read(now, self.levels().1 as f64)
    }

    fn read_duty(&self, now: f64) -> Duty {
        let clocks = self.clocks(now);
        let numbers = self.numbers();
        Duty {
            overtime: clocks.overtime,
            down_time: clocks.down_time,
            series: self.recorder.offered.series(now, self.levels().1 as f64),
            busy_times: numbers.map_or(Vec::new(), |it| it.figures(self.peak(), clocks.up)),
        }
    }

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
        let (recorder, (in_use, offered)) = (&self.recorder, self.levels());
        let in_use = in_use as f64;
        let load = Load::new(recorder.in_use.read(now, in_use), in_use, offered as f64);
        let duty = self.read_duty(now);
        Usage {
            time: now,
            queue: self.read_queue(now),
            puts: None,
            load: load.on_duty(self.read_capacity(now).area(), self.in_service(), duty),
            finished: recorder.released.saturating_sub(recorder.forfeited),
            cut_short: recorder.cut_short,
            evicted: recorder.evicted,
            charts: Charts {
                queue: recorder.queue.length.series(now, self.waiting.len() as f64),
                puts: None,
                level: recorder.in_use.series(now, in_use),
            },
        }
    }

    fn restart(&mut self, now: f64) {
        let Clocks { busy, up, .. } = self.clocks(now);
        if let Some(roster) = &mut self.roster {
            roster.clocks = Clocks {
                busy,
                up,
                ..Clocks::new(now)
            };
            if let Some(numbers) = &mut roster.numbers {
                numbers.restart(up);
            }
        }
        let recorder = &mut self.recorder;
        recorder.queue.restart(now);
        recorder.in_use.restart(now);
        recorder.offered.restart(now);
        recorder.latest = None;
        recorder.tied.clear();
        (recorder.released, recorder.forfeited) = (0, 0);
        (recorder.cut_short, recorder.evicted) = (0, 0);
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
        let (capacity, clocks) = (units.read_capacity(env.now()), units.clocks(env.now()));
        let busy_time = usage.load.average.area();
        ResourceStatistics {
            queue: usage.queue,
            finished: usage.finished,
            cut_short: usage.cut_short,
            evicted: usage.evicted,
            in_service: units.in_service() as u64,
            in_use: usage.load.average,
            utilisation: usage.load.utilisation(),
            capacity,
            busy_time,
            idle_time: (capacity.area() - busy_time).max(0.0),
            down_time: clocks.down_time,
            overtime: clocks.overtime,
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
        recorder.offered.keep_series(now, step);
    }
}
