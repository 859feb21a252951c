//! With `gitignore: true`, the block of `.gitignore` that keeps a folder's output out of git.

use std::collections::BTreeSet;

use super::Compilation;
use crate::diagnostic::Span;
use crate::emit::editor::{Slot, ignore};
use crate::emit::settings::Entry;
use crate::engine::manifest;
use crate::engine::plan::WantedEntry;
use crate::files::{RelPath, ignore_block};
use crate::passes::select::TargetSet;
use crate::source::config;
use crate::source::module::Kind;

pub fn keep_out_of_git(compilation: &mut Compilation<'_>) {
    let (site, session) = (&compilation.site, compilation.site.session);
    let is_projects = site.folder.inside.is_some()
        && !session.request.golden
        && site.targets.iter().any(|target| target.configured);
    if !session.project.config.gitignore || !is_projects {
        return;
    }
    // A scaffold is the user's, and so is a source that kfc only adds to.
    let files =
        compilation.artifacts.iter().filter(|artifact| artifact.kind != Some(Kind::Scaffold));
    let settings = compilation.entries.iter().map(|wanted| &wanted.entry.file).filter(|path| {
        !site.surroundings.is_source(path)
            && session.project.in_place.settings.iter().all(|file| file.path != **path)
    });
    let paths: BTreeSet<&RelPath> = files.map(|artifact| &artifact.path).chain(settings).collect();
    let skills: BTreeSet<_> =
        paths.iter().filter(|path| path.name() == "SKILL.md").map(|path| path.parent()).collect();
    // A skill takes one line, however many files it has.
    let skill_or_file = |path: &RelPath| {
        path.ancestors()
            .filter(|folder| skills.contains(folder))
            .last()
            .unwrap_or_else(|| path.clone())
    };
    let mut listed: BTreeSet<_> = paths.into_iter().map(skill_or_file).collect();
    let file = RelPath::fixed(ignore::FILE);
    if !site.folder.is_projects_own() {
        listed.extend([file.clone(), RelPath::fixed(manifest::FILE)]);
    }
    if !listed.is_empty() {
        let rules: String = listed.iter().map(ignore_block::rule).collect();
        let entry = Entry::new(
            &file,
            Slot::key(&[], ignore::KEY),
            rules.into(),
            &Span::whole(&RelPath::fixed(config::FILE)),
        );
        compilation.entries.push(WantedEntry { entry, targets: TargetSet::all(&site.targets) });
        compilation.kept_out_of_git = listed;
    }
}
