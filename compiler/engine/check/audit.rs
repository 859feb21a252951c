//! The lints that need every source at once. They would cost a build its speed, so only `check` runs them.

use rayon::prelude::*;

use crate::diagnostic::{Diagnostics, Span};
use crate::files::Entry;
use crate::lint::{self, repeated_paragraph, unpatched_weakness, unused_module, wiki_entry};
use crate::source::module::{Kind, Module};
use crate::source::project::Project;
use crate::source::wiki::Filing;
use crate::text::Text;
use crate::text::limits::TEXT_BYTES;

pub fn run(project: &Project, modules: &[&Module], diagnostics: &mut Diagnostics) {
    project.library.own_bindings(&project.tree, diagnostics);
    let profiles = project.library.own_profiles(&project.tree, diagnostics);
    diagnostics.extend(unpatched_weakness::check(&profiles, modules));
    diagnostics.extend(unused_module::check(modules));
    diagnostics.extend(repeated_paragraph::check(modules));
    for entry in modules.iter().filter(|module| module.header.role.kind() == Kind::Wiki) {
        let span: &Span =
            entry.keys.get("domain").map_or(&entry.header.span, |domain| &domain.span);
        diagnostics.extend(wiki_entry::check(
            &Filing::of(&entry.keys),
            &project.library.taxonomy,
            Some(span),
        ));
    }

    let inventory = &project.inventory;
    let copied = inventory
        .modules
        .iter()
        .flat_map(|module| &module.files)
        .chain(inventory.shipped.iter().map(|file| &file.entry));
    let lint = |entry: &Entry| {
        let mut found = Diagnostics::default();
        let bytes =
            project.tree.read(entry, TEXT_BYTES).ok().filter(|bytes| str::from_utf8(bytes).is_ok());
        if let Some(Ok(text)) = bytes.map(|bytes| Text::decode(&entry.path, bytes, &mut found)) {
            lint::source_text(&text, &mut found);
        }
        found
    };
    diagnostics
        .extend(copied.collect::<Vec<_>>().into_par_iter().flat_map_iter(lint).collect::<Vec<_>>());
}
