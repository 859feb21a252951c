//! The platforms beyond the five that `several_clients` covers: their imports and their faults.

use serde_json::json;

use crate::space::{IMPORTS, Space};

#[test]
fn each_clients_own_files_are_imported_and_reach_another_client() {
    for (target, path) in [
        ("pi", ".pi/prompts/ship.md"),
        ("qwen", "QWEN.md"),
        ("kilo", ".kilo/commands/ship.md"),
        ("junie", ".junie/guidelines.md"),
        ("zed", ".rules"),
        ("augment", ".augment/commands/ship.md"),
        ("cline", ".clinerules/workflows/ship.md"),
    ] {
        for import in IMPORTS {
            let space = Space::empty();
            space.write(path, "Ship on Tuesdays.\n").first_commit(import, &[]);
            assert!(space.read("kf.yaml").contains(&format!("[{target}]")), "{target}");
            space.add_targets("claude-code").build();
            let is_command = path.ends_with("ship.md");
            let shared = if is_command { ".claude/commands/ship.md" } else { "CLAUDE.md" };
            assert!(space.read(shared).contains("Ship on Tuesdays."), "{target}");
        }
    }
}

#[test]
fn a_server_is_imported_from_each_clients_settings() {
    let db = json!({"db": {"command": "db-server", "args": []}});
    for (file, key) in [
        (".amp/settings.json", "amp.mcpServers"),
        (".zed/settings.json", "context_servers"),
        (".qwen/settings.json", "mcpServers"),
        (".pi/mcp.json", "mcpServers"),
        (".junie/mcp/mcp.json", "mcpServers"),
    ] {
        let space = Space::empty();
        space.write(file, json!({key: db}).to_string()).first_commit("import --in-place", &[]);
        space.add_targets("claude-code").build();
        assert_eq!(space.json(".mcp.json")["mcpServers"]["db"]["command"], "db-server", "{file}");
    }
}

#[test]
fn an_editors_settings_alone_add_no_target() {
    let space = Space::empty();
    space.write("AGENTS.md", "Be brief.\n").write(".zed/settings.json", r#"{"tab_size": 2}"#);
    space.first_commit("import --in-place", &[]);
    assert!(!space.read("kf.yaml").contains("zed"));
}

#[test]
fn an_agent_plugin_is_imported_and_built_again() {
    let schema = |name| format!("https://agent-plugins.org/schemas/1.0.0/{name}.schema.json");
    let servers = json!({
        "$schema": schema("mcp"),
        "mcpServers": {
            "db": {"type": "stdio", "command": "node", "args": ["${PLUGIN_ROOT}/servers/db.js"]},
            "docs": {"type": "streamable-http", "url": "https://docs.test"},
        },
    });
    let space = Space::empty();
    space.write("plugin.json", json!({"$schema": schema("plugin"), "name": "acme"}).to_string());
    space.write("mcp.json", servers.to_string()).write("servers/db.js", "// Serves.\n");
    space.own_skill("skills/ship", "Ship it.").ok("import");
    assert_eq!(space.findings("build"), [""; 0]);

    assert_eq!(space.json("targets/agent-plugin/mcp.json"), servers);
    assert_eq!(space.json("targets/agent-plugin/plugin.json")["name"], "acme");
    assert!(space.has("targets/agent-plugin/skills/ship/SKILL.md"));
    assert!(space.has("targets/agent-plugin/servers/db.js"));
}

#[test]
fn a_folders_instructions_reach_a_client_that_reads_only_one_file() {
    let space = Space::with("targets: [zed]\nsources: [api/AGENTS.md]");
    space.write("modules/a.md", "---\nkf: {scope: web}\n---\nUse tabs.");
    space.write("api/AGENTS.md", "Use spaces.\n").build();
    assert!(!space.has("web/.rules") && !space.has("api/.rules"));
    insta::assert_snapshot!(space.read(".rules"));
}

#[test]
fn a_variable_is_reported_only_where_the_client_would_keep_it() {
    let space = Space::with("targets: [pi]\nmcp: {db: {command: db, env: {KEY: '${KEY}'}}}");
    assert_eq!(space.findings("build"), [""; 0]);
    space.edit("kf.yaml", "command: db", "command: db, args: ['${KEY}']");
    assert_eq!(space.findings("build"), ["unsupported kf.yaml:2"]);
}

#[test]
fn rules_join_the_users_own_list_and_stay_when_those_go() {
    let space = Space::with("targets: [qwen]\npermissions: {deny: [Bash(rm *)]}");
    space.write(".qwen/settings.json", r#"{"permissions": {"deny": ["Mine"]}}"#).build();
    let denied = || space.json(".qwen/settings.json")["permissions"]["deny"].clone();
    assert_eq!(denied(), json!(["Mine", "Bash(rm *)"]));

    space.edit(".qwen/settings.json", r#""Mine","#, "").build();
    assert_eq!(denied(), json!(["Bash(rm *)"]));
}

#[test]
fn a_file_that_may_not_be_read_is_also_hidden_from_cursor_and_cline() {
    let space = Space::with(
        "targets: [cursor, cline]\nlints: {lost-guard: allow}\npermissions: {deny: [Read(.env)]}",
    );
    space.write(".cursorignore", "mine/\n").build();
    for file in [".cursorignore", ".clineignore"] {
        assert!(space.read(file).lines().any(|line| line == ".env"), "{file}");
    }
    space.ok("clean");
    assert_eq!(space.read(".cursorignore"), "mine/\n");
}

#[test]
fn cursor_is_never_given_every_server_for_one_in_silence() {
    let space =
        Space::with("targets: [cursor]\nhooks: {PreToolUse: [{matcher: mcp__db__.*, command: a}]}");
    space.ok("build").says("so it runs more often");
}

#[test]
fn an_agent_has_its_tools_where_a_missing_list_would_mean_none() {
    let space = Space::with("targets: [antigravity, kiro]");
    space.write("modules/agents/a.md", "---\ndescription: D.\n---\nA.").build();
    for path in [".agents/agents/a.md", ".kiro/agents/a.md"] {
        assert!(space.read(path).contains("tools:"), "{path}");
    }
}

#[test]
fn a_hook_on_edits_covers_kiros_tool_for_appending() {
    let space = Space::with("targets: [kiro]\nhooks: {PreToolUse: [{matcher: Edit, command: a}]}");
    space.build();
    assert!(space.read(".kiro/hooks/kfc.json").contains("fs_append"));
}
