#!/usr/bin/env python3
"""Compare what the real clients send to the model before and after kfc's first commit.

    bench/received.py FOLDER NAME... [--kind in-place|copy|both] [--keep DIR]

Each checkout is cloned, and its hooks, servers and plugins are taken out of the clone. The clients run one
at a time against a mock model on loopback, which calls no tool.

A client that the repository used must send every line of instructions, and every entry in its lists of
skills, commands, agents and rules, as often as before. It may gain what other clients had, once. Then each
client that the repository lacked is added to `targets`, alone. It must send the main instruction file and
list each skill, once.

Needs Linux, git, and the clients that tests/clients/run installs. Exits with 1 if any comparison fails.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from adoption import KFC, KINDS
from judge import formats
from judge.capture import LAYOUTS, Sent, parse, request
from judge.clients import CLIENTS
from judge.disarm import disarm, require_disarmed
from judge.loading import TEXT, Item, is_used, load
from judge.tree import Tree
from judge.trial import Clone, add_target

TOOLS = Path(os.environ.get("KFC_TOOLS", Path.home() / ".cache/kfc-tools"))
MAIN_FILES = "AGENTS.md|CLAUDE.md|.claude/CLAUDE.md|GEMINI.md|.github/copilot-instructions.md"
# A shorter line, such as a fence or a heading, recurs by accident.
DISTINCTIVE = 30
# Another tool's block stays in its own file, so a new client is not owed it.
MARKED_BLOCK = re.compile(r"(?ms)^<!--[^\n]*(BEGIN|START)[^\n]*-->$.*?^<!--[^\n]*END[^\n]*-->$")
NOTHING = Sent([], [])


@dataclass(frozen=True)
class Setup:
    """What a repository held before the import."""

    used: list[str]
    # The lines of each instruction file and rule of any client, the main file first.
    texts: list[Counter[str]]
    main: Counter[str]
    # For each skill that the model may choose, the names that it can be listed under.
    skills: set[frozenset[str]]


@dataclass(frozen=True)
class Outcome:
    kind: str
    target: str
    is_new: bool
    faults: list[str]
    remark: str = ""


def read_setup(root: Path) -> Setup:
    tree = Tree(root)
    loaded = {client: load(tree, client) for client in CLIENTS}
    used = {client.target for client, items in loaded.items() if is_used(tree, client, items)}
    items = [item for items in loaded.values() for item in items]
    body = formats.split_front_matter("".join(map(tree.read, tree.find(MAIN_FILES))))[1]
    shared = formats.without_comments(MARKED_BLOCK.sub("", body))
    # Clients differ in what they make of comments and of a line that imports a file.
    main = [line for line in formats.lines(shared) if not formats.imports(line)]
    texts = [body, *(item.text for item in items if item.kind == TEXT)]
    return Setup(
        used=[target for target in LAYOUTS if target in used],
        texts=[Counter(formats.lines(text)) for text in texts],
        main=Counter(main),
        skills={names for item in items if (names := skill_names(tree, item))},
    )


def skill_names(tree: Tree, item: Item) -> frozenset[str]:
    path = Path(item.path)
    front = formats.split_front_matter(tree.read(item.path))[0]
    is_manual = front.get("disable-model-invocation") == "true"
    if path.name != "SKILL.md" or item.kind != "skill" or is_manual:
        return frozenset()
    return frozenset({path.parent.name, formats.scalar(front.get("name", path.parent.name))})


def allowance(before: Counter[str], texts: list[Counter[str]]) -> Counter[str]:
    """How often a line may be sent: as before, and once more for each text that is mostly new."""
    allowed = before.copy()
    for text in texts:
        if 2 * sum(line in allowed for line in text) < len(text):
            allowed += text
    for text in texts:
        allowed |= text
    return allowed


def fault(what: str, examples: list[str]) -> list[str]:
    shown = ", ".join(repr(example[:60]) for example in examples[:3])
    return [f"{len(examples)} {what}: {shown}"] if examples else []


def repeats(setup: Setup, before: Sent, after: Sent) -> list[str]:
    allowed = allowance(Counter(before.lines), setup.texts)
    own = {line for text in setup.texts for line in text if len(line) >= DISTINCTIVE}
    lines = [line for line in Counter(after.lines) - allowed if line in own]
    had, has = (Counter(f"{entry.kind} {entry.name}" for entry in sent.entries) for sent in (before, after))
    entries = [name for name, count in has.items() if count > max(had[name], 1)]
    return fault("lines repeated", lines) + fault("entries repeated", entries)


def compare_used(setup: Setup, before: Sent, after: Sent) -> list[str]:
    lines = Counter(before.lines) - Counter(after.lines)
    entries = Counter(before.entries) - Counter(after.entries)
    return [
        *fault("lines lost", list(lines)),
        *fault("entries lost or changed", [f"{entry.kind} {entry.name}" for entry in entries]),
        *repeats(setup, before, after),
    ]


def compare_new(setup: Setup, after: Sent) -> list[str]:
    listed = [entry.name for entry in after.entries if entry.kind == "skill"]
    found = {min(names): names.intersection(listed) for names in setup.skills}
    return [
        *fault("lines missing", list(setup.main - Counter(after.lines))),
        *fault("skills missing", sorted(skill for skill, names in found.items() if not names)),
        *fault("skills under two names", sorted(skill for skill, names in found.items() if len(names) > 1)),
        *repeats(setup, NOTHING, after),
    ]


def copy_of(clone: Clone, label: str) -> Clone:
    root = clone.home.parent / label / clone.root.name
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(clone.root, root, symlinks=True)
    return replace(clone, root=root)


def capture(clone: Clone, target: str, tools: Path) -> Sent:
    """Clients write to their project and send its path, so each runs in a fresh copy at one place."""
    root = copy_of(clone, "running").root
    require_disarmed(root)
    text = request(target, root, tools, clone.kfc_path)
    (clone.root.parent / f"{target}.txt").write_text(text.replace("\0", "\n"))
    return parse(target, text)


def try_used(setup: Setup, clone: Clone, target: str, before: Sent, tools: Path) -> tuple[list[str], str]:
    after = capture(clone, target, tools)
    sizes = f"lines {len(before.lines)} -> {len(after.lines)}"
    return compare_used(
        setup, before, after
    ), f"{sizes}, entries {len(before.entries)} -> {len(after.entries)}"


def try_new(setup: Setup, clone: Clone, target: str, tools: Path) -> tuple[list[str], str]:
    config = clone.root / "kf.yaml"
    imported = config.read_text()
    if target not in formats.fields(imported)["targets"]:
        add_target(config, target)
    errors, accepted = clone.kfc("build")[0], ""
    if any("lost-guard" in error for error in errors):
        config.write_text(imported)
        add_target(config, f"{target}: {{lints: {{lost-guard: allow}}}}")
        errors, accepted = clone.kfc("build")[0], ", lost-guard accepted"
    if errors:
        return errors, "not built"
    after = capture(clone, target, tools)
    return compare_new(setup, after), f"{setup.main.total()} lines, {len(setup.skills)} skills{accepted}"


def measure(checkout: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Outcome]:
    home = scratch / "home"
    home.mkdir(parents=True)
    original = Clone(scratch / "before" / checkout.name.split("+")[-1], home, options.kfc)
    original.fill_from(checkout)
    tracked = original.paths("ls-files")
    disarm(original.root, tracked)
    original.commit("Take out hooks and servers")
    setup = read_setup(original.root)
    before = {target: capture(original, target, options.tools) for target in setup.used}

    for kind in KINDS if options.kind == "both" else [options.kind]:
        clone = copy_of(original, kind)
        errors = clone.kfc("import", *(["--in-place"] if kind == "in-place" else []))[0]
        errors = errors or clone.kfc("build")[0]
        for target in LAYOUTS:
            if errors:
                result = errors, "not built"
            elif target in setup.used:
                result = try_used(setup, clone, target, before[target], options.tools)
            else:
                result = try_new(setup, copy_of(clone, f"{kind}+{target}"), target, options.tools)
            yield Outcome(kind, target, target not in setup.used, *result)


def describe(repository: str, outcome: Outcome) -> str:
    role, good = ("added", "once") if outcome.is_new else ("used", "same")
    verdict = "FAILS" if outcome.faults else good
    line = f"{repository} ({outcome.kind}) {outcome.target}, {role}: {verdict} ({outcome.remark})"
    return "; ".join([line, *outcome.faults])


def totals(kind: str, outcomes: list[Outcome]) -> Iterator[str]:
    for is_new, title in [(False, "used clients send the same"), (True, "added clients send it once")]:
        tried = Counter(one.target for one in outcomes if (one.kind, one.is_new) == (kind, is_new))
        good = tried - Counter(
            one.target for one in outcomes if (one.kind, one.is_new) == (kind, is_new) and one.faults
        )
        each = ", ".join(f"{target} {good[target]}/{tried[target]}" for target in LAYOUTS)
        yield f"{kind}: {good.total()} of {tried.total()} {title} ({each})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one git checkout for each repository")
    parser.add_argument("names", nargs="+", metavar="NAME", help="OWNER+NAME, or NAME")
    parser.add_argument("--kfc", type=Path, default=KFC, metavar="PATH")
    parser.add_argument("--tools", type=Path, default=TOOLS, metavar="DIR", help="default: $KFC_TOOLS")
    parser.add_argument("--kind", choices=[*KINDS, "both"], default="both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave clones and requests in DIR/CHECKOUT")
    options = parser.parse_args()

    options.kfc, options.tools = options.kfc.resolve(), options.tools.resolve()
    if not shutil.which(options.kfc):
        parser.error(f"there is no program at {options.kfc}")
    if not (options.tools / "node_modules").is_dir():
        parser.error(f"{options.tools} has no clients; tests/clients/run installs them")
    known = [git.parent for git in options.folder.resolve().glob("*/.git")]
    checkouts = []
    for name in options.names:
        matches = [path for path in known if name in {path.name, path.name.split("+")[-1]}]
        if len(matches) != 1:
            parser.error(f"{options.folder} has {len(matches)} checkouts named {name}")
        if options.keep and (options.keep / matches[0].name).exists():
            parser.error(f"{options.keep / matches[0].name} is there already")
        checkouts += matches

    outcomes = []
    for checkout in checkouts:
        with tempfile.TemporaryDirectory(prefix="kfc-received-") as temporary:
            scratch = (options.keep or Path(temporary)).resolve() / checkout.name
            for outcome in measure(checkout, scratch, options):
                print(describe(checkout.name, outcome), flush=True)
                outcomes.append(outcome)
    print()
    for kind in dict.fromkeys(outcome.kind for outcome in outcomes):
        print("\n".join(totals(kind, outcomes)))
    return int(any(outcome.faults for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
