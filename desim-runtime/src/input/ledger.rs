//! Which files have been read, so that a study notices when one has changed.
//!
//! It is kept for each thread and not in an `Env`, since a program may read its files before it
//! has one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Ledger {
    digests: BTreeMap<PathBuf, u64>,
    is_in_replication: bool,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileRead {
    pub(crate) path: PathBuf,
    pub(crate) digest: u64,
}

/// Refuses what the next replication could not read again.
pub(super) fn check(path: &Path) -> io::Result<()> {
    if LEDGER.with_borrow(|it| it.is_in_replication) {
        check_lasting(path)?;
    }
    Ok(())
}

fn check_lasting(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_file() {
        return Ok(());
    }
    Err(io::Error::other(
        "a study reads this more than once, so it must be a file, and no folder, pipe or device",
    ))
}

pub(super) fn note(path: &Path, bytes: &[u8]) {
    let digest = bytes.iter().copied().fold(NO_BYTES, with_byte);
    LEDGER.with_borrow_mut(|it| it.digests.insert(path.to_owned(), digest));
}

/// What this thread has read, as it was when last read, in order of path.
pub(crate) fn files_read() -> Vec<FileRead> {
    let digests = LEDGER.with_borrow(|it| it.digests.clone());
    let entry = |(path, digest)| FileRead { path, digest };
    digests.into_iter().map(entry).collect()
}

/// Runs a replication, and gives what it read. That is left out of later calls of [`files_read`].
pub(crate) fn noting<T>(work: impl FnOnce() -> T) -> (T, Vec<FileRead>) {
    struct Restore(Ledger);

    impl Drop for Restore {
        fn drop(&mut self) {
            LEDGER.set(std::mem::take(&mut self.0));
        }
    }

    let _earlier = Restore(LEDGER.replace(Ledger {
        is_in_replication: true,
        ..Ledger::default()
    }));
    (work(), files_read())
}

pub(crate) fn digest_of(path: &Path) -> io::Result<u64> {
    check_lasting(path)?;
    let mut bytes = BufReader::new(File::open(path)?).bytes();
    bytes.try_fold(NO_BYTES, |digest, byte| Ok(with_byte(digest, byte?)))
}

/// The digest is FNV-1a. Studies store it, so it must never change.
const NO_BYTES: u64 = 0xcbf2_9ce4_8422_2325;

fn with_byte(digest: u64, byte: u8) -> u64 {
    (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
}
