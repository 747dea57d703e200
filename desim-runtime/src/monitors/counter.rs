//! Counters: how often something has happened.

use super::ledger::Monitor;
use super::options::Charted;
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::shared::Shared;
use crate::stats::Chart;

/// Counts how often something has happened. Its measure is `NAME`, and its series is the count
/// per unit of time.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let faults = env.counter("faults");
/// faults.increment(&mut env);
/// assert_eq!(env.figures()["faults"], Some(1.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counter(Shared<State>);

/// What a [`Counter`] has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CounterStatistics {
    /// The count since the start, or since the statistics were last reset.
    pub count: u64,
    /// That count per unit of time.
    pub rate: Option<f64>,
}

#[derive(Clone)]
struct State {
    count: u64,
    chart: Option<Box<Chart>>,
}

impl Env {
    /// The counter of this name, which is made on first use. A study takes it to be 0 in a
    /// replication that never makes it.
    #[track_caller]
    pub fn counter(&mut self, name: &str) -> Counter {
        Counter(self.monitor(name))
    }
}

impl Counter {
    /// Counts one more.
    #[inline]
    #[track_caller]
    pub fn increment(self, env: &mut Env) {
        self.add(env, 1);
    }

    /// Counts several more. A total beyond `u64::MAX` is an error.
    #[inline]
    #[track_caller]
    pub fn add(self, env: &mut Env, count: u64) {
        let now = env.now();
        let state = &mut env[self.0];
        let Some(total) = state.count.checked_add(count) else {
            self.overflow(env, count);
        };
        state.count = total;
        if let Some(chart) = &mut state.chart {
            chart.series.add(now, count as f64, 0.0);
        }
    }

    #[cold]
    #[track_caller]
    fn overflow(self, env: &Env, count: u64) -> ! {
        let (name, total) = (self.0.name(env), self.get(env));
        let message = format!("cannot add {count} to the {total} in `{name}`: a count has 64 bits");
        env.raise(ErrorKind::BadArgument, message)
    }

    /// The count since the statistics were last reset.
    #[must_use]
    #[track_caller]
    pub fn get(self, env: &Env) -> u64 {
        env[self.0].count
    }

    /// What it has recorded until now.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> CounterStatistics {
        let (count, time) = (self.get(env), env.time_recorded());
        let rate = (time > 0.0).then(|| count as f64 / time);
        CounterStatistics { count, rate }
    }
}

impl Charted for Counter {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        (env[self.0].chart).get_or_insert_with(|| Chart::boxed(now, step));
    }
}

impl Monitor for State {
    const NOUN: &'static str = "counter";
    const MAY_COME_LATE: bool = true;

    fn new(_: f64) -> Self {
        Self {
            count: 0,
            chart: None,
        }
    }

    fn restart(&mut self, now: f64) {
        self.count = 0;
        if let Some(chart) = &mut self.chart {
            chart.restart(now);
        }
    }

    fn write(&self, now: f64, sheet: &mut Sheet) {
        sheet.count("", self.count, true);
        sheet.chart(self.chart.as_ref().map(|chart| {
            // Weighing each step by its time turns its count into a rate.
            let mut series = chart.series.clone();
            series.add_span(series.start, now, 0.0);
            series
        }));
    }
}
