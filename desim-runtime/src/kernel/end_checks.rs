//! What layers check when a run has nothing left to do.

use std::fmt::Display;

use super::env::Env;
use super::error::{ErrorKind, SimError};
use super::handle::Handle;

type Check = fn(&Env) -> Option<SimError>;

#[derive(Clone, Default)]
struct EndChecks(Vec<Check>);

impl Env {
    pub(crate) fn check_at_end(&mut self, check: fn(&Self) -> Option<SimError>) {
        self.singleton_mut::<EndChecks>().0.push(check);
    }

    #[track_caller]
    pub(crate) fn error_about(
        &self,
        handle: impl Handle,
        kind: ErrorKind,
        message: impl Display,
    ) -> SimError {
        self.expect_live(handle.key());
        let (.., site) = self.naming(handle.key());
        self.error_at(site, kind, message)
    }

    pub(super) fn run_end_checks(&self) -> Option<SimError> {
        let checks = self.singleton::<EndChecks>();
        let checks = checks.filter(|_| !self.is_halted() && self.is_dry())?;
        checks.0.iter().find_map(|check| check(self))
    }
}
