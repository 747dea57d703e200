//! Delays that are too small to move the clock.
//!
//! Such a delay counts as zero, as in SimPy. One of them proves nothing: it may be a tiny draw, or
//! what a subtraction has left of a finished job. So they are an error only when they add up.

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::handle::Stamp;
use super::schedule::Round;

/// How much may be lost with no time passing, in steps of the clock's resolution.
const SLACK: f64 = 4.0;

/// The share of the time that passes which may be lost as well, and how many steps of that can be
/// saved up.
const SHARE: f64 = 1e-3;
const MOST_SAVED: f64 = 1_000.0;

#[derive(Clone, Default)]
pub(super) struct Losses {
    /// The latest instant with a loss.
    instant: Option<f64>,
    /// The first process to lose a delay then, and how much it has lost one after another.
    first: Option<Stamp>,
    lost_by_first: f64,
    /// What was due at the latest of those. Until that is over, another lies beside it.
    round: Option<Round>,
    /// About how far the clock would have moved then. The losses of a crowd lie side by side, so
    /// each counts only as its share.
    lost: f64,
    /// What could be lost at the start of that instant, beyond the slack. It may be negative.
    credit: f64,
}

impl Env {
    /// Counts a delay, if adding it to the clock would lose it.
    #[inline]
    #[track_caller]
    pub(crate) fn mind_rounding(&mut self, delay: f64) {
        if self.now() + delay == self.now()
            && delay > 0.0
            && let Err(error) = self.lose(delay)
        {
            self.reject(error.kind(), error.message());
        }
    }

    #[cold]
    #[track_caller]
    pub(super) fn lose(&mut self, delay: f64) -> Result<(), SimError> {
        let (now, loser) = (self.now(), self.process_at(self.turn.active));
        let loser = loser.map(|_| self.nodes[self.turn.active].stamp);
        let step = now.abs() - now.abs().next_down();
        let it = &mut self.losses;
        if it.instant != Some(now) {
            let earned = (now - it.instant.unwrap_or(self.start)) * SHARE;
            it.credit = (it.credit - it.lost + earned).min(MOST_SAVED * step);
            (it.instant, it.lost) = (Some(now), 0.0);
            (it.first, it.lost_by_first, it.round) = (loser, 0.0, None);
        }
        it.lost += delay / (1 + self.schedule.due_now()) as f64;
        if it.first == loser && it.round.is_none_or(|it| self.schedule.has_finished(it)) {
            it.lost_by_first += delay;
            it.round = Some(self.schedule.round());
        }
        // Whole numbers are promised to be exact, so none may be lost.
        if delay.fract() != 0.0 && it.lost_by_first.max(it.lost - it.credit) <= SLACK * step {
            return Ok(());
        }
        let message = format!(
            "the clock is too coarse for this model: the delay {delay:?} is lost in rounding, as \
             the clock now moves in steps of {step:?}; count time from nearer to 0"
        );
        Err(self.error(ErrorKind::BadTime, message))
    }

    /// Whether a delay has been lost in this instant.
    pub(super) fn has_lost_a_delay(&self) -> bool {
        self.losses.instant == Some(self.now())
    }
}
