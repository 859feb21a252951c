"""A scratch project that kfc builds and the real clients then run in, against a mock model."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KFC = Path(os.environ["KFC"])
NODE_MODULES = Path(os.environ["KFC_TOOLS"]) / "node_modules"
ARCH = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
CLAUDE = NODE_MODULES / f"@anthropic-ai/claude-code-linux-{ARCH}/claude"
PATH = f"{KFC.parent}:{os.environ['PATH']}"
PATH_WITHOUT_KFC = ":".join(folder for folder in PATH.split(":") if not Path(folder, "kfc").exists())

# Claude Code asks for a summary in these words.
COMPACTION = "create a detailed summary of"
# A network of its own, and processes that end with the command.
ONLY_LOOPBACK = [
    *("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *([] if os.geteuid() == 0 else ["--map-root-user"]),
    *("sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"),
]

OPTIONS = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
OPTIONS.add_argument("--model")
OPTIONS.add_argument("--home", help="files to start the scratch home with")
OPTIONS.add_argument("--tool-call", nargs=2, action="append", default=[], metavar=("NAME", "JSON"))
OPTIONS.add_argument("--input-tokens", type=int, default=1, help="the usage to report with a call")
OPTIONS.add_argument("--then", nargs="+", default=[], help="more prompts in the same conversation")


class Project:
    def __init__(self, repository, folder="."):
        self.repository = repository
        self.root = repository / folder
        self.root.mkdir(parents=True)
        subprocess.run(["git", "init", "--quiet"], cwd=repository, check=True)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
            if text.startswith("#!"):
                (self.root / name).chmod(0o755)

    def kfc(self, *args):
        done = subprocess.run([KFC, *args], cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def build(self, files):
        self.write(files)
        self.kfc("build")

    def claude(self, prompt, *args, replies=(), path=PATH):
        """A reply is a text, or a call in which `${PROJECT}` stands for the project's folder."""
        script = [{"text": reply} if isinstance(reply, str) else reply for reply in replies]
        script = json.loads(json.dumps(script).replace("${PROJECT}", str(self.root)))
        summary = {"when": COMPACTION, "text": "<summary>MOCK-SUMMARY</summary>"}
        return self.client("claude-code", prompt, *args, replies=[summary, *script], path=path)

    def claude_command(self, *commands):
        """Runs the client's own commands in turn, with no network and one scratch home."""
        home = self.root.parent / "home"
        home.mkdir(exist_ok=True)
        offline = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        env = {"PATH": PATH, "HOME": str(home), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        for words in commands:
            done = subprocess.run(
                [*offline, CLAUDE, *words],
                cwd=self.root,
                env=env,
                capture_output=True,
                text=True,
                check=False,
            )
            assert done.returncode == 0, done.stdout + done.stderr

    def client(self, name, prompt, *args, replies=(), path=PATH):
        """Runs a client with `kfc probe`. The `args` that are not `OPTIONS` go to the client."""
        own, others = OPTIONS.parse_known_args([str(word) for word in args])
        is_claude = name == "claude-code"
        if is_claude and own.model:
            others.append(f"--model={own.model}")
        calls = [
            {"tool": tool, "input": json.loads(arguments), "input_tokens": own.input_tokens}
            for tool, arguments in own.tool_call
        ]
        later = [{"prompt": text, "options": [*others, "--continue"]} for text in own.then]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            if own.home:
                shutil.copytree(own.home, home, dirs_exist_ok=True)
            request = {
                "platform": name,
                "program": str(CLAUDE if is_claude else NODE_MODULES / ".bin" / name),
                "project": str(self.repository),
                "home": home,
                "model": own.model,
                "runs": [{"prompt": prompt, "options": others}, *later],
                "replies": [*replies, *calls],
            }
            done = subprocess.run(
                [*ONLY_LOOPBACK, "env", f"PATH={path}", KFC, "probe"],
                input=json.dumps(request),
                cwd=self.root,
                capture_output=True,
                text=True,
                check=False,
            )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def turns(report):
    """What the model was sent in each of Claude Code's turns, without its tools and its calls."""

    def text(value):
        if isinstance(value, list):
            return "\n".join(filter(None, map(text, value)))
        if isinstance(value, dict):
            return text(value.get("text", value.get("content")))
        return value or ""

    bodies = [request["body"] for request in report["requests"] if request["is_turn"]]
    texts = [text([body.get("system"), body["messages"]]) for body in bodies]
    return [turn for turn in texts if COMPACTION not in turn]


def sent(report):
    """All the text in each request."""

    def strings(value):
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list):
            return [text for item in value for text in strings(item)]
        return [value] if isinstance(value, str) else []

    return ["\n".join(strings(request["body"])) for request in report["requests"]]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
