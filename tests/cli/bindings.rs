//! What is checked in a binding, and how it is printed.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::space::{Space, files_under};

fn with_binding(binding: &str) -> Space {
    let space = Space::with("targets: [acme]");
    space.write("platform-bindings/acme.yaml", binding).write("modules/a.md", "Be brief.");
    space
}

#[test]
fn a_typo_in_a_binding_is_an_error() {
    for (keys, meant) in [
        ("outputs: {agent: {front_matter: {set: {tools: tool}}}}", "tools"),
        ("hooks: {hook: {set: {command: comand_line}}}", "command_line"),
        ("hooks: {events: {PreTooluse: BeforeTool}}", "PreToolUse"),
        ("mcp: {server: {set: {url: urls}}}", "url"),
        ("mcp: {transports: [htp]}", "http"),
        ("permissions: {supports: 'desicion == 1'}", "decision"),
        ("names: {tools: {Bsh: sh}}", "Bash"),
    ] {
        let space = with_binding(&format!("extends: gemini\n{keys}"));
        space.refuses("build", "unknown-name").says(&format!("did you mean `{meant}`?"));
    }
    with_binding("extends: gemini\noutputs: {agent: {front_matter: {set: {t: team}}}}").ok("build");
}

#[test]
fn can_agrees_with_what_the_binding_has() {
    let claiming = with_binding("extends: agents-md\ncan: [files, hooks]");
    assert_eq!(claiming.findings("build"), ["invalid-value platform-bindings/acme.yaml:2"]);

    let space = with_binding("extends: claude-code\nmcp: null");
    space.write(
        "modules/a.md",
        "<!-- kf:if can.mcp -->\nYes.\n<!-- kf:else -->\nNo.\n<!-- kf:end -->",
    );
    space.build();
    assert!(space.read("CLAUDE.md").ends_with("No.\n"));
}

#[test]
fn the_hooks_must_find_their_index() {
    let moved = "extends: codex\nruntime:\n  index: .acme/index.json\n";
    with_binding(moved).refuses("build", "invalid-value").says("--index");
    with_binding(&format!("{moved}  command: kfc hook {{hook}} --index .acme/index.json"))
        .ok("build");
    let misspelt = "extends: codex\nruntime: {command: 'kfc hook {hook} --client codx'}";
    with_binding(misspelt).refuses("build", "invalid-value").says("did you mean `codex`?");
}

#[test]
fn a_printed_binding_builds_the_same_as_the_one_that_inherits() {
    let space = with_binding("extends: gemini\noutputs: {instructions: {path: ACME.md}}");
    space.skill("a", "Do it.").write("modules/commands/c.md", "Go to $ARGUMENTS.").build();
    let printed = space.ok("binding acme").stdout;
    assert!(!printed.contains("extends") && !printed.contains("like"), "{printed}");
    space.write("platform-bindings/acme.yaml", printed);
    assert_eq!(space.build()["changes"], json!([]));

    let outside = Space::empty();
    assert_eq!(
        outside.ok("binding vscode --format json").json()["binding"]["title"],
        "GitHub Copilot"
    );
    outside.kfc("binding codx").exits(2).says("did you mean `codex`?");
}

#[test]
fn a_variable_moves_a_clients_home_folder() {
    for (target, variable, instructions, skill) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "CLAUDE.md", "skills"),
        ("codex", "CODEX_HOME", "AGENTS.md", "skills"),
        ("copilot", "COPILOT_HOME", "copilot-instructions.md", "skills"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md", ".agents/skills"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md", "opencode/skills"),
    ] {
        let space = Space::with(&format!("targets: [{target}]\nroute: true"));
        space.write("modules/a.md", "Be brief.").skill("a", "Do it.");
        let moved = space.outside("elsewhere");
        let run = |args| Space::piped(with_variable(&space, args, variable, &moved), "").exits(0);

        run("build --user");
        assert!(moved.join(instructions).is_file(), "{target}");
        assert!(moved.join(skill).join("a/SKILL.md").is_file(), "{target}");
        for (path, (bytes, _)) in files_under(&moved) {
            assert!(!String::from_utf8_lossy(&bytes).contains("$HOME"), "{path}");
        }
        assert!(!space.outside("home").join(".kf-manifest.json").exists(), "{target}");
        run("clean --user");
        assert!(!moved.join(instructions).exists(), "{target}");
    }
}

#[test]
fn a_variable_that_names_the_usual_folder_changes_nothing() {
    let space = Space::with("targets: [opencode]");
    space.skill("a", "Do it.");
    let usual = space.outside("home/.config");
    Space::piped(with_variable(&space, "build --user", "XDG_CONFIG_HOME", &usual), "").exits(0);
    assert!(space.outside("home/.agents/skills/a/SKILL.md").is_file());
}

fn with_variable(space: &Space, args: &str, variable: &str, folder: &Path) -> Command {
    let mut command = space.command(args);
    command.env(variable, folder);
    command
}

#[test]
fn a_clients_own_key_for_globs_becomes_paths_and_goes_no_further() {
    let space = with_binding(
        "can: [files]\nimport: {paths: match}\n\
         outputs: {path-rule: {path: '.acme/{slug}.md', front_matter: {set: {match: paths}}}}",
    );
    space.write("kf.yaml", "targets: [acme, claude-code]\nsources: [.acme]").remove("modules/a.md");
    space.write(".acme/sql.md", "---\nmatch: ['db/**']\n---\nName every column.\n").build();
    let rule = space.read(".claude/rules/sql.md");
    assert!(rule.contains("paths:") && rule.contains("db/**") && !rule.contains("match"), "{rule}");
}

#[test]
fn an_expression_that_fails_is_an_error_and_not_a_no() {
    let settings = "targets: [acme]\npermissions: {deny: ['Bash(rm *)']}\n\
        hooks: {PreToolUse: [{matcher: Bash, hooks: [{type: command, command: check}]}]}\n";
    for keys in [
        "permissions: {supports: tool TEST}",
        "permissions: {gaps: [{when: tool TEST, misses: some}]}",
        "hooks: {own_copy_if: matcher TEST}",
    ] {
        let with_test = |test| {
            let space = with_binding(&format!("extends: gemini\n{}", keys.replace("TEST", test)));
            space.write("kf.yaml", settings);
            space
        };
        with_test("!= 1").ok("build");
        with_test("- 1").refuses("build", "invalid-template").says("acme.yaml");
    }
}
