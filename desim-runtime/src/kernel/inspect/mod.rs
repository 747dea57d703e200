//! Looking inside a model: its processes, and its schedule. Looking changes nothing.

pub(crate) mod agenda;
mod facts;
pub(crate) mod parts;
pub(crate) mod view;

use std::fmt;

use super::env::Env;

/// Prints the time, every live process and the schedule.
impl fmt::Display for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "time {}", self.now())?;
        for process in self.processes() {
            write!(f, "\n{process}")?;
        }
        let schedule = self.scheduled();
        f.write_str(if schedule.is_empty() {
            "\nnothing is scheduled"
        } else {
            "\nschedule"
        })?;
        schedule
            .iter()
            .try_for_each(|entry| write!(f, "\n    {entry}"))
    }
}
