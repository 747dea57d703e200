//! The error for parameters and files that a model cannot use.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// Why a distribution, a rate table or a file was refused. It prints the same with `{}` and `{:?}`,
/// so `main` can return it.
#[derive(Clone, PartialEq, Eq)]
pub struct InputError {
    path: Option<PathBuf>,
    line: Option<u64>,
    message: String,
}

impl InputError {
    /// An error that names no file or line yet.
    pub fn new(message: impl Display) -> Self {
        Self {
            path: None,
            line: None,
            message: message.to_string(),
        }
    }

    /// Names the file at fault.
    #[must_use]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.path = Some(path.to_owned());
        self
    }

    /// Names the line at fault, counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.line = Some(line);
        self
    }

    /// The file at fault, if it was one.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, counted from 1 as an editor counts them.
    #[must_use]
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

/// Refuses with this message unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::input::InputError::new(format_args!($($message)+)));
        }
    };
}

pub(crate) use ensure;

/// A user's text as a message shows it: short, and with no control characters.
#[cfg(any(feature = "csv", feature = "distributions"))]
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}, line {line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl fmt::Debug for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for InputError {}
