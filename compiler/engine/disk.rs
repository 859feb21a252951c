//! The real disk, as the planner sees it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};

use super::Folder;
use super::ownership::history::History;
use super::plan::{Disk, OnDisk};
use crate::files::{Digest, Ignored, RelPath, Stamp, Stamps, real_path};
use crate::text::limits::FILE_BYTES;

pub struct OutputDisk<'a> {
    pub folder: &'a Folder,
    /// So that a file that has not changed is not read.
    pub stamps: &'a Stamps,
    /// Without kfc's own block, which `kept_out_of_git` is about to replace.
    pub ignored: &'a Ignored,
    pub kept_out_of_git: &'a BTreeSet<RelPath>,
    pub history: History<'a>,
}

impl Disk for OutputDisk<'_> {
    fn observe(&self, path: &RelPath) -> io::Result<OnDisk> {
        let on_disk = path.under(&self.folder.dir);
        let metadata = match fs::symlink_metadata(&on_disk) {
            Ok(metadata) => metadata,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(OnDisk::Nothing);
            }
            Err(error) => return Err(error),
        };
        Ok(match metadata.file_type() {
            kind if kind.is_dir() => OnDisk::Folder,
            kind if kind.is_symlink() => OnDisk::Link(fs::read_link(&on_disk)?),
            kind if !kind.is_file() || metadata.len() > FILE_BYTES => OnDisk::Other,
            _ => {
                let key = self.folder.key.join(path);
                let stamp = Stamp::of(&metadata);
                OnDisk::File(match self.stamps.recall(&key, &stamp) {
                    Some(identity) => identity,
                    None => self.stamps.identify(&key, &stamp, &fs::read(&on_disk)?),
                })
            }
        })
    }

    fn read(&self, path: &RelPath) -> io::Result<Vec<u8>> {
        fs::read(path.under(&self.folder.dir))
    }

    fn list(&self, folder: &RelPath) -> Vec<RelPath> {
        let entries = fs::read_dir(folder.under(&self.folder.dir)).into_iter().flatten().flatten();
        entries.map(|entry| folder.child(&entry.file_name().to_string_lossy())).collect()
    }

    fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        RelPath::below(&self.folder.dir, &real_path(&path.under(&self.folder.dir)))
    }

    fn ever_wrote(&self, hash: Digest) -> bool {
        self.history.holds(hash)
    }

    fn is_ignored(&self, path: &RelPath) -> bool {
        let Some(in_project) = self.folder.inside.as_ref().map(|folder| folder.join(path)) else {
            return false;
        };
        let listed = self.kept_out_of_git;
        let is_listed = !listed.is_empty()
            && (listed.contains(path) || path.ancestors().any(|folder| listed.contains(&folder)));
        self.folder.is_personal
            || self.ignored.file(&in_project)
            || (is_listed && !self.ignored.tracks(&in_project))
    }
}
