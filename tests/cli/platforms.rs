//! Every kind of module on every platform, and several targets in one folder.

use crate::space::{MANIFEST, Space, column};

/// A project with one module of each kind.
pub fn of_every_kind(config: &str) -> Space {
    let space = Space::with(config);
    let modules = [
        ("style.md", "", "# Style\n\nBe brief, and see [[M1]]."),
        ("rules/always.md", "", "Always."),
        ("rules/typed.md", "paths: ['src/**/*.{ts,tsx}', lib/**]", "Typed."),
        ("rules/chosen.md", "description: For SQL.\nkf: {activation: model}", "Chosen."),
        ("rules/asked.md", "kf: {activation: manual}", "Asked."),
        ("deploy/SKILL.md", "description: Ships it.", "Run [this](run.sh)."),
        (
            "think.md",
            "description: Thinks.\nkf: {kind: mode, loads: [M1]}",
            "Think.\n<!-- kf:detail -->\nDeeply.\n<!-- kf:end -->",
        ),
        ("agents/reader.md", "description: Reads.\nmodel: haiku", "Say \"it's \\ done\"."),
        ("commands/git/sync.md", "description: Syncs.\nargument-hint: branch", "Sync $ARGUMENTS."),
        ("docs/guide.md", "description: How to.\nkf: {id: M1}", "# Guide"),
        ("spec.md", "kf: {kind: reference}", "# Specification"),
    ];
    for (path, front, body) in modules {
        space.write(&format!("modules/{path}"), format!("---\n{front}\n---\n{body}\n"));
    }
    space.write("modules/deploy/run.sh", "ship\n").write("modules/files/tools/lint.sh", "lint\n");
    space
        .write("wiki/tooling/fact.md", "---\ntitle: A fact\ncreated: 2026-01-02\n---\nIt is so.\n");
    space
}

#[test]
fn every_kind_lands_on_every_platform() {
    let platforms = Space::empty().ok("list platforms --format json").json();
    for platform in column(&platforms["platforms"], "name") {
        let space = of_every_kind(&format!("targets: [{platform}]\noutput: out"));
        let mut shown = String::new();
        for finding in space.findings("build") {
            shown += &format!("!! {finding}\n");
        }
        for (path, (bytes, _)) in space.files() {
            if let Some(path) = path.strip_prefix("out/")
                && path != MANIFEST
            {
                let text = String::from_utf8(bytes).unwrap_or_else(|_| "(binary)\n".into());
                shown += &format!("== {path}\n{text}");
            }
        }
        insta::assert_snapshot!(platform, shown);
    }
}

/// A project in which the platform `other` reads Codex's files, but cannot run hooks.
fn two_readers_of_agents_md(config: &str) -> Space {
    let space = Space::with(config);
    space.write("platform-bindings/other.yaml", "extends: codex\ncan: [files, skills]");
    space
        .write(
            "modules/a.md",
            "A.\n<!-- kf:if can.hooks -->\nHooks.\n<!-- kf:else -->\nNo hooks.\n<!-- kf:end -->\n",
        )
        .skill("s", "S.");
    space
}

#[test]
fn a_shared_file_holds_what_its_readers_have_in_common() {
    let space = two_readers_of_agents_md("targets: [other, codex]");
    space.ok("build --target codex").says("2 written");
    assert!(space.read("AGENTS.md").ends_with("A.\nNo hooks.\n"));
    space.ok("check --strict");
    space.edit("modules/a.md", "can.hooks", "target == 'codex'");
    assert_eq!(space.findings("build"), ["shared-condition modules/a.md:2"]);
}

#[test]
fn a_real_conflict_over_a_shared_file_names_both_sides() {
    let space = two_readers_of_agents_md("targets: {codex: {model: gpt-5}, other: }");
    space
        .refuses("build --target other", "conflict")
        .says("gpt-5 for `codex`, and generic for `other`");
    space
        .write("kf.yaml", "targets: {codex: {flags: {x: true}}, other: }\nflags: {x: false}")
        .ok("build");
    space
        .edit("modules/a.md", "can.hooks", "x")
        .refuses("build", "conflict")
        .says("`codex` and `other`");
}

#[test]
fn building_one_target_leaves_anothers_files_alone() {
    let space = Space::with("targets: [claude-code, codex]\nmcp: {db: {command: one}}");
    space.write("modules/a.md", "One.").skill("s", "S.").ok("build");
    space
        .write("modules/a.md", "Two.")
        .remove("modules/s")
        .edit("kf.yaml", "one", "two")
        .ok("build --target codex");
    assert!(space.read("CLAUDE.md").contains("One."));
    assert!(space.has(".claude/skills/s"));
    assert!(space.read(".mcp.json").contains("one"));
    assert!(space.read("AGENTS.md").contains("Two."));
    assert!(!space.has(".agents"));

    space.ok("check --target codex");
    space.refuses("check", "stale-output");
    space.ok("build").says("2 written, 1 removed");
    space.ok("clean --target claude-code");
    assert!(!space.has("CLAUDE.md") && !space.has(".mcp.json") && space.has("AGENTS.md"));
}

#[test]
fn a_target_named_only_on_the_command_line_stays_until_it_is_cleaned() {
    let space = Space::claude();
    space.write("modules/a.md", "A.").ok("build --target codex");
    space.ok("build");
    space.ok("check");
    space.ok("explain AGENTS.md:3").says("modules/a.md:1");
    space.ok("clean --target codex");
    assert!(!space.has("AGENTS.md") && space.has("CLAUDE.md"));
}

#[test]
fn every_model_gets_a_folder_of_its_own() {
    let space = Space::claude();
    space.write("modules/a.md", "A.").refuses("build --model all", "conflict").says("{model}");
    space.ok("build --model all --output ../out/{model}");
    assert!(space.outside("out/gpt-5/CLAUDE.md").exists());
    assert!(!space.outside("out/olmo-3-7b").exists(), "a model that only routes gets no build");
}

#[test]
fn a_broken_profile_is_reported_although_the_router_has_searched_the_profiles() {
    let space = Space::with("targets: [claude-code]\nroute: true\napi: {router: {model: local}}");
    space.write("model-profiles/broken.yaml", "roles: [nonsense]").ok("build");
    space.refuses("check", "invalid-value").says("nonsense");

    space.edit("kf.yaml", "{model: local}", "{}, models: {router: [{name: a, profile: broken}]}");
    space.refuses("build", "invalid-value").says("nonsense");
}
