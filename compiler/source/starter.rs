//! What a new project starts from.

use std::fs;
use std::path::Path;

use crate::files::{RelPath, builtin, builtin_root};
use crate::source::pack;
use crate::text::yaml::FORMAT;

pub const USUAL_ROOT: &str = "kf";
pub const DEFAULT_TARGET: &str = "claude-code";

/// The platform whose output is plain prompts.
pub const PROMPT_TARGET: &str = "web-agents";
/// The pack whose modes are routed to and run outside a project.
pub const MODES_PACK: &str = "reasoning";

/// A kf.yaml for no project at all: one built-in pack, or else all of them.
pub fn built_in_project(only: Option<&str>) -> String {
    let root = builtin_root();
    let files = builtin::files_under(&root).filter(|path| path.name() == pack::FILE);
    let mut packs: Vec<_> = files.map(|path| path.parent().name().to_owned()).collect();
    packs.retain(|name| only.is_none_or(|only| only == name));
    format!("root: \"{root}\"\npacks: [{}]\ntargets: [{DEFAULT_TARGET}]\n", packs.join(", "))
}

/// A folder of kfc's own, so that an application's `modules/` or `wiki/` is never taken for sources.
pub fn free_root(dir: &Path) -> RelPath {
    let is_free = |name: &String| {
        let path = dir.join(name);
        fs::symlink_metadata(&path).is_err()
            || (!path.is_symlink()
                && fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()))
    };
    let mut names = [USUAL_ROOT.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{USUAL_ROOT}{number}")));
    RelPath::default().child(&names.find(is_free).unwrap_or_default())
}

pub fn config(name: &str, root: &RelPath, packs: &[String], targets: &[String]) -> String {
    let list = |names: &[String]| {
        names
            .iter()
            .map(String::as_str)
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let packs =
        if packs.is_empty() { String::new() } else { format!("packs: [{}]\n", list(packs)) };
    format!("{}{packs}targets: [{}]\n", head(name, root), list(targets))
}

/// The keys with which every new kf.yaml starts.
pub fn head(name: &str, root: &RelPath) -> String {
    let requires = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '-');
    let name = if is_plain { name.into() } else { serde_json::json!(name).to_string() };
    format!("format: {FORMAT}\nrequires: \"{requires}\"\nname: {name}\nroot: {root}\n")
}
