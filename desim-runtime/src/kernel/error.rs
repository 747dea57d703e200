//! Errors, which say when, in which process and at which line a model went wrong.

use std::fmt::{self, Display};
use std::panic::{Location, resume_unwind};
use std::path::Path;
use std::sync::Arc;

use super::env::Env;
use super::failure::Failure;
use super::process::ProcessId;
use super::schedule::{Id, NONE};
use super::unread::Unread;
use crate::input::InputError;
use crate::machine::Site;
use crate::stats::Number;

/// What went wrong.
///
/// A mistake or a panic that the model makes *breaks* it: every later run, step or fork gives the
/// same error, and the model can only be read. It is unharmed by `Unhandled`, `Deadlock`,
/// `Starved`, `Unreached`, `Stranded`, `Unforkable`, `TooSlow` and `Observer`, and by the refusal
/// of an argument that a call returns, as `run_until` does for a time in the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A negative or NaN delay, a time in the past, or delays that the clock cannot hold.
    BadTime,
    /// An argument that can never work, such as a request for zero units.
    BadArgument,
    /// A handle to something that has been reclaimed.
    StaleHandle,
    /// A handle from an unrelated `Env`.
    ForeignHandle,
    /// An event was triggered twice.
    AlreadyTriggered,
    /// A release of something that is not held.
    NotHeld,
    /// A process ended without releasing an explicit request, or without leaving a zone.
    ForgottenHold,
    /// A call that cannot be made here or now, such as interrupting a process that has ended.
    Misuse,
    /// A process or event failed, and nobody was waiting for it.
    Unhandled,
    /// The model's own code panicked.
    Panic,
    /// The run ended before the event that it was to run until.
    Unreached,
    /// Processes wait for each other's holds or ends, and nothing else can free them.
    Deadlock,
    /// Only shifts and down times are left, and they never get a waiter anywhere.
    Starved,
    /// The model took too many steps without the clock moving.
    Spinning,
    /// The run ended with messages in ports, which nothing is left to move.
    Stranded,
    /// Part of the model cannot be copied.
    Unforkable,
    /// A strict real-time run fell behind.
    TooSlow,
    /// An observer panicked or returned an error, as a log does when the disk is full.
    Observer,
}

/// Why a run ended early. It prints the same with `{}` and `{:?}`, so `main` can return it.
///
/// If a run's error is dropped with nothing of it read, it is printed on standard error.
///
/// ```
/// use desim_runtime::prelude::*;
///
/// #[process]
/// fn clerk(env: &mut Env) {
///     yield_!(timeout(-1.0));
/// }
///
/// let mut env = Env::new();
/// env.process(clerk());
/// let error = env.run().unwrap_err();
/// assert_eq!((error.kind(), error.process()), (ErrorKind::BadTime, Some("clerk#0")));
/// ```
#[derive(Clone)]
pub struct SimError(pub(super) Box<Report>);

#[derive(Clone)]
pub(super) struct Report {
    pub(super) kind: ErrorKind,
    pub(super) time: f64,
    pub(super) process: Option<String>,
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) message: String,
    pub(super) failure: Option<Failure>,
    pub(super) processes: Vec<ProcessId>,
    /// Its clones share it.
    unread: Option<Arc<Unread>>,
}

impl SimError {
    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.read().kind
    }

    /// The simulated time. It is NaN if this was made from an [`InputError`].
    #[must_use]
    pub fn time(&self) -> f64 {
        self.read().time
    }

    /// The name of the process at fault, or else of the callback, component or store, if any.
    #[must_use]
    pub fn process(&self) -> Option<&str> {
        self.read().process.as_deref()
    }

    /// The model's source file and line.
    #[must_use]
    pub fn location(&self) -> (&str, u32) {
        (&self.read().file, self.read().line)
    }

    /// What it says, without the time, the process and the line.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.read().message
    }

    /// The failure behind an [`ErrorKind::Unhandled`].
    #[must_use]
    pub fn failure(&self) -> Option<&Failure> {
        self.read().failure.as_ref()
    }

    /// The processes of an [`ErrorKind::Deadlock`], with the cycle first, or those that were still
    /// [spinning](ErrorKind::Spinning).
    #[must_use]
    pub fn processes(&self) -> &[ProcessId] {
        &self.read().processes
    }

    fn read(&self) -> &Report {
        if let Some(unread) = &self.0.unread {
            unread.clear();
        }
        &self.0
    }

    /// Makes it one that a run returns, and that its caller must read.
    pub(crate) fn for_caller(mut self) -> Self {
        self.0.unread = Some(Arc::new(Unread::new(self.to_string())));
        self
    }

    pub(super) fn blaming(mut self, culprit: String) -> Self {
        self.0.process = Some(culprit);
        self
    }

    pub(super) fn followed_by(mut self, second: &Self) -> Self {
        self.0.message = format!("{}\nalso, {second}", self.0.message);
        self
    }
}

/// Whether a source file is not this library's, whose lines would tell a modeller nothing.
pub(super) fn is_in_model(file: &str) -> bool {
    let library = Path::new(file!()).ancestors().nth(2);
    library.is_some_and(|library| !Path::new(file).starts_with(library))
}

impl Display for SimError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.read();
        if report.time.is_nan() {
            return write!(f, "{}:{}: {}", report.file, report.line, report.message);
        }
        write!(f, "at time {}", Number(report.time))?;
        if let Some(process) = &report.process {
            write!(f, ", in {process}")?;
        }
        write!(f, " ({}:{}): {}", report.file, report.line, report.message)
    }
}

impl fmt::Debug for SimError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for SimError {}

/// Lets a `main` that returns a `SimError` use `?` on its distributions and files.
impl From<InputError> for SimError {
    #[track_caller]
    fn from(error: InputError) -> Self {
        let site = Location::caller();
        Self(Box::new(Report {
            kind: ErrorKind::BadArgument,
            time: f64::NAN,
            process: None,
            file: site.file().to_owned(),
            line: site.line(),
            message: error.to_string(),
            failure: None,
            processes: Vec::new(),
            unread: None,
        }))
    }
}

impl Env {
    #[cold]
    #[track_caller]
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Display) -> SimError {
        self.error_at(Location::caller(), kind, message)
    }

    pub(super) fn error_at(&self, site: Site, kind: ErrorKind, message: impl Display) -> SimError {
        let active = self.turn.active;
        SimError(Box::new(Report {
            kind,
            time: self.now(),
            process: (active != NONE).then(|| self.describe(active)),
            file: site.file().to_owned(),
            line: site.line(),
            message: message.to_string(),
            failure: None,
            processes: Vec::new(),
            unread: None,
        }))
    }

    /// An error about several live processes, which is placed where the first of them waits.
    #[track_caller]
    pub(super) fn error_among(
        &self,
        processes: &[Id],
        kind: ErrorKind,
        message: impl Display,
    ) -> SimError {
        let mut error = self.error(kind, message);
        error.0.processes = processes.iter().map(|&id| self.view(id).id()).collect();
        if let Some(first) = processes.first().map(|&id| self.view(id))
            && let Some((file, line)) = first.location()
        {
            (error.0.process, error.0.file, error.0.line) =
                (Some(first.name()), file.to_owned(), line);
        }
        error
    }

    #[cold]
    #[track_caller]
    pub(crate) fn reject(&mut self, kind: ErrorKind, message: impl Display) {
        if self.turn.running {
            self.raise(kind, message);
        }
        let error = self.error(kind, message);
        self.broken.get_or_insert(error);
    }

    #[cold]
    #[track_caller]
    pub(crate) fn raise(&self, kind: ErrorKind, message: impl Display) -> ! {
        self.unwind(self.error(kind, message))
    }

    #[cold]
    #[track_caller]
    pub(super) fn unwind(&self, error: SimError) -> ! {
        // Unwinding stops the model's code on the spot, and unlike a panic it prints nothing.
        if self.is_in_its_run() && cfg!(panic = "unwind") {
            // What goes wrong in an observer does the model no harm.
            if !self.observers.is_busy() {
                self.turn.raised.set(Some(error.clone()));
            }
            resume_unwind(Box::new(error));
        }
        panic!("{error}")
    }
}
