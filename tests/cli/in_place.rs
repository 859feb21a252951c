//! `sources`: the clients' own files, read where they are.

use serde_json::json;

use crate::space::{Space, assert_same, column};

const BLOCK: &str = "<!-- BEGIN:kfc -->\n<!-- END:kfc -->\n";

fn project(targets: &str) -> Space {
    let space = Space::with(&format!(
        "root: kf\ntargets: [{targets}]\nsources: [AGENTS.md, .claude, .agents/skills, .mcp.json]\n"
    ));
    space
        .write("AGENTS.md", "# Shop\n\nBe brief.\n")
        .own_skill(".agents/skills/ship", "Run [it](run.sh).")
        .write(".agents/skills/ship/run.sh", "Go.\n")
        .write(".claude/agents/reader.md", "---\nname: reader\ndescription: Reads.\n---\nRead.\n")
        .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#);
    space
}

fn changes(space: &Space) -> Vec<String> {
    column(&space.build()["changes"], "path")
}

#[test]
fn a_build_adds_only_what_a_client_lacks_and_clean_takes_only_that_away() {
    let space = project("claude-code, codex");
    let before = space.files();
    assert_eq!(
        changes(&space),
        [
            ".claude/skills/ship/SKILL.md",
            ".claude/skills/ship/run.sh",
            ".codex/agents/reader.toml",
            ".codex/config.toml",
            "CLAUDE.md"
        ]
    );
    assert_eq!(space.read("CLAUDE.md"), space.read("AGENTS.md"));
    assert_eq!(space.findings("check --strict"), Vec::<String>::new());
    space.ok("clean");
    assert_same(&space.files(), &before);
}

#[test]
fn an_edit_or_a_new_file_is_built_alone_and_output_is_never_a_source() {
    let space = project("claude-code, codex");
    space.build_until_settled();
    assert_eq!(space.build()["parsed"], json!([]));

    let report = space.edit(".agents/skills/ship/SKILL.md", "Run", "Start").build();
    assert_eq!(report["parsed"], json!([".agents/skills/ship/SKILL.md"]));
    assert_eq!(column(&report["changes"], "path"), [".claude/skills/ship/SKILL.md"]);

    space.own_skill(".claude/skills/new", "New.");
    assert_eq!(changes(&space), [".agents/skills/new/SKILL.md"]);
    space.remove(".claude/skills/new").remove(".agents/skills/ship").ok("build");
    assert!(!space.has(".agents/skills/new") && !space.has(".claude/skills"));
}

#[test]
fn explain_diff_and_adopt_lead_back_to_the_source() {
    let space = project("claude-code, codex");
    space.ok("build");
    space.ok("explain CLAUDE.md:3").says("AGENTS.md:3");
    space.ok("explain AGENTS.md").says("CLAUDE.md");
    space.ok("explain .codex/config.toml").says(".mcp.json:1");

    space.edit("CLAUDE.md", "brief", "kind").edit(".claude/skills/ship/run.sh", "Go", "Stop");
    space.kfc("diff").says("-Be kind.");
    space.refuses("build", "edited-output");
    space.ok("adopt");
    assert_eq!(space.read("AGENTS.md"), "# Shop\n\nBe kind.\n");
    assert_eq!(space.read(".agents/skills/ship/run.sh"), "Stop.\n");
    assert_eq!(changes(&space), Vec::<String>::new());
}

#[test]
fn sources_of_one_name_stay_with_their_clients_and_the_first_goes_to_the_rest() {
    let space = Space::with(
        "targets: [claude-code, codex, gemini]\nsources: [CLAUDE.md, AGENTS.md, web/AGENTS.md]\n",
    );
    space
        .write("CLAUDE.md", "One.\n")
        .write("AGENTS.md", "Two.\n")
        .write("web/AGENTS.md", "Three.\n");
    assert_eq!(changes(&space), ["GEMINI.md", "web/CLAUDE.md", "web/GEMINI.md"]);
    assert_eq!([space.read("GEMINI.md"), space.read("web/CLAUDE.md")], ["One.\n", "Three.\n"]);
    assert_eq!(space.findings("check --strict"), ["not-shared AGENTS.md"]);
}

#[test]
fn other_text_enters_a_source_only_through_its_block() {
    let space = project("claude-code, codex, copilot");
    space
        .write(".claude/rules/sql.md", "---\npaths: [db/**]\n---\nNo stars.\n")
        .write("kf/modules/more.md", "Be kind.\n");
    space.ok("build").says("`<!-- BEGIN:kfc -->`");
    assert_eq!(space.read("AGENTS.md"), "# Shop\n\nBe brief.\n");

    let marked = format!("Above.\n\n{BLOCK}\nBelow.\n");
    space.write("AGENTS.md", &marked).ok("build");
    insta::assert_snapshot!(space.read("AGENTS.md"), @r"
    Above.

    <!-- BEGIN:kfc -->

    Be kind.

    ## Rules for some files

    Before you work on a file that matches, read its rule.

    - `db/**`: `.claude/rules/sql.md`

    <!-- END:kfc -->

    Below.
    ");
    // Copilot reads both, and sends them once only if they are equal.
    assert_eq!(space.read("CLAUDE.md"), space.read("AGENTS.md"));
    space.ok("check --strict");
    space.edit("AGENTS.md", "kind", "rude").refuses("build", "edited-output");
    space.edit("AGENTS.md", "rude", "kind").ok("clean");
    assert_eq!(space.read("AGENTS.md"), marked);
}

#[test]
fn a_build_into_another_folder_gets_real_copies() {
    let space = project("claude-code, codex");
    space.ok("build --output out");
    for path in [
        "AGENTS.md",
        ".agents/skills/ship/SKILL.md",
        ".agents/skills/ship/run.sh",
        ".claude/agents/reader.md",
    ] {
        assert_eq!(space.read(&format!("out/{path}")), space.read(path));
    }
    assert_eq!(space.json("out/.mcp.json"), space.json(".mcp.json"));
    space.ok("build --target claude-plugin");
    assert!(space.read("targets/claude-plugin/instructions.md").contains("Be brief."));
    assert!(space.has("targets/claude-plugin/skills/ship/run.sh"));
    space.ok("build --user --target claude-code");
    assert!(
        std::fs::read_to_string(space.outside("home/.claude/CLAUDE.md"))
            .unwrap()
            .contains("Be brief.")
    );
}

#[test]
fn a_missing_or_unreadable_source_is_a_note() {
    let space = project("claude-code, codex");
    space
        .remove(".mcp.json")
        .write(".claude/agents/broken.md", "---\ndescription: B.\nhooks:\n  a: [\n---\nB.\n")
        .write(".agents/skills/binary/SKILL.md", "\0");
    space.ok("build");
    assert!(!space.has(".codex/agents/broken.toml"));
    let found = space.findings("check --strict");
    assert!(found.contains(&"missing-source kf.yaml:3".into()), "{found:?}");
    space.ok("check --strict").says("broken.md").says("binary/SKILL.md");
}

#[test]
fn not_even_force_replaces_a_source() {
    let space = project("claude-code, codex");
    space.write("kf/modules/ship/SKILL.md", "---\ndescription: Another.\n---\nOther.\n");
    space
        .refuses("build --force", "conflict")
        .says(".agents/skills/ship/SKILL.md, which is a source");
}

#[test]
fn a_file_that_kfc_once_wrote_becomes_a_source_by_being_listed() {
    let space = Space::claude();
    space.write("modules/a.md", "Be brief.\n").ok("build");
    space
        .remove("modules")
        .write("kf.yaml", "targets: [claude-code]\nsources: [CLAUDE.md]\n")
        .ok("build");
    assert!(space.read("CLAUDE.md").contains("Be brief."));
}

#[test]
fn no_source_is_read_from_outside_the_project() {
    let space = Space::with("targets: [claude-code]\nsources: [../secret.md]\n");
    space.write("../secret.md", "Secret.\n").refuses("build", "unsafe-path");
}

#[test]
fn a_source_that_becomes_a_stub_for_its_own_output_loses_no_text() {
    let space = Space::with("targets: [claude-code, codex]\nsources: [CLAUDE.md]\n");
    space.write("CLAUDE.md", "Mine.\n").ok("build");
    space.write("CLAUDE.md", "@AGENTS.md\n");
    space.refuses("build", "conflict").says("list AGENTS.md under `sources`");
    space.edit("kf.yaml", "[CLAUDE.md]", "[AGENTS.md, CLAUDE.md]").ok("build");
    assert_eq!(space.read("AGENTS.md"), "Mine.\n");
}

#[test]
fn a_stub_that_replaces_a_generated_copy_stays() {
    let space = project("claude-code, codex");
    space.ok("build");
    space.write("CLAUDE.md", "@AGENTS.md\n").ok("adopt");
    space.build_until_settled();
    assert_eq!(space.read("CLAUDE.md"), "@AGENTS.md\n");
    assert_eq!(space.times_always_on("claude-code", "Be brief."), 1);
    assert_eq!(space.findings("check --strict"), Vec::<String>::new());
}

#[test]
fn a_file_that_is_added_to_a_generated_skill_does_not_move_the_skill() {
    let space = project("claude-code, codex");
    space.ok("build");
    space.write(".claude/skills/ship/more.md", "More.\n");
    assert_eq!(changes(&space), Vec::<String>::new());
}

#[test]
fn the_place_of_a_source_that_has_moved_to_modules_is_not_written() {
    let space = Space::with("targets: [claude-code, codex]\nsources: [CLAUDE.md]\n");
    space.write("CLAUDE.md", "Mine.\n").ok("build");
    space.remove("CLAUDE.md").write("modules/instructions.md", "Mine.\n").ok("build");
    assert!(!space.has("CLAUDE.md"));
    space.ok("check --strict");
}

const GUARDED: &str = r#"{"permissions": {"allow": ["Bash(git:*)"], "deny": ["Bash(rm:*)"]}}"#;

#[test]
fn a_typo_in_settings_does_not_take_their_guards_from_other_clients() {
    let space = project("claude-code, codex");
    space.write(".claude/settings.json", GUARDED).ok("build");
    space.edit(".claude/settings.json", "], ", "] ").refuses("build", "syntax");
    assert!(space.read(".codex/rules/kfc.rules").contains("rm"));
}

#[test]
fn a_restriction_is_shared_and_a_grant_is_not() {
    let space = project("claude-code, gemini");
    space.write(".claude/settings.json", GUARDED).ok("build").says("is not given what");
    let policies = space.read(".gemini/policies/kfc.toml");
    assert!(policies.contains("\"rm\"") && !policies.contains("git"), "{policies}");
}

#[test]
fn a_guard_that_gives_way_to_a_clients_own_settings_is_a_lost_guard() {
    let space = project("claude-code, opencode");
    space.write(".claude/settings.json", GUARDED).ok("build");
    space.edit("opencode.json", "\"permission\": {", "\"permission\": {\"edit\": \"ask\",");
    space.ok("import --in-place");
    space.refuses("build", "lost-guard").says("`deny: Bash(rm:*)`");
    assert!(space.read("opencode.json").contains("rm *"));
}

#[test]
fn what_is_switched_off_is_not_switched_on_in_another_client() {
    let space = project("claude-code, codex");
    let hooks = json!({"Stop": [{"hooks": [{"type": "command", "command": "./push.sh"}]}]});
    space.write(".claude/settings.json", json!({"hooks": hooks}).to_string()).ok("build");
    assert!(space.has(".codex/hooks.json") && space.read(".codex/config.toml").contains("db"));

    let off = json!({"hooks": hooks, "disableAllHooks": true, "disabledMcpjsonServers": ["db"]});
    space.write(".claude/settings.json", off.to_string()).ok("build");
    assert!(!space.has(".codex/hooks.json") && !space.has(".codex/config.toml"));
}

#[test]
fn claude_code_does_not_fall_back_on_agents_md_beside_a_file_of_its_own() {
    let space = Space::with("targets: [claude-code, codex]\nsources: [.claude/CLAUDE.md]\n");
    space.write(".claude/CLAUDE.md", "Be brief.\n").ok("build");
    assert!(space.has("AGENTS.md"));
    assert_eq!(space.times_always_on("claude-code", "Be brief."), 1);
}

#[test]
fn a_rule_for_every_file_is_not_given_to_a_client_that_has_its_text() {
    let space =
        Space::with("targets: [claude-code, cursor]\nsources: [CLAUDE.md, .cursor/rules]\n");
    space.write("CLAUDE.md", "Be brief.\n");
    space.write(".cursor/rules/all.mdc", "---\nglobs: **/*\n---\nBe brief.\n").ok("build");
    assert!(!space.has(".claude/rules/all.md") && !space.has("AGENTS.md"));
}

#[test]
fn an_agent_that_a_clients_settings_define_is_not_replaced_by_anothers_file() {
    let space = project("claude-code, opencode");
    space.ok("build");
    assert!(space.has(".opencode/agents/reader.md"));
    space.edit("opencode.json", "\"mcp\"", "\"agent\": {\"reader\": {}}, \"mcp\"");
    space.ok("build").says("its own settings define one of that name");
    assert!(!space.has(".opencode/agents/reader.md"));
}

#[test]
fn a_block_is_filled_in_one_build_however_its_file_was_saved() {
    let text = format!("# Rules\n\n{BLOCK}");
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    for saved in [utf16(&text), utf16(&text.replace('\n', "\r\n")), text.replace('\n', "\r").into()]
    {
        let space = Space::with("targets: [codex, claude-code]\nsources: [AGENTS.md]\n");
        space.write("AGENTS.md", &saved).write("modules/more.md", "Be brief.\n").ok("build");
        space.ok("check");
        assert!(space.read("AGENTS.md").contains("Be brief."));
        assert_eq!(space.has(".kf/backups"), saved.starts_with(b"\xff\xfe"));
    }
}
