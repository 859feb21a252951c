"""Forgiving readers for the files of a set-up. Real front matter is often not valid YAML."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

Fields = dict[str, str]

STRING = r'"(?:\\.|[^"\\])*"'
FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
FENCE = r"^[ \t]*(?P<fence>```+|~~~+).*?^[ \t]*(?P=fence)"


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def fields(yaml: str) -> Fields:
    """Each top-level key, with the raw text of its value."""
    found = re.findall(r"^([\w-]+):(.*(?:\n(?:[ \t#\]-].*|$))*)", yaml, re.MULTILINE)
    return {key: re.sub(r"(?m)(^|[ \t])#( .*)?$", "", value).strip() for key, value in found}


def split_front_matter(text: str) -> tuple[Fields, str]:
    match = FRONT_MATTER.match(text)
    return (fields(match[1]), text[match.end() :]) if match else ({}, text)


def scalar(value: str) -> str:
    return value.strip().strip("\"'")


def sequence(value: str) -> list[str]:
    """The items of a block list, a flow list or a comma-separated string."""
    if value.startswith("- "):
        items = re.findall(r"^\s*- (.*)", value, re.MULTILINE)
    else:
        inner = value[1:-1] if value.startswith("[") and value.endswith("]") else scalar(value)
        items = re.findall(r"(?:\{[^}]*\}|[^,])+", inner)
    return [item for item in map(scalar, items) if item]


def expand_braces(glob: str) -> list[str]:
    match = re.search(r"\{([^{}]*)\}", glob)
    if not match:
        return [glob]
    before, after = glob[: match.start()], glob[match.end() :]
    return [whole for part in match[1].split(",") for whole in expand_braces(before + part + after)]


def settings(path: str, text: str) -> dict[str, Any]:
    """TOML, or JSON with comments and trailing commas. A broken file holds nothing."""
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        text = re.sub(rf"({STRING})|//[^\n]*|/\*.*?\*/", lambda m: m[1] or "", text, flags=re.DOTALL)
        data = json.loads(re.sub(rf"({STRING})|,(?=\s*[}}\]])", lambda m: m[1] or "", text))
    except ValueError:
        return {}
    return table(data)


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def leaves(value: Any, at: str = "") -> Iterator[str]:
    """Every value with its keys. Places in a list are left out, so that a list may grow anywhere."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{at}.{key}" if at else key)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, at)
    else:
        yield f"{at} = {value!r}"


def imports(text: str) -> list[str]:
    """The `@path` words outside code and comments."""
    prose = re.sub(rf"{FENCE}|`[^`\n]*`|<!--.*?-->", " ", text, flags=re.DOTALL | re.MULTILINE)
    return re.findall(r"(?<!\S)@([^\s#]+)", prose)


def without_comments(text: str) -> str:
    """Drop the HTML comments that start a line outside a fence."""
    pattern = re.compile(rf"{FENCE}|^<!--.*?-->", re.DOTALL | re.MULTILINE)
    return pattern.sub(lambda match: match[0] if match["fence"] else "", text)


def lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line]


def paragraphs(text: str) -> list[str]:
    """Those long enough that a second occurrence is no accident."""
    blocks = re.split(r"\n\s*\n", re.sub(r"(?m)^<!--.*-->$", "", text))
    return [block for block in (" ".join(block.split()) for block in blocks) if len(block) >= 80]
