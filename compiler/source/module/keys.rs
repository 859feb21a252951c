//! Gives one form to the front-matter keys that people write in several ways.

use crate::diagnostic::{Diagnostics, rules};
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Spanned, Value};

/// The keys in which the clients keep a rule's globs.
pub const GLOB_KEYS: [&str; 3] = ["paths", "globs", "applyTo"];
/// The keys that hold a sentence or two.
pub(super) const PROSE_KEYS: [&str; 2] = ["description", "when_to_use"];
/// The keys that hold tool names, as a list or as one string.
const TOOL_KEYS: [&str; 2] = ["tools", "disallowedTools"];

/// The items of a list, or of a string with commas in it.
pub fn items(node: &Node) -> Vec<String> {
    node.items().iter().filter_map(Node::text).flat_map(split_list).map(Into::into).collect()
}

/// Puts prose on one line, makes lists of tools real lists, and removes the keys that are empty.
pub(super) fn normalise(keys: &mut Node, diagnostics: &mut Diagnostics) {
    let Value::Map(pairs) = &mut keys.value else { return };
    for (key, node) in pairs.iter_mut() {
        if PROSE_KEYS.contains(&key.as_str()) {
            node.value = on_one_line(key, node, diagnostics);
        } else if TOOL_KEYS.contains(&key.as_str())
            && !matches!(node.value, Value::Map(_) | Value::Null)
        {
            *node = Node::strings(items(node), &node.span);
        }
    }
    pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
}

/// Unquoted prose may parse as a list, which is joined, or as a map, which is beyond repair.
fn on_one_line(key: &Spanned<String>, prose: &Node, diagnostics: &mut Diagnostics) -> Value {
    if matches!(prose.value, Value::Map(_)) {
        let error = rules::INVALID_VALUE.says(format!("`{key}` is not text")).at(&key.span);
        diagnostics.push(error.hint("put it in quotes"));
    }
    let pieces = prose.items().iter().filter_map(Node::text);
    let words: Vec<&str> = pieces.flat_map(str::split_whitespace).collect();
    if words.is_empty() { Value::Null } else { Value::String(words.join(" ")) }
}
