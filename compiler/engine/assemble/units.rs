//! Compiles every placement of a folder, and gives the files that come from a single unit.

use super::artifact::{Artifact, Content, add_or_merge};
use super::compilation::{Compilation, PlacedUnit};
use crate::diagnostic::{Diagnostics, Result};
use crate::emit::module::CompanionFile;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::unit::Unit;
use crate::engine::graph::world::PlacementView;
use crate::files::parallel;
use crate::passes::select::{Placement, PlacementForm};
use crate::text::Text;

/// One for each placement, unless it is a source in place or its module could not be read.
pub fn compile_all(layout: &FolderLayout<'_>, diagnostics: &mut Diagnostics) -> Vec<Option<Unit>> {
    let placements = &layout.placements.all;
    layout.context.progress.expect(placements.len());
    // A module's placements are compiled together, so that it is parsed once and then dropped.
    let by_module: Vec<_> = placements.chunk_by(|a, b| a.module == b.module).collect();
    let results = parallel::map(&by_module, |placements| compile_module(layout, placements));

    let units: Vec<_> = results
        .into_iter()
        .flatten()
        .map(|result| diagnostics.ok_or_report(result).flatten())
        .collect();
    for unit in units.iter().flatten() {
        diagnostics.extend(unit.compiled.diagnostics.iter().cloned());
    }
    units
}

fn compile_module(
    layout: &FolderLayout<'_>,
    placements: &[Placement],
) -> Vec<Result<Option<Unit>>> {
    let mut units = Vec::with_capacity(placements.len());
    for placement in placements {
        units.push(match placement.form {
            PlacementForm::InPlace => Ok(None),
            _ => Unit::get(PlacementView { layout, placement }).map(Some),
        });
        layout.context.progress.step();
    }
    layout.context.catalogue.release(placements[0].module);
    units
}

/// The files that hold one module each.
pub fn whole_files<'s>(compilation: &Compilation<'s>) -> Vec<Artifact<'s>> {
    let mut files = Vec::new();
    for PlacedUnit { index, placement, unit } in compilation.placed_units() {
        if placement.is_combined || placement.form == PlacementForm::Listed {
            continue;
        }
        let module = compilation.layout.candidates[placement.module];
        files.push(Artifact {
            path: placement.path.clone(),
            content: Content::Unit(index),
            fingerprint: unit.compiled.fingerprint,
            size: unit.compiled.size,
            saved: unit.compiled.saved,
            is_native: module.native().is_some(),
            targets: placement.readers,
            kind: Some(module.header.role.kind()),
            sources: vec![module.path().clone()],
            record: unit.compiled.provenance.clone(),
            span: module.header.span.clone(),
        });
    }
    files
}

/// Adds the small files that a binding asks for beside a module's own.
pub fn add_companions<'s>(compilation: &Compilation<'s>, artifacts: &mut Vec<Artifact<'s>>) {
    let layout = &compilation.layout;
    for PlacedUnit { placement, unit, .. } in compilation.placed_units() {
        let header = layout.candidates[placement.module].header;
        let span = &header.span;
        for CompanionFile { owner, path, text } in &unit.compiled.companions {
            // A skill that brings a file of the same name keeps its own.
            if layout.skill_files(placement).any(|file| file.path == *path) {
                continue;
            }
            let owner = placement.owners.ids().nth(*owner).into_iter().collect();
            let companion = Artifact {
                sources: vec![span.file.clone()],
                is_native: header.native.is_some(),
                ..Artifact::of_text(path.clone(), Text::derived(text, span), owner, span)
            };
            add_or_merge(artifacts, companion);
        }
    }
}
