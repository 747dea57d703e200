//! Levels: values that count for as long as they last.

use super::ledger::Monitor;
use super::options::Charted;
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::shared::Shared;
use crate::stats::{Kind, Meter, TimeAverage};

/// A value that changes in steps and is averaged over time, such as a stock. It starts at 0.
///
/// Its measures are `NAME` (the mean), `NAME_max` and `NAME_min`.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let stock = env.level("stock");
/// stock.set(&mut env, 10.0);
/// env.run_until(3.0)?;
/// stock.add(&mut env, -8.0);
/// env.run_until(4.0)?;
/// assert_eq!(stock.statistics(&env).mean(), Some(8.0));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Level(Shared<State>);

#[derive(Clone)]
struct State {
    value: f64,
    meter: Meter,
}

impl Env {
    /// The level of this name. Its first use, which makes it, must come before the clock moves
    /// or between runs.
    #[track_caller]
    pub fn level(&mut self, name: &str) -> Level {
        Level(self.monitor(name))
    }
}

impl Level {
    /// Gives it a new value, which must be finite.
    #[inline]
    #[track_caller]
    pub fn set(self, env: &mut Env, value: f64) {
        env.require_finite(self.0, value);
        let now = env.now();
        let state = &mut env[self.0];
        state.meter.advance(now, state.value);
        state.value = value;
    }

    /// Raises it, or lowers it by a negative change.
    #[inline]
    #[track_caller]
    pub fn add(self, env: &mut Env, change: f64) {
        self.set(env, self.get(env) + change);
    }

    /// Its value now.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn get(self, env: &Env) -> f64 {
        env[self.0].value
    }

    /// Its mean and range until now.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> TimeAverage {
        env[self.0].meter.read(env.now(), self.get(env))
    }
}

impl Charted for Level {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].meter.keep_series(now, step);
    }
}

impl Monitor for State {
    const NOUN: &'static str = "level";

    fn new(now: f64) -> Self {
        Self {
            value: 0.0,
            meter: Meter::new(now),
        }
    }

    fn restart(&mut self, now: f64) {
        self.meter.restart(now);
    }

    fn write(&self, now: f64, sheet: &mut Sheet) {
        let average = self.meter.read(now, self.value);
        sheet.average("", &average, self.meter.series(now, self.value));
        sheet.put("_min", Kind::Extreme, average.min(), false);
    }
}
