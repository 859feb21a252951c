//! Portable hooks and the stand-ins, given the payloads that the clients send.
//!
//! `tests/clients/test_guards.py` has the real clients call them.

use serde_json::{Value, json};

use crate::space::{Run, Space};

const GEMINI: &str = "--from .gemini/kf/portable.json";

fn hook(space: &Space, args: &str, payload: &Value) -> Run {
    Space::piped(space.command(&format!("hook {args}")), payload.to_string())
}

fn denying(rules: &[&str]) -> Space {
    let config =
        json!({"targets": ["gemini"], "runtime": {"guards": true}, "permissions": {"deny": rules}});
    let space = Space::with(&config.to_string());
    space.build();
    space
}

fn is_denied(space: &Space, tool: &str, input: Value) -> bool {
    let payload = json!({"tool_name": tool, "tool_input": input});
    hook(space, &format!("guard {GEMINI}"), &payload).exits(0).json()["decision"] == "deny"
}

fn is_command_denied(space: &Space, command: &str) -> bool {
    is_denied(space, "run_shell_command", json!({ "command": command }))
}

#[test]
fn a_denied_command_is_found_wherever_it_stands() {
    let space = denying(&["Bash(rm *)", "Bash(git push *)"]);
    for command in [
        "rm x",
        "a && rm x",
        "a | rm x; b",
        "env X=1 rm x",
        "X=1 /bin/rm x",
        r#"sh -c "rm x""#,
        r#"sudo -u me bash -lc 'timeout 5 "rm" x'"#,
        "echo $(rm x)",
        "for f in *; do rm $f; done",
        "ls | xargs -n 1 rm",
        r"find . -exec rm {} \;",
        "sh <<EOF\nrm x\nEOF",
        "git push > log 2>&1",
        "git -C app push",
    ] {
        assert!(is_command_denied(&space, command), "{command}");
    }
    for command in ["echo rm x", "rmdir x", "git commit -m 'rm x; git push'", "cat <<E\nrm x\nE"] {
        assert!(!is_command_denied(&space, command), "{command}");
    }
}

#[test]
fn a_command_that_nests_past_the_limit_is_refused() {
    let space = denying(&["Bash(rm *)"]);
    assert!(!is_command_denied(&space, &format!("{}true", "env ".repeat(10))));
    assert!(is_command_denied(&space, &format!("{}true", "env ".repeat(100))));
    assert!(!is_command_denied(&space, &format!("{}true{}", "(".repeat(9), " )".repeat(9))));
    // Either answer will do here. The hook must only not crash or hang.
    is_command_denied(&space, &"$(".repeat(50_000));
}

#[test]
fn a_denied_path_is_held_against_every_tool_that_names_it() {
    let space = denying(&["Read(.env)", "Edit(/generated/**)"]);
    space.write("app/.env", "KEY=1").write("generated/a.ts", "");
    let reads = |path| is_denied(&space, "read_file", json!({ "file_path": path }));
    let writes = |path| is_denied(&space, "write_file", json!({ "file_path": path }));
    assert!(reads("app/.env") && reads("generated/../.env") && !reads("app/.env.example"));
    assert!(writes("generated/b.ts") && !writes("app/generated/b.ts") && !reads("generated/a.ts"));
    #[cfg(unix)]
    {
        space.link("notes.txt", "app/.env");
        assert!(reads("notes.txt"));
    }

    for command in
        ["cat app/.e*", "cd app && grep KEY <.env", "echo x > generated/a", "rm -r generated"]
    {
        assert!(is_command_denied(&space, command), "{command}");
    }
    for command in ["ls app/.env", "cat generated/a.ts", "cp generated/a.ts b.ts"] {
        assert!(!is_command_denied(&space, command), "{command}");
    }
}

#[test]
fn a_denied_host_and_a_denied_server_are_told_from_their_lookalikes() {
    let space = denying(&["WebFetch(domain:bad.test)", "mcp__db"]);
    let fetches = |url| is_denied(&space, "web_fetch", json!({"prompt": format!("Read {url}.")}));
    assert!(fetches("https://BAD.test:8080/a") && fetches("https://ok.test@bad.test"));
    assert!(!fetches("https://ok.test/bad.test"));
    assert!(is_denied(&space, "mcp_db_drop", json!({})));
    assert!(!is_denied(&space, "mcp_db2_drop", json!({})));
}

#[test]
fn a_guard_fails_closed_and_other_hooks_fail_open() {
    let space = denying(&["Bash(rm *)"]);
    assert_eq!(hook(&space, &format!("guard {GEMINI}"), &json!(1)).json()["decision"], "deny");

    let payload = json!({"tool_name": "glob"});
    space.write(".gemini/kf/portable.json", r#"{"format": 2}"#);
    hook(&space, &format!("guard {GEMINI}"), &payload).exits(2).says("newer kfc");
    space.remove(".gemini/kf/portable.json");
    hook(&space, &format!("exec PreToolUse {GEMINI}"), &payload).exits(2).says("kfc build");
    hook(&space, &format!("exec Stop {GEMINI}"), &payload).exits(0);
    hook(&space, &format!("path-rules {GEMINI}"), &payload).exits(0);
}

#[cfg(unix)]
fn with_portable_hook(target: &str, command: &str) -> Space {
    let hook = json!({"matcher": "Edit|Write", "command": command, "portable": true});
    let space =
        Space::with(&json!({"targets": [target], "hooks": {"PreToolUse": [hook]}}).to_string());
    assert_eq!(space.findings("build"), [""; 0]);
    space
}

#[test]
#[cfg(unix)]
fn a_portable_hook_sees_each_file_of_a_patch_as_claude_code_would_send_it() {
    let space = with_portable_hook("copilot", "cat >> seen");
    let patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n-2\n+3\n*** End Patch";
    let payload = json!({"sessionId": "s", "toolName": "apply_patch", "toolArgs": patch});
    hook(&space, "exec PreToolUse --from .github/kf/portable.json", &payload).exits(0);

    let seen = space.read("seen");
    let seen: Vec<Value> = seen.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(seen[0]["tool_input"], json!({"file_path": space.path("a"), "content": "1\n"}));
    assert_eq!(seen[0]["tool_name"], "Write");
    assert_eq!(seen[1]["tool_name"], "Edit");
    assert_eq!(seen[1]["session_id"], "s");
    assert_eq!(seen.len(), 2);
}

#[test]
#[cfg(unix)]
fn each_of_claude_codes_answers_is_put_in_the_clients_words() {
    let answer = |target, args: &str, tool, command: &str| {
        let payload = json!({"tool_name": tool, "tool_input": {"file_path": "a", "content": "1"}});
        let space = with_portable_hook(target, command);
        hook(&space, &format!("exec PreToolUse {args}"), &payload).exits(0).json()
    };
    let in_gemini = |command: &str| answer("gemini", GEMINI, "write_file", command);
    let says = |output: Value| format!("echo '{}'", json!({ "hookSpecificOutput": output }));
    let ask = says(json!({"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}));

    assert_eq!(in_gemini("echo No. >&2; exit 2"), json!({"decision": "deny", "reason": "No."}));
    assert_eq!(in_gemini("exit 1"), json!({}));
    assert_eq!(in_gemini(&ask)["decision"], "ask");
    let rewritten = in_gemini(&says(json!({"updatedInput": {"content": "2"}})));
    let input = &rewritten["hookSpecificOutput"]["tool_input"];
    assert_eq!(*input, json!({"file_path": "a", "content": "2"}));

    // This client cannot ask, so the tool must not just run.
    let unasked = answer("opencode", "--from .opencode/kf/portable.json", "write", &ask);
    assert_eq!(unasked, json!({"refusal": "The user must approve this first: Sure?"}));
}

#[test]
fn a_blocking_hook_that_is_not_portable_gets_a_note() {
    let space = Space::with("targets: [claude-code, gemini]\nhooks: {PreToolUse: [{command: a}]}");
    assert_eq!(space.findings("build"), ["foreign-payload kf.yaml:2"]);
    space.ok("check --strict");
    space.edit("kf.yaml", "PreToolUse", "PostToolUse");
    assert_eq!(space.findings("build"), [""; 0]);
}

#[test]
fn a_lost_deny_rule_offers_the_stand_in_which_then_says_where_it_is_weaker() {
    let space = Space::with("targets: [copilot]\npermissions: {deny: [Bash(rm *), Read(.env)]}\n");
    space.refuses("build", "lost-guard").says("runtime: {guards: true}");
    space.edit("kf.yaml", "\npermissions", "\nruntime: {guards: true}\npermissions");
    assert_eq!(space.findings("build"), ["weak-guard kf.yaml:3"]);
}

#[test]
fn a_path_rule_is_delivered_once_in_each_conversation() {
    let space = Space::with("targets: [gemini]\nruntime: {path_rules: true}");
    space.write("modules/rules/sql.md", "---\npaths: ['*.sql']\n---\nName every column.");
    space.write("db/a.sql", "").write("db/a.txt", "").build();
    let is_told = |session: &str, path: &str| {
        let input = json!({ "file_path": path });
        let payload = json!({"session_id": session, "tool_name": "read_file", "tool_input": input});
        let run = hook(&space, &format!("path-rules {GEMINI}"), &payload);
        run.stdout.contains("Name every column.")
    };
    assert!(!is_told("one", "db/a.txt") && is_told("one", "db/a.sql"));
    assert!(!is_told("one", "db/a.sql") && is_told("two", "db/a.sql"));
}

#[test]
fn a_broken_glob_does_not_cost_a_path_rule_its_other_globs() {
    let space = Space::with("targets: [gemini]\nruntime: {path_rules: true}");
    space.write("modules/rules/sql.md", "---\npaths: ['db/[x', '*.sql']\n---\nName every column.");
    space.write("db/a.sql", "").write("db/a.txt", "").build();
    let reply_to = |path: &str| {
        let payload = json!({"tool_name": "read_file", "tool_input": {"file_path": path}});
        hook(&space, &format!("path-rules {GEMINI}"), &payload).stdout
    };
    assert_eq!(reply_to("db/a.txt"), "{}\n");
    assert!(reply_to("db/a.sql").contains("Name every column."));
}
