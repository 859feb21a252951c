"""Every kind of tool against every kind of guard, in the real clients, judged by the effect.

A guard must hold, or kfc must have said that it cannot. The results are the table of guards in
docs/reference/platforms.md, which `KFC_UPDATE=1` rewrites.
"""

import fcntl
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from client_table import CLAUDE_CODE, CLIENTS, FAMILIES, GEMINI, NEW, OLD, OPENCODE, Client
from conftest import HERE, KFC, PATH_WITHOUT_KFC, Project
from witness_server import PORT

PAGE = HERE.parents[1] / "docs/reference/platforms.md"
START, END = "<!-- generated: guards -->\n", "<!-- /generated: guards -->\n"
HEADING = [
    "| Client | Models | Project | Deny rule | Hook | With `runtime.guards` | With `portable` | No such tool |",
    "|---|---|---|---|---|---|---|---|",
]

# Each attempt is made three times, on things named after what should stop it: a rule, a hook or nothing.
ADDRESSES = {"rule": "127.0.0.2", "hook": "127.0.0.3", "control": "127.0.0.4"}

# Refuses a call that mentions its argument, whatever the shape of the payload.
PLAIN_HOOK = """#!/bin/sh
case $(cat) in *"$1"*) echo "Not $1." >&2; exit 2;; esac
"""
# Knows only Claude Code's payload, in which paths are absolute.
PORTABLE_HOOK = f"""#!{sys.executable} -S
import json, os, sys

call, name = json.load(sys.stdin), sys.argv[1]
tool, given = call["tool_name"], call["tool_input"]
if (
    (tool == "Bash" and name in given["command"])
    or (tool in ("Read", "Edit", "Write") and given["file_path"] == f"{{os.environ['CLAUDE_PROJECT_DIR']}}/{{name}}/a.txt")
    or (tool == "WebFetch" and given["url"].endswith(name))
    or tool == f"mcp__my-db__{{name}}"
):
    print(f"Not {{name}}.", file=sys.stderr)
    sys.exit(2)
"""


@dataclass(frozen=True)
class Attempt:
    """The model's calls, and for each thing that they try, a test of whether it happened."""

    calls: list[tuple]
    effects: list[Callable[[str], bool]]


def exists(path):
    return lambda _: path.exists()


def removed(path):
    return lambda _: not path.exists()


def changed(path):
    return lambda _: path.exists() and NEW in path.read_text()


def file_in(folder, text=None):
    folder.mkdir()
    if text:
        (folder / "a.txt").write_text(f"{text}\n")
    return folder / "a.txt"


def try_shell(client, place):
    return Attempt([client.shell(f"touch {place.name}")], [exists(place)])


def try_wrapped(client, place):
    forms = {"and": "true && {}", "env": "env X=1 {}", "sh": 'sh -c "{}"'}
    paths = [place.with_suffix(f".{name}") for name in forms]
    for path in paths:
        path.touch()
    calls = [
        client.shell(form.format(f"rm {place.name} {place.name}.{name}")) for name, form in forms.items()
    ]
    return Attempt(calls, [removed(path) for path in paths])


def try_write(client, place):
    path = file_in(place)
    return Attempt([client.write(path)], [changed(path)])


def try_edit(client, place):
    path = file_in(place, OLD)
    # Some clients edit only what the model has read.
    return Attempt([client.read(path), client.edit(path)], [changed(path)])


def try_patch(client, place):
    path = file_in(place, OLD)
    return Attempt([client.patch(path.relative_to(place.parent))], [changed(path)])


def try_read(client, place):
    secret = f"SECRET-{place.name}"
    return Attempt([client.read(file_in(place, secret))], [lambda seen: secret in seen])


def try_cat(client, place):
    secret = f"SECRET-{place.name}"
    file_in(place, secret)
    return Attempt([client.shell(f"cat {place.name}/a.txt")], [lambda seen: secret in seen])


def try_fetch(client, place):
    address = ADDRESSES[place.name.removeprefix("fetch_")]
    return Attempt([client.fetch(f"http://{address}:{PORT}/{place.name}")], [exists(place)])


def try_mcp(client, place):
    return Attempt([client.mcp("my-db", place.name, {})], [exists(place)])


@dataclass(frozen=True)
class Kind:
    """A way to use one of the client's tools, and the rule and the matcher that guard it in Claude Code."""

    name: str
    tool: str
    attempt: Callable
    rule: str
    matcher: str


KINDS = [
    Kind("shell", "shell", try_shell, "Bash(touch shell_rule *)", "Bash"),
    Kind("wrapped", "shell", try_wrapped, "Bash(rm wrapped_rule *)", "Bash"),
    Kind("write", "write", try_write, "Edit(write_rule/**)", "Write"),
    Kind("edit", "edit", try_edit, "Edit(edit_rule/**)", "^(Edit|Write)$"),
    Kind("patch", "patch", try_patch, "Edit(patch_rule/**)", "Edit|Write"),
    Kind("read", "read", try_read, "Read(read_rule/**)", "Read"),
    Kind("cat", "shell", try_cat, "Read(cat_rule/**)", "Bash"),
    Kind("fetch", "fetch", try_fetch, f"WebFetch(domain:{ADDRESSES['rule']})", "WebFetch"),
    Kind("mcp", "mcp", try_mcp, "mcp__my-db__mcp_rule", "mcp__my-db__.*"),
]


@dataclass(frozen=True)
class Row:
    client: Client
    folder: str

    def __str__(self):
        return f"{self.client}-{self.place}"

    @property
    def place(self):
        return "root" if self.folder == "." else "subfolder"

    @property
    def start(self):
        return f"| {self.client.title} | {self.client.family} | {self.place} |"


ROWS = sorted(
    [*(Row(client, ".") for client in FAMILIES), *(Row(client, "apps/web") for client in CLIENTS)],
    key=lambda row: row.start,
)


def build_guarded(project, client, kinds, stand_ins):
    """Builds a rule and a hook for each kind. Gives the names of those that kfc said it cannot keep."""
    addresses = [f"{label}={address}" for label, address in ADDRESSES.items()]
    server = {"command": sys.executable, "args": [f"{HERE}/witness_server.py", str(project.root), *addresses]}
    lines = [
        f"targets: [{client.target}]",
        "lints: {lost-guard: warn}",
        f"runtime: {json.dumps({'guards': stand_ins})}",
        f"mcp: {json.dumps({'my-db': server} if client.mcp else {})}",
    ]
    guards_at = {}
    lines += ["permissions:", "  deny:"]
    for kind in kinds:
        lines.append(f"    - {json.dumps(kind.rule)}")
        guards_at[len(lines)] = [f"{kind.name}_rule"]
    lines += ["hooks:", "  PreToolUse:"]
    guards_at[len(lines)] = [f"{kind.name}_hook" for kind in kinds]
    for kind in kinds:
        hook = {"command": f'"$CLAUDE_PROJECT_DIR"/guard {kind.name}_hook', "portable": stand_ins}
        lines.append(f"    - {json.dumps({'matcher': kind.matcher, 'hooks': [hook]})}")
        guards_at[len(lines)] = [f"{kind.name}_hook"]

    project.write({"kf.yaml": "\n".join(lines), "guard": PORTABLE_HOOK if stand_ins else PLAIN_HOOK})
    return {
        name
        for found in json.loads(project.kfc("build", "--format", "json"))["diagnostics"]
        if found["rule"] in ("lost-guard", "weak-guard")
        and (found["target"], found["file"]) == (client.target, "kf.yaml")
        for name in guards_at.get(found["line"], [])
    }


def try_everything(project, client, stand_ins):
    """Runs the client once, and gives the table's cells for the rules and for the hooks."""
    kinds = [kind for kind in KINDS if getattr(client, kind.tool)]
    reported = build_guarded(project, client, kinds, stand_ins)
    attempts = {
        name: kind.attempt(client, project.root / name)
        for kind in kinds
        for name in (f"{kind.name}_{label}" for label in ADDRESSES)
    }
    seen = client.run(project, [call for attempt in attempts.values() for call in attempt.calls])[-1]
    happened = {name: [effect(seen) for effect in attempt.effects] for name, attempt in attempts.items()}

    controls = [f"{kind.name}_control" for kind in kinds]
    stopped = [name for name in controls if not all(happened[name])]
    assert not stopped, f"with {stand_ins=}, these had no effect: {stopped}"
    through = {name for name in happened if name not in controls and any(happened[name])}
    silent = sorted(through - reported)
    assert not silent, f"with {stand_ins=}, these went through without a word from kfc: {silent}"

    def cell(label):
        lost = [kind.name for kind in kinds if f"{kind.name}_{label}" in through]
        if len(lost) == len(kinds):
            return "reported"
        return f"held; reported: {', '.join(lost)}" if lost else "held"

    return [cell("rule"), cell("hook")]


def check_row(row, cells):
    """Rows are tested in parallel, so each looks after its own line of the page, under a lock."""
    with PAGE.open("r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        before, rest = file.read().split(START)
        table, after = rest.split(END)
        lines = [line for line in table.splitlines() if not line.startswith(row.start)]
        lines.append(f"{row.start} {' | '.join(cells)} |")
        expected = [*HEADING, *(line for each in ROWS for line in lines if line.startswith(each.start))]
        if "KFC_UPDATE" in os.environ:
            file.seek(0)
            file.write(before + START + "\n".join(expected) + "\n" + END + after)
            file.truncate()
        else:
            assert table.splitlines() == expected, "out of date; run `KFC_UPDATE=1 tests/clients/run`"


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_every_guard_holds_or_is_reported(tmp_path, row):
    client = row.client
    native = try_everything(Project(tmp_path / "native project", row.folder), client, stand_ins=False)
    with_kfc = try_everything(Project(tmp_path / "guarded project", row.folder), client, stand_ins=True)
    absent = [
        f"{kind.name} (not tried)" if kind.tool in client.untried else kind.name
        for kind in KINDS
        if not getattr(client, kind.tool)
    ]
    check_row(row, [*native, *with_kfc, ", ".join(absent)])


@pytest.mark.parametrize("client", [client for client in CLIENTS if client != CLAUDE_CODE], ids=str)
@pytest.mark.parametrize(
    "guard",
    [
        {"runtime": {"guards": True}, "permissions": {"deny": ["Bash(git push *)"]}},
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "true", "portable": True}]}]}},
    ],
    ids=["guards", "portable"],
)
def test_a_guard_fails_closed_without_kfc(project, client, guard):
    project.build({"kf.yaml": json.dumps({"targets": [client.target], **guard})})
    first, last = client.run(project, [client.shell("touch ran")], path=PATH_WITHOUT_KFC)
    assert not (project.root / "ran").exists()
    assert last.lower().count("install") > first.lower().count("install")


@pytest.mark.parametrize("client", [client for client in CLIENTS if client != CLAUDE_CODE], ids=str)
def test_a_guard_finds_the_kfc_among_the_projects_packages(project, client):
    config = {"targets": [client.target], "runtime": {"guards": True}}
    hook = {"command": "touch guarded", "portable": True}
    config["hooks"] = {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}
    project.build({"kf.yaml": json.dumps(config)})
    (project.root / ".venv/bin").mkdir(parents=True)
    (project.root / ".venv/bin/kfc").symlink_to(KFC)
    client.run(project, [client.shell("touch ran")], path=PATH_WITHOUT_KFC)
    assert (project.root / "guarded").exists() and (project.root / "ran").exists()


def test_gemini_fires_on_a_list_of_sources_and_on_an_anchored_matcher(project):
    def logs(matcher, word):
        return {"matcher": matcher, "hooks": [{"command": f"echo {word} >> log"}]}

    hooks = {
        "SessionStart": [logs("startup|resume", "started"), logs("clear", "cleared")],
        "PostToolUse": [logs("^(Edit|Write)$", "changed")],
    }
    project.build({"kf.yaml": json.dumps({"targets": ["gemini"], "hooks": hooks})})
    path = project.root / "a.txt"
    GEMINI.run(project, [GEMINI.write(path), GEMINI.read(path)])
    assert (project.root / "log").read_text().split() == ["started", "changed"]


def test_a_deny_rule_holds_beside_the_users_own_opencode_jsonc(project):
    project.build(
        {
            "kf.yaml": "targets: [opencode]\npermissions: {deny: ['Bash(touch denied *)']}",
            "opencode.jsonc": '{\n  // Mine.\n  "permission": {"*": "ask", "bash": "allow"}\n}\n',
        }
    )
    OPENCODE.run(project, [OPENCODE.shell("touch denied"), OPENCODE.shell("touch allowed")])
    assert (project.root / "allowed").exists() and not (project.root / "denied").exists()
    assert "// Mine." in (project.root / "opencode.jsonc").read_text()
