//! Zones: how long entities take, and how many have not finished.

use super::ledger::Monitor;
use super::options::{Charted, Observed};
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::Handle;
use crate::kernel::shared::Shared;
use crate::stats::{Kind, Meter, Observations, TimeAverage};

/// A part of a model that entities enter and leave, such as a whole clinic.
///
/// A tally of finished visits alone looks better the more the system is overloaded, because the
/// longest have not ended. A zone shows those beside the rest. Its measures are `NAME_time`,
/// `NAME_time_max`, `NAME_finished`, `NAME_unfinished`, `NAME_time_so_far`, `NAME_population` and
/// `NAME_population_max`.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn patient(env: &mut Env, clinic: Zone, stay: f64) {
///     let visit = clinic.enter(env);
///     yield_!(timeout(stay));
///     visit.leave(env);
/// }
///
/// let mut env = Env::new();
/// let clinic = env.zone("clinic");
/// env.process(patient(clinic, 2.0));
/// env.process(patient(clinic, 90.0));
/// env.run_until(10.0)?;
/// let figures = env.figures();
/// assert_eq!(figures["clinic_time"], Some(2.0));
/// assert_eq!(figures["clinic_unfinished"], Some(1.0));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Zone(Shared<State>);

/// One entity's stay in a [`Zone`]. It can travel with the entity, as through a store.
#[must_use = "a visit stays unfinished until `leave` is called"]
#[derive(Clone, Debug)]
pub struct Visit {
    zone: Zone,
    entered: f64,
}

/// What a [`Zone`] has recorded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ZoneStatistics {
    /// The lengths of the finished visits.
    pub time: Observations,
    /// How many are inside now.
    pub unfinished: u64,
    /// How long those have been inside, on average.
    pub time_so_far: Option<f64>,
    /// How many were inside, over time.
    pub population: TimeAverage,
}

#[derive(Clone)]
struct State {
    times: Observations,
    inside: u64,
    /// The sum of the times at which those inside came.
    entries: f64,
    population: Meter,
}

impl Env {
    /// The zone of this name. Its first use, which makes it, must come before the clock moves or
    /// between runs.
    #[track_caller]
    pub fn zone(&mut self, name: &str) -> Zone {
        Zone(self.monitor(name))
    }
}

impl Zone {
    /// Starts a visit.
    #[inline]
    #[track_caller]
    pub fn enter(self, env: &mut Env) -> Visit {
        self.admit(env, env.now())
    }

    /// Starts a visit that began at an earlier time, for one who is inside when the model starts.
    /// That counts in its length, and the population grows now.
    #[track_caller]
    pub fn enter_at(self, env: &mut Env, time: f64) -> Visit {
        if !(time.is_finite() && time <= env.now()) {
            let message = format!(
                "a visit to `{}` cannot have begun at {time}",
                self.0.name(env)
            );
            env.raise(ErrorKind::BadTime, message);
        }
        self.admit(env, time)
    }

    #[inline]
    #[track_caller]
    fn admit(self, env: &mut Env, entered: f64) -> Visit {
        let now = env.now();
        let state = &mut env[self.0];
        state.population.advance(now, state.inside as f64);
        state.inside += 1;
        state.entries += entered;
        Visit {
            zone: self,
            entered,
        }
    }

    /// What it has recorded until now.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> ZoneStatistics {
        env[self.0].read(env.now())
    }
}

impl Visit {
    /// Ends the visit, and records its length.
    #[inline]
    #[track_caller]
    pub fn leave(self, env: &mut Env) {
        let (now, me) = (env.now(), self.zone.0);
        let state = &mut env[me];
        if state.inside == 0 {
            let message = format!("`{}` is empty: a copied visit left twice", me.name(env));
            return env.reject(ErrorKind::Misuse, message);
        }
        state.population.advance(now, state.inside as f64);
        state.times.record(now - self.entered);
        state.inside -= 1;
        state.entries -= self.entered;
        if state.inside == 0 {
            // What is left is rounding, which would pile up.
            state.entries = 0.0;
        }
    }
}

impl State {
    fn read(&self, now: f64) -> ZoneStatistics {
        let inside = self.inside as f64;
        ZoneStatistics {
            time: self.times.clone(),
            unfinished: self.inside,
            time_so_far: (self.inside > 0).then(|| (now - self.entries / inside).max(0.0)),
            population: self.population.read(now, inside),
        }
    }
}

impl Observed for Zone {
    fn observations(self, env: &mut Env) -> &mut Observations {
        &mut env[self.0].times
    }
}

impl Charted for Zone {
    fn keep_series(self, env: &mut Env, now: f64, step: f64) {
        env[self.0].population.keep_series(now, step);
    }
}

impl Monitor for State {
    const NOUN: &'static str = "zone";

    fn new(now: f64) -> Self {
        Self {
            times: Observations::default(),
            inside: 0,
            entries: 0.0,
            population: Meter::new(now),
        }
    }

    fn restart(&mut self, now: f64) {
        self.times.clear();
        self.population.restart(now);
    }

    fn write(&self, now: f64, _: &str, sheet: &mut Sheet) {
        let read = self.read(now);
        sheet.observations("_time", &read.time, true);
        sheet.count("_finished", read.time.count(), true);
        sheet.present("_unfinished", Some(read.unfinished as f64), true);
        let has_some = read.unfinished > 0;
        sheet.put("_time_so_far", Kind::SoFar, read.time_so_far, has_some);
        let series = self.population.series(now, self.inside as f64);
        sheet.average("_population", &read.population, series);
    }
}
