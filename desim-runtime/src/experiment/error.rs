//! Why a study did not run, or did not finish.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use super::wording::{brief, list};

/// The kinds of [`StudyError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StudyErrorKind {
    /// An option, a name or a value is wrong. Nothing was run or written.
    BadInput,
    /// The folder is in use or holds something else, or its shards do not make up the study.
    Conflict,
    /// The system refused a file or a thread. The same command resumes.
    Io,
    /// The replication that was rerun alone failed.
    Failed,
}

/// Why a study did not run or finish. It prints the same with `{}` and `{:?}`.
///
/// A replication that fails is no error of the study: see [`Results::failures`](super::Results).
#[derive(Clone)]
pub struct StudyError {
    kind: StudyErrorKind,
    message: String,
}

pub(super) type Result<T, E = StudyError> = std::result::Result<T, E>;

impl StudyError {
    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> StudyErrorKind {
        self.kind
    }

    pub(super) fn new(kind: StudyErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }
}

pub(super) fn bad_input(message: impl Display) -> StudyError {
    StudyError::new(StudyErrorKind::BadInput, message)
}

pub(super) fn conflict(message: impl Display) -> StudyError {
    StudyError::new(StudyErrorKind::Conflict, message)
}

pub(super) fn cannot_read(path: &Path) -> impl Fn(io::Error) -> StudyError {
    move |why| {
        let message = format!("cannot read {}: {why}", path.display());
        StudyError::new(StudyErrorKind::Io, message)
    }
}

pub(super) fn cannot_write(path: &Path) -> impl Fn(io::Error) -> StudyError {
    move |why| {
        let path = path.display();
        let message = format!("cannot write {path}: {why}\nOnce it can, the same command resumes.");
        StudyError::new(StudyErrorKind::Io, message)
    }
}

/// Refuses a name that is none of the `known` ones, and offers the nearest or else the first few.
pub(super) fn check_name(what: &str, name: &str, known: &[&str]) -> Result<usize, String> {
    known.iter().position(|&it| it == name).ok_or_else(|| {
        // A comparison costs the product of the lengths.
        let name = brief(name);
        let lower = name.to_lowercase();
        let likeness = |it: String| (strsim::normalized_damerau_levenshtein(&lower, &it), it);
        let all = known.iter().map(|it| likeness(brief(it)));
        let advice = match (all.max_by(|a, b| a.0.total_cmp(&b.0)), list(known)) {
            (Some((likeness, near)), _) if likeness > 0.7 => format!("did you mean `{near}`?"),
            (_, Some(names)) => format!("there are: {names}"),
            (_, None) => "the model has none".to_owned(),
        };
        format!("there is no {what} `{name}`; {advice}")
    })
}

impl Display for StudyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for StudyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for StudyError {}
