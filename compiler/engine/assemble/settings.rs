//! The settings entries of all the targets in a folder, each once.

use indexmap::IndexMap;

use super::{Artifact, extras};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::emit::settings::{Entry, Place, emit};
use crate::engine::graph::layout::FolderLayout;
use crate::engine::plan::WantedEntry;
use crate::passes::select::TargetSet;
use crate::source::module::Kind;
use crate::source::target_id::TargetId;

/// In the order in which they are written. A file of permissions is added to `artifacts`.
pub fn gather<'s>(
    site: &FolderLayout<'s>,
    artifacts: &mut Vec<Artifact<'s>>,
    diagnostics: &mut Diagnostics,
) -> Vec<WantedEntry> {
    let mut all: IndexMap<Place, (Entry, TargetSet)> = IndexMap::new();
    for (index, target) in TargetId::enumerate(&site.targets) {
        let layers = site.settings(index);
        let has_instructions = artifacts.iter().any(|artifact| {
            artifact.kind == Some(Kind::Instructions) && artifact.targets.contains(index)
        });
        let mut found = Diagnostics::default();
        let emitted = emit(target, &layers, site.features(index), has_instructions, &mut found);
        diagnostics.extend(found.into_iter().map(|found| soften(site, found)));
        if let Some((path, text)) = emitted.file {
            let span = text.span(0..0);
            extras::add(
                artifacts,
                Artifact {
                    sources: vec![span.file.clone()],
                    ..Artifact::of_text(path, text, TargetSet::only(index), &span)
                },
            );
        }
        for mut entry in emitted.entries {
            entry.yields = is_in_place(site, &entry.span);
            entry.file = site.surroundings.settings_file(&entry.file).clone();
            match all.get_mut(&entry.place()) {
                Some((other, owners)) if other.value == entry.value => {
                    *owners |= TargetSet::only(index)
                }
                Some(_) if entry.yields => {}
                Some((other, owners)) => {
                    let first = &site.targets[owners.first()].name;
                    let error = rules::CONFLICT.says(format!(
                        "`{first}` and `{}` want different values for `{}` in {}",
                        target.name, entry.slot, entry.file
                    ));
                    diagnostics.push(
                        error
                            .at(&entry.span)
                            .also(&other.span, "the other value")
                            .hint("give one of them an `output` of its own"),
                    );
                }
                None => drop(all.insert(entry.place(), (entry, TargetSet::only(index)))),
            }
        }
    }
    let mut all = all.into_values().collect();
    drop_repeated_hooks(site, &mut all);
    all.into_iter().map(|(entry, targets)| WantedEntry { entry, targets }).collect()
}

fn is_in_place(site: &FolderLayout<'_>, span: &Span) -> bool {
    site.session.project.in_place.settings.iter().any(|file| file.path == span.file)
}

/// A client's own settings were not written for the others, so what they cannot use is only a note.
fn soften(site: &FolderLayout<'_>, found: Diagnostic) -> Diagnostic {
    let is_mild = found.rule == rules::UNSUPPORTED.name
        && found.span.as_ref().is_some_and(|span| is_in_place(site, span));
    if is_mild { Diagnostic { hint: None, ..found.into_note() } } else { found }
}

/// A client that also runs another's hooks must not be given them again.
fn drop_repeated_hooks(site: &FolderLayout<'_>, all: &mut Vec<(Entry, TargetSet)>) {
    for (guest, target) in TargetId::enumerate(&site.targets) {
        let is_run = |entry: &Entry| {
            entry.is_hook && target.binding.reads.iter().any(|read| read.path == entry.file)
        };
        let mut already = Vec::new();
        for (entry, owners) in
            all.iter_mut().filter(|(entry, owners)| is_run(entry) && !owners.is_empty())
        {
            *owners |= TargetSet::only(guest);
            let layers = site.settings(guest).into_iter();
            already.extend(layers.flat_map(|settings| settings.hooks_grouped_with(&entry.span)));
        }
        for (_, owners) in all
            .iter_mut()
            .filter(|(entry, _)| entry.is_hook && !is_run(entry) && already.contains(&&entry.span))
        {
            owners.remove(guest);
        }
        // With no hook left, what only the hooks needed goes too.
        let Some(table) = &target.binding.hooks else { continue };
        if !all.iter().any(|(entry, owners)| {
            owners.contains(guest)
                && entry.file == table.file
                && entry.slot.at.starts_with(&table.at)
        }) {
            let is_needed = |entry: &Entry| {
                table.needs.iter().any(|need| need.file == entry.file && need.at == entry.slot.at)
            };
            all.iter_mut()
                .filter(|(entry, _)| is_needed(entry))
                .for_each(|(_, owners)| owners.remove(guest));
        }
    }
    all.retain(|(_, owners)| !owners.is_empty());
}
