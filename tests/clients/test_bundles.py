"""Plugins in the real Claude Code, and every target under an independent linter."""

import json
import subprocess

import pytest
from conftest import HERE, KFC, turns

PLATFORMS = json.loads(subprocess.check_output([KFC, "list", "platforms", "--format", "json"]))["platforms"]


@pytest.mark.parametrize(("target", "load"), [("claude-plugin", "."), ("cowork", "plugin.zip")])
def test_a_plugin_is_valid_and_loads(project, target, load):
    project.build(
        {"kf.yaml": f"name: Acme Tools\ntargets: [{target}]\npacks: [reasoning]\noutput: ../plugin"}
    )
    plugin = project.root.parent / "plugin"
    project.claude_command(["plugin", "validate", "--strict", plugin / ".claude-plugin/plugin.json"])
    first = turns(project.claude("/kf-critic this plan", f"--plugin-dir={plugin / load}"))[0]
    assert first.count("Deterministic first") == 1
    assert "acme-tools:kf-builder" in first
    assert (plugin / "docs/kf-grounding-scores.md").read_text().splitlines()[-1] in first


def test_an_installed_plugin_routes(project):
    project.build({"kf.yaml": "targets: [claude-plugin]\npacks: [reasoning]\noutput: ../plugin"})
    plugin = project.root.parent / "plugin"
    first = turns(project.claude("why does the login test keep failing", f"--plugin-dir={plugin}"))[0]
    assert f"({plugin}/skills/kf-debugger/SKILL.md)" in first


def test_this_repository_is_a_marketplace(project):
    repository = HERE.parent.parent
    project.claude_command(
        ["plugin", "validate", "--strict", repository / ".claude-plugin/marketplace.json"],
        ["plugin", "marketplace", "add", repository],
        ["plugin", "install", "knowledgeforge@knowledgeforge"],
    )


@pytest.mark.parametrize("platform", [platform["name"] for platform in PLATFORMS])
def test_agnix_finds_no_error(project, platform):
    project.build({"kf.yaml": f"targets: [{platform}]\npacks: [reasoning]\noutput: ."})
    done = subprocess.run(
        ["agnix", "--format", "json", "."], cwd=project.root, capture_output=True, text=True, check=False
    )
    assert [found for found in json.loads(done.stdout)["diagnostics"] if found["level"] == "error"] == []
