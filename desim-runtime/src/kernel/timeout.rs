//! Waiting for time to pass.

use std::fmt;

use super::deadlock::{Judge, Outlook};
use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::schedule::{Class, Id};
use super::wait::{Armed, Begun, Wait, Waiter};

/// A wait of `delay`, which starts when it is yielded. For one that starts at once, or that
/// several processes share, see [`Env::timer`].
///
/// A delay of zero lets everything that is already due go first. An infinite delay never ends: it
/// is not scheduled and does not move the clock, but it can be interrupted or lose a race. A
/// negative or NaN delay is an error. One that is too small to move the clock counts as zero, until
/// such delays add up, which is an error too.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn kettle(env: &mut Env) -> f64 {
///     yield_!(until(7.0));
///     yield_!(timeout(0.5));
///     env.now()
/// }
///
/// let mut env = Env::new();
/// let kettle = env.process(kettle());
/// assert_eq!(env.run_until(kettle)?, 7.5);
/// # Ok::<(), SimError>(())
/// ```
#[inline]
pub fn timeout(delay: f64) -> Timeout {
    Timeout(delay)
}

/// A wait until the clock reads exactly `time`. Infinity never comes, and the past is an error.
#[inline]
pub fn until(time: f64) -> Deadline {
    Deadline(time)
}

/// The wait made by [`timeout`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Timeout(f64);

/// The wait made by [`until`].
#[must_use = "a wait does nothing until it is given to `yield_!`"]
#[derive(Clone, Debug)]
pub struct Deadline(f64);

/// A wait for nothing but its waiter's [wake-up](crate::extend::Kernel::wake_at). Withdrawing it
/// tells an interrupt how long there was to go.
#[derive(Clone)]
pub struct Sleeping;

impl Wait for Timeout {
    type Armed = Sleeping;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Sleeping {
        env.sleep(waiter, self.0);
        Sleeping
    }

    #[inline]
    fn begin(self, env: &mut Env, waiter: Waiter) -> Begun<Sleeping, ()> {
        if env.sleep_or_skip(waiter, self.0) {
            Begun::Over(())
        } else {
            Begun::Armed(Sleeping)
        }
    }

    #[inline]
    fn as_loser(&self, env: &Env) -> Option<Option<()>> {
        env.schedule.instant_after(self.0).map(|_| None)
    }
}

impl Wait for Deadline {
    type Armed = Sleeping;

    #[inline]
    fn arm(self, env: &mut Env, waiter: Waiter) -> Sleeping {
        let time = env.checked_time(self.0);
        env.schedule_if_finite(waiter.0, time);
        Sleeping
    }
}

impl Armed for Sleeping {
    type Output = ();
    type Partial = Option<()>;

    #[inline]
    fn output(self, _: &mut Env, _: Waiter) {}

    #[inline]
    fn partial(self, env: &mut Env, waiter: Waiter) -> Option<()> {
        env.is_met(waiter).then_some(())
    }

    #[inline]
    fn withdraw(self, env: &mut Env, waiter: Waiter) {
        let left = match env.schedule.cancel(waiter.0) {
            Some(time) => time - env.now(),
            None if env.is_met(waiter) => 0.0,
            None => f64::INFINITY,
        };
        env.set_remaining(left);
    }

    fn describe(&self, env: &Env, waiter: Waiter, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match env.schedule.time_of(waiter.0) {
            Some(time) => write!(f, "time {time}"),
            None if env.is_met(waiter) => f.write_str("a time that has come"),
            None if env.is_passive(waiter) => f.write_str("an activation"),
            None => f.write_str("a time that never comes"),
        }
    }

    fn outlook(&self, env: &Env, waiter: Waiter, _: Judge<'_>) -> Outlook {
        if env.schedule.time_of(waiter.0).is_some() || env.is_met(waiter) {
            Outlook::Open
        } else {
            Outlook::Never
        }
    }
}

impl Env {
    #[inline(never)]
    #[track_caller]
    fn sleep(&mut self, waiter: Waiter, delay: f64) {
        let instant = self.schedule.instant_after(delay);
        if !instant.is_some_and(|it| self.schedule.insert_later(waiter.0, it)) {
            self.sleep_with_care(waiter, delay);
        }
    }

    /// Says whether the delay is over already, since nothing else was due before its end.
    // A copy at each yield is quicker to run, and slower to compile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn sleep_or_skip(&mut self, waiter: Waiter, delay: f64) -> bool {
        if let Some(instant) = self.schedule.instant_after(delay) {
            if self.turn.obstacles == 0 && self.schedule.skip_ahead(instant) {
                return true;
            }
            if self.schedule.insert_later(waiter.0, instant) {
                return false;
            }
        }
        self.sleep_with_care(waiter, delay);
        false
    }

    /// For a delay that may be zero, infinite or wrong.
    #[inline(never)]
    #[track_caller]
    fn sleep_with_care(&mut self, waiter: Waiter, delay: f64) {
        let time = self.time_after(delay);
        self.schedule_if_finite(waiter.0, time);
    }

    /// The time after a delay, which is checked.
    #[inline]
    #[track_caller]
    pub(super) fn time_after(&mut self, delay: f64) -> f64 {
        match self.try_time_after(delay) {
            Ok(time) => time,
            Err(error) => self.refuse_time(&error),
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn try_time_after(&mut self, delay: f64) -> Result<f64, SimError> {
        let time = self.now() + delay;
        if time > self.now() && time < f64::INFINITY || delay == 0.0 || delay == f64::INFINITY {
            Ok(time)
        } else if time == self.now() && delay > 0.0 {
            self.lose(delay).map(|()| time)
        } else {
            Err(self.delay_error(delay))
        }
    }

    #[cold]
    #[track_caller]
    fn delay_error(&self, delay: f64) -> SimError {
        let message = if delay.is_nan() {
            "the delay is NaN".to_owned()
        } else if delay > 0.0 {
            format!("the delay {delay:?} takes the clock past the largest `f64`")
        } else {
            let advice = match self.rounding_advice(-delay) {
                // Nobody writes so many digits.
                "" if delay.to_string().len() > 12 => {
                    "; if it is a random draw, write `.max(0.0)` or truncate its distribution"
                }
                advice => advice,
            };
            format!("the delay {delay:?} is negative{advice}")
        };
        self.error(ErrorKind::BadTime, message)
    }

    #[inline]
    #[track_caller]
    pub(super) fn checked_time(&mut self, time: f64) -> f64 {
        if time >= self.now() {
            return time;
        }
        self.refuse_time(&self.time_error(time))
    }

    /// Gives a time with which the set-up can go on.
    #[cold]
    #[track_caller]
    fn refuse_time(&mut self, error: &SimError) -> f64 {
        self.reject(error.kind(), error.message());
        f64::INFINITY
    }

    #[cold]
    #[track_caller]
    pub(super) fn time_error(&self, time: f64) -> SimError {
        let message = if time.is_nan() {
            "the time is NaN".to_owned()
        } else {
            let advice = self.rounding_advice(self.now() - time);
            format!("the time {time:?} is in the past{advice}")
        };
        self.error(ErrorKind::BadTime, message)
    }

    fn rounding_advice(&self, shortfall: f64) -> &'static str {
        if shortfall > self.now().abs() * 1e-9 {
            return "";
        }
        ", by what looks like a rounding error; write `delay.max(0.0)` or \
         `until(time.max(env.now()))`, or count time in whole numbers"
    }

    #[inline]
    fn schedule_if_finite(&mut self, id: Id, time: f64) {
        if time < f64::INFINITY {
            self.schedule.insert(id, time, Class::Normal);
        }
    }
}
