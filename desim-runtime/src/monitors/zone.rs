//! Zones: how long entities take, and how many have not finished.

use super::ledger::Monitor;
use super::options::{Charted, Observed};
use super::sheet::Sheet;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::handle::{Handle, Key};
use crate::kernel::hold::Scoped;
use crate::kernel::hold::stays::Stay;
use crate::kernel::process::ProcessHandle;
use crate::kernel::shared::Shared;
use crate::stats::{Meter, Observations, TimeAverage};

/// A part of a model that entities enter and leave, such as a whole clinic.
///
/// A tally of finished visits alone looks better the more the system is overloaded, because the
/// longest have not ended. A zone shows those beside the rest. Its measures are `NAME_time`,
/// `NAME_time_max`, `NAME_finished`, `NAME_unfinished_now`, `NAME_time_so_far`, `NAME_population`
/// and `NAME_population_max`.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn patient(env: &mut Env, clinic: Zone, stay: f64) {
///     with_!(_visit = clinic.enter(env), {
///         yield_!(timeout(stay));
///     });
/// }
///
/// let mut env = Env::new();
/// let clinic = env.zone("clinic");
/// env.process(patient(clinic, 2.0));
/// env.process(patient(clinic, 90.0));
/// env.run_until(10.0)?;
/// let figures = env.figures();
/// assert_eq!(figures["clinic_time"], Some(2.0));
/// assert_eq!(figures["clinic_unfinished_now"], Some(1.0));
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Zone(Shared<State>);

/// One entity's stay in a [`Zone`].
///
/// In `with_!` it ends on every way out of the block. Otherwise it belongs to the process that
/// entered, as a [`Hold`](crate::Hold) does: to return with it open is an error, and a failure or a
/// termination ends it. To let it travel with an item, disown it:
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn baker(env: &mut Env, shop: Zone, shelf: Store<Visit>) {
///     let loaf = shop.enter(env);
///     loaf.disown(env);
///     yield_!(shelf.put(loaf));
/// }
///
/// #[process]
/// fn buyer(env: &mut Env, shelf: Store<Visit>) {
///     yield_!(timeout(3.0));
///     yield_!(shelf.get()).leave(env);
/// }
///
/// let mut env = Env::new();
/// let (shop, shelf) = (env.zone("shop"), Store::new(&mut env));
/// env.process(baker(shop, shelf));
/// env.process(buyer(shelf));
/// env.run()?;
/// assert_eq!(shop.statistics(&env).time.mean(), Some(3.0));
/// # Ok::<(), SimError>(())
/// ```
#[must_use = "a visit must be left; `with_!` does that for you"]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit(Stay);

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
    entries: Entries,
    population: Meter,
}

/// The sum of the times at which those inside came. On a late clock it is far larger than their
/// stays, so what rounding takes from it is kept as well.
#[derive(Clone, Default)]
struct Entries {
    sum: f64,
    lost: f64,
}

impl Entries {
    /// Knuth's error-free sum.
    #[inline]
    fn add(&mut self, time: f64) {
        let sum = self.sum + time;
        let added = sum - self.sum;
        self.lost += (self.sum - (sum - added)) + (time - added);
        self.sum = sum;
    }

    fn mean_stay(&self, now: f64, inside: f64) -> f64 {
        (now.mul_add(inside, -self.sum) - self.lost).clamp(0.0, f64::INFINITY) / inside
    }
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
        state.entries.add(entered);
        Visit(env.begin_stay(self.0, entered, State::depart))
    }

    /// What it has recorded until now.
    #[must_use]
    #[track_caller]
    pub fn statistics(self, env: &Env) -> ZoneStatistics {
        env[self.0].read(env.now())
    }
}

impl Visit {
    /// Ends the visit, and records its length. `with_!` does this itself, unless it has been done
    /// inside the block.
    #[track_caller]
    pub fn leave(self, env: &mut Env) {
        self.0.end(env);
    }

    /// Makes it another process's, so that this one may end without leaving.
    #[track_caller]
    pub fn hand_to<T>(self, env: &mut Env, process: ProcessHandle<T>) {
        self.0.hand_to(env, process.id());
    }

    /// Makes it nobody's, as when it travels through a store. Any process can then leave, or take
    /// it up with `with_!` or [`hand_to`](Self::hand_to).
    #[track_caller]
    pub fn disown(self, env: &mut Env) {
        self.0.disown(env);
    }
}

impl Scoped for Visit {
    type Bound = Self;

    fn enter(self, env: &mut Env) -> Self {
        self.0.scope(env);
        self
    }
}

impl State {
    fn depart(env: &mut Env, zone: Key, entered: f64) {
        let now = env.now();
        let state = env.state_of_mut::<Self>(zone);
        state.population.advance(now, state.inside as f64);
        state.times.record(now - entered);
        state.inside -= 1;
        state.entries.add(-entered);
        if state.inside == 0 {
            // What is left is rounding, which would pile up.
            state.entries = Entries::default();
        }
    }

    fn read(&self, now: f64) -> ZoneStatistics {
        let inside = self.inside as f64;
        ZoneStatistics {
            time: self.times.clone(),
            unfinished: self.inside,
            time_so_far: (self.inside > 0).then(|| self.entries.mean_stay(now, inside)),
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
            entries: Entries::default(),
            population: Meter::new(now),
        }
    }

    fn restart(&mut self, now: f64) {
        self.times.clear();
        self.population.restart(now);
    }

    fn write(&self, now: f64, sheet: &mut Sheet) {
        let read = self.read(now);
        sheet.observations("_time", &read.time, true);
        sheet.count("_finished", read.time.count(), true);
        let unfinished = (read.unfinished, read.time_so_far);
        sheet.under_way(["_unfinished_now", "_time_so_far"], unfinished, &read.time);
        let series = self.population.series(now, self.inside as f64);
        sheet.average("_population", &read.population, series);
    }
}
