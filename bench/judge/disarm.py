"""Takes out of a scratch clone all that a client would run, or that kfc would pass on to one.

Settings are cut down to keys that are known to be inert, so a key that is new to us is dropped.
"""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from . import formats
from .clients import CLIENTS, OPENCODE_CONFIG
from .loading import load
from .tree import Tree

INERT_KEYS = {
    ".claude/settings.json": {"$schema", "permissions"},
    ".claude/settings.local.json": {"$schema", "permissions"},
    ".gemini/settings.json": {"context", "contextFileName", "skills"},
    ".codex/config.toml": {"project_doc_fallback_filenames", "project_doc_max_bytes"},
    **{
        path: {"$schema", "instructions", "agent", "command", "permission"}
        for path in OPENCODE_CONFIG.split()
    },
}
PROSE = {".md", ".mdc"}
ACTIVE_ANYWHERE = re.compile(
    r"(^|/)(\.env[^/]*|[^/]*(mcp|lsp|hooks|opencode|-extension)[^/]*\.jsonc?)$|-plugin/"
)
INERT_IN_DOT_FOLDER = re.compile(
    r"(^|/)(\.gitignore|\.gitattributes|\.\w+rules|\.\w+ignore)$|/skills/|\.gemini/commands/"
)
ACTIVE_KEY = re.compile(
    r"""(?mi)^["']?(hooks|mcp[-_]?servers|dependencies)["']?\s*:.*\n([ \t#-].*\n|\r?\n)*"""
)
FRONT_MATTER = re.compile(r"\A\ufeff?---\s*?\n(.*?)^---", re.DOTALL | re.MULTILINE)


def disarm(root: Path, tracked: list[str]) -> None:
    for path in tracked:
        file = root / path
        if file.is_symlink():
            is_settings = path in INERT_KEYS or ACTIVE_ANYWHERE.search(path)
            if is_settings or not file.resolve().is_relative_to(root):
                file.unlink()
        elif not file.is_file():
            continue
        elif path in INERT_KEYS:
            keep_inert_keys(file, INERT_KEYS[path])
        elif file.suffix in PROSE or path.endswith("agents/openai.yaml"):
            drop_active_keys(file)
        elif may_be_active(path, file):
            file.unlink()


def may_be_active(path: str, file: Path) -> bool:
    if PurePosixPath(path).match(".codex/agents/*.toml"):
        agent = formats.settings(path, formats.decode(file.read_bytes()))
        return not agent or not all(isinstance(value, str) for value in agent.values())
    is_hidden = path.startswith(".") or "/." in path
    return bool(ACTIVE_ANYWHERE.search(path)) or (is_hidden and not INERT_IN_DOT_FOLDER.search(path))


def keep_inert_keys(file: Path, keys: set[str]) -> None:
    data = formats.settings(file.name, formats.decode(file.read_bytes()))
    kept: dict[str, Any] = {key: value for key, value in data.items() if key in keys}
    if file.suffix == ".toml":
        file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in kept.items()))
    else:
        file.write_text(json.dumps(kept, indent=2) + "\n")


def drop_active_keys(file: Path) -> None:
    text = file.read_bytes().decode(errors="surrogateescape")
    if file.suffix not in PROSE:
        text = ACTIVE_KEY.sub("", text)
    elif front := FRONT_MATTER.match(text):
        text = text[: front.start(1)] + ACTIVE_KEY.sub("", front[1]) + text[front.end(1) :]
    file.write_bytes(text.encode(errors="surrogateescape"))


def require_disarmed(root: Path) -> None:
    tree = Tree(root)
    for client in CLIENTS:
        for item in load(tree, client):
            if item.kind in {"hook", "server"}:
                raise RuntimeError(f"{item.path} still has a {item.kind}; no client is started in {root}")
