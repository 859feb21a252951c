//! Finds a module that exists to be referred to, and that nothing refers to.

use std::collections::BTreeSet;

use super::stage::{AllSources, Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::files::RelPath;
use crate::source::module::{Header, Kind, Module};
use crate::text::markdown;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::AllSources(check)] };

static RULE: Rule = Rule {
    name: "unused-module",
    level: Level::Warn,
    summary: "Nothing refers to a partial, or to a document that has an id",
    explanation: "A partial reaches a model only when a module includes it. A document or \
        reference has an id so that other modules can point to it; if none does, a link to it was \
        probably deleted by mistake. Include the partial, point to the document with `[[ID]]`, \
        `loads` or a link, or delete the module. Only `kfc check` runs this rule.",
};

/// All that the modules refer to, other than themselves.
#[derive(Default)]
struct Mentions<'a> {
    /// Ids and names, from `[[...]]` and `loads`.
    names: BTreeSet<&'a str>,
    /// From includes and links.
    paths: BTreeSet<RelPath>,
}

fn check(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    let mut mentions = Mentions::default();
    for parsed in sources.modules {
        mentions.add_from(parsed.module);
    }
    for header in sources.modules.iter().map(|parsed| &parsed.module.header) {
        if is_unused(header, &mentions) {
            let kind = header.role.kind();
            let warning = RULE.says(format!("nothing refers to the {kind} `{}`", header.name));
            let hint = "refer to it from the module that needs it, or delete it";
            diagnostics.push(warning.at(&header.span).hint(hint));
        }
    }
}

fn is_unused(header: &Header, mentions: &Mentions<'_>) -> bool {
    if mentions.paths.contains(&header.span.file) {
        return false;
    }
    match (header.role.kind(), &header.id) {
        (Kind::Partial, _) => true,
        (Kind::Doc | Kind::Reference, Some(id)) => {
            !mentions.names.contains(id.as_str()) && !mentions.names.contains(header.name.as_str())
        }
        _ => false,
    }
}

impl<'a> Mentions<'a> {
    fn add_from(&mut self, module: &'a Module) {
        let header = &module.header;
        let mut names: Vec<_> = module.options.loads.iter().map(|name| name.as_str()).collect();
        let mut links = module.body.includes();
        for text in module.body.texts() {
            names.extend(markdown::references(text.as_str()).iter().map(|found| found.name));
            links.extend(markdown::destinations(text.as_str()).into_iter().map(|link| link.url));
        }

        let is_own = |name: &str| name == header.name || Some(name) == header.id.as_deref();
        self.names.extend(names.into_iter().filter(|name| !is_own(name)));

        // An include may also start from a folder further out.
        let file = &header.span.file;
        let folders: Vec<RelPath> = file.ancestors().collect();
        for link in &links {
            let path = link.split_once('#').map_or(link.as_str(), |(path, _)| path);
            let resolved = folders.iter().filter_map(|folder| folder.resolve(path));
            self.paths.extend(resolved.filter(|path| path != file));
        }
    }
}
