//! `kfc research`, and the checks that it files.

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, complete, text};
use crate::space::{Space, column};

const PROPOSAL: &str = "proposals/retries.yaml";
const DOCUMENT: &str = r#"# Retries

Blind retries doubled
the outage. Teams that logged first: "recovered" sooner.
"#;
const OPS: &str = r#"---
description: Operating.
kf:
  version: 1.2.0 # by hand
  changelog:
    - "1.2.0: first"
---
# Ops

Retry a failed call at once.
Keep calm.
Read the graphs.
"#;
const OUTPUTS: [&str; 4] = [
    "targets/claude-code/.claude/skills/ops/SKILL.md",
    "targets/claude-projects/knowledge/ops.md",
    "targets/cowork/skills/ops/SKILL.md",
    "targets/web-agents/prompts/mine/skills/ops.md",
];

fn change(priority: &str, file: &str, find: &str, replace: &str) -> Value {
    json!({
        "priority": priority,
        "summary": format!("{priority}: wait # first"),
        "file": file,
        "passage": "Blind retries doubled the outage.",
        "find": find,
        "replace": replace,
    })
}

fn changes() -> Value {
    let skill = "modules/ops/SKILL.md";
    let entry = "---\ntitle: Retries\ndomain: agents\ntopic: hooks\n---\n\
                 Blind retries make an outage longer.";
    json!({"changes": [
        change("T3", skill, "Read the graphs.", "UNWANTED"),
        change("T1", skill, "Retry a failed call at once.", "Back off before you retry."),
        change("T2", "wiki/agents/retries.md", "", entry),
        change("T2", "model-profiles/mine.yaml", "", "weaknesses: [premature-stopping]"),
    ]})
}

fn project(mock: &Mock) -> Space {
    let config = MODELS.replace(
        "[claude-code]",
        "[claude-code, claude-projects, cowork, web-agents]\n\
         output: targets/{target}\nmodel: mine\nversion: '3.0'",
    );
    let space = mock.project(&config);
    space
        .write("modules/ops/SKILL.md", OPS.replace('\n', "\r\n"))
        .write("model-profiles/mine.yaml", "id: mine\n")
        .write("inbox/Retries.md", DOCUMENT);
    space
        .write(
            "modules/finish.md",
            "<!-- kf:patch premature-stopping -->\nFinish.\n<!-- kf:end -->\n",
        )
        .build();
    space
}

fn proposed() -> Space {
    let space = project(&Mock::script([]));
    space
        .write(".kf/changes.json", changes().to_string())
        .ok("research analyze --changes .kf/changes.json");
    space
}

fn approve(space: &Space, ids: &[&str]) {
    for id in ids {
        space.edit(
            PROPOSAL,
            &format!("{id}\n    approved: false"),
            &format!("{id}\n    approved: true"),
        );
    }
}

#[test]
fn a_document_goes_from_the_inbox_to_four_targets_with_no_step_after_the_review() {
    let chosen = json!({"changes": [
        {"priority": "T1", "file": "modules/ops/SKILL.md", "change": "back off"},
        {"priority": "T1", "file": "kf.yaml", "change": "x"},
    ]});
    let mut misquoted = changes();
    misquoted["changes"][0]["passage"] = "Retries are always wrong.".into();
    let mock = Mock::script([
        complete("Findings."),
        text(chosen),
        text(r#"{"aligned": true}"#),
        text(misquoted),
        text(changes()),
    ]);
    let space = project(&mock);
    assert_eq!(
        column(&space.ok("research analyze --format json").json()["steps"], "name"),
        ["expert", "strategist", "drift", "builder", "builder"]
    );
    let asked = mock.asked();
    assert!(asked[0].last().contains("modules/ops/SKILL.md (skill): Operating."));
    assert!(asked[3].last().contains("Keep calm."));
    assert!(!asked[3].last().contains("targets:"));
    assert!(asked[4].last().contains("word for word"));
    assert_eq!(space.read(PROPOSAL), proposed().read(PROPOSAL));
    insta::assert_snapshot!("proposal", space.read(PROPOSAL));
    space.refuses("research apply", "invalid-proposal");
    space.kfc("research analyze").exits(2).says("no new document");

    approve(&space, &["C1", "C2", "C3"]);
    let applied = space.ok("research apply --format json").json();
    for output in OUTPUTS.map(|path| space.read(path)) {
        assert!(output.contains("Back off before"));
        assert!(!output.contains("at once"));
        assert!(!output.contains("UNWANTED"));
    }
    assert!(space.read("targets/claude-code/CLAUDE.md").contains("Finish."));
    assert!(space.read("kf.yaml").contains("version: '3.1'"));
    let bumped = OPS
        .replace("1.2.0 #", "1.3.0 #")
        .replace("    - ", "    - \"1.3.0: T1: wait # first\"\n    - ");
    assert_eq!(
        space.read("modules/ops/SKILL.md"),
        bumped
            .replace("Retry a failed call at once.", "Back off before you retry.")
            .replace('\n', "\r\n")
    );
    insta::assert_snapshot!(
        "checks",
        applied["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|path| format!("{path}\n{}\n", space.read(path.as_str().unwrap())))
            .collect::<String>()
    );
    assert_eq!(space.findings("check"), [""; 0]);
    space.refuses("research apply", "invalid-proposal");

    space
        .edit(
            "modules/ops/SKILL.md",
            "Back off before you retry.",
            "Retry a failed\r\ncall at once.",
        )
        .build();
    space
        .kfc("check")
        .exits(1)
        .says("missing from claude-code, claude-projects, cowork and web-agents")
        .says("is back in");
}

#[test]
fn a_proposal_is_applied_whole_or_not_at_all() {
    let spoilers: [(&str, &str, &str, &str); 6] = [
        ("modules/ops/SKILL.md", "calm", "cool", "stale-proposal"),
        (PROPOSAL, "-Retry a failed", "-Retry any failed", "invalid-proposal"),
        (PROPOSAL, "file: wiki/agents/retries.md", "file: .git/hooks/x.md", "unsafe-path"),
        (
            PROPOSAL,
            "+weaknesses: [premature-stopping]",
            "+weaknesses: [no-such-trait]",
            "unknown-name",
        ),
        (PROPOSAL, "+Back off before you retry.", "+<!-- kf:if -->", "invalid-directive"),
        (OUTPUTS[0], "calm", "cool", "edited-output"),
    ];
    for (file, from, to, rule) in spoilers {
        let space = proposed();
        approve(&space, &["C1", "C2", "C3"]);
        space.edit(file, from, to).refuses("research apply", rule);
    }
}

#[test]
fn neighbouring_changes_and_an_edited_diff_apply_together() {
    let space = proposed();
    approve(&space, &["C1", "C4"]);
    space
        .edit(PROPOSAL, "+UNWANTED", "+Read the logs.\n      +Then the graphs.")
        .ok("research apply");
    assert!(
        space.read(OUTPUTS[0]).ends_with(
            "Back off before you retry.\nKeep calm.\nRead the logs.\nThen the graphs.\n"
        )
    );

    space.write(
        ".kf/changes.json",
        json!([change(
            "T1",
            "modules/ops/SKILL.md",
            "Back off before you retry.",
            "Wait a second."
        )])
        .to_string(),
    );
    space.ok("research analyze Retries.md --changes .kf/changes.json").says("retries-2.yaml");
    space
        .edit("proposals/retries-2.yaml", "approved: false", "approved: yes")
        .ok("research apply")
        .says("retired wiki/validation/ops_");
    space.ok("check");
}

#[test]
fn unsound_drafts_are_refused_with_the_reason() {
    let space = project(&Mock::script([]));
    for (file, find, why) in [
        ("kf.yaml", "", "not one of"),
        ("../x.md", "", "not one of"),
        ("modules/files/a.md", "", "not one of"),
        ("modules/ops/SKILL.md", "e", "must occur once"),
    ] {
        space.write(
            ".kf/changes.json",
            json!({"changes": [change("T1", file, find, "x")]}).to_string(),
        );
        space.refuses("research analyze --changes .kf/changes.json", "invalid-proposal").says(why);
    }
}

#[test]
fn an_ordinary_edit_gives_the_same_checks() {
    let space = project(&Mock::script([]));
    space.commit();
    space
        .edit(
            "modules/ops/SKILL.md",
            "Keep calm.",
            "<!-- kf:detail -->\r\nPage the owner of the service.\r\n<!-- kf:end -->",
        )
        .build();
    let filed = space.ok("research checks --format json").json();
    assert!(space.read(filed["checks"][0].as_str().unwrap()).contains(
        "targets:\n  - claude-projects\nmust: Page the owner of the service.\nmust_not: Keep calm."
    ));
    space.ok("check");
    space.edit("modules/ops/SKILL.md", "Page", "Mail").build();
    space.kfc("check").exits(1).says("error[failed-check]");
}

#[test]
fn changes_to_one_file_can_be_approved_in_two_rounds() {
    let space = project(&Mock::script([]));
    let file = "modules/ops/SKILL.md";
    space.edit(file, "Keep calm.", "1\r\n2\r\n3").write(
        ".kf/c.json",
        json!([change("T1", file, "at once", "later"), change("T2", file, "graphs", "logs")])
            .to_string(),
    );
    space.ok("research analyze --changes .kf/c.json");
    for id in ["C1", "C2"] {
        approve(&space, &[id]);
        space.ok("research apply retries");
    }
    assert!(space.read(OUTPUTS[0]).ends_with("later.\n1\n2\n3\nRead the logs.\n"));
    assert!(space.read(file).contains("version: 1.4.0"));
}
