//! The sources that research may change.

use crate::diagnostic::{Diagnostics, Result};
use crate::files::RelPath;
use crate::source::discover::WIKI;
use crate::source::project::Project;
use crate::source::{profile, validation};
use crate::text::Text;

/// Whether the file is one of the project's own modules, wiki entries or model profiles.
pub fn may_change(project: &Project, file: &RelPath) -> bool {
    // What is in a `files` folder is shipped as it is, so it could land where a client runs it.
    let is_barred =
        |part: &str| part.starts_with('.') || part == "files" || part.contains(char::is_control);
    (is_module_or_wiki_entry(project, file) || is_profile(project, file))
        && !file.parts().any(is_barred)
        && !project.tree.is_mounted(file)
        && !file.is_within(&validation::folder(project))
}

pub fn is_in_wiki(project: &Project, file: &RelPath) -> bool {
    file.is_within(&project.config.root.child(WIKI))
}

/// A file that does not exist reads as empty, since a change may create it.
pub fn read_source(project: &Project, file: &RelPath) -> Result<Text> {
    if !project.tree.exists(file) {
        return Ok(Text::of_file(file, String::new()));
    }
    // Warnings about its encoding are a build's to give.
    Text::read(&project.tree, file, &mut Diagnostics::default())
}

fn is_module_or_wiki_entry(project: &Project, file: &RelPath) -> bool {
    let is_markdown = file.has_extension("md") || file.has_extension("mdc");
    let is_in_pack = project.packs.iter().any(|pack| file.is_within(&pack.folder));
    is_markdown
        && (file.is_within(&project.modules_folder()) || is_in_wiki(project, file) || is_in_pack)
}

fn is_profile(project: &Project, file: &RelPath) -> bool {
    file.has_extension("yaml") && file.is_within(&project.config.root.child(profile::FOLDER))
}
