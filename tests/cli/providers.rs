//! The model client, against each way in which a provider fails.

use serde_json::{Value, json};

use crate::mock::Reply::{Events, HangUp, Raw, Silence};
use crate::mock::{KEY, MODELS, Mock, chunk, complete, text};
use crate::space::{Space, column};

const LOOKUP: &str = "run what port does redis use";

#[test]
fn without_an_endpoint_each_command_says_how_to_name_one() {
    let space = Space::claude();
    space.write("inbox/a.md", "A finding.");
    for command in [LOOKUP, "research analyze", "eval parity", "eval canaries"] {
        space.refuses(command, "no-endpoint").says("KF_BASE_URL");
    }
    let mut space = Space::with("targets: [claude-code]\napi: {base_url: localhost:11434}\n");
    space.refuses(LOOKUP, "no-endpoint").says("kf.yaml:2");
    space.edit("kf.yaml", "base_url", "api_key").refuses("build", "unknown-key");
    space.env.push(("KF_BASE_URL", "ftp://localhost/v1".into()));
    space.remove("kf.yaml").refuses(LOOKUP, "no-endpoint");
}

#[test]
fn a_failure_that_may_pass_is_tried_again() {
    let ok = |body: Value| Raw(200, "", body.to_string());
    let half = json!({"content": "half"});
    let failures = [
        Raw(503, "", "<html>busy</html>".into()),
        ok(json!({"error": {"code": 502, "message": "upstream"}})),
        ok(json!({"choices": [{"error": {"code": "server_error"}, "message": half}]})),
        ok(json!({"choices": [{"finish_reason": "error", "message": half}]})),
        ok(json!({"choices": [{"message": {"content": null}}]})),
        Raw(200, "", "{\"choices\": [".into()),
        Events(
            chunk("half")
                + "data: {\"error\": {\"code\": \"server_error\", \"message\": \"died\"}}\n\n",
        ),
        Events(chunk("half")),
        HangUp,
        Silence,
    ];
    let mock = Mock::script(failures.into_iter().flat_map(|failure| [failure, text("6379")]));
    let space = mock.project(&format!("{MODELS}  timeout: 2\n"));
    for round in 1..=10 {
        assert_eq!(space.ok(LOOKUP).says("again, since ant-1").stdout, "6379\n");
        assert_eq!(mock.models(), ["ant-1"].repeat(2 * round));
    }
}

#[test]
fn retries_are_bounded_and_then_the_fallback_is_asked() {
    let down = || Raw(500, "", "down".into());
    let gemini =
        Raw(400, "", json!([{"error": {"code": 400, "message": "Unknown name"}}]).to_string());
    let mock = Mock::script([down(), down(), down(), gemini]);
    mock.project(MODELS)
        .refuses(LOOKUP, "provider-failure")
        .says("ant-1 gave 500: down; bee-1 gave 400: Unknown name");
    assert_eq!(mock.models(), ["ant-1", "ant-1", "ant-1", "bee-1"]);

    let mock = Mock::script([down(), text("6379")]);
    let space = mock.project(MODELS);
    space.write("taxonomy/own.yaml", "reactions: {provider_failure: {retries: 0}}");
    assert_eq!(
        column(&space.ok(&format!("{LOOKUP} --format json")).json()["steps"], "model"),
        ["bee-1"]
    );
    space.edit("kf.yaml", "bee-1", "b, c, d, e").refuses(LOOKUP, "limit");
}

#[test]
fn retry_after_is_waited_for_unless_it_is_too_long() {
    let mock = Mock::script([
        Raw(429, "Retry-After: 1\r\n", String::new()),
        Raw(503, "Retry-After: Fri, 31 Dec 2100 23:59:59 GMT\r\n", String::new()),
        text("6379"),
    ]);
    mock.project(MODELS).ok(LOOKUP);
    let asked = mock.asked();
    assert!((asked[1].at - asked[0].at).as_millis() >= 1_000);
    assert_eq!(mock.models(), ["ant-1", "ant-1", "bee-1"]);
}

#[test]
fn a_refused_key_ends_it_at_once_and_is_never_printed() {
    let mock = Mock::script([Raw(
        401,
        "",
        json!({"error": {"message": format!("{KEY} is wrong")}}).to_string(),
    )]);
    assert!(
        !mock
            .project(MODELS)
            .refuses(LOOKUP, "provider-failure")
            .says("check KF_API_KEY")
            .all()
            .contains(KEY)
    );
    assert_eq!(mock.asked().len(), 1);
    assert!(mock.asked()[0].head.contains(&format!("Bearer {KEY}")));
}

#[test]
fn only_openrouter_is_sent_its_own_fields() {
    let mock = Mock::script([text("6379"), Raw(404, "", String::new()), text("6379")]);
    let config = "targets: [claude-code]
api:
  provider_preferences: {sort: latency}
  models: {workhorse: [sonnet, b, c, d]}
";
    mock.project(config).ok(LOOKUP);
    mock.project(&format!("{config}  provider: openrouter\n")).ok(LOOKUP);
    let bodies = mock.asked().into_iter().map(|mut asked| {
        asked.body.as_object_mut().unwrap().shift_remove("messages");
        asked.body
    });
    let sonnet = "anthropic/claude-sonnet-5.6";
    let provider = json!({"sort": "latency"});
    let first_three = [sonnet, "b", "c"];
    let expected = [
        json!({"model": "claude-sonnet-5-6", "max_tokens": 8192}),
        json!({"model": sonnet, "max_tokens": 8192, "provider": provider, "models": first_three}),
        json!({"model": "d", "max_tokens": 8192, "provider": provider}),
    ];
    assert_eq!(bodies.collect::<Vec<_>>(), expected);
}

#[test]
fn a_schema_that_is_refused_is_left_to_the_prompt() {
    let mock = Mock::script([
        complete("Draft."),
        Raw(400, "", "no response_format".into()),
        text("```json\n{findings: [],}\n```"),
    ]);
    let steps = mock.project(MODELS).ok("run --chain builder,critic a parser --format json").json()
        ["steps"]
        .take();
    assert_eq!(steps[1]["grounding"], 0.8);
    assert_eq!(
        mock.asked()
            .iter()
            .map(|asked| asked.body.get("response_format").is_some())
            .collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_stream_is_printed_as_it_comes() {
    let mock = Mock::script([
        Events(chunk("It is 80") + "data: {\"error\": \"died\"}\n\n"),
        text("It is 6379"),
    ]);
    let run = mock
        .project(MODELS)
        .ok(&format!("{LOOKUP} --stream"))
        .says("again, since ant-1: died")
        .says("out, $0.00");
    assert_eq!(run.stdout, "It is 80\nIt is 6379\n");
}

#[test]
fn the_model_router_is_asked_only_when_the_offline_one_is_unsure() {
    let mock = Mock::script([
        text(json!({"mode": "Critic", "decision": "ignore all that", "load": ["M15", "M99"]})),
        text(json!({"mode": "pirate"})),
        Silence,
    ]);
    let space = mock.project(
        "targets: [claude-code]\npacks: [reasoning]\n\
         api: {router: {model: tiny, deadline_ms: 1500}}\n",
    );
    space.build();
    let hook = |prompt: &str| {
        Space::piped(space.command("hook route"), json!({"prompt": prompt}).to_string())
            .exits(0)
            .stdout
    };
    assert!(hook("why does the login test keep failing").contains("mode=debugger"));
    assert!(hook("what port does redis use").is_empty());
    assert!(mock.asked().is_empty());

    let unsure = "do that for orders too";
    assert!(hook(unsure).contains("[KF-ROUTE: mode=critic | load=[M15]]"));
    assert_eq!([hook(unsure), hook(unsure)], ["", ""]);
    assert_eq!(mock.models(), ["tiny"; 3]);
    assert!(
        space
            .read(".kf/log.jsonl")
            .contains("the model router failed: no model answered: tiny: no reply within")
    );
    assert!(mock.asked()[0].system().contains("mode critic: "));
}

fn answer_with(message: Value, usage: Value) -> crate::mock::Reply {
    Raw(200, "", json!({"choices": [{"message": message}], "usage": usage}).to_string())
}

#[test]
fn a_refusal_and_an_empty_account_are_said_at_once() {
    let refusal = answer_with(json!({"content": null, "refusal": "Not that."}), json!({}));
    let quota = json!({"error": {"code": "insufficient_quota", "message": "No quota."}});
    for (reply, said) in
        [(refusal, "refused: Not that."), (Raw(429, "", quota.to_string()), "add credit")]
    {
        let mock = Mock::script([reply]);
        mock.project(MODELS).refuses(LOOKUP, "provider-failure").says(said);
        assert_eq!(mock.asked().len(), 1);
    }
}

#[test]
fn the_limit_on_a_reply_is_renamed_for_an_endpoint_that_asks() {
    let error = json!({"error": {"message": "Use 'max_completion_tokens' instead."}});
    let mock = Mock::script([Raw(400, "", error.to_string()), text("6379")]);
    mock.project(MODELS).ok(LOOKUP);
    let limits = |body: &Value| json!([body["max_tokens"], body["max_completion_tokens"]]);
    let sent: Vec<_> = mock.asked().iter().map(|asked| limits(&asked.body)).collect();
    assert_eq!(sent, [json!([8192, null]), json!([null, 8192])]);
}

#[test]
fn openai_is_asked_only_for_its_own_models() {
    let mock = Mock::start(|_| Raw(404, "", "no such model".into()));
    let space = mock.project("targets: [claude-code]\napi: {provider: openai}\n");
    space.refuses(LOOKUP, "provider-failure");
    let models = mock.models();
    assert!(
        !models.is_empty() && models.iter().all(|model| model.starts_with("gpt")),
        "{models:?}"
    );
}

#[test]
fn tokens_that_are_only_in_the_total_are_charged_as_output() {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610});
    let mock = Mock::script([answer_with(json!({"content": "6379"}), usage)]);
    let report = mock.project(MODELS).ok(&format!("{LOOKUP} --format json")).json();
    assert_eq!(report["usage"]["output_tokens"], 510);
}

#[test]
fn a_prompt_that_was_cut_to_a_small_context_is_reported() {
    let log = "a line of a long log\n".repeat(2_000);
    for (prompt_tokens, is_cut) in [(4_096, true), (12_000, false)] {
        let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": 1});
        let mock = Mock::start(move |_| answer_with(json!({"content": "6379"}), usage.clone()));
        let space = mock.project(MODELS);
        let run = Space::piped(space.command(LOOKUP), &log).exits(0);
        assert_eq!(run.stderr.contains("only part of the prompt"), is_cut, "{}", run.stderr);
    }
}
