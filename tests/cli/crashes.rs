//! A build that is stopped at any point is healed by the next.

use std::process::Stdio;

use crate::space::{MANIFEST, Run, Space, assert_same};

const SKILLS: usize = 150;
const USERS_FILES: [(&str, &str); 2] = [
    (".claude/settings.json", "{\n  // mine\n  \"model\": \"opus\"\n}\n"),
    (".claude/skills/mine/SKILL.md", "Mine."),
];

fn write_version(space: &Space, version: usize) {
    space.write(
        "kf.yaml",
        format!("targets: [claude-code]\npermissions: {{deny: [Version{version}]}}"),
    );
    if space.has("modules") {
        space.remove("modules");
    }
    // Each version drops some skills and adds others.
    for index in version * 10..version * 10 + SKILLS {
        space.skill(
            &format!("s{index:03}"),
            &format!("{}End of version {version}.", "Some text.\n".repeat(100)),
        );
    }
}

/// No file is half written, and a plain build of `version` gives what a clean build does.
fn assert_heals(space: &Space, version: usize) {
    for path in space.files().keys() {
        if path.starts_with(".claude/skills/s") && path.ends_with("/SKILL.md") {
            assert!(space.read(path).contains("End of version"), "{path} is torn");
        }
    }

    write_version(space, version);
    space.ok("build");
    let clean = with_users_files();
    write_version(&clean, version);
    clean.ok("build");
    assert_same(&space.files(), &clean.files());
    let folders = |space: &Space| std::fs::read_dir(space.path(".claude/skills")).unwrap().count();
    assert_eq!(folders(space), folders(&clean));
}

fn with_users_files() -> Space {
    let space = Space::empty();
    for (path, text) in USERS_FILES {
        space.write(path, text);
    }
    space
}

#[test]
fn a_killed_build_is_healed_without_force() {
    let space = with_users_files();
    let mut interrupted = 0;
    for round in 0..40 {
        let version = round % 6 * 2;
        write_version(&space, version);
        let manifest = std::fs::read(space.path(MANIFEST)).ok();
        // Kill it as soon as it has got to this file.
        let marker =
            space.path(&format!(".claude/skills/s{:03}/SKILL.md", version * 10 + round * 17 % 70));
        let mut build =
            space.command("build").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let is_written = || {
            std::fs::read_to_string(&marker)
                .is_ok_and(|text| text.ends_with(&format!("version {version}.\n")))
        };
        while !is_written() && build.try_wait().unwrap().is_none() {}
        build.kill().unwrap();
        build.wait().unwrap();
        // The manifest is written last, so an old one shows that the kill came in time.
        interrupted += usize::from(std::fs::read(space.path(MANIFEST)).ok() == manifest);
        // Only every other round is healed, so that a kill also lands on what a kill has left.
        if round % 2 == 1 {
            assert_heals(&space, version + 1);
            if interrupted >= 4 {
                return;
            }
        }
    }
    panic!("only {interrupted} builds were caught midway");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_for_lack_of_room_is_healed() {
    let space = with_users_files();
    write_version(&space, 0);
    space.ok("build");
    write_version(&space, 1);
    space.skill("s080", &format!("{}End of version 1.", "Long.\n".repeat(100_000)));
    // A limit on file size fails the write as a full disk would.
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -f 400; exec \"$0\" build", env!("CARGO_BIN_EXE_kfc")]);
    Run::from(shell.current_dir(&space.root).output().unwrap()).exits(1);
    assert_heals(&space, 2);
}

#[test]
fn builds_at_once_take_turns() {
    let space = with_users_files();
    write_version(&space, 0);
    let builds: Vec<_> = (0..4)
        .map(|_| {
            space.command("build").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        })
        .collect();
    let runs: Vec<_> = builds
        .into_iter()
        .map(|build| Run::from(build.wait_with_output().unwrap()).exits(0))
        .collect();
    assert_eq!(runs.iter().filter(|run| run.stdout.contains(": 0 written")).count(), 3);
    assert_heals(&space, 0);
}
