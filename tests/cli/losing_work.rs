//! kfc changes only what it owns.

use crate::space::{MANIFEST, Space, assert_same};

fn built() -> Space {
    let space = Space::claude();
    space.write("modules/style.md", "Be brief.\n").skill("deploy", "Ship it.").ok("build");
    space
}

#[test]
fn a_hand_written_file_stops_the_build_at_any_depth() {
    for (file, scope) in [("CLAUDE.md", "."), ("AGENTS.md", "."), ("web/app/AGENTS.md", "web/app")]
    {
        let space = Space::with("targets: [claude-code, codex]");
        space.write("modules/style.md", format!("---\nkf: {{scope: {scope}}}\n---\nBe brief.\n"));
        space.skill("deploy", "Ship it.").write(file, "Mine.\n");
        space.refuses("build", "not-owned").says(file).says("kfc import").says("--force");
    }
}

#[test]
fn a_hand_edit_stops_the_build_and_so_does_an_edited_orphan() {
    let space = built();
    space.edit("CLAUDE.md", "brief", "terse").skill("deploy", "Ship it now.");
    space.refuses("build", "edited-output").says("kfc adopt").says("--force");
    space.remove("modules/style.md").refuses("build", "edited-output").says("removed");
    space.refuses("clean", "edited-output");
}

#[test]
fn a_file_that_is_already_right_is_taken_over() {
    let space = built();
    let before = space.files();
    space.remove(MANIFEST).remove(".kf");
    assert_eq!(space.build()["changes"].as_array().unwrap().len(), 0);
    assert_same(&space.files(), &before);
}

#[test]
fn files_beside_the_generated_ones_stay() {
    let space = built();
    space
        .write(".claude/skills/mine/SKILL.md", "Mine.")
        .write(".claude/skills/deploy/notes.md", "Mine.");
    space.remove("modules/deploy").ok("build");
    space.ok("clean");
    let left: Vec<_> = space.files().into_keys().collect();
    assert_eq!(
        left,
        [
            ".claude/skills/deploy/notes.md",
            ".claude/skills/mine/SKILL.md",
            "kf.yaml",
            "modules/style.md"
        ]
    );
}

#[test]
fn a_second_build_and_a_build_elsewhere_give_the_same_bytes() {
    let space = Space::with(
        "targets: [claude-code, codex]\npacks: [reasoning]\nhooks: {Stop: [{command: ./lint}]}",
    );
    let sources = space.copy(|_| true);
    space.ok("build");
    let first = space.files();
    let written =
        || std::fs::metadata(space.path(".claude/settings.json")).unwrap().modified().unwrap();
    let when = written();
    space.ok("build").says("0 written");
    sources.ok("build");
    assert_same(&space.files(), &first);
    assert_same(&sources.files(), &first);
    assert_eq!(written(), when);
}

#[test]
fn ownership_travels_with_the_repository() {
    let space = built();
    space.commit();
    let clone = Space::empty();
    assert!(clone.git(&format!("clone {} .", space.root.display())));
    assert!(!clone.has(".kf"));
    clone.write("modules/style.md", "Be kind.\n").remove("modules/deploy").ok("build");
    assert!(clone.read("CLAUDE.md").contains("Be kind.") && !clone.has(".claude"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_into_the_sources() {
    let space = Space::claude();
    space.write(
        "modules/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ships.\n---\n\nGo.\n",
    );
    space.link(".claude/skills", "../modules/skills");
    space
        .refuses("build --force", "unsafe-path")
        .says(".claude/skills is a link")
        .says("remove the link");

    let space = Space::claude();
    space
        .write(".claude/skills/deploy/SKILL.md", "---\ndescription: Ships.\n---\nGo.\n")
        .link("modules/skills", "../.claude/skills");
    space.refuses("build --force", "unsafe-path").says("among the sources");
}

#[cfg(unix)]
#[test]
fn a_linked_instructions_file_is_replaced_only_by_force_and_its_target_stays() {
    let space = Space::claude();
    space
        .write("modules/style.md", "Be brief.\n")
        .write("AGENTS.md", "Mine.\n")
        .link("CLAUDE.md", "AGENTS.md");
    space.refuses("build", "not-owned").says("CLAUDE.md is a link to AGENTS.md");
    space.ok("build --force");
    assert_eq!(space.read("AGENTS.md"), "Mine.\n");
    assert!(!space.path("CLAUDE.md").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_linked_folder_must_stay_in_the_output() {
    let space = Space::with("targets: [claude-code, codex]");
    std::fs::create_dir(space.outside("elsewhere")).unwrap();
    space.skill("deploy", "Go.").link(".claude", space.outside("elsewhere"));
    space.refuses("build --force", "unsafe-path").says("out of the output folder");
    space.remove(".claude").write("config/.keep", "").link(".claude", "config").ok("build");
    assert!(space.has("config/skills/deploy/SKILL.md"));
    space
        .link("targets", space.outside("elsewhere"))
        .refuses("build --target claude-projects", "unsafe-path");
}

#[test]
fn no_name_or_path_leads_out_of_the_output_folder() {
    let cases = [
        ("modules/x/SKILL.md", "---\nname: ../../x\ndescription: d\n---\n", "unsafe-path"),
        ("modules/x.md", "---\nkf: {kind: scaffold, path: ../x}\n---\n", "invalid-value"),
        ("modules/x.md", "---\nkf: {scope: /tmp}\n---\n", "invalid-value"),
        (
            "modules/x.md",
            "---\nkf: {kind: scaffold, path: .git/hooks/pre-commit}\n---\n",
            "unsafe-path",
        ),
        ("modules/files/modules/new.md", "x", "unsafe-path"),
        (
            "platform-bindings/claude-code.yaml",
            "extends: claude-code\noutputs: {instructions: {path: ../x}}",
            "invalid-value",
        ),
        (
            "platform-bindings/claude-code.yaml",
            "extends: claude-code\noutput: ../x",
            "invalid-value",
        ),
        ("kf.yaml", "targets: {../x: {platform: claude-projects}}", "unsafe-path"),
    ];
    for (file, text, rule) in cases {
        let space = Space::claude();
        space
            .write("modules/style.md", "Be brief.\n")
            .write(file, text)
            .refuses("build --force", rule);
        assert!(!space.outside("x").exists());
    }
}

#[test]
fn a_manifest_cannot_have_a_file_deleted_that_is_out_of_bounds() {
    let space = built();
    let manifest = space.read(MANIFEST);
    std::fs::write(space.outside("victim"), space.read("CLAUDE.md")).unwrap();
    space
        .write(MANIFEST, manifest.replace("\"CLAUDE.md\"", "\"../victim\""))
        .refuses("build", "damaged-manifest");
    space.ok("build --force");
    assert!(space.outside("victim").exists());
    space
        .write(MANIFEST, manifest.replace("\"CLAUDE.md\"", "\"modules/style.md\""))
        .refuses("build --force", "unsafe-path");
}

#[test]
fn no_include_or_link_reads_from_outside_the_project() {
    let space = Space::claude();
    std::fs::write(space.outside("private.md"), "Private.\n").unwrap();
    space.write(".git/config", "Private.\n");
    for path in
        ["../../private.md", &space.outside("private.md").display().to_string(), "../.git/config"]
    {
        space
            .write("modules/a.md", format!("<!-- kf:include {path} -->\n"))
            .refuses("build", "unsafe-path");
    }
    #[cfg(unix)]
    for link in
        ["modules/b.md", "modules/deploy/data.txt", "modules/files/x", "wiki/x.md", "notes.md"]
    {
        space
            .skill("deploy", "Go.")
            .write("modules/a.md", "<!-- kf:include ../notes.md -->\n")
            .write("notes.md", "Fine.");
        std::fs::remove_file(space.path(link)).ok();
        space.link(link, space.outside("private.md")).refuses("build", "unsafe-path");
        space.remove(link);
    }
}

const USERS_SETTINGS: &str = "{\n  \"model\": \"opus\"\n}\n";

/// Two built branches, `ours` and `theirs`, whose sources merge cleanly and whose output does not.
fn diverged() -> Space {
    // The empty lines keep git from taking the branches' edits of kf.yaml for a conflict.
    let space = Space::with(
        "targets: [claude-code]\nhooks: {Stop: [{command: one}]}\n\n\n\n\n\n\
         permissions: {deny: [A]}\n",
    );
    space.write("modules/a.md", "A.\n").write("modules/b.md", "B.\n").write("modules/z.md", "Z.\n");
    space.write(".claude/settings.json", USERS_SETTINGS).ok("build");
    space.commit();

    let start_branch = |branch: &str, word: &str| {
        assert!(space.git(&format!("checkout -b {branch} main")));
        space.write(&format!("modules/zz-{word}.md"), format!("Last {word}.\n"));
        space.write(&format!("modules/{word}.md"), format!("New {word}.\n"));
        space.skill(&format!("skill-{word}"), "Go.");
    };
    start_branch("theirs", "a");
    space.write("modules/theirs/pack.yaml", "permissions: {deny: [A, Ta]}");
    space.edit("kf.yaml", "targets:", "packs: [theirs]\ntargets:").ok("build");
    space.commit();

    start_branch("ours", "b");
    space.write("modules/ours/pack.yaml", "permissions: {deny: [Tb]}");
    space.edit("kf.yaml", "deny: [A]", "deny: [A, Tb]").ok("build");
    space.commit();
    space
}

#[test]
fn a_plain_build_resolves_a_merge() {
    for style in ["merge", "diff3"] {
        let space = diverged();
        assert!(!space.git(&format!("-c merge.conflictStyle={style} merge theirs")));
        for file in ["CLAUDE.md", MANIFEST, ".claude/settings.json"] {
            assert!(space.read(file).contains("<<<<<<<"), "{file}");
        }

        space.ok("build");
        space.ok("check --strict");
        let clean = space.copy(|path| path == "kf.yaml" || path.starts_with("modules/"));
        clean.write(".claude/settings.json", USERS_SETTINGS).ok("build");
        assert_same(&space.files(), &clean.files());
    }
}

#[test]
fn forcing_twice_keeps_both_backups() {
    let space = built();
    for text in ["first", "second"] {
        space.write("CLAUDE.md", text).ok("build --force").says(".kf/backups");
    }
    space.ok("clean");
    assert_eq!(
        [space.read(".kf/backups/1/CLAUDE.md"), space.read(".kf/backups/2/CLAUDE.md")],
        ["first", "second"]
    );
    assert_eq!(space.read(".kf/.gitignore"), "*\n");
}

#[test]
fn one_broken_source_leaves_all_the_output_whole() {
    let space = built();
    space
        .write("modules/style.md", "Changed.\n")
        .skill("deploy", "<!-- kf:if -->")
        .refuses("build", "invalid-directive");
}

#[test]
fn two_modules_of_one_kind_and_name_are_both_named() {
    let space = Space::claude();
    space.write("modules/a/commands/Deploy.md", "A").write("modules/b/commands/deploy.md", "B");
    space
        .refuses("build", "duplicate-module")
        .says("modules/a/commands/Deploy.md and modules/b/commands/deploy.md");
    space.remove("modules/b").skill("deploy", "A skill may share a command's name.").ok("build");
    space.write("modules/a/files/Run.sh", "").write("modules/b/files/run.sh", "");
    space.refuses("build", "conflict").says("modules/a/files/Run.sh and modules/b/files/run.sh");
}

#[test]
fn a_scaffold_is_written_once() {
    let space = Space::claude();
    space
        .write("modules/notes.md", "---\nkf: {kind: scaffold, path: NOTES.md}\n---\nStart here.\n")
        .ok("build");
    assert_eq!(space.read("NOTES.md"), "Start here.\n");
    space.write("NOTES.md", "Mine.").edit("modules/notes.md", "Start", "Begin").ok("build");
    space.ok("check");
    space.ok("clean");
    space.ok("build");
    assert_eq!(space.read("NOTES.md"), "Mine.");
    space.remove("NOTES.md").ok("build");
    assert!(!space.has("NOTES.md"));
}

#[test]
fn a_module_about_conflicts_is_not_taken_for_one() {
    let space = Space::claude();
    space
        .write("modules/a.md", "```\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n```\nEnd.\n")
        .ok("build");
    space.edit("CLAUDE.md", "End.", "Mine.").refuses("build", "edited-output");
}

#[test]
fn a_workflow_in_another_encoding_is_not_replaced() {
    Space::claude()
        .write(".github/workflows/kfc.yml", b"# caf\xe9\n")
        .refuses("init --ci", "not-owned");
}
