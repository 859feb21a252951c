//! The built-in `reasoning` pack, and this repository as a project.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use crate::space::{REPO, Run, Space, column, files_under};

pub const MODES: [&str; 9] = [
    "builder",
    "calibrator",
    "coordinator",
    "critic",
    "debugger",
    "expert",
    "navigator",
    "strategist",
    "synthesizer",
];

/// The models that a target can be built for: all but those that only route.
pub fn models() -> Vec<String> {
    let listed = Space::empty().ok("list models --format json").json();
    let mut ids = Vec::new();
    for model in listed["models"].as_array().unwrap() {
        if model["roles"] != json!(["router"]) {
            ids.push(model["id"].as_str().unwrap().into());
        }
    }
    ids
}

/// The tokens of each file that the pack gives on Claude Code.
pub fn tokens(model: &str) -> BTreeMap<String, u64> {
    let diff = Space::with("targets: [claude-code]\npacks: [reasoning]")
        .kfc(&format!("diff --format json --model {model}"))
        .json();
    let mut tokens = BTreeMap::new();
    for file in diff["files"].as_array().unwrap() {
        let path = file["path"].as_str().unwrap();
        tokens.insert(path.into(), file["tokens"]["after"].as_u64().unwrap());
    }
    tokens
}

fn skill_of(mode: &str) -> String {
    format!(".claude/skills/kf-{mode}/SKILL.md")
}

/// The tokens of the orchestrator with one mode and its documents, for each mode.
pub fn request_tokens(tokens: &BTreeMap<String, u64>) -> [u64; 9] {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]");
    space.ok("build");
    MODES.map(|mode| {
        let skill = skill_of(mode);
        // A mode names each of its documents on a line that ends in `: @path`.
        let docs: Vec<u64> = space
            .read(&skill)
            .lines()
            .filter_map(|line| Some(tokens[line.split_once(": @")?.1]))
            .collect();
        assert!(!docs.is_empty(), "{mode} loads nothing");
        tokens["CLAUDE.md"] + tokens[&skill] + docs.iter().sum::<u64>()
    })
}

#[test]
fn the_pack_builds_cleanly_in_an_empty_folder_for_every_model() {
    let space = Space::empty();
    space.ok("init --pack reasoning");
    for model in models() {
        assert_eq!(space.findings(&format!("build --model {model}")), [""; 0], "{model}");
        space.ok(&format!("check --strict --model {model}"));
    }
    assert_eq!(space.ok("list --format json").json()["modules"].as_array().unwrap().len(), 25 + 1);
    space.refuses("build --model olmo-3-7b", "router-only");
}

#[test]
fn a_request_stays_small_and_each_document_in_its_range() {
    for model in ["generic", "claude-sonnet-4", "claude-opus-4", "gpt-5", "gemini-2.5-flash-lite"] {
        let tokens = tokens(model);
        assert!(request_tokens(&tokens).iter().all(|&total| total < 25_000), "{model}");
        let docs: Vec<_> =
            tokens.iter().filter(|(path, _)| path.starts_with(".claude/docs/")).collect();
        assert_eq!(docs.len(), 13);
        assert!(docs.iter().all(|(_, tokens)| (200..=500).contains(*tokens)), "{model}: {docs:?}");
    }
}

#[test]
fn three_models_get_three_texts_for_the_orchestrator_and_every_mode() {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]");
    space.ok("build --model all --output {model}");
    let mut files = vec!["CLAUDE.md".to_owned()];
    files.extend(MODES.map(skill_of));
    for file in files {
        let sonnet = space.read(&format!("claude-sonnet-4/{file}"));
        let opus = space.read(&format!("claude-opus-4/{file}"));
        let gpt = space.read(&format!("gpt-5/{file}"));
        assert!(sonnet != opus && opus != gpt && gpt != sonnet, "{file}");
    }
}

#[test]
fn an_edit_to_a_module_appears_in_every_target() {
    let platforms =
        column(&Space::empty().ok("list platforms --format json").json()["platforms"], "name");
    let space = Space::with(&format!(
        "targets: [{}]\npacks: [reasoning]\noutput: out/{{target}}",
        platforms.join(", ")
    ));
    for (path, (bytes, _)) in files_under(&Path::new(REPO).join("modules/reasoning")) {
        space.write(&format!("modules/reasoning/{path}"), bytes);
    }
    assert_eq!(space.findings("build"), [""; 0]);
    space
        .edit("modules/reasoning/02_builder.md", "# Builder\n", "# Builder\n\nA new sentence.\n")
        .ok("build");

    let mut edited = space.files();
    edited.retain(|_, (bytes, _)| String::from_utf8_lossy(bytes).contains("A new sentence."));
    for platform in platforms {
        let folder = format!("out/{platform}/");
        assert!(edited.keys().any(|path| path.starts_with(&folder)), "{platform}");
    }
}

#[test]
fn the_repositorys_own_output_is_current() {
    let space = Space::empty();
    for command in ["check --strict", "diff --golden"] {
        let output = space.command(command).current_dir(REPO).output().unwrap();
        Run::from(output).exits(0);
    }
}
