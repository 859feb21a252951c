//! Adapts a binding to the home folder, for `--user`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::RelPath;
use crate::text::yaml::{Node, Value};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct User {
    /// From a file or folder in a project to its place under the home folder.
    #[serde(rename = "moves")]
    _moves: BTreeMap<RelPath, RelPath>,
    /// Keys of the binding to lay over it.
    #[serde(rename = "overlay")]
    _overlay: serde_json::Value,
}

/// Turns a binding for a project into one for the home folder.
pub(super) fn adapt_for_user(binding: &mut Node) {
    let Some(user) = binding.get("user").cloned() else { return };
    let moves = user.get("moves").map(Node::pairs).unwrap_or_default().iter();
    let moves: Vec<_> = moves
        .filter_map(|(from, to)| Some((RelPath::new(from)?, RelPath::new(to.text()?)?)))
        .collect();
    move_paths(binding, &moves);
    // What a client reads of other platforms' files differs there, and each has a folder of its own.
    binding.overlay(Node::from_json(
        serde_json::json!({"path_prefix": "~/", "reads": []}),
        &binding.span,
    ));
    user.get("overlay").into_iter().for_each(|overlay| binding.overlay(overlay.clone()));
}

fn move_paths(node: &mut Node, moves: &[(RelPath, RelPath)]) {
    let moved = |text: &str| {
        let path = RelPath::new(text)?;
        moves.iter().find_map(|(from, to)| Some(to.child(path.after(from)?).to_string()))
    };
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| move_paths(item, moves)),
        Value::Map(pairs) => {
            for (key, value) in pairs.iter_mut().filter(|(key, _)| key.value != "user") {
                if let Some(path) = value
                    .text()
                    .filter(|_| ["path", "file", "files", "index"].contains(&key.as_str()))
                    .and_then(moved)
                {
                    value.value = Value::String(path);
                } else if key.value == "files" {
                    value.pairs_mut().iter_mut().for_each(|(lands, _)| {
                        lands.value = moved(lands).unwrap_or(lands.value.clone())
                    });
                } else {
                    move_paths(value, moves);
                }
            }
        }
        _ => {}
    }
}
