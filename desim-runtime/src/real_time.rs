//! Running a model in step with the wall clock.

use std::time::{Duration, Instant};

use crate::kernel::env::Env;
use crate::kernel::error::{ErrorKind, SimError};
use crate::kernel::run::{Driver, Until};

/// Paces an [`Env`], so that each unit of simulated time takes `factor` seconds.
///
/// The wall clock is read from the first step on. The order of events is the same as at full
/// speed.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// let mut env = Env::new();
/// RealTime::new(0.001).strict(false).run_until(&mut env, 5.0)?;
/// assert_eq!(env.now(), 5.0);
/// # Ok::<(), SimError>(())
/// ```
#[derive(Clone, Debug)]
pub struct RealTime {
    factor: f64,
    is_strict: bool,
    /// A wall-clock time, and the simulated time that goes with it.
    origin: Option<(Instant, f64)>,
}

impl RealTime {
    /// A strict pace of `factor` seconds to a unit.
    #[must_use]
    pub fn new(factor: f64) -> Self {
        Self {
            factor,
            is_strict: true,
            origin: None,
        }
    }

    /// Whether it is an error to fall more than one unit behind, as it is by default.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// The seconds that a unit takes.
    #[must_use]
    pub fn factor(&self) -> f64 {
        self.factor
    }

    /// Whether it is [strict](Self::strict).
    #[must_use]
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// Forgets any lag, as after a pause: the next step starts the wall clock afresh.
    pub fn sync(&mut self) {
        self.origin = None;
    }

    /// Sleeps until the next entry is due and processes it. Says whether there was one.
    ///
    /// # Errors
    /// As [`Env::step`], or [`ErrorKind::TooSlow`], before the entry is processed.
    #[track_caller]
    pub fn step(&mut self, env: &mut Env) -> Result<bool, SimError> {
        env.check_can_run()?;
        if let Some(time) = env.peek() {
            self.sleep_until(env, time)?;
        }
        env.step()
    }

    /// As [`Env::run`], at this pace.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    #[track_caller]
    pub fn run(&mut self, env: &mut Env) -> Result<(), SimError> {
        env.check_can_run()?;
        self.run_while(env, |env| !env.has_run_dry())?;
        env.end_steps()
    }

    /// As [`Env::run_until`], at this pace.
    ///
    /// # Errors
    /// As [`step`](Self::step). Also a time in the past, or an event that fails or never happens.
    #[track_caller]
    pub fn run_until<U: Until>(&mut self, env: &mut Env, until: U) -> Result<U::Output, SimError> {
        until.run(env, self)
    }

    /// Steps while `goes_on` and there are entries. Says `false` if the run ended early.
    #[track_caller]
    fn run_while(
        &mut self,
        env: &mut Env,
        goes_on: impl Fn(&mut Env) -> bool,
    ) -> Result<bool, SimError> {
        while goes_on(env) && self.step(env)? {
            if env.is_halted() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[track_caller]
    fn sleep_until(&mut self, env: &Env, time: f64) -> Result<(), SimError> {
        let (start, start_time) = *self.origin.get_or_insert((Instant::now(), env.now()));
        let lead = (time - start_time) * self.factor - start.elapsed().as_secs_f64();
        let sleep = Duration::try_from_secs_f64(lead.max(0.0)).ok();
        let Some(sleep) = sleep.filter(|_| self.factor > 0.0 && self.factor.is_finite()) else {
            let message = format!("cannot pace time {time} at {} seconds a unit", self.factor);
            return Err(env.error(ErrorKind::BadArgument, message).for_caller());
        };
        if self.is_strict && -lead > self.factor {
            let message = format!("the run is {:.3} s behind the wall clock", -lead);
            return Err(env.error(ErrorKind::TooSlow, message).for_caller());
        }
        std::thread::sleep(sleep);
        Ok(())
    }
}

impl Driver for RealTime {
    fn drive(&mut self, env: &mut Env, end: f64) -> Result<(), SimError> {
        if end == f64::INFINITY {
            return self.run(env);
        }
        if !self.run_while(env, |env| env.peek().is_some_and(|next| next < end))? {
            return env.end_steps();
        }
        self.sleep_until(env, end)?;
        env.run_until(end)
    }
}
