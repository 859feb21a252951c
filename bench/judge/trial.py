"""One import of one repository, in scratch clones."""

import json
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import formats, reasons
from .clients import CLIENTS
from .loading import is_used, load
from .tree import Tree

TIMEOUT_SECONDS = 300


@dataclass
class Verdict:
    repository: str
    kind: str
    clients: list[str] = field(default_factory=list)
    # Empty when the commit is harmless.
    reasons: list[str] = field(default_factory=list)
    # The rest has no bearing on that. None stands for a step that was not reached.
    unchanged_after_refusal: bool | None = None
    strict: bool | None = None
    warnings: dict[str, int] = field(default_factory=dict)
    added_clients: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Clone:
    root: Path
    home: Path
    kfc_path: Path

    def run(self, *argv: str | Path) -> subprocess.CompletedProcess[bytes]:
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "NO_COLOR": "1",
        }
        return subprocess.run(
            argv, cwd=self.root, env=env, input=b"", capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )

    def git(self, *args: str | Path) -> bytes:
        options = ["user.name=b", "user.email=b@example.com", "gc.auto=0", "maintenance.auto=false"]
        done = self.run("git", *(word for option in options for word in ("-c", option)), *args)
        if done.returncode:
            raise RuntimeError(f"git {args[0]} failed in {self.root}: {formats.decode(done.stderr)}")
        return done.stdout

    def paths(self, command: str, *args: str) -> list[str]:
        return os.fsdecode(self.git(command, "-z", *args)).split("\0")[:-1]

    def fill_from(self, origin: Path) -> None:
        self.root.mkdir(parents=True)
        self.git("clone", "--quiet", "--shared", "--template=", origin, ".")

    def commit(self, message: str) -> None:
        self.git("add", "-A")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)

    def status(self, *options: str) -> list[str]:
        return [entry[3:] for entry in self.paths("status", "--porcelain", "--no-renames", *options)]

    def changes(self) -> list[reasons.Change]:
        """What the last commit did to the files that were tracked before it."""
        entries = self.paths("diff", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=a", "@~", "@")
        found = []
        for entry, path in zip(entries[::2], entries[1::2], strict=True):
            old_mode, new_mode, old, new, action = entry[1:].split()
            blobs = [b"" if action == "D" else self.git("cat-file", "blob", blob) for blob in (old, new)]
            found.append(reasons.Change(path, old_mode, new_mode, *blobs))
        return found

    def kfc(self, *args: str) -> tuple[list[str], Counter[str]]:
        """Why the command failed, if it did, and the rules of its warnings."""
        command = " ".join(["kfc", *args])
        try:
            done = self.run(self.kfc_path, *args, "--format", "json")
        except subprocess.TimeoutExpired:
            return [f"`{command}` took over {TIMEOUT_SECONDS} s"], Counter()
        try:
            findings = json.loads(done.stdout).get("diagnostics", [])
        except ValueError:
            findings = []
        warnings = Counter(finding["rule"] for finding in findings if finding["severity"] == "warning")
        if done.returncode == 0:
            return [], warnings
        errors = reasons.grouped(
            (f"`{command}` failed with {finding.get('rule', 'an error')}", summary(finding))
            for finding in findings
            if finding["severity"] == "error"
        )
        said = " ".join(formats.lines(formats.decode(done.stderr or done.stdout))[:2])
        return errors or [f"`{command}` exited with {done.returncode}: {said}"], warnings


def summary(finding: dict[str, Any]) -> str:
    file, message = finding.get("file"), " ".join(finding["message"].split())[:160]
    return f"{file}: {message}" if file and file not in message else message


def add_target(config: Path, target: str) -> None:
    text = config.read_text()
    targets = formats.sequence(formats.fields(text).get("targets", ""))
    if target not in targets:
        line = f"targets: [{', '.join([*targets, target])}]"
        text, count = re.subn(r"(?m)^targets:.*(\n[ \t\]-].*)*", line, text)
        config.write_text(text if count else f"{text}\n{line}\n")


def judge(checkout: Path, kind: str, scratch: Path, kfc: Path, added_targets: list[str]) -> Verdict:
    verdict = Verdict(checkout.name, kind)
    home = scratch / "home"
    home.mkdir(parents=True)
    work = Clone(scratch / "work" / checkout.name.split("+")[-1], home, kfc)
    work.fill_from(checkout)
    # Line endings that disagree with .gitattributes would otherwise look like kfc's doing.
    work.git("add", "--renormalize", ".")
    work.commit("Before kfc")
    tracked, tree = work.paths("ls-files"), Tree(work.root)
    before = {client: load(tree, client) for client in CLIENTS}
    used = [client for client in CLIENTS if is_used(tree, client, before[client])]
    verdict.clients = [client.title for client in used]

    verdict.reasons, _ = work.kfc("import", *(["--in-place"] if kind == "in-place" else []))
    if not verdict.reasons and not (work.root / "kf.yaml").is_file():
        verdict.reasons = ["`kfc import` wrote no kf.yaml"]
    if verdict.reasons:
        verdict.unchanged_after_refusal = not work.status("--ignored")
        return verdict
    for target in added_targets:
        add_target(work.root / "kf.yaml", target)
    verdict.reasons, _ = work.kfc("build")
    if verdict.reasons:
        return verdict
    verdict.reasons, warnings = work.kfc("check")
    verdict.warnings = dict(warnings.most_common())
    verdict.strict = not work.kfc("check", "--strict")[0]

    work.commit("Adopt kfc")
    tree = Tree(work.root)
    added = work.paths("diff", "--name-only", "--no-renames", "--diff-filter=A", "@~", "@")
    verdict.reasons += reasons.harm_to_files(work.changes(), kind == "in-place")
    verdict.reasons += reasons.left_out(tree, [item for client in used for item in before[client]])
    verdict.reasons += reasons.fixtures_taken(tree, tracked, added)
    own = reasons.own_repeats(before.values())
    for client in CLIENTS:
        if client in used or client.target in added_targets:
            harm = reasons.harm_to_client(client.title, before[client], load(tree, client), own)
            (verdict.reasons if client in used else verdict.added_clients).extend(harm)

    fresh = Clone(scratch / "fresh", home, kfc)
    fresh.fill_from(work.root)
    tree = Tree(fresh.root)
    found = []
    for client in used:
        found += reasons.harm_to_client(client.title, before[client], load(tree, client), own)
    found += fresh.kfc("check")[0] + fresh.kfc("build")[0]
    found += reasons.grouped(("`kfc build` changed", path) for path in fresh.status())
    verdict.reasons += [f"in a fresh clone, {line}" for line in found if line not in verdict.reasons]
    return verdict
