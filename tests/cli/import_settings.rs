//! Each client's settings mean after an import what they meant before.

use serde_json::json;

use crate::space::{IMPORTS, Space};

#[test]
fn a_server_that_is_off_or_limited_stays_so_and_is_not_passed_on() {
    let own = [
        (
            ".codex/config.toml",
            "# Mine.\n[mcp_servers.db]\ncommand = \"db\" # Why.\nenabled = false\n",
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.db]\ncommand = \"db\"\ncwd = \"x\"\ndisabled_tools = [\"drop\"]\n",
        ),
        (
            ".gemini/settings.json",
            r#"{"mcpServers": {"db": {"command": "db", "excludeTools": ["drop"]}}}"#,
        ),
        (
            "opencode.jsonc",
            r#"{"mcp": {"db": {"type": "local", "command": ["db"], "enabled": false}}}"#,
        ),
    ];
    for import in IMPORTS {
        for (path, text) in own {
            let space = Space::empty();
            space.write(path, text).write("CLAUDE.md", "Be brief.\n");
            space.first_commit(import, &[]);
            assert!(!space.has(".mcp.json") && !space.has("opencode.json"), "{text}");
        }
    }
}

#[test]
fn a_plain_server_is_passed_on_in_each_clients_terms() {
    let own = [
        (
            ".codex/config.toml",
            "[mcp_servers.db]\ncommand = \"db\"\nargs = [\"x\"]\n\
             env_vars = [\"KEY\"]\nstartup_timeout_sec = 5\n",
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"db": {"command": "db", "args": ["x"],
                "env": {"KEY": "${env:KEY}"}}}}"#,
        ),
        (
            ".vscode/mcp.json",
            r#"{"servers": {"db": {"command": "db", "args": ["x"],
                "env": {"KEY": "${env:KEY}"}}}}"#,
        ),
        (
            "opencode.json",
            r#"{"mcp": {"db": {"type": "local", "command": ["db", "x"],
                "environment": {"KEY": "{env:KEY}"}}}}"#,
        ),
    ];
    for import in IMPORTS {
        for (path, text) in own {
            let space = Space::empty();
            space.write(path, text).write("CLAUDE.md", "Be brief.\n");
            space.first_commit(import, &[]);
            let expected = json!({"command": "db", "args": ["x"], "env": {"KEY": "${KEY}"}});
            assert_eq!(space.json(".mcp.json")["mcpServers"]["db"], expected, "{text}");
        }
    }
}

#[test]
fn two_clients_keep_their_different_values_and_gain_what_they_lack() {
    let claude = "{\n\t\"mcpServers\": {\n\t\t\"db\": {\"command\": \"one\"},\n\
                  \t\t\"web\": {\"command\": \"web\"}\n\t}\n}\n";
    let codex = "[mcp_servers.db]\ncommand = 'two' # Mine.\n";
    for import in IMPORTS {
        let space = Space::empty();
        space.write(".mcp.json", claude).write(".codex/config.toml", codex);
        space.first_commit(import, &[".codex/config.toml"]);
        assert_eq!(
            space.read(".codex/config.toml"),
            format!("{codex}\n[mcp_servers.web]\ncommand = \"web\"\n")
        );
        space.add_targets("gemini").ok("build");
        assert_eq!(space.json(".gemini/settings.json")["mcpServers"]["db"]["command"], "one");
    }
}

#[test]
fn a_file_of_the_users_is_not_written_afresh_when_it_gains_an_entry() {
    let line = "    \"a\": { \"command\": \"a\", \"args\": [\"x\", \"y\"] }";
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write(".mcp.json", format!("{{\n  \"mcpServers\": {{\n{line}\n  }}\n}}\n"))
            .write(".codex/config.toml", "[mcp_servers.b]\ncommand = \"b\"\n");
        space.first_commit(import, &[".mcp.json", ".codex/config.toml"]);
        assert!(
            space.read(".mcp.json").contains(line) && space.read(".mcp.json").contains("\"b\"")
        );
    }
}

#[test]
fn a_client_with_hooks_or_permissions_of_its_own_is_not_given_anothers() {
    let hook = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let claude = json!({
        "hooks": {"Stop": hook("a.sh"), "SessionStart": hook("hi.sh")},
        "permissions": {"allow": ["Bash(rm *)"]},
    });
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write(".claude/settings.json", format!("{claude:#}"))
            .write(".codex/hooks.json", format!("{:#}", json!({"hooks": {"Stop": hook("b.sh")}})))
            .write("opencode.json", r#"{"permission": {"*": "ask"}}"#);
        space.first_commit(import, &[".codex/hooks.json"]);
        let hooks = &space.json(".codex/hooks.json")["hooks"];
        assert_eq!(hooks["Stop"], hook("b.sh"));
        assert_eq!(hooks["SessionStart"][0]["hooks"][0]["command"], "hi.sh");
    }
}

#[test]
fn grants_that_other_clients_cannot_take_are_one_note() {
    let settings =
        json!({"permissions": {"allow": ["Bash(ls)", "Read(a)", "WebFetch(domain:a.example)"]}});
    for import in IMPORTS {
        let space = Space::empty();
        space.write(".claude/settings.json", settings.to_string()).first_commit(import, &[]);
        space.add_targets("codex, gemini, opencode, copilot, cursor").ok("build");
        let printed = space.ok("check --strict").all();
        assert_eq!(
            (printed.matches("note[").count(), printed.matches("warning[").count()),
            (1, 0),
            "{printed}"
        );
        assert!(space.findings("check").len() > 6);
        space.ok("check --format github").says("::notice ");
        assert_eq!(
            space.ok("check --format sarif").json()["runs"][0]["results"][0]["level"],
            "note"
        );
    }
}

#[test]
fn a_lost_guard_is_a_note_for_the_clients_that_were_there_and_an_error_for_a_new_one() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write("AGENTS.md", "Be brief.\n")
            .write(".claude/settings.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#);
        space.first_commit(import, &[]);
        space.ok("check --strict").says("note[lost-guard]");
        space.add_targets("copilot").refuses("build", "lost-guard").says("Copilot");
    }
}

#[test]
fn a_settings_file_that_does_not_parse_stays_as_it_is() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#)
            .write(".cursor/rules/a.mdc", "A.\n")
            .write(".cursor/mcp.json", "{\"mcpServers\": ");
        space.first_commit(import, &[]).says(".cursor/mcp.json");
    }
}
