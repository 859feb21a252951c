//! Finds the errors in Go that its grammar lets through.

use tree_sitter::Node;

use super::grammar;
use super::status::SyntaxStatus;
use crate::workflow::code::tree::{CodeTree, descendants};

pub fn check(tree: &CodeTree) -> SyntaxStatus {
    if tree.root().has_error() {
        return grammar::check(tree);
    }
    match descendants(tree.root()).find_map(last_item_without_a_comma) {
        Some(item) => SyntaxStatus::Broken {
            place: tree.place_of(item),
            message: "expected `,` before the end of the line".into(),
        },
        None => SyntaxStatus::Sound,
    }
}

/// Go reads the end of a line as `;`, so a list that closes on a later line must end in a comma.
fn last_item_without_a_comma(list: Node<'_>) -> Option<Node<'_>> {
    if !matches!(list.kind(), "literal_value" | "argument_list" | "parameter_list") {
        return None;
    }
    let children: Vec<_> =
        list.children(&mut list.walk()).filter(|each| !each.is_extra()).collect();
    let [.., last, closing] = children[..] else { return None };
    (last.is_named() && last.end_position().row < closing.start_position().row).then_some(last)
}
