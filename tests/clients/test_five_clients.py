"""One project, built for all five clients at once, and run in each."""

import json
import sys

import pytest
from conftest import HERE, sent, turns

CLIENTS = ["claude-code", "codex", "gemini", "opencode", "copilot"]
DIRECTIVE = "[KF-ROUTE: mode=debugger"
FLAGS = {"gemini": ["--yolo"], "copilot": ["--allow-all-tools"]}
SUBAGENT = {
    "claude-code": [
        ("Agent", {"description": "d", "prompt": "p", "subagent_type": "rev", "run_in_background": False})
    ],
    "codex": [
        ("multi_agent_v1.spawn_agent", {"agent_type": "rev", "message": "go"}),
        *[("exec_command", {"cmd": "sleep 3"})] * 2,
    ],
    "gemini": [
        ("invoke_agent", {"agent_name": "rev", "prompt": "go"}),
        ("complete_task", {"result": "done"}),
    ],
    "opencode": [("task", {"subagent_type": "rev", "description": "d", "prompt": "go"})],
    "copilot": [
        ("task", {"agent_type": "rev", "name": "n", "description": "d", "prompt": "go", "mode": "sync"})
    ],
}
PING = {
    "claude-code": "mcp__srv__ping",
    "codex": "mcp__srv.ping",
    "gemini": "mcp_srv_ping",
    "opencode": "srv_ping",
    "copilot": "srv-ping",
}
SHELL = {
    "claude-code": ("Bash", {"command": "touch denied"}),
    "codex": ("exec_command", {"cmd": "touch denied"}),
    "gemini": ("run_shell_command", {"command": "touch denied"}),
    "opencode": ("bash", {"command": "touch denied", "description": "d"}),
}
ENTER_BUILDER = {
    "codex": ("$kf-builder a parser", []),
    "gemini": ("hello", [("activate_skill", {"name": "kf-builder"})]),
    "copilot": ("hello", [("skill", {"skill": "kf-builder"})]),
}


@pytest.fixture
def built(project):
    server = {"command": sys.executable, "args": [str(HERE / "mcp_server.py")], "env": {"GREETING": "PONG"}}
    config = {
        "targets": CLIENTS,
        "packs": ["reasoning"],
        "mcp": {"srv": server},
        "hooks": {"SessionStart": [{"command": 'echo ran >> "$CLAUDE_PROJECT_DIR/hook.log"'}]},
        "permissions": {"deny": ["Bash(touch denied *)"]},
        "lints": {"lost-guard": "warn"},
    }
    project.build(
        {
            "kf.yaml": json.dumps(config),
            "modules/style.md": "ALWAYS_ON",
            "modules/rules/always.md": "ALWAYS_RULE",
            "modules/rules/typed.md": "---\npaths: [src/**]\n---\nPATH_RULE",
            "modules/commands/sync.md": "---\ndescription: Syncs.\n---\nCOMMAND_BODY $ARGUMENTS",
            "modules/agents/rev.md": "---\ndescription: Reviews.\nmodel: haiku\ncolor: red\ntools: Read, Grep\n---\nAGENT_BODY",
            ".claude/rules/mine.md": "HAND_WRITTEN_RULE",
        }
    )
    # Headless, Codex cancels a server's tool unless the user has approved it.
    config_toml = project.root / ".codex/config.toml"
    config_toml.write_text(
        config_toml.read_text() + '\n[mcp_servers.srv.tools.ping]\napproval_mode = "approve"\n'
    )
    return project


def run(project, client, prompt, calls=()):
    """The text of each request that the model got."""
    if client == "claude-code":
        replies = [{"tool": name, "input": arguments} for name, arguments in calls]
        return turns(
            project.claude(prompt, "--allowedTools=Bash", "--allowedTools=mcp__srv__ping", replies=replies)
        )
    options = [word for name, arguments in calls for word in ("--tool-call", name, json.dumps(arguments))]
    return sent(project.client(client, prompt, *FLAGS.get(client, []), *options))


@pytest.mark.parametrize("client", CLIENTS)
def test_everything_arrives_once_and_as_kfc_context_says(built, client):
    [context] = json.loads(built.kfc("context", "--target", client, "--format", "json"))["clients"]
    first, *_, last = run(built, client, "why does the login test keep failing", [(PING[client], {})])
    for text in ["ALWAYS_ON", "ALWAYS_RULE", "Deterministic first", DIRECTIVE]:
        assert first.count(text) == 1, text
    assert "PATH_RULE" not in first and "PONG" in last
    log = built.root / "hook.log"
    assert (log.read_text() if log.exists() else "") == ("" if client == "opencode" else "ran\n")

    always = "".join((built.root / item["path"]).read_text() for item in context["always"])
    for text in ["ALWAYS_ON", "ALWAYS_RULE", "HAND_WRITTEN_RULE", "PATH_RULE"]:
        assert first.count(text) == always.count(text), text
    listed = [item["name"] for item in context["listed"]]
    assert "kf-debugger" in listed and all(name in first for name in listed)
    assert first.count("Finds a root cause by testing hypotheses") == (0 if client == "codex" else 1)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_subagent_runs(built, client):
    assert any("AGENT_BODY" in request for request in run(built, client, "hello", SUBAGENT[client]))


@pytest.mark.parametrize("client", ["gemini", "opencode", "copilot"])
def test_the_subagent_keeps_its_tool_restriction(built, client):
    requests = run(built, client, "hello", SUBAGENT[client])
    own = next(request for request in requests if "AGENT_BODY" in request).splitlines()
    forbidden = {"bash", "edit", "run_shell_command", "write_file", PING[client]}
    assert forbidden & set(requests[0].splitlines()) and not forbidden & set(own)


@pytest.mark.parametrize("client", SHELL)
def test_a_denied_command_does_not_run(built, client):
    tool, arguments = SHELL[client]
    allowed = {key: value.replace("denied", "allowed") for key, value in arguments.items()}
    run(built, client, "hello", [(tool, allowed), (tool, arguments)])
    assert (built.root / "allowed").exists() and not (built.root / "denied").exists()


@pytest.mark.parametrize("client", ENTER_BUILDER)
def test_the_stop_gate_blocks_once(built, client):
    prompt, calls = ENTER_BUILDER[client]
    requests = run(built, client, prompt, calls)
    assert len(requests) == len(calls) + 2
    assert "Missing: assumptions" in requests[-1]


@pytest.mark.parametrize("client", CLIENTS[1:])
def test_a_new_session_is_pointed_to_the_last_ones_notes(built, client):
    built.write({".kf/state/earlier/summary.md": "Notes."})
    assert run(built, client, "hello")[0].count(".kf/state/earlier/summary.md") == 1
