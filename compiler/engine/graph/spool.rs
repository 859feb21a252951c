//! Holds compiled files until they are written, so that a build never has all its output in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A build that compiles fewer bytes than this touches no file for them.
const IN_MEMORY: usize = 1 << 20;

/// It is only a shortcut. What it fails to keep is compiled again, so no failure is reported.
pub struct OutputSpool {
    /// Where to make the file, which has no name. With no folder, little more than [`IN_MEMORY`]
    /// is kept.
    folder: Option<PathBuf>,
    contents: Mutex<SpoolContents>,
}

/// One run of bytes: first those in `file`, then those in `buffer`.
#[derive(Default)]
struct SpoolContents {
    file: Option<File>,
    file_length: usize,
    buffer: Vec<u8>,
}

impl OutputSpool {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, contents: Mutex::default() }
    }

    /// Gives the range to pass to [`Self::get`], unless the bytes could not be kept.
    pub fn put(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let SpoolContents { file, file_length, buffer } =
            &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        if buffer.len() >= IN_MEMORY {
            let file = match file {
                Some(file) => file,
                None => file.insert(tempfile::tempfile_in(self.folder.as_ref()?).ok()?),
            };
            file.seek(SeekFrom::Start(*file_length as u64)).ok()?;
            file.write_all(buffer).ok()?;
            *file_length += buffer.len();
            buffer.clear();
        }
        let start = *file_length + buffer.len();
        buffer.extend(bytes);
        Some(start..start + bytes.len())
    }

    pub fn get(&self, range: &Range<usize>) -> Option<Vec<u8>> {
        let SpoolContents { file, file_length, buffer } =
            &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        // The buffer is always spilled whole, so no range lies partly in each.
        if let Some(start) = range.start.checked_sub(*file_length) {
            return buffer.get(start..start + range.len()).map(Vec::from);
        }
        let file = file.as_mut()?;
        let mut bytes = vec![0; range.len()];
        file.seek(SeekFrom::Start(range.start as u64)).ok()?;
        file.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_back_from_the_file_and_from_memory() {
        let folder = tempfile::tempdir().unwrap();
        let spool = OutputSpool::new(Some(folder.path().into()));
        let large = vec![7; IN_MEMORY];
        let spilled = spool.put(&large).unwrap();
        let buffered = spool.put(b"small").unwrap();
        assert_eq!(spool.get(&spilled), Some(large));
        assert_eq!(spool.get(&buffered), Some(b"small".to_vec()));
    }

    #[test]
    fn without_a_folder_it_refuses_what_does_not_fit() {
        let spool = OutputSpool::new(None);
        assert!(spool.put(&vec![7; IN_MEMORY]).is_some());
        assert_eq!(spool.put(b"more"), None);
    }
}
