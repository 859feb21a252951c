//! Cuts a compilation with the personal layer down to what the team's lacks and git does not track.

use foldhash::HashSet;

use super::{Artifact, Compilation, combined};
use crate::diagnostic::{Diagnostic, Span, rules};
use crate::emit::editor::ignore;
use crate::engine::plan::WantedEntry;
use crate::files::RelPath;
use crate::passes::select::TargetSet;
use crate::source::config::LOCAL_FILE;
use crate::source::module::Kind;
use crate::source::target::Target;

/// `team` is the same folder without the personal layer. Gives notes on what has nowhere to go.
pub fn keep_personal(
    compilation: &mut Compilation<'_>,
    team: Option<&Compilation<'_>>,
) -> Vec<Diagnostic> {
    let project = compilation.site.session.project;
    let teams_entries =
        || team.into_iter().flat_map(|team| &team.entries).map(|wanted| &wanted.entry);
    let teams_settings: HashSet<_> = teams_entries().map(|entry| &entry.file).collect();
    let is_shared = |path: &RelPath| {
        let is_teams = |team: &Compilation<'_>| {
            let mut names = path.ancestors().chain([path.clone()]);
            names.any(|name| team.artifact(&name).is_some())
                || team.site.surroundings.is_source(path)
        };
        team.is_some_and(is_teams)
            || teams_settings.contains(path)
            || project.in_place.settings.iter().any(|file| file.path == *path)
            || project.tree.ignored.tracks(path)
    };
    let mut notes = Vec::new();

    let local = project.local_folder();
    let own_parts = combined::files(compilation, &|placement| {
        compilation.site.candidates[placement.module].file.entry.path.is_within(&local)
    });
    let mut kept = Vec::new();
    let mut served = TargetSet::default();
    for part in
        own_parts.files.into_iter().filter(|part| is_shared(&part.path) && !part.sources.is_empty())
    {
        for target in part.targets.ids() {
            let binding = &compilation.site.targets[target].binding;
            let beside = binding.instructions().and_then(|file| binding.client.personal.get(file));
            let beside = beside.filter(|path| {
                part.kind == Some(Kind::Instructions)
                    && part.path.parent().is_root()
                    && !is_shared(path)
            });
            if let (Some(path), Ok(Some(text))) = (beside, compilation.text(&part))
                && !served.contains(target)
            {
                let only = TargetSet::only(target);
                served |= only;
                kept.push(Artifact {
                    sources: part.sources.clone(),
                    ..Artifact::of_text(path.clone(), text.into_owned(), only, &part.span)
                });
            }
        }
    }
    // Where the team has a link or nothing, there are no bytes to compare.
    let is_changed =
        |artifact: &Artifact<'_>| match team.and_then(|team| team.artifact(&artifact.path)) {
            Some(teams) if teams.kind.is_some() => teams.fingerprint != artifact.fingerprint,
            _ => artifact.sources.iter().any(|source| source.is_within(&local)),
        };
    for artifact in std::mem::take(&mut compilation.artifacts) {
        if !is_shared(&artifact.path) {
            kept.push(artifact);
        } else if is_changed(&artifact) {
            let is_instructions = artifact.kind == Some(Kind::Instructions);
            let lacking =
                if is_instructions { artifact.targets - served } else { artifact.targets };
            notes.extend(nowhere(compilation, lacking, &artifact.path));
        }
    }
    kept.sort_by(|a, b| a.path.cmp(&b.path));
    compilation.artifacts = kept;

    let teams: HashSet<_> =
        teams_entries().map(|entry| (&entry.file, &entry.slot, &entry.value)).collect();
    for WantedEntry { mut entry, targets } in std::mem::take(&mut compilation.entries) {
        let is_known = teams.contains(&(&entry.file, &entry.slot, &entry.value));
        if is_known || entry.file.name() == ignore::FILE {
            continue;
        }
        let beside = compilation
            .site
            .members(targets)
            .find_map(|target| target.binding.client.personal.get(&entry.file));
        let place = beside.into_iter().chain([&entry.file]).find(|path| !is_shared(path)).cloned();
        match place {
            Some(path) => {
                entry.file = path;
                compilation.entries.push(WantedEntry { entry, targets });
            }
            None => notes.extend(nowhere(compilation, targets, &entry.file)),
        }
    }
    notes
}

fn nowhere(compilation: &Compilation<'_>, targets: TargetSet, shared: &RelPath) -> Vec<Diagnostic> {
    let note = |target: &Target| {
        let title = &target.binding.title;
        rules::NOT_SHARED
            .says(format!(
                "{title} is not given what is yours alone in {shared}: the team shares that file"
            ))
            .at(&Span::whole(&RelPath::fixed(LOCAL_FILE)))
            .because(format!("personal {title}"))
    };
    compilation.site.members(targets).map(note).collect()
}
