//! Reads the code under `compiler/` into what the rules in `layers.rs` ask about: which file
//! defines each type, and which files use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, Type, UseTree};

use crate::space::REPO;

/// A path such as `engine::plan`, or one as it is written, such as `super::Change`.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct SourceFile {
    /// From `compiler/`.
    pub path: String,
    pub text: String,
    /// The structs, enums, traits and aliases at its top level.
    pub types: Vec<String>,
    /// The types for which it has an `impl` that is not of a trait.
    pub impls: Vec<String>,
    imports: BTreeMap<String, Segments>,
    mentions: BTreeSet<Segments>,
}

/// Each file, by the path of its module. Test code is left out.
pub struct Code(pub BTreeMap<Segments, SourceFile>);

impl Code {
    pub fn read() -> Self {
        let root = Path::new(REPO).join("compiler");
        let mut files = BTreeMap::new();
        for entry in ignore::Walk::new(&root) {
            let full = entry.unwrap().into_path();
            let path = full.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
            let Some(stem) = path.strip_suffix(".rs") else { continue };
            if stem == "embed" || stem.ends_with("/tests") {
                continue;
            }
            let module = stem.split('/').filter(|name| !["main", "mod"].contains(name));
            let module = module.map(String::from).collect();

            let text = fs::read_to_string(&full).unwrap();
            let syntax = syn::parse_file(&text).unwrap();
            let mut file = SourceFile { path, text, ..SourceFile::default() };
            syntax.items.iter().for_each(|item| file.read_item(item));
            files.insert(module, file);
        }
        Self(files)
    }

    /// The other modules whose items `module` uses. A re-export is followed to the definition,
    /// and is not itself a use.
    pub fn used_by(&self, module: &Segments) -> BTreeSet<Segments> {
        let mentions = self.0[module].mentions.iter();
        let definitions = mentions.filter_map(|path| self.definition(module, path));
        definitions.filter(|used| used != module).collect()
    }

    /// The module that defines what `path` names in `from`; `None` for a local name, another
    /// crate's, or a module itself.
    fn definition(&self, from: &Segments, path: &[String]) -> Option<Segments> {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            let import = self.0[&module].imports.get(name).filter(|import| import[0] != *name);
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                // A last segment names an item, even where a module has the same name.
                _ if index + 1 < path.len() && self.0.contains_key(&child) => module = child,
                _ => match import {
                    Some(import) => {
                        return self.definition(&module, &[import, &path[index + 1..]].concat());
                    }
                    None if index == 0 || self.0.contains_key(&child) => return None,
                    None => return Some(module),
                },
            }
        }
        None
    }
}

impl SourceFile {
    pub fn layer(&self) -> &str {
        self.path.split('/').next().unwrap()
    }

    /// The text without comments and tests.
    pub fn code(&self) -> String {
        let lines = self.text.lines().take_while(|line| *line != "mod tests {");
        lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    }

    fn read_item(&mut self, item: &Item) {
        match item {
            // The only modules without a file of their own are the tests.
            Item::Mod(_) => return,
            Item::Struct(item) => self.types.push(item.ident.to_string()),
            Item::Enum(item) => self.types.push(item.ident.to_string()),
            Item::Trait(item) => self.types.push(item.ident.to_string()),
            Item::Type(item) => self.types.push(item.ident.to_string()),
            Item::Impl(item) if item.trait_.is_none() => {
                if let Type::Path(own) = &*item.self_ty {
                    self.impls.push(own.path.segments.last().unwrap().ident.to_string());
                }
            }
            _ => {}
        }
        self.visit_item(item);
    }

    fn read_import(&mut self, prefix: &[String], tree: &UseTree) {
        let below = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.read_import(&below(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|it| self.read_import(prefix, it)),
            UseTree::Name(it) if it.ident == "self" => {
                self.imports.insert(prefix.last().unwrap().clone(), prefix.to_vec());
            }
            UseTree::Name(it) => _ = self.imports.insert(it.ident.to_string(), below(&it.ident)),
            UseTree::Rename(it) => _ = self.imports.insert(it.rename.to_string(), below(&it.ident)),
            UseTree::Glob(_) => {}
        }
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.read_import(&[], &item.tree);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A macro's arguments are not parsed, so its paths are picked out of the tokens.
    fn visit_macro(&mut self, call: &syn::Macro) {
        static PATH: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(r#""(?:\\.|[^"\\])*"|\. ?\w+|(\w+(?: ?:: ?\w+)*)"#).unwrap()
        });
        let tokens = call.tokens.to_string();
        for path in PATH.captures_iter(&tokens).filter_map(|found| found.get(1)) {
            self.mentions
                .insert(path.as_str().split("::").map(|it| it.trim().to_owned()).collect());
        }
    }
}
