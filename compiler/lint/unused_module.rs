use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::files::RelPath;
use crate::source::module::{Header, Kind, Module};
use crate::text::markdown;

pub static RULE: Rule = Rule {
    name: "unused-module",
    level: Level::Warn,
    summary: "Nothing refers to a partial, or to a document that has an id",
    explanation: "A partial that nothing includes reaches no model. A document or reference is given an \
        id so that other modules can point to it; if none does, a reference was probably lost. Refer \
        to it with `[[ID]]`, `loads` or a link, or delete it. Only `kfc check` looks for this.",
};

pub fn check(modules: &[&Module]) -> Vec<Diagnostic> {
    let mut names = BTreeSet::new();
    let mut paths = BTreeSet::new();
    for module in modules {
        let header = &module.header;
        let mut own = BTreeSet::from_iter(module.options.loads.iter().map(|name| name.as_str()));
        let mut linked = module.body.includes();
        for text in module.body.texts() {
            own.extend(markdown::references(text.as_str()).iter().map(|reference| reference.name));
            linked.extend(markdown::destinations(text.as_str()).into_iter().map(|link| link.url));
        }
        names.extend(
            own.into_iter()
                .filter(|name| *name != header.name && Some(*name) != header.id.as_deref()),
        );
        // An include may also start from a folder further out.
        let folders: Vec<RelPath> = header.span.file.ancestors().collect();
        let resolved = linked.iter().flat_map(|link| {
            folders.iter().filter_map(|folder| folder.resolve(link.split('#').next()?))
        });
        paths.extend(resolved.filter(|path| *path != header.span.file));
    }
    let orphans = modules.iter().map(|module| &module.header).filter(|header| {
        let is_linked = paths.contains(&header.span.file);
        match (header.role.kind(), &header.id) {
            (Kind::Partial, _) => !is_linked,
            (Kind::Doc | Kind::Reference, Some(id)) => {
                !is_linked && !names.contains(id.as_str()) && !names.contains(header.name.as_str())
            }
            _ => false,
        }
    });
    let report = |header: &Header| {
        let warning =
            RULE.says(format!("nothing refers to the {} `{}`", header.role.kind(), header.name));
        warning.at(&header.span).hint("refer to it from the module that needs it, or delete it")
    };
    orphans.map(report).collect()
}
