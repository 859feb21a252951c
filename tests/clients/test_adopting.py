"""A set-up that was there before kfc, imported in place, and run in each of the five clients."""

import re

import pytest
from conftest import sent, turns

CLIENTS = ["claude-code", "codex", "gemini", "opencode", "copilot"]
SKILLS = {"for-claude": ".claude/skills", "for-gemini": ".gemini/skills"}


def adopt(project):
    for name, folder in SKILLS.items():
        text = f"---\nname: {name}\ndescription: Helps.\n---\nThe steps of {name}.\n"
        project.write({f"{folder}/{name}/SKILL.md": text})
    project.write({"AGENTS.md": "SHARED_TEXT\n"})
    project.kfc("import", "--in-place")
    config = project.root / "kf.yaml"
    config.write_text(re.sub(r"(?m)^targets:.*", f"targets: [{', '.join(CLIENTS)}]", config.read_text()))
    project.kfc("build")


def counts(project, client):
    """How often the client sends the instructions, and how often it lists each skill."""
    requests = (
        turns(project.claude("hello")) if client == "claude-code" else sent(project.client(client, "hello"))
    )
    listed = [len(re.findall(rf"(?m)^- {name}:|<name>{name}</name>", requests[0])) for name in SKILLS]
    return [requests[0].count("SHARED_TEXT"), *listed]


@pytest.mark.parametrize("client", CLIENTS)
def test_with_links_everything_arrives_once(project, client):
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    adopt(project)
    assert "links: true" in (project.root / "kf.yaml").read_text()
    assert (project.root / ".claude/skills/for-gemini").is_symlink()
    assert counts(project, client) == [1, 1, 1]


@pytest.mark.parametrize("client", CLIENTS)
def test_with_a_stub_and_copies_kfc_repeats_nothing(project, client):
    project.write({"CLAUDE.md": "@AGENTS.md\n"})
    adopt(project)
    assert (project.root / "CLAUDE.md").read_text() == "@AGENTS.md\n"
    # Copilot CLI reads AGENTS.md and also follows the stub, with or without kfc.
    assert counts(project, client) == [2 if client == "copilot" else 1, 1, 1]
