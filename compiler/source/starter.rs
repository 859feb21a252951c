//! The kf.yaml and the defaults that a new project starts from.

use std::fs;
use std::path::Path;

use indexmap::IndexSet;

use super::pack;
use crate::files::{RelPath, builtin, builtin_root};
use crate::text::yaml::FORMAT;

/// The `root` that `kfc init` chooses.
pub const USUAL_ROOT: &str = "kf";
pub const DEFAULT_TARGET: &str = "claude-code";

/// The platform whose output is plain prompts.
pub const PROMPT_TARGET: &str = "web-agents";
/// The pack whose modes are used when a command runs outside any project.
pub const MODES_PACK: &str = "reasoning";

/// The kf.yaml to use outside any project. It has all the built-in packs, or `only` one of them.
pub fn built_in_project(only: Option<&str>) -> String {
    let root = builtin_root();
    let files = builtin::files_under(&root).filter(|path| path.name() == pack::FILE);
    let mut packs: Vec<_> = files.map(|path| path.parent().name().to_owned()).collect();
    if let Some(only) = only {
        packs.retain(|name| name == only);
    }
    format!("root: \"{root}\"\npacks: [{}]\ntargets: [{DEFAULT_TARGET}]\n", packs.join(", "))
}

/// The first of `kf`, `kf2` and so on that is not in use in `dir`. kfc wants a folder to itself, so
/// that an application's own `modules/` or `wiki/` is never taken for sources.
pub fn free_root(dir: &Path) -> RelPath {
    let mut name = USUAL_ROOT.to_owned();
    let mut number = 1;
    while !is_missing_or_empty(&dir.join(&name)) {
        number += 1;
        name = format!("{USUAL_ROOT}{number}");
    }
    RelPath::default().child(&name)
}

fn is_missing_or_empty(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Err(_) => true,
        Ok(metadata) if metadata.is_symlink() => false,
        Ok(_) => fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()),
    }
}

/// The text of a new kf.yaml.
pub fn config(name: &str, root: &RelPath, packs: &[String], targets: &[String]) -> String {
    let mut text = head(name, root);
    if !packs.is_empty() {
        text += &format!("packs: {}\n", yaml_list(packs));
    }
    text += &format!("targets: {}\n", yaml_list(targets));
    text
}

/// The keys with which every new kf.yaml starts.
pub fn head(name: &str, root: &RelPath) -> String {
    let requires = env!("CARGO_PKG_VERSION");
    let needs_quotes = !name.chars().all(|c| c.is_alphanumeric() || c == '-');
    let name = if needs_quotes { serde_json::json!(name).to_string() } else { name.into() };
    format!("format: {FORMAT}\nrequires: \"{requires}\"\nname: {name}\nroot: {root}\n")
}

/// `[a, b]`, with each name once.
fn yaml_list(names: &[String]) -> String {
    let distinct: IndexSet<&str> = names.iter().map(String::as_str).collect();
    format!("[{}]", Vec::from_iter(distinct).join(", "))
}
