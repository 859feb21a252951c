//! The always-on files of an output folder, such as AGENTS.md, and which target reads which.

use foldhash::HashMap;

use super::reach::Loaders;
use super::{ModuleId, TargetSet};
use crate::files::RelPath;
use crate::source::module::Role;
use crate::source::target_id::TargetId;

/// In each scope, which is a folder that has instructions, a target gets all its always-on text
/// through one file. That is the repository's own file if the target loads one, and otherwise a
/// file that kfc makes.
#[derive(Debug, Default)]
pub struct Instructions {
    pub files: Vec<InstructionsFile>,
    /// From a scope and a target to a position in `files`.
    by_reader: HashMap<(RelPath, TargetId), usize>,
    pub(super) separate: Vec<SeparateInstructions>,
}

/// One always-on text, and the paths that hold it.
#[derive(Clone, Debug, Default)]
pub struct InstructionsFile {
    pub path: RelPath,
    /// Other paths that get the same bytes. Some clients load several files but send equal ones
    /// only once, so those files are compiled as one, to keep them equal.
    pub copies: Vec<RelPath>,
    /// The targets that it is compiled for.
    pub readers: TargetSet,
    /// The readers, and any other targets that load it as well.
    pub(super) loaders: Loaders,
    /// The native module that it starts with. All other text is added to that.
    pub base: Option<ModuleId>,
    /// `path` is a home of `base`.
    pub(super) is_home: bool,
    /// It is the user's file and has no block for kfc, so nothing can be added to it.
    pub is_read_only: bool,
    /// The targets that get its text a second time, because another has no other way to get it.
    pub repeats_for: TargetSet,
}

/// A client's own instructions that cannot be the base of a target's file. They are placed for
/// that target as any other module is.
#[derive(Debug)]
pub struct SeparateInstructions {
    pub module: ModuleId,
    pub target: TargetId,
    /// The role in which they are placed.
    pub role: Role,
}

impl Instructions {
    /// The file through which a target gets the instructions for a folder.
    pub fn file_for(&self, scope: &RelPath, target: TargetId) -> Option<&InstructionsFile> {
        let index = self.by_reader.get(&(scope.clone(), target))?;
        Some(&self.files[*index])
    }

    /// The file through which a target gets the instructions for the whole project.
    pub fn root_file_for(&self, target: TargetId) -> Option<&InstructionsFile> {
        self.file_for(&RelPath::default(), target)
    }

    /// Makes `file` the one through which its readers get the instructions for `scope`.
    pub(super) fn add(&mut self, scope: &RelPath, mut file: InstructionsFile) {
        for target in file.readers.ids() {
            self.by_reader.insert((scope.clone(), target), self.files.len());
        }
        // A stub that imports another file has no readers, since their text goes to that file.
        // It must still be compiled, for the targets that load it.
        if file.readers.is_empty() {
            file.readers = file.loaders.all;
        }
        self.files.push(file);
    }
}

impl InstructionsFile {
    /// Takes in a file that must stay equal to this one.
    pub(super) fn add_copy(&mut self, copy: Self) {
        self.copies.push(copy.path);
        self.readers |= copy.readers;
        self.loaders.all |= copy.loaders.all;
        self.loaders.deduplicating |= copy.loaders.deduplicating;
        self.repeats_for |= copy.repeats_for;
    }
}
