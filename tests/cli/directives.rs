//! Directives, templates, profiles and packs.

use serde_json::json;

use crate::space::{MANIFEST, Space};

const RULE: &str = ".claude/rules/a.md";

/// Builds a rule with this body, and gives the emitted text.
#[track_caller]
fn compiled(space: &Space, body: &str, args: &str) -> String {
    space.write("modules/rules/a.md", body).ok(&format!("build {args}"));
    space.read(RULE)
}

#[test]
fn one_module_gives_different_text_for_two_models() {
    let space = Space::claude();
    let body = "Start.\n\n<!-- kf:patch hypothesis-skipping -->\nList three.\n<!-- kf:end -->\n\n\
        <!-- kf:scaffold intent-decomposition -->\nSplit it up.\n<!-- kf:end -->\n\n\
        <!-- kf:detail -->\n<!-- kf:patch gap-blindness -->\nDeep.\n<!-- kf:end -->\n\
        <!-- kf:end -->\n\nEnd.\n";
    assert_eq!(compiled(&space, body, ""), "Start.\n\nSplit it up.\n\nEnd.\n");
    assert_eq!(space.json(MANIFEST)["files"][0].get("patched"), None);
    assert_eq!(
        compiled(&space, body, "--model claude-sonnet-4"),
        "Start.\n\nList three.\n\nEnd.\n"
    );
    let record = &space.json(MANIFEST)["files"][0];
    assert_eq!(record["patched"], json!(["hypothesis-skipping"]));
    assert_eq!(record["stripped"], json!(["intent-decomposition"]));
    space.ok("build --target claude-projects --model claude-sonnet-4");
    assert_eq!(
        space.read("targets/claude-projects/instructions.md"),
        "Start.\n\nList three.\n\nDeep.\n\nEnd.\n"
    );
}

#[test]
fn conditions_see_flags_the_target_and_its_capabilities() {
    let space = Space::with("targets: [claude-code]\nflags: {telemetry: no}");
    let body = "- a\n  <!-- kf:if can.hooks and not telemetry -->\n  quiet\n  \
        <!-- kf:else -->\n  loud\n\
        <!--kf:if target == 'claude-code' and model == 'generic'-->\n- here\n\
        <!-- kf:endif -->\n  <!-- kf:end -->\n";
    assert_eq!(compiled(&space, body, ""), "- a\n  quiet\n");
    assert_eq!(compiled(&space, body, "--set telemetry=true"), "- a\n  loud\n- here\n");
    space.kfc("build --set telemtry=true").exits(2).says("did you mean `telemetry`");
    space.kfc("build --set telemetry=maybe").exits(2);
}

#[test]
fn a_directive_in_code_is_text() {
    let body =
        "```md\n<!-- kf:if x -->\n```\n\n    <!-- kf:end -->\n\nWrite `<!-- kf:detail -->`.\n";
    assert_eq!(compiled(&Space::claude(), body, ""), body);
}

#[test]
fn an_include_takes_a_file_or_one_section() {
    let space = Space::claude();
    let checks = "---\nkf: {kind: partial}\n---\n# Checks\n\n\
        ## Before `push`\n\nSee [it](../../notes/x.md).\n\n```\n# not a heading\n```\n\n\
        ### Also\n\nMore.\n\n\
        <!-- kf:if can.shell -->\n## After\n\nLater.\n<!-- kf:end -->\n";
    space
        .write("modules/shared/checks.md", checks)
        .write("notes/x.md", "---\ntitle: x\n---\nPlain.\n");
    let body = "Top.\n\n<!-- kf:include shared/checks.md#before-push -->\n\n\
        <!-- kf:include ../../notes/x.md -->\n\n\
        <!-- kf:include ../shared/checks.md#After -->\n";
    let expected = "Top.\n\n## Before `push`\n\nSee [it](../../notes/x.md).\n\n\
        ```\n# not a heading\n```\n\n### Also\n\nMore.\n\nPlain.\n\n## After\n\nLater.\n";
    assert_eq!(compiled(&space, body, ""), expected);
    assert_eq!(
        space.json(MANIFEST)["files"][0]["sources"],
        json!(["modules/rules/a.md", "modules/shared/checks.md", "notes/x.md"])
    );
    assert!(!space.has("CLAUDE.md"));
}

#[test]
fn a_template_is_expanded_but_what_it_includes_is_not() {
    let space = Space::with(
        "name: acme\ntargets: [claude-code]\nvars: {test_command: make test, langs: [a, b]}",
    );
    space.write("part.md", "${{ literal }}\n");
    let body = "---\nkf: {template: true}\n---\n# {{ project.name }} {#id}\n\
        {% for l in langs %}\n- {{ l }}: {{ vars.test_command }}\n{% endfor %}\n\
        {{ can.hooks }} {% raw %}${{ x }}{% endraw %}.\n<!-- kf:include ../../part.md -->\n";
    assert_eq!(
        compiled(&space, body, "--set test_command=<t&t>"),
        "# acme {#id}\n- a: <t&t>\n- b: <t&t>\ntrue ${{ x }}.\n${{ literal }}\n"
    );
}

#[test]
fn a_profile_extends_another_and_the_taxonomy_can_grow() {
    let space = Space::with("targets: [claude-code]\nmodel: mine");
    space.write("taxonomy/ours.yaml", "weaknesses: {rambling: Goes on and on.}");
    space.write(
        "model-profiles/mine.yaml",
        "extends: claude-sonnet-4\nwithout: gap-blindness\nweaknesses: [rambling]",
    );
    let body: String = ["rambling", "gap-blindness", "trade-off-hiding"]
        .map(|name| format!("<!-- kf:patch {name} -->\n{name}\n<!-- kf:end -->\n"))
        .concat();
    assert_eq!(compiled(&space, &body, ""), "rambling\ntrade-off-hiding\n");
    space
        .edit("model-profiles/mine.yaml", "[rambling]", "[over-hypothesizing]")
        .refuses("build", "opposite-traits");
    space.write("model-profiles/mine.yaml", "extends: mine").refuses("build", "cycle");
}

#[test]
fn a_pack_is_compiled_only_when_named_and_can_be_overridden() {
    let space = Space::claude();
    space.write(
        "modules/team/pack.yaml",
        "name: team\nflags: {strict: true}\nmcp: {db: {command: db}}",
    );
    space
        .skill("team/deploy", "<!-- kf:if strict -->\nTheirs.\n<!-- kf:end -->")
        .ok("build")
        .says("0 written");
    space.write("kf.yaml", "targets: [claude-code]\npacks: [team]").ok("build");
    assert!(space.read(".claude/skills/deploy/SKILL.md").ends_with("Theirs.\n"));
    assert!(space.has(".mcp.json"));
    space.skill("deploy", "Mine.").refuses("build", "duplicate-module").says("overrides: true");
    space
        .edit("modules/deploy/SKILL.md", "description", "kf: {overrides: true}\ndescription")
        .ok("build");
    assert!(space.read(".claude/skills/deploy/SKILL.md").ends_with("Mine.\n"));

    std::fs::rename(space.path("modules/team"), space.outside("team")).unwrap();
    space
        .remove("modules")
        .write("kf.yaml", "targets: [claude-code]\npacks: [{path: ../team}]")
        .ok("build");
    assert_eq!(space.json(MANIFEST)["files"][0]["sources"], json!(["@team/deploy/SKILL.md"]));
}

#[test]
fn modules_are_chosen_and_ordered() {
    let space = Space::with("targets: {claude-code: {modules: ['!draft-*']}, codex: }");
    space
        .write("modules/a.md", "A")
        .write("modules/draft-b.md", "B")
        .write("modules/z.md", "---\nkf: {order: -1}\n---\nZ");
    space.write("modules/c.md", "---\nkf: {targets: ['!codex']}\n---\nC").ok("build");
    let parts = |file| space.read(file).lines().skip(1).collect::<String>();
    assert_eq!(parts("CLAUDE.md"), "ZAC");
    assert_eq!(parts("AGENTS.md"), "ZAB");
    space.edit("kf.yaml", "!draft-*", "drat-b").refuses("build", "unknown-name").says("`draft-b`?");
}
