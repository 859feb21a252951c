//! Links that people have made, and those that `links: true` makes.

use std::fs;

use serde_json::json;

use crate::space::{IMPORTS, Space, assert_same};

/// Where a link leads, or nothing if `path` is no link.
fn target_of(space: &Space, path: &str) -> String {
    fs::read_link(space.path(path)).map(|target| target.display().to_string()).unwrap_or_default()
}

#[test]
fn links_stay_and_satisfy_the_plan() {
    let layouts: [&[(&str, &str)]; 4] = [
        &[("CLAUDE.md", "AGENTS.md"), (".claude/skills", "../.agents/skills")],
        &[("CLAUDE.md", "./AGENTS.md"), (".claude/skills/a", "../../.agents/skills/a")],
        &[(".claude/CLAUDE.md", "../AGENTS.md"), (".claude/skills/b", "../../.agents/skills/a/")],
        &[
            ("CLAUDE.md", "AGENTS.md"),
            (".claude/skills/a/SKILL.md", "../../../.agents/skills/a/SKILL.md"),
        ],
    ];
    for (import, links) in
        IMPORTS.into_iter().flat_map(|import| layouts.map(|links| (import, links)))
    {
        let space = Space::empty();
        space.write("AGENTS.md", "Be brief.\n").own_skill(".agents/skills/a", "A.");
        for (path, target) in links {
            space.link(path, target);
        }
        space.first_commit(import, &[]).says("No client lacks anything");
        assert!(links.iter().all(|(path, target)| target_of(&space, path) == *target));
        assert!(space.read("kf.yaml").contains("links: true"));
    }
}

#[test]
fn a_links_target_outside_the_clients_folders_is_a_source_in_place() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write("CONTRIBUTING.md", "Be brief.\n")
            .write("contributing/p.md", "")
            .own_skill("skills/a", "See [p](../../contributing/p.md).")
            .link("CLAUDE.md", "CONTRIBUTING.md")
            .link(".claude/skills", "../skills");
        space.first_commit(import, &[]);
        assert!(space.read("kf.yaml").contains("- CONTRIBUTING.md") && !space.has("kf"));
        space.add_targets("gemini").ok("build");
        assert_eq!(target_of(&space, "GEMINI.md"), "CONTRIBUTING.md");
        assert!(
            space.read(".agents/skills/a/SKILL.md").contains("[p](../../../contributing/p.md)")
        );
        assert_eq!(space.findings("check --strict"), Vec::<String>::new());
    }
}

#[test]
fn a_link_makes_one_file_for_all_its_readers() {
    let space = Space::with("targets: [claude-code, codex]\n");
    space.write("modules/a.md", "Be brief.\n").skill("a", "A.").ok("build");
    space.remove("CLAUDE.md").link("CLAUDE.md", "AGENTS.md");
    space.remove(".claude/skills").link(".claude/skills", "../.agents/skills");
    space.skill("a", "Changed.").ok("build");
    space.ok("check --strict");
    assert_eq!(target_of(&space, "CLAUDE.md"), "AGENTS.md");
    assert!(space.read(".claude/skills/a/SKILL.md").contains("Changed."));
    space.ok("clean");
    assert!(space.has("CLAUDE.md") && !space.has("AGENTS.md"));
}

#[test]
fn a_link_that_leads_nowhere_is_a_note() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .own_skill(".agents/skills/a", "A.")
            .own_skill(".claude/skills/b", "B.")
            .link(".claude/skills/a", "/nowhere/skills/a")
            .link("GEMINI.md", "gone.md");
        space.first_commit(import, &[]);
        assert_eq!(target_of(&space, ".claude/skills/a"), "/nowhere/skills/a");
    }
}

/// A project in which Claude Code needs the same bytes as Codex has.
fn sharing() -> Space {
    let space = Space::with(
        "targets: [claude-code, codex]\nsources: [AGENTS.md, .agents/skills, .claude/skills]\n",
    );
    space
        .write("AGENTS.md", "Be brief.\n")
        .own_skill(".agents/skills/a", "A.")
        .write(".agents/skills/a/x/y.txt", "Y.");
    space.skill("compiled", "C.");
    space
}

#[test]
fn links_take_the_place_of_equal_copies_and_give_it_back() {
    let space = sharing();
    space.ok("build");
    let (copies, config) = (space.files(), space.read("kf.yaml"));
    space.write("kf.yaml", format!("{config}links: true\n")).ok("build");
    assert_eq!(target_of(&space, "CLAUDE.md"), "AGENTS.md");
    for skill in ["a", "compiled"] {
        assert_eq!(
            target_of(&space, &format!(".claude/skills/{skill}")),
            format!("../../.agents/skills/{skill}")
        );
    }
    assert_eq!(space.edit("AGENTS.md", "brief", "kind").build()["changes"], json!([]));
    space.ok("check --strict");
    space.edit("AGENTS.md", "kind", "brief").write("kf.yaml", config).ok("build");
    assert_same(&space.files(), &copies);
}

#[test]
fn cleaning_removes_a_link_and_not_what_it_leads_to() {
    let space = sharing();
    space.write("kf.yaml", space.read("kf.yaml") + "links: true\n");
    let before = space.files();
    space.ok("build");
    space.ok("clean");
    assert_same(&space.files(), &before);
}

#[test]
fn a_checkout_without_links_gets_a_clear_message_and_loses_nothing() {
    for import in IMPORTS {
        let space = Space::empty();
        space
            .write("AGENTS.md", "Be brief.\n")
            .own_skill(".agents/skills/a", "A.")
            .own_skill(".agents/skills/b", "B.")
            .link("CLAUDE.md", "AGENTS.md")
            .link(".claude/skills/a", "../../.agents/skills/a")
            .commit();
        let unimported = space.clone_with("--config core.symlinks=false");
        space.ok(import);
        space.ok("build");
        space.commit();
        assert!(space.path(".claude/skills/b").is_symlink());

        let clone = space.clone_with("--config core.symlinks=false");
        let before = clone.files();
        clone.ok("build").says("link-as-text").says("core.symlinks");
        clone.ok("adopt");
        assert_same(&clone.files(), &before);

        unimported.ok(import);
        unimported.ok("build").says("link-as-text");
        assert_eq!(
            [unimported.read("CLAUDE.md"), unimported.read("AGENTS.md")],
            ["AGENTS.md", "Be brief.\n"]
        );
    }
}

#[test]
fn a_copy_of_the_repository_does_not_drift_from_it() {
    let config = "targets: [claude-code, codex]\nsources: [web/AGENTS.md]\nlinks: true\n";
    let [ours, copy] = [config; 2].map(|config| {
        let space = Space::with(config);
        space.write("web/AGENTS.md", "Be brief.\n").write("web/app.js", "").ok("build");
        assert!(space.path("web/CLAUDE.md").is_symlink());
        space
    });
    let compare = || ours.kfc_with("diff --against", &[copy.root.to_str().unwrap()]);
    compare().exits(0);
    copy.write("web/extra/CLAUDE.md", "Theirs.\n");
    compare().exits(1).says("web/extra/CLAUDE.md");
}
