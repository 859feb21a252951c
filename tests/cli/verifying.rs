//! `kfc verify`, apart from its checks of contracts and code. The real linters are tested in
//! `tests/clients/`.

use serde_json::json;

use crate::space::{Space, assert_same, column};

#[test]
fn a_missing_tool_is_not_a_pass_and_only_strict_changes_the_exit_status() {
    let space = Space::empty();
    space.write("a.py", "x = 1\n");
    let without_tools =
        |args| crate::space::Run::from(space.command(args).env("PATH", "").output().unwrap());
    let before = space.files();
    let packet = without_tools("verify --format json").exits(0).json();
    assert_eq!(packet["verdict"], "incomplete");
    assert_eq!(
        column(&packet["checks"], "name"),
        ["contracts", "compliance", "imports", "rules", "ruff", "pyright", "syntax", "changes"]
    );
    assert_eq!(
        column(&packet["checks"], "status"),
        ["passed", "passed", "passed", "passed", "not-run", "not-run", "passed", "not-run"]
    );
    without_tools("verify --strict").exits(1).says("not run ruff  `ruff` is not installed");
    without_tools("verify --strict --skip ruff,pyright").exits(0);
    without_tools("verify --only ruf").exits(2).says("did you mean `ruff`");
    without_tools("verify nowhere").exits(2);
    without_tools("doctor")
        .exits(0)
        .says("note    pyright: not installed")
        .says("tsc: not installed, and not needed");
    assert_same(&space.files(), &before);
    assert!(!space.has(".kf"));
}

#[cfg(unix)]
#[test]
fn tools_from_the_configuration_are_run_read_and_timed() {
    let space = Space::with(
        r#"targets: [claude-code]
verify:
  exclude: [old]
  tools:
    todo:
      command: [sh, -c, 'grep -Hn TODO "$@" | sed "s/:TODO/: warning:/"', sh, "{files}"]
      files: "**/*.txt"
    bare: {command: [sh, -c, "echo no good; exit 3"]}
    slow: {command: sleep 600}
    idle: {command: "false", projects: "**/go.mod"}
"#,
    );
    space.write("-a $(b).txt", "\nTODO this\n").write("old/b.txt", "TODO that\n").commit();
    space.write("old/b.txt", "1\n2\n").write("new.md", "1\n");
    insta::assert_snapshot!(
        ["text", "prompt"]
            .map(|format| space.ok(&format!("verify --timeout 2 --format {format}")).stdout)
            .join("\n")
    );
    let changes = &space.ok("verify old --only changes --format json").json()["changes"];
    assert_eq!(
        *changes,
        json!([{"file": "old/b.txt", "added": 2, "removed": 1, "untracked": false}])
    );
    space
        .edit("kf.yaml", "exclude", "skip: [slwo]\n  exclude")
        .kfc("verify")
        .exits(1)
        .says("kf.yaml:3")
        .says("`slow`");
}

#[cfg(unix)]
#[test]
fn a_tool_cannot_pass_by_crashing_or_by_its_name() {
    let config = "targets: [codex]\n\
        verify: {tools: {own: {command: [sh, -c, 'echo a.txt:1:1: warning: w; exit 101']}}}\n";
    let space = Space::with(config);
    space.write("a.txt", "").kfc("verify --strict").exits(1).says("exit 101");
    space.edit("kf.yaml", "101", "1").ok("verify --strict");
    space.edit("kf.yaml", "own", "changes").refuses("verify", "invalid-value");
}

/// Permissions do not stop root, so this nests folders until their path is too long to open.
#[cfg(unix)]
fn make_unlistable(space: &Space, folder: &str) {
    let long_name = "x".repeat(250);
    for _ in 0..20 {
        std::fs::create_dir(space.path("outer")).unwrap();
        std::fs::rename(space.path(folder), space.path("outer").join(&long_name)).unwrap();
        std::fs::rename(space.path("outer"), space.path(folder)).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_listed_is_not_a_pass() {
    let space = Space::with("targets: [codex]\n");
    space.write("src/a.txt", "").write("deep/broken.js", "(");
    make_unlistable(&space, "deep");
    assert_eq!(space.ok("verify --format json").json()["verdict"], "incomplete");
    space.kfc("verify --strict --only contracts").exits(1).says("cannot list deep/x");
    space.kfc("verify --strict --only syntax").exits(1).says("the folder cannot be listed");

    space.ok("verify src --strict");
    space.write(".gitignore", "deep/\n").ok("verify --strict");
    space.kfc("verify deep --strict").exits(1);
    space.remove(".gitignore").write("kf.yaml", "targets: [codex]\nverify: {exclude: [deep]}\n");
    space.ok("verify --strict");
}
