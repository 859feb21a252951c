//! The lints, which find what a client would silently drop and what a reviewer would miss.

use crate::space::Space;

const NO_FINDINGS: [&str; 0] = [];

#[test]
fn what_a_client_would_cut_is_reported_at_its_source() {
    let space = Space::with("targets: [codex]");
    space.write(
        "modules/a/SKILL.md",
        format!("---\nname: {}\ndescription: {}\n---\n", "n".repeat(65), "é".repeat(1025)),
    );
    space.write(
        "modules/b/SKILL.md",
        format!("---\nname: {}\ndescription: {}\n---\n", "n".repeat(64), "é".repeat(1024)),
    );
    space
        .write("modules/top.md", "x".repeat(20_000))
        .write("modules/web.md", format!("---\nkf: {{scope: web}}\n---\n{}", "x".repeat(20_000)));
    assert_eq!(
        space.findings("build"),
        [
            "client-limit modules/a/SKILL.md:2",
            "client-limit modules/a/SKILL.md:3",
            "client-limit modules/web.md:1"
        ]
    );
}

#[test]
fn a_binding_can_limit_the_length_of_a_rule() {
    let space = Space::with("targets: [short]");
    space.write(
        "platform-bindings/short.yaml",
        "outputs: {always-rule: {path: 'r/{name}.md', limits: {characters: 12000}}}",
    );
    space
        .write("modules/rules/fits.md", "é".repeat(11_999))
        .write("modules/rules/long.md", "x".repeat(12_000));
    assert_eq!(space.findings("build"), ["client-limit modules/rules/long.md:1"]);
}

#[test]
fn the_listing_budget_follows_the_models_context_window() {
    let space = Space::claude();
    for name in ["a", "b", "c"] {
        space.write(
            &format!("modules/{name}/SKILL.md"),
            format!("---\ndescription: {}\n---\n", "d".repeat(500)),
        );
    }
    assert_eq!(space.findings("build"), NO_FINDINGS);
    assert_eq!(
        space.findings("build --model claude-sonnet-4"),
        ["listing-budget modules/c/SKILL.md:1"]
    );
    space.edit("modules/a/SKILL.md", "description", "disable-model-invocation: true\ndescription");
    assert_eq!(space.findings("build --model claude-sonnet-4"), NO_FINDINGS);
}

#[test]
fn placeholders_and_commands_in_a_skills_prose_are_reported() {
    let space = Space::claude();
    space
        .skill(
            "a",
            "Fine: $1.50, \\$1, ${1}, `panic!` and `x`.\nRun awk '{print $1}'.\nNow !`date` it.",
        )
        .write("modules/commands/c.md", "Fix $1 in !`pwd`.");
    assert_eq!(
        space.findings("build"),
        ["client-expansion modules/a/SKILL.md:5", "client-expansion modules/a/SKILL.md:6"]
    );
}

#[test]
fn text_that_reaches_one_client_twice_is_reported() {
    let space = Space::with("targets: {claude-code: {model: gpt-5}, copilot: }");
    assert_eq!(space.write("modules/a.md", "A").findings("build"), ["loaded-twice modules/a.md:1"]);
    assert_eq!(space.edit("kf.yaml", "gpt-5", "generic").findings("build"), NO_FINDINGS);
    assert_eq!(
        space.write("modules/b.md", "<!-- kf:include a.md -->").findings("build"),
        ["loaded-twice modules/a.md:1"]
    );
}

#[test]
fn the_projects_budget_is_an_error_and_the_bindings_a_warning() {
    let space = Space::claude();
    space.write("modules/a.md", "word ".repeat(7_000));
    assert_eq!(space.findings("build"), NO_FINDINGS);
    assert_eq!(
        space.write("modules/b.md", "word ".repeat(2_000)).findings("build"),
        ["large-file modules/a.md:1"]
    );
    space.ok("check");
    space.refuses("check --strict", "large-file");
    space
        .write("kf.yaml", "targets: [claude-code]\nbudgets: {instructions: 9000}")
        .refuses("build", "over-budget")
        .says("estimated");
    space.edit("kf.yaml", "9000", "9100").ok("check --strict");
}

#[test]
fn a_secret_is_reported_without_being_printed() {
    let space = Space::claude();
    // In two parts, so that no scanner takes this file for a leak.
    let key = ["ghp", "Q7ZK2M5XW3RT6BNV4HJD9aeFgyLpcsU8o1iE"].join("_");
    space
        .skill("a", &format!("Use {key}."))
        .write("modules/a/run.sh", format!("\nT={key}"))
        .ok("build");
    assert_eq!(
        space.findings("check"),
        ["secret modules/a/SKILL.md:4", "secret modules/a/run.sh:2"]
    );
    assert!(!space.ok("check").says("modules/a/SKILL.md:4").all().contains(&key));
    space
        .write("kf.yaml", "targets: [claude-code]\nlints: {secret: deny}")
        .refuses("build", "secret");
}

#[test]
fn hidden_characters_are_reported_and_honest_ones_are_not() {
    let space = Space::claude();
    let honest = "👩\u{200d}💻 ⚠\u{fe0f} 1\u{fe0f}\u{20e3} می\u{200c}خواهم";
    space.write("modules/a.md", format!("{honest}\na\u{200b}b\nc\u{202e}d\ne\u{e0041}\n"));
    assert_eq!(
        space.findings("build"),
        [2, 3, 4].map(|line| format!("invisible-unicode modules/a.md:{line}"))
    );
}

#[test]
fn check_looks_across_the_whole_project() {
    let space = Space::with("targets: [claude-code]");
    let paragraph = "The same words again. ".repeat(7);
    space.write("model-profiles/mine.yaml", "weaknesses:\n  - gap-blindness\n  - sycophancy");
    space
        .write(
            "modules/a.md",
            format!("{paragraph}\n<!-- kf:patch sycophancy -->\n[[M1]]\n<!-- kf:end -->\n"),
        )
        .write("modules/b.md", format!("# B\n\n{paragraph}"));
    space
        .write("modules/docs/one.md", "---\nkf: {id: M1}\n---\nOne")
        .write("modules/docs/two.md", "---\nkf: {id: M2, targets: [claud-code]}\n---\nTwo");
    space
        .write("modules/part.md", "---\nkf: {kind: partial}\n---\n")
        .write("wiki/x.md", "---\ndomain: agent\n---\n")
        .ok("build");
    let expected = [
        "unpatched-weakness model-profiles/mine.yaml:2",
        "repeated-paragraph modules/b.md:3",
        "unused-module modules/docs/two.md:1",
        "unknown-target modules/docs/two.md:2",
        "unused-module modules/part.md:1",
        "wiki-vocabulary wiki/x.md:2",
    ];
    assert_eq!(space.findings("check"), expected);
}
