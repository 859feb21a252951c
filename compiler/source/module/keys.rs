//! Front-matter keys that may be written in several ways.

use crate::diagnostic::{Diagnostics, rules};
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Value};

/// The keys in which the clients keep a rule's globs.
pub const GLOB_KEYS: [&str; 3] = ["paths", "globs", "applyTo"];
/// The keys that hold tool names, as a list or as one string.
const TOOL_KEYS: [&str; 2] = ["tools", "disallowedTools"];

/// The items of a list, or of a string with commas in it.
pub fn items(node: &Node) -> Vec<String> {
    node.items().iter().filter_map(Node::text).flat_map(split_list).map(Into::into).collect()
}

/// Gives the keys that kfc translates one form each.
pub(super) fn tidy(keys: &mut Node, diagnostics: &mut Diagnostics) {
    let Value::Map(pairs) = &mut keys.value else { return };
    for (key, node) in pairs.iter_mut() {
        match key.as_str() {
            "description" | "when_to_use" => {
                if matches!(node.value, Value::Map(_)) {
                    let error =
                        rules::INVALID_VALUE.says(format!("`{key}` is not text")).at(&key.span);
                    diagnostics.push(error.hint("put it in quotes"));
                }
                let words: Vec<_> = node
                    .items()
                    .iter()
                    .filter_map(Node::text)
                    .flat_map(str::split_whitespace)
                    .collect();
                node.value =
                    if words.is_empty() { Value::Null } else { Value::String(words.join(" ")) };
            }
            key if TOOL_KEYS.contains(&key)
                && !matches!(node.value, Value::Map(_) | Value::Null) =>
            {
                *node = Node::strings(items(node), &node.span);
            }
            _ => {}
        }
    }
    pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
}
