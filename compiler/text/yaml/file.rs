//! Finds and reads kfc's own YAML files, and checks the `format` that they state.

use serde::de::DeserializeOwned;

use super::{Node, parse, parsed_ahead, typed};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::text::Text;

/// The newest version of the source formats that this kfc reads.
pub const FORMAT: u32 = 1;

/// Reads one of kfc's own YAML files, and checks and removes its `format`.
pub fn read(tree: &Tree, path: &RelPath, diagnostics: &mut Diagnostics) -> Option<Node> {
    let node = match parsed_ahead::read(path) {
        Some(node) => Ok(node),
        None => Text::read(tree, path, diagnostics).and_then(|text| parse(&text)),
    };
    diagnostics.ok_or_report(node.and_then(without_format))
}

pub fn read_typed<T: DeserializeOwned>(
    tree: &Tree,
    path: &RelPath,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    typed(&read(tree, path, diagnostics)?, diagnostics)
}

/// The YAML files under `folder`, except those whose name starts with `.` or `_`.
pub fn files_in(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for item in tree.walk(folder) {
        match item {
            Ok(entry) if is_visible_yaml(&entry.path) => paths.push(entry.path),
            Ok(_) => {}
            Err(unreadable) => diagnostics.push(unreadable.into()),
        }
    }
    paths
}

fn is_visible_yaml(path: &RelPath) -> bool {
    let is_yaml = path.has_extension("yaml") || path.has_extension("yml");
    is_yaml && !path.name().starts_with(['.', '_'])
}

/// Removes the key `format`, and fails unless it is absent or a version that this kfc reads.
pub fn without_format(mut node: Node) -> Result<Node> {
    let Some(format) = node.remove("format") else { return Ok(node) };
    match format.text().and_then(|number| number.parse::<u32>().ok()) {
        Some(0) | None => Err(rules::INVALID_VALUE
            .says("`format` is not a version of the source format")
            .at(&format.span)
            .hint(format!("write `format: {FORMAT}`"))),
        Some(newer) if newer > FORMAT => {
            Err(Diagnostic::newer_format("this file", newer, FORMAT).at(&format.span))
        }
        Some(_) => Ok(node),
    }
}
