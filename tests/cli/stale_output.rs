//! The output follows every change to what it depends on.

use filetime::FileTime;

use crate::space::{Space, assert_same};

#[test]
fn a_deleted_file_or_skill_takes_its_copies_along() {
    let space = Space::with("targets: [claude-code, codex]");
    space.skill("deploy", "Go.").write("modules/deploy/scripts/run.sh", "run").ok("build");
    space.remove("modules/deploy/scripts").ok("build").says("2 removed");
    assert!(
        !space.has(".claude/skills/deploy/scripts") && !space.has(".agents/skills/deploy/scripts")
    );
    space.remove("modules/deploy").ok("build");
    assert_eq!(space.files().into_keys().collect::<Vec<_>>(), ["kf.yaml"]);
}

#[test]
fn a_file_can_become_a_folder_and_back() {
    let space = Space::claude();
    space.skill("deploy", "Go.").write("modules/deploy/data", "file").ok("build");
    space.remove("modules/deploy/data").write("modules/deploy/data/a/b", "nested").ok("build");
    assert_eq!(space.read(".claude/skills/deploy/data/a/b"), "nested");
    space.remove("modules/deploy/data").write("modules/deploy/data", "file").ok("build");
    assert_eq!(space.read(".claude/skills/deploy/data"), "file");
}

#[cfg(unix)]
#[test]
fn the_executable_bit_alone_is_a_change() {
    let space = Space::claude();
    space.skill("deploy", "Go.").write("modules/deploy/run.sh", "run").build_until_settled();
    for (mode, executable) in [(0o755, true), (0o644, false)] {
        space.chmod("modules/deploy/run.sh", mode).refuses("check", "stale-output");
        space.ok("build");
        assert_eq!(space.files()[".claude/skills/deploy/run.sh"].1, executable);
    }
}

/// On Windows, kfc has no time of change that a program cannot set back.
#[cfg(unix)]
#[test]
fn an_edit_that_keeps_size_and_mtime_is_seen() {
    let space = Space::claude();
    let edit_keeping_mtime = |path: &str, from, to| {
        let before = FileTime::from_last_modification_time(&space.path(path).metadata().unwrap());
        space.edit(path, from, to);
        filetime::set_file_mtime(space.path(path), before).unwrap();
    };
    space.write("modules/a.md", "one\n").build_until_settled();
    edit_keeping_mtime("modules/a.md", "one", "two");
    space.ok("build");
    assert!(space.read("CLAUDE.md").ends_with("two\n"));
    space.build_until_settled();
    edit_keeping_mtime("CLAUDE.md", "two", "six");
    space.refuses("build", "edited-output");
}

#[test]
fn a_warning_is_still_shown_on_a_cache_hit() {
    let space = Space::claude();
    space.write("modules/a/SKILL.md", "See [this](gone.md).\n");
    let first = space.findings("build");
    assert_eq!(
        first,
        ["missing-description modules/a/SKILL.md:1", "dead-link modules/a/SKILL.md:1"]
    );
    assert_eq!(space.build()["parsed"].as_array().unwrap().len(), 0);
    assert_eq!(space.findings("build"), first);
}

#[test]
fn a_corrupt_cache_or_another_compilers_counts_as_empty() {
    let space = Space::claude();
    space.skill("deploy", "Go.").write("modules/a.md", "Cached words.\n").build_until_settled();
    let files = space.files();
    let cache = std::fs::read(space.path(".kf/cache")).unwrap();
    let flipped = |at: usize| [&cache[..at], &[cache[at] ^ 1], &cache[at + 1..]].concat();
    let in_text = cache.windows(6).position(|bytes| bytes == b"Cached").unwrap();
    let cases = [
        (Vec::new(), "damaged"),
        (cache[..cache.len() / 2].to_vec(), "damaged"),
        (flipped(in_text), "damaged"),
        // The cache opens with a hash of the compiler.
        (flipped(5), "kfc itself changed"),
    ];
    for (bytes, reason) in cases {
        space.write(".kf/cache", bytes).ok("build --why").says(reason).says("2 modules parsed");
        assert_same(&space.files(), &files);
    }
}

#[test]
fn a_misspelt_target_is_never_up_to_date() {
    let space = Space::claude();
    for command in ["build", "check", "diff", "clean"] {
        space
            .kfc(&format!("{command} --target claudcode"))
            .exits(2)
            .says("did you mean `claude-code`?");
    }
    space
        .write("kf.yaml", "targets: [claudcode]")
        .refuses("build", "unknown-name")
        .says("did you mean `claude-code`?");
}

#[test]
fn a_checkout_with_autocrlf_is_up_to_date() {
    let space = Space::with("targets: [claude-code, codex]\nmcp: {db: {command: db}}\n");
    space
        .skill("deploy", "Go.\nOn.")
        .write("modules/deploy/a.csv", "a\nb\n")
        .write("modules/a.md", "A\n")
        .ok("build");
    space.commit();
    let clone = Space::empty();
    assert!(clone.git(&format!("clone -c core.autocrlf=true {} .", space.root.display())));
    assert!(clone.read("CLAUDE.md").contains("\r\n"));
    clone.ok("check --strict");
    clone.ok("diff");
    clone.ok("build").says("0 written");
    clone
        .write("modules/a.md", "B\r\n")
        .write("modules/deploy/a.csv", "c\r\n")
        .ok("build")
        .says("4 written");
}

#[test]
fn a_target_that_leaves_kf_yaml_takes_its_files_along() {
    let space = Space::with("targets: [claude-code, codex, claude-projects]");
    space.write("modules/a.md", "A\n").ok("build");
    space.write("kf.yaml", "targets: [claude-code]").ok("build --target claude-code");
    assert!(space.has("AGENTS.md"));
    space.ok("build");
    assert!(!space.has("AGENTS.md") && !space.has("targets"));
}

#[test]
fn output_follows_its_folder_when_that_is_renamed() {
    let space = Space::with("targets: [claude-code]\noutput: out/one\n");
    space.skill("a", "A.").ok("build --target claude-code");
    space.ok("build --output targets/once");
    space.ok("bless");
    space.write("out/one/mine.txt", "Mine.").edit("kf.yaml", "one", "two").ok("build");
    let left: Vec<_> =
        space.files().into_keys().filter(|path| path.starts_with("out/one")).collect();
    assert_eq!(left, ["out/one/mine.txt"]);
    space.ok("diff --golden");
    assert!(space.has("out/two/.claude/skills/a") && space.has("targets/once/.claude/skills/a"));
}
