//! Tallies: values that each count once.

use super::ledger::Monitor;
use super::options::{Charted, Observed};
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::shared::Shared;
use crate::stats::{Chart, Observations};

/// Records values that each count once, such as the size of each order.
///
/// Its measures are `NAME` (the mean), `NAME_max` and `NAME_count`. For how long something takes,
/// a [`Zone`](crate::Zone) also shows those that have not finished.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let sizes = env.tally("size");
/// assert_eq!(env.figures()["size"], None);
/// sizes.record(&mut env, 2.0);
/// sizes.record(&mut env, 5.0);
/// assert_eq!(sizes.statistics(&env).mean(), Some(3.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tally(Shared<State>);

#[derive(Clone)]
struct State {
    values: Observations,
    chart: Option<Box<Chart>>,
}

impl Env {
    /// The tally of this name, which is made on first use.
    #[track_caller]
    pub fn tally(&mut self, name: &str) -> Tally {
        Tally(self.monitor(name))
    }
}

impl Tally {
    /// Records a value, which must be finite. A count is `n as f64`. For the share of cases in
    /// which something holds, record `f64::from(it_holds)`.
    #[inline]
    #[track_caller]
    pub fn record(self, env: &mut Env, value: f64) {
        env.require_finite(self.0, value);
        let now = env.now();
        let state = &mut env[self.0];
        state.values.record(value);
        if let Some(chart) = &mut state.chart {
            chart.series.add(now, value, 1.0);
        }
    }

    /// What is known of the values so far.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> &Observations {
        &env[self.0].values
    }
}

impl Observed for Tally {
    fn observations(self, env: &mut Env) -> &mut Observations {
        &mut env[self.0].values
    }
}

impl Charted for Tally {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        (env[self.0].chart).get_or_insert_with(|| Chart::boxed(now, step));
    }
}

impl Monitor for State {
    const NOUN: &'static str = "tally";
    const MAY_COME_LATE: bool = true;

    fn new(_: f64) -> Self {
        Self {
            values: Observations::default(),
            chart: None,
        }
    }

    fn restart(&mut self, now: f64) {
        self.values.clear();
        if let Some(chart) = &mut self.chart {
            chart.restart(now);
        }
    }

    fn write(&self, now: f64, sheet: &mut Sheet) {
        sheet.observations("", &self.values, true);
        sheet.count("_count", self.values.count(), false);
        if let Some(chart) = &self.chart {
            let mut series = chart.series.clone();
            series.cover(now);
            sheet.chart_subject(series);
        }
    }
}
