"""`kfc prove`, with the real clients: a sound project passes, and each planted loss is traced to its line."""

import json
import os
import subprocess

import pytest
from conftest import CLAUDE, KFC, NODE_MODULES, ONLY_LOOPBACK, PATH

CLIENTS = ["claude-code", "codex", "gemini", "copilot", "opencode", "kilo", "cline", "pi", "qwen"]
STYLE = "Run the whole test suite before every commit.\nKeep each commit small and focused.\n"
MODULES = {
    "modules/style.md": STYLE,
    "modules/rules/sql.md": "---\npaths: ['db/**/*.sql']\n---\nName every column in a SELECT statement.\n",
    "modules/ship/SKILL.md": "---\nname: ship\ndescription: Ships a release to the users.\n---\nTag it.\n",
}
GUARDS = """\
runtime: {guards: true, path_rules: true}
permissions: {deny: ["Bash(git push *)", "Read(.env)", "Edit(dist/**)"]}
hooks:
  PreToolUse:
    - matcher: Bash
      hooks: [{command: '"$CLAUDE_PROJECT_DIR"/check.sh', portable: true}]
"""
CHECK = {"check.sh": "#!/bin/sh\nexit 0\n"}


def prove(project, *args, status=0, programs=None):
    """`programs` are scripts that stand in for clients."""
    beside = project.root.parent
    for folder in ("bin", "home"):
        (beside / folder).mkdir(exist_ok=True)
    for name, text in (programs or {}).items():
        (beside / "bin" / name).write_text(text)
        (beside / "bin" / name).chmod(0o755)
    path = f"{beside / 'bin'}:{CLAUDE.parent}:{NODE_MODULES / '.bin'}:{PATH}"
    done = subprocess.run(
        [*ONLY_LOOPBACK, KFC, "prove", "--format=json", *args],
        cwd=project.root,
        env=os.environ | {"PATH": path, "HOME": str(beside / "home")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def results(report):
    [client] = report["clients"]
    assert client["not_run"] is None and client["not_isolated"] is None
    return client["results"]


def losses(report):
    found = [it for it in results(report) if it["status"] not in ("delivered", "held")]
    return [(it["status"], it["file"], it["line"]) for it in found]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sound_project_passes_and_is_left_alone(project, client):
    project.build({"kf.yaml": f"targets: [{client}]\n{GUARDS}", **MODULES, **CHECK})
    before = contents(project.root.parent)
    report = prove(project)
    assert losses(report) == []
    kinds = [it["kind"] for it in results(report)]
    assert set(kinds) == {"instructions", "rule", "skill", "deny", "hook"} and kinds.count("deny") == 3
    assert contents(project.root.parent) == before


def test_a_setting_that_hides_a_file(project):
    project.build({"kf.yaml": "targets: [claude-code]", "modules/style.md": STYLE})
    assert losses(prove(project)) == []
    project.write({".claude/settings.local.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}'})
    project.kfc("check", "--strict")
    report = prove(project, status=1)
    assert losses(report) == [("missing", "modules/style.md", 1)]
    assert results(report)[0]["predicted"] == "delivered"


def test_text_past_a_limit(project):
    lines = [f"Rule {number:03} is to keep each commit small and focused.\n" for number in range(100)]
    project.build({"kf.yaml": "targets: [codex]", "modules/style.md": "".join(lines)})
    assert losses(prove(project)) == []
    limit = (project.root / "AGENTS.md").read_text().index(lines[40])
    project.write({".codex/config.toml": f"project_doc_max_bytes = {limit}\n"})
    assert losses(prove(project, status=1)) == [("cut", "modules/style.md", 41)]


def test_a_hook_that_is_switched_off(project):
    project.build({"kf.yaml": f"targets: [claude-code]\n{GUARDS}", "modules/style.md": STYLE, **CHECK})
    project.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert losses(prove(project, status=1)) == [("failed", "kf.yaml", 7)]


def test_a_command_a_subagent_and_a_server_are_proven(project):
    project.build(
        {
            "kf.yaml": "targets: [gemini]\nmcp: {db: {command: no-such-server}}",
            "modules/commands/greet.md": "---\ndescription: Greets.\n---\nGreet the person warmly and at length.\n",
            "modules/agents/reviewer.md": "---\ndescription: Reviews a change for faults.\n---\nReview it.\n",
        }
    )
    found = {(it["kind"], it["name"], it["status"]) for it in results(prove(project))}
    wanted = [("command", "greet"), ("subagent", "reviewer"), ("server", "db")]
    assert found >= {(kind, name, "delivered") for kind, name in wanted}


def test_copilot_gets_a_command_from_a_subfolder_of_claude_codes(project):
    command = "---\ndescription: Syncs the branch with its upstream.\n---\nFetch first, and then rebase.\n"
    project.build({"kf.yaml": "targets: [claude-code, copilot]", "modules/commands/git/sync.md": command})
    [found] = results(prove(project, "--target=copilot"))
    assert (found["status"], found["file"]) == ("delivered", "modules/commands/git/sync.md")


def test_a_manual_skill_is_proven_by_asking_for_it(project):
    skill = "---\ndescription: Ships it.\ndisable-model-invocation: true\n---\nTag the release and push it.\n"
    project.build({"kf.yaml": "targets: [codex]", "modules/ship/SKILL.md": skill})
    [found] = results(prove(project))
    assert (found["status"], found["line"]) == ("delivered", 5)


def test_it_needs_no_kf_yaml(project):
    project.write({"CLAUDE.md": STYLE, ".claude/rules/style.md": STYLE})
    doubled = [("doubled", "CLAUDE.md", 1), ("doubled", ".claude/rules/style.md", 1)]
    assert losses(prove(project, "--target=claude-code", status=1)) == doubled
    assert not (project.root / ".kf").exists()


def test_the_projects_hooks_run_only_when_asked(project):
    """The hook takes the file away before the client reads it, so the loss shows that it ran."""
    hook = {"type": "command", "command": "rm .claude/rules/sql.md"}
    project.write(
        {
            ".claude/rules/sql.md": MODULES["modules/rules/sql.md"],
            ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}),
        }
    )
    assert losses(prove(project, "--target=claude-code")) == []
    report = prove(project, "--target=claude-code", "--run-hooks", status=1)
    assert losses(report) == [("missing", ".claude/rules/sql.md", 4)]
    assert (project.root / ".claude/rules/sql.md").exists()


@pytest.mark.parametrize(
    ("script", "why"),
    [("exit 0", "asked the model nothing"), ("kill -SEGV $$", "signal"), ("sleep 60", "timed out")],
)
def test_a_client_that_fails_is_not_run(project, script, why):
    project.build({"kf.yaml": "targets: [codex]", "modules/style.md": STYLE})
    report = prove(project, "--timeout=1", status=1, programs={"codex": f"#!/bin/sh\n{script}\n"})
    [client] = report["clients"]
    assert why in client["not_run"] and client["results"] == []


def test_a_client_that_is_not_installed_is_not_run(project):
    project.build({"kf.yaml": "targets: [codex]", "modules/style.md": STYLE})
    done = subprocess.run(
        [KFC, "prove"],
        cwd=project.root,
        env={"PATH": "/nowhere"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "`codex` is not on the PATH" in done.stderr
