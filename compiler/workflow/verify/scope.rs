//! What one verification covers: which files, and for how long each check may run.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use super::request::VerifyRequest;
use crate::diagnostic::Diagnostic;
use crate::files::{FileError, RelPath, encoding};
use crate::source::globs::FileGlobs;
use crate::workflow::workspace::{Workspace, WorkspaceListing};

/// A larger file is data, or was generated.
const LARGEST_SOURCE: u64 = 2 << 20;

pub struct CheckScope<'a> {
    pub workspace: &'a Workspace,
    /// The whole workspace's files, in which a check may look for context. Sorted.
    pub all_files: Vec<RelPath>,
    /// Those of them that were asked about. Sorted.
    pub files: Vec<RelPath>,
    /// The folders that were asked about and could not be listed, each with the reason.
    pub unlisted: BTreeMap<RelPath, io::ErrorKind>,
    pub timeout: Duration,
    pub request: &'a VerifyRequest,
    focus: &'a Focus,
}

/// The part of a workspace that was asked about.
pub struct Focus {
    /// A file or a folder.
    pub path: RelPath,
    pub excluded: FileGlobs,
}

pub enum SourceText {
    Text(String),
    Binary,
    /// The text says why.
    Unreadable(String),
}

impl<'a> CheckScope<'a> {
    pub fn new(
        workspace: &'a Workspace,
        focus: &'a Focus,
        request: &'a VerifyRequest,
        timeout: Duration,
    ) -> Self {
        let WorkspaceListing { files: mut all_files, mut unlisted } =
            workspace.list(&RelPath::default());
        // What was asked about by name is checked even if git ignores it.
        if !all_files.iter().any(|file| file.is_within(&focus.path)) {
            let named = workspace.list(&focus.path);
            all_files.extend(named.files);
            unlisted.extend(named.unlisted);
        }
        all_files.extend_from_slice(&request.also);
        all_files.retain(|file| !focus.excluded.names(file));
        all_files.sort();
        all_files.dedup();

        let files = all_files.iter().filter(|file| file.is_within(&focus.path)).cloned().collect();
        // A glob such as `data/**` names what is in the folder, and not the folder itself.
        unlisted.retain(|folder, _| focus.holds(folder) && focus.holds(&folder.child("any")));
        Self { workspace, all_files, files, unlisted, timeout, request, focus }
    }

    /// Whether a finding in this file is reported. One that names no file always is.
    pub fn reports_on(&self, file: Option<&RelPath>) -> bool {
        file.is_none_or(|file| self.focus.holds(file))
    }

    /// The reason to give for a check that ran out of time.
    pub fn timed_out(&self) -> String {
        format!("timed out after {} s", self.timeout.as_secs())
    }

    pub fn read(&self, file: &RelPath) -> SourceText {
        let tree = &self.workspace.tree;
        match tree.find(file).and_then(|entry| tree.read(&entry, LARGEST_SOURCE)) {
            Ok(bytes) => {
                let text = encoding::decode(&bytes).lines();
                if text.contains('\0') { SourceText::Binary } else { SourceText::Text(text) }
            }
            Err(FileError::TooLarge(limit)) => {
                SourceText::Unreadable(format!("it is larger than {} MiB", limit >> 20))
            }
            Err(error) => SourceText::Unreadable(Diagnostic::unreadable(file, error).message),
        }
    }

    /// `None` for a file that is binary or unreadable. The `contracts` check notes the latter.
    pub fn text(&self, file: &RelPath) -> Option<String> {
        match self.read(file) {
            SourceText::Text(text) => Some(text),
            SourceText::Binary | SourceText::Unreadable(_) => None,
        }
    }
}

impl Focus {
    fn holds(&self, path: &RelPath) -> bool {
        path.is_within(&self.path) && !self.excluded.names(path)
    }
}
