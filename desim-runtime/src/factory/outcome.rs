//! What became of the jobs.

use std::fmt;
use std::sync::Arc;

/// How a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    /// It came to the end of its route.
    Done,
    /// It is held, since it arrived after its move-in window.
    LateIn,
    /// It is held, since it moved out after its move-out window.
    LateOut,
    /// It is held, since the equipment selector refused all equipment.
    Denied,
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Done => "done",
            Self::LateIn => "held (late to move in)",
            Self::LateOut => "held (late to move out)",
            Self::Denied => "held (denied)",
        })
    }
}

/// The record of a job that is done or held.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its name.
    pub job: String,
    /// Its place in the order of release, from 1.
    pub number: u64,
    /// How it ended.
    pub fate: Fate,
    /// When it entered the plant.
    pub released: f64,
    /// When it was done or held.
    pub ended: f64,
    /// Each step that it came to.
    pub steps: Vec<StepOutcome>,
}

/// The record of one step. It has no equipment and no later times if the job was held on arrival
/// or forced on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepOutcome {
    /// The name of its operation.
    pub operation: Arc<str>,
    /// The name of the equipment that did it.
    pub equipment: Option<Arc<str>>,
    /// When the job first arrived.
    pub arrived: f64,
    /// When it took a port.
    pub moved_in: Option<f64>,
    /// When its first portion started.
    pub started: Option<f64>,
    /// When its last portion ended.
    pub ended: Option<f64>,
    /// When it left its port.
    pub moved_out: Option<f64>,
    /// How long it stayed in the queue after its move-in window had closed.
    pub overrun: f64,
}

/// How many jobs there have been since the start, whatever the warm-up. Always,
/// `released == done + held + in_progress`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Those that have entered the plant.
    pub released: u64,
    /// Those that have come to the end of their routes.
    pub done: u64,
    /// Those that have stopped for good.
    pub held: u64,
    /// Those that are travelling, pending, queued or on board.
    pub in_progress: u64,
}
