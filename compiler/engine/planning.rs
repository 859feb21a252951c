//! Hands a compiled folder to the planner, in the planner's terms.

use std::borrow::Cow;

use foldhash::HashSet;

use super::assemble::{Artifact, Compilation};
use super::disk::OutputDisk;
use super::graph::layout::FolderLayout;
use super::ownership::manifest::TargetRecord;
use super::plan::{self, Plan, Retire, Wanted};
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::RelPath;
use crate::source::target::Target;

/// Fails if the output folder lies among the sources.
pub fn plan_folder(
    compilation: &Compilation<'_>,
    retire: Retire<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Plan> {
    let layout = &compilation.layout;
    let context = layout.context;
    let folder = &layout.folder;
    let project = context.project;

    let no_files = HashSet::default();
    let wanted = Wanted {
        folder,
        targets: layout.targets.iter().map(|target| target_record(target)).collect(),
        built: layout.matching(|target| target.wanted),
        retire,
        installer: context.request.user.then(|| project.tree.root()),
        files: compilation.artifacts.iter().map(Artifact::wanted).collect(),
        entries: &compilation.entries,
        sources: sources_within(compilation)?,
        in_place: if folder.is_projects_own() { &project.in_place.files } else { &no_files },
        imports: &|source, path| imports(layout, source, path),
        styles: &context.cache.styles,
        content: &|path| compilation.bytes_at(path).map(Cow::into_owned),
    };
    let disk = OutputDisk {
        folder,
        stamps: &context.cache.stamps,
        ignored: context.ignored_by_people,
        kept_out_of_git: &compilation.kept_out_of_git,
        history: compilation.history(),
    };
    Ok(plan::plan(&wanted, &layout.ledger, &disk, diagnostics))
}

fn target_record(target: &Target) -> TargetRecord {
    TargetRecord {
        name: target.name.clone(),
        platform: target.binding.name.clone(),
        model: target.profile.id.value.clone(),
        unlisted: !target.configured,
    }
}

/// Whether `source` is a client's own instructions file, and has the client load `path`.
fn imports(layout: &FolderLayout<'_>, source: &RelPath, path: &RelPath) -> bool {
    let bases = layout.placements.instructions.files.iter().filter_map(|file| file.base);
    let mut natives = bases.filter_map(|base| layout.candidates[base].native());
    natives.any(|native| native.homes.contains(source) && native.imports.contains(path))
}

/// The sources that lie in the output folder, as paths from that folder.
fn sources_within(compilation: &Compilation<'_>) -> Result<Vec<RelPath>> {
    let layout = &compilation.layout;
    let project = layout.context.project;
    let folder = &layout.folder;

    // A module may include any file of the project, which is then a source too.
    let modules = project.modules_folder();
    let included = compilation.artifacts.iter().flat_map(|artifact| &artifact.record.included);
    let included: HashSet<_> = included.filter(|path| !path.is_within(&modules)).collect();
    let mut sources = project.source_paths();
    sources.extend(included.into_iter().map(|path| project.tree.on_disk(path)));

    if sources.iter().any(|source| folder.dir.starts_with(source)) {
        let shown = folder.show(&RelPath::default());
        let message = format!("the output folder {shown} is among the sources");
        return Err(rules::UNSAFE_PATH.says(message).hint("choose an `output` outside them"));
    }
    Ok(sources.iter().filter_map(|source| RelPath::below(&folder.dir, source)).collect())
}
