//! What can be judged only once all that a folder should hold is known.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::diagnostic::{Diagnostics, Span, rules};
use crate::engine::assemble::{Artifact, Compilation, Content};
use crate::engine::plan::link_as_text;
use crate::files::{RelPath, fold_case};
use crate::lint::{client_limit, listing_budget, loaded_twice, token_budget};
use crate::passes::select;
use crate::source::binding::{Capability, Limits};
use crate::source::module::Kind;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

pub fn run(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let site = &compilation.site;
    one_model_for_each_file(compilation, diagnostics);
    one_source_for_each_path(compilation, diagnostics);
    loaded_twice::check_modules(&site.candidates, &site.targets, &site.layout, diagnostics);
    diagnostics.extend(loaded_twice::check_instructions(
        &site.candidates,
        &site.targets,
        &site.layout,
    ));
    diagnostics.extend(
        site.surroundings.links.flattened.iter().map(|path| link_as_text(&site.folder, path)),
    );
    let is_always_on = |file: &RelPath| {
        site.layout.all.iter().any(|placement| {
            placement.is_combined && site.candidates[placement.module].file.entry.path == *file
        })
    };
    let instructions =
        compilation.artifacts.iter().find(|artifact| artifact.kind == Some(Kind::Instructions));
    diagnostics.extend(instructions.into_iter().flat_map(|file| {
        loaded_twice::check_includes(&file.path, &file.sources, &file.record.included, is_always_on)
    }));
    for (index, target) in TargetId::enumerate(&site.targets).filter(|(_, target)| target.wanted) {
        listing(compilation, index, diagnostics);
        let uploads = compilation.artifacts.iter().filter(|artifact| {
            artifact.targets.contains(index) && artifact.kind != Some(Kind::Instructions)
        });
        diagnostics.extend(client_limit::check_count(|| uploads.count(), target));
        let refused = site
            .session
            .project
            .inventory
            .shipped
            .iter()
            .filter(|file| target.has_pack(file.pack) && !site.receivers(file).contains(index));
        for file in refused.filter(|_| target.binding.can.contains(&Capability::Files)) {
            let warning = rules::UNSUPPORTED.says(format!(
                "{} refuses {}, so it is left out",
                target.binding.title, file.lands
            ));
            diagnostics.push(
                warning
                    .at(&Span::whole(&file.entry.path))
                    .hint("move it to another folder")
                    .for_target(&target.name),
            );
        }
        for artifact in
            compilation.artifacts.iter().filter(|artifact| artifact.targets.contains(index))
        {
            sizes(compilation, artifact, target, diagnostics);
        }
    }
}

fn one_model_for_each_file(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let mut judged = BTreeSet::new();
    let specialised = compilation
        .artifacts
        .iter()
        .filter(|artifact| artifact.kind.is_some_and(|kind| kind != Kind::Scaffold));
    for artifact in specialised.filter(|artifact| judged.insert(artifact.targets)) {
        let mut readers = compilation.site.members(artifact.targets);
        let Some(first) = readers.next() else { continue };
        let Some(other) = readers.find(|other| other.profile.id != first.profile.id) else {
            continue;
        };
        let message = format!(
            "{} would be built for two models: {} for `{}`, and {} for `{}`",
            artifact.path, first.profile.id, first.name, other.profile.id, other.name,
        );
        let hint = if first.name == other.name {
            "put `{model}` in the output folder's name"
        } else {
            "give them one model, or give one an `output` of its own"
        };
        diagnostics.push(
            rules::CONFLICT
                .says(message)
                .at_some(other.span.as_ref().or(first.span.as_ref()))
                .hint(hint),
        );
    }
}

/// Paths that differ only in case are one file on macOS and Windows.
fn one_source_for_each_path(compilation: &Compilation<'_>, diagnostics: &mut Diagnostics) {
    let settings: HashMap<&RelPath, &Span> =
        compilation.entries.iter().map(|wanted| (&wanted.entry.file, &wanted.entry.span)).collect();
    let files = || {
        compilation
            .artifacts
            .iter()
            .map(|artifact| (&artifact.path, &artifact.span))
            .chain(settings.iter().map(|(path, span)| (*path, *span)))
    };
    let mut taken =
        HashMap::with_capacity_and_hasher(compilation.artifacts.len(), Default::default());
    let mut clash = |path: &str, first: &Span, second: &Span| {
        let error =
            rules::CONFLICT.says(format!("{} and {} both land at {path}", first.file, second.file));
        diagnostics.push(error.at(second).also(first, "the other one").hint("rename one of them"));
    };
    for (path, span) in files() {
        if let Some(first) = taken.insert(fold_case(path.as_str()), span) {
            clash(path.as_str(), first, span);
        }
    }
    for (path, span) in files() {
        let folded = fold_case(path.as_str());
        let mut folders = folded.match_indices('/').map(|(end, _)| &folded[..end]);
        if let Some((folder, file)) = folders.find_map(|folder| Some((folder, taken.get(folder)?)))
        {
            clash(folder, file, span);
        }
    }
}

fn listing(compilation: &Compilation<'_>, index: TargetId, diagnostics: &mut Diagnostics) {
    let target = compilation.site.targets[index];
    if target.binding.listing_budget.is_none() {
        return;
    }
    let own = compilation.placed().filter(|(_, placement, unit)| {
        placement.owners.contains(index) && unit.compiled.listing_cost > 0
    });
    let listed = own.filter_map(|(_, placement, unit)| {
        let header = compilation.site.candidates[placement.module].header;
        select::output_for(target, placement.role)?
            .listed
            .then_some((unit.compiled.listing_cost, &header.span))
    });
    diagnostics.extend(listing_budget::check(target, &listed.collect::<Vec<_>>()));
}

fn sizes(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    target: &Target,
    diagnostics: &mut Diagnostics,
) {
    // Of several equal instruction files, a client is held to the one that is its own.
    let is_a_copy = |kind| {
        kind == Kind::Instructions
            && target.binding.instructions().is_some_and(|own| own.name() != artifact.path.name())
    };
    let Some(kind) = artifact.kind.filter(|&kind| !is_a_copy(kind)) else { return };
    let (path, span) = (&artifact.path, &artifact.span);
    let file = token_budget::File { path, kind, bytes: artifact.size, span };
    diagnostics.extend(token_budget::check(
        &file,
        &compilation.site.session.project.config,
        target,
        || compilation.tokens(artifact),
    ));

    // A file of one module has had its length checked with its unit.
    let Content::Text(text) = &artifact.content else { return };
    let output = target
        .binding
        .outputs
        .iter()
        .find(|(role, output)| role.kind() == kind && output.is_combined());
    let limits = output.map_or_else(Limits::default, |(_, output)| output.limits);
    diagnostics.extend(client_limit::check_characters(path, text.as_str(), target, limits, span));
    let above = path.ancestors().map(|folder| folder.parent().child(path.name()));
    let above = above.filter_map(|path| Some(compilation.artifact(&path)?.size)).sum();
    diagnostics.extend(client_limit::check_total_bytes(
        path,
        artifact.size,
        above,
        target,
        limits,
        span,
    ));
}
