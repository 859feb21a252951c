//! Folders of named YAML files, in which the project's replace or extend the built-in ones.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::files::{RelPath, Tree, builtin_root};
use crate::text::yaml::{self, Node};

pub struct Shelf {
    /// What the files describe, for messages.
    pub noun: &'static str,
    builtin: BTreeMap<String, RelPath>,
    own: BTreeMap<String, RelPath>,
}

impl Shelf {
    pub fn list(
        tree: &Tree,
        root: &RelPath,
        folder: &str,
        noun: &'static str,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut by_name = |root: &RelPath| {
            let folder = root.child(folder);
            let files = yaml::files_in(tree, &folder, diagnostics)
                .into_iter()
                .filter(|path| path.parent() == folder);
            files.map(|path| (path.stem().to_owned(), path)).collect()
        };
        Self { noun, builtin: by_name(&builtin_root()), own: by_name(root) }
    }

    /// Sorted.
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

    pub fn path(&self, name: &str) -> Option<&RelPath> {
        self.own.get(name).or_else(|| self.builtin.get(name))
    }

    /// The file at `path` and those that it extends, the most distant first.
    pub fn lineage(
        &self,
        tree: &Tree,
        path: &RelPath,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Node>> {
        let mut paths = vec![path];
        let mut nodes = Vec::new();
        while let Some(&path) = paths.get(nodes.len()) {
            let mut node = yaml::read(tree, path, diagnostics)?;
            let parent = node.remove("extends");
            nodes.push(Node { span: Span::new(path, 0..0), ..node });
            let Some(parent) = parent else { break };
            let name = parent.text().unwrap_or_default();
            // A file that extends its own name means the built-in one that it replaces.
            let found = if name == path.stem() {
                self.builtin.get(name).or(Some(path))
            } else {
                self.path(name)
            };
            let Some(found) = found else {
                let error = rules::UNKNOWN_NAME
                    .says(format!("there is no {} `{name}` to extend", self.noun));
                diagnostics.push(error.at(&parent.span).hint(suggest(name, self.names())));
                return None;
            };
            if paths.contains(&found) {
                let circle: Vec<_> = paths.iter().chain([&found]).map(|path| path.stem()).collect();
                let error =
                    rules::CYCLE.says(format!("these extend each other: {}", circle.join(" → ")));
                diagnostics.push(error.at(&parent.span).hint("remove one `extends`"));
                return None;
            }
            paths.push(found);
        }
        nodes.reverse();
        Some(nodes)
    }
}
