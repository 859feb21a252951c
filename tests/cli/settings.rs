//! Servers, hooks and permissions, in the settings files that kfc shares with the user.

use insta::assert_snapshot;
use serde_json::json;

use crate::space::Space;

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = "\
targets: [claude-code, codex]
lints: {lost-guard: allow, unsupported: allow}
hooks:
  PostToolUse: [{matcher: Edit, hooks: [{command: ./format, timeout: 5}]}]
permissions:
  deny: [Read(.env), Bash(git push *)]
mcp:
  db: {command: db-server, args: [--port, 5432], env: {TOKEN: '${TOKEN}', MODE: ro}}
  web: {url: 'https://example.com/mcp', headers: {Authorization: 'Bearer ${KEY}'}}
";

#[test]
fn settings_are_translated_for_each_platform() {
    let space = Space::with(CONFIG);
    space.ok("build");
    let files =
        [SETTINGS, ".mcp.json", ".codex/config.toml", ".codex/hooks.json", ".kf-manifest.json"];
    assert_snapshot!(files.map(|file| format!("== {file}\n{}", space.read(file))).concat());
    space.ok("clean");
    assert_eq!(space.files().into_keys().collect::<Vec<_>>(), ["kf.yaml"]);
    assert!(!space.has(".claude"));
}

#[test]
fn the_users_entries_stay_through_build_rebuild_and_clean() {
    let own = json!({
        "permissions": {"deny": ["Bash(git push *)"], "allow": []},
        "hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]},
    });
    let own = serde_json::to_string_pretty(&own).unwrap();
    let space = Space::with(CONFIG);
    space.write(SETTINGS, &own).ok("build");
    space.edit("kf.yaml", "./format", "./tidy").ok("build");
    let settings = space.json(SETTINGS);
    assert_eq!(settings["permissions"]["deny"], json!(["Bash(git push *)", "Read(.env)"]));
    let commands: Vec<_> = settings["hooks"]["PostToolUse"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| &group["hooks"][0]["command"])
        .collect();
    assert_eq!(commands, ["mine", "./tidy"]);
    space.ok("clean");
    assert_eq!(space.read(SETTINGS), own);
}

#[test]
fn comments_line_ends_and_layout_survive_build_and_clean() {
    let cases = [
        (SETTINGS, "{\r\n\t// mine\r\n\t\"model\": \"opus\", /* too */\r\n\t\"env\": {}\r\n}\r\n"),
        (SETTINGS, "\u{feff}{\n    \"permissions\": {\n        \"deny\": [],\n    },\n}"),
        (SETTINGS, "{\n  \"permissions\": {\"deny\": [\"X\"]}\n}"),
        (
            SETTINGS,
            "{\n  \"permissions\": {\n    \"deny\": [\n      // why\n      \"X\" // because\
             \n    ]\n  }\n}\n",
        ),
        (SETTINGS, "{}\n"),
        (
            ".codex/config.toml",
            "# mine\r\nmodel = \"o3\"\t# why\r\n\r\n[mcp_servers.mine]\r\n\tcommand = 'x'\r\n",
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.mine]\ncommand = 'x'\n\n# Tools\n[tools]\nweb = true\n\n# the end\n",
        ),
        (".codex/config.toml", "# only a comment\n"),
        (".codex/config.toml", "model = \"o3\""),
    ];
    for (file, own) in cases {
        let space = Space::with(CONFIG);
        space.write(file, own).ok("build");
        let built = space.read(file);
        assert!(built.contains("Read(.env)") || built.contains("db-server"), "{built}");
        let has_bare_line_feed = built.replace("\r\n", "").contains('\n');
        assert_eq!(has_bare_line_feed, !own.contains('\r'), "{built:?}");

        space.edit("kf.yaml", "5432", "6543").edit("kf.yaml", ".env", ".secret").ok("build");
        space.ok("check");
        space.ok("clean");
        assert_eq!(space.read(file), own);
    }
}

#[test]
fn a_comment_added_among_kfcs_entries_stays() {
    let space = Space::with(CONFIG);
    space.ok("build");
    space.edit(".codex/config.toml", "[mcp_servers.db]", "# staging only\n[mcp_servers.db]");
    space.edit(SETTINGS, "\"deny\": [", "\"deny\": [\n      // keep these");
    space.write("kf.yaml", "targets: [claude-code, codex]").ok("build");
    assert_eq!(space.read(".codex/config.toml"), "# staging only\n");
    assert!(space.read(SETTINGS).contains("// keep these"));
}

#[test]
fn a_value_that_is_not_kfcs_is_replaced_only_by_force() {
    let space = Space::with(CONFIG);
    space
        .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "mine"}}}"#)
        .refuses("build", "not-owned")
        .says("mcpServers.db");
    space.ok("build --force");
    assert!(space.read(".kf/backups/1/.mcp.json").contains("mine"));
    space.edit(".mcp.json", "db-server", "edited").refuses("build", "edited-output");
}

#[test]
fn a_hook_that_was_edited_in_place_is_not_added_again() {
    let space = Space::with(CONFIG);
    space.ok("build");
    space.edit(SETTINGS, "./format", "./format -v").refuses("build", "edited-output");
    space.ok("build --force");
    assert_eq!(space.read(SETTINGS).matches("./format").count(), 1);
}

#[test]
fn a_settings_file_that_does_not_parse_is_left_alone() {
    let space = Space::with(CONFIG);
    space
        .write(SETTINGS, "{\r\n\"a\": 1\r\n\"b\": 2}")
        .refuses("build --force", "syntax")
        .says(SETTINGS);
    space.write(SETTINGS, r#"{"hooks": []}"#).refuses("build --force", "conflict");
}

#[test]
fn a_hook_without_a_group_is_put_in_one() {
    let space = Space::with(
        "targets: [claude-code]\n\
         hooks: {PreToolUse: [{matcher: Bash, type: command, command: ./guard}]}",
    );
    space.ok("build");
    assert_eq!(
        space.json(SETTINGS)["hooks"]["PreToolUse"],
        json!([{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard"}]}])
    );
    space
        .edit("kf.yaml", "PreToolUse", "PreTooluse")
        .refuses("build", "unknown-hook-event")
        .says("`PreToolUse`?");
}

#[test]
fn losing_a_guard_is_an_error_until_that_target_allows_it() {
    const TARGETS: &str = "targets: {claude-code: , claude-projects: {}}";
    let permission = Space::with(&format!("{TARGETS}\npermissions: {{deny: [Read(.env)]}}"));
    let hook = Space::with(&format!("{TARGETS}\nhooks: {{PreToolUse: [{{command: ./guard}}]}}"));
    let agent = Space::with(TARGETS);
    agent.write("modules/agents/a.md", "---\ndescription: Reads.\ntools: Read\n---\nRead.\n");

    for space in [permission, hook, agent] {
        space.refuses("build", "lost-guard");
        space
            .edit("kf.yaml", "claude-code: ,", "claude-code: {lints: {lost-guard: allow}},")
            .refuses("build", "lost-guard");
        space
            .edit("kf.yaml", "claude-projects: {}", "claude-projects: {lints: {lost-guard: allow}}")
            .ok("build");
    }
}

#[cfg(unix)]
#[test]
fn a_private_settings_file_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let space = Space::with(CONFIG);
    space.write(".mcp.json", "{}").chmod(".mcp.json", 0o600).ok("build");
    assert_eq!(space.path(".mcp.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_rule_for_an_absolute_path_never_becomes_one_for_a_relative_path() {
    for target in ["cursor", "gemini", "opencode"] {
        Space::with(&format!(
            "targets: [{target}]\npermissions: {{deny: ['Read(//etc/hosts)']}}\n"
        ))
        .refuses("build", "lost-guard");
    }
}

#[test]
fn a_guard_that_can_match_nothing_is_an_error() {
    let config = |settings: &str| Space::with(&format!("targets: [claude-code]\n{settings}\n"));
    for rule in ["bash(rm *)", "Bash(rm", "rm -rf", "Webfetch"] {
        config(&format!("permissions: {{deny: ['{rule}']}}")).refuses("build", "idle-guard");
    }
    config("hooks: {PreToolUse: [{matcher: Edit|bash, command: x}]}")
        .refuses("build", "idle-guard");

    for matcher in ["Bash|bash", "mcp__a__(b|edit|c)"] {
        config(&format!("hooks: {{PreToolUse: [{{matcher: {matcher}, command: x}}]}}")).ok("build");
    }
    config("permissions: {deny: [mcp__db__drop, 'Bash(echo (a))', NewTool]}").ok("build");
}
