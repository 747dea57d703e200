//! Where a log goes.
//!
//! A file is written in blocks of whole records. A model that hangs until it is killed runs no more
//! code of ours, and its last records are the ones that explain it, so a thread sees to those.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

/// Records wait until there are this many bytes of them, or for this long.
const BLOCK: usize = 1 << 16;
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) enum Output {
    File(Arc<Mutex<Spool>>),
    Writer(Box<dyn Write + Send>),
}

pub(super) struct Spool {
    path: PathBuf,
    /// An error waits here for the next record or flush.
    file: io::Result<File>,
    waiting: String,
    /// Follows each block, and is overwritten by the next.
    closing: &'static str,
}

impl Output {
    pub(super) fn create(path: &Path) -> Self {
        let spool = Arc::new(Mutex::new(Spool {
            path: path.to_owned(),
            file: File::create(path),
            waiting: String::new(),
            closing: "",
        }));
        let tended = Arc::downgrade(&spool);
        // Without the thread, all is still written by the end of each run.
        _ = thread::Builder::new().spawn(move || tend(&tended));
        Self::File(spool)
    }

    pub(super) fn write(&mut self, text: &str) -> io::Result<()> {
        match self {
            Self::File(spool) => lock(spool).add(text),
            Self::Writer(writer) => writer.write_all(text.as_bytes()),
        }
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::File(spool) => lock(spool).drain(),
            Self::Writer(writer) => writer.flush(),
        }
    }

    /// Has the file always end with `closing`, and says whether it will. A pipe or a writer cannot
    /// step back over it.
    pub(super) fn keep_closed(&mut self, closing: &'static str) -> bool {
        let Self::File(spool) = self else {
            return false;
        };
        let mut spool = lock(spool);
        let metadata = spool.file.as_ref().map(File::metadata);
        let is_plain = matches!(metadata, Ok(Ok(it)) if it.is_file());
        spool.closing = if is_plain { closing } else { "" };
        is_plain
    }
}

fn lock(spool: &Mutex<Spool>) -> MutexGuard<'_, Spool> {
    spool.lock().unwrap_or_else(PoisonError::into_inner)
}

fn tend(spool: &Weak<Mutex<Spool>>) {
    while spool.upgrade().map(|it| lock(&it).drain()).is_some() {
        thread::sleep(PATIENCE);
    }
}

impl Spool {
    fn add(&mut self, text: &str) -> io::Result<()> {
        self.waiting.push_str(text);
        if self.waiting.len() < BLOCK && self.file.is_ok() {
            return Ok(());
        }
        self.drain()
    }

    fn drain(&mut self) -> io::Result<()> {
        if let Ok(file) = &mut self.file
            && !self.waiting.is_empty()
        {
            self.waiting.push_str(self.closing);
            let mut outcome = file.write_all(self.waiting.as_bytes());
            if !self.closing.is_empty() {
                let back = -(self.closing.len().cast_signed() as i64);
                outcome = outcome.and_then(|()| file.seek_relative(back));
            }
            if let Err(why) = outcome {
                self.file = Err(why);
            }
        }
        self.waiting.clear();
        self.file.as_ref().map(drop).map_err(|why| {
            let message = format!("cannot write {}: {why}", self.path.display());
            io::Error::new(why.kind(), message)
        })
    }
}

/// A log that has failed is not flushed, and what it wrote until then is still good.
impl Drop for Output {
    fn drop(&mut self) {
        if let Self::File(spool) = self {
            _ = lock(spool).drain();
        }
    }
}

/// Gives a log the constructors and the filter that all three have. It needs a field `filter`, and
/// a function `new` that takes an `Output`.
macro_rules! log_methods {
    ($log:ident) => {
        impl $log {
            /// Writes to a file, which is created or emptied now. If it cannot be, the next run
            /// gives the error. Records reach it in blocks: within a tenth of a second, and by
            /// the end of each run.
            pub fn to_file(path: impl AsRef<std::path::Path>) -> Self {
                Self::new(Output::create(path.as_ref()))
            }

            /// Writes to anything else, such as `std::io::stdout()`. It is given each record at
            /// once, and is flushed at the end of each run.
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
