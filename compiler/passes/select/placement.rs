//! One module in one file, which is the unit that is compiled and cached.

use serde::Serialize;

use super::{ModuleId, TargetSet};
use crate::files::RelPath;
use crate::source::binding::Output;
use crate::source::module::Role;
use crate::source::target::Target;

#[derive(Debug)]
pub struct Placement {
    pub module: ModuleId,
    /// The module's own role, or the one that is used in its place here.
    pub role: Role,
    pub form: PlacementForm,
    /// From the output folder.
    pub path: RelPath,
    /// The folder for a skill's other files, if it has any.
    pub files_folder: Option<RelPath>,
    /// The one file that takes those of them that are text, on a platform that joins them.
    pub joined_files: Option<RelPath>,
    /// The targets whose bindings put it there.
    pub owners: TargetSet,
    /// The targets that will read it there. These are more than `owners` if others write to the
    /// same file, or load this one in place of their own.
    pub readers: TargetSet,
    /// The file is shared with other modules.
    pub is_combined: bool,
}

/// How a module's text gets to its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum PlacementForm {
    /// It is rendered through the binding.
    Translated,
    /// It is written back just as its own client had it.
    AsWritten,
    /// It is a source that is there already, so nothing is written.
    InPlace,
    /// It is there already, and only gets a line in an index.
    Listed,
}

impl Placement {
    pub(super) fn new(module: ModuleId, role: Role, path: RelPath, targets: TargetSet) -> Self {
        Self {
            module,
            role,
            form: PlacementForm::Translated,
            path,
            files_folder: None,
            joined_files: None,
            owners: targets,
            readers: targets,
            is_combined: false,
        }
    }

    /// Where one of a skill's other files lands, given its path from the skill's folder.
    pub fn path_of_skill_file(&self, inside: &str) -> RelPath {
        const TEXT_EXTENSIONS: [&str; 4] = ["md", "txt", "yaml", "yml"];
        let path = match &self.files_folder {
            Some(folder) => folder.child(inside),
            None => self.path.parent().child(inside),
        };
        if let Some(joined) = &self.joined_files
            && TEXT_EXTENSIONS.iter().any(|extension| path.has_extension(extension))
        {
            return joined.clone();
        }
        path
    }

    /// The path as the first owner's binding spells it, with its placeholders. A binding names
    /// the files of other clients that it `reads` in that same spelling.
    pub fn path_pattern<'t>(&self, targets: &[&'t Target]) -> Option<&'t RelPath> {
        let output = output_for(targets[self.owners.first()], self.role)?;
        Some(&output.path.as_ref()?.value)
    }
}

/// How a target emits a role, if it does.
pub fn output_for(target: &Target, role: Role) -> Option<&Output> {
    target.binding.outputs.get(&role).filter(|output| output.omit.is_none())
}

/// Whether a target can be given an always-on rule in a file of its own.
pub fn has_rule_files(target: &Target) -> bool {
    output_for(target, Role::AlwaysRule).is_some_and(|rule| !rule.is_combined())
}
