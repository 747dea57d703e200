//! Where a log goes.
//!
//! Nothing is buffered. A model that hangs and is killed, or that aborts, runs no more code of
//! ours, and the last records are the ones that explain it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

pub(super) enum Output {
    /// The error of a file that could not be created waits for the first write.
    File(PathBuf, io::Result<File>),
    Writer(Box<dyn Write + Send>),
}

impl Output {
    pub(super) fn create(path: &Path) -> Self {
        Self::File(path.to_owned(), File::create(path))
    }

    pub(super) fn write(&mut self, text: &str) -> io::Result<()> {
        self.with(|out| out.write_all(text.as_bytes()))
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.with(|out| out.flush())
    }

    /// Whether it can [`step_back`](Self::step_back), as a pipe or a device cannot.
    pub(super) fn is_plain_file(&self) -> bool {
        matches!(self, Self::File(_, Ok(file)) if file.metadata().is_ok_and(|it| it.is_file()))
    }

    /// Has the next write replace the last few bytes of a plain file.
    pub(super) fn step_back(&mut self, bytes: i64) -> io::Result<()> {
        match self {
            Self::File(path, Ok(file)) => {
                (file.seek_relative(-bytes)).map_err(|why| cannot_write(path, &why))
            }
            _ => Ok(()),
        }
    }

    fn with(&mut self, work: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::File(path, Ok(file)) => work(file).map_err(|why| cannot_write(path, &why)),
            Self::File(path, Err(why)) => Err(cannot_write(path, why)),
            Self::Writer(writer) => work(writer),
        }
    }
}

fn cannot_write(path: &Path, why: &io::Error) -> io::Error {
    let message = format!("cannot write {}: {why}", path.display());
    io::Error::new(why.kind(), message)
}

/// Gives a log the constructors and the filter that all three have. It needs a field `filter`, and
/// a function `new` that takes an `Output`.
macro_rules! log_methods {
    ($log:ident) => {
        impl $log {
            /// Writes to a file, which is created or emptied now. If it cannot be, the next run
            /// gives the error.
            pub fn to_file(path: impl AsRef<std::path::Path>) -> Self {
                Self::new(Output::create(path.as_ref()))
            }

            /// Writes to anything else, such as `std::io::stdout()` or a `BufWriter`, which is
            /// flushed at the end of each run.
            pub fn to(writer: impl std::io::Write + Send + 'static) -> Self {
                Self::new(Output::Writer(Box::new(writer)))
            }

            /// Writes only what passes `filter`.
            pub fn filter(self, filter: Filter) -> Self {
                Self { filter, ..self }
            }
        }
    };
}
pub(super) use log_methods;
