//! The stop gate, on answers as varied as real ones.

use serde::Deserialize;
use serde_json::json;

use crate::space::Space;

#[derive(Deserialize)]
struct AnswerSet {
    answers: Vec<LabelledAnswer>,
}

#[derive(Deserialize)]
struct LabelledAnswer {
    mode: String,
    prompt: String,
    good: bool,
    answer: String,
}

fn installed() -> Space {
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]\nroute: false");
    space.ok("build");
    space
}

fn say(space: &Space, prompt: &str) {
    let payload = json!({"session_id": "s", "prompt": prompt});
    Space::piped(space.command("hook route"), payload.to_string()).exits(0);
}

fn is_blocked(space: &Space, answer: &str) -> bool {
    let payload = json!({"session_id": "s", "last_assistant_message": answer});
    Space::piped(space.command("hook stop"), payload.to_string()).exits(0).stdout.contains("block")
}

#[test]
fn few_good_answers_are_blocked_and_most_bad_ones_are() {
    let space = installed();
    let set: AnswerSet = serde_saphyr::from_str(include_str!("../gate_answers.yaml")).unwrap();
    let (good, bad): (Vec<_>, Vec<_>) = set.answers.iter().partition(|case| case.good);
    assert_few_are_misjudged(&space, &good, 5);
    assert_few_are_misjudged(&space, &bad, 30);
}

fn assert_few_are_misjudged(space: &Space, cases: &[&LabelledAnswer], most_percent: usize) {
    let mut misjudged = Vec::new();
    for case in cases {
        say(space, &format!("/kf-{} {}", case.mode, case.prompt));
        let passes = !is_blocked(space, &case.answer);
        if passes != case.good {
            misjudged.push(&case.answer);
        }
    }
    assert!(misjudged.len() * 100 <= cases.len() * most_percent, "{misjudged:#?}");
}

#[test]
fn the_gate_ends_with_its_turn() {
    let space = installed();
    say(&space, "/kf-debugger the export fails");
    assert!(!is_blocked(&space, "Want me to commit it?"));
    say(&space, "yes");
    assert!(!is_blocked(&space, "Committed."));

    // The user interrupts, so there is no stop.
    say(&space, "/kf-debugger the export fails");
    say(&space, "never mind, commit it");
    assert!(!is_blocked(&space, "Committed."));

    say(&space, "/kf-debugger the export fails");
    assert!(is_blocked(&space, "Committed."));
}

#[test]
fn the_users_format_holds_for_one_turn_and_for_a_mode_that_the_model_enters() {
    let space = installed();
    let skill =
        json!({"session_id": "s", "tool_name": "Skill", "tool_input": {"skill": "kf-debugger"}});
    for (prompt, blocks) in
        [("why does it fail? reply in one line", false), ("and this one?", true)]
    {
        say(&space, prompt);
        Space::piped(space.command("hook enter-mode"), skill.to_string()).exits(0);
        assert_eq!(is_blocked(&space, "The port is taken."), blocks, "{prompt}");
    }
}

#[test]
fn the_way_out_that_a_mode_offers_is_accepted() {
    let space = installed();
    for (mode, label) in [("builder", "Small change:"), ("debugger", "Small fix:")] {
        assert!(space.read(&format!(".claude/skills/kf-{mode}/SKILL.md")).contains(label));
        say(&space, &format!("/kf-{mode} do it"));
        assert!(!is_blocked(&space, &format!("{label} renamed it.")), "{mode}");
        say(&space, &format!("/kf-{mode} do it"));
        assert!(is_blocked(&space, "Renamed it."), "{mode}");
    }
}
