//! `kfc import`, from the clients' own files, plugins, sync tools and KnowledgeForge trees.

use std::fs;

use serde_json::json;

use crate::space::{REPO, Space, assert_same, column};

fn hand_written() -> Space {
    let space = Space::empty();
    space
        .write("CLAUDE.md", "# Shop\n\nRun the tests first.\n")
        .write("web/CLAUDE.md", "Use pnpm.\n")
        .write(".claude/rules/sql.md", "---\npaths: [\"db/**\"]\n---\n\nNo `SELECT *`.\n")
        .write(
            ".claude/skills/ship/SKILL.md",
            "---\nname: ship\ndescription: Ships.\nowner: ops\n---\n\nRun [it](run.sh).\n",
        )
        .write(".claude/skills/ship/run.sh", "#!/bin/sh\n")
        .write(".claude/commands/git/sync.md", "Sync $ARGUMENTS.\n")
        .write(
            ".claude/agents/reader.md",
            "---\nname: reader\ndescription: Reads.\n---\n\nRead.\n",
        );
    space
}

#[test]
fn an_import_changes_no_original_and_the_build_needs_no_force() {
    let space = hand_written();
    space
        .write(
            ".claude/settings.json",
            r#"{"model": "opus", "permissions": {"deny": ["Bash(rm *)"]}}"#,
        )
        .write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#);
    let before = space.files();
    space.ok("import --dry-run").says("Would import 6 modules");
    assert_same(&space.files(), &before);

    space.ok("import");
    let mut after = space.files();
    after.retain(|path, _| before.contains_key(path));
    assert_same(&after, &before);

    space.ok("build");
    space.ok("check");
    assert!(before.keys().all(|path| space.has(path)));
    assert!(space.read("CLAUDE.md").contains("# Shop\n\nRun the tests first.\n"));
    assert!(space.read(".claude/skills/ship/SKILL.md").contains("owner: ops"));
    assert_eq!(
        space.json(".claude/settings.json"),
        json!({"model": "opus", "permissions": {"deny": ["Bash(rm *)"]}})
    );
    assert_eq!(space.json(".mcp.json")["mcpServers"]["db"]["command"], "db");
}

#[test]
fn equal_copies_become_one_module_and_differing_ones_are_both_kept() {
    let same = Space::empty();
    same.write("CLAUDE.md", "Be brief.\n").write("AGENTS.md", "Be brief.\n");
    let report = same.ok("import --format json").json();
    assert_eq!((&report["modules"], &report["drift"]), (&json!(1), &json!([])));

    let drifted = Space::empty();
    drifted.write("CLAUDE.md", "Be brief.\n").write("AGENTS.md", "Be thorough.\n");
    drifted.ok("import").says("drift");
    drifted.ok("build");
    assert!(drifted.read("CLAUDE.md").contains("brief"));
    assert!(drifted.read("AGENTS.md").contains("thorough"));
    assert!(!drifted.read("AGENTS.md").contains("brief"));
}

#[test]
fn a_plugin_keeps_its_names() {
    let space = Space::empty();
    space
        .write("../plugin/.claude-plugin/plugin.json", r#"{"name": "tools", "license": "MIT"}"#)
        .write(
            "../plugin/agents/review.md",
            "---\nname: tools-review\ndescription: D.\n---\nReview.\n",
        )
        .write("../plugin/skills/lint/SKILL.md", "---\nname: lint\ndescription: D.\n---\nLint.\n");
    space.ok("import ../plugin").says("no place for its license");
    let written = column(&space.build()["changes"], "path");
    assert_eq!(written, [".claude/agents/review.md", ".claude/skills/lint/SKILL.md"]);
}

#[test]
fn a_knowledgeforge_tree_keeps_its_cuts_and_flags() {
    let module = "# Critic\n\n## Module Metadata\n\npurpose: Finds faults.\n\n\
        The specification.\n\n\
        ## CC Skill\n\nThe skill.\n\n<!-- kf:if telemetry -->\nReport it.\n<!-- kf:endif -->\n";
    let space = Space::empty();
    space
        .write("../core/kf.yaml", "name: core\nversion: 7.0.0\nvariants: {}\n")
        .write("../core/modules/07_critic.md", module);
    space.ok("import ../core").says("no setting like its `variants`");
    space.ok("build");
    let skill = space.read(".claude/skills/critic/SKILL.md");
    assert!(skill.contains("description: Finds faults.") && skill.contains("The skill."));
    assert!(!skill.contains("Report it.") && !skill.contains("The specification."));
    assert!(space.read("kf.yaml").contains("telemetry: false"));
}

#[test]
fn each_target_of_a_knowledgeforge_tree_keeps_its_text() {
    let claude = "output_structure: {skills_dir: .claude/skills/kf/}\n\
        module_outputs:\n  \"00\":\n    outputs:\n\
        \x20     - {path: .claude/skills/kf/lead.md, section: CC Skill}\n\
        \x20     - {path: .claude/docs/notes/00_lead.md, section: CC Doc}\n";
    let module = "# Lead\n\n## Module Metadata\n\npurpose: Leads.\n\nThe whole text.\n\n\
        ## CC Skill\n\nRead `.claude/docs/notes/00_lead.md`.\n\n\
        ## CC Doc\n\nRead `.claude/skills/kf/lead.md`.\n";
    let core = Space::empty();
    core.write("kf.yaml", "name: core\nvariants: {}\n")
        .write("CLAUDE.md", "How to work on this tree.\n")
        .write("modules/00_lead.md", module)
        .write("platform-bindings/claude-code.yaml", claude)
        .write("platform-bindings/codex.yaml", "module_outputs: {source: 00_lead.md}\n")
        .write("commands/again.md", "Do it again.\n")
        .write("hooks/route.py", "");
    assert_eq!(core.ok("verify --format json").json()["diagnostics"], json!([]));

    let space = Space::empty();
    space
        .kfc_with("import", &[core.root.to_str().unwrap()])
        .exits(0)
        .says("hooks/route.py: kfc's own hooks replace");
    space.ok("build");
    assert!(space.read("AGENTS.md").contains("The whole text."));
    assert!(space.read(".claude/skills/lead/SKILL.md").contains("`.claude/docs/notes/00_lead.md`"));
    assert!(space.read(".claude/docs/notes/00_lead.md").contains("`.claude/skills/lead/SKILL.md`"));
    assert_eq!(space.read(".claude/commands/again.md"), "Do it again.\n");
    assert!(space.read(".claude/settings.json").contains("kfc hook route"));
}

#[test]
fn a_knowledgeforge_binding_that_does_not_parse_is_named() {
    let space = Space::empty();
    space
        .write("../core/kf.yaml", "name: core\n")
        .write("../core/modules/00_lead.md", "## Module Metadata\n\nThe text.\n")
        .write("../core/platform-bindings/codex.yaml", "flags: [a\n");
    let report = space.ok("import ../core --format json").json();
    assert_eq!(column(&report["not_carried"], "path"), ["platform-bindings/codex.yaml"]);
    assert!(column(&report["not_carried"], "reason")[0].ends_with("fix that, and import again"));
}

#[test]
fn the_sources_of_ruler_and_rulesync_are_read() {
    let ruler = Space::empty();
    ruler
        .write(".ruler/ruler.toml", "default_agents = [\"codex\"]\n")
        .write(".ruler/AGENTS.md", "First.\n")
        .write(".ruler/more.md", "Second.\n");
    let rulesync = Space::empty();
    rulesync
        .write("rulesync.jsonc", "{\"targets\": [\"codexcli\"], // Only one.\n}")
        .write(".rulesync/rules/overview.md", "---\nroot: true\n---\nFirst.\n\nSecond.\n");
    for space in [ruler, rulesync] {
        space.ok("import");
        assert_eq!(space.build()["targets"], json!(["codex"]));
        assert!(space.read("AGENTS.md").contains("First.\n\nSecond."));
    }
}

#[test]
fn a_hook_that_rulesync_copied_to_a_client_still_runs_once() {
    let hook = json!({"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/lint.sh"});
    let hooks = json!({"Stop": [{"hooks": [hook]}]});
    let space = Space::empty();
    space
        .write(".rulesync/hooks.json", r#"{"hooks": {"stop": [{"command": "lint.sh"}]}}"#)
        .write(".rulesync/permissions.json", r#"{"permission": {"bash": {"rm *": "deny"}}}"#)
        .write(".claude/settings.json", json!({"hooks": hooks}).to_string());
    space.ok("import");
    space.ok("build");
    assert_eq!(
        space.json(".claude/settings.json"),
        json!({"hooks": hooks, "permissions": {"deny": ["Bash(rm *)"]}})
    );
}

#[test]
fn the_flags_and_targets_of_kf_compile_are_accepted() {
    let space = Space::with("targets: [claude-code]\nflags: {x: false}");
    space.write("modules/a.md", "One.\n");
    for target in ["claude-code", "claude-projects", "vscode", "plugin-bundle", "codex", "chatgpt"]
    {
        let build = format!("build --target {target} --output out/{target} --set x=true");
        space.kfc(&format!("{build} --check-divergence")).exits(1);
        space.ok(&format!("{build} --dry-run --diff"));
        space.ok(&format!("{build} --manifest"));
        space.ok(&format!("{build} --check-divergence"));
    }
}

#[test]
fn an_empty_folder_is_refused() {
    Space::empty().refuses("import", "missing-file").says("nothing to import");
}

/// Runs each `sh` block of the page, and puts each `yaml` block in place of that key in kf.yaml.
#[test]
fn the_page_on_adopting_works_as_written() {
    let page = fs::read_to_string(format!("{REPO}/docs/guides/adopting.md")).unwrap();
    let space = hand_written();
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        for line in text.lines() {
            if language == "sh" {
                space.ok(line.strip_prefix("kfc ").unwrap());
            } else {
                space.edit("kf.yaml", "targets: [claude-code]", line);
            }
        }
    }
    let clients = space.ok("context --format json").json();
    assert_eq!(clients["clients"].as_array().unwrap().len(), 5);
    assert!(space.read("AGENTS.md").contains("Run the tests first."));
    assert!(space.has(".github/workflows/kfc.yml"));
}

#[test]
fn what_is_imported_comes_back_whatever_it_is_called() {
    let space = Space::empty();
    let originals = [
        ".claude/rules/changelog.md",
        ".claude/rules/license.md",
        ".claude/commands/CHANGELOG-update.md",
        "changelog/CLAUDE.md",
        "a/b/CLAUDE.md",
        "a-b/CLAUDE.md",
    ];
    for path in originals {
        space.write(path, "Mine.\n");
    }
    space.ok("import");
    space.ok("build");
    for path in originals {
        assert!(space.read(path).contains("Mine."), "{path}");
    }
}

#[test]
fn what_cannot_be_read_whole_is_named_and_stays_the_users() {
    const BROKEN: &str = "---\nname: Other Name\nhooks:\n  Stop: [a\n  b: }\n---\nGuard.\n";
    let space = Space::empty();
    space.write(".claude/agents/guard.md", BROKEN).write("CLAUDE.md", b"\xcf\xf0\xe8\n");
    space.write(
        ".claude/agents/own.md",
        "---\nname: Own Name\ndescription: A.\nkf: {order: 7}\n---\nA.\n",
    );
    space.ok("import").says("guard.md: at line").says("read as Windows-1252");
    space.ok("build");
    assert_eq!(space.read(".claude/agents/guard.md"), BROKEN);
    assert!(space.read("kf/modules/agents/own.md").contains("order: 7"));
}

#[test]
fn a_marketplace_becomes_a_pack_and_a_plugin_for_each() {
    let market = Space::empty();
    let listing = json!({"plugins": [
        {"name": "one", "source": "./plugins/one", "license": "MIT"},
        {"name": "two", "source": "./plugins/two"},
    ]});
    market.write(".claude-plugin/marketplace.json", listing.to_string());
    for name in ["one", "two"] {
        let manifest = json!({"name": name, "version": "2.0.0", "author": {"name": "A team"}});
        market
            .write(&format!("plugins/{name}/.claude-plugin/plugin.json"), manifest.to_string())
            .write(
                &format!("plugins/{name}/agents/rev.md"),
                format!("---\ndescription: D.\n---\n{name}\n"),
            )
            .write(&format!("plugins/{name}/hooks/run.sh"), name)
            .write(
                &format!("plugins/{name}/.mcp.json"),
                json!({"db": {"command": name}}).to_string(),
            );
    }
    market.ok("import");
    market.ok("build");
    market.ok("check --strict");
    for name in ["one", "two"] {
        assert!(
            market.read(&format!("targets/{name}/agents/rev.md")).ends_with(&format!("{name}\n"))
        );
        assert_eq!(market.read(&format!("targets/{name}/hooks/run.sh")), name);
        assert_eq!(
            market.json(&format!("targets/{name}/.mcp.json"))["mcpServers"]["db"]["command"],
            name
        );
    }
    assert_eq!(
        market.json("targets/one/.claude-plugin/plugin.json"),
        json!({"name": "one", "license": "MIT", "version": "2.0.0", "author": {"name": "A team"}})
    );
}

#[test]
fn an_existing_config_is_added_to_in_its_own_form_or_not_at_all() {
    let space = Space::with("{targets: [claude-code]}\n");
    space.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#);
    space.refuses("import", "not-owned");
    space.write("kf.yaml", "targets: [claude-code]\r\n").ok("import");
    assert!(space.read("kf.yaml").starts_with("targets: [claude-code]\r\nmcp:\r\n"));
}

#[test]
fn an_edit_is_adopted_into_a_source_however_that_was_saved() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let forms = [
        (b"one\rtwo\r".to_vec(), b"ONE\ntwo\n".to_vec()),
        (wide("\u{feff}one\r\ntwo\r\n"), wide("\u{feff}ONE\r\ntwo\r\n")),
    ];
    for (before, after) in forms {
        let space = Space::claude();
        space.write("modules/a.md", before).ok("build");
        space.write(".kf-manifest.json", format!("\u{feff}{}", space.read(".kf-manifest.json")));
        space.edit("CLAUDE.md", "one", "ONE").ok("adopt");
        assert_eq!(space.files()["modules/a.md"].0, after);
    }
}

#[test]
fn an_archive_is_not_adopted_into_its_binding() {
    let space = Space::with("targets: [mine]\n");
    space.write("platform-bindings/mine.yaml", "extends: claude-code\narchive: out.zip\n");
    space.skill("a", "A.").ok("build");
    space.write("out.zip", "Other.").refuses("adopt", "cannot-adopt");
}

#[test]
fn a_line_added_below_the_generated_index_is_refused_with_its_sources() {
    let space = Space::with("targets: [codex]\n");
    space
        .write("modules/a.md", "A.\n")
        .write("modules/rules/b.md", "---\npaths: ['*.rs']\n---\nB.\n")
        .ok("build");
    space.write("AGENTS.md", space.read("AGENTS.md") + "Mine.\n");
    space.refuses("adopt", "cannot-adopt").says("make it in modules/a.md");
}

#[test]
fn a_nested_files_links_stay_its_own() {
    let space = Space::empty();
    space
        .write("web/CLAUDE.md", "[a](README.md)\n")
        .write("web/README.md", "")
        .write("README.md", "");
    space.ok("import");
    space.ok("build");
    assert!(space.read("web/CLAUDE.md").contains("[a](README.md)"));
}
