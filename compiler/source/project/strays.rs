//! Finds sources that have been put where kfc does not look for them.

use std::fs;

use crate::diagnostic::{Diagnostic, Span, rules};
use crate::files::{RelPath, Tree};
use crate::source::discover::{MODULES, is_module};
use crate::source::kind::Kind;
use crate::source::starter::USUAL_ROOT;
use crate::source::{binding, config, profile};
use crate::text::yaml::Spanned;

pub fn find(tree: &Tree, root: &Spanned<RelPath>) -> Vec<Diagnostic> {
    let modules = root.child(MODULES);
    let usual_modules = RelPath::fixed(USUAL_ROOT).child(MODULES);
    let is_root_stated = root.span.range.is_some();
    if !is_root_stated && tree.exists(&usual_modules) {
        return vec![root_not_stated(&usual_modules)];
    }
    // The usual root is kfc's alone. Any other may hold files that have nothing to do with it.
    if modules != usual_modules {
        return Vec::new();
    }

    let mut warnings = Vec::new();
    // An application may well have a `modules/` or a `wiki/` of its own, but hardly these.
    for name in [profile::FOLDER, binding::FOLDER] {
        let path = RelPath::fixed(name);
        if tree.exists(&path) {
            warnings.push(stray(&path, root));
        }
    }
    // These warnings are a courtesy, so what cannot be listed is passed over.
    for entry in fs::read_dir(tree.on_disk(root)).into_iter().flatten().flatten() {
        let Some(path) = entry.file_name().to_str().map(|name| root.child(name)) else { continue };
        if belongs_in_modules(&path) {
            warnings.push(stray(&path, &modules));
        }
    }
    warnings
}

fn belongs_in_modules(path: &RelPath) -> bool {
    // A name in capitals, such as NOTES.md, is taken for a file about the folder.
    let is_module_file = is_module(path) && path.stem().contains(char::is_lowercase);
    is_module_file || path.name() == "skills" || Kind::of_folder(path.name()).is_some()
}

fn root_not_stated(modules: &RelPath) -> Diagnostic {
    rules::INVALID_VALUE
        .says(format!("there is no `root`, so {modules} would be left out"))
        .at(&Span::whole(&RelPath::fixed(config::FILE)))
        .hint(format!("add `root: {USUAL_ROOT}`"))
}

fn stray(path: &RelPath, right_folder: &RelPath) -> Diagnostic {
    rules::STRAY_SOURCE
        .says(format!("kfc does not look for sources at {path}"))
        .at(&Span::whole(path))
        .hint(format!("move it into {right_folder}/"))
}
