//! Other tools' blocks and skills.

use crate::space::{IMPORTS, Space};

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
