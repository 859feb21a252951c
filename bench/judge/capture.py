"""What a real client sends to a mock model on one prompt."""

import html
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import formats
from .loading import stem

ONLY_LOOPBACK = [
    *("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *([] if os.geteuid() == 0 else ["--map-root-user"]),
    *("sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"),
]

XML_SKILL = r"<skill>\s*<name>(?P<name>.*?)</name>\s*(<description>(?P<text>(?s:.*?))</description>)?"
# A client's own line that names the file from which the next lines come.
ORIGIN = re.compile(r"(?m)^(Contents of|Instructions from:|--- (End of )?Context from:) /.*")
BULLET = r"(?m)^- (?P<name>[^\n]+?)(: (?P<text>.*)|:)?$"


@dataclass(frozen=True)
class Layout:
    """Where things stand in a client's request. A NUL ends each of the request's strings."""

    instructions: str
    # For each kind: the part of the request that lists it, and one entry there.
    listings: dict[str, tuple[str, str]]


LAYOUTS = {
    "claude-code": Layout(
        r"Codebase and user instructions are shown below[^\n]*(.*?)\n</system-reminder>",
        {
            "skill": (r"available for use with the Skill tool:(.*?)(?:\0|</system-reminder>)", BULLET),
            "agent": (r"Available agent types[^\n]*(.*?)When you launch multiple agents", BULLET),
        },
    ),
    "codex": Layout(
        r"<INSTRUCTIONS>([^\0]*)</INSTRUCTIONS>",
        {
            "skill": (
                r"### Available skills(.*?)</skills_instructions>",
                r"(?m)^- (?P<name>.+?): (?P<text>.*)\(file: ",
            ),
            "agent": (r"Available roles:(.*?)\0", r"(?ms)^(?P<name>[^\n]+): \{\n(?P<text>.*?)^\}"),
        },
    ),
    "gemini": Layout(
        r"<project_context>([^\0]*)</project_context>",
        {
            "skill": (r"<available_skills>\n(.*?)</available_skills>", XML_SKILL),
            "agent": (
                r"\n(- codebase_investigator -> .*?)Remember that",
                r"(?m)^- (?P<name>\S+) -> (?P<text>.*)",
            ),
        },
    ),
    "opencode": Layout(
        r"\n(Instructions from: .*?)(?:\nSkills provide specialized instructions|\0)",
        {
            "skill": (r"<available_skills>\n(.*?)</available_skills>", XML_SKILL),
            "agent": (r"Available agent types and the tools they have access to:(.*?)\0", BULLET),
        },
    ),
    "copilot": Layout(
        r"\n</tools>\n(.*?)\n<system_notifications>",
        {
            "skill": (r"<available_skills>\n(.*?)</available_skills>", XML_SKILL),
            "agent": (
                r"(?i)custom agents[^\n\0]*:\s*\n(- \*\*.*?)\0",
                r"(?m)^- \*\*(?P<name>.+?)\*\*: (?P<text>.*)",
            ),
            "rule": (
                r"\| Pattern \| File Path \| Description \|(.*?)\n\n",
                r"(?m)^\| (?P<text>.*?) \| '(?P<name>.+?)' \|",
            ),
        },
    ),
}


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class Sent:
    lines: list[str]
    entries: list[Entry]


def strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []


def request(target: str, project: Path, tools: Path, kfc: Path) -> str:
    """The longest request, since some clients also ask for a title. The mock calls no tool."""
    modules = tools / "node_modules"
    program = modules / ".bin" / target
    if target == "claude-code":
        program = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        asked = {
            "platform": target,
            "program": str(program),
            "project": str(project),
            "home": home,
            "runs": [{"prompt": "hello", "options": []}],
            "replies": [],
        }
        done = subprocess.run(
            [*ONLY_LOOPBACK, kfc, "probe"],
            input=json.dumps(asked),
            cwd=project,
            capture_output=True,
            text=True,
            check=False,
        )
    if done.returncode:
        raise RuntimeError(f"{target} failed in {project}: {done.stderr}{done.stdout[-1500:]}")
    requests = json.loads(done.stdout)["requests"]
    return max(("\0".join(strings(one["body"])) + "\0" for one in requests), key=len)


def parse(target: str, text: str) -> Sent:
    def part(pattern: str) -> str:
        return "\n".join(re.findall(pattern, text, re.DOTALL))

    layout = LAYOUTS[target]
    entries = []
    for kind, (listing, entry) in layout.listings.items():
        for match in re.finditer(entry, part(listing)):
            name = stem(match["name"]) if kind == "rule" else html.unescape(match["name"])
            entries.append(Entry(kind, name, " ".join((match["text"] or "").split())))
    return Sent(formats.lines(ORIGIN.sub("", part(layout.instructions))), entries)
