//! Frequencies, and how picoseconds map to the `Env`'s clock.

use crate::{Env, ErrorKind, InputError};

const PICOSECONDS_PER_SECOND: u64 = 1_000_000_000_000;

/// 2^53. From here on, an `f64` may be the rounding of another whole number.
pub(super) const TIME_LIMIT: f64 = 9_007_199_254_740_992.0;

pub(super) const TIME_RANGE: &str = "the clock holds picoseconds exactly only from 0 until 2^53 \
                                     (about 9,007 seconds)";

/// A `const fn` can add only to a literal.
macro_rules! rate_range {
    () => {
        "a frequency cannot be 0, or above 1,000 GHz, since a period is at least a picosecond"
    };
}
const RATE_RANGE: &str = rate_range!();

/// The rate of a clock, whose edges are the multiples of its period. The default is 1 GHz.
///
/// Times are whole picoseconds, and the period is rounded down to one. The arithmetic is exact,
/// and panics if its result does not fit a `u64`.
///
/// ```
/// use desim_runtime::ticking::Frequency;
///
/// let clock = Frequency::ghz(3);
/// assert_eq!(clock.period(), 333);
/// assert_eq!((clock.this_tick(666), clock.next_tick(666)), (666, 999));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frequency {
    /// It is 0 for a rate that is out of range.
    period: u64,
}

impl Default for Frequency {
    fn default() -> Self {
        Self::ghz(1)
    }
}

impl Frequency {
    /// So many cycles a second.
    ///
    /// A rate of 0 or above 10¹² has no period. It is an [`ErrorKind::BadArgument`] to give one to
    /// a component, a connection or a wait, and its arithmetic panics. For a rate that comes from
    /// input, use [`try_hz`](Self::try_hz).
    #[must_use]
    pub const fn hz(hertz: u64) -> Self {
        match PICOSECONDS_PER_SECOND.checked_div(hertz) {
            Some(period) => Self { period },
            None => Self { period: 0 },
        }
    }

    /// As [`hz`](Self::hz), and checks the rate now.
    ///
    /// # Errors
    /// The rate is 0, or above 10¹².
    pub fn try_hz(hertz: u64) -> Result<Self, InputError> {
        let clock = Some(Self::hz(hertz)).filter(|it| it.period > 0);
        clock.ok_or_else(|| InputError::new(format!("cannot tick at {hertz} Hz: {RATE_RANGE}")))
    }

    /// As [`hz`](Self::hz), in millions.
    #[must_use]
    pub const fn mhz(megahertz: u64) -> Self {
        Self::hz(megahertz.saturating_mul(1_000_000))
    }

    /// As [`hz`](Self::hz), in thousands of millions. For 2.5 GHz write `mhz(2500)`.
    #[must_use]
    pub const fn ghz(gigahertz: u64) -> Self {
        Self::mhz(gigahertz.saturating_mul(1000))
    }

    /// The time from one edge to the next.
    ///
    /// # Panics
    /// If the rate is [out of range](Self::hz).
    #[must_use]
    #[track_caller]
    pub const fn period(self) -> u64 {
        assert!(
            self.period > 0,
            concat!(rate_range!(), "; check it with `Frequency::try_hz`")
        );
        self.period
    }

    /// The number of the last edge at or before `time`.
    #[must_use]
    #[track_caller]
    pub const fn cycle(self, time: u64) -> u64 {
        time / self.period()
    }

    /// The [`cycle`](Self::cycle) of the present time.
    #[must_use]
    #[track_caller]
    pub fn cycle_now(self, env: &Env) -> u64 {
        self.cycle(floor(self.checked_now(env)))
    }

    /// The first edge at or after `time`.
    #[must_use]
    #[track_caller]
    pub const fn this_tick(self, time: u64) -> u64 {
        self.n_cycles_later(0, time)
    }

    /// The first edge after `time`.
    #[must_use]
    #[track_caller]
    pub const fn next_tick(self, time: u64) -> u64 {
        self.edge(self.cycle(time), 1)
    }

    /// The edge that comes `n` periods after [`this_tick`](Self::this_tick).
    #[must_use]
    #[track_caller]
    pub const fn n_cycles_later(self, n: u64, time: u64) -> u64 {
        self.edge(time.div_ceil(self.period()), n)
    }

    /// Half a period after [`this_tick`](Self::this_tick), rounded down.
    #[must_use]
    #[track_caller]
    pub const fn half_tick(self, time: u64) -> u64 {
        fitting(self.this_tick(time).checked_add(self.period / 2))
    }

    #[track_caller]
    const fn edge(self, cycle: u64, more: u64) -> u64 {
        fitting(fitting(cycle.checked_add(more)).checked_mul(self.period))
    }

    /// This, or after an error a clock with which the set-up can go on.
    #[track_caller]
    pub(super) fn or_rejected(self, env: &mut Env) -> Self {
        if self.period > 0 {
            return self;
        }
        env.reject(ErrorKind::BadArgument, RATE_RANGE);
        Self::default()
    }

    /// The present time, if both it and this rate are in range.
    #[track_caller]
    pub(super) fn checked_now(self, env: &Env) -> f64 {
        if self.period == 0 {
            env.raise(ErrorKind::BadArgument, RATE_RANGE);
        }
        checked_now(env)
    }

    /// `n_cycles_later` on the `Env`'s clock, which may stand between two picoseconds. The result
    /// is exact, or else at least [`TIME_LIMIT`].
    pub(super) fn edge_from(self, time: f64, n: u64) -> f64 {
        let whole = floor(time);
        let ceiling = whole.saturating_add(u64::from((whole as f64) < time));
        let cycle = ceiling.div_ceil(self.period).saturating_add(n);
        cycle.saturating_mul(self.period) as f64
    }

    /// `next_tick`, in the same way.
    pub(super) fn edge_after(self, time: f64) -> f64 {
        let cycle = self.cycle(floor(time)).saturating_add(1);
        cycle.saturating_mul(self.period) as f64
    }
}

#[track_caller]
const fn fitting(time: Option<u64>) -> u64 {
    time.expect("this time is too late to count in picoseconds")
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "it is meant to round down, and to saturate"
)]
fn floor(time: f64) -> u64 {
    time as u64
}

#[track_caller]
fn checked_now(env: &Env) -> f64 {
    if !(0.0..TIME_LIMIT).contains(&env.now()) {
        env.raise(ErrorKind::BadTime, TIME_RANGE);
    }
    env.now()
}

/// `env.now()` as a whole number, for the arithmetic of a [`Frequency`].
///
/// It is an error if the time is negative, has a fraction, or has reached 2^53.
#[must_use]
#[track_caller]
pub fn picoseconds(env: &Env) -> u64 {
    let now = checked_now(env);
    if now.fract() != 0.0 {
        let message = "the time is not a whole number of picoseconds; wait for an edge first";
        env.raise(ErrorKind::BadTime, message);
    }
    floor(now)
}
