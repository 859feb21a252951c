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

/// Template tags that ordinary code does not contain.
const CERTAIN_TAGS: [&str; 2] = ["{% ", "<%= "];
/// Template tags that ordinary code may contain too.
const POSSIBLE_TAGS: [&str; 3] = ["{{", "${", "<%"];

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

/// Whether a template's tags explain the syntax error.
fn is_template(file: &RelPath, text: &str, broken_line: usize) -> bool {
    // Cookiecutter puts tags in its paths, and Jekyll keeps fragments in `_includes`.
    if file.as_str().contains("{{") || file.parts().any(|part| part == "_includes") {
        return true;
    }
    let Some(line) = text.lines().nth(broken_line.saturating_sub(1)) else { return false };
    let has_any = |tags: &[&str]| tags.iter().any(|tag| line.contains(tag));
    let is_among_templates = file.parent().parts().any(|part| part.contains("template"));
    has_any(&CERTAIN_TAGS) || (is_among_templates && has_any(&POSSIBLE_TAGS))
}
