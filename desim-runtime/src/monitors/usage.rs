//! The statistics of a resource, store or container, or of several together.

use super::queue::QueueStatistics;
use super::sheet::Sheet;
use crate::stats::{Kind, Series, TimeAverage};

/// What a [`Resource`](crate::Resource) has recorded. It prints a line for each field.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn customer(env: &mut Env, till: Resource) {
///     yield_!(till.request().work(4.0));
/// }
///
/// let mut env = Env::new();
/// let till = Resource::new(&mut env, 1);
/// env.process(customer(till));
/// env.process(customer(till));
/// env.run()?;
/// let record = till.statistics(&env);
/// assert_eq!(record.queue.wait.mean(), Some(2.0));
/// println!("{record:.2}");
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResourceStatistics {
    /// What became of the requests.
    pub queue: QueueStatistics,
    /// How many holds were released after having had their unit, but for the next.
    pub finished: u64,
    /// How many were released in the middle of their [work](crate::Hold::work), which had lost a
    /// race or been interrupted.
    pub cut_short: u64,
    /// How many lost their unit to another, to a fall in capacity or to a down time.
    pub evicted: u64,
    /// How many holds have a unit now.
    pub in_service: u64,
    /// How many units were in use, over time. None is while the resource is down.
    pub in_use: TimeAverage,
    /// How many units were there, over time: those on overtime too, and none while it was down.
    pub capacity: TimeAverage,
    /// The busy time over the busy and idle time.
    pub utilisation: Option<f64>,
    /// How long its units were in use, added up over the units as the next three are.
    pub busy_time: f64,
    /// How long they were there and not in use.
    pub idle_time: f64,
    /// How long they would have been there, had they not been down or on a break.
    pub down_time: f64,
    /// The part of the busy time that went to finishing work after the capacity had fallen.
    pub overtime: f64,
}

/// What a [`Store`](crate::Store) or a [`Container`](crate::Container) has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StockStatistics {
    /// What became of the gets.
    pub gets: QueueStatistics,
    /// What became of the puts.
    pub puts: QueueStatistics,
    /// How many items, or how much, it had over time.
    pub level: TimeAverage,
    /// The mean share of the capacity that was filled, if there is a limit.
    pub utilisation: Option<f64>,
}

/// How full something has been: a resource with users, or a stock with goods.
#[derive(Clone)]
pub(crate) struct Load {
    pub(crate) average: TimeAverage,
    /// The range of the present levels.
    present: TimeAverage,
    level: f64,
    /// Infinite if there is no limit.
    capacity: f64,
    /// Whether any in a pool has a limit.
    is_bounded: bool,
    /// The integral of the capacity over time.
    offered: f64,
    /// Only of a resource.
    duty: Option<Duty>,
}

/// What a resource records because its capacity can change.
#[derive(Clone, Default)]
pub(crate) struct Duty {
    pub(crate) overtime: f64,
    pub(crate) down_time: f64,
    /// The capacity that was there.
    pub(crate) series: Option<Series>,
    /// Of the first numbered units.
    pub(crate) busy_times: Vec<f64>,
}

impl Duty {
    fn pool(&mut self, other: &Self) {
        self.overtime += other.overtime;
        self.down_time += other.down_time;
        pool_series(&mut self.series, other.series.as_ref());
        let units = self.busy_times.len().max(other.busy_times.len());
        self.busy_times.resize(units, 0.0);
        for (ours, theirs) in self.busy_times.iter_mut().zip(&other.busy_times) {
            *ours += theirs;
        }
    }

    fn restart(&mut self) {
        (self.overtime, self.down_time, self.series) = (0.0, 0.0, None);
        self.busy_times.fill(0.0);
    }

    fn write(&self, sheet: &mut Sheet) {
        for (suffix, time) in [("_overtime", self.overtime), ("_down_time", self.down_time)] {
            sheet.put(suffix, Kind::Count, Some(time), time > 0.0);
        }
        for (unit, &time) in (1..).zip(&self.busy_times) {
            let suffix = format!("_unit_{unit}_busy_time");
            sheet.put(&suffix, Kind::Count, Some(time), false);
        }
    }
}

/// A pool has a series only if all its members keep the same.
fn pool_series(ours: &mut Option<Series>, theirs: Option<&Series>) {
    ours.take_if(|ours| theirs.is_none_or(|it| ours.pool(it).is_err()));
}

impl Load {
    pub(crate) fn new(average: TimeAverage, level: f64, capacity: f64) -> Self {
        Self {
            average,
            present: TimeAverage::instant(level),
            level,
            capacity,
            is_bounded: capacity.is_finite(),
            offered: capacity * average.duration(),
            duty: None,
        }
    }

    /// For a capacity that has not always been what it is now.
    pub(crate) fn offering(self, offered: f64) -> Self {
        Self { offered, ..self }
    }

    /// The same, for a resource.
    pub(crate) fn on_duty(self, offered: f64, holds: usize, duty: Duty) -> Self {
        Self {
            offered,
            // A resource's level is shown as `in_service_now`, and is zero once it is reclaimed.
            level: holds as f64,
            duty: Some(duty),
            ..self
        }
    }

    fn utilisation_series(&self, level: Series) -> Series {
        match self.duty.as_ref().and_then(|it| it.series.as_ref()) {
            Some(capacity) => level.share_of(capacity),
            None => level.divided_by(self.capacity),
        }
    }

    pub(crate) fn utilisation(&self) -> Option<f64> {
        let is_defined = self.offered > 0.0 && self.offered.is_finite();
        is_defined.then(|| self.average.area() / self.offered)
    }

    fn pool(&mut self, other: &Self) {
        self.average.pool(&other.average);
        self.present.pool(&other.present);
        self.level += other.level;
        self.capacity += other.capacity;
        self.is_bounded |= other.is_bounded;
        self.offered += other.offered;
        if let (Some(ours), Some(theirs)) = (&mut self.duty, &other.duty) {
            ours.pool(theirs);
        }
    }
}

/// A reading of one facility, or of a pool of one kind.
#[derive(Clone)]
pub(crate) struct Usage {
    pub(crate) time: f64,
    /// A resource's requests, or a stock's gets.
    pub(crate) queue: QueueStatistics,
    /// Only of a stock.
    pub(crate) puts: Option<QueueStatistics>,
    pub(crate) load: Load,
    pub(crate) finished: u64,
    pub(crate) cut_short: u64,
    pub(crate) evicted: u64,
    pub(crate) charts: Charts,
}

/// The series of a facility that keeps them.
#[derive(Clone, Default)]
pub(crate) struct Charts {
    pub(crate) queue: Option<Series>,
    pub(crate) puts: Option<Series>,
    pub(crate) level: Option<Series>,
}

impl Usage {
    fn queues(&mut self) -> impl Iterator<Item = &mut QueueStatistics> {
        std::iter::once(&mut self.queue).chain(&mut self.puts)
    }

    /// Brings a reading of reclaimed facilities up to date, as though they had stayed untouched.
    /// So no figure depends on when they were reclaimed.
    pub(super) fn prolong(&mut self, now: f64) {
        let duration = now - std::mem::replace(&mut self.time, now);
        for queue in self.queues() {
            queue.length.prolong(0.0, duration);
        }
        self.load.average.prolong(self.load.level, duration);
        self.load.offered += self.load.capacity * duration;
    }

    /// Starts afresh, for reclaimed facilities.
    pub(super) fn restart(&mut self, now: f64) {
        self.queues().for_each(QueueStatistics::clear);
        (self.load.average, self.load.offered) = (self.load.present, 0.0);
        (self.time, self.finished, self.cut_short, self.evicted) = (now, 0, 0, 0);
        self.charts = Charts::default();
        if let Some(duty) = &mut self.load.duty {
            duty.restart();
        }
    }

    /// Adds a reading of the same kind and time.
    pub(super) fn pool(&mut self, other: &Self) {
        self.queue.pool(&other.queue);
        if let (Some(ours), Some(theirs)) = (&mut self.puts, &other.puts) {
            ours.pool(theirs);
        }
        self.load.pool(&other.load);
        self.finished += other.finished;
        self.cut_short += other.cut_short;
        self.evicted += other.evicted;
        let (ours, theirs) = (&mut self.charts, &other.charts);
        for (ours, theirs) in [
            (&mut ours.queue, &theirs.queue),
            (&mut ours.puts, &theirs.puts),
            (&mut ours.level, &theirs.level),
        ] {
            pool_series(ours, theirs.as_ref());
        }
    }

    pub(super) fn write(self, sheet: &mut Sheet) {
        let Self { load, charts, .. } = self;
        let Some(puts) = self.puts else {
            self.queue.write("", charts.queue, sheet);
            sheet.put("_utilisation", Kind::Mean, load.utilisation(), true);
            sheet.chart(charts.level.map(|it| load.utilisation_series(it)));
            if let Some(duty) = &load.duty {
                duty.write(sheet);
            }
            sheet.count("_finished", self.finished, true);
            sheet.count("_cut_short", self.cut_short, self.cut_short > 0);
            sheet.count("_evicted", self.evicted, self.evicted > 0);
            return sheet.present("_in_service_now", load.level);
        };
        sheet.average("_level", &load.average, charts.level);
        sheet.put("_level_min", Kind::Extreme, load.average.min(), false);
        sheet.present("_level_now", load.level);
        self.queue.write("_get", charts.queue, sheet);
        // With no limit, a put never waits.
        if load.is_bounded {
            puts.write("_put", charts.puts, sheet);
            sheet.put("_utilisation", Kind::Mean, load.utilisation(), true);
        } else {
            sheet.count("_put_served", puts.wait.count(), false);
        }
    }
}
