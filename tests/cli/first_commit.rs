//! Either kind of import leaves every file with its place, name and bytes.

use crate::space::{IMPORTS, Space, as_people_save_it, column};

fn for_each_import(test: impl Fn(&Space, &str)) {
    for import in IMPORTS {
        test(&Space::empty(), import);
    }
}

#[test]
fn a_skill_that_names_its_own_folder_stays_there() {
    for_each_import(|space, import| {
        space
            .own_skill(".gemini/skills/ci", "Run `node .gemini/skills/ci/run.mjs`.")
            .write(".gemini/skills/ci/run.mjs", "");
        space.first_commit(import, &[]);
        assert!(!space.has(".agents"));
        space.add_targets("claude-code").ok("build");
        assert_eq!(
            space.read(".claude/skills/ci/SKILL.md"),
            space.read(".gemini/skills/ci/SKILL.md")
        );
    });
}

#[test]
fn a_file_that_a_command_reads_is_no_command() {
    for_each_import(|space, import| {
        space
            .write(".gemini/commands/rules.md", "Some rules.\n")
            .write(
                ".gemini/commands/go.toml",
                "# Mine.\nprompt = \"\"\"\nGo to {{args}}.\n\"\"\"\n",
            )
            .write("CLAUDE.md", "Be brief.\n");
        space.first_commit(import, &[]);
        assert_eq!(space.read(".claude/commands/go.md"), "Go to $ARGUMENTS.\n");
        assert!(
            !space.has(".claude/commands/rules.md") && !space.has(".gemini/commands/rules.toml")
        );
    });
}

#[test]
fn copilots_and_cursors_files_keep_their_names_and_spelling() {
    for_each_import(|space, import| {
        space
            .write(".github/copilot-instructions.md", "See [the guide](../docs/guide.md).")
            .write("docs/guide.md", "")
            .write(".github/prompts/doIt.prompt.md", "---\nmode: agent\n---\nDo it.\n")
            .write(".github/agents/x.md", "---\ndescription: 'X.'\nname: Big X\n---\nBe X.\n")
            .write(".github/instructions/all.instructions.md", "---\napplyTo: '**'\n---\nAll.\n")
            .write(
                ".cursor/rules/ts.mdc",
                "---\nalwaysApply: false\nglobs: **/*.ts\ndescription:\n---\nTS.\n\n\n",
            );
        space.first_commit(import, &[]);
        assert_eq!(space.times_always_on("copilot", "the guide"), 1);
        assert_eq!(space.times_always_on("copilot", "All."), 1);
        assert!(space.read(".cursor/rules/all.mdc").contains("alwaysApply: true"));
        assert!(
            space.read(".github/instructions/ts.instructions.md").contains("applyTo: \"**/*.ts\"")
        );
    });
}

#[test]
fn a_rule_applies_when_it_did_before() {
    let rules = [
        (
            ".github/instructions/r.instructions.md",
            "description: When asked.",
            "alwaysApply: false",
        ),
        (".kiro/steering/r.md", "inclusion: fileMatch\nfileMatchPattern: 'a/*'", "globs: a/*"),
        (".kiro/steering/r.md", "inclusion: manual", "alwaysApply: false"),
        (".windsurf/rules/r.md", "trigger: glob\nglobs: b/*", "globs: b/*"),
        (".agents/rules/r.md", "trigger: always_on", "alwaysApply: true"),
        (".clinerules/r.md", "paths: [c/*]", "globs: c/*"),
        // Claude Code does not know `globs`, and so always loads this.
        (".claude/rules/r.md", "globs: d/*", "alwaysApply: true"),
    ];
    for (path, keys, expected) in rules {
        for_each_import(|space, import| {
            space.write(path, format!("---\n{keys}\n---\nThe rule.\n"));
            space.first_commit(import, &[]).says("1 module");
            assert!(!space.has("AGENTS.md"), "{path}");
            space.add_targets("cursor").ok("build");
            assert!(space.read(".cursor/rules/r.mdc").contains(expected), "{path}");
        });
    }
}

#[test]
fn a_file_comes_back_however_it_was_saved() {
    let text =
        "---\nname: a\ndescription: >\n  Wrapped\n  here.\n---\n\n\nSee [[b]].\n<!-- kf:if x -->\n";
    for saved in as_people_save_it(text) {
        for_each_import(|space, import| {
            space.write(".claude/skills/a/SKILL.md", &saved).own_skill(".agents/skills/b", "B.");
            space.first_commit(import, &[]);
            let shared = space.read(".agents/skills/a/SKILL.md");
            assert!(
                shared.contains("See [[b]].") && shared.contains("<!-- kf:if x -->"),
                "{shared}"
            );
        });
    }
}

#[test]
fn an_import_still_loads_from_where_the_file_lands() {
    for_each_import(|space, import| {
        space
            .write(".claude/CLAUDE.md", "@../docs/style.md\n")
            .write("docs/style.md", "Be brief.\n");
        space.first_commit(import, &[]);
        space.add_targets("gemini").ok("build");
        assert!(!space.has("CLAUDE.md"));
        for target in ["claude-code", "gemini"] {
            assert_eq!(space.times_always_on(target, "Be brief."), 1, "{target}");
        }
    });
}

#[test]
fn a_stub_stays_and_each_client_gets_the_text_once() {
    for_each_import(|space, import| {
        space
            .write("CLAUDE.md", "See @AGENTS.md\n\nClaude's own.\n")
            .write("AGENTS.md", "Be brief.\n");
        space.first_commit(import, &[]);
        space.add_targets("gemini, opencode, cursor, kiro").ok("build");
        for target in ["claude-code", "codex", "gemini", "opencode", "cursor", "kiro"] {
            assert_eq!(space.times_always_on(target, "Be brief."), 1, "{target}");
            assert_eq!(
                space.times_always_on(target, "Claude's own."),
                usize::from(target == "claude-code")
            );
        }
    });
}

#[test]
fn what_is_added_to_an_imported_file_reaches_its_stub_once() {
    let space = Space::empty();
    space.write("CLAUDE.md", "@AGENTS.md\n").write("AGENTS.md", "Be brief.\n");
    space.first_commit("import", &[]);
    space.write("kf/modules/more.md", "Be kind.\n").ok("build");
    assert_eq!(space.read("AGENTS.md"), "Be brief.\n\nBe kind.\n");
    assert_eq!(space.read("CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn a_clients_settings_say_what_it_reads() {
    for_each_import(|space, import| {
        space
            .write("AGENTS.md", "Be brief.\n")
            .write(".gemini/settings.json", r#"{"context": {"fileName": ["AGENTS.md"]}}"#);
        space.first_commit(import, &[]);
        assert!(!space.has("GEMINI.md"));
        assert_eq!(space.times_always_on("gemini", "Be brief."), 1);
    });
}

#[test]
fn skills_that_a_local_plugin_brings_are_not_copied() {
    for (is_on, is_copied) in [(true, false), (false, true)] {
        let settings = serde_json::json!({
            "enabledPlugins": {"own@here": is_on},
            "extraKnownMarketplaces": {
                "here": {"source": {"source": "directory", "path": ".agents"}},
            },
        });
        let space = Space::empty();
        space
            .write(".claude/settings.json", settings.to_string())
            .write(
                ".agents/.claude-plugin/marketplace.json",
                r#"{"plugins": [{"name": "own", "source": "./"}]}"#,
            )
            .own_skill(".agents/skills/a", "A.");
        space.first_commit("import --in-place", &[]);
        assert_eq!(space.has(".claude/skills/a"), is_copied);
    }
}

#[test]
fn nothing_is_added_that_a_client_would_load_twice() {
    for_each_import(|space, import| {
        space
            .own_skill(".codex/skills/a", "A.")
            .write("GEMINI.md", "Be brief.\n")
            .write(".cursor/rules/main.mdc", "---\nalwaysApply: true\n---\nBe brief.\n");
        space.first_commit(import, &[]);
        // Codex would list the skill again from .agents/skills, and Cursor would read AGENTS.md.
        assert!(space.has(".gemini/skills/a/SKILL.md") && !space.has(".agents/skills"));
        for target in ["gemini", "cursor"] {
            assert_eq!(space.times_always_on(target, "Be brief."), 1, "{target}");
        }
    });
}

#[test]
fn a_skill_never_hides_a_command_of_its_name() {
    for_each_import(|space, import| {
        space
            .write(".claude/commands/ship.md", "The command.\n")
            .own_skill(".agents/skills/ship", "The skill.");
        space.first_commit(import, &[]);
        assert!(!space.has(".claude/skills"));
        space.ok("check").says("note[not-shared]").says("differ");
    });
}

#[test]
fn an_agent_is_not_shared_without_its_restriction() {
    for_each_import(|space, import| {
        space
            .write("CLAUDE.md", "Be brief.\n")
            .write(
                ".opencode/agents/safe.md",
                "---\ndescription: S.\ntools: {bash: false}\n---\nS.\n",
            )
            .write(".opencode/agents/free.md", "---\ndescription: F.\ntemperature: 0.2\n---\nF.\n");
        space.first_commit(import, &[]);
        assert!(!space.has(".claude/agents/safe.md"));
        assert_eq!(
            space.read(".claude/agents/free.md"),
            "---\nname: free\ndescription: F.\n---\n\nF.\n"
        );
    });
}

#[test]
fn what_the_repository_already_had_is_listed_as_a_level_and_can_be_raised_again() {
    let space = Space::empty();
    space.write("CLAUDE.md", "A hidden\u{200b} mark.\n");
    space.first_commit("import --in-place", &[]);
    space.edit("kf.yaml", "  invisible-unicode: note\n", "");
    space.kfc("check --strict").exits(1).says("invisible-unicode");
}

#[test]
fn a_new_binding_brings_its_importer() {
    let space = Space::with("targets: [mine, claude-code]\n");
    space
        .write(
            "platform-bindings/mine.yaml",
            "can: [files]\noutputs:\n  always-rule: {path: '.mine/{name}.md'}\n",
        )
        .write(".mine/style.md", "Be brief.\n");
    let report = space.ok("import --format json").json();
    assert_eq!(report["written"], serde_json::json!(["modules/rules/style.md"]));
    assert_eq!(column(&space.build()["changes"], "path"), [".claude/rules/style.md"]);
}
