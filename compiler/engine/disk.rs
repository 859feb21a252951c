//! Answers the planner's questions from the real disk.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};

use super::ownership::folder::Folder;
use super::ownership::history::History;
use super::plan::{Disk, OnDisk};
use crate::files::{Digest, FileIdentity, GitView, RelPath, Stamp, StampCache, real_path};
use crate::text::limits::FILE_BYTES;

pub struct OutputDisk<'a> {
    pub folder: &'a Folder,
    /// The cache of hashes by size and time, so that a file that has not changed is not read.
    pub stamps: &'a StampCache,
    /// git's ignore rules without kfc's own block, which this build may be about to rewrite.
    pub ignored: &'a GitView,
    /// The files and folders that kfc's block will list after this build.
    pub kept_out_of_git: &'a BTreeSet<RelPath>,
    pub history: History<'a>,
}

impl OutputDisk<'_> {
    fn identify(&self, path: &RelPath, metadata: &Metadata) -> io::Result<FileIdentity> {
        let key = self.folder.key.join(path);
        let stamp = Stamp::of(metadata);
        match self.stamps.recall(&key, &stamp) {
            Some(identity) => Ok(identity),
            None => Ok(self.stamps.identify(&key, &stamp, &self.read(path)?)),
        }
    }

    fn is_in_own_block(&self, path: &RelPath) -> bool {
        let listed = self.kept_out_of_git;
        !listed.is_empty()
            && (listed.contains(path) || path.ancestors().any(|folder| listed.contains(&folder)))
    }
}

impl Disk for OutputDisk<'_> {
    fn observe(&self, path: &RelPath) -> io::Result<OnDisk> {
        let absolute = path.under(&self.folder.dir);
        let metadata = match fs::symlink_metadata(&absolute) {
            Ok(metadata) => metadata,
            Err(error) if is_absent(&error) => return Ok(OnDisk::Nothing),
            Err(error) => return Err(error),
        };
        Ok(if metadata.is_dir() {
            OnDisk::Folder
        } else if metadata.is_symlink() {
            OnDisk::Link(fs::read_link(&absolute)?)
        } else if metadata.is_file() && metadata.len() <= FILE_BYTES {
            OnDisk::File(self.identify(path, &metadata)?)
        } else {
            OnDisk::Other
        })
    }

    fn read(&self, path: &RelPath) -> io::Result<Vec<u8>> {
        fs::read(path.under(&self.folder.dir))
    }

    fn list(&self, folder: &RelPath) -> Vec<RelPath> {
        let Ok(entries) = fs::read_dir(folder.under(&self.folder.dir)) else { return Vec::new() };
        entries.flatten().map(|entry| folder.child(&entry.file_name().to_string_lossy())).collect()
    }

    fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        RelPath::below(&self.folder.dir, &real_path(&path.under(&self.folder.dir)))
    }

    fn ever_wrote(&self, hash: Digest) -> bool {
        self.history.holds(hash)
    }

    fn is_ignored(&self, path: &RelPath) -> bool {
        let Some(inside) = &self.folder.inside else { return false };
        let in_project = inside.join(path);
        // The personal build lists all of its output in `.git/info/exclude`.
        self.folder.is_personal
            || self.ignored.file(&in_project)
            || (self.is_in_own_block(path) && !self.ignored.tracks(&in_project))
    }
}

/// A path is also absent if a file stands where one of its folders should be.
fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
