//! `kfc run`: modes, chains, and the choice of models.

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, Reply, complete, text};
use crate::space::{Space, column};

fn findings(defects: &[&str]) -> Reply {
    let mut findings: Vec<_> = defects
        .iter()
        .map(|defect| json!({"severity": "major", "location": "parse()", "defect": defect}))
        .collect();
    findings.push(json!({"severity": "minor", "location": "names", "defect": "a nit"}));
    text(json!({"findings": findings}))
}

fn run(space: &Space, args: &str, code: i32) -> Value {
    space.kfc(&format!("run --format json {args}")).exits(code).json()
}

#[test]
fn the_router_picks_the_mode_and_the_decision_picks_the_tier() {
    let mock = Mock::start(|_| complete("Yes."));
    let space = mock.project(MODELS);
    space.write("modules/house.md", "HOUSE RULE");
    assert_eq!(
        run(&space, "why does the login test keep failing", 0)["modes"],
        json!(["debugger"])
    );
    assert_eq!(run(&space, "Should we open-source the framework?", 0)["decision"], "novel");
    let lookup = Space::piped(space.command("run -m other -"), "what port does redis use").exits(0);
    assert!(lookup.stdout.starts_with("Yes."));
    assert_eq!(mock.models(), ["ant-1", "ant-9", "other"]);

    let asked = mock.asked();
    for part in ["HOUSE RULE", "# Debugger", "# Grounding"] {
        assert!(asked[0].system().contains(part), "{part}");
    }
    assert!(!asked[2].system().contains("# Debugger"));

    space.kfc("run --mode debuger x").exits(2).says("did you mean `debugger`");
    space.kfc("run").exits(2);
    Space::piped(space.command("run --mode critic review this"), "A DIFF").exits(0);
    assert_eq!(mock.asked()[3].last(), "review this\n\nA DIFF");
}

#[test]
fn the_defaults_are_current_models_and_get_their_own_compiled_prompts() {
    let mock =
        Mock::script([Reply::Raw(404, "", String::new()), complete("Draft."), findings(&[])]);
    let space = mock.project("targets: [web-agents]\npacks: [reasoning]\n");
    run(&space, "--chain builder,critic write a parser", 0);
    let models = space.ok("list models --format json").json()["models"].take();
    for (asked, mode) in mock.asked().iter().zip(["builder", "builder", "critic"]) {
        let model = asked.body["model"].as_str().unwrap();
        assert_eq!(
            models.as_array().unwrap().iter().find(|each| each["id"] == model).unwrap()["status"],
            "current"
        );
        space.ok(&format!("build --model {model}"));
        let file = |name| space.read(&format!("targets/web-agents/prompts/{model}/{name}.md"));
        assert!(asked.system().starts_with(&format!("{}\n{}", file("orchestrator"), file(mode))));
    }
    let families: Vec<_> =
        mock.models().iter().map(|model| model.split('-').next().unwrap().to_owned()).collect();
    assert_eq!(families, ["claude", "gemini", "claude"]);
}

#[test]
fn an_incomplete_answer_is_sent_back_once() {
    let mock = Mock::script([text("Done."), text("Still done.")]);
    let answer = run(&mock.project(MODELS), "--mode builder a parser", 0);
    assert!(mock.asked()[1].last().contains("Missing: assumptions"));
    assert_eq!(answer["output"], "Still done.");
    assert!(answer["steps"][1]["fault"].as_str().unwrap().starts_with("Missing"));
}

#[test]
fn builder_is_sent_only_new_findings_by_a_critic_of_another_family() {
    let mock = Mock::script([
        complete("One."),
        findings(&["drops rows"]),
        complete("Two."),
        findings(&["Drops the rows.", "leaks"]),
        complete("Three."),
        findings(&[]),
    ]);
    let answer = run(&mock.project(MODELS), "--chain builder,critic a parser", 0);
    assert!(answer["output"].as_str().unwrap().starts_with("Three."));
    assert!(answer["escalation"].is_null());
    assert_eq!(mock.models(), ["ant-1", "cow-1"].repeat(3));
    let second = mock.asked()[4].last().to_owned();
    assert!(
        second.contains("leaks") && !second.contains("rows") && !second.contains("nit"),
        "{second}"
    );
    assert_eq!(answer["usage"], json!({"input_tokens": 6000, "output_tokens": 600, "usd": 0.006}));
}

#[test]
fn the_loop_escalates_when_nothing_is_new_or_its_rounds_are_spent() {
    for reviews in [&["a leak", "a leak"][..], &["a leak", "a race", "a crash"]] {
        let mock = Mock::script(
            reviews.iter().flat_map(|defect| [complete("Draft."), findings(&[defect])]),
        );
        let answer = run(&mock.project(MODELS), "--chain builder,critic a parser", 1);
        assert!(answer["escalation"].as_str().unwrap().contains(reviews[reviews.len() - 1]));
        assert_eq!(mock.asked().len(), 2 * reviews.len());
    }
}

#[test]
fn no_judge_is_of_the_authors_family() {
    let mock = Mock::script([]);
    mock.project(&MODELS.replace(", cow-1", "")).refuses("run --chain expert,critic x", "no-judge");
    mock.project("targets: [claude-code]")
        .refuses("run --model local:8b --chain builder,critic x", "no-judge");
    assert!(mock.asked().is_empty());

    let one_model = json!({
        "model": "/models/Smol-135M.gguf",
        "choices": [{"message": {"content": "Which one?"}}],
    });
    let mock = Mock::start(move |_| Reply::Raw(200, "", one_model.to_string()));
    mock.project(MODELS)
        .refuses("run --chain expert,critic x", "no-judge")
        .says("Smol-135M.gguf, which is of the author's family");
}

#[test]
fn a_verdict_that_cannot_be_read_is_asked_for_again_and_never_assumed() {
    let mock = Mock::script([complete("Draft."), text("Looks fine."), text("{}")]);
    mock.project(MODELS)
        .refuses("run --chain builder,critic a parser", "unusable-reply")
        .says("$.findings is missing")
        .says("Draft.");
    assert!(mock.asked()[2].last().contains("the reply holds no JSON"));
}

#[test]
fn a_chain_of_three_is_checked_for_drift() {
    let drifted = || {
        text(json!({"aligned": false, "gap": "It adds a cluster.", "correction": "Use an index."}))
    };
    let steps = |verdict| [complete("EXPERT"), complete("STRATEGIST"), verdict, complete("BUILT")];
    let mock = Mock::script(
        [steps(text(r#"{"aligned": true}"#)), steps(drifted()), steps(drifted())]
            .into_iter()
            .flatten(),
    );
    let (space, chain) = (mock.project(MODELS), "--chain expert,strategist,builder faster search");
    let held = run(&space, chain, 0);
    assert_eq!(column(&held["steps"], "name"), ["expert", "strategist", "drift", "builder"]);
    assert!(held["drift"].is_null());
    assert_eq!(mock.models()[2], "cow-1");
    assert!(mock.asked()[3].last().contains("<expert_result>\nEXPERT"));

    space.ok(&format!("run {chain}")).says("drift: It adds a cluster.");
    assert!(mock.asked()[7].last().contains("Use an index."));
    space.write("taxonomy/own.yaml", "reactions: {spec_drift: {retries: 0, escalate: Stopped.}}");
    assert_eq!(run(&space, chain, 1)["escalation"], "Stopped. It adds a cluster. Use an index.");
    assert_eq!(mock.asked().len(), 11);
}

#[test]
fn a_job_stops_before_the_budget_is_passed() {
    let costly =
        json!({"choices": [{"message": {"content": "Which one?"}}], "usage": {"cost": 0.09}})
            .to_string();
    let mock = Mock::start(move |_| Reply::Raw(200, "", costly.clone()));
    let space = mock.project(MODELS);
    let stopped = run(&space, "--budget 0.15 --chain expert,strategist x", 1);
    assert_eq!(
        (&stopped["diagnostics"][0]["rule"], &stopped["usage"]["usd"]),
        (&json!("cost-limit"), &json!(0.09))
    );
    assert_eq!(column(&stopped["steps"], "name"), ["expert"]);
    space
        .write("kf.yaml", format!("{MODELS}  budget: {{tokens: 9000}}\n"))
        .refuses("run --model free --mode expert x", "cost-limit");
    assert_eq!(mock.asked().len(), 1);
}
