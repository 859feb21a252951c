//! Reads a folder of modules of one kind, such as `skills/` or `agents/`.

use std::collections::{BTreeMap, BTreeSet};

use super::module::ForeignModule;
use super::setup::{ForeignSetup, ListedFile};
use crate::files::{DraftFile, RelPath};
use crate::source::discover::without_extension;
use crate::source::module::Kind;

/// The modules in `folder`. The user is told of any file that belongs to none.
pub fn read_folder(setup: &mut ForeignSetup<'_>, folder: &str, kind: Kind) -> Vec<ForeignModule> {
    let files = setup.list(folder);
    if kind == Kind::Skill {
        return read_skills(setup, &files);
    }
    let mut modules = Vec::new();
    for file in &files {
        if is_module(&file.entry.path) {
            modules.extend(read_module(setup, file, kind, without_extension(&file.relative)));
        } else {
            leave_stray(setup, file, kind);
        }
    }
    modules
}

/// A skill is a folder with a SKILL.md. Each other file belongs to the nearest one above it.
fn read_skills(setup: &mut ForeignSetup<'_>, files: &[ListedFile]) -> Vec<ForeignModule> {
    let skill_folders: BTreeSet<_> =
        files.iter().filter_map(|file| file.relative.strip_suffix("/SKILL.md")).collect();
    let mut skills = Vec::new();
    let mut other_files: BTreeMap<&str, BTreeMap<String, DraftFile>> = BTreeMap::new();

    for file in files {
        let path = &file.relative;
        let mut folders_above = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
        let Some(folder) = folders_above.find(|folder| skill_folders.contains(folder)) else {
            leave_stray(setup, file, Kind::Skill);
            continue;
        };
        if file.entry.path.name() == "SKILL.md" {
            skills.extend(read_module(setup, file, Kind::Skill, folder));
        } else if let Some(contents) = setup.read_file(&file.entry) {
            let within_skill = &path[folder.len() + 1..];
            other_files.entry(folder).or_default().insert(within_skill.into(), contents);
        }
    }

    for skill in &mut skills {
        skill.skill_files = other_files.remove(skill.name.as_str()).unwrap_or_default();
    }
    skills
}

fn is_module(path: &RelPath) -> bool {
    (path.has_extension("md") || path.has_extension("mdc")) && !path.name().starts_with("README")
}

fn read_module(
    setup: &mut ForeignSetup<'_>,
    file: &ListedFile,
    kind: Kind,
    name: &str,
) -> Option<ForeignModule> {
    let text = setup.read_text(&file.entry)?;
    let mut module = ForeignModule::new(&file.entry.path, kind, name, text);
    module.disable_directives();
    Some(module)
}

fn leave_stray(setup: &mut ForeignSetup<'_>, file: &ListedFile, kind: Kind) {
    setup.leave(&file.entry.path, format!("no client would load it as a {kind}"));
}
