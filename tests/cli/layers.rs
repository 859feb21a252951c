//! Rules about the code itself.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::space::{REPO, Space, column};

/// A layer may use only those in later groups.
const LAYERS: [&[&str]; 17] = [
    &["cli"],
    &["serve"],
    &["llm"],
    &["hooks"],
    &["workflow"],
    &["migrate"],
    &["inspect"],
    &["engine"],
    &["lint"],
    &["emit"],
    &["passes", "routing"],
    &["packs"],
    &["source"],
    &["text"],
    &["diagnostic"],
    &["process"],
    &["files"],
];

/// Each file under `compiler/`, with its layer and its code, without comments and tests.
fn code() -> Vec<(String, PathBuf, String)> {
    fn files(dir: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
    }
    let root = Path::new(REPO).join("compiler");
    let read = |path: PathBuf| {
        let layer =
            path.strip_prefix(&root).unwrap().iter().next().unwrap().to_string_lossy().into_owned();
        let text = fs::read_to_string(&path).unwrap();
        let lines = text
            .lines()
            .take_while(|line| *line != "#[cfg(test)]")
            .filter(|line| !line.trim_start().starts_with("//"));
        (layer, path, lines.collect::<Vec<_>>().join("\n"))
    };
    files(&root).into_iter().filter(|path| path.parent() != Some(&root)).map(read).collect()
}

#[test]
fn imports_point_one_way() {
    let rank = |layer: &str| {
        LAYERS
            .iter()
            .position(|group| group.contains(&layer))
            .unwrap_or_else(|| panic!("`{layer}` is not a layer"))
    };
    let import = Regex::new(r"crate::(\w+|\{)").unwrap();
    for (layer, path, code) in code() {
        for used in import.captures_iter(&code).map(|found| found[1].to_owned()) {
            assert!(
                used == layer || rank(&used) > rank(&layer),
                "{} uses `{used}`",
                path.display()
            );
        }
    }
}

#[test]
fn the_pure_layers_touch_no_files() {
    let impure = Regex::new(r"std::(fs|env|process|net)|\bTree\b|SystemTime").unwrap();
    for (_, path, code) in
        code().iter().filter(|(layer, ..)| ["passes", "emit", "routing"].contains(&layer.as_str()))
    {
        assert!(!impure.is_match(code), "{}", path.display());
    }
}

#[test]
fn the_engine_knows_no_platform_by_name() {
    let platforms =
        column(&Space::empty().ok("list platforms --format json").json()["platforms"], "name");
    // `init` has a default target, some models share a client's name, and the last two exist to know other people's formats.
    let may_know = |path: &Path| {
        ["starter.rs", "tiers.rs", "foreign", "dialect", "installation.rs"]
            .iter()
            .any(|part| path.iter().any(|name| name == *part))
    };
    for (_, path, code) in code().iter().filter(|(_, path, _)| !may_know(path)) {
        assert!(
            platforms.iter().all(|name| !code.contains(&format!("\"{name}\""))),
            "{}",
            path.display()
        );
    }
}

#[test]
fn every_rule_can_be_explained() {
    let listed = column(&Space::empty().ok("list rules --format json").json()["rules"], "name");
    let declared = Regex::new(r#"= Rule \{\s+name: "([\w-]+)""#).unwrap();
    let names: Vec<_> = code()
        .iter()
        .flat_map(|(.., code)| {
            declared.captures_iter(code).map(|found| found[1].to_owned()).collect::<Vec<_>>()
        })
        .collect();
    assert!(names.len() > 10 && names.iter().all(|name| listed.contains(name)), "{names:?}");
}
