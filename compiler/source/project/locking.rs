//! The lock that keeps two commands from changing one project at the same time.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{LOCAL_DIR, Stamp, local};

/// Held by a command that changes sources, output or manifests. Dropping it releases the lock.
pub struct ProjectLock {
    _file: File,
    /// When it was taken, by the file system's clock, which may differ from the system's.
    pub taken_at: Stamp,
}

impl ProjectLock {
    /// Waits for the lock. A read-only project gives `None`: nothing can change it, and it can
    /// still be built into another folder.
    pub fn acquire(root: &Path) -> Result<Option<Self>> {
        match Self::lock_and_stamp(root) {
            Ok(lock) => Ok(Some(lock)),
            Err(error) if is_read_only(&error) => Ok(None),
            Err(error) => Err(Diagnostic::io("use", LOCAL_DIR, error)),
        }
    }

    fn lock_and_stamp(root: &Path) -> io::Result<Self> {
        let mut file = local::lock_project(root)?;
        // Writing to the file is the only way to read the file system's clock.
        file.write_all(b"\n")?;
        let taken_at = Stamp::of(&file.metadata()?);
        Ok(Self { _file: file, taken_at })
    }
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}
