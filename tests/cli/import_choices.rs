//! What an import takes in, what it leaves, and running it again.

use serde_json::json;

use crate::space::{IMPORTS, MANIFEST, Space, assert_same};

fn with_samples() -> Space {
    let space = Space::empty();
    space
        .write("CLAUDE.md", "The repository's own.\n")
        .write("tests/CLAUDE.md", "About the tests.\n")
        .write("tests/fixtures/x/CLAUDE.md", "A fixture.\n")
        .write("templates/new/AGENTS.md", "A template.\n")
        .write("tests/fixtures/p/.claude-plugin/plugin.json", r#"{"name": "p"}"#)
        .own_skill("tests/fixtures/p/skills/fixture", "A fixture.")
        .write(".claude-plugin/plugin.json", r#"{"name": "own"}"#)
        .own_skill("skills/shipped", "For its users.");
    space
}

fn sources(space: &Space, options: &str) -> serde_json::Value {
    space.ok(&format!("import --in-place --dry-run --format json {options}")).json()["sources"]
        .take()
}

#[test]
fn the_repositorys_own_set_up_is_taken_and_the_rest_is_listed() {
    for import in IMPORTS {
        let space = with_samples();
        space
            .first_commit(import, &[])
            .says("Imported 2 modules")
            .says("templates/new/AGENTS.md")
            .says("tests/fixtures/x/CLAUDE.md")
            .says(".claude-plugin/plugin.json: the repository's own set-up comes first");
        assert!(!space.has(".claude/skills"));
    }
}

#[test]
fn only_and_exclude_choose() {
    let space = with_samples();
    assert_eq!(sources(&space, "--exclude tests"), json!(["CLAUDE.md"]));
    assert_eq!(sources(&space, "--only templates/new"), json!(["templates/new/AGENTS.md"]));
    space.ok("import --only .claude-plugin");
    assert!(
        space.has("kf/modules/skills/shipped/SKILL.md") && !space.has("kf/modules/instructions.md")
    );
}

#[test]
fn what_is_excluded_is_neither_shared_nor_replaced() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write("AGENTS.md", "Shared.\n")
            .write("CLAUDE.md", "Mine.\n")
            .own_skill(".claude/skills/a", "A.")
            .own_skill(".claude/skills/b", "B.");
        space
            .first_commit(&format!("{import} --exclude CLAUDE.md --exclude .claude/skills/b"), &[]);
        assert!(space.has(".agents/skills/a") && !space.has(".agents/skills/b"));
    }
}

#[test]
fn a_second_import_takes_in_what_was_added_since() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write("AGENTS.md", "Be brief.\n")
            .write(".mcp.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#);
        space.first_commit(import, &[]);
        let before = space.files();
        space.kfc(import);
        assert_same(&space.files(), &before);

        space.write("kf.yaml", space.read("kf.yaml") + "# My comment.\n");
        space
            .edit(".mcp.json", r#""a": {"#, r#""b": {"command": "b"}, "a": {"#)
            .own_skill(".claude/skills/late", "Late.");
        space.kfc("check --strict").says("note[unmanaged]").says(&format!("`kfc {import}`"));
        space.ok(import);
        space.ok("build");
        assert!(space.read("kf.yaml").contains("# My comment."));
        assert!(space.read(".codex/config.toml").contains("[mcp_servers.b]"));
        assert!(space.has(".agents/skills/late/SKILL.md"));
        assert_eq!(space.findings("check --strict"), Vec::<String>::new());
    }
}

#[test]
fn sources_in_place_can_become_modules_later() {
    let space = Space::empty();
    space.write("AGENTS.md", "Be brief.\n").own_skill(".claude/skills/a", "A.");
    space.first_commit("import --in-place", &[]);
    space.ok("import");
    assert_eq!(space.build()["changes"], json!([]));
    space.edit("kf/modules/instructions.md", "brief", "kind").ok("build");
    assert_eq!([space.read("AGENTS.md"), space.read("CLAUDE.md")], ["Be kind.\n"; 2]);
}

#[test]
fn an_import_that_was_killed_is_finished_by_the_next() {
    let start = || {
        let space = Space::empty();
        space
            .write("CLAUDE.md", "Be brief.\n")
            .own_skill(".claude/skills/a", "A.")
            .write(".claude/settings.json", r#"{"permissions": {"deny": ["Bash(rm *)"]}}"#);
        space.ok("import");
        space
    };
    // The files in the reverse of the order in which they are written.
    let written = [MANIFEST, "kf/modules/skills", "kf"];
    for missing in 1..=written.len() {
        let space = start();
        for path in &written[..missing] {
            space.remove(path);
        }
        space.ok("import");
        assert_same(&space.files(), &start().files());
        space.edit("kf.yaml", "rm *", "mv *").ok("build");
        assert_eq!(
            space.json(".claude/settings.json")["permissions"]["deny"],
            json!(["Bash(mv *)"])
        );
    }
}

#[test]
fn an_import_whose_build_would_fail_changes_nothing() {
    let space = Space::with("targets: [claude-code]\nmcp: {db: {command: ours}}\n");
    space
        .write("CLAUDE.md", "Be brief.\n")
        .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "theirs"}}}"#);
    space.refuses("import", "cannot-import").says("`mcpServers.db` in .mcp.json");
}

#[test]
fn from_another_folder_each_file_lands_where_it_was() {
    let other = Space::empty();
    other
        .own_skill(".gemini/skills/a", "A.")
        .write(".gemini/commands/go.toml", "prompt = 'Go.'\n")
        .write(".claude/hooks/run.sh", "")
        .write("CLAUDE.md", "Be brief.\n")
        .write(
            ".codex/config.toml",
            "model = 'x'\n[mcp_servers.db]\ncommand = 'db'\nenabled = false\n",
        );
    let (space, path) = (Space::empty(), other.root.to_str().unwrap());
    space.kfc_with("import --in-place", &[path]).exits(2);
    space.kfc_with("import", &[path]).exits(0);
    space.ok("build");
    for path in [
        ".gemini/skills/a/SKILL.md",
        ".gemini/commands/go.toml",
        ".claude/hooks/run.sh",
        "CLAUDE.md",
    ] {
        assert_eq!(space.read(path), other.read(path));
    }
    assert_eq!(
        space.read(".codex/config.toml"),
        "[mcp_servers.db]\ncommand = \"db\"\nenabled = false\n"
    );
}

#[cfg(unix)]
#[test]
fn a_script_that_cannot_be_brought_from_another_folder_is_named() {
    let other = Space::empty();
    other.write("CLAUDE.md", "Be brief.\n").write(".claude/hooks/a.sh", "").write("../b.sh", "");
    std::os::unix::fs::symlink(other.outside("b.sh"), other.root.join(".claude/hooks/b.sh"))
        .unwrap();

    let space = Space::empty();
    space.kfc_with("import", &[other.root.to_str().unwrap()]).exits(0).says(".claude/hooks/b.sh");
    assert!(space.has("kf/modules/files/.claude/hooks/a.sh"));
}

#[test]
fn a_sync_tools_output_is_kept_unless_its_sources_are_asked_for() {
    let start = || {
        let space = Space::empty();
        space
            .write(".ruler/AGENTS.md", "Be brief.\n")
            .write("CLAUDE.md", "<!-- From ruler -->\nBe brief.\n");
        space
    };
    let space = start();
    space.first_commit("import", &[]).says("--only .ruler");
    assert_eq!(space.times_always_on("claude-code", "Be brief."), 1);

    let space = start();
    space.ok("import --only .ruler");
    space.ok("build");
    assert!(!space.read("CLAUDE.md").contains("From ruler"));
    assert!(space.read(".kf/backups/1/CLAUDE.md").contains("From ruler"));
}

#[test]
fn a_second_import_with_nothing_new_changes_nothing() {
    for import in IMPORTS {
        let space = Space::empty();
        space.write("CLAUDE.md", "# Shop\n\nBe brief.\n").write(".ruler/a.md", "Be brief.\n");
        space.ok(import);
        space.ok("build");
        let before = space.files();
        space.ok(import).says("nothing new");
        space.ok("build");
        assert_same(&space.files(), &before);
    }
}

#[test]
fn a_new_client_gets_the_text_and_not_a_pointer_to_it() {
    let space = Space::empty();
    space.write("AGENTS.md", "Be brief.\n");
    space.write("CLAUDE.md", "See `AGENTS.md` for the shared project instructions.\n");
    space.ok("import --in-place");
    space.add_targets("gemini").ok("build");
    assert_eq!(space.read("GEMINI.md"), "Be brief.\n");
}

#[test]
fn of_a_skill_and_a_command_of_one_name_a_new_client_gets_the_skill() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .own_skill(".claude/skills/x-y", "Skill.")
            .write(".github/prompts/x.y.prompt.md", "Prompt.\n");
        space.ok(import);
        space.add_targets("gemini").ok("build");
        assert!(
            !space.has(".gemini/commands")
                && space.read(".agents/skills/x-y/SKILL.md").contains("Skill.")
        );
    }
}
