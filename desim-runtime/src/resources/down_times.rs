//! Calendars of breakdowns and maintenance.

use std::fmt;
use std::sync::Arc;

use super::shifts::{TOO_COARSE, check_period, first_after};
use crate::input::InputError;
use crate::input::error::ensure;
use crate::kernel::env::Env;
use crate::kernel::error::ErrorKind;
use crate::kernel::sampling::Stream;
use crate::random::{DefaultRng, Sampler};

/// When a [resource](crate::Resource::with_down_times) is down: in listed windows, or at random.
/// Each of its units follows them by itself, unless they are [`all_at_once`](Self::all_at_once).
///
/// ```
/// use desim_runtime::prelude::*;
/// use desim_runtime::rand_distr::Exp;
///
/// let cleaning = DownTimes::listed([(22.0, 23.5)])?.repeating(24.0)?;
/// let wear = DownTimes::random(Exp::new(0.01), Exp::new(0.5)).by_busy_time();
///
/// let mut env = Env::new();
/// let lathe = Resource::new(&mut env, 1).with_down_times(&mut env, cleaning);
/// lathe.with_down_times(&mut env, wear);
/// env.run_until(48.0).unwrap();
/// assert_eq!(lathe.statistics(&env).down_time, 3.0);
/// # Ok::<(), InputError>(())
/// ```
#[derive(Clone)]
pub struct DownTimes {
    source: Source,
    is_by_busy_time: bool,
    is_all_at_once: bool,
    stream: Option<Stream>,
}

type Draw = dyn Fn(&mut DefaultRng) -> Result<[f64; 2], String> + Send + Sync;

#[derive(Clone)]
enum Source {
    Listed {
        windows: Arc<[(f64, f64)]>,
        period: Option<f64>,
        /// The end of the last window that was given out.
        passed: f64,
    },
    /// Gives a time up and a time down.
    Random(Arc<Draw>),
}

impl DownTimes {
    /// From pairs of a start and an end, which may be infinite.
    ///
    /// # Errors
    /// A window is empty, or does not follow the one before it.
    pub fn listed(windows: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, InputError> {
        let windows: Arc<[_]> = windows.into_iter().collect();
        let mut last = f64::NEG_INFINITY;
        for &(from, to) in windows.iter() {
            ensure!(
                from.is_finite() && from < to,
                "a down time cannot last from {from} to {to}"
            );
            ensure!(
                from >= last,
                "down times must be in order, but the one from {from} follows one until {last}"
            );
            last = to;
        }
        Ok(Self::of(Source::Listed {
            windows,
            period: None,
            passed: f64::NEG_INFINITY,
        }))
    }

    /// Stays up for a draw from `up`, then down for a draw from `down`, and so on. Each is
    /// anything that [`Env::sample`] takes.
    pub fn random<Up, Down>(
        up: impl Sampler<f64, Up> + Clone + Send + Sync + 'static,
        down: impl Sampler<f64, Down> + Clone + Send + Sync + 'static,
    ) -> Self {
        let draw = move |rng: &mut DefaultRng| Ok([up.clone().draw(rng)?, down.clone().draw(rng)?]);
        Self::of(Source::Random(Arc::new(draw)))
    }

    fn of(source: Source) -> Self {
        Self {
            source,
            is_by_busy_time: false,
            is_all_at_once: false,
            stream: None,
        }
    }

    /// Repeats listed windows every `period`, for ever. The last may reach into the next round,
    /// and then covers the start of the first round too.
    ///
    /// # Errors
    /// The period is not above zero, a window starts outside it or meets the next round's, or the
    /// down times are random.
    pub fn repeating(mut self, period: f64) -> Result<Self, InputError> {
        let Source::Listed {
            windows,
            period: place,
            ..
        } = &mut self.source
        else {
            return Err(InputError::new("random down times go on by themselves"));
        };
        let starts = windows.iter().map(|it| it.0);
        *place = Some(check_period("down time", period, starts)?);
        if let (Some(&(first, _)), Some(&(_, end))) = (windows.first(), windows.last()) {
            ensure!(
                end <= first + period,
                "the down time until {end} overlaps the next round's, from {}",
                first + period
            );
        }
        Ok(self)
    }

    /// Makes each start a reading of the time for which the unit has been in use, not of the
    /// clock. The time down still passes by the clock.
    #[must_use]
    pub fn by_busy_time(mut self) -> Self {
        self.is_by_busy_time = true;
        self
    }

    /// Has all of a resource's units go down together, as in a power cut. Its busy time is then
    /// the time for which any of them is in use.
    #[must_use]
    pub fn all_at_once(mut self) -> Self {
        self.is_all_at_once = true;
        self
    }

    /// Draws from this stream, not from the default one.
    #[must_use]
    pub fn stream(mut self, stream: Stream) -> Self {
        self.stream = Some(stream);
        self
    }

    /// Whether it goes [by busy time](Self::by_busy_time).
    #[must_use]
    pub fn is_by_busy_time(&self) -> bool {
        self.is_by_busy_time
    }

    /// Whether it is random or repeats.
    #[must_use]
    pub fn is_endless(&self) -> bool {
        !matches!(self.source, Source::Listed { period: None, .. })
    }

    /// The start and end of the next window, for something of your own that goes down. Call it at
    /// first and as each window ends, with the time or the busy time as `clock`.
    ///
    /// A listed window that is under way has a start before `clock`.
    #[track_caller]
    pub fn next_window(&mut self, env: &mut Env, clock: f64) -> Option<(f64, f64)> {
        let window = self.advance(env, clock);
        window.unwrap_or_else(|why| {
            env.reject(ErrorKind::BadArgument, format!("bad down times: {why}"));
            None
        })
    }

    /// As `next_window`, and leaves a complaint to the caller.
    pub(super) fn advance(
        &mut self,
        env: &mut Env,
        clock: f64,
    ) -> Result<Option<(f64, f64)>, String> {
        match &mut self.source {
            Source::Listed {
                windows,
                period,
                passed,
            } => loop {
                // Busy time stands still in a window, so it does not tell which ones are over.
                let after = passed.max(if self.is_by_busy_time { 0.0 } else { clock });
                let Some((base, index)) = first_after(windows, *period, after, |it| it.1) else {
                    if period.is_some() && !windows.is_empty() {
                        env.reject(ErrorKind::BadTime, TOO_COARSE);
                    }
                    return Ok(None);
                };
                let (from, to) = (base + windows[index].0, base + windows[index].1);
                *passed = to;
                if !self.is_by_busy_time || from >= 0.0 {
                    return Ok(Some((from, to)));
                }
            },
            Source::Random(draw) => {
                let [up, down] = match self.stream {
                    Some(stream) => draw(stream.rng(env))?,
                    None => draw(env.rng())?,
                };
                if !(up >= 0.0 && down >= 0.0) {
                    return Err(format!("it cannot be up for {up} and then down for {down}"));
                }
                env.mind_rounding(up);
                env.mind_rounding(down);
                Ok(up.is_finite().then_some((clock + up, clock + up + down)))
            }
        }
    }

    /// Whether the units that follow it can be down at different times.
    pub(super) fn go_by_unit(&self) -> bool {
        !self.is_all_at_once && (self.is_by_busy_time || matches!(self.source, Source::Random(_)))
    }

    /// The stream that must last as long as it is followed.
    pub(super) fn own_stream(&self) -> Option<Stream> {
        self.stream
    }
}

impl fmt::Debug for DownTimes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DownTimes");
        if let Source::Listed {
            windows, period, ..
        } = &self.source
        {
            fields.field("windows", windows).field("period", period);
        }
        fields.field("is_by_busy_time", &self.is_by_busy_time);
        (fields.field("is_all_at_once", &self.is_all_at_once)).finish_non_exhaustive()
    }
}
