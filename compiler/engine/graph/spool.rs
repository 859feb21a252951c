//! Holds compiled files between the compiling and the writing, so that a build never has all its
//! output in memory. It is only a shortcut: what is not here is compiled again.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// A build that compiles less than this touches no file for it.
const IN_MEMORY: usize = 1 << 20;

pub struct OutputSpool {
    /// For the file, which has no name. Without one, nothing is kept past [`IN_MEMORY`].
    folder: Option<PathBuf>,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    file: Option<File>,
    /// The bytes in the file. `buffer` follows them.
    spilled: usize,
    buffer: Vec<u8>,
}

impl OutputSpool {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, contents: Mutex::default() }
    }

    pub fn put(&self, bytes: &[u8]) -> Option<Range<usize>> {
        let Contents { file, spilled, buffer } =
            &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        if buffer.len() >= IN_MEMORY {
            let file = match file {
                Some(file) => file,
                None => file.insert(tempfile::tempfile_in(self.folder.as_ref()?).ok()?),
            };
            file.seek(SeekFrom::Start(*spilled as u64))
                .and_then(|_| file.write_all(buffer))
                .ok()?;
            *spilled += buffer.len();
            buffer.clear();
        }
        let start = *spilled + buffer.len();
        buffer.extend(bytes);
        Some(start..start + bytes.len())
    }

    pub fn get(&self, range: &Range<usize>) -> Option<Vec<u8>> {
        let Contents { file, spilled, buffer } =
            &mut *self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(start) = range.start.checked_sub(*spilled) {
            return buffer.get(start..start + range.len()).map(Vec::from);
        }
        let (file, mut bytes) = (file.as_mut()?, vec![0; range.len()]);
        file.seek(SeekFrom::Start(range.start as u64))
            .and_then(|_| file.read_exact(&mut bytes))
            .ok()?;
        Some(bytes)
    }
}
