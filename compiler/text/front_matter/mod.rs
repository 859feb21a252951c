//! Reads front matter as people write it, which is often not quite YAML.
//!
//! `fence` finds the block, `entry` cuts it at each top-level key, and `repair` reads the entries
//! that YAML rejects or misreads. A repair must never guess at nested keys or at anything under
//! `kf:`, since a wrong guess could drop a hook or a restriction.

mod entry;
mod fence;
mod list;
mod repair;

use super::Text;
use super::yaml::{Node, Pair, Value};
use crate::diagnostic::{Diagnostics, rules};
pub use fence::{Fence, find_fence};
pub use list::split_list;

/// A Markdown file, taken apart.
pub struct KeysAndBody {
    /// The front matter. It is always a map, and an empty one if the file has none.
    pub keys: Node,
    pub body: Text,
}

/// Splits a file into its front matter and its body.
pub fn parse(file: &Text, diagnostics: &mut Diagnostics) -> KeysAndBody {
    let start = file.span(0..0);
    let Some(fence) = diagnostics.ok_or_report(find_fence(file)).flatten() else {
        let keys = Node::new(Value::Map(Vec::new()), &start);
        return KeysAndBody { keys, body: file.clone().trimmed() };
    };

    // A licence comment above the fence would hide the keys from every client, so it moves below.
    let mut body = file.slice(0..fence.outer.start).trimmed();
    body.push_paragraph(&file.slice(fence.outer.end..file.len()).trimmed());

    let mut pairs = repair::read_keys(&file.slice(fence.inner), diagnostics);
    respell_known_keys(&mut pairs);
    report_duplicate_keys(&pairs, diagnostics);
    KeysAndBody { keys: Node::new(Value::Map(pairs), &start), body }
}

/// Turns `Description` into `description`, and so on.
fn respell_known_keys(pairs: &mut [Pair]) {
    for (key, _) in pairs {
        if let Some(known) = entry::known_spelling(key) {
            key.value = known.into();
        }
    }
}

/// YAML's own check misses keys that differ in letter case, and those that were read one by one.
fn report_duplicate_keys(pairs: &[Pair], diagnostics: &mut Diagnostics) {
    for (index, (key, _)) in pairs.iter().enumerate() {
        if let Some((first, _)) = pairs[..index].iter().find(|(earlier, _)| earlier == key) {
            let error = rules::SYNTAX
                .says(format!("`{key}` is given twice"))
                .at(&key.span)
                .also(&first.span, "first given here")
                .hint("keep one of the two");
            diagnostics.push(error);
        }
    }
}

#[cfg(test)]
mod tests;
