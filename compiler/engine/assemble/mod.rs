//! Turns a folder's units, files and settings into the list of what it should hold.

mod archive;
mod artifact;
mod combined;
mod compilation;
mod extras;
mod gitignore;
mod links;
mod personal;
pub mod runtime;
mod settings;

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::graph::layout::FolderLayout;
use super::graph::unit::Unit;
use super::graph::world::PlacementView;
use crate::diagnostic::Diagnostics;
use crate::passes::select::{Placement, PlacementForm};
pub use artifact::{Artifact, Content};
pub use compilation::{Compilation, SettingsText};
pub use gitignore::keep_out_of_git;
pub use personal::keep_personal;

pub fn run<'s>(site: FolderLayout<'s>, diagnostics: &mut Diagnostics) -> Compilation<'s> {
    let progress = site.session.progress;
    progress.expect(site.layout.all.len());
    let compile = |placements: &[Placement]| {
        let units: Vec<_> = placements
            .iter()
            .map(|placement| {
                (placement.form != PlacementForm::InPlace)
                    .then(|| Unit::get(PlacementView { layout: &site, placement }))
            })
            .inspect(|_| progress.step())
            .collect();
        site.session.catalogue.release(placements[0].module);
        units
    };
    let units: Vec<_> =
        site.layout.all.par_chunk_by(|a, b| a.module == b.module).flat_map_iter(compile).collect();
    let units = units.into_iter().map(|unit| diagnostics.ok_or_report(unit?)).collect();
    let mut compilation = Compilation {
        site,
        units,
        artifacts: Vec::new(),
        entries: Vec::new(),
        kept_out_of_git: BTreeSet::new(),
    };
    diagnostics.extend(
        compilation.placed().flat_map(|(_, _, unit)| unit.compiled.diagnostics.iter().cloned()),
    );

    let mut artifacts = whole_files(&compilation);
    let combined = combined::files(&compilation, &|_| true);
    artifacts.extend(combined.files);
    artifacts.extend(
        extras::copies(&compilation.site)
            .into_iter()
            .filter_map(|copy| diagnostics.ok_or_report(copy)),
    );
    artifacts.extend(extras::joined(&compilation.site, diagnostics));
    extras::add_companions(&compilation, &mut artifacts);
    extras::add_binding_files(&compilation.site, &mut artifacts, diagnostics);
    compilation.entries = settings::gather(&compilation.site, &mut artifacts, diagnostics);
    compilation.entries.extend(combined.blocks);
    compilation.artifacts = artifacts;
    let archives = archive::all(&compilation, diagnostics);
    compilation.artifacts.extend(archives);
    compilation.artifacts.sort_by(|a, b| a.path.cmp(&b.path));
    compilation
}

/// With `links: true`, puts links in the place of equal copies.
pub fn link_copies(compilation: &mut Compilation<'_>) {
    let session = compilation.site.session;
    if session.project.config.links
        && compilation.site.folder.is_projects_own()
        && !session.request.personal
    {
        links::replace_copies(&compilation.site, &mut compilation.artifacts);
    }
}

fn whole_files<'s>(compilation: &Compilation<'s>) -> Vec<Artifact<'s>> {
    let artifact = |(index, placement, unit): (usize, &Placement, &Unit)| {
        let module = compilation.site.candidates[placement.module];
        Artifact {
            path: placement.path.clone(),
            content: Content::Unit(index),
            fingerprint: unit.compiled.fingerprint,
            size: unit.compiled.size,
            saved: unit.compiled.saved,
            is_native: module.native().is_some(),
            targets: placement.readers,
            kind: Some(module.header.role.kind()),
            sources: vec![module.file.entry.path.clone()],
            record: unit.compiled.provenance.clone(),
            span: module.header.span.clone(),
        }
    };
    compilation
        .placed()
        .filter(|(_, placement, _)| {
            !placement.is_combined && placement.form != PlacementForm::Listed
        })
        .map(artifact)
        .collect()
}
