//! Matchers, rules, servers, names and tools keep their meaning in each client, or are reported.

use serde_json::{Value, json};

use crate::space::Space;

fn hooks_of(target: &str, file: &str, event: &str, matcher: &str) -> Value {
    let hook = json!({"matcher": matcher, "command": "$CLAUDE_PROJECT_DIR/guard.sh"});
    let space = Space::with(&json!({"targets": [target], "hooks": {event: [hook]}}).to_string());
    space.build();
    space.json(file)["hooks"].clone()
}

#[test]
fn a_matcher_names_the_clients_own_tools_for_every_model() {
    let gemini = hooks_of("gemini", ".gemini/settings.json", "PreToolUse", "^(Edit|Write)$");
    assert_eq!(gemini["BeforeTool"][0]["matcher"], "^(replace|write_file)$");

    let copilot = |matcher| {
        let hooks = hooks_of("copilot", ".github/hooks/kfc.json", "PreToolUse", matcher);
        hooks["preToolUse"][0]["matcher"].as_str().unwrap().to_owned()
    };
    assert_eq!(copilot("mcp__kf__x"), "kf-x");
    for (matcher, tool) in [
        ("Write", "apply_patch"),
        ("Grep", "rg"),
        ("Bash", "powershell"),
        ("WebFetch", "web_fetch"),
    ] {
        assert!(copilot(matcher).split('|').any(|name| name == tool), "{matcher}");
    }
}

#[test]
fn copilot_has_its_newer_events() {
    for (event, own) in [
        ("SubagentStart", "subagentStart"),
        ("SubagentStop", "subagentStop"),
        ("PostToolUseFailure", "postToolUseFailure"),
        ("Notification", "notification"),
    ] {
        let hooks = hooks_of("copilot", ".github/hooks/kfc.json", event, "*");
        assert!(hooks[own].is_array(), "{event}");
    }
}

#[test]
fn a_guard_on_a_tool_that_hooks_cannot_see_is_lost() {
    let space =
        Space::with("targets: [codex]\nhooks: {PreToolUse: [{matcher: Bash|Read, command: a}]}");
    space.refuses("build", "lost-guard").says("on `Read`");
}

#[test]
fn the_projects_folder_is_quoted_for_claude_code() {
    let hooks = hooks_of("claude-code", ".claude/settings.json", "PreToolUse", "Bash");
    assert_eq!(hooks["PreToolUse"][0]["hooks"][0]["command"], r#""$CLAUDE_PROJECT_DIR"/guard.sh"#);
}

#[test]
fn doctor_says_what_vs_code_needs_to_run_claude_codes_hooks() {
    let space = Space::with("targets: [claude-code, vscode]\nhooks: {Stop: [{command: lint}]}");
    space.build();
    space.kfc("doctor").says("chat.useClaudeHooks");
}

fn beside_opencode_rules(users: &str, permissions: &str) -> Space {
    let space = Space::with(&format!("targets: [opencode]\npermissions: {permissions}"));
    space.write("opencode.jsonc", format!("{{\n  // Mine.\n  \"permission\": {users}\n}}\n"));
    space
}

/// OpenCode's rules as text, since the order of their keys matters.
fn opencode_rules(space: &Space) -> String {
    let text = space.read("opencode.jsonc").replace("// Mine.", "");
    serde_json::from_str::<Value>(&text).unwrap()["permission"].to_string()
}

#[test]
fn a_deny_rule_goes_after_the_users_own_in_opencode_and_stays_there() {
    let space = beside_opencode_rules(r#"{"bash": "allow"}"#, "{deny: [Bash(git push *)]}");
    space.build();
    assert_eq!(opencode_rules(&space), r#"{"bash":{"*":"allow","git push *":"deny"}}"#);
    assert!(!space.has("opencode.json"));
    space.ok("check --strict");

    space.edit("opencode.jsonc", r#""deny""#, r#""deny", "git *": "allow""#);
    space.kfc("check").exits(1);
    space.build();
    assert_eq!(
        opencode_rules(&space),
        r#"{"bash":{"*":"allow","git *":"allow","git push *":"deny"}}"#
    );

    space.ok("clean");
    assert_eq!(opencode_rules(&space), r#"{"bash":{"*":"allow","git *":"allow"}}"#);
}

#[test]
fn one_decision_for_all_of_opencodes_tools_stays_in_force() {
    let space = beside_opencode_rules(r#""ask""#, "{deny: [WebFetch]}");
    space.build();
    assert_eq!(opencode_rules(&space), r#"{"*":"ask","webfetch":"deny"}"#);
}

#[test]
fn a_grant_never_overrides_the_users_own_deny_rule_in_opencode() {
    let users = r#"{"bash": {"git push *": "deny"}}"#;
    let space = beside_opencode_rules(users, "{allow: [Bash(git *), Bash(ls *)]}");
    assert_eq!(space.findings("build"), ["not-shared opencode.jsonc"]);
    assert_eq!(opencode_rules(&space), r#"{"bash":{"git push *":"deny","ls *":"allow"}}"#);
}

#[test]
fn a_grant_that_would_widen_is_left_out() {
    let space =
        Space::with("targets: [opencode]\npermissions: {allow: [Edit(src/*.ts), Edit(a/**)]}");
    assert_eq!(space.findings("build"), ["unsupported kf.yaml:2"]);
    assert_eq!(space.json("opencode.json")["permission"], json!({"edit": {"a/**": "allow"}}));
}

#[test]
fn a_transport_that_codex_lacks_is_reported_and_a_client_id_is_carried() {
    let space = Space::with(
        "targets: [codex]\nmcp:\n  old: {type: sse, url: 'https://a.test'}\n  \
         new: {url: 'https://b.test', oauth: {clientId: abc}}",
    );
    assert_eq!(space.findings("build"), ["unsupported kf.yaml:3"]);
    let config = space.read(".codex/config.toml");
    assert!(config.contains(r#"client_id = "abc""#) && !config.contains("a.test"), "{config}");
}

#[test]
fn a_name_that_a_client_or_windows_refuses_is_reported() {
    let findings = |target: &str, path: &str| {
        let space = Space::with(&format!("targets: [{target}]"));
        space.write(&format!("modules/{path}"), "---\ndescription: D.\n---\nText.");
        space.findings("build").iter().filter(|found| found.starts_with("client-limit")).count()
    };
    assert_eq!(findings("copilot", "révision/SKILL.md"), 1);
    assert_eq!(findings("claude-code", "révision/SKILL.md"), 0);
    assert_eq!(findings("gemini", "agents/レビュー.md"), 1);
    assert_eq!(findings("gemini", "agents/Re_view-2.md"), 0);
    // Windows cannot hold the source either.
    #[cfg(not(windows))]
    assert_eq!(findings("claude-code", "commands/con.md"), 1);
    assert_eq!(findings("claude-code", "commands/config.md"), 0);
}

#[test]
fn an_agent_that_is_denied_some_tools_keeps_the_servers_or_is_told() {
    let space = Space::with("targets: [opencode, gemini, copilot]");
    space.write(
        "modules/agents/a.md",
        "---\ndescription: D.\ndisallowedTools: Write, Edit\n---\nA.",
    );
    space.ok("build").says("GitHub Copilot can only list the tools that remain");
    assert!(space.read(".opencode/agents/a.md").contains("permission:\n  edit: deny\n---"));
    assert!(space.read(".gemini/agents/a.md").contains("mcp_*"));
}

#[test]
fn an_override_that_reaches_another_reader_is_reported() {
    let space = Space::with("targets: [codex, gemini]");
    let skill = "---\ndescription: D.\nkf: {platforms: {codex: {description: E.}}}\n---\nA.";
    space.write("modules/a/SKILL.md", skill);
    assert_eq!(space.findings("build"), ["shared-condition modules/a/SKILL.md:3"]);
    space.edit("modules/a/SKILL.md", "{codex:", "{gemini: {description: E.}, codex:");
    assert_eq!(space.findings("build"), [""; 0]);
}

#[test]
fn only_the_name_that_a_condition_tests_may_be_undefined() {
    let findings = |condition: &str| {
        let space = Space::claude();
        space.write("modules/a.md", format!("<!-- kf:if {condition} -->\nA.\n<!-- kf:end -->\nB."));
        space.findings("build")
    };
    for wrong in ["user_defined_rulez", "a is defined and typo", "typo or a | default(1)"] {
        assert_eq!(findings(wrong), ["unknown-name modules/a.md:1"], "{wrong}");
    }
    for right in ["a is defined and a.b", "vars.a is not defined", "a | default(false)"] {
        assert_eq!(findings(right), [""; 0], "{right}");
    }
}

#[test]
fn annotations_name_files_from_the_top_of_the_repository() {
    let space = Space::empty();
    space.write("apps/web/kf.yaml", "targets: [claude-code]");
    space.write("apps/web/modules/a.md", "See [this](gone.md).").commit();
    space.kfc("-C apps/web check --format github").says("file=apps/web/modules/a.md,");
    let run = &space.kfc("-C apps/web check --format sarif").json()["runs"][0];
    assert!(run["results"].to_string().contains(r#""uri":"apps/web/modules/a.md""#));
    assert!(run["tool"]["driver"]["rules"][0]["fullDescription"]["text"].is_string());
}

#[test]
fn a_pack_is_fetched_where_git_distrusts_bare_repositories() {
    let origin = Space::empty();
    origin.write("pack.yaml", "name: team\n").commit();
    let pack = json!({"git": origin.path(""), "rev": "HEAD"});
    let space = Space::with(&json!({"targets": ["claude-code"], "packs": [pack]}).to_string());
    let mut fetch = space.command("fetch");
    fetch.envs([
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "safe.bareRepository"),
        ("GIT_CONFIG_VALUE_0", "explicit"),
    ]);
    Space::piped(fetch, "").exits(0);
    assert!(space.has("kf.lock"));
}
