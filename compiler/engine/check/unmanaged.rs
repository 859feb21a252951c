//! What people have added to one client's files beside the output, and the other clients lack.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::engine::Compilation;
use crate::files::RelPath;
use crate::passes::select::{Reach, TargetSet};
use crate::source::native::{InPlace, Section};
use crate::text::yaml::Spanned;

pub fn check(compilation: &Compilation<'_>) -> Vec<Diagnostic> {
    let (site, project) = (&compilation.site, compilation.site.session.project);
    if !site.folder.is_projects_own() || site.targets.len() < 2 {
        return Vec::new();
    }
    let bindings = || site.targets.iter().map(|target| &target.binding);
    let places = bindings().flat_map(|binding| binding.own_places()).map(|place| place.root());
    let settings = bindings().flat_map(|binding| binding.all_settings_files()).cloned();
    let roots: BTreeSet<_> =
        places.chain(settings).filter(|root| !site.ledger.owns(root)).collect();
    let roots: Vec<_> =
        roots.iter().map(|root| Spanned::new(root.to_string(), &Span::default())).collect();
    // What cannot be read there is no source, so nothing needs saying of it.
    let (found, modules) = InPlace::read(
        &roots,
        &project.tree,
        &project.clients,
        &*site.ledger,
        &mut Diagnostics::default(),
    );

    let is_known = |path: &RelPath| {
        site.surroundings.is_source(path)
            || project.in_place.is_left_out(path)
            || compilation.artifact(path).is_some()
    };
    let has_copies = site
        .candidates
        .iter()
        .any(|module| module.native().is_some() && module.file.in_place.is_none());
    let flag = if project.config.sources.is_empty() || has_copies { "" } else { " --in-place" };
    let note = |what: String, path: &RelPath, lacking: Vec<&String>| {
        let note = rules::UNMANAGED.says(format!("{what} does not reach {}", listed(&lacking)));
        let note = note.at(&Span::whole(path)).because("unmanaged");
        (!lacking.is_empty()).then(|| note.hint(format!("share it with `kfc import{flag}`")))
    };
    let reach = Reach { targets: &site.targets, surroundings: &site.surroundings };
    let mut notes = Vec::new();
    for path in modules.iter().map(|module| &module.entry.path).filter(|path| !is_known(path)) {
        let lacking = TargetSet::all(&site.targets) - reach.loaders(path).all;
        notes.extend(note(
            path.to_string(),
            path,
            site.members(lacking).map(|target| &target.name).collect(),
        ));
    }
    for file in found.settings.iter().filter(|file| !is_known(&file.path)) {
        for server in file.items.iter().filter(|item| item.section == Section::Servers) {
            let has_it = |path: &RelPath| {
                let mut of_users = found
                    .settings
                    .iter()
                    .filter(|other| other.path == *path)
                    .flat_map(|other| &other.items);
                let mut of_kfcs =
                    compilation.entries.iter().filter(|wanted| wanted.entry.file == *path);
                of_users.any(|item| item.rival_name() == server.rival_name())
                    || of_kfcs.any(|wanted| wanted.entry.slot.at.last() == Some(&server.name))
            };
            let lacking = site.targets.iter().filter(|target| {
                target.binding.mcp.is_some() && !target.binding.all_settings_files().any(has_it)
            });
            let what = format!("the server `{}` in {}", server.name, file.path);
            notes.extend(note(what, &file.path, lacking.map(|target| &target.name).collect()));
        }
    }
    notes
}
