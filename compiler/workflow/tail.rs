//! Reads the end of a file that may be very long, such as a transcript or a log.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// The whole lines within the last `most_bytes` of a file.
pub fn last_lines(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // Opening a named pipe would wait for ever.
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }

    let mut file = File::open(path)?;
    let start = file.seek(SeekFrom::Start(metadata.len().saturating_sub(most_bytes)))?;
    let mut bytes = Vec::with_capacity(metadata.len().min(most_bytes) as usize);
    file.take(most_bytes).read_to_end(&mut bytes)?;

    // The cut probably fell inside a line.
    if start > 0
        && let Some(newline) = memchr::memchr(b'\n', &bytes)
    {
        bytes.drain(..=newline);
    }
    Ok(bytes)
}
