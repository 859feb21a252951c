//! `kfc import --pin`, which turns other installers' lock files into pins.

use serde_json::json;

use crate::adding::upstream_and_project;
use crate::space::Space;

/// `pdf` has been installed, and has changed upstream since.
fn installed() -> (Space, Space) {
    let (upstream, space) = upstream_and_project("");
    space.remove("kf.yaml").write("CLAUDE.md", "Be brief.\n");
    for file in ["pdf/SKILL.md", "pdf/scripts/read.py", "docx/SKILL.md"] {
        space.write(&format!(".agents/skills/{file}"), upstream.read(&format!("skills/{file}")));
    }
    assert!(upstream.git("tag installed"));
    upstream.edit("skills/pdf/SKILL.md", "Read the", "Shred the").commit();
    (upstream, space)
}

#[track_caller]
fn assert_pdf_is_pinned_as_installed(space: &Space) {
    assert!(space.has(".kf/backups/1/.agents/skills/pdf/scripts/read.py"));
    space.ok("build");
    space.ok("check --strict");
    for client in [".claude", ".agents"] {
        assert!(space.read(&format!("{client}/skills/pdf/SKILL.md")).contains("Read the PDF."));
    }
}

#[test]
fn a_lock_without_commits_is_pinned_to_the_commit_that_was_installed() {
    let (_upstream, space) = installed();
    let entry = |name| {
        let path = format!("skills/{name}/SKILL.md");
        json!({"source": "acme/kit", "sourceType": "github", "skillPath": path})
    };
    let lock = json!({"version": 1, "skills": {"pdf": entry("pdf"), "docx": entry("docx")}});
    space.write("skills-lock.json", lock.to_string());
    space.edit(".agents/skills/docx/SKILL.md", "letter", "invoice");
    #[cfg(unix)]
    space.link(".claude/skills/pdf", "../../.agents/skills/pdf");

    space.ok("import --in-place");
    assert!(!space.has("kf.lock"));
    space.ok("import --in-place --pin").says("Pinned 1 skill").says("may have been edited");
    assert_pdf_is_pinned_as_installed(&space);
    assert!(space.read(".agents/skills/docx/SKILL.md").contains("invoice"));
    space.ok("import --in-place --pin").says("Pinned 0 skills");
    space.ok("fetch --update").says("+Shred the PDF.");
}

#[cfg(unix)]
#[test]
fn a_copy_stays_if_it_holds_a_file_that_cannot_be_backed_up() {
    let (_upstream, space) = installed();
    let entry =
        json!({"source": "acme/kit", "sourceType": "github", "skillPath": "skills/pdf/SKILL.md"});
    space.write("skills-lock.json", json!({"version": 1, "skills": {"pdf": entry}}).to_string());
    space.ok("import --in-place");
    let notes = ".agents/skills/pdf/my\\notes.md";
    space.write(notes, "Mine.\n");

    space.ok("import --in-place --pin").says("Pinned 0 skills").says("notes.md");
    assert_eq!(space.read(notes), "Mine.\n");

    space.remove(notes).ok("import --in-place --pin").says("Pinned 1 skill");
}

#[test]
fn the_locks_of_apm_and_rulesync_are_pinned_to_their_commits() {
    for is_apm in [true, false] {
        let (upstream, space) = installed();
        let commit = upstream.read(".git/refs/tags/installed").trim().to_owned();
        if is_apm {
            let files = [".agents/skills/pdf", ".agents/skills/pdf/SKILL.md"];
            let entry =
                json!({"repo_url": "acme/kit", "resolved_commit": commit, "deployed_files": files});
            space.write("apm.lock.yaml", json!({"dependencies": [entry]}).to_string());
        } else {
            let source =
                json!({"requestedRef": "main", "resolvedRef": commit, "skills": {"pdf": {}}});
            space.write(
                "rulesync.lock",
                json!({"sources": {"acme/kit:skills": source}}).to_string(),
            );
        }
        space.ok("import --pin").says("Pinned 1 skill");
        assert!(space.read("kf.lock").contains(&commit));
        assert_pdf_is_pinned_as_installed(&space);
    }
}

#[test]
fn pinning_makes_no_modules_and_names_a_lock_file_that_it_cannot_read() {
    let space = Space::empty();
    space.write("AGENTS.md", "Be brief.\n").write("skills-lock.json", "{\"skills\": {");
    space.ok("import --pin").says("skills-lock.json does not parse");
    assert!(space.read("kf.yaml").contains("AGENTS.md") && !space.has("kf/modules"));
}
