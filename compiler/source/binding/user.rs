//! Adapts a binding to the home folder, for `--user`.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, home, real_path};
use crate::text::yaml::{self, Node, Pair, Value};

/// The keys of a binding whose value, if it is text, is a path in the output.
const PATH_KEYS: [&str; 4] = ["path", "file", "files", "index"];

/// Whom the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstallScope {
    Project,
    /// All of one user's projects, by way of the home folder.
    User,
}

/// What changes when building for the home folder, with `--user`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "User")]
pub struct UserScope {
    /// Maps a file or folder in a project to its path under the home folder.
    #[serde(rename = "moves")]
    _moves: BTreeMap<RelPath, RelPath>,
    /// Keys that override the rest of this binding.
    #[serde(rename = "overlay")]
    _overlay: serde_json::Value,
    /// The variable with which a user gives the client another folder.
    pub relocation: Option<Relocation>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Relocation {
    /// An environment variable that names a folder.
    variable: String,
    /// The client's folder within that one.
    #[serde(default)]
    below: RelPath,
    /// The folders under the home folder whose files then go there. The first is the client's own.
    replaces: Vec<RelPath>,
}

impl Relocation {
    /// The client's folder, if the variable moves it.
    pub fn folder(&self) -> Option<PathBuf> {
        let stated = PathBuf::from(env::var_os(&self.variable)?);
        if !stated.is_absolute() {
            return None;
        }
        let folder = real_path(&self.below.under(&stated));
        if Some(&folder) == self.usual_folder().as_ref() { None } else { Some(folder) }
    }

    fn usual_folder(&self) -> Option<PathBuf> {
        Some(real_path(&self.replaces.first()?.under(&home()?)))
    }
}

/// One item of `user.moves`.
struct PathMove {
    from: RelPath,
    to: RelPath,
}

/// Turns a binding for a project into one for the home folder, if it has a `user` key.
pub(super) fn adapt(binding: &mut Node) {
    let Some(user) = binding.get("user").cloned() else { return };
    if let Some(moves) = user.get("moves") {
        // An item that is not a pair of paths is reported later, when the binding is typed.
        let moves: Vec<PathMove> = moves.pairs().iter().filter_map(parse_move).collect();
        move_paths(binding, &moves);
    }

    // `reads` describes a project. In the home folder, each client has a folder to itself.
    let defaults = json!({"path_prefix": "~/", "reads": []});
    binding.overlay(Node::from_json(defaults, &binding.span));
    if let Some(overlay) = user.get("overlay") {
        binding.overlay(overlay.clone());
    }
    // A mistake in it is reported later, when the whole binding is read into its type.
    let reported_later = &mut Diagnostics::default();
    if let Some(relocation) = user.get("relocation").and_then(|it| yaml::typed(it, reported_later))
    {
        relocate(binding, &relocation);
    }
}

/// Makes the folder that the variable names the output folder, in place of the home folder.
fn relocate(binding: &mut Node, relocation: &Relocation) {
    let (Some(folder), Some(own)) = (relocation.folder(), relocation.replaces.first()) else {
        return;
    };
    let to_top = |from: &RelPath| PathMove { from: from.clone(), to: RelPath::default() };
    move_paths(binding, &relocation.replaces.iter().map(to_top).collect::<Vec<_>>());
    let prefix = format!("{}/", folder.to_string_lossy().replace('\\', "/"));
    binding.overlay(Node::from_json(json!({ "path_prefix": prefix }), &binding.span));

    if let Some(command) = binding.get_mut("runtime").and_then(|it| it.get_mut("command"))
        && let Value::String(line) = &mut command.value
    {
        let usual = RelPath::fixed("$HOME").join(own);
        let moved = RelPath::default().child(&format!("${}", relocation.variable));
        *line = line.replace(usual.as_str(), moved.join(&relocation.below).as_str());
    }
}

fn parse_move((from, to): &Pair) -> Option<PathMove> {
    Some(PathMove { from: RelPath::new(from)?, to: RelPath::new(to.text()?)? })
}

fn move_paths(node: &mut Node, moves: &[PathMove]) {
    if let Value::List(items) = &mut node.value {
        for item in items {
            move_paths(item, moves);
        }
    }
    for (key, value) in node.pairs_mut() {
        if key.value == "user" {
            continue;
        }
        if PATH_KEYS.contains(&key.as_str())
            && let Some(path) = value.text().and_then(|path| moved(path, moves))
        {
            value.value = Value::String(path);
        } else if key.value == "files" {
            // In a map of files the keys are output paths, and the values are templates.
            for (output, _) in value.pairs_mut() {
                if let Some(path) = moved(output, moves) {
                    output.value = path;
                }
            }
        } else {
            move_paths(value, moves);
        }
    }
}

/// Where the first move that covers `path` takes it.
fn moved(path: &str, moves: &[PathMove]) -> Option<String> {
    let path = RelPath::new(path)?;
    moves.iter().find_map(|PathMove { from, to }| Some(to.child(path.after(from)?).to_string()))
}
