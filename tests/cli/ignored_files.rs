//! A source that git ignores is left out, and output that it ignores stays out of the manifest.

use crate::space::{IMPORTS, MANIFEST, Space};

#[test]
fn an_ignored_file_in_a_skill_is_left_out_unless_it_is_tracked() {
    let space = Space::with("targets: [claude-code, cowork]\n");
    space.skill("a", "A.").write("modules/a/kept.log", "KEPT").commit();
    space
        .write(".gitignore", ".env\nnode_modules/\n*.log\n")
        .write("modules/a/.env", "SECRET")
        .write("modules/a/node_modules/x/index.js", "SECRET")
        .ok("build");
    assert!(space.has(".claude/skills/a/kept.log") && !space.has(".claude/skills/a/node_modules"));
    let archive =
        String::from_utf8_lossy(&space.files()["targets/cowork/plugin.zip"].0).into_owned();
    assert!(archive.contains("KEPT") && !archive.contains("SECRET"));
}

#[test]
fn ignored_output_is_this_machines_and_no_clone_misses_it() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write(".gitignore", ".claude/*\n!.claude/settings.json\nCLAUDE.md\n")
            .write(".claude/settings.json", "{}")
            .write("AGENTS.md", "Be brief.\n")
            .own_skill(".agents/skills/a", "A.");
        space.first_commit(import, &[]);
        assert!(space.has("CLAUDE.md") && space.has(".claude/skills/a/SKILL.md"));
        assert!(!space.has(MANIFEST) || !space.read(MANIFEST).contains("CLAUDE.md"));

        let source = if import == "import" { "kf/modules/instructions.md" } else { "AGENTS.md" };
        space.edit(source, "brief", "kind").refuses("check", "stale-output");
        space.ok("build");
        assert_eq!(space.read("CLAUDE.md"), "Be kind.\n");
        space.ok("clean");
        assert!(!space.has("CLAUDE.md"));
    }
}

#[test]
fn a_personal_file_is_neither_shared_nor_replaced() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write(".gitignore", "/CLAUDE.md\n.mcp.json\n.claude/skills/mine/\n")
            .write("CLAUDE.md", "PERSONAL\n")
            .write(".mcp.json", r#"{"mcpServers": {"PERSONAL": {"command": "x"}}}"#)
            .own_skill(".claude/skills/mine", "PERSONAL")
            .own_skill(".claude/skills/ours", "Ours.")
            .write("AGENTS.md", "Be brief.\n");
        space.first_commit(import, &[]);
        assert!(space.has(".agents/skills/ours"));
        for (path, (bytes, _)) in space.clone_with("").files() {
            assert!(!String::from_utf8_lossy(&bytes).contains("PERSONAL"), "{path}");
        }
    }
}

#[test]
fn a_file_whose_copy_git_would_ignore_stays_in_place() {
    let space = Space::empty();
    space
        .write(".gitignore", "modules/\n*.json\n")
        .write("AGENTS.md", "Be brief.\n")
        .write(".claude/rules/a.md", "A.\n");
    space
        .first_commit("import", &[])
        .says("git would ignore its copy")
        .says("git add --force .kf-manifest.json");
    assert!(!space.has("kf"));
}

#[test]
fn the_rules_are_gits_own_in_a_subfolder_and_a_worktree() {
    let space = Space::empty();
    space
        .write(".gitignore", "*.md\n")
        .write("app/.gitignore", "!/AGENTS.md\n!/GEMINI.md\n")
        .write("app/AGENTS.md", "Be brief.\n")
        .write("app/kf.yaml", "targets: [codex, claude-code, gemini]\nsources: [AGENTS.md]\n")
        .commit();
    assert!(space.git("worktree add ../tree"));
    for folder in ["app", "../tree/app"] {
        space.ok(&format!("-C {folder} build"));
        let manifest = space.read(&format!("{folder}/{MANIFEST}"));
        assert!(manifest.contains("GEMINI.md") && !manifest.contains("CLAUDE.md"), "{manifest}");
    }
}

#[test]
fn a_build_needs_no_git_program() {
    let mut space = Space::with("targets: [claude-code]\n");
    space.write("modules/a.md", "A.\n").ok("build");
    space.commit();
    space.write(".gitignore", "CLAUDE.md\n");
    space.env.push(("PATH", String::new()));
    space.ok("build");
    // It matches a rule, and only the index says that it is tracked all the same.
    assert!(space.read(MANIFEST).contains("CLAUDE.md"));
}
