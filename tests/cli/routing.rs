//! `kfc route` and `kfc eval routing`.

use std::path::Path;

use serde_json::{Value, json};

use crate::space::{REPO, Run, Space};

fn route(space: &Space, prompt: &str) -> Value {
    Run::from(space.command("route").arg(prompt).output().unwrap()).exits(0).json()
}

fn with_skills(config: &str) -> Space {
    let space = Space::with(config);
    let skills = [
        ("migrations", "Write and roll back database schema migrations in Postgres."),
        ("release-notes", "Draft release notes and a changelog from merged pull requests."),
        ("terraform", "Plan and apply Terraform changes to cloud infrastructure."),
    ];
    for (name, description) in skills {
        space.write(
            &format!("modules/{name}/SKILL.md"),
            format!("---\ndescription: {description}\n---\n"),
        );
    }
    space
}

#[test]
fn route_works_without_a_project() {
    let space = Space::empty();
    let route = route(&space, "What's the default port for MySQL?");
    assert_eq!(route["mode"], Value::Null);
    assert_eq!(route["decision"], "reckoning");
    assert_eq!(route["load"], json!([]));
    assert_eq!(route["speaks"], false);
    assert!(space.files().is_empty() && !space.has(".kf"));
}

#[test]
fn a_mode_that_has_not_earned_a_hint_is_only_a_best_guess() {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]");
    let review = route(&space, "Review this spec and tell me what's missing");
    assert_eq!((&review["mode"], &review["speaks"]), (&json!("critic"), &json!(false)));
    for (prompt, speaks) in [
        ("the thumbnails still aren't rendering", true),
        ("Uncaught RangeError: Invalid array length at grid.js:77", true),
        ("yeah go ahead and push that", false),
        ("make the error text red", false),
    ] {
        assert_eq!(route(&space, prompt)["speaks"], speaks, "{prompt}");
    }
}

#[test]
fn a_users_own_skills_are_suggested_with_no_pack() {
    let space = with_skills("targets: [claude-code]");
    assert_eq!(route(&space, "roll back the last migration")["skills"][0], "migrations");
    assert_eq!(route(&space, "what is the time in Oslo")["speaks"], false);
    space.ok("build");
    assert!(!space.has(".claude/settings.json"));

    space.write("kf.yaml", "targets: [claude-code]\nroute: true").ok("build");
    assert_eq!(space.json(".claude/settings.json")["hooks"].as_object().unwrap().len(), 1);
    let payload = r#"{"prompt": "draft the changelog for this release"}"#;
    Space::piped(space.command("hook route"), payload).says("[KF-ROUTE: skill=release-notes]");

    // The corpus is rebuilt without parsing the skills that did not change.
    let rebuilt = space.edit("modules/terraform/SKILL.md", "Plan", "Check").build();
    assert_eq!(rebuilt["parsed"], json!(["modules/terraform/SKILL.md"]));
}

#[test]
fn a_users_own_mode_is_routed_to_beside_the_packs() {
    let space = with_skills("targets: [claude-code]\npacks: [reasoning]");
    space.write(
        "modules/translator.md",
        "---\ndescription: Localises text.\n\
         kf: {kind: mode, examples: t.yaml, loads: [M15]}\n---\n",
    );
    space.write(
        "modules/t.yaml",
        "- translate this into French\n\
         - {prompts: [how do you say it in German], decision: evaluative}",
    );

    let own = route(&space, "translate the footer into German");
    assert_eq!(own["mode"], "translator");
    assert_eq!(own["load"], json!(["M15"]));
    assert_eq!(own["speaks"], true);
    assert_eq!(route(&space, "why does the terraform apply keep failing")["mode"], "debugger");
    space.remove("modules/t.yaml").refuses("build", "missing-file");
}

#[test]
fn the_router_meets_its_targets_on_prompts_that_it_has_not_seen() {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]");
    let scores = |suite: &str| {
        let output = space
            .command("eval routing --format json")
            .arg(Path::new(REPO).join("tests").join(suite))
            .output();
        Run::from(output.unwrap()).exits(0).json()
    };
    let plain = scores("routing_test_suite.yaml");
    let hard = scores("routing_hard_split.yaml");
    let floors = [
        (&plain, "mode_accuracy", 0.9),
        (&plain, "cross_cutting_recall", 0.85),
        (&hard, "mode_accuracy", 0.8),
        (&hard, "precision", 0.85),
        (&hard, "cross_cutting_recall", 0.8),
    ];
    for (scores, measure, floor) in floors {
        assert!(scores[measure].as_f64().unwrap() >= floor, "{measure} is {}", scores[measure]);
    }
}

#[test]
fn a_suite_is_scored_as_it_is_labelled() {
    let space = with_skills("targets: [claude-code]\npacks: [reasoning]");
    let tests = "tests:
        - {id: 1, prompt: why is the build failing, expected_mode: debugger}
        - {prompt: why is it crashing, expected_mode: critic, expected_cross_cutting: [M99]}
        - {prompt: thanks, expected_mode: null, expected_decision: reckoning}
        - {prompt: review this pull request, expected_mode: [expert, critic]}
        - {prompt: the login page is broken, expected_mode: [none, debugger]}
        - {prompt: apply the terraform plan, expected_skill: Terraform}\n";
    insta::assert_snapshot!(
        space.write("suite.yaml", tests).ok("eval routing suite.yaml --misses").stdout
    );
    space
        .write("suite.yaml", "tests:\n  - expected_mode: critic\n")
        .kfc("eval routing suite.yaml")
        .exits(1)
        .says("suite.yaml:2");
}
