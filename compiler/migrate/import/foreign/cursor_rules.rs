//! Imports a folder that holds nothing but Cursor rules, as collections of them do.

use std::fs;

use super::importer::Importer;
use super::module::ForeignModule;
use super::setup::ForeignSetup;
use crate::files::{RelPath, Tree};
use crate::source::module::Kind;

pub struct LooseCursorRules;

impl Importer for LooseCursorRules {
    fn read(&self, setup: &mut ForeignSetup<'_>) {
        if setup.has_found_anything() {
            return;
        }
        for path in top_level_paths(setup.tree) {
            if !path.has_extension("mdc") || !setup.options.admits(&path) {
                continue;
            }
            setup.add_target("cursor");
            if setup.options.in_place {
                setup.in_place.push(path);
            } else if let Some(text) = setup.read_text_at(&path) {
                setup.modules.push(ForeignModule::new(&path, Kind::Rule, path.stem(), text));
            }
        }
    }
}

fn top_level_paths(tree: &Tree) -> Vec<RelPath> {
    // The import has already checked that the folder can be listed.
    let entries = fs::read_dir(tree.root()).into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        entries.filter_map(|entry| RelPath::new(entry.file_name().to_str()?)).collect();
    paths.sort();
    paths
}
