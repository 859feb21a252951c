//! Sources that have been put where kfc does not look for them.

use std::fs;

use crate::diagnostic::{Diagnostic, Span, rules};
use crate::files::{RelPath, Tree};
use crate::source::discover::{MODULES, is_module};
use crate::source::kind::Kind;
use crate::source::starter::USUAL_ROOT;
use crate::source::{binding, config, profile};
use crate::text::yaml::Spanned;

pub fn find(tree: &Tree, root: &Spanned<RelPath>) -> Vec<Diagnostic> {
    let (modules, usual) = (root.child(MODULES), RelPath::fixed(USUAL_ROOT).child(MODULES));
    if root.span.range.is_none() && tree.exists(&usual) {
        let error =
            rules::INVALID_VALUE.says(format!("there is no `root`, so {usual} would be left out"));
        let error = error.at(&Span::whole(&RelPath::fixed(config::FILE)));
        return vec![error.hint(format!("add `root: {USUAL_ROOT}`"))];
    }
    // Any other root may be a folder with more purposes than this one.
    if modules != usual {
        return Vec::new();
    }
    // An application may well have a `modules/` or a `wiki/` of its own, but hardly these.
    let beside = [profile::FOLDER, binding::FOLDER].map(RelPath::fixed);
    let beside =
        beside.into_iter().filter(|path| tree.exists(path)).map(|path| (path, &root.value));
    let names = fs::read_dir(tree.on_disk(root)).into_iter().flatten().flatten();
    let inside = names
        .filter_map(|entry| Some(root.child(entry.file_name().to_str()?)))
        .filter(|path| {
            (is_module(path) && path.stem().contains(char::is_lowercase))
                || path.name() == "skills"
                || Kind::of_folder(path.name()).is_some()
        })
        .map(|path| (path, &modules));
    let warn = |(path, place): (RelPath, &RelPath)| {
        let warning = rules::STRAY_SOURCE.says(format!("kfc does not look for sources at {path}"));
        warning.at(&Span::whole(&path)).hint(format!("move it into {place}/"))
    };
    beside.chain(inside).map(warn).collect()
}
