//! Turns a folder's units, files and settings into the list of what it should hold.
//!
//! It never writes a file, and never compares that list with what the folder holds now. That is
//! the planner's job.

mod archive;
mod artifact;
mod binding_files;
mod combined;
mod compilation;
mod copies;
mod gitignore;
mod links;
mod personal;
pub mod runtime;
mod settings;
#[cfg(test)]
mod tests;
mod units;

use std::collections::BTreeSet;

use super::graph::layout::FolderLayout;
use crate::diagnostic::Diagnostics;
pub use artifact::{Artifact, Content};
pub use compilation::{Compilation, SettingsText};
pub use gitignore::keep_out_of_git;
pub use links::link_copies;
pub use personal::keep_personal;

pub fn run<'s>(layout: FolderLayout<'s>, diagnostics: &mut Diagnostics) -> Compilation<'s> {
    let mut compilation = Compilation {
        units: units::compile_all(&layout, diagnostics),
        layout,
        artifacts: Vec::new(),
        entries: Vec::new(),
        kept_out_of_git: BTreeSet::new(),
    };
    let layout = &compilation.layout;

    let mut artifacts = units::whole_files(&compilation);
    let combined = combined::files(&compilation, &|_| true);
    artifacts.extend(combined.files);
    artifacts.extend(copies::copied_files(layout, diagnostics));
    artifacts.extend(copies::joined_files(layout, diagnostics));
    units::add_companions(&compilation, &mut artifacts);
    binding_files::add(layout, &mut artifacts, diagnostics);
    compilation.entries = settings::gather(layout, &mut artifacts, diagnostics);
    compilation.entries.extend(combined.blocks);
    compilation.artifacts = artifacts;

    // Archives come last, since they hold all the rest.
    let archives = archive::all(&compilation, diagnostics);
    compilation.artifacts.extend(archives);
    compilation.artifacts.sort_by(|a, b| a.path.cmp(&b.path));
    compilation
}
