//! What the planner may ask about the files in an output folder.

use std::io;
use std::path::PathBuf;

use crate::files::replace::SeenAtPath;
use crate::files::{Digest, FileIdentity, RelPath};

/// A view of one output folder. Paths start from that folder.
pub trait Disk: Sync {
    /// What is at `path`. A link at the end of the path is not followed.
    fn observe(&self, path: &RelPath) -> io::Result<OnDisk>;
    fn read(&self, path: &RelPath) -> io::Result<Vec<u8>>;
    /// What a folder holds, spelled as on the disk. Empty if it cannot be read.
    fn list(&self, folder: &RelPath) -> Vec<RelPath>;
    /// Where `path` really is once links are followed. `None` if that is outside the folder.
    fn resolve(&self, path: &RelPath) -> Option<RelPath>;
    /// Whether git ignores this file and does not track it, so that a clone lacks it.
    fn is_ignored(&self, path: &RelPath) -> bool;
    /// Whether kfc ever wrote something with this hash here. It may be slow to answer.
    fn ever_wrote(&self, hash: Digest) -> bool;
}

/// What is at a path.
pub enum OnDisk {
    Nothing,
    File(FileIdentity),
    /// A file that is too large to be one of kfc's, or a device or pipe.
    Other,
    Link(PathBuf),
    Folder,
}

impl OnDisk {
    /// What must still be there when the plan is carried out.
    pub fn seen(&self) -> SeenAtPath {
        match self {
            Self::Nothing => SeenAtPath::Nothing,
            Self::File(found) => SeenAtPath::File(found.fingerprint.exact),
            Self::Other | Self::Link(_) | Self::Folder => SeenAtPath::Other,
        }
    }
}
