//! The modules in the clients' folders, and which of them are versions of one another.

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostics;
use crate::engine::Session;
use crate::files::{RelPath, TreeEntry};
use crate::source::module::{Kind, Module};

pub struct SurveyedModule<'s> {
    pub path: &'s RelPath,
    /// For a skill, the other files in its folder.
    pub other_files: &'s [TreeEntry],
    pub module: &'s Module,
}

/// Modules with one name, for one folder. Their kinds may differ, since one client's command may be
/// another's skill.
pub type SameName<'a> = Vec<&'a SurveyedModule<'a>>;

pub fn parse_all<'s>(
    session: &'s Session,
    diagnostics: &mut Diagnostics,
) -> Vec<SurveyedModule<'s>> {
    let mut modules = Vec::new();
    for parsed in session.parsed_modules(diagnostics) {
        modules.push(SurveyedModule {
            path: &parsed.file.entry.path,
            other_files: &parsed.file.files,
            module: parsed.module,
        });
    }
    modules
}

pub fn group_by_name<'a>(modules: &'a [SurveyedModule<'a>]) -> Vec<SameName<'a>> {
    let mut groups: BTreeMap<_, SameName<'_>> = BTreeMap::new();
    for surveyed in modules {
        let header = &surveyed.module.header;
        // Each client has its own name for its instructions, such as CLAUDE.md or AGENTS.md.
        let name = if header.role.kind() == Kind::Instructions { "" } else { &header.name };
        groups.entry((name, &header.place)).or_default().push(surveyed);
    }
    groups.into_values().collect()
}
