//! `kfc adopt` gives an edit back as it was made, or changes nothing.

use crate::space::{Space, assert_same};

fn built() -> Space {
    let space = Space::with("targets: [claude-code, codex]\nvars: {team: Shop}\n");
    space.write("modules/a.md", "# A\n\nOne.\nTwo.\n\n- three\n- four\n");
    space.write("modules/b.md", "---\nkf: {template: true}\n---\n# {{ team }}\n\nFive.\n\nSix.\n");
    space.skill("ship", "# Ship\n\nPack it.\nSend it.\n\n```sh\nmake ship\n```\n\nDone.");
    space.ok("build");
    space
}

#[test]
fn it_shows_its_diff_keeps_a_backup_and_has_a_dry_run() {
    let space = built();
    let source = space.read("modules/a.md");
    space.edit("CLAUDE.md", "Two.", "2.");
    let before = space.files();
    space.ok("adopt --dry-run").says("-Two.\n+2.");
    assert_same(&space.files(), &before);
    space.ok("adopt").says("-Two.\n+2.").says(".kf/backups/1");
    assert_eq!(space.read(".kf/backups/1/modules/a.md"), source);
}

#[test]
fn text_that_would_run_in_the_source_is_refused() {
    for edit in ["Five. {# x #}", "Five. ${{ x }}", "Five. [[M12]]", "<!-- kf:include ../.env -->"]
    {
        let space = built();
        space.write(".env", "SECRET=1\n").edit("CLAUDE.md", "Five.", edit);
        space.refuses("adopt", "cannot-adopt");
    }
}

#[test]
fn a_source_with_a_lone_carriage_return_is_adopted() {
    let space = Space::claude();
    space.write("modules/a.md", "One\rmore.\nTwo.\n").ok("build");
    space.edit("CLAUDE.md", "Two.", "2.").ok("adopt");
    assert_eq!(space.read("modules/a.md"), "One\rmore.\n2.\n");
}

#[test]
fn a_file_that_is_added_to_a_skill_is_adopted() {
    let space = built();
    space.write(".claude/skills/ship/notes/more.md", "More.\n").ok("adopt");
    assert_eq!(space.read("modules/ship/notes/more.md"), "More.\n");
    space.ok("build");
    assert_eq!(space.read(".agents/skills/ship/notes/more.md"), "More.\n");
    space.ok("check --strict");
}

#[test]
fn a_run_that_stops_between_two_sources_is_finished_by_the_next() {
    let space = built();
    space.edit("CLAUDE.md", "One.", "1.").edit("CLAUDE.md", "Six.", "6.");
    // A folder in the place of its staging file makes the second write fail.
    space.write("modules/.b.md.kf-tmp/in-the-way", "").kfc("adopt").exits(1);
    assert!(space.read("modules/a.md").contains("1."));
    assert!(space.read("modules/b.md").contains("Six."));

    space.remove("modules/.b.md.kf-tmp").ok("adopt").says("modules/b.md");
    space.ok("build");
    assert!(space.read("AGENTS.md").contains("1.") && space.read("AGENTS.md").contains("6."));
}

#[test]
fn a_source_whose_encoding_was_guessed_is_not_rewritten() {
    let space = Space::claude();
    space.write("modules/a.md", b"\xcf\xf0\xe8\xe2\xe5\xf2.\n\nTwo.\n").ok("build");
    space.edit("CLAUDE.md", "Two.", "2.").refuses("adopt", "encoding");
}

#[test]
fn another_installers_skill_is_not_rewritten() {
    let space = Space::with("targets: [claude-code, codex]\nsources: [.agents/skills]\n");
    space.own_skill(".agents/skills/pdf", "Read it.").ok("build");
    space.edit(".claude/skills/pdf/SKILL.md", "Read it.", "Print it.").ok("adopt --dry-run");
    space.write("skills-lock.json", r#"{"skills": {"pdf": {}}}"#);
    space.refuses("adopt", "cannot-adopt").says("skills-lock.json");
}

/// `KFC_EDITS=1000 cargo test random_edits` is the long run.
#[test]
fn random_edits_are_reproduced_or_refused_and_plain_ones_always_reproduced() {
    const PLAIN: [&str; 5] =
        ["Plain words", "- an item", "## A heading", "  indented", "$HOME & <b>"];
    const ODD: [&str; 7] =
        ["{# x #}", "${{ x }}", "{% if", "[[M12]]", "<!-- kf:end -->", "a\rb", "---"];
    let rounds = std::env::var("KFC_EDITS").map_or(40, |rounds| rounds.parse().unwrap());
    let start = built();
    let mut random = fastrand::Rng::with_seed(15);
    let mut refused = 0;
    for round in 0..rounds {
        let space = start.copy(|_| true);
        let path =
            random.choice(["CLAUDE.md", "AGENTS.md", ".claude/skills/ship/SKILL.md"]).unwrap();
        let original = space.read(path);
        let mut lines: Vec<String> = original.lines().map(Into::into).collect();
        let at = random.usize(..lines.len());
        let is_odd = random.u8(..4) == 0;
        let words = if is_odd { random.choice(ODD) } else { random.choice(PLAIN) }.unwrap();
        let head = lines.iter().position(|line| line.starts_with("# ")).unwrap();
        // Above the first heading is generated text, and `# Shop` comes from a template.
        let is_plain = !is_odd && at >= head && lines[at] != "# Shop";
        match random.u8(..4) {
            0 if !lines[at].is_empty() => _ = lines.remove(at),
            1 => lines[at] += &format!(" {words} {round}"),
            2 => lines.insert(at + 1, format!("\n{words} {round}")),
            _ => lines.insert(at + 1, format!("{words} {round}")),
        }

        let edited = lines.join("\n") + "\n";
        let before = space.write(path, &edited).files();
        let run = space.kfc("adopt");
        if run.code == Some(0) {
            space.ok("build");
            assert_eq!(space.read(path), edited, "{}", run.all());
        } else {
            assert!(!is_plain, "{edited}\n{}", run.all());
            run.exits(1).says("error[cannot-adopt]");
            assert_same(&space.files(), &before);
            refused += 1;
        }
    }
    assert!(refused > 0 && refused < rounds / 2, "{refused} of {rounds} were refused");
}
