//! How large a plant may be. Each limit stands where a slip would use up all memory or all time.

use std::fmt::Display;

use crate::{Env, ErrorKind};

pub(super) const MOST_CHANNELS: usize = 1_000_000;

/// Of the jobs in progress, and of the portions inside one pipeline.
pub(super) const MOST_AT_ONCE: usize = 2_000_000;

/// Of a source, a calendar or a drain, before its end. They would take many hours.
const MOST_ROUNDS: f64 = 1e11;

/// Only shorter intervals are refused, since a far end may just stand for none.
const SHORT_INTERVAL: f64 = 1e-6;

/// How many rounds show the pace.
const SAMPLE: u64 = 1 << 16;

/// Counts the rounds of something that repeats. Its intervals may be random, so only a run can tell
/// that they are too short.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    start: f64,
    end: f64,
    rounds: u64,
}

impl Pace {
    /// With no end, the next unit of time stands for the run.
    pub(super) fn new(start: f64, end: f64) -> Self {
        Self {
            start,
            end: if end.is_finite() { end } else { start + 1.0 },
            rounds: 0,
        }
    }

    pub(super) fn count<T: Display>(&mut self, env: &Env, what: impl FnOnce() -> T) {
        self.rounds += 1;
        if !self.rounds.is_multiple_of(SAMPLE) {
            return;
        }
        let interval = (env.now() - self.start) / self.rounds as f64;
        if interval < SHORT_INTERVAL && self.end - self.start > interval * MOST_ROUNDS {
            let message = format!(
                "{} repeats every {interval:.1e} on average, so it would take over {MOST_ROUNDS:e} \
                 rounds to reach the time {}",
                what(),
                self.end
            );
            env.raise(ErrorKind::BadTime, message);
        }
    }
}
