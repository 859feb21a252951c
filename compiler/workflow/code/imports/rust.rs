//! Rust's `mod name;`, which names a file.

use super::import::{BrokenImport, CodeImport, Ecosystem, ImportedName};
use super::project::ProjectFiles;
use crate::files::RelPath;
use crate::workflow::code::tree::{CodeTree, parts};

/// Any other attribute may give a module another path, or a condition under which it is needed.
const HARMLESS_ATTRIBUTES: [&str; 2] = ["#[cfg(test)]", "#[macro_use]"];

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    let mut imports = Vec::new();
    // In the tree, an item's attributes are the siblings before it.
    let mut is_redirected = false;
    for item in parts(tree.root()) {
        if item.kind() == "attribute_item" {
            is_redirected |= !HARMLESS_ATTRIBUTES.contains(&tree.text_of(item));
            continue;
        }
        if item.kind() == "mod_item"
            && !is_redirected
            && item.child_by_field_name("body").is_none()
            && let Some(name) = item.child_by_field_name("name")
        {
            imports.push(CodeImport::of_module(Ecosystem::Rust, ImportedName::of(tree, name)));
        }
        is_redirected = false;
    }
    imports
}

pub fn check(
    project: &ProjectFiles<'_>,
    file: &RelPath,
    import: &CodeImport,
) -> Option<BrokenImport> {
    let name = import.module.text.trim_start_matches("r#");
    // Cargo.toml can make any file a crate's root, whose modules are beside it and not below it.
    for folder in [file.parent(), file.parent().child(file.stem())] {
        let module = folder.child(name);
        if project.has_file(&folder.child(&format!("{name}.rs")))
            || project.has_file(&module.child("mod.rs"))
            || project.is_made_later(&module, &["rs"])
        {
            return None;
        }
    }
    Some(import.no_such_file())
}
