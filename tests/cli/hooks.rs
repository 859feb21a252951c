//! `kfc hook`, with payloads as the clients send them.

use serde_json::{Value, json};

use crate::space::Space;

const INCOMPLETE: &str = "I have built it.";
const COMPLETE: &str = "**Assumptions**: none. Acceptance criteria: met. \
                        Out-of-scope: all else. Verification: tests pass.";

/// A build's output without its kf.yaml, since hooks must work where there are no sources.
fn installed(config: &str) -> Space {
    let space = Space::with(&format!("packs: [reasoning]\n{config}"));
    space.ok("build");
    space.copy(|path| path != "kf.yaml")
}

fn claude() -> Space {
    installed("targets: [claude-code]")
}

/// Runs a hook, in the conversation `one` unless the payload names another, and returns its stdout.
#[track_caller]
fn hook(space: &Space, name: &str, mut payload: Value) -> String {
    payload.as_object_mut().unwrap().entry("session_id").or_insert("one".into());
    let run = Space::piped(space.command(&format!("hook {name}")), payload.to_string()).exits(0);
    assert_eq!(run.stderr, "");
    run.stdout
}

#[track_caller]
fn parsed(printed: &str) -> Value {
    serde_json::from_str(printed).unwrap()
}

/// The text that a reply adds to the model's context.
#[track_caller]
fn context(printed: &str) -> String {
    parsed(printed)["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
}

fn say(space: &Space, prompt: &str) -> String {
    hook(space, "route", json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))
}

/// The model tries to stop for the first time in a turn.
fn stop(space: &Space, answer: &str) -> String {
    let payload = json!({
        "last_assistant_message": answer,
        "stop_hook_active": false,
        "background_tasks": [],
    });
    hook(space, "stop", payload)
}

fn stop_after_block(space: &Space, answer: &str) -> String {
    hook(space, "stop", json!({"last_assistant_message": answer, "stop_hook_active": true}))
}

fn edit(space: &Space) -> String {
    let payload = json!({"tool_name": "Edit", "tool_input": {"file_path": space.path("src/a.rs")}});
    hook(space, "edit-nudge", payload)
}

fn run_in_shell(space: &Space, command: &str) {
    hook(space, "edit-nudge", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
}

fn start_session(space: &Space, source: &str, session: &str) -> String {
    hook(space, "session-start", json!({"source": source, "session_id": session}))
}

#[test]
fn the_router_hints_at_a_mode_and_is_otherwise_silent() {
    let space = claude();
    insta::assert_snapshot!(say(
        &space,
        "The order events stopped arriving after the deploy, and I can't see why"
    ));

    for prompt in [
        "what port does redis use",
        "thanks",
        "",
        "/review why is this failing",
        "<task-notification>why is this failing with an error",
    ] {
        assert_eq!(say(&space, prompt), "", "{prompt}");
    }

    // A path is not a slash command.
    let reply = say(&space, "/etc/hosts keeps getting overwritten and I can't work out why");
    assert!(context(&reply).contains("mode=debugger"));
}

#[test]
fn the_gate_holds_only_a_mode_that_was_entered_and_only_until_it_passes() {
    let space = claude();

    // A hint does not enter the mode.
    assert!(say(&space, "the export crashes with a KeyError").contains("mode=debugger"));
    assert_eq!(stop(&space, INCOMPLETE), "");

    // A command does, but only in its own conversation.
    say(&space, "/kf-builder a parser");
    let blocked = parsed(&stop(&space, "Assumptions: none."));
    assert_eq!(blocked["decision"], "block");
    let reason = blocked["reason"].as_str().unwrap();
    assert!(reason.starts_with("Missing: acceptance criteria, out of scope, verification\n"));
    let elsewhere = json!({"session_id": "other", "last_assistant_message": INCOMPLETE});
    assert_eq!(hook(&space, "stop", elsewhere), "");

    // After one failed retry the gate gives up for good.
    assert_eq!(stop_after_block(&space, INCOMPLETE), "");
    assert_eq!(stop(&space, INCOMPLETE), "");

    // A skill enters the mode too. A pause is not the final answer.
    let skill = json!({"tool_name": "Skill", "tool_input": {"skill": "plugin:kf-builder"}});
    hook(&space, "enter-mode", skill);
    let pause = json!({"last_assistant_message": INCOMPLETE, "background_tasks": [{}]});
    assert_eq!(hook(&space, "stop", pause), "");
    assert!(stop(&space, INCOMPLETE).contains("Missing"));
    assert_eq!(stop(&space, COMPLETE), "");
    assert_eq!(stop(&space, INCOMPLETE), "");

    // A subagent's mode does not bind the conversation.
    let in_subagent =
        json!({"agent_id": "sub", "tool_name": "Skill", "tool_input": {"skill": "kf-builder"}});
    hook(&space, "enter-mode", in_subagent);
    assert_eq!(stop(&space, INCOMPLETE), "");

    let stats = space.ok("stats --format json").json();
    assert_eq!(stats["stops"], json!({"passed": 1, "blocked": 2, "loops": 1}));
}

#[test]
fn the_anchor_survives_word_for_word() {
    let space = claude();
    let intent =
        "/kf-builder Add \"CSV\" export to the reports page. Never touch the billing tables.";
    for prompt in [
        intent,
        "yes",
        "Do not add dependencies. Is it nearly done?",
        "make the header bold",
        "and the footer too",
        "and the title as well",
    ] {
        say(&space, prompt);
    }
    edit(&space);

    let transcript = space.outside("t.jsonl");
    std::fs::write(&transcript, "{\"message\":{\"content\":\"x\"}}\n".repeat(200_000)).unwrap();
    assert!(hook(&space, "precompact", json!({"transcript_path": transcript})).contains(intent));
    let backup = space.read(".kf/transcripts/one.jsonl");
    assert!((4_000_000..=4 << 20).contains(&backup.len()));

    assert_eq!(hook(&space, "postcompact", json!({"compact_summary": "THEIRS"})), "");
    assert!(space.read(".kf/state/one/summary.md").contains("THEIRS"));

    let compact = context(&start_session(&space, "compact", "one"));
    insta::assert_snapshot!(compact.replace(std::path::MAIN_SEPARATOR, "/"));
    let resume = context(&start_session(&space, "resume", "one"));
    assert!(resume.contains(intent) && resume.contains("src/a.rs") && resume.len() > compact.len());

    // Another conversation is only pointed to the notes.
    let other = start_session(&space, "startup", "two");
    assert!(other.contains("summary.md") && !other.contains("CSV"));
    assert_eq!(start_session(&space, "clear", "three"), "");
}

#[test]
fn the_anchor_fits_the_clients_limit_however_much_was_said() {
    let space = claude();
    let padding = "x".repeat(220);
    let pasted = "😀".repeat(9_000);
    for round in 0..14 {
        say(&space, &format!("Never do thing {round} {padding}.\nstart {pasted} end"));
    }
    assert!(context(&start_session(&space, "resume", "one")).contains("[/KF-ANCHOR]"));
}

#[test]
fn the_nudge_comes_after_so_many_edits_and_a_commit_counts() {
    let space = installed("targets: [claude-code]\nruntime: {nudge_after: 3}");
    let nudges = |edits: usize| (0..edits).map(|_| !edit(&space).is_empty()).collect::<Vec<_>>();
    assert_eq!(nudges(5), [false, false, true, false, false]);

    run_in_shell(&space, "git add -A && git -C . commit -m x");
    assert_eq!(nudges(2), [false, false]);

    // This commit is made behind the hooks' back.
    space.commit();
    run_in_shell(&space, "git log --grep commit");
    assert_eq!(nudges(3), [false, false, true]);
}

#[test]
fn hooks_that_run_at_once_lose_no_count_and_old_state_is_pruned() {
    let space = claude();
    // That is 30 edits, and a nudge comes after every 10.
    let nudges_in_six_edits = || (0..6).filter(|_| !edit(&space).is_empty()).count();
    let nudges: usize = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..5).map(|_| scope.spawn(nudges_in_six_edits)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(nudges, 3);

    for session in 0..55 {
        let payload = json!({"session_id": format!("../../{session}"), "prompt": "/kf-critic"});
        hook(&space, "route", payload);
    }
    assert_eq!(std::fs::read_dir(space.path(".kf/state")).unwrap().count(), 50);
}

#[test]
fn bad_arguments_and_payloads_let_the_prompt_through() {
    let space = claude();
    for args in [
        "hook",
        "hook nope",
        "hook route --nope",
        "hook route --client nope",
        "-C nowhere hook route",
        "hook route --index nowhere",
    ] {
        assert_eq!(Space::piped(space.command(args), "{}").exits(0).stdout, "", "{args}");
    }

    let payloads: [&[u8]; 4] =
        [b"", b"[1]", b"\xff\0", br#"{"prompt": 7, "tool_input": [], "transcript_path": "/"}"#];
    for name in
        ["route", "enter-mode", "stop", "precompact", "postcompact", "edit-nudge", "session-start"]
    {
        for payload in payloads {
            let run = Space::piped(space.command(&format!("hook {name}")), payload);
            assert_eq!(run.exits(0).stdout, "", "{name}");
        }
    }
    assert!(space.ok("stats").says("the payload is not usable").stdout.contains("P95"));
}

#[test]
fn damaged_or_unwritable_local_files_do_not_cost_the_hint() {
    let space = claude();
    let prompt = "why does the login test keep failing";
    let expected = say(&space, prompt);

    let weights = std::fs::read_dir(space.path(".kf/routers")).unwrap().next().unwrap().unwrap();
    std::fs::write(weights.path(), "torn").unwrap();
    space.write(".kf/state/one/state.json", "{\"anchor\": 3");
    assert_eq!(say(&space, prompt), expected);

    // Not even root can write under a file.
    space.remove(".kf").write(".kf", "");
    assert_eq!(say(&space, prompt), expected);

    assert_eq!(say(&Space::empty(), prompt), "");
}

#[cfg(unix)]
#[test]
fn the_registered_command_succeeds_where_kfc_is_not_installed() {
    let settings = claude().json(".claude/settings.json");
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    assert!(shell.args(["-c", command]).env("PATH", "").output().unwrap().status.success());
}

#[test]
fn each_client_is_answered_in_its_own_dialect() {
    let space = installed("targets: [claude-code, codex, gemini, opencode, copilot]");
    let prompt = "why does the login test keep failing";
    let route = |client: &str, prompt: &str| {
        hook(&space, &format!("route --client {client}"), json!({ "prompt": prompt }))
    };

    assert!(context(&route("codex", prompt)).contains(".agents/skills/kf-debugger/SKILL.md"));
    let gemini = parsed(&route("gemini", &format!("<hook_context>x</hook_context>\n\n{prompt}")));
    assert_eq!(gemini["hookSpecificOutput"]["hookEventName"], "BeforeAgent");
    assert!(parsed(&route("copilot", prompt))["additionalContext"].is_string());
    assert!(route("opencode", prompt).starts_with("[KF-ROUTE: mode=debugger"));

    // Copilot also runs Claude Code's hooks, which must then stay silent.
    let mut under_copilot = space.command("hook route");
    under_copilot.env("COPILOT_CLI", "1");
    let payload = json!({"prompt": prompt, "timestamp": "t"}).to_string();
    assert_eq!(Space::piped(under_copilot, payload).stdout, "");
}

#[test]
fn prompts_are_logged_only_on_request_and_stay_text_on_the_page() {
    let space = claude();
    let payload = json!({"prompt": "why is zebra failing"}).to_string();
    Space::piped(space.command("hook route"), &payload);
    assert!(!space.read(".kf/log.jsonl").contains("zebra"));

    let mut opted_in = space.command("hook route");
    opted_in.env("KF_LOG_PROMPTS", "1");
    Space::piped(opted_in, &payload);
    assert!(space.read(".kf/log.jsonl").contains("zebra"));
    assert_eq!(space.ok("stats --format json").json()["routes"], json!({"kf-debugger": 2}));

    space.edit(".kf/log.jsonl", "kf-debugger", "<script>").ok("stats --html page.html");
    let page = space.read("page.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));

    // A full log is set aside.
    space.write(".kf/log.jsonl", "x".repeat(2 << 20));
    say(&space, "hello");
    assert!(space.read(".kf/log.jsonl").len() < 1_000);
}
