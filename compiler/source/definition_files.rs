//! Finds model profiles and bindings by name, and follows their `extends`.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree, builtin_root};
use crate::text::yaml::{self, Node};

/// What sets the profiles' files apart from the bindings'.
pub struct DefinitionKind {
    pub folder: &'static str,
    /// What one file describes, for messages.
    pub noun: &'static str,
    /// The keys that lead to a file's other names.
    pub aliases_at: &'static [&'static str],
}

/// The YAML files of one kind, by name. A project's own file replaces the built-in one of its name.
pub struct DefinitionFiles {
    kind: &'static DefinitionKind,
    builtin: BTreeMap<String, RelPath>,
    own: BTreeMap<String, RelPath>,
}

impl DefinitionFiles {
    pub fn list(
        kind: &'static DefinitionKind,
        tree: &Tree,
        root: &RelPath,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let builtin = files_by_name(tree, &builtin_root().child(kind.folder), diagnostics);
        let own = files_by_name(tree, &root.child(kind.folder), diagnostics);
        Self { kind, builtin, own }
    }

    /// Every name, sorted.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.builtin.keys().chain(self.own.keys()).map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        self.own.keys().map(String::as_str)
    }

    /// The file that has this name or, failing that, this alias.
    pub fn find(&self, tree: &Tree, name: &str) -> Option<&RelPath> {
        if let Some(path) = self.path(name) {
            return Some(path);
        }
        let mut paths = self.names().into_iter().filter_map(|other| self.path(other));
        paths.find(|path| self.has_alias(tree, path, name))
    }

    /// As [`Self::find`], with an error if there is none. `at` is where the name is written;
    /// without it, the name came from the command line.
    pub fn require(&self, tree: &Tree, name: &str, at: Option<&Span>) -> Result<&RelPath> {
        self.find(tree, name).ok_or_else(|| {
            let rule = if at.is_some() { &rules::UNKNOWN_NAME } else { &rules::USAGE };
            rule.says(format!("there is no {} `{name}`", self.kind.noun))
                .at_some(at)
                .hint(suggest(name, self.names()))
        })
    }

    /// Reads the file at `path` and those that it extends. The most distant ancestor comes first.
    pub fn lineage(
        &self,
        tree: &Tree,
        path: &RelPath,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Node>> {
        let mut visited = Vec::new();
        let mut files = Vec::new();
        let mut path = path;
        loop {
            visited.push(path);
            let mut file = yaml::read(tree, path, diagnostics)?;
            let extends = file.remove("extends");
            files.push(Node { span: Span::new(path, 0..0), ..file });

            let Some(extends) = extends else { break };
            path = diagnostics.ok_or_report(self.parent(path, &extends))?;
            if visited.contains(&path) {
                diagnostics.push(cycle(&visited, path).at(&extends.span));
                return None;
            }
        }
        files.reverse();
        Some(files)
    }

    fn path(&self, name: &str) -> Option<&RelPath> {
        self.own.get(name).or_else(|| self.builtin.get(name))
    }

    fn has_alias(&self, tree: &Tree, path: &RelPath, name: &str) -> bool {
        // A broken file is reported when it is loaded, and not by every search that passes it.
        let Some(file) = yaml::read(tree, path, &mut Diagnostics::default()) else { return false };
        let aliases = self.kind.aliases_at.iter().try_fold(&file, |node, key| node.get(key));
        aliases.is_some_and(|list| list.items().iter().any(|alias| alias.text() == Some(name)))
    }

    /// The file that the `extends` in `child` names.
    fn parent<'a>(&'a self, child: &'a RelPath, extends: &Node) -> Result<&'a RelPath> {
        let name = extends.text().unwrap_or_default();
        // A file that extends its own name means the built-in one that it replaces. If there is
        // none, it does extend itself, which the caller reports as a cycle.
        if name == child.stem() {
            return Ok(self.builtin.get(name).unwrap_or(child));
        }
        self.path(name).ok_or_else(|| {
            rules::UNKNOWN_NAME
                .says(format!("there is no {} `{name}` to extend", self.kind.noun))
                .at(&extends.span)
                .hint(suggest(name, self.names()))
        })
    }
}

fn files_by_name(
    tree: &Tree,
    folder: &RelPath,
    diagnostics: &mut Diagnostics,
) -> BTreeMap<String, RelPath> {
    yaml::files_in(tree, folder, diagnostics)
        .into_iter()
        .filter(|path| path.parent() == *folder)
        .map(|path| (path.stem().to_owned(), path))
        .collect()
}

fn cycle(visited: &[&RelPath], repeated: &RelPath) -> Diagnostic {
    let mut names: Vec<&str> = visited.iter().map(|path| path.stem()).collect();
    names.push(repeated.stem());
    rules::CYCLE
        .says(format!("these extend each other: {}", names.join(" → ")))
        .hint("remove one `extends`")
}
