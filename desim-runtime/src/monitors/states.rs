//! States: how something's time is shared out.

use super::ledger::Monitor;
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::shared::Shared;
use crate::stats::Kind;

/// Keeps the time that something spends in each of several states. It starts in the first.
///
/// Its measures are `NAME_STATE` for each state: the share of the time that was spent in it.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// let pump = env.states("pump", &["idle", "running", "broken"]);
/// env.run_until(1.0)?;
/// pump.set(&mut env, "running");
/// env.run_until(4.0)?;
/// assert_eq!(pump.time_in(&env, "running"), 3.0);
/// assert_eq!(env.figures()["pump_idle"], Some(0.25));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct States(Shared<Record>);

/// What [`States`] have recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateStatistics {
    /// Each state in the order of their list, and the time that was spent in it.
    pub times: Vec<(&'static str, f64)>,
}

#[derive(Clone)]
struct Record {
    /// Each state, and the time in it before `since`.
    times: Vec<(&'static str, f64)>,
    present: usize,
    start: f64,
    since: f64,
}

impl Env {
    /// The states of this name. Their first use, which makes them, must come before the clock
    /// moves or between runs, and any later one must list the same states.
    #[track_caller]
    pub fn states(&mut self, name: &str, states: &[&'static str]) -> States {
        let record = self.monitor::<Record>(name);
        let times = &mut self[record].times;
        if times.is_empty() {
            times.extend(states.iter().map(|&it| (it, 0.0)));
        }
        let is_doubled = |index| states[..index].contains(&states[index]);
        if !times.iter().map(|it| &it.0).eq(states) {
            let message = format!("`{name}` has other states already");
            self.reject(ErrorKind::BadArgument, message);
        } else if states.is_empty() || (0..states.len()).any(is_doubled) {
            let message = format!("`{name}` needs one state or more, all different");
            self.reject(ErrorKind::BadArgument, message);
        }
        States(record)
    }
}

impl States {
    /// Moves to one of its states.
    #[track_caller]
    pub fn set(self, env: &mut Env, state: &str) {
        let (now, next) = (env.now(), self.index(env, state));
        let record = &mut env[self.0];
        record.times[record.present].1 = record.time_in(record.present, now);
        (record.present, record.since) = (next, now);
    }

    /// The time in a state since the statistics were last reset.
    #[must_use]
    #[track_caller]
    pub fn time_in(self, env: &Env, state: &str) -> f64 {
        env[self.0].time_in(self.index(env, state), env.now())
    }

    /// What they have recorded until now.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> StateStatistics {
        let record = &env[self.0];
        let states = record.times.iter().enumerate();
        let times = states.map(|(index, it)| (it.0, record.time_in(index, env.now())));
        StateStatistics {
            times: times.collect(),
        }
    }

    #[track_caller]
    fn index(self, env: &Env, state: &str) -> usize {
        let Some(index) = env[self.0].times.iter().position(|it| it.0 == state) else {
            let message = format!("`{}` has no state `{state}`", self.0.name(env));
            env.raise(ErrorKind::BadArgument, message);
        };
        index
    }
}

impl Record {
    fn time_in(&self, index: usize, now: f64) -> f64 {
        let open = if index == self.present {
            now - self.since
        } else {
            0.0
        };
        self.times[index].1 + open
    }
}

impl Monitor for Record {
    const NOUN: &'static str = "states";

    fn new(now: f64) -> Self {
        Self {
            times: Vec::new(),
            present: 0,
            start: now,
            since: now,
        }
    }

    fn restart(&mut self, now: f64) {
        self.times.iter_mut().for_each(|it| it.1 = 0.0);
        (self.start, self.since) = (now, now);
    }

    fn write(&self, now: f64, sheet: &mut Sheet) {
        for (index, (state, _)) in self.times.iter().enumerate() {
            let share = self.time_in(index, now) / (now - self.start);
            // Rounding must not give a state more than all of the time.
            sheet.put(
                &format!("_{state}"),
                Kind::Mean,
                Some(share.clamp(0.0, 1.0)),
                true,
            );
        }
    }
}
