//! Facts about the client itself: what else it loads, how it is found, and where a user's files go.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::RelPath;
use crate::source::module::Role;
use crate::text::yaml::{Node, Value};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Read {
    /// Spelt as in the binding that writes it.
    pub path: RelPath,
    /// What the client takes it for. A settings file whose hooks it runs has none.
    #[serde(rename = "as")]
    pub role: Option<Role>,
    /// The client skips it when this file is there.
    pub unless: Option<RelPath>,
    /// The client takes only one of two instruction files that are equal, or two skills of one name.
    #[serde(default)]
    pub once: bool,
    /// The place is this client's, so `import` and `sources` read what is there in its format.
    #[serde(default)]
    pub own: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Client {
    /// The command that starts it.
    pub program: Option<String>,
    /// It follows `@path` in its instructions.
    pub imports: bool,
    /// It removes comments and front matter from its instructions.
    pub strips_comments: bool,
    /// It lists a skill without its description.
    pub omits_descriptions: bool,
    /// It leaves a skill with `disable-model-invocation` out of its listing.
    pub hides_manual_skills: bool,
    /// It ignores a settings file that has a comment in it.
    pub strict_json: bool,
    /// The settings in which a project names more instruction files for it, by path or glob.
    pub names_instructions: Vec<Setting>,
    /// From a file that a team shares to the one beside it that is one person's.
    pub personal: BTreeMap<RelPath, RelPath>,
    /// The settings file in which a project turns on Claude Code plugins, whose skills the client then has.
    pub enables_plugins: Option<RelPath>,
    /// From a settings file to the other names that it may have. The first that exists is used.
    pub other_names: BTreeMap<RelPath, Vec<RelPath>>,
    /// What a person must do before it uses all of the project's files.
    pub trust: Vec<Trust>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Setting {
    pub file: RelPath,
    pub at: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Trust {
    pub step: String,
    /// A file under the home folder that names the project once the step is done.
    pub recorded_in: Option<RelPath>,
}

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
