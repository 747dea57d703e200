//! What every run does first and last, so that a model that has gone wrong never runs again.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::env::{Env, Turn};
use super::error::{ErrorKind, SimError, is_in_model};
use super::panic::watch_for_panics;
use super::schedule::{Id, NONE};

const REPLACED: &str = "the `Env` was replaced or moved during its own run; call `env.stop()`, and \
                        do that between two runs";

impl Env {
    /// Refuses a run inside a run, and gives the error of a broken model again.
    #[inline]
    #[track_caller]
    pub(crate) fn check_can_run(&self) -> Result<(), SimError> {
        if self.is_in_its_run() {
            let message = "a model cannot be run from inside its own run; wait with `yield_!`";
            self.raise(ErrorKind::Misuse, message);
        } else if self.turn.running {
            return Err(self.replacement_error().for_caller());
        }
        match &self.broken {
            Some(error) => self.conclude(Some(error.clone())),
            None => Ok(()),
        }
    }

    /// Does the work of a run.
    #[track_caller]
    pub(super) fn guarded(&mut self, work: impl FnOnce(&mut Self)) -> Result<(), SimError> {
        self.check_can_run()?;
        watch_for_panics();
        self.turn = Turn {
            running: true,
            home: self.address(),
            obstacles: self.turn.obstacles & Turn::OBSERVED,
            ..Turn::IDLE
        };
        if self.is_observed() {
            // What was done between runs is told before the clock moves.
            self.catch_up();
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            let error = self.explain_unwind(&*payload);
            self.broken.get_or_insert(error);
        }
        if !self.is_in_its_run() {
            self.break_as_replaced();
        } else if let Some(caught) = self.turn.raised.take() {
            self.broken.get_or_insert(caught);
        }
        (self.turn.running, self.turn.active) = (false, NONE);
        let error = self.broken.clone().or(self.turn.unhandled.take());
        self.conclude(error)
    }

    /// Does work on a node between runs. A panic names that node, and breaks the model.
    #[track_caller]
    pub(super) fn break_on_unwind<T>(
        &mut self,
        id: Id,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, SimError> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|payload| {
            let error = self.explain_unwind(&*payload).blaming(self.describe(id));
            self.broken.insert(error).clone()
        })
    }

    /// Every run ends here, so that its observers hear of its error and write out what they have.
    fn conclude(&self, mut error: Option<SimError>) -> Result<(), SimError> {
        if self.is_observed() {
            error = self.conclude_observed(error);
        }
        error.map_or(Ok(()), |it| Err(it.for_caller()))
    }

    /// Whether it is running, and is still where the run has it. The model's code is lent the
    /// whole `Env`, and so can swap it for another.
    #[inline]
    pub(super) fn is_in_its_run(&self) -> bool {
        self.turn.running && self.turn.home == self.address()
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Ends a run that should have ended already, and might otherwise never do so.
    #[inline]
    #[track_caller]
    pub(super) fn check_run_is_sound(&mut self) {
        if !self.is_in_its_run() || self.turn.raised.get_mut().is_some() {
            std::hint::cold_path();
            let error = self.turn.raised.take();
            self.unwind(error.unwrap_or(self.replacement_error()));
        }
    }

    #[cold]
    #[track_caller]
    pub(super) fn replacement_error(&self) -> SimError {
        self.error(ErrorKind::Misuse, REPLACED)
    }

    /// Whatever else has gone wrong follows from this, but it may tell where.
    #[cold]
    #[track_caller]
    fn break_as_replaced(&mut self) {
        let error = self.replacement_error();
        self.broken.take_if(|it| !is_in_model(&it.0.file));
        let report = &mut self.broken.get_or_insert(error).0;
        (report.kind, report.message) = (ErrorKind::Misuse, REPLACED.to_owned());
    }
}
