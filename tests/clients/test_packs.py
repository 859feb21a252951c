"""The workflow packs in the real clients."""

import json

import pytest
from conftest import sent, turns
from test_five_clients import CLIENTS, FLAGS

PACKS = {
    "context": [".forge/KICKOFF.md", "kf-forge-init", "kf-handoff"],
    "loop": ["kf-forge", "kf-prd-design", "kf-prd-import", "kf-spec-design", "kf-plan-design", "kf-run"],
    "contracts": ["kf-contracts", "kf-adoption-advisor", "kf-waves-controller", "kf-heal-loop"],
    "verify": ["kf-verify", "kfc verify"],
}
READ = {
    "codex": ("exec_command", {"cmd": "cat .forge/state.md"}),
    "gemini": ("run_shell_command", {"command": "cat .forge/state.md"}),
    "opencode": ("bash", {"command": "cat .forge/state.md", "description": "d"}),
    "copilot": ("bash", {"command": "cat .forge/state.md", "description": "d"}),
}


def build(project, packs, targets=("claude-code",)):
    project.build({"kf.yaml": json.dumps({"targets": list(targets), "packs": list(packs)})})


@pytest.mark.parametrize("packs", [*([pack] for pack in PACKS), [*PACKS, "reasoning"]], ids="+".join)
def test_a_pack_loads_in_claude_code(project, packs):
    build(project, packs)
    [turn] = turns(project.claude("hello"))
    assert [name for pack in packs for name in PACKS.get(pack, []) if name not in turn] == []


def test_claude_code_gets_real_results_from_the_server_and_the_hook(project):
    build(project, ["contracts", "verify"])
    project.write({"app.mjs": "eval(req.body.code)\n"})
    contract = {"file_path": "${PROJECT}/docs/contracts/pay.yml", "content": "rules: [{id: PAY-1}]"}
    replies = [
        {"tool": "mcp__kf__verify", "input": {}},
        {"tool": "Write", "input": contract},
        {"tool": "mcp__kf__query_graph", "input": {"sql": "SELECT id FROM nodes WHERE name = 'PAY-1'"}},
    ]
    last = turns(project.claude("hello", "--allowedTools=mcp__kf", "--allowedTools=Write", replies=replies))[
        -1
    ]
    assert "app.mjs:1:1 [contracts SEC-JS-002]" in last
    assert "docs/contracts/pay.yml has no test" in last
    assert "rule:PAY-1" in last


@pytest.mark.parametrize(
    ("client", "tool"), [("gemini", "mcp_kf_route"), ("opencode", "kf_route"), ("copilot", "kf-route")]
)
def test_other_clients_accept_the_server(project, client, tool):
    build(project, ["verify"], [client])
    call = ["--tool-call", tool, json.dumps({"prompt": "run the linters"})]
    assert "speaks" in sent(project.client(client, "hello", *FLAGS.get(client, []), *call))[-1]


@pytest.mark.parametrize("client", READ)
def test_what_claude_code_records_reaches_another_client_without_kfc(project, client):
    build(project, ["context"], CLIENTS)
    note = {"tool": "Bash", "input": {"command": "echo 'Next: rotate the TOKENS' >> .forge/state.md"}}
    project.claude("hello", "--allowedTools=Bash", replies=[note], path="/usr/bin:/bin")
    name, arguments = READ[client]
    requests = sent(
        project.client(client, "go on", *FLAGS.get(client, []), "--tool-call", name, json.dumps(arguments))
    )
    assert any(".forge/state.md" in text and "rotate the TOKENS" not in text for text in requests)
    assert "rotate the TOKENS" in requests[-1]
