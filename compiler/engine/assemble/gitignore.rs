//! With `gitignore: true`, the block of `.gitignore` that keeps a folder's output out of git.

use std::collections::BTreeSet;

use super::Compilation;
use crate::diagnostic::Span;
use crate::emit::editor::{Slot, ignore};
use crate::emit::settings::SettingsEntry;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::manifest;
use crate::engine::plan::WantedEntry;
use crate::files::{RelPath, ignore_block};
use crate::passes::select::TargetSet;
use crate::source::config;
use crate::source::module::Kind;

pub fn keep_out_of_git(compilation: &mut Compilation<'_>) {
    let layout = &compilation.layout;
    if !layout.context.project.config.gitignore || !is_configured_output(layout) {
        return;
    }
    let file = RelPath::fixed(ignore::FILE);
    let mut listed = with_skills_as_folders(&generated_paths(compilation));
    // In any folder but the project's own, the bookkeeping is generated too.
    if !layout.folder.is_projects_own() {
        listed.extend([file.clone(), RelPath::fixed(manifest::FILE)]);
    }
    if listed.is_empty() {
        return;
    }

    let rules: String = listed.iter().map(ignore_block::rule).collect();
    let span = Span::whole(&RelPath::fixed(config::FILE));
    let entry = SettingsEntry::new(&file, Slot::key(&[], ignore::KEY), rules.into(), &span);
    compilation.entries.push(WantedEntry { entry, targets: TargetSet::all(&layout.targets) });
    compilation.kept_out_of_git = listed;
}

/// Whether kf.yaml names this folder, inside the project. Golden output is meant to be committed.
fn is_configured_output(layout: &FolderLayout<'_>) -> bool {
    layout.folder.inside.is_some()
        && !layout.context.request.golden
        && layout.targets.iter().any(|target| target.configured)
}

/// A scaffold belongs to the user, and so does a source that kfc only adds to.
fn generated_paths<'a>(compilation: &'a Compilation<'_>) -> BTreeSet<&'a RelPath> {
    let layout = &compilation.layout;
    let source_settings = &layout.context.project.in_place.settings;
    let is_source = |path: &RelPath| {
        layout.surroundings.is_source(path) || source_settings.iter().any(|file| file.path == *path)
    };
    let files = compilation.artifacts.iter().filter(|file| file.kind != Some(Kind::Scaffold));
    let settings = compilation.entries.iter().map(|wanted| &wanted.entry.file);
    files.map(|file| &file.path).chain(settings.filter(|path| !is_source(path))).collect()
}

/// A skill takes one line, however many files it has.
fn with_skills_as_folders(paths: &BTreeSet<&RelPath>) -> BTreeSet<RelPath> {
    let skill_files = paths.iter().filter(|path| path.name() == "SKILL.md");
    let skills: BTreeSet<_> = skill_files.map(|path| path.parent()).collect();
    let mut listed = BTreeSet::new();
    for &path in paths {
        let skill = path.ancestors().filter(|folder| skills.contains(folder)).last();
        listed.insert(skill.unwrap_or_else(|| path.clone()));
    }
    listed
}
