//! Several clients in one repository, a home folder, and what kfc can say of them.

use std::path::Path;

use serde_json::json;

use crate::platforms::of_every_kind;
use crate::space::{Space, assert_same, column};

const FIVE: &str = "targets: [claude-code, codex, gemini, opencode, copilot]\n";

#[test]
fn each_client_gets_everything_once() {
    let space = of_every_kind(&format!(
        "{FIVE}hooks: {{Stop: [{{command: lint}}]}}\nlints: {{lost-guard: allow, foreign-payload: allow}}"
    ));
    space.write(
        "modules/only.md",
        "---\nkf: {targets: [claude-code]}\n---\nThis is for Claude Code alone.",
    );
    assert_eq!(space.findings("build"), [""; 0]);
    assert_eq!(space.read("CLAUDE.md"), space.read("AGENTS.md"));
    assert_eq!(space.read("GEMINI.md"), space.read("AGENTS.md"));
    assert!(!space.read("AGENTS.md").contains("alone") && space.has(".claude/rules/only.md"));
    // Copilot reads Claude Code's files, and Claude Code has this rule in its instructions.
    assert!(!space.has(".claude/rules/always.md"));
    let mut own = space.files();
    own.retain(|path, _| path.starts_with(".github") && !path.starts_with(".github/kf/"));
    assert_eq!(own.keys().collect::<Vec<_>>(), [".github/hooks/kfc.json"]);
    for client in space.ok("context --format json").json()["clients"].as_array().unwrap() {
        assert_eq!(client["duplicates"], json!([]), "{}", client["target"]);
        assert_eq!(
            column(&client["listed"], "name").iter().filter(|name| *name == "deploy").count(),
            1,
            "{}",
            client["target"]
        );
    }
    let all = space.files();
    space.ok("clean");
    for target in ["copilot", "gemini", "claude-code", "opencode", "codex"] {
        space.ok(&format!("build --target {target}"));
    }
    assert_same(&space.files(), &all);
}

#[test]
fn tools_arguments_events_and_permissions_are_translated() {
    let config = "targets: [codex, gemini, opencode, vscode]\nlints: {lost-guard: warn}\n\
        hooks: {PreToolUse: [{matcher: Edit|Write, command: guard, args: [a b], timeout: 5}]}\n\
        mcp: {db: {command: db, args: ['--key=${KEY}'], env: {TOKEN: '${TOKEN}'}}}\n\
        permissions: {allow: [Bash(git *)], ask: ['Bash(git tag:*)'], \
        deny: [Bash(git push *), Read(./.env), Edit(src/**), WebFetch]}";
    let space = Space::with(config);
    space.write(
        "modules/agents/a.md",
        "---\ndescription: D.\ntools: Read, Bash(ls), mcp__db__get\n\
         model: opus\ncolor: red\n---\nA.",
    );
    space.write(
        "modules/commands/c.md",
        "---\ndisable-model-invocation: true\n---\nAll $ARGUMENTS, first $0, then $1, for $1.50.",
    );
    let report = space.build();
    let mut shown: String = column(&report["diagnostics"], "message")
        .iter()
        .map(|message| format!("!! {message}\n"))
        .collect();
    for path in column(&report["changes"], "path") {
        shown += &format!("== {path}\n{}", space.read(&path));
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn context_counts_hand_written_files_and_shows_duplicates_and_cuts() {
    let space = Space::with("targets: [codex, copilot]");
    space
        .write("modules/a.md", "Always run the tests before you commit.")
        .skill("deploy", "Go.")
        .ok("build");
    space
        .write("CLAUDE.md", "@AGENTS.md\n")
        .write("web/AGENTS.md", "Nested.")
        .write(".claude/rules/r.md", "A rule of my own.");
    insta::assert_snapshot!(space.ok("context").stdout);
    space
        .write("AGENTS.md", "word ".repeat(8_000))
        .ok("context --target codex")
        .says("cut from AGENTS.md: all after its first 32768 bytes");
}

#[test]
fn a_scoped_module_gives_nested_instructions() {
    let space = Space::with(FIVE);
    space
        .write("modules/web.md", "---\nkf: {scope: apps/web}\n---\nSee [the guide](../guide.md).")
        .write("guide.md", "")
        .ok("build");
    for name in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
        assert!(space.read(&format!("apps/web/{name}")).ends_with("(../../guide.md).\n"));
    }
}

#[test]
fn only_a_user_build_writes_under_the_home_folder_and_by_the_same_rules() {
    let space = Space::with(&format!("{FIVE}packs: [reasoning]"));
    space.ok("build");
    assert!(!space.outside("home").exists());
    space
        .write("../home/.claude/CLAUDE.md", "Mine.")
        .kfc("build --user")
        .exits(1)
        .says("not-owned");
    space.remove("../home/.claude/CLAUDE.md").ok("build --user");
    for file in [
        ".claude/CLAUDE.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".config/opencode/AGENTS.md",
        ".copilot/copilot-instructions.md",
    ] {
        assert!(space.read(&format!("../home/{file}")).contains("`~/."), "{file}");
    }
    assert!(
        space.has("../home/.config/opencode/plugins/kfc.js")
            && space.has("../home/.copilot/hooks/kfc.json")
    );

    // The user's hooks stay silent in a project that has its own, and answer in any other.
    let route =
        format!("hook route --index {}", space.outside("home/.claude/kf/index.json").display());
    let prompt = r#"{"prompt": "why is the build failing"}"#;
    assert_eq!(Space::piped(space.command(&route), prompt).stdout, "");
    space.ok("clean");
    Space::piped(space.command(&route), prompt).says("home/.claude/skills/kf-debugger/SKILL.md");
    space.ok("clean --user");
    assert_eq!(std::fs::read_dir(space.outside("home")).unwrap().count(), 0);
    space.kfc("build --user --target claude-projects").exits(2);
}

#[test]
fn doctor_finds_what_would_keep_hooks_from_running() {
    let space = Space::with("targets: [claude-code, codex]\npacks: [reasoning]");
    let doctor = |path: &Path| {
        crate::space::Run::from(space.command("doctor").env("PATH", path).output().unwrap())
    };
    let with_kfc = Path::new(env!("CARGO_BIN_EXE_kfc")).parent().unwrap();
    doctor(with_kfc).exits(1).says("must be built");
    space.ok("build");
    doctor(with_kfc)
        .exits(0)
        .says("hooks in it: 7")
        .says("`codex` is not on PATH")
        .says("Trust the project when Codex asks");
    doctor(&space.root).exits(1).says("its hooks do nothing");
    let in_project = space.root.join("node_modules/.bin");
    std::fs::create_dir_all(&in_project).unwrap();
    let kfc = std::path::Path::new(env!("CARGO_BIN_EXE_kfc"));
    std::fs::copy(kfc, in_project.join(kfc.file_name().unwrap())).unwrap();
    doctor(&space.root).exits(0).says("node_modules").says("where the hooks find it");
    space.edit(
        ".claude/settings.json",
        "\"Stop\": [",
        "\"PreToolUse\": [{\"command\": \"x\"}], \"Stop\": [",
    );
    doctor(with_kfc).exits(1).says("no inner `hooks` list");
}

#[test]
fn the_archive_is_the_same_wherever_it_is_built_and_has_no_bin() {
    let space = of_every_kind("targets: [cowork]\npacks: [reasoning]");
    let elsewhere = space.write("modules/files/bin/tool", "x").copy(|_| true);
    assert_eq!(space.findings("build"), ["unsupported modules/files/bin/tool"]);
    elsewhere.ok("build");
    assert_same(&space.files(), &elsewhere.files());
    assert!(
        space.has("targets/cowork/plugin.zip")
            && !space.has("targets/cowork/bin")
            && !space.has("targets/cowork/skills/kf-debugger")
    );
}

#[test]
fn web_agents_get_a_prompt_for_each_model_and_mode() {
    let space = Space::with("targets: [web-agents]\npacks: [reasoning]");
    space.ok("build --model all");
    assert!(
        space.has("targets/web-agents/prompts/gpt-5/debugger.md")
            && !space.has("targets/web-agents/prompts/olmo-3-7b")
    );
}

#[test]
fn instructions_for_one_reader_of_a_shared_file_are_said_to_reach_the_others() {
    let space = Space::with("targets: [codex, opencode]\n");
    space.write("modules/a.md", "---\nkf: {targets: [codex]}\n---\nA.\n");
    space.ok("build").says("this is for codex, but reaches opencode too");
}
