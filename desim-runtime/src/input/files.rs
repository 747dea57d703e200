//! Reading a model's files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::InputError;
#[cfg(feature = "experiment")]
use super::ledger;

const MOST_GIBIBYTES: u64 = 1;

/// The bytes of an input file. Unlike with `std::fs::read`, a study learns that its results depend
/// on the file, and will not mix them with those from other contents.
///
/// # Errors
/// Names the file, and why it cannot be read. It may have 1 GiB at most.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, InputError> {
    let path = path.as_ref();
    let refusal = |error| InputError::new(error).in_file(path);
    #[cfg(feature = "experiment")]
    ledger::check(path).map_err(refusal)?;
    let bytes = read_bounded(path).map_err(refusal)?;
    #[cfg(feature = "experiment")]
    ledger::note(path, &bytes);
    Ok(bytes)
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let (file, most) = (File::open(path)?, MOST_GIBIBYTES << 30);
    // A pipe or a device tells no length, and may have no end.
    let length = file.metadata()?.len();
    if length <= most {
        let (mut bytes, mut part) = (Vec::new(), file.take(most));
        bytes.try_reserve_exact(usize::try_from(length).map_err(io::Error::other)?)?;
        part.read_to_end(&mut bytes)?;
        if part.limit() > 0 || part.into_inner().read(&mut [0])? == 0 {
            return Ok(bytes);
        }
    }
    let message = format!("an input file may have {MOST_GIBIBYTES} GiB at most");
    Err(io::Error::other(message))
}
