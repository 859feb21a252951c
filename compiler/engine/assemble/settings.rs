//! The settings entries of all the targets in a folder, each once.

use indexmap::IndexMap;

use super::artifact::{Artifact, add_or_merge};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::emit::settings::{EntryIdentity, SettingsEntry, SettingsInputs, WholeFile, emit};
use crate::engine::graph::layout::FolderLayout;
use crate::engine::plan::WantedEntry;
use crate::passes::select::TargetSet;
use crate::source::binding::HookTable;
use crate::source::module::Role;
use crate::source::portable::PathRule;
use crate::source::project::Project;
use crate::source::target_id::TargetId;
use crate::text::yaml::Node;

/// The entries, in the order in which they are written. The files of settings that kfc writes
/// whole are added to `artifacts`.
pub fn gather<'s>(
    layout: &FolderLayout<'s>,
    artifacts: &mut Vec<Artifact<'s>>,
    diagnostics: &mut Diagnostics,
) -> Vec<WantedEntry> {
    let project = layout.context.project;
    let mut by_place: IndexMap<EntryIdentity, WantedEntry> = IndexMap::new();
    for (id, target) in TargetId::enumerate(&layout.targets) {
        let targets = TargetSet::only(id);
        let has_instructions =
            artifacts.iter().any(|file| file.is_instructions() && file.targets.contains(id));
        let layers = layout.settings(id);
        let mut found = Diagnostics::default();
        let inputs = inputs(layout, id, has_instructions, diagnostics);
        let emitted = emit(target, &layers, &inputs, &mut found);
        diagnostics.extend(found.into_iter().map(|found| soften(found, project)));

        for WholeFile { path, text } in emitted.files {
            let span = text.span(0..0);
            let file = Artifact::of_text(path, text, targets, &span);
            add_or_merge(artifacts, Artifact { sources: vec![span.file], ..file });
        }

        for mut entry in emitted.entries {
            entry.yields = is_from_a_client(&entry.span, project);
            entry.file = layout.surroundings.settings_file(&entry.file).clone();
            match by_place.get_mut(&entry.place()) {
                Some(earlier) if earlier.entry.value == entry.value => earlier.targets.insert(id),
                // What is only passed on from another client gives way.
                Some(_) if entry.yields => {}
                Some(earlier) => diagnostics.push(conflict(earlier, &entry, id, layout)),
                None => {
                    by_place.insert(entry.place(), WantedEntry { entry, targets });
                }
            }
        }
    }

    let mut entries: Vec<_> = by_place.into_values().collect();
    for id in TargetId::all(layout.targets.len()) {
        drop_repeated_hooks(id, layout, &mut entries);
        drop_unused_hook_support(id, layout, &mut entries);
    }
    entries.retain(|wanted| !wanted.targets.is_empty());
    entries
}

fn inputs<'s>(
    layout: &FolderLayout<'s>,
    id: TargetId,
    has_instructions: bool,
    diagnostics: &mut Diagnostics,
) -> SettingsInputs<'s> {
    let features = layout.features(id);
    let guests = guests_of(layout, id);
    let subfolder = layout.subfolder();
    let path_rules =
        if features.path_rules { unloaded_path_rules(layout, id, diagnostics) } else { Vec::new() };
    SettingsInputs { features, has_instructions, subfolder, guests, path_rules }
}

/// The hook tables of the other clients that also run the hooks in this target's file.
fn guests_of<'s>(layout: &FolderLayout<'s>, id: TargetId) -> Vec<&'s HookTable> {
    let Some(host) = &layout.targets[id].binding.hooks else { return Vec::new() };
    let mut guests = Vec::new();
    for binding in layout.targets.iter().map(|target| &target.binding) {
        if binding.reads.iter().any(|read| read.path == host.file) {
            guests.extend(&binding.hooks);
        }
    }
    guests
}

/// The path rules that a target's instructions only list, because its client has no such rules.
fn unloaded_path_rules(
    layout: &FolderLayout<'_>,
    id: TargetId,
    diagnostics: &mut Diagnostics,
) -> Vec<PathRule> {
    let output = layout.targets[id].binding.outputs.get(&Role::PathRule);
    if output.is_none_or(|output| output.index.is_none()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for placement in layout.placements_read_by(id).filter(|it| it.role == Role::PathRule) {
        let module = layout.context.catalogue.keep(placement.module, layout.context.project);
        let Some(module) = diagnostics.ok_or_report(module) else { continue };
        let globs = module.keys.get("paths").into_iter().flat_map(Node::items);
        let paths = globs.filter_map(Node::text).map(String::from).collect();
        found.push(PathRule { paths, file: placement.path.clone() });
    }
    found
}

/// Whether a setting comes from a client's own file, and not from kf.yaml or a pack.
fn is_from_a_client(span: &Span, project: &Project) -> bool {
    project.in_place.settings.iter().any(|file| file.path == span.file)
}

/// A client's own settings were not written for the others, so what they cannot use is only a note.
fn soften(found: Diagnostic, project: &Project) -> Diagnostic {
    if found.rule == rules::UNSUPPORTED.name
        && found.span.as_ref().is_some_and(|span| is_from_a_client(span, project))
    {
        return Diagnostic { hint: None, ..found.into_note() };
    }
    found
}

fn conflict(
    earlier: &WantedEntry,
    entry: &SettingsEntry,
    target: TargetId,
    layout: &FolderLayout<'_>,
) -> Diagnostic {
    let first = &layout.targets[earlier.targets.first()].name;
    let second = &layout.targets[target].name;
    let SettingsEntry { slot, file, .. } = entry;
    rules::CONFLICT
        .says(format!("`{first}` and `{second}` want different values for `{slot}` in {file}"))
        .at(&entry.span)
        .also(&earlier.entry.span, "the other value")
        .hint("give one of them an `output` of its own")
}

/// Some clients also run the hooks in another client's settings. Such a target becomes an owner
/// of those entries, and gives up its own copies, so that no hook runs twice.
fn drop_repeated_hooks(id: TargetId, layout: &FolderLayout<'_>, entries: &mut [WantedEntry]) {
    let reads = &layout.targets[id].binding.reads;
    let is_in_foreign_file =
        |entry: &SettingsEntry| reads.iter().any(|read| read.path == entry.file);

    // A hook is known by where it was written, since each platform spells it differently.
    let mut run_anyway: Vec<&Span> = Vec::new();
    for WantedEntry { entry, targets } in entries.iter_mut() {
        if entry.is_hook && is_in_foreign_file(entry) && !targets.is_empty() {
            targets.insert(id);
            for settings in layout.settings(id) {
                run_anyway.extend(settings.hooks_grouped_with(&entry.span));
            }
        }
    }
    for WantedEntry { entry, targets } in entries {
        if entry.is_hook && !is_in_foreign_file(entry) && run_anyway.contains(&&entry.span) {
            targets.remove(id);
        }
    }
}

/// A target with no hook left in its own file does without the settings that only hooks need.
fn drop_unused_hook_support(id: TargetId, layout: &FolderLayout<'_>, entries: &mut [WantedEntry]) {
    let Some(table) = &layout.targets[id].binding.hooks else { return };
    let has_own_hook = entries.iter().any(|WantedEntry { entry, targets }| {
        targets.contains(id) && entry.file == table.file && entry.slot.at.starts_with(&table.at)
    });
    if has_own_hook {
        return;
    }
    for WantedEntry { entry, targets } in entries {
        if table.needs.iter().any(|need| need.file == entry.file && need.at == entry.slot.at) {
            targets.remove(id);
        }
    }
}
