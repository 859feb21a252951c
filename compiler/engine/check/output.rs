//! The checks that can run only once everything that a folder should hold is known.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::engine::assemble::{Artifact, Compilation, Content};
use crate::engine::graph::layout::FolderLayout;
use crate::engine::plan::link_as_text;
use crate::files::{RelPath, fold_case};
use crate::lint::{self, BuiltTarget, EmittedInstructions, FolderOutput, ListedModule, OutputFile};
use crate::passes::select::output_for;
use crate::source::binding::Capability;
use crate::source::module::Kind;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

pub fn run(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let layout = &compilation.layout;
    check_one_model_per_file(compilation, diagnostics);
    check_one_source_per_path(compilation, diagnostics);
    lint_folder(compilation, diagnostics);
    for path in &layout.surroundings.links.flattened {
        diagnostics.push(link_as_text(&layout.folder, path));
    }

    for (id, target) in TargetId::enumerate(&layout.targets).filter(|(_, target)| target.wanted) {
        lint_target(compilation, id, diagnostics);
        check_refused_files(layout, id, diagnostics);
        for artifact in compilation.artifacts_of(id) {
            lint_file(compilation, artifact, target, diagnostics);
        }
    }
}

/// A module's text is specialised for one model, so all the readers of a file must have that one.
fn check_one_model_per_file(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let mut checked = BTreeSet::new();
    for artifact in compilation.artifacts.iter().filter(|artifact| artifact.is_from_modules()) {
        // One error is enough for each set of readers.
        if !checked.insert(artifact.targets) {
            continue;
        }
        let mut readers = compilation.layout.members(artifact.targets);
        if let Some(first) = readers.next()
            && let Some(other) = readers.find(|other| other.profile.id != first.profile.id)
        {
            diagnostics.push(two_models(&artifact.path, first, other));
        }
    }
}

fn two_models(path: &RelPath, first: &Target, other: &Target) -> Diagnostic {
    let message = format!(
        "{path} would be built for two models: {} for `{}`, and {} for `{}`",
        first.profile.id, first.name, other.profile.id, other.name,
    );
    let hint = if first.name == other.name {
        "put `{model}` in the output folder's name"
    } else {
        "give them one model, or give one an `output` of its own"
    };
    rules::CONFLICT.says(message).at_some(other.span.as_ref().or(first.span.as_ref())).hint(hint)
}

fn check_one_source_per_path(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    // A settings file has many entries, and counts once.
    let entries = compilation.entries.iter().map(|wanted| &wanted.entry);
    let settings: HashMap<&RelPath, &Span> = entries.map(|it| (&it.file, &it.span)).collect();
    let files = || {
        let whole = compilation.artifacts.iter().map(|artifact| (&artifact.path, &artifact.span));
        whole.chain(settings.iter().map(|(path, span)| (*path, *span)))
    };

    // Paths that differ only in case are one file on macOS and Windows.
    let mut taken =
        HashMap::with_capacity_and_hasher(compilation.artifacts.len(), Default::default());
    for (path, span) in files() {
        if let Some(first) = taken.insert(fold_case(path.as_str()), span) {
            diagnostics.push(clash(path.as_str(), first, span));
        }
    }

    // A file also clashes with a folder that another file needs.
    for (path, span) in files() {
        let folded = fold_case(path.as_str());
        for (end, _) in folded.match_indices('/') {
            let folder = &folded[..end];
            if let Some(file) = taken.get(folder) {
                diagnostics.push(clash(folder, file, span));
                break;
            }
        }
    }
}

fn clash(path: &str, first: &Span, second: &Span) -> Diagnostic {
    rules::CONFLICT
        .says(format!("{} and {} both land at {path}", first.file, second.file))
        .at(second)
        .also(first, "the other one")
        .hint("rename one of them")
}

/// A platform that takes the files under `files/` may still refuse some of its folders.
fn check_refused_files(layout: &FolderLayout<'_>, id: TargetId, diagnostics: &mut Diagnostics) {
    let target = layout.targets[id];
    if !target.binding.can.contains(&Capability::Files) {
        return;
    }
    for file in &layout.context.project.inventory.shipped {
        if target.has_pack(file.pack) && !layout.receivers(file).contains(id) {
            let warning = rules::UNSUPPORTED
                .says(format!("{} refuses {}, so it is left out", target.binding.title, file.lands))
                .at(&Span::whole(&file.entry.path))
                .hint("move it to another folder");
            diagnostics.push(warning.for_target(&target.name));
        }
    }
}

fn lint_folder(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let layout = &compilation.layout;
    let instructions = compilation.artifacts.iter().find(|artifact| artifact.is_instructions());
    let folder = FolderOutput {
        candidates: &layout.candidates,
        targets: &layout.targets,
        placements: &layout.placements,
        instructions: instructions.map(|file| EmittedInstructions {
            path: &file.path,
            sources: &file.sources,
            included: &file.record.included,
        }),
    };
    lint::check_folder(&folder, diagnostics);
}

fn lint_target(compilation: &Compilation<'_>, id: TargetId, diagnostics: &mut Diagnostics) {
    let layout = &compilation.layout;
    let target = layout.targets[id];
    let mut listed = Vec::new();
    for placed in compilation.placed_units() {
        let cost = placed.unit.compiled.listing_cost;
        if cost > 0
            && placed.placement.owners.contains(id)
            && output_for(target, placed.placement.role).is_some_and(|output| output.listed)
        {
            let span = &layout.candidates[placed.placement.module].header.span;
            listed.push(ListedModule { cost, span });
        }
    }
    let file_count = compilation.artifacts_of(id).filter(|file| !file.is_instructions()).count();
    lint::check_target(&BuiltTarget { target, file_count, listed: &listed }, diagnostics);
}

fn lint_file(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    target: &Target,
    diagnostics: &mut Diagnostics,
) {
    let Some(kind) = artifact.kind else { return };
    // Of several equal instruction files, a client is held only to the one that is its own.
    if kind == Kind::Instructions
        && target.binding.instructions().is_some_and(|own| own.name() != artifact.path.name())
    {
        return;
    }
    let file = OutputFile {
        config: &compilation.layout.context.project.config,
        target,
        path: &artifact.path,
        kind,
        bytes: artifact.size,
        span: &artifact.span,
        combined_text: match &artifact.content {
            Content::Text(text) => Some(text),
            _ => None,
        },
        count_tokens: &|| compilation.tokens(artifact),
        bytes_of: &|path| compilation.artifact(path).map(|other| other.size),
    };
    lint::check_file(&file, diagnostics);
}
