//! Reading a model's files, in a way that lets a study notice when one has changed.

use std::path::Path;

use super::InputError;

/// The bytes of an input file. Unlike with `std::fs::read`, a study learns that its results depend
/// on the file, and will not mix them with those from other contents.
///
/// # Errors
/// Names the file, and why it cannot be read.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, InputError> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(|error| InputError::new(error).in_file(path))?;
    #[cfg(feature = "experiment")]
    ledger::note(path, &bytes);
    Ok(bytes)
}

#[cfg(feature = "experiment")]
pub(crate) use ledger::{FileRead, digest_of, files_read, noting};

/// Kept for each thread and not in an `Env`, since a program may read its files before it has one.
#[cfg(feature = "experiment")]
mod ledger {
    use std::cell::RefCell;
    use std::collections::BTreeMap;
    use std::io;
    use std::path::{Path, PathBuf};

    type Digests = BTreeMap<PathBuf, u64>;

    thread_local! {
        static READ: RefCell<Digests> = const { RefCell::new(BTreeMap::new()) };
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub(crate) struct FileRead {
        pub(crate) path: PathBuf,
        pub(crate) digest: u64,
    }

    pub(super) fn note(path: &Path, bytes: &[u8]) {
        READ.with_borrow_mut(|read| read.insert(path.to_owned(), digest(bytes)));
    }

    /// What this thread has read, as it was when last read, in order of path.
    pub(crate) fn files_read() -> Vec<FileRead> {
        let list = |read: &Digests| {
            let entry = |(path, digest)| FileRead { path, digest };
            read.clone().into_iter().map(entry).collect()
        };
        READ.with_borrow(list)
    }

    /// Runs `work`, and gives what it read. That is left out of later calls of [`files_read`].
    pub(crate) fn noting<T>(work: impl FnOnce() -> T) -> (T, Vec<FileRead>) {
        struct Restore(Digests);

        impl Drop for Restore {
            fn drop(&mut self) {
                READ.set(std::mem::take(&mut self.0));
            }
        }

        let _earlier = Restore(READ.take());
        (work(), files_read())
    }

    pub(crate) fn digest_of(path: &Path) -> io::Result<u64> {
        std::fs::read(path).map(|bytes| digest(&bytes))
    }

    /// FNV-1a. Studies store it, so it must never change.
    fn digest(bytes: &[u8]) -> u64 {
        bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        })
    }
}
