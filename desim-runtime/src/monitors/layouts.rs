//! What gates, watched state, batchers and processors report.
//!
//! Each is read as a [`Usage`], so that it is pooled as resources are. Its layout says what the
//! parts of that reading mean.

use super::queue::QueueStatistics;
use super::sheet::Sheet;
use super::usage::{Charts, Load, Usage};
use crate::stats::{Kind, Observations, Series, TimeAverage};

/// Writes a reading's measures.
pub(crate) type Layout = fn(Usage, &mut Sheet);

/// What a [`Gate`](crate::Gate) has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GateStatistics {
    /// What became of those who came to it.
    pub queue: QueueStatistics,
    /// The share of the time that it was open.
    pub open: Option<f64>,
}

/// What a [`Batcher`](crate::Batcher) has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatchStatistics {
    /// What became of the items. One is served when its batch leaves.
    pub items: QueueStatistics,
    /// What became of the gets.
    pub gets: QueueStatistics,
    /// How many batches have left.
    pub batches: u64,
    /// The mean number of items in those.
    pub size: Option<f64>,
}

/// What a [`Processor`](crate::Processor) has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProcessorStatistics {
    /// How long the finished jobs took.
    pub time: Observations,
    /// How many jobs left unfinished.
    pub abandoned: u64,
    /// How many it has now.
    pub unfinished: u64,
    /// How long those have taken so far, on average.
    pub time_so_far: Option<f64>,
    /// How many it had, over time.
    pub population: TimeAverage,
    /// The work that it did, as a share of what it could have done.
    pub utilisation: Option<f64>,
}

impl Usage {
    pub(crate) fn of_queue(
        time: f64,
        queue: QueueStatistics,
        series: Option<Series>,
        load: Load,
    ) -> Self {
        Self {
            time,
            queue,
            puts: None,
            load,
            finished: 0,
            cut_short: 0,
            evicted: 0,
            charts: Charts {
                queue: series,
                ..Charts::default()
            },
        }
    }
}

impl Load {
    /// Of something that has only a line.
    pub(crate) fn none() -> Self {
        Self::new(TimeAverage::instant(0.0), 0.0, 0.0)
    }
}

pub(crate) fn queue_alone(usage: Usage, sheet: &mut Sheet) {
    usage.queue.write("", usage.charts.queue, sheet);
}

impl GateStatistics {
    pub(crate) fn of(usage: Usage) -> Self {
        let (open, queue) = (usage.load.utilisation(), usage.queue);
        Self { queue, open }
    }
}

pub(crate) fn gate(usage: Usage, sheet: &mut Sheet) {
    usage.queue.write("", usage.charts.queue, sheet);
    sheet.put("_open", Kind::Mean, usage.load.utilisation(), true);
    sheet.chart(usage.charts.level);
}

impl BatchStatistics {
    pub(crate) fn of(usage: Usage) -> Self {
        let (items, batches) = (usage.queue, usage.finished);
        Self {
            size: (batches > 0).then(|| items.wait.count() as f64 / batches as f64),
            gets: usage.puts.expect("a batcher has a second line"),
            items,
            batches,
        }
    }
}

pub(crate) fn batcher(mut usage: Usage, sheet: &mut Sheet) {
    let series = usage.charts.queue.take();
    let read = BatchStatistics::of(usage);
    read.items.write("", series, sheet);
    sheet.count("_batches", read.batches, true);
    sheet.put("_batch_size", Kind::Mean, read.size, true);
    sheet.observations("_get_wait", &read.gets.wait, false);
}

impl ProcessorStatistics {
    pub(crate) fn of(usage: Usage) -> Self {
        let jobs = usage.queue;
        Self {
            abandoned: jobs.abandoned.count() + jobs.balked,
            unfinished: jobs.waiting.count(),
            time_so_far: jobs.waiting.mean(),
            time: jobs.wait,
            population: jobs.length,
            utilisation: usage.load.utilisation(),
        }
    }
}

pub(crate) fn processor(mut usage: Usage, sheet: &mut Sheet) {
    let series = usage.charts.queue.take();
    let read = ProcessorStatistics::of(usage);
    sheet.observations("_time", &read.time, true);
    sheet.count("_finished", read.time.count(), true);
    sheet.count("_abandoned", read.abandoned, read.abandoned > 0);
    let unfinished = (read.unfinished, read.time_so_far);
    sheet.under_way(["_unfinished_now", "_time_so_far"], unfinished, &read.time);
    sheet.average("_population", &read.population, series);
    sheet.put("_utilisation", Kind::Mean, read.utilisation, true);
}
