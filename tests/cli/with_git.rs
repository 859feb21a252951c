//! git moves sources, output and the manifest, and not always together.

use std::process::Stdio;

use serde_json::json;

use crate::space::{Space, assert_same, wait_for};

fn committed(config: &str) -> Space {
    let space = Space::with(config);
    space.write("modules/a.md", "One.\n").skill("ship", "Go.").ok("build");
    space.commit();
    space
}

#[test]
fn output_from_an_older_commit_is_stale_and_an_edit_of_it_is_not() {
    let space = committed(
        "targets: [claude-code]\nmcp: {db: {command: one}}\npermissions: {deny: [Bash(one)]}\n",
    );
    space.write("modules/a.md", "One.\n\nTwo.\n").edit("kf.yaml", "one", "two").ok("build");
    space.commit();
    // A clone has only git's history to go by.
    let clone = space.clone_with("");
    let built = clone.files();
    assert!(clone.git("checkout HEAD~1 -- CLAUDE.md .mcp.json .claude/settings.json"));
    clone.ok("adopt").says("no edit");
    assert!(clone.findings("check").iter().all(|finding| finding.starts_with("stale-output")));
    clone.ok("build");
    assert_same(&clone.files(), &built);

    assert!(clone.git("checkout HEAD~1 -- CLAUDE.md"));
    clone.edit("CLAUDE.md", "One.", "Mine.").refuses("build", "edited-output");
}

#[test]
fn ignored_output_is_stale_after_a_pull() {
    let space = Space::claude();
    space.write(".gitignore", "CLAUDE.md\n").write("modules/a.md", "One.\n").commit();
    let clone = space.clone_with("");
    clone.ok("build");
    space.write("modules/a.md", "One.\n\nTwo.\n").ok("build");
    space.commit();
    assert!(clone.git("pull"));
    clone.ok("adopt").says("no edit");
    clone.ok("build");
    assert!(clone.read("CLAUDE.md").contains("Two."));
}

#[test]
fn untracked_output_that_another_branch_leaves_behind_goes() {
    let space = committed("targets: [claude-code]\n");
    assert!(space.git("checkout -b other"));
    space.skill("new", "New.").ok("build");
    assert!(space.git("add modules .kf-manifest.json"));
    assert!(space.git("commit -m new"));
    assert!(space.git("checkout main"));
    assert!(space.has(".claude/skills/new"));
    space.ok("build");
    assert!(!space.has(".claude/skills/new"));
}

#[test]
fn older_output_is_known_with_no_git_at_all() {
    let space = Space::claude();
    space.write("modules/a.md", "One.\n").ok("build");
    let old = space.read("CLAUDE.md");
    space.write("modules/a.md", "Two.\n").ok("build");
    space.write("CLAUDE.md", old).ok("build");
    assert!(space.read("CLAUDE.md").contains("Two."));
}

#[test]
fn gitignore_keeps_the_output_out_of_git_in_a_clone_and_a_worktree_too() {
    let space = Space::with(
        "targets: [claude-code, codex, claude-plugin]\nname: x\n\
         gitignore: true\nmcp: {db: {command: db}}\n",
    );
    space.write(".gitignore", "target/\n").write("modules/a.md", "One.\n").skill("ship", "Go.");
    assert!(space.git("init"));
    space.ok("build");
    space.commit();
    assert_eq!(
        space.read(".gitignore"),
        "target/\n# BEGIN:kfc\n/.agents/skills/ship\n/.claude/skills/ship\n\
         /.codex/config.toml\n/.mcp.json\n/AGENTS.md\n/CLAUDE.md\n# END:kfc\n"
    );

    let clone = space.clone_with("");
    let worktree = Space::empty();
    assert!(space.git(&format!("worktree add {}", worktree.root.display())));
    for fresh in [&clone, &worktree] {
        assert!(!fresh.has("CLAUDE.md") && !fresh.has("targets"));
        fresh.ok("check");
        fresh.ok("build");
        assert!(fresh.has("CLAUDE.md"));
        assert!(fresh.git("add -A") && fresh.git("diff --cached --exit-code"));
    }

    space.edit("kf.yaml", "gitignore: true\n", "").ok("build");
    assert_eq!(space.read(".gitignore"), "target/\n");
    assert_eq!(space.build()["changes"], json!([]));
    space.commit();
    space.clone_with("").ok("check");
}

#[test]
fn a_conflict_in_a_source_is_an_error_and_one_in_its_code_is_not() {
    let conflict = "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> other\n";
    let space = Space::claude();
    space.write("modules/a.md", format!("Look:\n\n```\n{conflict}```\n")).ok("build");
    space.write("modules/a.md", format!("Look:\n\n{conflict}"));
    assert_eq!(space.findings("build"), ["conflict-marker modules/a.md:3"]);
    space.refuses("build", "conflict-marker");
}

/// A running `kfc build --watch`, whose standard error goes to `../log`.
struct Watcher(std::process::Child);

impl Watcher {
    fn start(space: &Space) -> Self {
        let log = std::fs::File::create(space.outside("log")).unwrap();
        Self(space.command("build --watch").stdout(Stdio::null()).stderr(log).spawn().unwrap())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watching_waits_for_a_rebase_to_end() {
    let space = committed("targets: [claude-code]\n");
    space.write(".git/rebase-merge/head-name", "").write("modules/a.md", "Two.\n");
    let _watcher = Watcher::start(&space);
    wait_for(|| space.read("../log").contains("Waiting for git").then_some(()));
    assert!(space.read("CLAUDE.md").contains("One."));
    space.remove(".git/rebase-merge");
    wait_for(|| space.read("CLAUDE.md").contains("Two.").then_some(()));
}

#[cfg(unix)]
#[test]
fn watching_sees_the_target_of_a_link_appear() {
    let space = Space::claude();
    space.link("modules/a.md", "../docs/a.md");
    let _watcher = Watcher::start(&space);
    wait_for(|| space.read("../log").contains("Stopped").then_some(()));
    space.write("docs/a.md", "One.\n");
    wait_for(|| space.has("CLAUDE.md").then_some(()));
}

#[test]
fn a_diff_with_a_commit_finds_files_that_only_that_commit_includes_or_links_to() {
    let space = Space::claude();
    space.write("src/x.txt", "Included.\n").write("src/y.rs", "");
    space.skill("ship", "See [y](../../src/y.rs).").write("modules/a.md", "One.\n").commit();
    assert_eq!(space.ok("diff --base HEAD --format json").json()["files"], json!([]));
    space.write("modules/a.md", "<!-- kf:include ../src/x.txt -->\n").commit();
    space.write("modules/a.md", "One.\n").kfc("diff --base HEAD").says("-Included.");
}

#[cfg(unix)]
#[test]
fn gitignore_and_links_settle_in_one_build() {
    let space = committed("targets: [claude-code, codex]\ngitignore: true\nlinks: true\n");
    assert!(space.path(".claude/skills/ship").is_symlink());
    assert_eq!(space.build()["changes"], json!([]));
}
