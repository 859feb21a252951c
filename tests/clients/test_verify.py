"""`kfc verify` with the real linters: from a seeded fault, through the correction prompt, to a clean packet."""

import json
import venv

import pytest
from conftest import NODE_MODULES

PYTHON = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n[tool.ruff.lint]\nselect = ["F"]\n',
    "shop/__init__.py": "",
    "shop/prices.py": "def total(prices: list[int]) -> int:\n    return sum(prices)\n",
    "shop/cart.py": "from .prices import total\n\n\ndef due() -> int:\n    return total([1, 2])\n",
}
TYPESCRIPT = {
    "web/package.json": '{"type": "module"}',
    "web/tsconfig.json": '{"compilerOptions": {"strict": true, "module": "nodenext"}, "include": ["src"]}',
    "web/eslint.config.js": 'export default [{files: ["**/*.js"], rules: {"no-undef": "error"}}];\n',
    "web/src/prices.ts": "export const total = (prices: number[]): number => prices.length;\n",
    "web/src/cart.ts": 'import { total } from "./prices.js";\nexport const due: number = total([1]);\n',
    "web/tool.js": "export const one = 1;\n",
}
RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "3"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nedition = "2024"\n',
    "shop/src/lib.rs": "pub fn same(a: u8, b: u8) -> bool {\n    a == b\n}\n",
}
GO = {
    "go.mod": "module shop\n\ngo 1.22\n",
    "main.go": 'package main\n\nimport "fmt"\n\nfunc main() { fmt.Printf("%d", 1) }\n',
}

# Each fault is a file, the sound text, what replaces it, and what the prompt must then say.
PROJECTS = {
    "python": (
        PYTHON,
        ["ruff", "pyright"],
        [
            ("shop/prices.py", "def", "import os\ndef", "shop/prices.py:1:8 [ruff F401] `os` imported"),
            ("shop/cart.py", "[1, 2]", '"12"', "shop/cart.py:5:18 [pyright reportArgumentType]"),
            ("shop/__init__.py", "", "from . import cart as cart\nfrom .gone import *\n", ":2:6 [imports"),
        ],
    ),
    "typescript": (
        TYPESCRIPT,
        ["tsc", "eslint"],
        [
            ("web/src/cart.ts", "[1]", '["1"]', "web/src/cart.ts:2:35 [tsc TS2322] Type 'string' is not"),
            ("web/tool.js", "1", "two", "web/tool.js:1:20 [eslint no-undef] 'two' is not defined"),
        ],
    ),
    "rust": (
        RUST,
        ["clippy"],
        [("shop/src/lib.rs", "a == b", "a == a", "lib.rs:2:5 [clippy clippy::eq_op]")],
    ),
    "go": (GO, ["go-vet"], [("main.go", ", 1", ', "one"', "[go-vet] fmt.Printf format %d has arg")]),
    "shell": (
        {"my run.sh": '#!/bin/sh\necho "$@"\n'},
        ["shellcheck"],
        [("my run.sh", '"$@"', "$@", "my run.sh:2:6 [shellcheck SC2068]")],
    ),
}


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    return project


def packet(project, *options):
    return json.loads(project.kfc("verify", "--format", "json", *options))


@pytest.mark.parametrize("language", PROJECTS)
def test_each_linter_finds_the_same_in_the_sandbox(project, language, monkeypatch):
    # node_modules is a link that leads out of the workspace.
    monkeypatch.setenv("KF_SANDBOX_READ", str(NODE_MODULES))
    files, tools, faults = PROJECTS[language]
    project.write(files | {name: files[name].replace(good, bad, 1) for name, good, bad, _ in faults})
    confined = packet(project, "--sandbox")
    assert [check_named(confined, tool)["status"] for tool in tools] == ["failed"] * len(tools), confined
    assert confined["findings"] == packet(project)["findings"]


@pytest.mark.parametrize("language", PROJECTS)
def test_seeded_faults_are_found_prompted_for_and_cleared(project, language):
    files, tools, faults = PROJECTS[language]
    project.write(files | {name: files[name].replace(good, bad, 1) for name, good, bad, _ in faults})
    failed = packet(project)
    assert failed["verdict"] == "fail"
    assert {check["name"] for check in failed["checks"] if check["status"] == "failed"} >= set(tools)

    for name, _, _, error in faults:
        prompt = project.kfc("verify", "--format", "prompt")
        assert prompt.startswith("Verification failed") and error in prompt
        project.write({name: files[name]})

    clean = packet(project)
    assert (clean["verdict"], clean["findings"]) == ("pass", [])
    assert {check["name"] for check in clean["checks"] if check["status"] == "passed"} >= set(tools)


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("ruff", PYTHON | {"ruff.toml": "no = ["}),
        ("eslint", TYPESCRIPT | {"web/eslint.config.js": "throw 1"}),
        ("clippy", RUST | {"shop/Cargo.toml": "["}),
    ],
)
def test_a_tool_that_cannot_start_has_not_passed(project, tool, files):
    project.write(files)
    check = check_named(packet(project), tool)
    assert check["status"] == "not-run" and "gave no report" in check["reason"]


def check_named(result, name):
    [check] = [check for check in result["checks"] if check["name"] == name]
    return check


def test_tsc_follows_references_and_writes_nothing(project):
    project.write(
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.web.json"}]}',
            "tsconfig.web.json": '{"compilerOptions": {"composite": true, "types": []}, "include": ["src"]}',
            "src/a.ts": "export const n: number = 'one';\n",
        }
    )
    assert [finding["rule"] for finding in packet(project)["findings"]] == ["TS2322"]
    project.write({"src/a.ts": "export const n: number = 1;\n"})
    assert packet(project)["verdict"] == "pass"
    assert not list(project.root.glob("*.tsbuildinfo"))


def test_a_reference_that_is_not_built_is_no_error_and_no_pass(project):
    project.write(
        {
            "lib/tsconfig.json": '{"compilerOptions": {"composite": true, "types": []}}',
            "lib/n.ts": "export const n = 1;\n",
            "app/tsconfig.json": '{"compilerOptions": {"types": []}, "references": [{"path": "../lib"}]}',
            "app/a.ts": 'export { n } from "../lib/n";\n',
        }
    )
    result = packet(project)
    assert (result["verdict"], result["findings"]) == ("incomplete", [])
    assert "tsc --build" in check_named(result, "tsc")["reason"]


def test_pyright_sees_a_virtual_environment_that_is_not_active(project):
    project.write({"a.py": "import only_here\n\nprint(only_here)\n"})
    assert check_named(packet(project), "pyright")["status"] == "failed"
    venv.create(project.root / ".venv")
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    (packages / "only_here.py").write_text("")
    assert check_named(packet(project), "pyright")["status"] == "passed"
