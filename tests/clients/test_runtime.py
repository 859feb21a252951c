"""kfc's hooks and server, run by the real clients."""

import json
import sys
from pathlib import Path

import pytest
from client_table import CLAUDE_CODE, CLIENTS, CODEX, COPILOT, FAMILIES, KILO, OLD, OPENCODE, PI, QWEN
from conftest import COMPACTION, Project, sent, turns

INTENT = "Add CSV export to the reports page, and never touch the billing tables."
DIRECTIVE = "[KF-ROUTE: mode=debugger"

# Logs each event, and answers it in Claude Code's way.
PORTABLE_HOOK = f"""#!{sys.executable} -S
import json, os, sys

call = json.load(sys.stdin)
event = call["hook_event_name"]
with open(os.environ["CLAUDE_PROJECT_DIR"] + "/events", "a") as log:
    print(event, file=log)
if event == "SessionStart":
    print("FROM_" + call["source"])
elif event == "PostToolUse":
    context = {{"hookEventName": event, "additionalContext": "AFTER_" + call["tool_name"]}}
    print(json.dumps({{"hookSpecificOutput": context}}))
elif event == "Stop" and not call["stop_hook_active"]:
    print("KEEP_GOING", file=sys.stderr)
    sys.exit(2)
"""


@pytest.fixture
def built(project):
    project.build({"kf.yaml": "targets: [claude-code]\npacks: [reasoning]", "a.txt": "a"})
    return project


def test_the_directive_reaches_the_model_and_a_reckoning_adds_nothing(built):
    assert turns(built.claude("why does the login test keep failing"))[0].count(DIRECTIVE) == 1
    assert "hook additional context" not in turns(built.claude("what port does redis use"))[0]


def test_the_prompt_goes_through_without_kfc(built):
    [turn] = turns(built.claude("why does the login test keep failing", path="/usr/bin:/bin"))
    assert "login test" in turn and DIRECTIVE not in turn


@pytest.mark.parametrize("entry", ["command", "skill"])
def test_an_incomplete_builder_answer_is_blocked_then_let_go(built, entry):
    skill = [{"tool": "Skill", "input": {"skill": "kf-builder"}}] if entry == "skill" else []
    report = built.claude(
        "hello" if skill else "/kf-builder a parser", replies=[*skill, "Done.", "Still done."]
    )
    assert len(turns(report)) == len(skill) + 2
    assert "Missing: assumptions, acceptance criteria" in turns(report)[-1]
    assert json.loads(report["stdout"].splitlines()[-1])["result"] == "Still done."


def test_the_intent_survives_manual_compaction(built):
    report = built.claude(INTENT, "--then", "/compact", "go on")
    [summary_request] = [text for text in sent(report) if COMPACTION in text]
    assert "Copy this anchor" in summary_request
    assert "MOCK-SUMMARY" in turns(report)[-1]
    assert f"first request:\n{INTENT}" in turns(report)[-1]
    assert "billing" in built.kfc("wiki", "search", "billing", "--transcripts")


def test_the_intent_survives_automatic_compaction(built):
    read = {"tool": "Read", "input": {"file_path": "${PROJECT}/a.txt"}}
    report = built.claude(INTENT, replies=[read, read | {"input_tokens": 990_000}])
    assert "MOCK-SUMMARY" in turns(report)[-1]
    assert f"first request:\n{INTENT}" in turns(report)[-1]


def test_the_nudge_appears_within_twelve_edits(built):
    writes = [
        {"tool": "Write", "input": {"file_path": f"${{PROJECT}}/{n}.txt", "content": "x"}} for n in range(12)
    ]
    nudges = [
        turn.count("[KF-CHECKPOINT]")
        for turn in turns(built.claude("hello", "--allowedTools=Write", replies=writes))
    ]
    assert nudges == [0] * 10 + [1] * 3


def changeable(project, client, *names):
    """Paths that `client.change` can be called on: a patch needs a file, and a write needs none."""
    for name in names:
        (project.root / name).parent.mkdir(exist_ok=True)
        if not client.write:
            project.write({name: f"{OLD}\n"})
    return [project.root / name if client.write else Path(name) for name in names]


@pytest.mark.parametrize("client", [it for it in FAMILIES if it.has_runtime and it != CLAUDE_CODE], ids=str)
def test_the_nudge_and_the_server_reach_every_family_of_models(project, client):
    config = {"targets": [client.target], "packs": ["reasoning", "verify"], "runtime": {"nudge_after": 2}}
    project.build({"kf.yaml": json.dumps(config)})
    calls = [client.change(path) for path in changeable(project, client, "a.txt", "b.txt", "c.txt")]
    requests = client.run(project, [*calls, client.mcp("kf", "route", {"prompt": "run the linters"})])
    assert [request.count("[KF-CHECKPOINT]") for request in requests] == [0, 0, 1, 1, 1]
    assert "speaks" not in requests[-2] and "speaks" in requests[-1]


@pytest.mark.parametrize("client", [KILO, PI, QWEN], ids=str)
def test_the_server_reaches_the_clients_that_lack_the_other_hooks(project, client):
    project.build({"kf.yaml": json.dumps({"targets": [client.target], "runtime": {"mcp": True}})})
    *_, before, after = client.run(project, [client.mcp("kf", "route", {"prompt": "run the linters"})])
    assert "speaks" not in before and "speaks" in after


def compacted(project, client):
    """The requests of a conversation whose first reply fills the context window."""
    project.build({"kf.yaml": f"targets: [{client.target}]\npacks: [reasoning]"})
    return client.run(project, [client.shell("true")], "--input-tokens=990000", prompt=INTENT)


@pytest.mark.parametrize("client", [CODEX, OPENCODE], ids=str)
def test_the_intent_survives_compaction_in_other_clients(project, client):
    # OpenCode compacts only for a model whose window it knows.
    window = {"claude-sonnet-4.5": {"limit": {"context": 200_000, "output": 8000}}}
    project.write({"opencode.json": json.dumps({"provider": {"mock": {"models": window}}})})
    first, *_, last = compacted(project, client)
    assert "first request:" not in first and "first request:" in last
    assert INTENT in last.partition("first request:")[2]


def test_the_intent_is_saved_when_copilot_compacts(project):
    compacted(project, COPILOT)
    [summary] = project.root.glob(".kf/state/*/summary.md")
    assert INTENT in summary.read_text()


@pytest.mark.parametrize("client", CLIENTS, ids=str)
def test_a_path_rule_arrives_once_when_a_matching_file_is_touched(project, client):
    project.build(
        {
            "kf.yaml": json.dumps({"targets": [client.target], "runtime": {"path_rules": True}}),
            "modules/rules/typed.md": "---\ndescription: Types.\npaths: [src/**]\n---\nPATH_RULE",
        }
    )
    names = ["docs/a.txt", "src/a.txt", "src/b.txt"]
    project.write(dict.fromkeys(names, f"{OLD}\n"))
    calls = [client.read(project.root / name) if client.read else client.patch(Path(name)) for name in names]
    assert [request.count("PATH_RULE") for request in client.run(project, calls)] == [0, 0, 1, 1]


@pytest.mark.parametrize("client", CLIENTS, ids=str)
def test_a_portable_hook_runs_once_adds_context_and_blocks_a_stop(tmp_path, client):
    """Claude Code is a target too, since some clients also run the hooks in its settings."""
    project = Project(tmp_path / "my project")
    events = ["SessionStart", "PreToolUse", "PostToolUse", *(["Stop"] if client.blocks_stop else [])]
    hook = {"command": "$CLAUDE_PROJECT_DIR/hook", "portable": True}
    config = {
        "targets": sorted({"claude-code", client.target}),
        "hooks": {event: [{"hooks": [hook]}] for event in events},
    }
    project.build({"kf.yaml": json.dumps(config), "hook": PORTABLE_HOOK})
    first, second, *later = client.run(project, [client.shell("true")])
    assert first.count("FROM_startup") == 1 and second.count("AFTER_Bash") == 1
    assert ["KEEP_GOING" in request for request in later] == ([True] if client.blocks_stop else [])
    assert (project.root / "events").read_text().split() == events + ["Stop"] * len(later)
