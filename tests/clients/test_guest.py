"""Real formatters and a real installer at work in a project that kfc has built."""

import json
import os
import subprocess

import pytest
from conftest import NODE_MODULES

SKILL = """---
description: "Ship: the release, with 'quotes'."
allowed-tools: [Read, "Bash(git *)"]
---
Shipping
========
* pack *everything*
* send __it__ to https://example.com

|step|who|
|-|-|
|pack|a_b|

```js
const box = {size:'large',label:"x"}
```
"""

SOURCES = {
    "kf.yaml": """targets: [claude-code, codex, cursor, copilot, gemini, opencode]
packs: [reasoning]
mcp: {db: {command: db, args: [--read-only]}}
""",
    "modules/style.md": "Style\n=====\n1. Be *brief*.\n1. Be right.\n",
    "modules/ship/SKILL.md": SKILL,
    "modules/ship/data.json": '{"sizes":[1,2],\n"name":"x"}',
}


def run(project, tool, *args):
    home = project.root.parent / "home"
    home.mkdir(exist_ok=True)
    offline = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "DISABLE_TELEMETRY": "1"}
    command = [*offline, NODE_MODULES / ".bin" / tool, *args]
    return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True, check=False)


def files(project):
    paths = (path for path in project.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if not {".git", ".kf"} & set(path.parts)}


def assert_is_left_alone(project):
    before = files(project)
    project.kfc("check", "--strict")
    assert json.loads(project.kfc("build", "--format=json"))["changes"] == []
    assert files(project) == before


@pytest.mark.parametrize("options", [[], ["--single-quote"], ["--prose-wrap=always"]])
@pytest.mark.parametrize("ignored", ["", "modules/\n"])
def test_prettier_leaves_nothing_stale(project, options, ignored):
    project.build(SOURCES | {".prettierignore": ignored})
    built = (project.root / "CLAUDE.md").read_text()
    done = run(project, "prettier", "--write", *options, ".")
    assert done.returncode == 0, done.stderr
    assert (project.root / "CLAUDE.md").read_text() != built
    assert_is_left_alone(project)

    project.build({"modules/style.md": "Be kind.\n"})
    assert "Be kind." in (project.root / "CLAUDE.md").read_text()


def test_markdownlint_leaves_nothing_stale(project):
    project.build(SOURCES)
    skill = project.root / ".claude/skills/ship/SKILL.md"
    built = skill.read_text()
    # It exits with 1 for what it cannot fix, such as long lines.
    run(project, "markdownlint", "--fix", "--dot", ".")
    assert skill.read_text() != built
    assert_is_left_alone(project)


def test_a_skill_from_the_skills_package_stays_its_own(project):
    project.build(SOURCES)
    theirs = project.root.parent / "theirs/pdf"
    theirs.mkdir(parents=True)
    (theirs / "SKILL.md").write_text("---\nname: pdf\ndescription: Reads a PDF.\n---\nRead it.\n")
    done = run(project, "skills", "add", theirs.parent, "--yes", "--agent", "claude-code", "codex")
    assert done.returncode == 0, done.stdout + done.stderr
    installed = project.root / ".claude/skills/pdf"
    assert installed.is_symlink()
    assert_is_left_alone(project)

    project.kfc("import")
    project.kfc("build")
    project.kfc("check", "--strict")
    project.kfc("clean")
    assert installed.is_symlink()
    assert (installed / "SKILL.md").read_text().endswith("Read it.\n")
