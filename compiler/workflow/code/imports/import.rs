//! An import as the code states it, and what can be wrong with one.

use tree_sitter::Node;

use crate::files::encoding::LineColumn;
use crate::source::contract::FindingSeverity;
use crate::workflow::code::tree::CodeTree;

pub struct CodeImport {
    pub ecosystem: Ecosystem,
    pub module: ImportedName,
    /// The names that it imports from that module.
    pub members: Vec<ImportedName>,
    /// The code may run even if the file is not there, as when the import is in a `try`.
    pub is_optional: bool,
}

#[derive(Clone, Copy)]
pub enum Ecosystem {
    Python,
    Script,
    Go,
    Rust,
    Java,
}

pub struct ImportedName {
    pub text: String,
    pub place: LineColumn,
}

pub struct BrokenImport {
    pub place: LineColumn,
    pub severity: FindingSeverity,
    pub message: String,
}

impl CodeImport {
    pub fn of_module(ecosystem: Ecosystem, module: ImportedName) -> Self {
        Self { ecosystem, module, members: Vec::new(), is_optional: false }
    }

    pub fn no_such_file(&self) -> BrokenImport {
        let message = format!("`{}` is imported, but there is no such file", self.module.text);
        BrokenImport { place: self.module.place, severity: self.severity(), message }
    }

    pub fn no_such_member(&self, member: &ImportedName) -> BrokenImport {
        let name = &member.text;
        let module = &self.module.text;
        let message = format!("`{name}` is imported from `{module}`, which has no such name");
        BrokenImport { place: member.place, severity: self.severity(), message }
    }

    fn severity(&self) -> FindingSeverity {
        if self.is_optional { FindingSeverity::Warning } else { FindingSeverity::Error }
    }
}

impl ImportedName {
    pub fn of(tree: &CodeTree, node: Node<'_>) -> Self {
        Self { text: tree.text_of(node).into(), place: tree.place_of(node) }
    }
}
