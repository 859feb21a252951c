//! `kfc check` and `kfc context` where there is no kf.yaml.

use crate::space::{Space, as_people_save_it, assert_same, column};

const RULES: &str =
    "# Shop\n\nRun the tests first.\nKeep commits small.\nName things well.\nAsk early.\n";

fn paragraphs(count: usize) -> String {
    (0..count)
        .map(|number| format!("Rule number {number} of this project is to be kept.\n"))
        .collect()
}

#[test]
fn a_repository_is_looked_at_from_any_folder_and_nothing_is_written() {
    let space = Space::empty();
    space
        .write("AGENTS.md", format!("{RULES}The cart is in `src/cart.ts`.\n"))
        .write("CLAUDE.md", RULES.replace("small", "tiny"))
        .write("src/cart.ts", "export const cart = [];\n")
        .write(".cursor/rules/style.md", "---\nalwaysApply: true\n---\nUse tabs.\n")
        .own_skill(".claude/skills/ship", "Tag it.")
        .commit();
    assert!(space.git("mv src/cart.ts src/basket.ts"));
    let before = space.files();
    insta::assert_snapshot!(space.ok("-C src check").all());

    space.kfc("check --strict").exits(1);
    space.ok("check --format github").says("::warning file=AGENTS.md,line=7");
    let sarif = space.ok("check --format sarif").json();
    assert!(column(&sarif["runs"][0]["results"], "ruleId").contains(&"drift".into()));
    let context = space.ok("context --format json").json();
    assert_eq!(column(&context["clients"], "target"), ["claude-code", "codex", "cursor"]);
    assert_same(&space.files(), &before);
    assert!(!space.has(".kf"));
}

#[test]
fn a_folder_without_agent_files_has_not_passed() {
    let space = Space::empty();
    space.write("README.md", "Hello.").refuses("check", "no-project");
    space
        .write("AGENTS.md", RULES)
        .write("kf.yml", "")
        .refuses("check", "no-project")
        .says("rename");
}

#[test]
fn a_sound_set_up_has_no_finding_however_it_is_saved() {
    for (agents, stub) in as_people_save_it(RULES).iter().zip(as_people_save_it("@AGENTS.md\n")) {
        let space = Space::empty();
        space.write("AGENTS.md", agents).write("CLAUDE.md", stub);
        assert_eq!(space.findings("check"), [""; 0]);
        let costs = space.ok("check --format json").json()["clients"].take();
        assert!(costs[0]["instructions"].as_u64() > costs[1]["instructions"].as_u64());
    }
}

#[test]
fn what_a_client_drops_is_reported_at_its_line() {
    let space = Space::empty();
    space
        .write(".claude/settings.json", "{\n  // Ours.\n  \"model\": \"opus\"\n}\n")
        .write(".mcp.json", "{\n\"mcpServers\": {\n")
        .write(".claude/skills/flat.md", "Tag it.")
        .write(".claude/skills/lower/skill.md", "Tag it.")
        .write(".claude/skills/bare/SKILL.md", "Tag it. See shared.md.")
        .write(".claude/skills/shared.md", "Pointed at, and so no mistake.")
        .write(".claude/skills/README.md", "About these.");
    assert_eq!(
        space.findings("check"),
        [
            "not-loaded .claude/settings.json:2",
            "missing-description .claude/skills/bare/SKILL.md:1",
            "not-loaded .claude/skills/flat.md",
            "not-loaded .claude/skills/lower/skill.md",
            "not-loaded .mcp.json:2",
        ]
    );
}

#[test]
fn what_a_client_cuts_or_sends_twice_is_reported_at_its_line() {
    let space = Space::empty();
    space.write("AGENTS.md", paragraphs(800));
    let cut_at = paragraphs(800)[..32 * 1024].lines().count();
    assert!(space.findings("check").contains(&format!("client-limit AGENTS.md:{cut_at}")));

    let rule = format!("---\nalwaysApply: true\n---\n{}", paragraphs(30));
    space.write("AGENTS.md", paragraphs(30)).write(".cursor/rules/all.mdc", rule);
    assert!(space.findings("check").contains(&"loaded-twice .cursor/rules/all.mdc:4".into()));
}

#[test]
fn copies_have_drifted_only_if_they_differ_in_more_than_their_clients_name() {
    let space = Space::empty();
    space.write("AGENTS.md", format!("For Codex.\n{RULES}"));
    for (claude, expected) in [
        (format!("For Claude.\n{}", RULES.replace('.', "!")), vec![]),
        (format!("For Claude.\n{RULES}Never push.\n"), vec!["drift CLAUDE.md:8"]),
        (paragraphs(5), vec![]),
    ] {
        assert_eq!(space.write("CLAUDE.md", claude).findings("check"), expected);
    }
}

#[test]
fn a_clients_short_name_is_not_seen_inside_other_words() {
    let space = Space::empty();
    space
        .write("AGENTS.md", format!("For Pi.\n{RULES}Call the API twice.\n"))
        .write("CLAUDE.md", format!("For Claude.\n{RULES}Call the API once.\n"))
        .own_skill(".pi/skills/ship", "Tag it.");
    space.ok("check").says("CLAUDE.md is a copy of AGENTS.md, but differs in 1 line");
}

#[test]
fn what_one_client_has_and_another_lacks_is_a_note() {
    let space = Space::empty();
    space
        .write("CLAUDE.md", RULES)
        .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#)
        .own_skill(".claude/skills/ship", "Tag it.");
    assert_eq!(space.findings("check"), [""; 0]);
    assert_eq!(
        space.findings("check --strict --target codex"),
        ["unmanaged .claude/skills/ship/SKILL.md", "unmanaged .mcp.json", "unmanaged CLAUDE.md"]
    );
    space.own_skill(".agents/skills/ship", "Tag it.").write("AGENTS.md", RULES);
    space.ok("check --strict").says("the server `db` in .mcp.json does not reach Codex");
    assert_eq!(space.findings("check").len(), 1);
}

#[test]
fn a_secret_is_found_in_settings_and_in_a_skills_files_and_is_not_printed() {
    let token = concat!("ghp_", "Q7ZK2M5XW3RT6BNV4HJD9aeFgyLpcsU8o1iE");
    let space = Space::empty();
    let server = format!(r#"{{"command": "gh", "env": {{"T": "{token}"}}}}"#);
    space
        .write(".mcp.json", format!(r#"{{"mcpServers": {{"gh": {server}}}}}"#))
        .own_skill(".claude/skills/ship", "Tag it.")
        .write(".claude/skills/ship/run.sh", format!("\nT={token}\n"));
    assert_eq!(
        space.findings("check"),
        ["secret .claude/skills/ship/run.sh:2", "secret .mcp.json:1"]
    );
    assert!(!space.ok("check").all().contains(token));
}
