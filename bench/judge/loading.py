"""What a client loads from a checkout."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from . import formats
from .clients import ALWAYS, BY_CHOICE, ON_REQUEST, Client, Named
from .formats import listed, table
from .tree import Tree

TEXT = "text"

# Other clients' names for Claude Code's events, where the difference is more than case.
EVENTS = {
    "userpromptsubmitted": "userpromptsubmit",
    "beforesubmitprompt": "userpromptsubmit",
    "beforeagent": "userpromptsubmit",
    "beforetool": "pretooluse",
    "beforeshellexecution": "pretooluse",
    "aftertool": "posttooluse",
    "afterfileedit": "posttooluse",
    "afteragent": "stop",
    "agentstop": "stop",
}
PROJECT_FOLDER = re.compile(r"(\$\{?\w+_PROJECT_DIR[^/\s]*|\$\(git rev-parse[^)]*\)|(?<!\S)\.)/")


@dataclass(frozen=True)
class Item:
    # TEXT for instructions and rules; otherwise skill, command, agent, server, hook or permissions.
    kind: str
    # For TEXT, when it loads.
    name: str
    path: str
    text: str
    # The file that imports it.
    importer: str = ""
    # A file of the set-up at the root: not nested, imported, named by a setting, or itself settings.
    top: bool = False
    # False for a copy that the client may load in place of another, but not beside it.
    counts: bool = True


def load(tree: Tree, client: Client) -> list[Item]:
    items = list(texts(tree, client))
    for named in client.named:
        items += offered(tree, named)
    return [*items, *servers(tree, client), *hooks(tree, client), *permissions(tree, client)]


def configured(tree: Tree, client: Client) -> Client:
    """The client with the names of instruction files and the size limit that its settings give."""
    for path in tree.find(client.config):
        data = tree.settings(path)
        context = listed(table(data.get("context")).get("fileName") or data.get("contextFileName"))
        more = "".join(f" {name}" for name in context)
        more += "".join(f"|{name}" for name in listed(data.get("project_doc_fallback_filenames")))
        files = "".join(f" {name}" for name in listed(data.get("instructions")) if "opencode" in path)
        client = replace(
            client,
            instructions="|".join(choice + files for choice in (client.instructions + more).split("|")),
            nested=client.nested + more,
            max_bytes=data.get("project_doc_max_bytes", client.max_bytes),
        )
    return client


def text_files(tree: Tree, client: Client) -> Iterator[Item]:
    """Instruction files and rules, before imports."""
    usual = re.split(r"[ |]", client.instructions)
    client = configured(tree, client)
    for path in tree.find(client.instructions):
        text = tree.read(path).encode()[: client.max_bytes].decode(errors="ignore")
        yield Item(TEXT, ALWAYS, path, text, top=path in usual)
    for places, dialect in client.rules:
        for path in tree.find(places):
            text = tree.read(path)
            for when in dialect(formats.split_front_matter(text)[0]):
                name = f"{when} ({stem(path)})" if when in {ON_REQUEST, BY_CHOICE} else when
                yield Item(TEXT, name, path, text, top=True)
    folders = {folder for name in re.split(r"[ |]", client.nested) for folder in tree.folders.get(name, [])}
    for folder in sorted(folders - {".claude"}):
        for path in tree.find(client.nested, folder):
            yield Item(TEXT, f"{folder}/**", path, tree.read(path))


def texts(tree: Tree, client: Client) -> Iterator[Item]:
    seen: set[tuple[str, str]] = set()

    def expand(item: Item, chain: list[str]) -> Iterator[Item]:
        real = tree.real(item.path)
        identity = item.text if client.once == "text" else real
        if not chain or client.once == "file":
            if {(ALWAYS, identity), (item.name, identity)} & seen:
                yield replace(item, counts=False)
                return
            seen.add((item.name, identity))
        body = formats.split_front_matter(item.text)[1]
        yield item
        if len(chain) >= client.hops or os.path.basename(item.path) == client.no_imports_in:
            return
        for word in dict.fromkeys(formats.imports(body)):
            path = os.path.normpath(os.path.join(os.path.dirname(item.path), word))
            if tree.has(path) and tree.real(path) not in [*chain, real]:
                yield from expand(Item(TEXT, item.name, path, tree.read(path), item.path), [*chain, real])

    for file in sorted(text_files(tree, client), key=lambda item: item.name != ALWAYS):
        for item in expand(file, []):
            body = formats.split_front_matter(item.text)[1]
            yield replace(item, text=formats.without_comments(body) if client.strips_comments else body)


def stem(path: str) -> str:
    """A skill's folder, or a file's name below the client's folder, with `:` between its parts."""
    parts = path.split("/")
    if parts[-1] == "SKILL.md":
        return parts[-2]
    return re.sub(r"(\.(agent|prompt|instructions))?\.\w+$", "", ":".join(parts[2:] or parts[-1:]))


def offered(tree: Tree, named: Named) -> Iterator[Item]:
    first: dict[str, str] = {}
    for path in tree.find(named.places):
        if path.endswith((".toml", ".json")):
            front = {key: str(value) for key, value in tree.settings(path).items()}
            body = front.get("prompt") or front.get("developer_instructions", "")
        else:
            front, body = formats.split_front_matter(tree.read(path))
        if not all(front.get(key) for key in named.needs.split()):
            continue
        name = (named.by_key and formats.scalar(front.get("name", ""))) or stem(path)
        if name not in first:
            first[name] = tree.real(path)
            yield Item(named.kind, name, path, body, top=True)
        elif named.copies != "first":
            counts = named.copies == "both" and first[name] != tree.real(path)
            yield Item(named.kind, name, path, body, top=True, counts=counts)


def servers(tree: Tree, client: Client) -> Iterator[Item]:
    names: set[str] = set()
    for path in tree.find(client.servers):
        data = tree.settings(path)
        key = "mcp" if "opencode" in path else "servers" if ".vscode" in path else "mcpServers"
        for name, server in table(data.get("mcp_servers" if path.endswith(".toml") else key)).items():
            is_on = table(server).get("enabled", True) and not table(server).get("disabled")
            if is_on and name not in names:
                yield Item("server", name, path, "\n".join(formats.leaves(server)))
            names.add(name)


def hooks(tree: Tree, client: Client) -> Iterator[Item]:
    for path in tree.find(client.hooks):
        data = tree.settings(path)
        for event, matcher, hook in handlers(data if path.endswith(".v1.json") else data.get("hooks")):
            words = [hook.get("command") or hook.get("bash") or hook.get("prompt"), *listed(hook.get("args"))]
            command = PROJECT_FOLDER.sub("", re.sub(r"[\"']", "", " ".join(map(str, words))))
            name = f"{EVENTS.get(event.lower(), event.lower())}: {command}"
            yield Item("hook", name, path, f"matcher {matcher or '*'}")


def handlers(events: Any) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Event, matcher and handler, from the nested, flat and listed shapes."""
    if isinstance(events, list):
        for entry in map(table, events):
            yield str(entry.get("trigger")), entry.get("matcher"), table(entry.get("action"))
    for event, groups in table(events).items():
        for group in filter(None, map(table, listed(groups))):
            for hook in listed(group.get("hooks", group)):
                yield event, group.get("matcher"), table(hook)


def permissions(tree: Tree, client: Client) -> Iterator[Item]:
    for path in tree.find(client.permissions):
        data = tree.settings(path)
        rules = formats.leaves(data.get("permissions") or data.get("permission") or {})
        yield Item("permissions", "rules", path, "\n".join(rules), counts=False)


def is_used(tree: Tree, client: Client, items: list[Item]) -> bool:
    """Whether the repository has files of this client's own."""
    paths = [item.path for item in items if item.top]
    for places in (client.servers, client.hooks, client.permissions, client.config):
        paths += tree.find(places)
    return any(path.startswith(tuple(client.own.split())) for path in paths)
