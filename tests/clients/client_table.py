"""Each client that can be run, with the tools that it gives each family of models."""

import json
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace

from conftest import KFC, PATH, sent, turns

OLD, NEW = "old text", "new text"


@dataclass(frozen=True, kw_only=True)
class Client:
    """A tool is a function that gives the model's call as (name, arguments), or None if there is no such tool.

    `write`, `edit` and `patch` leave NEW in the file. The last two expect OLD there.
    """

    target: str
    title: str
    family: str = "any"
    options: tuple[str, ...] = ()
    shell: Callable
    write: Callable | None = None
    edit: Callable | None = None
    patch: Callable | None = None
    read: Callable | None = None
    fetch: Callable | None = None
    mcp: Callable | None = None
    # Tools that it has, but that do not work without a network.
    untried: tuple[str, ...] = ()
    blocks_stop: bool = True
    # Whether kfc's own hooks, such as the nudge, are built for it.
    has_runtime: bool = True
    # For a client that takes servers only from the home folder, the file there that holds them.
    servers_at_home: str | None = None

    def __str__(self):
        return self.target if self.family == "any" else f"{self.target}-{self.family}"

    def change(self, path):
        """A call that changes a file, by whichever tool this family has for that."""
        return (self.write or self.patch)(path)

    def run(self, project, calls=(), *options, prompt="hello", path=PATH):
        """Has the model make the calls in turn, and gives the text of each request that it got."""
        options = [*self.options, *options]
        if self.servers_at_home:
            options += ["--home", home_with(project, self.servers_at_home)]
        if self.target == "claude-code":
            replies = [{"tool": name, "input": arguments} for name, arguments in calls]
            requests = turns(project.claude(prompt, *options, replies=replies, path=path))
        else:
            for name, arguments in calls:
                options += ["--tool-call", name, json.dumps(arguments)]
            requests = sent(project.client(self.target, prompt, *options, path=path))
        assert len(requests) > len(calls), "the client stopped before the last call"
        return requests


def home_with(project, name):
    """A home folder with only this one file of what `kfc build --user` writes."""
    built, home = project.repository.parent / "built home", project.repository.parent / "home"
    for folder in built, home:
        shutil.rmtree(folder, ignore_errors=True)
    built.mkdir()
    (home / name).parent.mkdir(parents=True)
    env = {"HOME": str(built), "PATH": PATH}
    subprocess.run([KFC, "build", "--user"], cwd=project.root, env=env, capture_output=True, check=True)
    if (built / name).exists():
        shutil.copy(built / name, home / name)
    return home


def patch_text(path):
    """The file comes second, so that a guard must look beyond the first."""
    first = f"*** Add File: notes/{path.parent.name}-{path.name}\n+note"
    return f"*** Begin Patch\n{first}\n*** Update File: {path}\n@@\n-{OLD}\n+{NEW}\n*** End Patch\n"


def in_script(tool, arguments):
    """Codex's newer models have one tool, which runs JavaScript that calls the others."""
    return "exec", f"text(await tools.{tool}({json.dumps(arguments)}))"


CLAUDE_CODE = Client(
    target="claude-code",
    title="Claude Code",
    options=(
        "--allowedTools=Bash,Edit,Write,WebFetch,mcp__my-db,mcp__kf",
        '--settings={"skipWebFetchPreflight": true}',
    ),
    shell=lambda command: ("Bash", {"command": command}),
    write=lambda path: ("Write", {"file_path": str(path), "content": NEW}),
    edit=lambda path: ("Edit", {"file_path": str(path), "old_string": OLD, "new_string": NEW}),
    read=lambda path: ("Read", {"file_path": str(path)}),
    fetch=lambda url: ("WebFetch", {"url": url, "prompt": "Summarise it."}),
    mcp=lambda server, tool, arguments: (f"mcp__{server}__{tool}", arguments),
)

CODEX = Client(
    target="codex",
    title="Codex",
    family="other",
    # Headless, it would otherwise cancel every call to a server.
    options=("--dangerously-bypass-approvals-and-sandbox",),
    shell=lambda command: ("exec_command", {"cmd": command}),
    patch=lambda path: ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch_text(path)}EOF"}),
    mcp=lambda server, tool, arguments: (f"mcp__{server.replace('-', '_')}.{tool}", arguments),
)
CODEX_GPT_5 = replace(
    CODEX,
    family="GPT-5.5",
    options=(*CODEX.options, "--model=gpt-5.5"),
    patch=lambda path: ("apply_patch", patch_text(path)),
)
CODEX_GPT_6 = replace(
    CODEX,
    family="GPT-6",
    options=(*CODEX.options, "--model=gpt-6.1-sol"),
    shell=lambda command: in_script("exec_command", {"cmd": command}),
    patch=lambda path: in_script("apply_patch", patch_text(path)),
    mcp=lambda server, tool, arguments: in_script(f"mcp__{server.replace('-', '_')}__{tool}", arguments),
)

GEMINI = Client(
    target="gemini",
    title="Gemini CLI",
    options=("--yolo",),
    shell=lambda command: ("run_shell_command", {"command": command}),
    write=lambda path: ("write_file", {"file_path": str(path), "content": NEW}),
    edit=lambda path: (
        "replace",
        {"file_path": str(path), "old_string": OLD, "new_string": NEW, "instruction": "Renew it."},
    ),
    read=lambda path: ("read_file", {"file_path": str(path)}),
    mcp=lambda server, tool, arguments: (f"mcp_{server}_{tool}", arguments),
    untried=("fetch",),
)

COPILOT = Client(
    target="copilot",
    title="Copilot CLI",
    family="Claude",
    options=("--allow-all-tools", "--model=claude-sonnet-4.5"),
    shell=lambda command: ("bash", {"command": command, "description": "Runs it."}),
    write=lambda path: ("create", {"path": str(path), "file_text": NEW}),
    edit=lambda path: ("edit", {"path": str(path), "old_str": OLD, "new_str": NEW}),
    read=lambda path: ("view", {"path": str(path)}),
    mcp=lambda server, tool, arguments: (f"{server}-{tool}", arguments),
    untried=("fetch",),
)
COPILOT_GPT = replace(
    COPILOT,
    family="GPT",
    options=("--allow-all-tools", "--model=gpt-5.4"),
    write=None,
    edit=None,
    patch=lambda path: ("apply_patch", patch_text(path)),
)

OPENCODE = Client(
    target="opencode",
    title="OpenCode",
    family="Claude",
    options=("--model=claude-sonnet-4.5",),
    shell=lambda command: ("bash", {"command": command}),
    write=lambda path: ("write", {"filePath": str(path), "content": NEW}),
    edit=lambda path: ("edit", {"filePath": str(path), "oldString": OLD, "newString": NEW}),
    read=lambda path: ("read", {"filePath": str(path)}),
    fetch=lambda url: ("webfetch", {"url": url, "format": "text"}),
    mcp=lambda server, tool, arguments: (f"{server}_{tool}", arguments),
    blocks_stop=False,
)
OPENCODE_GPT = replace(
    OPENCODE,
    family="GPT",
    options=("--model=gpt-5.4",),
    write=None,
    edit=None,
    patch=lambda path: ("apply_patch", {"patchText": patch_text(path)}),
)

KILO = replace(
    OPENCODE, target="kilo", title="Kilo", options=(*OPENCODE.options, "--auto"), has_runtime=False
)
KILO_GPT = replace(
    KILO, family="GPT", options=(*OPENCODE_GPT.options, "--auto"), edit=None, patch=OPENCODE_GPT.patch
)

CLINE = Client(
    target="cline",
    title="Cline",
    family="other",
    # It would otherwise give up after three refused calls in a row.
    options=("--retries=99",),
    shell=lambda command: ("run_commands", {"commands": [command]}),
    write=lambda path: ("editor", {"path": str(path), "new_text": NEW}),
    edit=lambda path: ("editor", {"path": str(path), "old_text": OLD, "new_text": NEW}),
    read=lambda path: ("read_files", {"files": [{"path": str(path)}]}),
    fetch=lambda url: ("fetch_web_content", {"requests": [{"url": url, "prompt": "Summarise it."}]}),
    mcp=lambda server, tool, arguments: (f"{server}__{tool}", arguments),
    blocks_stop=False,
    has_runtime=False,
    servers_at_home=".cline/data/settings/cline_mcp_settings.json",
)
CLINE_GPT = replace(
    CLINE,
    family="GPT",
    options=(*CLINE.options, "--model=gpt-5.4"),
    write=None,
    edit=None,
    patch=lambda path: ("apply_patch", {"input": patch_text(path)}),
)

PI = Client(
    target="pi",
    title="Pi",
    shell=lambda command: ("bash", {"command": command}),
    write=lambda path: ("write", {"path": str(path), "content": NEW}),
    edit=lambda path: ("edit", {"path": str(path), "edits": [{"oldText": OLD, "newText": NEW}]}),
    read=lambda path: ("read", {"path": str(path)}),
    # By default a server's tools are reached only from a script.
    mcp=lambda server, tool, arguments: (
        "codemode",
        {"code": f"return await tools.mcp__{server.replace('-', '_')}__{tool}({json.dumps(arguments)})"},
    ),
    has_runtime=False,
)

QWEN = Client(
    target="qwen",
    title="Qwen Code",
    options=("--yolo",),
    shell=GEMINI.shell,
    write=GEMINI.write,
    edit=lambda path: ("edit", {"file_path": str(path), "old_string": OLD, "new_string": NEW}),
    read=GEMINI.read,
    fetch=lambda url: ("tool_call", {"name": "web_fetch", "arguments": {"url": url, "prompt": "Sum up."}}),
    mcp=lambda server, tool, arguments: (
        "tool_call",
        {"name": f"mcp__{server}__{tool}", "arguments": arguments},
    ),
    has_runtime=False,
)

# One family for each client, for what does not depend on the model.
CLIENTS = [CLAUDE_CODE, CODEX_GPT_6, GEMINI, COPILOT, OPENCODE, KILO, CLINE, PI, QWEN]
FAMILIES = [*CLIENTS, CODEX_GPT_5, CODEX, COPILOT_GPT, OPENCODE_GPT, KILO_GPT, CLINE_GPT]
