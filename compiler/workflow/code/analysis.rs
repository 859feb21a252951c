//! Parses one file, and takes from its tree all that the checks need.

use std::time::Instant;

use super::component::ComponentScripts;
use super::imports::{self, CodeImport};
use super::language::{CodeKind, CodeLanguage};
use super::role::FileRole;
use super::rules::{self, RuleMatch};
use super::syntax::{self, SyntaxStatus};
use super::tree::{CodeTree, TreeLimit};
use crate::files::RelPath;

pub struct CodeAnalysis {
    pub role: FileRole,
    pub syntax: SyntaxStatus,
    /// `None` if the rules were not tried, because the code has a syntax error.
    pub matches: Option<Vec<RuleMatch>>,
    pub imports: Vec<CodeImport>,
}

impl CodeAnalysis {
    /// The error says why the file was not analysed.
    pub fn of(
        file: &RelPath,
        kind: CodeKind,
        role: FileRole,
        text: String,
        deadline: Instant,
    ) -> Result<Self, String> {
        let analysis = match kind {
            CodeKind::Plain(language) => Self::of_code(file, role, language, text, deadline),
            CodeKind::Component => {
                let ComponentScripts { language, text } = ComponentScripts::of(&text);
                Self::of_code(file, role, language, text, deadline)
            }
            CodeKind::Other(name) => return Err(format!("kfc has no parser for {name}")),
        };
        analysis.map_err(|limit| limit.reason())
    }

    fn of_code(
        file: &RelPath,
        role: FileRole,
        language: CodeLanguage,
        mut text: String,
        deadline: Instant,
    ) -> Result<Self, TreeLimit> {
        // Some grammars need a line break after the last line.
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let tree = CodeTree::parse(language, text, deadline)?;
        tree.with_enough_stack(|| Self::of_tree(file, role, &tree, deadline))
    }

    fn of_tree(
        file: &RelPath,
        role: FileRole,
        tree: &CodeTree,
        deadline: Instant,
    ) -> Result<Self, TreeLimit> {
        let syntax = syntax::check(file, tree);
        if !role.is_own_code() {
            return Ok(Self { role, syntax, matches: Some(Vec::new()), imports: Vec::new() });
        }
        // The tree of broken code is a guess, in which rules would find faults that are not there.
        let matches = match syntax {
            SyntaxStatus::Broken { .. } => None,
            SyntaxStatus::Sound | SyntaxStatus::Undecided(_) => {
                Some(rules::find(tree, role, deadline)?)
            }
        };
        // Code in a hidden folder is usually a copy, whose imports resolve only from the original.
        let is_hidden = file.parts().any(|part| part.starts_with('.'));
        let imports = if is_hidden { Vec::new() } else { imports::find(tree) };
        Ok(Self { role, syntax, matches, imports })
    }
}
