//! Notes what people have added to one client's files beside the output, and other clients lack.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::engine::Compilation;
use crate::engine::graph::layout::FolderLayout;
use crate::files::RelPath;
use crate::passes::select::{Reach, TargetSet};
use crate::source::native::{SettingsFile, SettingsItem, SettingsSection, read_sources};
use crate::text::yaml::Spanned;

pub fn check(compilation: &Compilation<'_>) -> Vec<Diagnostic> {
    let layout = &compilation.layout;
    let project = layout.context.project;
    if !layout.folder.is_projects_own() || layout.targets.len() < 2 {
        return Vec::new();
    }

    // The clients' places are read as if they were `sources`. They are not, so a file there that
    // cannot be read is not reported.
    let found = read_sources(
        &places_of_clients(layout),
        &project.tree,
        &project.clients,
        &*layout.ledger,
        // These files are not sources, so their faults are not this build's to report.
        &mut Diagnostics::default(),
    );
    let is_unmanaged = |path: &RelPath| {
        !layout.surroundings.is_source(path)
            && !project.in_place.is_left_out(path)
            && compilation.artifact(path).is_none()
    };

    let hint = import_hint(layout);
    let mut notes = Vec::new();
    let mut note = |what: &str, path: &RelPath, lacking: TargetSet| {
        if !lacking.is_empty() {
            let names = listed(layout.members(lacking).map(|target| &target.name));
            let note = rules::UNMANAGED.says(format!("{what} does not reach {names}"));
            notes.push(note.at(&Span::whole(path)).because("unmanaged").hint(hint));
        }
    };
    let reach = Reach { targets: &layout.targets, surroundings: &layout.surroundings };
    let modules = found.modules.iter().map(|module| &module.entry.path);
    for path in modules.filter(|path| is_unmanaged(path)) {
        note(path.as_str(), path, TargetSet::all(&layout.targets) - reach.loaders(path).all);
    }
    let settings = &found.in_place.settings;
    for file in settings.iter().filter(|file| is_unmanaged(&file.path)) {
        for server in file.items.iter().filter(|item| item.section == SettingsSection::Servers) {
            let what = format!("the server `{}` in {}", server.name, file.path);
            note(&what, &file.path, targets_without(server, settings, compilation));
        }
    }
    notes
}

/// The folders and settings files that the targets' clients read, spelt as under `sources`.
fn places_of_clients(layout: &FolderLayout<'_>) -> Vec<Spanned<String>> {
    let mut paths = BTreeSet::new();
    for binding in layout.targets.iter().map(|target| &target.binding) {
        paths.extend(binding.own_places().map(|place| place.root()));
        paths.extend(binding.all_settings_files().cloned());
    }
    paths.retain(|path| !layout.ledger.owns(path));
    paths.iter().map(|path| Spanned::new(path.to_string(), &Span::default())).collect()
}

/// The targets that could have an MCP server, and get this one from neither the user nor kfc.
fn targets_without(
    server: &SettingsItem,
    users_files: &[SettingsFile],
    compilation: &Compilation<'_>,
) -> TargetSet {
    let is_in = |path: &RelPath| {
        let files = users_files.iter().filter(|file| file.path == *path);
        let mut of_user = files.flat_map(|file| &file.items);
        let mut of_kfc = compilation.entries.iter().map(|wanted| &wanted.entry);
        of_user.any(|item| item.rival_name() == server.rival_name())
            || of_kfc.any(|entry| entry.file == *path && entry.slot.at.last() == Some(&server.name))
    };
    compilation.layout.matching(|target| {
        target.binding.mcp.is_some() && !target.binding.all_settings_files().any(is_in)
    })
}

/// A project that has only ever left its clients' files in place is advised to go on so.
fn import_hint(layout: &FolderLayout<'_>) -> &'static str {
    let mut natives = layout.candidates.iter().filter(|module| module.native().is_some());
    let has_imported_copies = natives.any(|module| module.file.in_place.is_none());
    if layout.context.project.config.sources.is_empty() || has_imported_copies {
        "share it with `kfc import`"
    } else {
        "share it with `kfc import --in-place`"
    }
}
