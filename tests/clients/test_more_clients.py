"""What Cline, Kilo, Pi and Qwen Code load, and where each differs from the others."""

import json
import subprocess
import sys

import pytest
from client_table import CLINE, KILO, NEW, OLD, PI, QWEN
from conftest import HERE, KFC, PATH, sent

CLIENTS = [CLINE, KILO, PI, QWEN]
SERVER = {
    "command": sys.executable,
    "args": [f"{HERE}/mcp_server.py"],
    "env": {"GREETING": "FROM_SERVER", "LANG": "${LANG}"},
}
MODULES = {
    "modules/style.md": "INSTRUCTIONS",
    "modules/rules/typed.md": "---\npaths: ['*.py']\n---\n# Types\n\nPython.\n\nPATH_RULE",
    "modules/ship-it/SKILL.md": "---\nname: ship-it\ndescription: Ships.\n---\nShip.",
    "modules/commands/greet.md": "---\ndescription: Greets.\n---\nCOMMAND $ARGUMENTS",
    "modules/agents/reader.md": "---\ndescription: Reads.\ntools: Read\nmodel: haiku\n---\nYou are the READER.",
    "modules/agents/thinker.md": "---\ndescription: Thinks.\ntools: []\n---\nYou are the THINKER.",
}


def build(project, client, files=MODULES, **config):
    config = {"targets": [client.target], "lints": {"lost-guard": "warn"}, **config}
    project.build({"kf.yaml": json.dumps(config), **files})


def run(project, client, calls, *options, prompt="hello"):
    for name, arguments in calls:
        options += ("--tool-call", name, json.dumps(arguments))
    return project.client(client.target, prompt, *client.options, *options)


def delegation(client, agent):
    task = {"description": "Work.", "prompt": "Work.", "subagent_type": agent}
    return {
        "cline": (f"subagent_{agent}", {"prompt": "Work."}),
        "kilo": ("task", task),
        "qwen": ("agent", task | {"run_in_background": False}),
    }[client.target]


def tools(request):
    return {tool["function"]["name"] for tool in request["body"].get("tools", [])}


@pytest.mark.parametrize("client", CLIENTS, ids=str)
def test_each_thing_arrives_once_beside_the_files_of_other_clients(project, client):
    targets = ["claude-code", "opencode", *(each.target for each in CLIENTS)]
    build(project, client, targets=targets, mcp={"db": SERVER}, permissions={"deny": ["Bash(touch no *)"]})
    project.write({"src/a.py": "pass\n"})
    calls = [client.read(project.root / "src/a.py"), client.mcp("db", "ping", {})]
    calls += [client.shell("touch no"), client.shell("touch yes")]
    command = ["--command=greet"] if client == KILO else []
    first, *_, last = client.run(project, calls, *command, prompt="Ada" if command else "/greet Ada")

    assert first.count("INSTRUCTIONS") == 1 and "ship-it" in first
    assert "COMMAND" in first and "Ada" in first and "COMMAND $ARGUMENTS" not in first
    assert "PATH_RULE" not in first and last.count("PATH_RULE") == (client == QWEN)
    assert "FROM_SERVER" in last
    # Kilo drops its whole file, with the rule, if a server there names a variable.
    assert (project.root / "yes").exists()
    assert (project.root / "no").exists() == (client in (CLINE, PI))


@pytest.mark.parametrize(
    ("client", "agent"), [(CLINE, "reader"), (KILO, "reader"), (QWEN, "reader"), (QWEN, "thinker")], ids=str
)
def test_an_agent_has_only_its_tools(project, client, agent):
    build(project, client)
    report = run(project, client, [delegation(client, agent)])
    parent, child, *_ = report["requests"]
    assert agent.upper() in sent(report)[1] and client.shell("")[0] in tools(parent)
    # Cline gives every agent the tool that loads a skill.
    assert tools(child) - {"skills"} == ({client.read("")[0]} if agent == "reader" else set())


@pytest.mark.parametrize("client", CLIENTS, ids=str)
def test_a_build_for_the_home_folder_loads_and_guards(project, tmp_path, client):
    config = {
        "targets": [client.target],
        "lints": {"lost-guard": "warn"},
        "runtime": {"guards": True},
        "permissions": {"deny": ["Bash(touch no *)"]},
        "mcp": {"db": SERVER},
    }
    project.write({"kf.yaml": json.dumps(config), **MODULES})
    home = tmp_path / "user"
    home.mkdir()
    env = {"HOME": str(home), "PATH": PATH}
    subprocess.run([KFC, "build", "--user"], cwd=project.root, env=env, check=True)
    calls = [client.mcp("db", "ping", {}), client.shell("env touch no"), client.shell("touch yes")]
    first, *_, last = sent(run(project, client, calls, "--home", home))
    assert first.count("INSTRUCTIONS") == 1 and "ship-it" in first and "FROM_SERVER" in last
    assert (project.root / "yes").exists() and not (project.root / "no").exists()


def test_qwen_denies_a_bare_name_in_every_folder(project):
    files = {".env": "TOP", "app/.env": "NESTED", "keys/a": "INSIDE", "app/other": "CONTROL"}
    build(project, QWEN, files, permissions={"deny": ["Read(.env)", "Read(keys)"]})
    first, *_, last = QWEN.run(project, [QWEN.read(project.root / name) for name in files])
    assert [text for text in files.values() if last.count(text) > first.count(text)] == ["CONTROL"]


def test_a_guard_sees_every_shape_in_which_cline_takes_arguments(project):
    deny = ["Bash(touch no *)", "Read(secret)"]
    files = {"secret": "HIDDEN", "open": "SHOWN"}
    build(project, CLINE, files, runtime={"guards": True}, permissions={"deny": deny})
    calls = []
    for word, name in ("no", "secret"), ("yes", "open"):
        path = str(project.root / name)
        calls += [
            ("run_commands", {"cmd": f"touch {word} {word}1"}),
            ("run_commands", {"commands": [{"command": "touch", "args": [word, f"{word}2"]}]}),
            ("run_commands", {"commands": ["true", f"touch {word} {word}3"]}),
            ("read_files", {"paths": [path]}),
            ("read_files", {"files": {"file_path": path}}),
        ]
    last = CLINE.run(project, calls)[-1]
    assert sorted(path.name for path in project.root.glob("*[123]")) == ["yes1", "yes2", "yes3"]
    assert "HIDDEN" not in last and last.count("SHOWN") == 2


@pytest.mark.parametrize("deny", [["Agent"], ["WebFetch"]], ids=["denied", "control"])
def test_a_rule_for_agent_covers_the_tool_that_cline_makes_of_each_agent(project, deny):
    build(project, CLINE, runtime={"guards": True}, permissions={"deny": deny})
    requests = CLINE.run(project, [delegation(CLINE, "reader")])
    assert any("READER" in request for request in requests) == (deny != ["Agent"])


def test_a_guard_that_is_too_slow_for_cline_blocks_the_tool(project):
    hook = {"command": "if grep -q 'touch slow'; then sleep 4; fi", "portable": True}
    build(project, CLINE, {}, hooks={"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]})
    CLINE.run(project, [CLINE.shell("touch slow"), CLINE.shell("touch quick")])
    assert (project.root / "quick").exists() and not (project.root / "slow").exists()


def test_a_guard_sees_the_file_and_every_edit_that_pi_means(project):
    hook = {"command": "if grep -q forbidden; then exit 2; fi", "portable": True}
    hooks = {"PreToolUse": [{"matcher": "Edit", "hooks": [hook]}]}
    files = {"secret": "HIDDEN", "open": "SHOWN", "a": f"{OLD}\nend\n", "b": f"{OLD}\nend\n"}
    build(project, PI, files, hooks=hooks, runtime={"guards": True}, permissions={"deny": ["Read(/secret)"]})

    def two_edits(path, text):
        edits = [{"oldText": OLD, "newText": NEW}, {"oldText": "end", "newText": text}]
        return "edit", {"path": path, "edits": edits}

    reads = [PI.read((project.root / name).as_uri()) for name in ("secret", "open")]
    last = PI.run(project, [*reads, two_edits("a", "forbidden"), two_edits("b", "fine")])[-1]
    assert "SHOWN" in last and "HIDDEN" not in last
    assert [NEW in (project.root / name).read_text() for name in "ab"] == [False, True]


@pytest.mark.parametrize("client", [CLINE, PI, QWEN], ids=str)
def test_a_portable_hook_is_given_the_prompt_and_can_refuse_it(project, client):
    script = '#!/bin/sh\ncase $(cat) in *\'"prompt":"deploy it\'*) exit 2;; *) echo FROM_HOOK;; esac\n'
    hook = {"command": '"$CLAUDE_PROJECT_DIR"/hook', "portable": True}
    build(project, client, {"hook": script}, hooks={"UserPromptSubmit": [{"hooks": [hook]}]})
    assert "FROM_HOOK" in client.run(project, prompt="test it")[0]
    assert not run(project, client, [], prompt="deploy it")["requests"]


def test_cline_loads_an_agent_plugin(project, tmp_path):
    home = tmp_path / "user"
    server = SERVER | {"command": "python3", "env": {"GREETING": "FROM_SERVER"}}
    config = {"name": "demo", "targets": ["agent-plugin"], "lints": {"lost-guard": "warn"}}
    project.write({"kf.yaml": json.dumps(config | {"mcp": {"db": server}}), **MODULES})
    project.kfc("build", "--output", home / ".agents/plugins/demo")
    report = run(project, CLINE, [("skills", {"skill": "instructions"})], "--home", home)
    first, last = sent(report)
    assert "ship-it" in first and "instructions.md" in last
    assert any(name.endswith("ping") or "_ping_" in name for name in tools(report["requests"][0]))
