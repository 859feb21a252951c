//! Decides whether code parses. It never looks at what the code means.
//!
//! A tree-sitter grammar lets some errors through, and rejects some sound code. So where a language
//! has a parser that is as strict as its compiler, that parser decides.

mod c;
mod c_brackets;
mod go;
mod grammar;
mod status;
mod strict;

pub use status::SyntaxStatus;

use super::language::CodeLanguage;
use super::tree::CodeTree;
use crate::files::RelPath;

pub fn check(file: &RelPath, tree: &CodeTree) -> SyntaxStatus {
    let text = tree.text();
    let status = match tree.language() {
        CodeLanguage::Python => strict::python(text),
        CodeLanguage::JavaScript | CodeLanguage::TypeScript | CodeLanguage::Tsx => {
            strict::script(file, tree.language(), text)
        }
        CodeLanguage::Rust => strict::rust(text),
        CodeLanguage::C => c::check(tree),
        CodeLanguage::Shell => strict::shell(text),
        CodeLanguage::Go => go::check(tree),
        CodeLanguage::Java => grammar::check(tree),
    };
    match status {
        SyntaxStatus::Broken { place, .. } if is_template(file, text, place.line) => {
            SyntaxStatus::Undecided("it is a template, and not code until that is filled in".into())
        }
        status => status,
    }
}

fn is_template(file: &RelPath, text: &str, broken_line: usize) -> bool {
    let line = text.lines().nth(broken_line.saturating_sub(1)).unwrap_or_default();
    let is_among_templates = file.parent().parts().any(|part| part.contains("template"));
    file.as_str().contains("{{")
        || file.parts().any(|part| part == "_includes")
        || ["{% ", "<%= "].iter().any(|tag| line.contains(tag))
        || (is_among_templates && ["{{", "${", "<%"].iter().any(|tag| line.contains(tag)))
}
