//! What other tools, formatters and editors write in and beside the output is kept.

use crate::space::{IMPORTS, Space, assert_same, wait_for};

const BLOCK: &str =
    "<!-- BEGIN:framework-rules -->\nRead the docs.\n<!-- END:framework-rules -->\n";

#[test]
fn a_marked_block_is_never_copied_into_a_module_and_stays_where_it_is() {
    let space = Space::empty();
    space.write("AGENTS.md", format!("One.\n\n{BLOCK}\nTwo.\n")).write("CLAUDE.md", "@AGENTS.md\n");
    space.first_commit("import", &[]);
    assert!(!space.read("kf/modules/instructions.md").contains("Read the docs."));

    space.edit("AGENTS.md", "the docs", "the new docs").ok("check --strict");
    space.edit("kf/modules/instructions.md", "Two", "Three").ok("build");
    space.edit("AGENTS.md", "One", "Zero").refuses("build", "edited-output");
    space.ok("adopt");
    space.ok("build");
    assert!(space.read("kf/modules/instructions.md").ends_with("Zero.\n\nThree.\n"));
    let block = BLOCK.replace("the docs", "the new docs");
    assert_eq!(space.read("AGENTS.md"), format!("Zero.\n\n{block}\nThree.\n"));
    space.ok("clean");
    assert_eq!(space.read("AGENTS.md").trim_start(), block);
}

#[test]
fn a_client_that_lacks_the_file_gets_the_block_too() {
    for import in IMPORTS {
        let space = Space::empty();
        space.write("AGENTS.md", format!("One.\n\n{BLOCK}")).own_skill(".claude/skills/a", "A.");
        space.first_commit(import, &[]);
        assert_eq!(space.read("CLAUDE.md"), space.read("AGENTS.md"));
    }
}

#[test]
fn a_block_that_appears_in_the_output_is_no_edit() {
    let space = Space::with("targets: [codex]\n");
    space.write("modules/a.md", "One.\n").ok("build");
    space.write("AGENTS.md", format!("{}\n{BLOCK}", space.read("AGENTS.md"))).ok("check --strict");
    space.write("modules/b.md", "Two.\n").ok("build");
    assert!(space.read("AGENTS.md").ends_with(&format!("One.\n\nTwo.\n\n{BLOCK}")));
}

#[test]
fn an_installers_skill_is_shared_and_stays_the_installers() {
    let locks = [
        ("skills-lock.json", r#"{"version": 1, "skills": {"theirs": {"source": "a/b"}}}"#),
        ("apm.lock.yaml", "dependencies:\n- deployed_files: [.agents/skills/theirs]\n"),
        ("agents.lock", "[skills.theirs]\nsource = 'a/b'\n[skills.ours]\nsource = 'path:x'\n"),
    ];
    for (name, lock) in locks {
        let space = Space::empty();
        space
            .write(name, lock)
            .write("CLAUDE.md", "Be brief.\n")
            .own_skill(".agents/skills/theirs", "Old.")
            .own_skill(".agents/skills/ours", "Ours.");
        space.first_commit("import", &[]).says(name);
        assert!(space.has("kf/modules/skills/ours") && !space.has("kf/modules/skills/theirs"));
        space.own_skill(".agents/skills/theirs", "Updated.").ok("build");
        assert!(space.read(".claude/skills/theirs/SKILL.md").contains("Updated."));
    }
}

const RESTYLED: &str =
    "---\nname: 'ship'\ndescription: 'About ship.'\n---\n\n- _one_\n\n```js\nrun(\"a\");\n```\n";

fn restyled_skill() -> Space {
    let space = Space::claude();
    space.skill("ship", "* *one*\n\n```js\nrun( 'a' )\n```").ok("build");
    space.write(".claude/skills/ship/SKILL.md", RESTYLED);
    space.write(".kf-manifest.json", format!("{:#}\n", space.json(".kf-manifest.json")));
    space
}

#[test]
fn restyled_output_is_neither_stale_nor_edited_and_a_build_leaves_it() {
    let space = restyled_skill();
    let before = space.files();
    space.ok("check --strict");
    space.ok("adopt").says("no edit");
    space.ok("build");
    assert_same(&space.files(), &before);
    space.edit(".claude/skills/ship/SKILL.md", "one", "two").refuses("build", "edited-output");
}

#[test]
fn a_change_of_one_comma_in_a_source_replaces_restyled_output_and_keeps_a_backup() {
    let space = restyled_skill();
    space.edit("modules/ship/SKILL.md", "'a' )", "'a', )").ok("build");
    assert!(space.read(".claude/skills/ship/SKILL.md").contains("'a', )"));
    assert_eq!(space.read(".kf/backups/1/.claude/skills/ship/SKILL.md"), RESTYLED);
}

#[test]
fn a_block_outlives_clean_and_the_next_build_writes_around_it() {
    let block = "<!-- BEGIN:next -->\nTheirs.\n<!-- END:next -->\n";
    let space = Space::claude();
    space.write("modules/a.md", "One.\n").ok("build");
    space.write("CLAUDE.md", space.read("CLAUDE.md") + block).ok("clean");
    assert_eq!(space.read("CLAUDE.md"), block);
    space.ok("build");
    assert!(space.read("CLAUDE.md").ends_with(&format!("One.\n{block}")));
}

#[test]
fn a_comment_in_one_of_kfcs_toml_entries_outlives_a_change_of_it() {
    let space =
        Space::with("targets: [codex]\nmcp: {db: {command: one, args: [x], env: {A: here}}}\n");
    space.ok("build");
    let file = ".codex/config.toml";
    space.edit(file, "command = \"one\"", "# Above.\ncommand = \"one\" # Beside.");
    space.edit(file, "[\"x\"]", "[\n  \"x\", # Within.\n]").edit(
        file,
        "\"here\" }",
        "\"here\" } # Gone.",
    );
    space.write("kf.yaml", "targets: [codex]\nmcp: {db: {command: two, args: [y]}}\n").ok("build");
    let text = space.read(file);
    for kept in ["# Above.\ncommand = \"two\" # Beside.", "# Within.", "# Gone.", "[\"y\"]"] {
        assert!(text.contains(kept), "{text}");
    }
}

#[test]
fn settings_in_another_encoding_are_not_rewritten() {
    let space = Space::with("targets: [claude-code]\npermissions: {deny: [Bash(rm)]}\n");
    space.write(".claude/settings.json", b"{\n\"note\": \"\xcf\xf0\xe8\xe2\xe5\xf2\"}");
    space.refuses("build", "encoding").says("line 2");
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_and_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let space = Space::claude();
    space.write("modules/a.md", "One.\n").ok("build");
    let identity = || {
        space
            .path("CLAUDE.md")
            .metadata()
            .map(|file| (file.mode(), file.uid(), file.gid()))
            .unwrap()
    };
    // Only root can give a file away. For anyone else this tests the mode alone.
    chown(space.path("CLAUDE.md"), Some(4321), Some(4321)).ok();
    space.chmod("CLAUDE.md", 0o600);
    let before = identity();
    space.write("modules/a.md", "Two.\n").ok("build");
    assert!(space.read("CLAUDE.md").contains("Two."));
    assert_eq!(identity(), before);
}

#[test]
fn a_second_project_does_not_remove_what_the_first_installed_for_the_user() {
    let space = Space::claude();
    space.skill("first", "One.").ok("build --user");
    space
        .write("../second/kf.yaml", "targets: [claude-code]\n")
        .write("../second/modules/a.md", "Two.\n");
    space.kfc("-C ../second build --user").exits(1).says("another project");
    assert!(space.has("../home/.claude/skills/first"));
    space.ok("build --user");
}

/// `KFC_SAVES=200 cargo test a_save` is the long run.
#[test]
fn a_save_at_any_moment_of_a_build_is_kept() {
    let rounds = std::env::var("KFC_SAVES").map_or(12, |rounds| rounds.parse().unwrap());
    let space = Space::claude();
    let mut random = fastrand::Rng::with_seed(15);
    let change_sources = |round: usize| {
        space.write(
            "kf.yaml",
            format!("targets: [claude-code]\npermissions: {{deny: [Bash(x{round})]}}\n"),
        );
        space.write("modules/a.md", format!("Round {round}.\n"));
        for skill in 0..60 {
            space.skill(&format!("s{skill}"), &format!("Round {round}."));
        }
    };
    for round in 0..rounds {
        // One build is timed, so that the save can be aimed at a random moment of the next.
        change_sources(2 * round);
        let start = std::time::Instant::now();
        space.ok("build --force");
        let moment = start.elapsed().mul_f64(random.f64());
        let mark = format!("saved-{round}-by-hand");
        let (path, text) = match round % 2 {
            0 => ("CLAUDE.md", space.read("CLAUDE.md") + &mark),
            _ => (".claude/settings.json", format!("{{\"note\": \"{mark}\"}}")),
        };
        change_sources(2 * round + 1);
        let quiet = std::process::Stdio::null;
        let mut build = space.command("build").stdout(quiet()).stderr(quiet()).spawn().unwrap();
        std::thread::sleep(moment);
        // Editors either write in place or rename a new file over the old.
        if random.bool() {
            space.write(path, text);
        } else {
            // Windows may refuse while the build has the old file open, and an editor tries again.
            let new = space.write("saving", text).path("saving");
            wait_for(|| std::fs::rename(&new, space.path(path)).ok());
        }
        build.wait().unwrap();
        assert!(space.read(path).contains(&mark), "round {round}");
    }
}
