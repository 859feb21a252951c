"""A scratch project that kfc builds and the real clients then run in, against a mock model."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KFC = Path(os.environ["KFC"])
NODE_MODULES = Path(os.environ["KFC_TOOLS"]) / "node_modules"
ARCH = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
CLAUDE = NODE_MODULES / f"@anthropic-ai/claude-code-linux-{ARCH}/claude"
PATH = f"{KFC.parent}:{os.environ['PATH']}"
PATH_WITHOUT_KFC = ":".join(folder for folder in PATH.split(":") if not Path(folder, "kfc").exists())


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
        script = self.root.parent / "replies.json"
        script.write_text(json.dumps(list(replies)))
        options = ["--claude", CLAUDE, "--script", script, "--env", f"PATH={path}"]
        return probe("probe_claude.py", self.root, "--timeout=120", "--prompt", prompt, *options, *args)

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

    def client(self, name, prompt, *args, path=PATH):
        options = ["--bin", NODE_MODULES / ".bin" / name, "--cwd", self.root, "--timeout=180"]
        return probe("probe_client.py", name, self.repository, *options, "--prompt", prompt, *args, path=path)


def probe(script, *args, path=PATH):
    env = os.environ | {"PATH": path}
    done = subprocess.run(
        [sys.executable, HERE / script, *args], capture_output=True, text=True, env=env, check=False
    )
    assert done.returncode == 0, done.stderr + done.stdout[-4000:]
    return json.loads(done.stdout)


def turns(report):
    """What the model was sent in each of Claude Code's turns."""
    return [f"{r['system']}\n{r['text']}" for r in report["requests"] if r["kind"] == "turn"]


def sent(report):
    """All the text in each of another client's requests."""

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
