//! Hands each import to its ecosystem.

use std::path::Path;

use super::import::{BrokenImport, CodeImport, Ecosystem};
use super::project::ProjectFiles;
use super::{go, java, python, rust, script};
use crate::files::RelPath;
use crate::workflow::code::language::CodeLanguage;
use crate::workflow::code::tree::CodeTree;

pub struct ImportResolver<'a> {
    project: ProjectFiles<'a>,
    scripts: script::ScriptResolver,
    go_modules: go::GoModules,
    java_packages: java::JavaPackages<'a>,
}

pub fn find(tree: &CodeTree) -> Vec<CodeImport> {
    match tree.language() {
        CodeLanguage::Python => python::find(tree),
        CodeLanguage::JavaScript | CodeLanguage::TypeScript | CodeLanguage::Tsx => {
            script::find(tree)
        }
        CodeLanguage::Go => go::find(tree),
        CodeLanguage::Rust => rust::find(tree),
        CodeLanguage::Java => java::find(tree),
        // Where `#include` and `source` look depends on build flags and on the working folder.
        CodeLanguage::C | CodeLanguage::Shell => Vec::new(),
    }
}

impl<'a> ImportResolver<'a> {
    /// `files` are those of the project at `root`, sorted.
    pub fn new(root: &'a Path, files: &'a [RelPath]) -> Self {
        let project = ProjectFiles::new(root, files);
        let go_modules = go::GoModules::of(&project);
        let java_packages = java::JavaPackages::of(&project);
        Self { project, scripts: script::ScriptResolver::new(), go_modules, java_packages }
    }

    pub fn check(&self, file: &RelPath, import: &CodeImport) -> Vec<BrokenImport> {
        let project = &self.project;
        match import.ecosystem {
            Ecosystem::Python => python::check(project, file, import),
            Ecosystem::Script => self.scripts.check(project, file, import),
            Ecosystem::Go => self.go_modules.check(project, file, import).into_iter().collect(),
            Ecosystem::Java => self.java_packages.check(import).into_iter().collect(),
            Ecosystem::Rust => rust::check(project, file, import).into_iter().collect(),
        }
    }
}
