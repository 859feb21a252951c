//! Finds the errors that a tree-sitter grammar has marked in a tree.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::status::SyntaxStatus;
use crate::workflow::code::tree::{CodeTree, descendants};

const LONGEST_QUOTE: usize = 40;

/// Syntax of Go and Java that is newer than their grammars: `new` of a value, generic methods,
/// imports of modules, and patterns of a qualified record.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static NEWER_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"[ (]new\(",
        r"^func \([^)]*\) \w+\[",
        r"^import module ",
        r"(?:case|instanceof) [A-Za-z]+\.[A-Za-z.]+\(",
    ];
    Regex::new(&forms.join("|")).unwrap()
});

pub fn check(tree: &CodeTree) -> SyntaxStatus {
    let Some(error) = errors(tree).next() else { return SyntaxStatus::Sound };
    let row = error.start_position().row;
    if tree.text().lines().nth(row).is_some_and(|line| NEWER_SYNTAX.is_match(line)) {
        return SyntaxStatus::Undecided(format!("line {} may be newer than kfc's parser", row + 1));
    }
    broken_at(tree, error)
}

/// The innermost errors, since an outer one may span the whole file.
pub fn errors(tree: &CodeTree) -> impl Iterator<Item = Node<'_>> {
    let is_innermost = |node: &Node<'_>| {
        node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error())
    };
    // The root knows whether there is any error, which saves walking a sound tree.
    let root = Some(tree.root()).filter(Node::has_error);
    root.into_iter().flat_map(descendants).filter(is_innermost)
}

fn broken_at(tree: &CodeTree, error: Node<'_>) -> SyntaxStatus {
    let message = if error.is_missing() {
        format!("expected `{}`", error.kind())
    } else {
        let line = tree.text_of(error).trim().lines().next().unwrap_or_default();
        format!("cannot parse `{}`", &line[..line.floor_char_boundary(LONGEST_QUOTE)])
    };
    SyntaxStatus::Broken { place: tree.place_of(error), message }
}
