//! kf.local.yaml and `local/` give one person more output, none of which reaches git.

use crate::space::{Space, assert_same};

const LOCAL: &str = "mcp: {private-db: {command: PRIVATE}}\n\
                     permissions: {allow: [Bash(PRIVATE)]}\n\
                     flags: {mood: PRIVATE}\n";

fn team(config: &str) -> Space {
    let space = Space::with(&format!(
        "{config}\nmcp: {{db: {{command: db}}}}\npermissions: {{deny: [Bash(rm)]}}\n"
    ));
    space.write("modules/a.md", "Be brief.\n").skill("ship", "Go.").ok("build");
    space.commit();
    space
}

fn add_personal_layer(space: &Space) {
    space.write("kf.local.yaml", LOCAL).write("local/me.md", "Call me PRIVATE.\n");
    space.write("local/mine/SKILL.md", "---\ndescription: PRIVATE.\n---\nPRIVATE.\n");
}

#[test]
fn nothing_personal_reaches_a_tracked_file() {
    for config in [
        "targets: [claude-code, codex]",
        "targets: [claude-code, codex]\nsources: [.claude/skills]\nlinks: true",
    ] {
        let space = team(config);
        add_personal_layer(&space);
        space.ok("build").says("Codex is not given what is yours alone in AGENTS.md");
        assert!(space.read("CLAUDE.local.md").contains("Call me PRIVATE."));
        assert!(!space.read("CLAUDE.local.md").contains("Be brief."));
        assert!(space.read(".claude/skills/mine/SKILL.md").contains("PRIVATE"));
        let settings = space.read(".claude/settings.local.json");
        assert!(settings.contains("Bash(PRIVATE)") && !settings.contains("Bash(rm)"), "{settings}");

        assert_eq!(space.build()["changes"], serde_json::json!([]));
        space.ok("check --strict");
        assert!(space.git("add -A") && space.git("diff --cached --exit-code"));
    }
}

#[test]
fn a_target_that_only_one_person_names_gets_the_teams_text_too_and_stays_out_of_git() {
    let space = team("targets: [claude-code]");
    add_personal_layer(&space);
    space.write("kf.local.yaml", "targets: [gemini]\n").ok("build");
    let text = space.read("GEMINI.md");
    assert!(text.contains("Be brief.") && text.contains("Call me PRIVATE."), "{text}");
    assert!(space.git("add -A") && space.git("diff --cached --exit-code"));
}

#[test]
fn its_output_goes_with_it_and_local_means_nothing_without_it() {
    let space = team("targets: [claude-code]");
    add_personal_layer(&space);
    space.remove("kf.local.yaml");
    let before = space.files();
    space.write("kf.local.yaml", "").ok("build");
    assert!(space.has("CLAUDE.local.md"));
    space.remove("kf.local.yaml").ok("build");
    assert_same(&space.files(), &before);
    assert!(!space.read(".git/info/exclude").contains("kfc"));
}

#[test]
fn a_persons_own_local_file_is_not_replaced() {
    let space = team("targets: [claude-code]");
    add_personal_layer(&space);
    space.write("CLAUDE.local.md", "By hand.\n").kfc("build").exits(1).says("not-owned");
    assert_eq!(space.read("CLAUDE.local.md"), "By hand.\n");
}

#[test]
fn a_module_that_git_ignores_gets_a_warning_that_points_to_local() {
    let space = team("targets: [claude-code]");
    space.write("modules/me.local.md", "Mine.\n");
    assert!(!space.ok("build").all().contains("ignored-module"));
    space
        .write(".git/info/exclude", "*.local.md\n")
        .ok("build")
        .says("ignored-module")
        .says("local/");
}

#[test]
fn personal_instructions_go_beside_a_source_whether_or_not_it_has_a_block() {
    for block in ["", "<!-- BEGIN:kfc -->\n<!-- END:kfc -->\n"] {
        let space = Space::with("targets: [claude-code, codex]\nsources: [AGENTS.md, CLAUDE.md]\n");
        let text = format!("Ours.\n{block}");
        space.write("AGENTS.md", &text).write("CLAUDE.md", &text).ok("build");
        space.commit();
        space.write("kf.local.yaml", "").write("local/me.md", "Call me PRIVATE.\n");

        let run = space.ok("build").says("Codex is not given");
        assert!(!run.all().contains("BEGIN:kfc"), "{}", run.all());
        assert!(space.read(".claude/rules/me.md").contains("PRIVATE"));
        assert!(space.git("add -A") && space.git("diff --cached --exit-code"));
    }
}
