"""The hook commands that clients run on Windows, in PowerShell 7 and, where one line serves both, in sh."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import KFC, PATH, PATH_WITHOUT_KFC, Project

PWSH = shutil.which("pwsh")
GUARD = '#!/bin/sh\ngrep -q secret && { echo "Not $1." >&2; exit 2; }\necho "$1" > "$(dirname "$0")/ran"\n'

# Where each client has its hooks, and the key of the command that it gives to PowerShell.
FILES = {
    "codex": (".codex/hooks.json", "commandWindows"),
    "copilot": (".github/hooks/kfc.json", "powershell"),
    "gemini": (".gemini/settings.json", "command"),
    "claude-code": (".claude/settings.json", "command"),
}
SHELL_TOOLS = {"codex": "Bash", "copilot": "powershell", "gemini": "run_shell_command"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


def lines(project, target, **config):
    project.build({"kf.yaml": json.dumps({"targets": [target], **config}), "guard": GUARD})
    file, key = FILES[target]
    events = json.loads((project.root / file).read_text())["hooks"].values()
    hooks = [hook for groups in events for group in groups for hook in group.get("hooks", [group])]
    return [hook.get(key) or hook["command"] for hook in hooks]


def run(project, line, payload, path=PATH, shell=(PWSH, "-NoProfile", "-NonInteractive", "-Command")):
    folders = dict.fromkeys(["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"], str(project.root))
    env = os.environ | folders | {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    env |= {"HOME": str(project.root.parent), "POWERSHELL_UPDATECHECK": "Off"}
    return subprocess.run(
        [*shell, line],
        input=json.dumps(payload),
        cwd=project.root,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )


def assert_fits_windows_powershell(line):
    """5.1 has neither `&&` nor `||`. Comments and text in single quotes are not its to read."""
    code = "".join(line.rpartition("#>")[2].split("'")[::2])
    assert "&&" not in code and "||" not in code, line


@pytest.mark.parametrize("target", SHELL_TOOLS)
def test_a_users_posix_line_keeps_its_input_and_its_exit_status(project, target):
    hook = {"command": """true && $CLAUDE_PROJECT_DIR/guard "it's" """.strip()}
    [line] = lines(project, target, hooks={"PreToolUse": [hook]})
    assert_fits_windows_powershell(line)

    refused = run(project, line, {"command": "cat secret"})
    assert (refused.returncode, refused.stderr.strip()) == (2, "Not it's.")
    assert not (project.root / "ran").exists()
    assert run(project, line, {"command": "ls"}).returncode == 0
    assert (project.root / "ran").read_text() == "it's\n"


@pytest.mark.parametrize("target", SHELL_TOOLS)
def test_a_guard_holds_and_fails_closed(project, target):
    [line] = lines(project, target, runtime={"guards": True}, permissions={"deny": ["Bash(rm *)"]})
    assert_fits_windows_powershell(line)

    def reply(command, **options):
        payload = {"tool_name": SHELL_TOOLS[target], "tool_input": {"command": command}}
        done = run(project, line, payload, **options)
        assert done.returncode == 0, done.stderr
        return json.dumps(json.loads(done.stdout))

    assert reply("ls") == "{}" and '"deny"' in reply("ls; rm x")
    assert "install kfc" in reply("ls", path=PATH_WITHOUT_KFC)
    if target == "gemini":
        assert '"deny"' in reply("rm x", shell=("sh", "-c"))


@pytest.mark.parametrize("target", FILES)
def test_kfcs_own_hooks_speak_and_never_fail(project, target):
    [route] = [line for line in lines(project, target, packs=["reasoning"]) if "hook route" in line]
    assert_fits_windows_powershell(route)
    payload = {"prompt": "The export job fails on large accounts since Tuesday, find out why"}
    assert "KF-ROUTE" in run(project, route, payload).stdout
    missing = run(project, route, payload, path=PATH_WITHOUT_KFC)
    assert missing.returncode == 0 and "KF-ROUTE" not in missing.stdout

    (project.root / ".venv/Scripts").mkdir(parents=True)
    (project.root / ".venv/Scripts/kfc").symlink_to(KFC)
    assert "KF-ROUTE" in run(project, route, payload, path=PATH_WITHOUT_KFC).stdout
