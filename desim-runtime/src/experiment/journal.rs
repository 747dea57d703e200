//! Journals: files of checksummed frames that are only ever appended to.
//!
//! A frame is its payload's length (8 bytes, little-endian), the first 8 bytes of the payload's
//! BLAKE3 digest, and the payload in `postcard`'s wire format. The first frame is a [`Header`] and
//! the rest are [`Batch`]es. Reading ends at the first frame that is short or fails its checksum,
//! so a kill, a full disk or a power cut costs only replications, which are then run again.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{Result, cannot_read, cannot_write};
use super::options::Shard;
use super::record::Batch;

const PREFIX: usize = 16;
/// This bounds what a power cut can cost. A kill costs only what was not yet appended.
const SYNC_EVERY: Duration = Duration::from_secs(5);

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    /// The manifest's id.
    pub study: String,
    pub shard: Option<Shard>,
}

pub(super) fn frame(payload: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(payload, vec![0; PREFIX]).expect("plain data encodes");
    let (prefix, payload) = bytes.split_at_mut(PREFIX);
    prefix[..8].copy_from_slice(&(payload.len() as u64).to_le_bytes());
    prefix[8..].copy_from_slice(&start_of(blake3::hash(payload)));
    bytes
}

/// A digest of any plain data.
pub(super) fn short_digest(data: &impl Serialize) -> u64 {
    let bytes = postcard::to_allocvec(data).expect("plain data encodes");
    u64::from_le_bytes(start_of(blake3::hash(&bytes)))
}

fn start_of(digest: blake3::Hash) -> [u8; 8] {
    std::array::from_fn(|index| digest.as_bytes()[index])
}

pub(super) struct Reader {
    pub path: PathBuf,
    file: BufReader<File>,
    length: u64,
    /// Where the last sound frame ends.
    sound: u64,
}

impl Reader {
    /// Gives nothing for a file that does not begin with a sound header.
    pub fn open(path: &Path) -> Result<Option<(Header, Self)>> {
        // To open a pipe would be to wait for its writer.
        if !path.is_file() {
            return Err(cannot_read(path)(io::Error::other("it is not a file")));
        }
        let file = File::open(path).map_err(cannot_read(path))?;
        let mut reader = Self {
            path: path.to_owned(),
            length: file.metadata().map_err(cannot_read(path))?.len(),
            file: BufReader::new(file),
            sound: 0,
        };
        let header = reader.next_frame().map_err(cannot_read(path))?;
        Ok(header.map(|header| (header, reader)))
    }

    /// Hands over each sound batch, and gives the length of the file's sound part.
    pub fn replay(mut self, mut take: impl FnMut(Batch) -> Result<()>) -> Result<u64> {
        while let Some((batch, _)) = self.next_batch()? {
            take(batch)?;
        }
        Ok(self.sound)
    }

    /// The next sound batch, and where in the file it ends.
    pub fn next_batch(&mut self) -> Result<Option<(Batch, u64)>> {
        let batch = self.next_frame().map_err(cannot_read(&self.path))?;
        Ok(batch.map(|it| (it, self.sound)))
    }

    fn next_frame<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some(room) = (self.length - self.sound).checked_sub(PREFIX as u64) else {
            return Ok(None);
        };
        let mut prefix = [[0; 8]; 2];
        self.file.read_exact(prefix.as_flattened_mut())?;
        let length = u64::from_le_bytes(prefix[0]);
        if length > room {
            return Ok(None);
        }
        // A damaged length can ask for more than there is memory, so nothing is kept at first.
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader((&mut self.file).take(length))?;
        if start_of(hasher.finalize()) != prefix[1] {
            return Ok(None);
        }
        let mut payload = Vec::new();
        self.file.seek_relative(-length.cast_signed())?;
        (&mut self.file).take(length).read_to_end(&mut payload)?;
        self.sound += PREFIX as u64 + length;
        postcard::from_bytes(&payload)
            .map(Some)
            .map_err(io::Error::other)
    }
}

pub(super) struct Writer {
    path: PathBuf,
    file: File,
    synced: Mutex<Instant>,
}

impl Writer {
    /// Cuts off all but the first `sound` bytes, and carries on from there.
    pub fn resume(path: &Path, header: &Header, sound: u64) -> Result<Self> {
        let open = || {
            let mut file = open_or_create(path)?;
            file.set_len(sound)?;
            file.seek(SeekFrom::End(0))?;
            if sound == 0 {
                file.write_all(&frame(header))?;
            }
            Ok(file)
        };
        Ok(Self {
            path: path.to_owned(),
            file: open().map_err(cannot_write(path))?,
            synced: Mutex::new(Instant::now()),
        })
    }

    /// After an error, the file may end in part of a frame, and nothing more may be appended.
    pub fn append(&self, frame: &[u8]) -> Result<()> {
        (&self.file)
            .write_all(frame)
            .map_err(cannot_write(&self.path))
    }

    /// One thread waits for the disk, and the others carry on.
    pub fn sync_if_due(&self) -> Result<()> {
        if let Ok(mut synced) = self.synced.try_lock()
            && synced.elapsed() > SYNC_EVERY
        {
            self.sync()?;
            *synced = Instant::now();
        }
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(cannot_write(&self.path))
    }
}

pub(super) fn open_or_create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.open(path)
}
