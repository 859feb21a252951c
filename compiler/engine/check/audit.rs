//! The checks that read every source, which are too slow for a build and run only in `kfc check`.

use crate::diagnostic::Diagnostics;
use crate::files::{Tree, TreeEntry, parallel};
use crate::lint::{self, AllSources};
use crate::source::module::ParsedModule;
use crate::source::project::Project;
use crate::text::Text;
use crate::text::limits::TEXT_BYTES;

pub fn run(project: &Project, modules: &[ParsedModule<'_>], diagnostics: &mut Diagnostics) {
    // A build loads only the bindings and profiles that it uses. Loading all reports their errors.
    project.library.own_bindings(&project.tree, diagnostics);
    let own_profiles = &project.library.own_profiles(&project.tree, diagnostics);
    lint::check_all_sources(&AllSources { project, modules, own_profiles }, diagnostics);

    // A build copies these without reading them as text.
    let of_skills = project.inventory.modules.iter().flat_map(|module| &module.files);
    let shipped = project.inventory.shipped.iter().map(|file| &file.entry);
    let copied: Vec<_> = of_skills.chain(shipped).collect();
    let found = parallel::map(&copied, |file| lint_if_text(file, &project.tree));
    diagnostics.extend(found.into_iter().flatten());
}

/// A file that is large or binary is no text. One that cannot be read is reported by the build.
fn lint_if_text(file: &TreeEntry, tree: &Tree) -> Diagnostics {
    let mut found = Diagnostics::default();
    if let Ok(bytes) = tree.read(file, TEXT_BYTES)
        && str::from_utf8(&bytes).is_ok()
        && let Ok(text) = Text::decode(&file.path, bytes, &mut found)
    {
        lint::check_text(&text, &mut found);
    }
    found
}
