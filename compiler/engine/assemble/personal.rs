//! Cuts a compilation that has the personal layer down to what may be written for one person.

use foldhash::HashSet;

use super::{Artifact, Compilation, combined};
use crate::diagnostic::{Diagnostic, Span, rules};
use crate::emit::editor::ignore;
use crate::emit::settings::SettingsEntry;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::plan::WantedEntry;
use crate::files::RelPath;
use crate::passes::select::TargetSet;
use crate::source::config::LOCAL_FILE;
use crate::source::project::Project;

/// Nothing personal may go in a file that the team shares. It moves to the client's personal file
/// beside that one, such as CLAUDE.local.md, or else it is left out with a note.
///
/// `team` is the same folder without the personal layer. The result is those notes.
pub fn keep_personal(
    compilation: &mut Compilation<'_>,
    team: Option<&Compilation<'_>>,
) -> Vec<Diagnostic> {
    let team = TeamFiles::new(compilation.layout.context.project, team);
    let mut notes = Vec::new();
    keep_personal_files(compilation, &team, &mut notes);
    keep_personal_entries(compilation, &team, &mut notes);
    notes
}

fn keep_personal_files(
    compilation: &mut Compilation<'_>,
    team: &TeamFiles<'_>,
    notes: &mut Vec<Diagnostic>,
) {
    let mut kept = personal_instructions(compilation, team);
    let served: TargetSet = kept.iter().flat_map(|file| file.targets.ids()).collect();
    for artifact in std::mem::take(&mut compilation.artifacts) {
        if !team.shares(&artifact.path) {
            kept.push(artifact);
        } else if team.differs_from(&artifact) {
            let mut unserved = artifact.targets;
            if artifact.is_instructions() {
                unserved = unserved - served;
            }
            note_left_out(&artifact.path, unserved, &compilation.layout, notes);
        }
    }
    kept.sort_by(|a, b| a.path.cmp(&b.path));
    compilation.artifacts = kept;
}

/// For each client that has a personal instructions file, the text of the personal modules alone.
fn personal_instructions<'s>(
    compilation: &Compilation<'s>,
    team: &TeamFiles<'_>,
) -> Vec<Artifact<'s>> {
    let layout = &compilation.layout;
    let personal = combined::files(compilation, &|placement| {
        layout.candidates[placement.module].path().is_within(&team.local_folder)
    });

    let mut files: Vec<Artifact<'s>> = Vec::new();
    for part in personal.files {
        let is_root_instructions = part.is_instructions() && part.path.parent().is_root();
        if !is_root_instructions || part.sources.is_empty() || !team.shares(&part.path) {
            continue;
        }
        // A combined file always has its text at hand.
        let Ok(Some(text)) = compilation.text(&part) else { continue };
        for id in part.targets.ids() {
            let binding = &layout.targets[id].binding;
            if let Some(usual) = binding.instructions()
                && let Some(path) = binding.client.personal.get(usual)
                && !team.shares(path)
                && files.iter().all(|file| !file.targets.contains(id))
            {
                let text = text.clone().into_owned();
                let file = Artifact::of_text(path.clone(), text, TargetSet::only(id), &part.span);
                files.push(Artifact { sources: part.sources.clone(), ..file });
            }
        }
    }
    files
}

fn keep_personal_entries(
    compilation: &mut Compilation<'_>,
    team: &TeamFiles<'_>,
    notes: &mut Vec<Diagnostic>,
) {
    let teams: HashSet<_> = team.entries().map(|it| (&it.file, &it.slot, &it.value)).collect();
    for WantedEntry { mut entry, targets } in std::mem::take(&mut compilation.entries) {
        let is_teams = teams.contains(&(&entry.file, &entry.slot, &entry.value));
        // Personal output is listed in `.git/info/exclude`, and not in `.gitignore`.
        if is_teams || entry.file.name() == ignore::FILE {
            continue;
        }
        let mut clients = compilation.layout.members(targets).map(|target| &target.binding.client);
        if let Some(personal_file) = clients.find_map(|client| client.personal.get(&entry.file))
            && !team.shares(personal_file)
        {
            entry.file = personal_file.clone();
        } else if team.shares(&entry.file) {
            note_left_out(&entry.file, targets, &compilation.layout, notes);
            continue;
        }
        compilation.entries.push(WantedEntry { entry, targets });
    }
}

fn note_left_out(
    shared: &RelPath,
    targets: TargetSet,
    layout: &FolderLayout<'_>,
    notes: &mut Vec<Diagnostic>,
) {
    for target in layout.members(targets) {
        let title = &target.binding.title;
        let note = rules::NOT_SHARED.says(format!(
            "{title} is not given what is yours alone in {shared}: the team shares that file"
        ));
        let span = Span::whole(&RelPath::fixed(LOCAL_FILE));
        notes.push(note.at(&span).because(format!("personal {title}")));
    }
}

/// What the team shares: the output of its build, the sources in place, and all that git tracks.
struct TeamFiles<'a> {
    project: &'a Project,
    compilation: Option<&'a Compilation<'a>>,
    settings_files: HashSet<&'a RelPath>,
    /// Where the personal modules are.
    local_folder: RelPath,
}

impl<'a> TeamFiles<'a> {
    fn new(project: &'a Project, compilation: Option<&'a Compilation<'a>>) -> Self {
        let entries = compilation.into_iter().flat_map(|team| &team.entries);
        let settings_files = entries.map(|wanted| &wanted.entry.file).collect();
        Self { project, compilation, settings_files, local_folder: project.local_folder() }
    }

    fn entries(&self) -> impl Iterator<Item = &'a SettingsEntry> {
        self.compilation.into_iter().flat_map(|team| &team.entries).map(|wanted| &wanted.entry)
    }

    fn shares(&self, path: &RelPath) -> bool {
        if let Some(team) = self.compilation {
            // The team may have a link in place of one of the path's folders.
            let mut path_and_folders = path.ancestors().chain([path.clone()]);
            let is_output = path_and_folders.any(|path| team.artifact(&path).is_some());
            if is_output || team.layout.surroundings.is_source(path) {
                return true;
            }
        }
        self.settings_files.contains(path)
            || self.project.in_place.settings.iter().any(|file| file.path == *path)
            || self.project.tree.ignored.tracks(path)
    }

    /// Whether the personal layer has changed a file that the team shares.
    fn differs_from(&self, personal: &Artifact<'_>) -> bool {
        match self.compilation.and_then(|team| team.artifact(&personal.path)) {
            Some(teams) if teams.kind.is_some() => teams.fingerprint != personal.fingerprint,
            // Where the team has a link or nothing, there are no bytes to compare.
            _ => personal.sources.iter().any(|source| source.is_within(&self.local_folder)),
        }
    }
}
